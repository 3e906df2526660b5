"""How a language's nouns and adjectives inflect, learned from its dictionary and applied to words that it lacks."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from tagwright.tagging.text import flags as f
from tagwright.tagging.text.languages.guessing import AFFIX_MARK, MOST_ALTERNATIVES
from training.lexicons.entries import Entry, change

# A change that fewer words show is an irregular word's.
FEWEST_WORDS = 25
SHORTEST_LEMMA = 4


class Analogy:
    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        """`pairs` are forms and their dictionary forms."""
        counts = Counter()
        for form, lemma in pairs:
            cut, ending = change(form, lemma)
            if cut or ending:
                counts[form[len(form) - max(cut, 1) :], lemma[len(form) - max(cut, 1) :]] += 1
        self.rules: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for (old, new), count in counts.most_common():
            if count >= FEWEST_WORDS:
                self.rules[old].append((new, count))

    def lemmas(self, word: str) -> Iterator[tuple[str, float]]:
        """What the word could be a form of, and the weight of that guess."""
        for cut in range(1, len(word) - 2):
            for new, count in self.rules.get(word[-cut:], ()):
                if len(lemma := word[:-cut] + new) >= SHORTEST_LEMMA:
                    yield lemma, math.log(count)

    def grouped(self, words: list[str], possible: set[str]) -> dict[str, str]:
        """For `words`, the `possible` dictionary forms that explain most of them. One must explain two at least."""
        guesses = {word: [pair for pair in self.lemmas(word) if pair[0] in possible] for word in words}
        weights, forms = Counter(), Counter()
        for lemma, weight in (pair for own in guesses.values() for pair in own):
            weights[lemma] += weight
            forms[lemma] += 1
        best = {
            word: max([word, *(lemma for lemma, _ in own)], key=weights.__getitem__) for word, own in guesses.items()
        }
        return {word: lemma for word, lemma in best.items() if forms[lemma] > 1 and best.get(lemma, lemma) == lemma}

    def endings(self, longest: int) -> dict[str, Entry]:
        """The rules as a lexicon lists them: an ending's further changes have one more mark each."""
        return {
            AFFIX_MARK * (2 + rank) + old: Entry(traits=f.UNSURE, change=(len(old), new))
            for old, news in self.rules.items()
            for rank, (new, _) in enumerate(news[: MOST_ALTERNATIVES - 1])
            if len(old) <= longest and len(new) <= f.ENTRY_COLUMNS - f.ENDING
        }
