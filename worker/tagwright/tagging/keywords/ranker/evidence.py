"""What a text shows of each candidate, added up over its occurrences."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import Table, find, table
from tagwright.tagging.compute.kernels import kernel, lean_kernel, unsigned
from tagwright.tagging.keywords.ranker.furniture import furniture, is_furniture
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.batch import Batch
from tagwright.tagging.text.phrases.candidates import Candidates
from tagwright.tagging.text.phrases.roles import FOLLOWS, INSIDE
from tagwright.tagging.text.tokens.tokeniser import Tokens
from tagwright.tagging.text.tokens.word_classes import ABBREVIATION, CAPITALISED, HEADLINE, SMALL
from tagwright.tagging.text.tokens.words import Words

# Columns of `Evidence.sums`. The first ones count occurrences.
(
    IN_TITLE, EARLY, OPEN_LEFT, OPEN_RIGHT, AS_NAME, AS_ABBREVIATION, IN_SMALL, IN_HEADING, QUOTED, LISTED, AS_PLURAL,
    AFTER_BREAK, AFTER_DETERMINER, AFTER_PREPOSITION, AFTER_VERB, BEFORE_BREAK, BEFORE_VERB, BEFORE_PREPOSITION,
    FIRST, LAST, LONGER, WHOLE_IN_TITLE, IN_NAME,
) = range(23)  # fmt: skip
COLUMNS = 23
# About an abstract or a lead, in tokens. Beyond `_READ_ALL`, a phrase that occurs once is not considered.
_OPENING, _READ_ALL = 200, 700

# Each token's letter case, class and role.
Grammar = tuple[NDArray[np.uint8], NDArray[np.uint8], NDArray[np.uint8]]


class Evidence(NamedTuple):
    candidate: NDArray[np.int32]  # [rows] the candidates worth ranking
    first: NDArray[np.int32]  # [texts + 1] text i owns the rows first[i]:first[i + 1]
    text: NDArray[np.int32]  # [rows]
    sums: NDArray[np.int32]  # [rows, COLUMNS]
    concept: NDArray[np.int32]  # [words] one row of the words for all that have the same singular
    uses: NDArray[np.int32]  # [tokens] how often its text has its concept, negated if the title has it
    name_share: NDArray[np.float32]  # [texts] of its tokens


def gather(batch: Batch) -> Evidence:
    tokens, words, found = batch.tokens, batch.words, batch.candidates
    concept, uses = np.empty(len(words.key), np.int32), np.empty(len(tokens.flags), np.int32)
    name_share = np.empty(len(batch), np.float32)
    _count_words(tokens, words.of_token, batch.word_classes, table(words.key), concept, uses, name_share)

    grammar = batch.letter_cases, batch.word_classes, batch.roles
    row_of, candidate, text = np.empty((3, len(found.key)), np.int32)
    first, classed = np.empty(len(batch) + 1, np.int32), words.traits["classed"][batch.language_numbers]
    rows = _select(tokens, grammar, found, classed, furniture(), row_of, (candidate, first, text))
    sums = np.zeros((rows, COLUMNS), np.int32)
    evidence = Evidence(candidate[:rows], first, text[:rows], sums, concept, uses, name_share)
    _add_up(tokens, words, grammar, found, row_of, np.zeros(len(uses), np.int32), evidence)
    return evidence


@lean_kernel
def _select(
    tokens: Tokens,
    grammar: Grammar,
    found: Candidates,
    classed: NDArray[np.bool_],  # [texts] whether its language has sure word classes
    listed: Table,
    row_of: NDArray[np.int32],
    out: tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]],
) -> int:
    """Number the candidates that are worth ranking, and fill the first three arrays of `Evidence`."""
    (cases, classes, _), (candidates, first, texts), rows = grammar, out, 0
    for text in range(len(classed)):
        first[text] = rows
        for number in range(found.first[text], found.first[text + 1]):
            candidate = unsigned(number)
            token, length, repeats = found.token[candidate], found.length[candidate], found.count[candidate] > 1
            # A long text that repeats nothing, such as a list, still has its first candidates.
            kept = repeats | (token - tokens.first[text] < _READ_ALL) | (number - found.first[text] < _OPENING)
            # Without sure classes, only repetition, capitals or an adjective show that two words belong together.
            if not classed[text] and length > 1 and not repeats:
                named = cases[token + length - 1] == CAPITALISED or tokens.flags[token + length - 1] & f.NUMBER != 0
                kept &= named or (length == 2 and classes[token] == f.ADJECTIVE)
            row_of[candidate] = -1
            if kept and not is_furniture(listed, found, tokens.flags, candidate):
                row_of[candidate], candidates[unsigned(rows)], texts[unsigned(rows)] = rows, number, text
                rows += 1
    first[len(classed)] = rows
    return rows


@kernel
def _count_words(
    tokens: Tokens,
    word: NDArray[np.int32],
    classes: NDArray[np.uint8],
    by_key: Table,
    concept: NDArray[np.int32],
    uses: NDArray[np.int32],
    name_share: NDArray[np.float32],
) -> None:
    first, flags, (keys, slots) = tokens.first, tokens.flags, by_key
    tally = np.empty(len(keys), np.int32)
    for row in range(len(keys)):
        concept[row], tally[row] = find(keys, slots, keys[row]), 0
    for text in range(len(first) - 1):
        names = 0
        for token in range(first[text], first[text + 1]):
            at = unsigned(token)
            own = unsigned(concept[unsigned(word[at])])
            tally[own] += -1 if (flags[at] & f.TITLE != 0) | (tally[own] < 0) else 1
            names += classes[at] == f.NAME
        for token in range(first[text], first[text + 1]):
            uses[unsigned(token)] = tally[unsigned(concept[unsigned(word[unsigned(token)])])]
        for token in range(first[text], first[text + 1]):
            tally[unsigned(concept[unsigned(word[unsigned(token)])])] = 0
        name_share[text] = names / (first[text + 1] - first[text] + 20)


@lean_kernel
def _add_up(
    tokens: Tokens,
    words: Words,
    grammar: Grammar,
    found: Candidates,
    row_of: NDArray[np.int32],
    commonest_ending_at: NDArray[np.int32],
    evidence: Evidence,
) -> None:
    """Fill `evidence.sums`. `row_of` [candidates] is -1 for those that are not ranked."""
    first_token, flags, word, entry = tokens.first, tokens.flags, words.of_token, words.entry
    (cases, classes, roles), count, text, sums = grammar, found.count, evidence.text, evidence.sums
    seen_candidate, seen_token, seen_length = found.seen_candidate, found.seen_token, found.seen_length
    for seen in range(len(seen_token)):
        row = row_of[seen_candidate[seen]]
        if row < 0:
            continue
        begin, own = seen_token[seen], sums[unsigned(row)]
        last = begin + seen_length[seen] - 1
        place = begin - first_token[text[row]]
        opens, closes = flags[begin] & f.BREAK != 0, last + 1 == len(flags) or flags[last + 1] & f.BREAK != 0
        before = f.WORD_CLASSES if opens else classes[begin - 1]
        after = f.WORD_CLASSES if closes else classes[last + 1]
        open_left = opens or not (roles[begin] & FOLLOWS and roles[begin - 1] & INSIDE)
        open_right = closes or not (roles[last + 1] & FOLLOWS and roles[last + 1] & INSIDE)
        titled = flags[begin] & f.TITLE != 0

        case = cases[last - 1 if last > begin and flags[last] & (f.NUMBER | f.HYPHEN) == f.NUMBER else last]
        if own[LAST] == 0:
            own[FIRST] = place
        own[LAST] = place + 1
        own[IN_TITLE] += titled
        own[WHOLE_IN_TITLE] += titled & open_left & open_right
        own[EARLY] += place < _OPENING
        own[OPEN_LEFT] += open_left
        own[OPEN_RIGHT] += open_right
        own[AS_NAME] += case == CAPITALISED and cases[begin] != SMALL
        own[AS_ABBREVIATION] += cases[begin] == ABBREVIATION or case == ABBREVIATION
        own[IN_SMALL] += case == SMALL
        own[IN_HEADING] += cases[begin] == HEADLINE and not titled
        own[QUOTED] += flags[begin] & f.QUOTE != 0
        before_comma = last + 1 < len(flags) and flags[last + 1] & (f.COMMA | f.SENTENCE) == f.COMMA
        own[LISTED] += (flags[begin] & f.COMMA != 0) | before_comma
        own[AS_PLURAL] += entry[word[last], f.CUT] != 0
        own[AFTER_BREAK] += opens
        own[AFTER_DETERMINER] += before == f.DETERMINER
        own[AFTER_PREPOSITION] += before == f.PREPOSITION
        own[AFTER_VERB] += (before == f.VERB) | (before == f.AUXILIARY)
        own[BEFORE_BREAK] += closes
        own[BEFORE_VERB] += (after == f.VERB) | (after == f.AUXILIARY)
        own[BEFORE_PREPOSITION] += after == f.PREPOSITION

        if begin == last and cases[begin] == CAPITALISED and classes[begin] == f.NAME:
            own[IN_NAME] += (not open_left and before == f.NAME) or (not open_right and after == f.NAME)

        # Occurrences come in order of their start and then their length, which shows the phrases that hold this one.
        longer = max(own[LONGER], commonest_ending_at[last])
        if seen + 1 < len(seen_token) and seen_token[seen + 1] == begin:
            longer = max(longer, count[seen_candidate[seen + 1]])
        own[LONGER] = longer
        commonest_ending_at[last] = max(commonest_ending_at[last], count[seen_candidate[seen]])
