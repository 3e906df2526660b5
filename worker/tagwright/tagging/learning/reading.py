"""One pass over a sample, which counts all that learning needs: its words, its phrases and how they are written."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, vstack

from tagwright.tagging.keywords.fitted.first_ranking import Mentions, mentions
from tagwright.tagging.keywords.ranker.model import SHIPPED, Ranker
from tagwright.tagging.method import Progress
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.batch import BATCH_CHARS, Batch, Text, batches_of
from tagwright.tagging.text.phrases.acronyms import find_acronyms
from tagwright.tagging.text.phrases.noun_phrases import owners
from tagwright.tagging.text.tokens.word_classes import FIRST, HEADLINE
from tagwright.tagging.topics.boilerplate import Boilerplate
from tagwright.tagging.topics.space import TITLE_WEIGHT, topical

# A phrase that is never among a document's best so many could not become a tag, and is not spelled.
_SPELLED = 15
_IDEOGRAPHS = range(0x4E00, 0xA000)
# How a document uses a phrase. Each lies between 0 and 1, but for `uses`, which is a logarithm.
USAGE = np.dtype(
    [(name, np.float32) for name in ("titled", "leading", "top", "whole", "uses", "numeric", "named", "rare")]
)


@dataclass
class Collection:
    languages: list[str]  # [documents]
    word_keys: NDArray[np.uint64]  # [words]
    word_counts: csr_matrix  # [documents, words]
    word_shares: NDArray[np.float64]  # [words] the summed shares of the phrases that hold each
    ideographs: csr_matrix  # [words, ideographs] which show the subject even of a rare word
    phrase_keys: NDArray[np.uint64]  # [phrases] those that two documents have
    names: list[str]  # [phrases] its commonest tag
    shares: csr_matrix  # [documents, phrases] of a document's weight, as `auto` sees it
    usage: NDArray[np.float64]  # [phrases, USAGE] summed over its documents
    written: dict[str, Counter[str]]  # Each tag's spellings, in places where letter case means something.
    twins: Counter[tuple[str, str]]  # The rarer tags that a phrase has had, each with its commonest.
    definitions: Counter[tuple[str, str]]  # Acronyms, and what documents say that they stand for.


def batches(texts: Sequence[Text], step: str, progress: Progress) -> Iterator[Batch]:
    for start, batch in batches_of(texts, BATCH_CHARS):
        yield batch
        progress(step, start + len(batch), len(texts))


def read_collection(texts: Sequence[Text], boilerplate: Boilerplate, progress: Progress) -> Collection:
    ranker, languages = Ranker.load(SHIPPED), list[str]()
    words, phrases = list[tuple[Any, ...]](), list[tuple[Any, ...]]()
    characters = []
    spelled: Counter[tuple[int, str, str]] = Counter()
    definitions: Counter[tuple[str, str]] = Counter()
    for batch in batches(texts, "Reading phrases", progress):
        repeated = boilerplate.tokens(batch)
        found = mentions(batch, ranker, repeated)
        text, own = found.evidence.text, found.own
        rank = np.empty(len(text), np.int64)
        rank[np.lexsort((-found.share, text))] = np.arange(len(text)) - found.evidence.first[text]
        used, *counted = _words(batch, repeated, found, len(languages))
        words.append(tuple(counted))
        characters.append(_ideographs(batch, used))
        usage = _usage(batch, found, rank)[own].astype(np.float16)
        phrases.append((text[own] + len(languages), found.key[own], np.exp(found.share[own]), usage))
        spelled.update(_spellings(batch, found.evidence.candidate[own & (rank < _SPELLED)]))
        definitions.update(_definitions(batch))
        languages += batch.languages

    document, key, count, share_keys, share = map(np.concatenate, zip(*words, strict=True))
    word_keys, column = np.unique(key, return_inverse=True)
    counts = csr_matrix((count, (document, column)), (len(texts), len(word_keys)))
    word_shares = np.bincount(np.searchsorted(word_keys, share_keys), share, len(word_keys)).astype(np.float64)
    ideographs = vstack(characters, "csr")[np.unique(share_keys, return_index=True)[1]]
    del words

    tags: dict[int, Counter[str]] = {}
    document, key, share, usage = map(np.concatenate, zip(*phrases, strict=True))
    del phrases
    keys, column, documents = np.unique(key, return_inverse=True, return_counts=True)
    shared, written = set(keys[documents > 1].tolist()), dict[str, Counter[str]]()
    for (phrase, name, spelling), times in spelled.items():
        if phrase in shared and name:
            tags.setdefault(phrase, Counter())[name] += times
            if spelling:
                written.setdefault(name, Counter())[spelling] += times
    kept = np.isin(keys, np.fromiter(tags, np.uint64, len(tags)))
    names = [tags[phrase].most_common(1)[0][0] for phrase in keys[kept].tolist()]
    rarer = zip(names, (tags[phrase].most_common()[1:] for phrase in keys[kept].tolist()), strict=True)
    twins = Counter({(other, name): times for name, others in rarer for other, times in others})
    shares = csr_matrix((share, (document, column)), (len(texts), len(keys)))[:, kept]
    sums = np.column_stack([np.bincount(column, values, len(keys))[kept] for values in usage.T]).astype(np.float64)
    return Collection(
        languages,
        word_keys,
        counts,
        word_shares,
        ideographs,
        keys[kept],
        names,
        shares,
        sums,
        written,
        twins,
        definitions,
    )


def _words(batch: Batch, repeated: NDArray[np.bool_], found: Mentions, before: int) -> tuple[Any, ...]:
    """The batch's topical words. The document, key and count of each use of one. Each one's key and summed share."""
    tokens, words, candidates = batch.tokens, batch.words, batch.candidates
    kept = topical(batch, repeated)
    weights = np.where(tokens.flags[kept] & f.TITLE, TITLE_WEIGHT, 1).astype(np.float32)
    shape = len(batch), len(words.key)
    counts = csr_matrix((weights, (owners(tokens.first)[kept], words.of_token[kept])), shape).tocoo()
    first, length = candidates.token[found.evidence.candidate], candidates.length[found.evidence.candidate]
    steps = np.bincount(
        np.append(first, first + length), np.append(share := np.exp(found.share), -share), len(kept) + 1
    )
    shares = np.bincount(words.of_token[kept], steps.cumsum()[:-1][kept].clip(0), len(words.key))
    used = np.unique(counts.col)
    return used, counts.row + before, words.key[counts.col], counts.data, words.key[used], shares[used]


def _ideographs(batch: Batch, used: NDArray[np.int32]) -> csr_matrix:  # [used, ideographs]
    """The Chinese characters of some of the batch's words."""
    tokens, first = batch.tokens, batch.words.token[used]
    lengths = np.where(tokens.flags[first] & f.HAN, tokens.end[first] - tokens.start[first], 0)
    word = np.arange(len(used)).repeat(lengths)
    points = batch.points[np.arange(len(word)) + (tokens.start[first] - lengths.cumsum() + lengths)[word]]
    kept = (points >= _IDEOGRAPHS.start) & (points < _IDEOGRAPHS.stop)
    places = word[kept], points[kept] - _IDEOGRAPHS.start
    return csr_matrix((np.ones(kept.sum(), np.float32), places), (len(used), len(_IDEOGRAPHS)))


def _usage(batch: Batch, found: Mentions, rank: NDArray[np.int64]) -> NDArray[np.float32]:  # [rows, USAGE]
    candidates, flags, rows = batch.candidates, batch.tokens.flags, found.evidence.candidate
    count, first = candidates.count[rows].clip(1), candidates.spelled[rows]
    last = first + candidates.length[rows] - 1
    # A unit stands right behind a number, and the label of a figure in a table right before one.
    number = np.append(flags & (f.NUMBER | f.HYPHEN) == f.NUMBER, False)
    joined = np.append(flags & (f.SENTENCE | f.COMMA | f.BRACKET) == 0, False)
    begin, end = candidates.seen_token, candidates.seen_token + candidates.seen_length
    numeric = (number[begin - 1] & joined[begin]) | (number[end] & joined[end])
    zipf = batch.words.zipf[batch.words.of_token]
    usage = np.empty(len(rows), USAGE)
    usage["titled"], usage["leading"], usage["top"] = flags[candidates.token[rows]] & f.TITLE, rank < 3, rank < 10
    usage["whole"], usage["uses"] = candidates.whole[rows] / count, np.log(count.clip(max=200))
    usage["numeric"] = np.bincount(candidates.seen_candidate, numeric, len(candidates.key))[rows] / count
    usage["named"] = batch.word_classes[last] == f.NAME
    usage["rare"] = 1 - np.minimum(zipf[first], zipf[last]) / 8
    return usage.view(np.float32).reshape(len(rows), USAGE.itemsize // 4)


def _spellings(batch: Batch, rows: NDArray[np.int32]) -> Iterator[tuple[int, str, str]]:
    """Each candidate's key, tag and spelling. That is empty where a headline or a sentence's start gave it capitals."""
    first = batch.candidates.spelled[rows]
    shows = ~np.isin(batch.letter_cases[first], (FIRST, HEADLINE))
    names, spellings = batch.candidate_tags(rows)
    spellings = [" ".join(one.split()) if plain else "" for one, plain in zip(spellings, shows.tolist(), strict=True)]
    return zip(batch.candidates.key[rows].tolist(), names, spellings, strict=True)


def _definitions(batch: Batch) -> Iterator[tuple[str, str]]:
    acronym, first, length = find_acronyms(batch.points, batch.tokens).T
    return zip(batch.spell(acronym, np.ones_like(acronym))[0], batch.spell(first, length)[0], strict=True)
