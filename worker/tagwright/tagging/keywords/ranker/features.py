"""A candidate as numbers for the network. None depends on the other texts of a batch, or on a corpus."""

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.kernels import lean_kernel, unsigned, wide
from tagwright.tagging.keywords.ranker import evidence as e
from tagwright.tagging.keywords.ranker import feature_names as n
from tagwright.tagging.keywords.ranker.network import STRIP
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
    return float(_LOGS[unsigned(min(count, len(_LOGS) - 1))])


def describe(batch: Batch, evidence: e.Evidence, rows: NDArray[np.int64], out: NDArray[np.float32]) -> None:
    """Fill the first FEATURES inputs of `out` [strips, inputs, STRIP]."""
    _describe(rows, evidence, batch.tokens, batch.words, batch.candidates, batch.word_classes, pairs(), out)


@lean_kernel
def _describe(
    rows: NDArray[np.int64],
    evidence: e.Evidence,
    tokens: Tokens,
    words: Words,
    found: Candidates,
    classes: NDArray[np.uint8],
    known_pairs: Pairs,
    out: NDArray[np.float32],
) -> None:
    assert out.shape[2] == STRIP
    for strip in range(-(-len(rows) // STRIP)):
        own = rows[strip * STRIP : (strip + 1) * STRIP]
        _describe_use(own, evidence, tokens, found, out[strip])
        _describe_words(own, evidence, tokens, words, found, classes, known_pairs, out[strip])


@lean_kernel
def _describe_use(
    rows: NDArray[np.int64], evidence: e.Evidence, tokens: Tokens, found: Candidates, out: NDArray[np.float32]
) -> None:
    """How the text uses the phrase."""
    first_token = tokens.first
    for at in range(len(rows)):
        row = unsigned(rows[at])
        candidate, text, sums = unsigned(evidence.candidate[row]), unsigned(evidence.text[row]), evidence.sums[row]
        size, count, whole = first_token[1:][text] - first_token[text], found.count[candidate], found.whole[candidate]
        each = 1 / count
        for column in range(e.OPEN_LEFT, e.FIRST):
            out[n.OPEN_LEFT + column - e.OPEN_LEFT, at] = sums[column] * each
        # Counts in a very long text are scaled to those of a long paper.
        scale = min(1.0, 12_000 / size)
        out[n.IN_TITLE, at] = sums[e.IN_TITLE] > 0
        out[n.EARLY_COUNT, at] = log1p(sums[e.EARLY])
        out[n.WHOLE_IN_TITLE, at] = sums[e.WHOLE_IN_TITLE] > 0
        out[n.COUNT, at] = log1p(int(count * scale + 0.5))
        out[n.ONCE, at] = count == 1
        out[n.WHOLE_COUNT, at] = log1p(int(whole * scale + 0.5))
        out[n.WHOLE_SHARE, at] = whole * each
        out[n.NEVER_WHOLE, at] = whole == 0
        out[n.FIRST_PLACE, at] = log1p(sums[e.FIRST])
        out[n.FIRST_SHARE, at] = sums[e.FIRST] / size
        out[n.LAST_SHARE, at] = sums[e.LAST] / size
        out[n.STARTS_EARLY, at] = sums[e.FIRST] < 40
        out[n.LONGER_SHARE, at] = min(1.0, sums[e.LONGER] * each)
        out[n.OWN_COUNT, at] = log1p(int(max(0, count - sums[e.LONGER]) * scale + 0.5))
        out[n.ABBREVIATED, at] = found.abbreviated[candidate]
        out[n.ALWAYS_NAME, at] = (sums[e.AS_NAME] + sums[e.AS_ABBREVIATION] > 0) & (sums[e.IN_SMALL] == 0)
        out[n.HEADING_COUNT, at] = log1p(sums[e.IN_HEADING])
        out[n.TEXT_SIZE, at] = log1p(max(size, 30))
        out[n.TEXT_HAS_TITLE, at] = tokens.flags[first_token[text]] & f.TITLE
        out[n.TEXT_NAME_SHARE, at] = min(evidence.name_share[text], 0.25)


@lean_kernel
def _span(found: Candidates, flags: NDArray[np.uint16], candidate: int) -> tuple[int, int]:
    """A candidate's first and last token. "Windows 11" is described by its name, without the number."""
    first = wide(found.token[unsigned(candidate)])
    last = first + wide(found.length[unsigned(candidate)]) - 1
    return first, last - ((last > first) & (flags[unsigned(last)] & (f.NUMBER | f.HYPHEN) == f.NUMBER))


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
    for at in range(len(rows)):
        candidate = evidence.candidate[rows[at]]
        first, last = _span(found, flags, candidate)
        language = traits_at(known_words, first)
        edge, head = (last, first) if language.head_first else (first, last)
        words = links = titled = marks = marked = zipf_sum = commonest = most = single_letters = 0
        rarest, fewest, uses_sum, weight = 100, 1 << 30, 0.0, 0.0
        for token in range(first, last + 1):
            own, used = entry[unsigned(word[unsigned(token)])], wide(uses[unsigned(token)])
            marks |= flags[unsigned(token)]
            if own[f.TRAITS] & f.STOP and first < token < last:
                links += not flags[token] & f.HYPHEN
                continue
            words += 1
            titled += used < 0
            marked += own[f.MARKED]
            single_letters += end[unsigned(token)] - start[unsigned(token)] == 1
            zipf, used = wide(own[f.ZIPF]), abs(used)
            rarest, commonest, zipf_sum = min(rarest, zipf), max(commonest, zipf), zipf_sum + zipf
            fewest, most, uses_sum = min(fewest, used), max(most, used), uses_sum + log1p(used)
            weight += log1p(used) * (70 - max(zipf, 15))
        # Read before any store, after which the compiler would have to read them again.
        characters, count = end[unsigned(last)] - start[unsigned(first)], found.count[unsigned(candidate)]
        edge_entry, edge_class = entry[unsigned(word[unsigned(edge)])], classes[unsigned(edge)]
        head_entry, head_class = entry[unsigned(word[unsigned(head)])], classes[unsigned(head)]
        out[n.ONE_WORD, at] = words == 1
        out[n.TWO_WORDS, at] = words == 2
        out[n.THREE_WORDS, at] = words == 3
        out[n.HAS_LINK, at] = (links > 0) & language.open_compounds
        out[n.HAS_HYPHEN, at] = marks & f.HYPHEN != 0
        out[n.HAS_DIGITS, at] = marks & f.DIGITS != 0
        out[n.CHARACTERS, at] = log1p(characters)
        out[n.VERY_SHORT, at] = characters <= 2
        out[n.HAS_SINGLE_LETTER, at] = single_letters > 0
        out[n.RAREST_ZIPF, at] = rarest
        out[n.COMMONEST_ZIPF, at] = commonest
        out[n.MEAN_ZIPF, at] = zipf_sum / words
        out[n.EDGE_ZIPF, at] = edge_entry[f.ZIPF]
        out[n.HEAD_ZIPF, at] = head_entry[f.ZIPF]
        out[n.HAS_UNLISTED, at] = rarest == 0
        out[n.FEWEST_USES, at] = log1p(fewest)
        out[n.MOST_USES, at] = log1p(most)
        out[n.MEAN_USES, at] = uses_sum / words
        out[n.EDGE_USES, at] = log1p(abs(uses[unsigned(edge)]))
        out[n.HEAD_USES, at] = log1p(abs(uses[unsigned(head)]))
        out[n.SHARE_OF_FEWEST, at] = min(1.0, count / fewest)
        out[n.SHARE_OF_MOST, at] = min(1.0, count / most)
        out[n.MEAN_WEIGHT, at] = weight / words
        out[n.TITLED_SHARE, at] = titled / words
        out[n.MEAN_MARKED, at] = marked / words
        out[n.EDGE_ADJECTIVE, at] = edge_class == f.ADJECTIVE
        out[n.EDGE_GERUND, at] = edge_class == f.GERUND
        out[n.EDGE_VERB, at] = (edge_class == f.PARTICIPLE) | (edge_class == f.VERB)
        out[n.EDGE_NAME, at] = edge_class == f.NAME
        out[n.HEAD_NAME, at] = head_class == f.NAME
        out[n.HEAD_GERUND, at] = head_class == f.GERUND
        out[n.HEAD_NO_NOUN, at] = (head_class >= f.ADJECTIVE) & (head_class != f.GERUND)
        out[n.HEAD_SELDOM_NOUN, at] = head_entry[f.CLASS] > f.NAME
        out[n.HEAD_VAGUE, at] = head_entry[f.TRAITS] & f.VAGUE != 0
        out[n.EDGE_VAGUE, at] = edge_entry[f.TRAITS] & f.VAGUE != 0
        if language.isolating:
            out[n.HEAD_UNLISTED, at] = head_entry[f.KIND] == 0
            out[n.FOUR_CHARACTERS, at] = characters == 4
            out[n.HEAD_CHARACTERS, at] = end[last] - start[last]
        else:
            bits = pair_bits(known_pairs, key[word[last - 1]], key[word[last]]) if last > first else 0
            is_compound = bits & f.COMPOUND != 0
            out[n.IS_COMPOUND, at] = is_compound & (words == 2)
            out[n.ENDS_IN_COMPOUND, at] = is_compound & (words > 2)
            # A plural before the head is often a verb or a subject: "garden needs water".
            out[n.PLURAL_INSIDE, at] = (last > first) & language.open_compounds & (entry[word[last - 1], f.CUT] != 0)
