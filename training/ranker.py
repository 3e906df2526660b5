"""Train the shipped ranker: python -m training.ranker SHARED [--hold-out] [NETWORK...]

Where networks are named (english, chinese, other), the others stay as they are shipped.
With --hold-out, a fifth of each set is left out and scored, and nothing is saved. Settings are chosen that way.
"""

import sys
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagwright.tagging.keywords.ranker import evidence as e
from tagwright.tagging.keywords.ranker.feature_names import FEATURES
from tagwright.tagging.keywords.ranker.learning import calibration, fit, forward
from tagwright.tagging.keywords.ranker.lessons import FOLDS, Example, Tagged, fold_priors
from tagwright.tagging.keywords.ranker.model import GROUPS, SHIPPED, Ranker
from tagwright.tagging.keywords.ranker.network import Network
from tagwright.tagging.text.batch import Batch, canonicals
from training.corpora import CHINESE_SETS, ENGLISH_SETS
from training.variants import Document, mistyped, read, shortened, untitled

CROWDING = 1.25
TEACHERS = 5
SINGLE_WORDS = 0.4
PHRASES_IN_NEWS = 8
WORDS_IN_QUESTIONS = 0.15
# Only these show what people choose freely. The crowd marked most of a news story's words, SemEval 2017 every term,
# and Stack Exchange's users choose from a list.
PRIOR_SETS = ("kp20k-sample", "semeval2010", *CHINESE_SETS)


class Part(NamedTuple):
    source: str
    documents: list[Document]
    weight: float


def parts(sets: dict[str, list[Document]]) -> list[Part]:
    abstracts, papers, news = sets["kp20k-sample"], sets["semeval2010"], sets["kpcrowd"]
    return [
        Part("kp20k-sample", abstracts, 1),
        Part("kp20k-sample", [untitled(mistyped(document)) for document in abstracts[::3]], 1),
        Part("kp20k-sample", [mistyped(document) for document in abstracts[1::3]], 0.5),
        Part("kp20k-sample", [shortened(document, 60) for document in abstracts[1::7]], 0.5),
        Part("semeval2010", papers, 2.5),
        Part("semeval2010", [shortened(document, 1500) for document in papers], 1.5),
        Part("semeval2010", [untitled(shortened(document, 8000)) for document in papers], 1.5),
        Part("semeval2017", sets["semeval2017"], 2),
        Part("stackexchange-train", sets["stackexchange-train"], 0.15),
        Part("kpcrowd", news, 1),
        Part("kpcrowd", [untitled(mistyped(document)) for document in news], 0.5),
        *(Part(name, sets[name], 1) for name in CHINESE_SETS),
        *(Part(name, [untitled(document) for document in sets[name]], 0.3) for name in CHINESE_SETS),
    ]


def tagged(documents: list[Document]) -> Tagged:
    return Tagged([document.text for document in documents], [document.tags for document in documents])


def fold_members(documents: list[Document], fold: int) -> list[int]:
    return [place for place, document in enumerate(documents) if document.number // 5 % FOLDS == fold]


def salience(data: Tagged, text: int) -> np.ndarray:
    """Among the crowd's fifty terms a story, this favours whole phrases that it repeats or has in its title."""
    rows = data.rows(text)
    found, kept = data.batch.candidates, data.evidence.candidate[rows]
    titled = data.evidence.sums[rows, e.IN_TITLE] > 0
    whole = np.minimum(found.whole[kept], 5) + 0.1
    return (whole * np.where(found.length[kept] > 1, PHRASES_IN_NEWS, 1) * (1 + titled)).astype(np.float32)


def with_single_words(data: Tagged, text: int, targets: np.ndarray) -> np.ndarray:
    """Authors write phrases, but readers tag a long text with its subject's single words, which more texts share.

    So the uncommon, often repeated words of a paper's keyphrases count as part of a tag each.
    """
    found, words, kept = data.batch.candidates, data.batch.words, data.evidence.candidate[data.rows(text)]
    word = words.of_token[found.token[kept]]
    in_tags = np.isin(words.key[word], np.array([key for tag in data.phrases[text].values() for key in tag], np.uint64))
    telling = np.clip((5.4 - words.zipf[word]) / 1.2, 0, 1) * np.minimum(found.count[kept] / 40, 1)
    return np.maximum(targets, SINGLE_WORDS * telling * (in_tags & (found.length[kept] == 1))).astype(np.float32)


def with_whole_phrases(data: Tagged, text: int, targets: np.ndarray, weight: float) -> tuple[np.ndarray, float]:
    """A site's tags are mostly single words from a fixed list, which would teach the ranker to take phrases apart.

    So a word counts only where the question has it by itself, and a question counts less where no tag is a phrase.
    """
    found, kept = data.batch.candidates, data.evidence.candidate[data.rows(text)]
    is_phrase = found.length[kept] > 1
    targets = (targets * np.where(is_phrase, 1, WORDS_IN_QUESTIONS * (found.whole[kept] > 0))).astype(np.float32)
    return targets, weight * float(targets.max(initial=0))


def collect(sets: dict[str, list[Document]]) -> tuple:
    """The priors, and each part with its examples."""
    all_parts = parts(sets)
    data = [tagged(part.documents) for part in all_parts]
    priors, by_fold = fold_priors(
        (fold, own.tallies(fold_members(part.documents, fold)))
        for part, own in zip(all_parts, data, strict=True)
        if part.source in PRIOR_SETS and part.documents is sets[part.source]
        for fold in range(FOLDS)
    )
    collected = []
    for part, own in zip(all_parts, data, strict=True):
        examples = []
        for fold in range(FOLDS):
            texts = fold_members(part.documents, fold)
            for text, (features, targets, _) in zip(texts, own.examples(texts, [by_fold[fold]]), strict=True):
                weight = part.weight
                if part.source == "kpcrowd":
                    targets = targets * salience(own, text)
                elif part.source == "stackexchange-train":
                    targets, weight = with_whole_phrases(own, text, targets, weight)
                elif part.source == "semeval2010":
                    targets = with_single_words(own, text, targets)
                examples.append(Example(features, targets, weight))
        collected.append((part.source, examples))
    return priors, collected


def taught(example: Example, teachers: list[Network]) -> Example:
    """With the teachers' mean chances as its targets, which vary less with the seed than one network's do."""
    logits = np.array([forward(teacher[:3], example.features)[-1][:, 0] for teacher in teachers])
    chances = np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
    return example._replace(targets=chances.mean(axis=0))


def network(collected: list, weights: dict[str, float], epochs: int, use_priors: bool = True) -> Network:
    """Scores are calibrated on the sets where people chose a few tags."""
    examples, chosen = [], []
    for source, own in collected:
        for features, targets, weight in own if source in weights else ():
            if not use_priors:
                features = features * (np.arange(features.shape[1]) < FEATURES)
            examples.append(Example(features, targets, weight * weights[source]))
            chosen += [Example(features, targets == 1)] if source in PRIOR_SETS and len(targets) else []
    teachers = [fit(examples, None, epochs, seed) for seed in range(TEACHERS)]
    fitted = fit([taught(example, teachers) for example in examples if example.targets.any()], None, epochs, seed=0)
    return fitted._replace(calibration=calibration(fitted[:3], chosen))


def train(sets: dict[str, list[Document]], wanted: Collection[str]) -> Ranker:
    priors, collected = collect(sets)
    recipes = {
        "english": (dict.fromkeys(ENGLISH_SETS, 1), 10),
        "chinese": (dict.fromkeys(CHINESE_SETS, 1), 12),
        "other": ({"kp20k-sample": 0.5, "semeval2010": 0.5, "kpcrowd": 3}, 6, False),
    }
    networks = (
        network(collected, *recipes[group]) if group in wanted else Ranker.load(SHIPPED).networks[place]
        for place, group in enumerate(GROUPS)
    )
    return Ranker((priors,), tuple(networks), CROWDING)


def f1_at_10(ranker: Ranker, documents: list[Document]) -> float:
    scores = []
    for document, tags in zip(documents, ranker.tag(Batch([document.text for document in documents]), 10), strict=True):
        wanted = set(canonicals(document.tags, document.text.language))
        scores.append(2 * len(wanted & {tag.name for tag in tags}) / (10 + len(wanted)))
    return 100 * float(np.mean(scores))


def main(shared: str, *options: str) -> None:
    sets = {name: read(Path(shared), name) for name in ENGLISH_SETS + CHINESE_SETS}
    wanted = set(options) & set(GROUPS) or GROUPS
    if "--hold-out" not in options:
        train(sets, wanted).save(SHIPPED)
        return
    ranker = train({name: [document for document in own if document.number % 5] for name, own in sets.items()}, wanted)
    for name, own in sets.items():
        print(f"{name}: F1@10 {f1_at_10(ranker, own[::5]):.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
