"""Made-up labelled texts, in which each label has words of its own."""

import random

from tagwright.tagging.text.batch import Text

TOPICS = {
    "science/physics": "quantum particle electron photon energy gravity neutron laser",
    "science/biology": "cell protein gene enzyme tissue embryo bacteria organism",
    "home cooking": "oven flour butter onion garlic simmer recipe dough",
    "体育": "足球 比赛 球员 教练 冠军 篮球 联赛 进球",
}
FILLER = "the a of and with about some very new old report note today people thing work"


def labelled_texts(count, most_labels=1, noise=0.0, seed=0):
    """Texts and their labels. `noise` is the chance that a telling word comes from any topic."""
    chance = random.Random(seed)
    texts, labels = [], []
    for _ in range(count):
        own = chance.sample(list(TOPICS), chance.randint(1, most_labels))
        sources = [chance.choice(list(TOPICS)) if chance.random() < noise else label for label in own * 4]
        words = [chance.choice(TOPICS[source].split()) for source in sources] + chance.sample(FILLER.split(), 5)
        chance.shuffle(words)
        texts.append(Text("", " ".join(words)))
        labels.append(own)
    return texts, labels
