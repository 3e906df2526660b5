"""A candidate as numbers for the network. None depends on the other texts of a batch, or on a corpus."""

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.kernels import lean_kernel, wide
from tagwright.tagging.keywords.ranker import evidence as e
from tagwright.tagging.keywords.ranker import feature_names as n
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.batch import Batch
from tagwright.tagging.text.languages.lexicon import Pairs, pair_bits, pairs
from tagwright.tagging.text.phrases.candidates import Candidates
from tagwright.tagging.text.tokens.tokeniser import Tokens
from tagwright.tagging.text.tokens.words import Words, traits_at

_LOGS = np.log1p(np.arange(8192)).astype(np.float32)


@lean_kernel
def log1p(count: int) -> float:
    """Level from 8,191 on, so that a book looks to the network like the longest papers that it has seen."""
    return float(_LOGS[min(count, len(_LOGS) - 1)])


def describe(batch: Batch, evidence: e.Evidence, rows: NDArray[np.int64], out: NDArray[np.float32]) -> None:
    """Fill the first FEATURES rows of `out` [features, at least len(rows)]."""
    _describe_use(rows, evidence, batch.tokens, batch.candidates, out)
    _describe_words(rows, evidence, batch.tokens, batch.words, batch.candidates, batch.word_classes, pairs(), out)


@lean_kernel
def _describe_use(
    rows: NDArray[np.int64], evidence: e.Evidence, tokens: Tokens, found: Candidates, out: NDArray[np.float32]
) -> None:
    """How the text uses the phrase."""
    sums, first_token = evidence.sums, tokens.first
    for at in range(len(rows)):
        row = rows[at]
        candidate, text = evidence.candidate[row], evidence.text[row]
        size, count, whole = first_token[text + 1] - first_token[text], found.count[candidate], found.whole[candidate]
        each = 1 / count
        for column in range(e.OPEN_LEFT, e.FIRST):
            out[n.OPEN_LEFT + column - e.OPEN_LEFT, at] = sums[row, column] * each
        # Counts in a very long text are scaled to those of a long paper.
        scale = min(1.0, 12_000 / size)
        out[n.IN_TITLE, at] = sums[row, e.IN_TITLE] > 0
        out[n.EARLY_COUNT, at] = log1p(sums[row, e.EARLY])
        out[n.WHOLE_IN_TITLE, at] = sums[row, e.WHOLE_IN_TITLE] > 0
        out[n.COUNT, at] = log1p(int(count * scale + 0.5))
        out[n.ONCE, at] = count == 1
        out[n.WHOLE_COUNT, at] = log1p(int(whole * scale + 0.5))
        out[n.WHOLE_SHARE, at] = whole * each
        out[n.NEVER_WHOLE, at] = whole == 0
        out[n.FIRST_PLACE, at] = log1p(sums[row, e.FIRST])
        out[n.FIRST_SHARE, at] = sums[row, e.FIRST] / size
        out[n.LAST_SHARE, at] = sums[row, e.LAST] / size
        out[n.STARTS_EARLY, at] = sums[row, e.FIRST] < 40
        out[n.LONGER_SHARE, at] = min(1.0, sums[row, e.LONGER] * each)
        out[n.OWN_COUNT, at] = log1p(int(max(0, count - sums[row, e.LONGER]) * scale + 0.5))
        out[n.ABBREVIATED, at] = found.abbreviated[candidate]
        out[n.ALWAYS_NAME, at] = sums[row, e.AS_NAME] + sums[row, e.AS_ABBREVIATION] > 0 and sums[row, e.IN_SMALL] == 0
        out[n.HEADING_COUNT, at] = log1p(sums[row, e.IN_HEADING])
        out[n.TEXT_SIZE, at] = log1p(max(size, 30))
        out[n.TEXT_HAS_TITLE, at] = tokens.flags[first_token[text]] & f.TITLE
        out[n.TEXT_NAME_SHARE, at] = min(evidence.name_share[text], 0.25)


@lean_kernel
def _span(found: Candidates, flags: NDArray[np.uint16], candidate: int) -> tuple[int, int]:
    """A candidate's first and last token. "Windows 11" is described by its name, without the number."""
    first = wide(found.token[candidate])
    last = first + wide(found.length[candidate]) - 1
    return first, last - (last > first and flags[last] & (f.NUMBER | f.HYPHEN) == f.NUMBER)


@lean_kernel
def _describe_words(
    rows: NDArray[np.int64],
    evidence: e.Evidence,
    tokens: Tokens,
    known_words: Words,
    found: Candidates,
    classes: NDArray[np.uint8],
    known_pairs: Pairs,
    out: NDArray[np.float32],
) -> None:
    """What its words are."""
    _, start, end, _, flags = tokens
    word, key, entry, uses = known_words.of_token, known_words.key, known_words.entry, evidence.uses
    # Look-ups wait for memory. In a short loop of their own, several wait at once.
    for at in range(len(rows)):
        first, last = _span(found, flags, evidence.candidate[rows[at]])
        known = pair_bits(known_pairs, key[word[last - 1]], key[word[last]]) if last > first else 0
        out[n.IS_COMPOUND, at] = known & f.COMPOUND
    for at in range(len(rows)):
        candidate = evidence.candidate[rows[at]]
        first, last = _span(found, flags, candidate)
        language = traits_at(known_words, first)
        edge, head = (last, first) if language.head_first else (first, last)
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
        out[n.ONE_WORD, at] = words == 1
        out[n.TWO_WORDS, at] = words == 2
        out[n.THREE_WORDS, at] = words == 3
        out[n.HAS_LINK, at] = links > 0 and language.open_compounds
        out[n.HAS_HYPHEN, at] = marks & f.HYPHEN != 0
        out[n.HAS_DIGITS, at] = marks & f.DIGITS != 0
        out[n.CHARACTERS, at] = log1p(characters)
        out[n.VERY_SHORT, at] = characters <= 2
        out[n.HAS_SINGLE_LETTER, at] = single_letters > 0
        out[n.RAREST_ZIPF, at] = rarest
        out[n.COMMONEST_ZIPF, at] = commonest
        out[n.MEAN_ZIPF, at] = zipf_sum / words
        out[n.EDGE_ZIPF, at] = entry[word[edge], f.ZIPF]
        out[n.HEAD_ZIPF, at] = entry[word[head], f.ZIPF]
        out[n.HAS_UNLISTED, at] = rarest == 0
        out[n.FEWEST_USES, at] = log1p(fewest)
        out[n.MOST_USES, at] = log1p(most)
        out[n.MEAN_USES, at] = uses_sum / words
        out[n.EDGE_USES, at] = log1p(abs(uses[edge]))
        out[n.HEAD_USES, at] = log1p(abs(uses[head]))
        out[n.SHARE_OF_FEWEST, at] = min(1.0, found.count[candidate] / fewest)
        out[n.SHARE_OF_MOST, at] = min(1.0, found.count[candidate] / most)
        out[n.MEAN_WEIGHT, at] = weight / words
        out[n.TITLED_SHARE, at] = titled / words
        out[n.MEAN_MARKED, at] = marked / words
        out[n.EDGE_ADJECTIVE, at] = classes[edge] == f.ADJECTIVE
        out[n.EDGE_GERUND, at] = classes[edge] == f.GERUND
        out[n.EDGE_VERB, at] = classes[edge] == f.PARTICIPLE or classes[edge] == f.VERB
        out[n.EDGE_NAME, at] = classes[edge] == f.NAME
        out[n.HEAD_NAME, at] = classes[head] == f.NAME
        out[n.HEAD_GERUND, at] = classes[head] == f.GERUND
        out[n.HEAD_NO_NOUN, at] = classes[head] >= f.ADJECTIVE and classes[head] != f.GERUND
        out[n.HEAD_SELDOM_NOUN, at] = entry[word[head], f.CLASS] > f.NAME
        out[n.HEAD_VAGUE, at] = entry[word[head], f.TRAITS] & f.VAGUE != 0
        out[n.EDGE_VAGUE, at] = entry[word[edge], f.TRAITS] & f.VAGUE != 0
        if language.isolating:
            out[n.HEAD_UNLISTED, at] = entry[word[head], f.KIND] == 0
            out[n.FOUR_CHARACTERS, at] = characters == 4
            out[n.HEAD_CHARACTERS, at] = end[last] - start[last]
        else:
            is_compound = out[n.IS_COMPOUND, at] != 0
            out[n.IS_COMPOUND, at] = is_compound and words == 2
            out[n.ENDS_IN_COMPOUND, at] = is_compound and words > 2
            # A plural before the head is often a verb or a subject: "garden needs water".
            out[n.PLURAL_INSIDE, at] = last > first and language.open_compounds and entry[word[last - 1], f.CUT] != 0
