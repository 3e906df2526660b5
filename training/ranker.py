"""Train the shipped ranker: python -m training.ranker SHARED [--hold-out]

With --hold-out, a fifth of each set is left out and scored, and nothing is saved. Settings are chosen that way.
"""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagwright.tagging.keywords.ranker import evidence as e
from tagwright.tagging.keywords.ranker.feature_names import FEATURES
from tagwright.tagging.keywords.ranker.learning import calibration, fit
from tagwright.tagging.keywords.ranker.lessons import FOLDS, Example, Tagged, fold_priors
from tagwright.tagging.keywords.ranker.model import SHIPPED, Ranker
from tagwright.tagging.keywords.ranker.network import Network
from tagwright.tagging.text.batch import Batch, canonicals
from training.corpora import CHINESE_SETS, ENGLISH_SETS
from training.variants import Document, mistyped, read, shortened, untitled

CROWDING = 1.25
SINGLE_WORDS = 0.4
PHRASES_IN_NEWS = 8
# The crowd marked most of a news story's words, and SemEval 2017 every term: only these show what people choose.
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
                if part.source == "kpcrowd":
                    targets = targets * salience(own, text)
                elif part.source == "semeval2010":
                    targets = with_single_words(own, text, targets)
                examples.append(Example(features, targets, part.weight))
        collected.append((part.source, examples))
    return priors, collected


def network(collected: list, weights: dict[str, float], epochs: int, use_priors: bool = True) -> Network:
    """Scores are calibrated on the sets where people chose a few tags."""
    examples, chosen = [], []
    for source, own in collected:
        for features, targets, weight in own if source in weights else ():
            if not use_priors:
                features = features * (np.arange(features.shape[1]) < FEATURES)
            examples.append(Example(features, targets, weight * weights[source]))
            chosen += [Example(features, targets == 1)] if source in PRIOR_SETS and len(targets) else []
    fitted = fit(examples, None, epochs, seed=0)
    return fitted._replace(calibration=calibration(fitted[:3], chosen))


def train(sets: dict[str, list[Document]]) -> Ranker:
    priors, collected = collect(sets)
    english = network(collected, dict.fromkeys(ENGLISH_SETS, 1), 10)
    chinese = network(collected, dict.fromkeys(CHINESE_SETS, 1), 12)
    other = network(collected, {"kp20k-sample": 0.5, "semeval2010": 0.5, "kpcrowd": 3}, 6, use_priors=False)
    return Ranker((priors,), (english, chinese, other), CROWDING)


def f1_at_10(ranker: Ranker, documents: list[Document]) -> float:
    scores = []
    for document, tags in zip(documents, ranker.tag(Batch([document.text for document in documents]), 10), strict=True):
        wanted = set(canonicals(document.tags, document.text.language))
        scores.append(2 * len(wanted & {tag.name for tag in tags}) / (10 + len(wanted)))
    return 100 * float(np.mean(scores))


def main(shared: str, *options: str) -> None:
    sets = {name: read(Path(shared), name) for name in ENGLISH_SETS + CHINESE_SETS}
    if "--hold-out" not in options:
        train(sets).save(SHIPPED)
        return
    ranker = train({name: [document for document in own if document.number % 5] for name, own in sets.items()})
    for name, own in sets.items():
        print(f"{name}: F1@10 {f1_at_10(ranker, own[::5]):.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
