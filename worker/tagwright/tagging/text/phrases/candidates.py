"""The phrases that could be a text's keywords: its noun phrases, and their parts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import SEED, find_slot, table_size, with_word
from tagwright.tagging.compute.kernels import kernel, unsigned
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.phrases.roles import ALONE, CLOSES, FOLLOWS, INSIDE, LINKS, OPENS
from tagwright.tagging.text.tokens.tokeniser import Tokens
from tagwright.tagging.text.tokens.word_classes import FIRST, HEADLINE
from tagwright.tagging.text.tokens.words import Words

_LONGEST, _MOST_WORDS, _MOST_HAN = 5, 4, 10
# Several books' worth. Once a text has this many, only they are counted further, which bounds the memory.
_MOST_CANDIDATES = 400_000


class Candidates(NamedTuple):
    """Spellings of one concept are one candidate, and so are an acronym or a surname and what it stands for."""

    first: NDArray[np.int32]  # [texts + 1] text i owns the candidates first[i]:first[i + 1]
    token: NDArray[np.int32]  # [candidates] where it is first written out
    spelled: NDArray[np.int32]  # [candidates] the first place that shows whether it is a name: not a headline
    length: NDArray[np.int32]  # [candidates] in tokens
    count: NDArray[np.int32]  # type: ignore[assignment]  # [candidates]
    whole: NDArray[np.int32]  # [candidates] the times that it was not part of a longer phrase
    key: NDArray[np.uint64]  # [candidates] the hash of its words' singulars
    abbreviated: NDArray[np.bool_]  # [candidates] the text defines an acronym for it
    seen_candidate: NDArray[np.int32]  # [occurrences] in the order of the text
    seen_token: NDArray[np.int32]  # [occurrences]
    seen_length: NDArray[np.int32]  # [occurrences]


def find_candidates(
    tokens: Tokens,
    words: Words,
    cases: NDArray[np.uint8],
    roles: NDArray[np.uint8],
    acronyms: NDArray[np.int32],
    surnames: NDArray[np.int32],
) -> Candidates:
    """`acronyms` and `surnames` are [short forms, 3]: its token, and the first token and length of its full form."""
    shorts = np.zeros((len(acronyms) + len(surnames), 4), np.int32)
    if len(shorts):
        shorts[:, :3], shorts[: len(acronyms), 3] = np.concatenate([acronyms, surnames]), True
        shorts = shorts[shorts[:, 0].argsort(kind="stable")]
    room = _LONGEST * int(np.count_nonzero(roles & OPENS)) + 2 * len(shorts)
    first = np.empty(len(tokens.first), np.int32)
    token, spelled, length, count, whole, seen_candidate, seen_token, seen_length = (
        np.empty(room, np.int32) for _ in range(8)
    )
    own = token, spelled, length, count, whole, np.empty(room, np.uint64), np.empty(room, np.bool_)
    seen = seen_candidate, seen_token, seen_length
    occurrences = _find(tokens, words.key[words.of_token], cases, roles, shorts, Candidates(first, *own, *seen))
    return Candidates(first, *(array[: first[-1]] for array in own), *(array[:occurrences] for array in seen))  # type: ignore[arg-type]


@kernel
def _find(
    tokens: Tokens,
    keys: NDArray[np.uint64],
    cases: NDArray[np.uint8],
    roles: NDArray[np.uint8],
    shorts: NDArray[np.int32],  # [short forms, 4] in order, with whether each is an acronym
    out: Candidates,
) -> int:
    """Fill `out`, and return the number of occurrences. `keys` [tokens] are those of their words."""
    first_token, start, end, _, flags = tokens
    first, token, spelled, length, count, whole, key, abbreviated, seen_candidate, seen_token, seen_length = out
    # One text's table. Its entries outnumber the candidates, since an acronym leads to another phrase's candidate.
    most = min(len(token), _MOST_CANDIDATES) + 2
    slots, entry_key, entry_row = (
        np.empty(table_size(most), np.int32),
        np.empty(most, np.uint64),
        np.empty(most, np.int32),
    )
    rows = seen = definition = 0
    for text in range(len(first_token) - 1):
        first[text], entries, stop = rows, 0, first_token[text + 1]
        mask = table_size(min(most, _LONGEST * (stop - first_token[text]))) - 1
        for slot in range(mask + 1):
            slots[slot] = -1

        while definition < len(shorts) and shorts[definition, 0] < stop:
            alias, begin, words = shorts[definition, 0], shorts[definition, 1], shorts[definition, 2]
            is_acronym = shorts[definition, 3] != 0
            definition += 1
            short, long = with_word(SEED, keys[alias]), SEED
            for at in range(begin, begin + words):
                long = with_word(long, keys[at])
            usable = roles[alias] & ALONE and roles[begin] & INSIDE and roles[begin + words - 1] & INSIDE
            if not usable or entries >= _MOST_CANDIDATES or slots[find_slot(entry_key, slots, mask, short)] >= 0:
                continue
            slot = find_slot(entry_key, slots, mask, long)
            if slots[slot] < 0:
                slots[slot], entry_key[entries], entry_row[entries] = entries, long, rows
                token[rows], length[rows], count[rows], whole[rows] = begin, words, 0, 0
                key[rows], abbreviated[rows], spelled[rows] = long, is_acronym, begin
                entries, rows = entries + 1, rows + 1
            entry_key[entries], entry_row[entries] = short, entry_row[slots[slot]]
            slots[find_slot(entry_key, slots, mask, short)] = entries
            entries += 1

        for begin in range(first_token[text], stop):
            if not roles[unsigned(begin)] & OPENS:
                continue
            opens_run = not (roles[begin] & FOLLOWS and roles[begin - 1] & OPENS)
            opens_run &= not (roles[begin] & FOLLOWS and flags[begin - 1] & f.HYPHEN and roles[begin - 1] & INSIDE)
            state, words, linked = SEED, 0, False
            for last in range(begin, min(begin + _LONGEST, stop)):
                role = roles[unsigned(last)]
                if last > begin and not (role & FOLLOWS and role & (INSIDE | LINKS)):
                    break
                if role & LINKS and not roles[last - 1] & LINKS:
                    if linked or not roles[last - 1] & (CLOSES if last - 1 > begin else ALONE):
                        break
                    linked = True
                words += not flags[last] & f.HYPHEN
                if words > _MOST_WORDS or (words > 1 and flags[last] & f.HAN and end[last] - start[begin] > _MOST_HAN):
                    break
                state = with_word(state, keys[last])
                goes_on = last + 1 < stop and roles[last + 1] & FOLLOWS and roles[last + 1] & INSIDE
                # After "of" the noun phrase is taken whole, or "chart of Tiger Stadium" would give "chart of tiger".
                if not role & (CLOSES if last > begin else ALONE) or (linked and goes_on and roles[last + 1] & OPENS):
                    continue
                own = unsigned(find_slot(entry_key, slots, mask, state))
                if slots[own] < 0:
                    if entries >= _MOST_CANDIDATES:
                        continue
                    entry, new = unsigned(entries), unsigned(rows)
                    slots[own], entry_key[entry], entry_row[entry] = entries, state, rows
                    token[new], length[new], count[new], whole[new] = begin, last - begin + 1, 0, 0
                    key[new], abbreviated[new], spelled[new] = state, False, begin
                    entries, rows = entries + 1, rows + 1
                row, at_seen = unsigned(entry_row[unsigned(slots[own])]), unsigned(seen)
                if count[row] and key[row] == state and cases[spelled[row] + last - begin] in (FIRST, HEADLINE):
                    spelled[row] = spelled[row] if cases[last] in (FIRST, HEADLINE) else begin
                count[row] += 1
                whole[row] += opens_run and not goes_on
                seen_candidate[at_seen], seen_token[at_seen], seen_length[at_seen] = row, begin, last - begin + 1
                seen += 1
    first[len(first) - 1] = rows
    return seen
