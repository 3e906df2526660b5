"""Texts as methods receive them."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from tagwright.tagging.text.characters import code_points
from tagwright.tagging.text.tokens.word_starts import Segmenter, Unspaced, by_jieba, find_unspaced, word_starts

# The steps are imported on first use. They load Numba, which a process that only moves texts about can do without.
if TYPE_CHECKING:
    from tagwright.tagging.text.phrases.candidates import Candidates
    from tagwright.tagging.text.tokens.tokeniser import Tokens
    from tagwright.tagging.text.tokens.words import Words

# Enough to spread a batch's fixed costs thin, while its arrays stay a few tens of megabytes.
BATCH_DOCUMENTS = 1000
BATCH_CHARS = 1_000_000
# Follows each title and body, so that the kernels can look two characters ahead without leaving the text.
_SEPARATOR = "\n\n"
T = TypeVar("T")


class _Once(Generic[T]):
    """`functools.cached_property` without the lock that, in Python 3.11, all instances share."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute = compute

    def __get__(self, instance: object, owner: type | None = None) -> T:
        value = instance.__dict__[self.compute.__name__] = self.compute(instance)
        return value


class Text(msgspec.Struct, frozen=True, gc=False):
    """One document's text as it was stored, markup and all. Without a `language` (ISO 639-1) it is detected."""

    title: str
    body: str
    language: str | None = None


class Batch:
    """Texts that are read and tokenised once, however many methods look at them. Each step runs when first needed."""

    def __init__(self, texts: Sequence[Text], stop_words: frozenset[str] = frozenset()) -> None:
        self.texts = texts
        self.stop_words = stop_words
        self._recut: dict[Segmenter, Tokens] = {}

    def __len__(self) -> int:
        return len(self.texts)

    @_Once
    def _parts(self) -> list[str]:
        from tagwright.tagging.text.cleaning.plain_text import plain_parts

        return [part for text in self.texts for part in plain_parts(text.title, text.body, text.language)]

    @_Once
    def _edges(self) -> NDArray[np.int64]:  # [2 * texts + 1] where each part starts in `joined`
        edges = np.zeros(len(self._parts) + 1, np.int64)
        (np.fromiter(map(len, self._parts), np.int64, len(self._parts)) + len(_SEPARATOR)).cumsum(out=edges[1:])
        return edges

    @_Once
    def plain(self) -> list[Text]:
        """The texts without their markup, in Unicode's form NFKC."""
        parts = iter(self._parts)
        return [Text(next(parts), next(parts), text.language) for text in self.texts]

    @_Once
    def joined(self) -> str:
        """All the plain titles and bodies, which the tokens' offsets point into."""
        return _SEPARATOR.join([*self._parts, ""])

    @_Once
    def points(self) -> NDArray[np.uint32]:
        """The code points of `joined`."""
        return code_points(self.joined)

    @_Once
    def script_tokens(self) -> "Tokens":
        """The words as their script alone shows them, in any language. Trained classifiers store these hashes."""
        from tagwright.tagging.text.tokens.tokeniser import tokenise

        return tokenise(self.points, self._edges, self._cuts)

    def script_tokens_by(self, segmenter: Segmenter) -> "Tokens":
        """As `script_tokens`, with another segmenter for Chinese."""
        from tagwright.tagging.text.tokens.tokeniser import tokenise

        if not self.unspaced.chinese.any():
            return self.script_tokens
        if segmenter not in self._recut:
            cuts = word_starts(self.points, self._edges, self.unspaced, segmenter)
            self._recut[segmenter] = tokenise(self.points, self._edges, cuts)
        return self._recut[segmenter]

    @_Once
    def unspaced(self) -> Unspaced:
        return find_unspaced(self.points, self._edges, len(_SEPARATOR))

    @_Once
    def tokens(self) -> "Tokens":
        """The words as each text's language reads them. For most languages they are the `script_tokens`."""
        from tagwright.tagging.text.tokens.localising import localise

        return localise(self.points, self._edges, self._cuts, self.script_tokens, self.language_numbers)

    @_Once
    def _cuts(self) -> NDArray[np.uint8]:  # [points]
        return self._word_starts()

    def _word_starts(self) -> NDArray[np.uint8]:  # [points]
        return word_starts(self.points, self._edges, self.unspaced, by_jieba)

    @_Once
    def language_numbers(self) -> NDArray[np.int8]:
        """Each text's place in `profiles.LANGUAGES`."""
        from tagwright.tagging.text.languages.detection import detect

        return detect(self.points, self.script_tokens, [text.language for text in self.texts])

    @_Once
    def languages(self) -> list[str]:
        """ISO 639-1 codes, and "und" for a language that we do not know."""
        from tagwright.tagging.text.languages.profiles import LANGUAGES

        return [LANGUAGES[number] for number in self.language_numbers.tolist()]

    @_Once
    def words(self) -> "Words":
        from tagwright.tagging.text.tokens.words import look_up

        return look_up(self.points, self.tokens, self.language_numbers, self.stop_words)

    @_Once
    def forms(self) -> list[str]:
        """Each of `words` in lower case."""
        return self._names(self.words.token, np.ones_like(self.words.token), singular=False)

    @_Once
    def letter_cases(self) -> NDArray[np.uint8]:  # [tokens]
        from tagwright.tagging.text.tokens.word_classes import letter_cases

        return letter_cases(self.tokens)

    @_Once
    def word_classes(self) -> NDArray[np.uint8]:  # [tokens]
        from tagwright.tagging.text.tokens.word_classes import classify

        return classify(self.tokens, self.words, self.letter_cases)

    @_Once
    def aside(self) -> NDArray[np.bool_]:
        """Whether each token is in a mail header, a signature, a byline or a block of code."""
        from tagwright.tagging.text.cleaning.asides import find_asides

        return find_asides(self._parts[1::2], self._edges[1::2].tolist(), self.tokens)

    @_Once
    def _roles_and_surnames(self) -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
        from tagwright.tagging.text.phrases.names import mark_names
        from tagwright.tagging.text.phrases.numbers import mark_numbers
        from tagwright.tagging.text.phrases.people import mark_people
        from tagwright.tagging.text.phrases.roles import find_roles
        from tagwright.tagging.text.phrases.syllables import join_syllables

        read = self.points, self.tokens, self.words
        roles = find_roles(self.tokens, self.words, self.word_classes, self.aside)
        join_syllables(*read, self.aside, roles)
        mark_names(*read, self.letter_cases, roles)
        mark_numbers(*read, self.letter_cases, self.word_classes, roles)
        return roles, mark_people(*read, self.letter_cases, roles)

    @property
    def roles(self) -> NDArray[np.uint8]:  # [tokens]
        return self._roles_and_surnames[0]

    @_Once
    def candidates(self) -> "Candidates":
        from tagwright.tagging.text.phrases.acronyms import find_acronyms
        from tagwright.tagging.text.phrases.candidates import find_candidates

        roles, surnames = self._roles_and_surnames
        acronyms = find_acronyms(self.points, self.tokens)
        return find_candidates(self.tokens, self.words, self.letter_cases, roles, acronyms, surnames)

    def spell(self, token: ArrayLike, length: ArrayLike) -> tuple[list[str], list[str]]:
        """For spans of tokens, their tags and how the text wrote them."""
        from tagwright.tagging.text.slices import slices

        first = np.asarray(token, np.int64)
        starts, ends = self.tokens.start[first], self.tokens.end[first + np.asarray(length, np.int64) - 1]
        return self._names(first, length), slices(self.points, starts, ends)

    def candidate_tags(self, rows: ArrayLike) -> tuple[list[str], list[str]]:
        chosen = np.asarray(rows, np.int64)
        return self.spell(self.candidates.spelled[chosen], self.candidates.length[chosen])

    def _names(
        self, token: ArrayLike, length: ArrayLike, singular: bool = True, cases: NDArray[np.uint8] | None = None
    ) -> list[str]:
        from tagwright.tagging.text.phrases.spelling import spell

        spans = np.ascontiguousarray(token, np.int64), np.ascontiguousarray(length, np.int64)
        return spell(
            self.points, self.tokens, self.words, self.letter_cases if cases is None else cases, *spans, singular
        )


def canonicals(phrases: Sequence[str], language: str | None = None) -> list[str]:
    """Each phrase as a tag. One that holds no word comes back empty."""
    batch = Batch([Text("", phrase, language) for phrase in phrases])
    lengths = np.diff(batch.tokens.first)
    filled = lengths > 0
    names = iter(
        batch._names(batch.tokens.first[:-1][filled], lengths[filled], cases=np.zeros_like(batch.letter_cases))
    )
    return [next(names) if has_words else "" for has_words in filled.tolist()]


def batches_of(texts: Sequence[Text], characters: int) -> Iterator[tuple[int, Batch]]:
    """The texts in parts of about this many characters, each with the number of its first text."""
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text.title) + len(text.body)
        if size >= characters or end == len(texts):
            yield start, Batch(texts[start:end])
            start, size = end, 0
