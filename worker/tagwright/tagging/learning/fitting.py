"""Fitting keywords to a collection: what to block, merge and roll up, and how much to favour each shared tag."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.keywords.fitted.keyword_table import Keyword, final_names
from tagwright.tagging.keywords.fitted.reranking import SharedPhrases
from tagwright.tagging.learning.embedding import Embedded
from tagwright.tagging.learning.reading import Collection
from tagwright.tagging.learning.traits import Traits
from tagwright.tagging.learning.variants import find_merges, usual_spelling

# Below the first coherence a word is usual in the collection, and from the second on it can be a subject.
USUAL, SUBJECT = 0.08, 0.22
# Added to the log-odds of a tag that other documents get, and of a subject. Taken off those of a vague word.
SHARED_LIFT, SUBJECT_LIFT, VAGUE_COST = 0.3, 2.0, 0.6
# The log-odds that a phrase needs. One that few others get would be a dead end, and a common one a passing mention.
ONE_OFF, RARE, SHARED, COMMON = -2.5, -3.3, -5.0, -1.7


def fit_keywords(
    collection: Collection, embedded: Embedded, edits: Sequence[Keyword] = ()
) -> tuple[Traits, SharedPhrases, dict[str, Keyword]]:
    """The tags' traits, the model's arrays, and the table as learned. The owner's `edits` shape the first two."""
    # A tag that the owner merges others into stays, or the two merges could lead round in a circle.
    chosen = {row.into for row in edits if row.action == "merge"}
    merges = find_merges(collection, Traits(collection, embedded, {}))
    rows = {
        tag: Keyword(tag, "merge" if merge.sure else "merge?", merge.into, reason=merge.reason)
        for tag, merge in merges.items()
        if tag not in chosen
    }
    edited = {row.tag: row for row in edits}
    traits = Traits(collection, embedded, {tag: name for tag, name in final_names(rows | edited).items() if name})
    spellings = [usual_spelling(name, collection) for name in traits.names]
    named = np.array([spelling != name for spelling, name in zip(spellings, traits.names, strict=True)], np.bool_)
    named &= traits.usage["named"] >= 0.5

    blocked = np.zeros(len(traits.names), np.bool_)
    for action, reason, found in _blocks(traits, named):
        for row in (found & ~blocked).nonzero()[0].tolist():
            rows[traits.names[row]] = Keyword(traits.names[row], action, reason=reason)
        blocked |= found & (action == "block")
    subjects = _subjects(traits) & ~blocked
    for row, name in enumerate(traits.names):
        parents = tuple(traits.names[part] for part in _parents(row, traits, subjects, named))
        if name in rows or parents or spellings[row] != name or traits.usage["top"][row] * traits.documents[row] > 2:
            spelling = spellings[row] if spellings[row] != name else ""
            rows[name] = rows.get(name, Keyword(name))._replace(parents=parents, spelling=spelling)
    counts = dict(zip(collection.names, collection.shares.getnnz(axis=0).tolist(), strict=True))
    counts |= zip(traits.names, traits.documents.astype(int).tolist(), strict=True)
    table = sorted((row._replace(documents=counts.get(tag, 1)) for tag, row in rows.items()), key=_commonest_first)
    return traits, _phrases(collection, traits, subjects), {row.tag: row for row in table}


def _commonest_first(row: Keyword) -> tuple[int, str]:
    return -row.documents, row.tag


def _blocks(traits: Traits, named: NDArray[np.bool_]) -> list[tuple[str, str, NDArray[np.bool_]]]:
    """Actions, each with its reason and the tags that it is for."""
    usage, spread, coherence = traits.usage, traits.spread, traits.coherence
    many = (traits.documents >= 10) & (spread >= 0.004)
    single = np.array([not parts and " " not in name for name, parts in zip(traits.names, traits.parts, strict=True)])
    scattered = many & ((coherence < USUAL) | ((traits.telling < 0.6) & (coherence < SUBJECT))) & ~named
    everywhere = many & (coherence < 0.15) & (spread >= np.where(named | ~single, 0.3, 0.12))
    sure = everywhere | (scattered & single & ((usage["leading"] < 0.2) | np.isfinite(traits.telling)))
    # Where nearly all that the documents say is usual, blocking it would leave them with no tags.
    sure &= (traits.share * traits.documents)[sure].sum() < 0.5 * traits.size
    usual, figures = "usual in documents of any subject", "mostly beside a number"
    return [
        ("block?", usual, everywhere | (scattered & (spread >= 0.02))),
        ("block?", figures, many & ~named & (usage["numeric"] >= 0.4)),
        ("block", usual, sure),
        ("block", figures, (traits.documents >= 5) & ~named & (usage["numeric"] >= 0.6)),
        ("block", figures, many & (spread >= 0.1) & (usage["numeric"] >= 0.4) & (usage["rare"] < 0.5)),
    ]


def _subjects(traits: Traits) -> NDArray[np.bool_]:
    """The tags that stand for a subject here: several documents are chiefly about each, and its documents are alike."""
    chief = traits.usage["leading"] * traits.documents
    found: NDArray[np.bool_] = (chief >= 2) & (traits.documents >= 5) & (traits.coherence >= SUBJECT)
    return found & (traits.usage["whole"] >= 0.1) & (traits.usage["leading"] >= 0.05)


def _parents(row: int, traits: Traits, subjects: NDArray[np.bool_], named: NDArray[np.bool_]) -> list[int]:
    """The subjects that a tag starts or ends with. A name has only one that it starts with: "KDE Plasma" has "KDE"."""
    return [
        part
        for part in traits.parts[row]
        if subjects[part]
        and traits.documents[part] >= 1.5 * traits.documents[row]
        and (not named[row] or (named[part] and traits.names[row].startswith(traits.names[part])))
        and traits.likeness(row, part) >= 0.55
    ]


def _phrases(collection: Collection, traits: Traits, subjects: NDArray[np.bool_]) -> SharedPhrases:
    shared = traits.usage["top"] * traits.documents > 1.5
    # Few documents are weak evidence of either a subject or a vague word.
    trust = _ramp(traits.documents, 3, 36)
    vague = np.maximum(1 - traits.coherence / SUBJECT, 1 - traits.usage["leading"] / 0.1).clip(0, 1)
    lift = SHARED_LIFT * shared + trust * SUBJECT_LIFT * subjects * (2 * traits.coherence).clip(max=1)
    lift -= trust * VAGUE_COST * vague
    least = np.where(shared, SHARED, RARE)
    least += _ramp(traits.spread, 0.003, 0.012) * (traits.documents > 4) * (COMMON - least)
    # In a small sample, a phrase that one document has may yet be common in the collection.
    one_off = SHARED + _ramp(np.array(traits.size), 300, 3000) * (ONE_OFF - SHARED)
    rows = np.append(traits.of_phrase, -1)
    arrays = np.append(lift, 0)[rows].astype(np.float32), np.append(least, one_off)[rows].astype(np.float32)
    return SharedPhrases(collection.phrase_keys, traits.inputs()[rows], *arrays)


def _ramp(values: NDArray[np.float64], low: float, high: float) -> NDArray[np.float64]:
    """Rises from 0 at `low` to 1 at `high`, on a logarithmic scale."""
    return (np.log(values / low) / np.log(high / low)).clip(0, 1)  # type: ignore[no-any-return]
