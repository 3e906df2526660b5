"""A candidate as numbers for the network. None depends on the other texts of a batch, or on a corpus."""

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.kernels import lean_kernel, wide
from tagwright.tagging.keywords.ranker import evidence as e
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.batch import Batch
from tagwright.tagging.text.languages.detection import CHINESE, ENGLISH, FRENCH, ITALIAN
from tagwright.tagging.text.languages.lexicon import Pairs, pair_bits, pairs

FEATURES = 74
_LOGS = np.log1p(np.arange(8192)).astype(np.float32)


@lean_kernel
def log1p(count: int) -> float:
    """Level from 8,191 on, so that a book looks to the network like the longest papers that it has seen."""
    return float(_LOGS[min(count, len(_LOGS) - 1)])


def describe(batch: Batch, evidence: e.Evidence, rows: NDArray[np.int64], out: NDArray[np.float32]) -> None:
    """Fill the first FEATURES rows of `out` [features, at least len(rows)]."""
    tokens, words, found = batch.tokens, batch.words, batch.candidates
    own = rows, evidence.candidate, evidence.text
    _describe_use(
        *own,
        evidence.sums,
        evidence.name_share,
        tokens.first,
        tokens.flags,
        found.count,
        found.whole,
        found.abbreviated,
        out,
    )
    _describe_words(
        *(rows, evidence.candidate, evidence.uses, found.token, found.length, found.count),
        *(tokens.start, tokens.end, tokens.flags, batch.word_classes),
        *(words.of_token, words.language, words.key, words.entry, pairs(), out[36:]),
    )


@lean_kernel
def _describe_use(
    rows: NDArray[np.int64],
    candidates: NDArray[np.int32],
    texts: NDArray[np.int32],
    sums: NDArray[np.int32],
    name_share: NDArray[np.float32],
    first_token: NDArray[np.int32],
    flags: NDArray[np.uint16],
    counts: NDArray[np.int32],
    wholes: NDArray[np.int32],
    abbreviated: NDArray[np.bool_],
    out: NDArray[np.float32],
) -> None:
    """How the text uses the phrase."""
    for at in range(len(rows)):
        row = rows[at]
        candidate, text = candidates[row], texts[row]
        size, count, whole = first_token[text + 1] - first_token[text], counts[candidate], wholes[candidate]
        each = 1 / count
        for column in range(e.OPEN_LEFT, e.FIRST):
            out[column, at] = sums[row, column] * each
        # Counts in a very long text are scaled to those of a long paper.
        scale = min(1.0, 12_000 / size)
        out[0, at] = sums[row, e.IN_TITLE] > 0
        out[1, at] = log1p(sums[row, e.EARLY])
        out[18, at] = sums[row, e.WHOLE_IN_TITLE] > 0
        out[19, at] = log1p(int(count * scale + 0.5))
        out[20, at] = count == 1
        out[21, at] = log1p(int(whole * scale + 0.5))
        out[22, at] = whole * each
        out[23, at] = whole == 0
        out[24, at] = log1p(sums[row, e.FIRST])
        out[25, at] = sums[row, e.FIRST] / size
        out[26, at] = sums[row, e.LAST] / size
        out[27, at] = sums[row, e.FIRST] < 40
        out[28, at] = min(1.0, sums[row, e.LONGER] * each)
        out[29, at] = log1p(int(max(0, count - sums[row, e.LONGER]) * scale + 0.5))
        out[30, at] = abbreviated[candidate]
        out[31, at] = sums[row, e.AS_NAME] + sums[row, e.AS_ABBREVIATION] > 0 and sums[row, e.IN_SMALL] == 0
        out[32, at] = log1p(sums[row, e.IN_HEADING])
        out[33, at] = log1p(max(size, 30))
        out[34, at] = flags[first_token[text]] & f.TITLE
        out[35, at] = min(name_share[text], 0.25)


@lean_kernel
def _describe_words(
    rows: NDArray[np.int64],
    candidates: NDArray[np.int32],
    uses: NDArray[np.int32],
    tokens: NDArray[np.int32],
    lengths: NDArray[np.int32],
    counts: NDArray[np.int32],
    start: NDArray[np.int32],
    end: NDArray[np.int32],
    flags: NDArray[np.uint16],
    classes: NDArray[np.uint8],
    word: NDArray[np.int32],
    languages: NDArray[np.int8],
    key: NDArray[np.uint64],
    entry: NDArray[np.uint16],
    known_pairs: Pairs,
    out: NDArray[np.float32],
) -> None:
    """What its words are."""
    for at in range(len(rows)):
        candidate = candidates[rows[at]]
        first = tokens[candidate]
        last = first + lengths[candidate] - 1
        language = languages[word[first]]
        # Romance languages put the head first, where English puts it last.
        edge, head = (last, first) if FRENCH <= language <= ITALIAN else (first, last)
        words = links = titled = marks = marked = zipf_sum = commonest = most = single_letters = 0
        rarest, fewest, uses_sum, weight = 100, 1 << 30, 0.0, 0.0
        for token in range(first, last + 1):
            row = word[token]
            marks |= flags[token]
            if entry[row, f.TRAITS] & f.STOP and first < token < last:
                links += not flags[token] & f.HYPHEN
                continue
            zipf, used = wide(entry[row, f.ZIPF]), wide(abs(uses[token]))
            words += 1
            titled += uses[token] < 0
            marked += entry[row, f.MARKED]
            single_letters += end[token] - start[token] == 1
            rarest, commonest, zipf_sum = min(rarest, zipf), max(commonest, zipf), zipf_sum + zipf
            fewest, most, uses_sum = min(fewest, used), max(most, used), uses_sum + log1p(used)
            weight += log1p(used) * (70 - max(zipf, 15))
        characters = end[last] - start[first]
        out[0, at] = words == 1
        out[1, at] = words == 2
        out[2, at] = words == 3
        out[3, at] = links > 0 and language == ENGLISH
        out[4, at] = marks & f.HYPHEN != 0
        out[5, at] = marks & f.DIGITS != 0
        out[6, at] = log1p(characters)
        out[7, at] = characters <= 2
        out[8, at] = single_letters > 0
        out[9, at] = rarest
        out[10, at] = commonest
        out[11, at] = zipf_sum / words
        out[12, at] = entry[word[edge], f.ZIPF]
        out[13, at] = entry[word[head], f.ZIPF]
        out[14, at] = rarest == 0
        out[15, at] = log1p(fewest)
        out[16, at] = log1p(most)
        out[17, at] = uses_sum / words
        out[18, at] = log1p(abs(uses[edge]))
        out[19, at] = log1p(abs(uses[head]))
        out[20, at] = min(1.0, counts[candidate] / fewest)
        out[21, at] = min(1.0, counts[candidate] / most)
        out[22, at] = weight / words
        out[23, at] = titled / words
        out[24, at] = marked / words
        out[25, at] = classes[edge] == f.ADJECTIVE
        out[26, at] = classes[edge] == f.GERUND
        out[27, at] = classes[edge] == f.PARTICIPLE or classes[edge] == f.VERB
        out[28, at] = classes[edge] == f.NAME
        out[29, at] = classes[head] == f.NAME
        out[30, at] = classes[head] == f.GERUND
        out[31, at] = classes[head] >= f.ADJECTIVE and classes[head] != f.GERUND
        out[32, at] = entry[word[head], f.CLASS] > f.NAME
        out[33, at] = entry[word[head], f.TRAITS] & f.VAGUE != 0
        out[34, at] = entry[word[edge], f.TRAITS] & f.VAGUE != 0
        if language == CHINESE:
            out[35, at] = entry[word[head], f.KIND] == 0
            out[36, at] = characters == 4
            out[37, at] = end[last] - start[last]
        else:
            known = pair_bits(known_pairs, key[word[last - 1]], key[word[last]]) if last > first else 0
            out[35, at] = known & f.COMPOUND != 0 and words == 2
            out[36, at] = known & f.COMPOUND != 0 and words > 2
            # A plural before the head is often a verb or a subject: "garden needs water".
            out[37, at] = last > first and language == ENGLISH and entry[word[last - 1], f.CUT] != 0
