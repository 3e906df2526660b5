"""Fit the shipped ranker to a user's own way of tagging."""

from typing import Any

import numpy as np

from tagwright.errors import TagwrightError
from tagwright.tagging.keywords.ranker.feature_names import FEATURES
from tagwright.tagging.keywords.ranker.learning import fit
from tagwright.tagging.keywords.ranker.lessons import FOLDS, Example, Tagged, fold_priors
from tagwright.tagging.keywords.ranker.model import GROUPS, SHIPPED, Ranker, groups, input_count
from tagwright.tagging.keywords.ranker.network import Network
from tagwright.tagging.keywords.ranker.priors import PRIOR_FEATURES
from tagwright.tagging.method import Training

# A group of languages with fewer usable documents keeps the shipped network.
_FEWEST = 10
# Candidates that the networks learn from. More add memory and nothing else, though every document counts in the priors.
_MOST_ROWS = 1_500_000
_CHUNK_CHARACTERS = 2_000_000
# User's tags overlap more freely than ours do, and then are worth keeping.
_CROWDING = 0.25


def adapt(training: Training, epochs: int, seed: int) -> tuple[Ranker, dict[str, Any]]:
    """The ranker, and a summary of what it learned from."""
    shipped = Ranker.load(SHIPPED)
    chunks = _chunks(training, seed)
    counts = {"tags": 0, "reachable": 0}

    def tallies() -> Any:
        for done, (fold, numbers) in enumerate(chunks, 1):
            tagged = _read(training, numbers)
            counts["tags"] += sum(map(len, tagged.phrases))
            counts["reachable"] += int(tagged.hits.sum())
            yield fold, tagged.tallies(range(len(numbers)))
            training.progress("Reading", done, len(chunks))

    own, by_fold = fold_priors(tallies())
    examples: list[list[Example]] = [[] for _ in GROUPS]
    rows = 0
    for fold, numbers in chunks:
        tagged = _read(training, numbers)
        described = tagged.examples(range(len(numbers)), (*shipped.tables, by_fold[fold]))
        for group, example in zip(groups(tagged.batch), described, strict=True):
            if example.targets.any():
                examples[group].append(example)
        if (rows := rows + len(tagged.hits)) > _MOST_ROWS:
            break

    usable = {group: len(found) for group, found in zip(GROUPS, examples, strict=True)}
    if max(usable.values()) < _FEWEST:
        raise TagwrightError(
            f"Only {max(usable.values())} documents have a tag that occurs in their text, and a keyword ranker needs "
            f"{_FEWEST}. Give it more documents, or learn tags that are not in the text with `--method linear`."
        )
    networks = []
    for start, found in zip(map(_widened, shipped.networks), examples, strict=True):
        if len(found) >= _FEWEST:
            start = fit(found, start, epochs, seed, 0.003, 1.0, lambda done: training.progress("Fitting", done, epochs))
        networks.append(start)
    share = min(1.0, counts["reachable"] / counts["tags"])
    warnings = []
    if share < 0.4:
        warnings.append(
            f"Only {share:.0%} of the tags are phrases of their document, and a keyword ranker gives no others. "
            "`--method linear` also learns tags that are not in the text."
        )
    summary = {"documents": len(training.texts), "learned_from": sum(usable.values()), "tags_in_text": round(share, 3)}
    return Ranker((*shipped.tables, own), tuple(networks), _CROWDING), {**summary, "warnings": warnings}


def _chunks(training: Training, seed: int) -> list[tuple[int, list[int]]]:
    """The labelled documents in random order, as batches that each belong to one fold."""
    labelled = [number for number, tags in enumerate(training.labels) if tags]
    if not labelled:
        raise TagwrightError("No document has tags to learn from. Check the field named by --labels.")
    characters = sum(len(training.texts[number].body) for number in labelled)
    pieces = np.array_split(
        np.random.default_rng(seed).permutation(labelled), max(FOLDS, characters // _CHUNK_CHARACTERS)
    )
    return [(place % FOLDS, piece.tolist()) for place, piece in enumerate(pieces) if len(piece)]


def _read(training: Training, numbers: list[int]) -> Tagged:
    return Tagged([training.texts[number] for number in numbers], [training.labels[number] for number in numbers])


def _widened(network: Network) -> Network:
    """The same network, with inputs for a second table of priors."""
    first = np.zeros((len(network.first), input_count(2) + 1), np.float32)
    used = FEATURES + PRIOR_FEATURES
    first[:, :used], first[:, -1] = network.first[:, :used], network.first[:, -1]
    return network._replace(first=first)
