"""A lexicon from simplemma's dictionary. The profile's patterns read a word's class and gender off its forms."""

import re
from collections import defaultdict
from functools import cached_property

from simplemma.strategies.dictionaries import DefaultDictionaryFactory

from tagwright.tagging.text import flags as f
from tagwright.tagging.text.languages.profiles import GENDERS
from training.lexicons.analogy import Analogy
from training.lexicons.entries import Entry, apply_word_lists, change, changed, endings, load, stop_words
from training.sources import Source

CLASSES = {"verb": f.VERB, "adjective": f.ADJECTIVE, "adverb": f.ADVERB}
# English phrases turn up in every language, and would otherwise be read as rare nouns.
ENGLISH_STOPS = ("the", "of", "and", "with", "for", "to")


def swaps(word: str, rules: list[str]) -> list[str]:
    """The word with each rule that fits it applied. A rule is "old ending:new ending"."""
    pairs = (rule.split(":") for rule in rules)
    return [word.removesuffix(old) + new for old, new in pairs if word.endswith(old)]


class Paradigms:
    def __init__(self, own: Source) -> None:
        self.own, self.recipe = own, own.recipe
        self.zipfs = own.frequencies(2 * own.recipe.size)
        self.english = load("en")
        self.lemmas = dict(DefaultDictionaryFactory().get_dictionary(own.recipe.wordfreq or own.code).items())
        self._classes: dict[str, int] = {}

    @cached_property
    def forms(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for form, lemma in self.lemmas.items():
            found[lemma].append(form)
        return found

    @cached_property
    def analogy(self) -> Analogy:
        pairs = ((word, self.lemmas[word]) for word in self.words() if word in self.lemmas)
        return Analogy(pair for pair in pairs if self.class_of(pair[1]) in (f.NOUN, f.ADJECTIVE))

    def extend(self) -> None:
        """Add to the dictionary the common words that it lacks, where their forms show what they are."""
        unknown = [word for word in self.words() if not self.knows(word) and not self.is_borrowed(word)]
        possible = {*unknown, *(word for word in self.zipfs if self.lemmas.get(word) == word)}
        for word, lemma in self.analogy.grouped(unknown, possible).items():
            self.lemmas[word] = lemma
            self.forms[lemma].append(word)

    def zipf(self, word: str) -> float:
        return self.zipfs.get(word.casefold(), 0)

    def paradigm(self, lemma: str) -> str:
        return f"{lemma}: {' '.join(self.forms.get(lemma, []))} ".lower()

    def class_of(self, lemma: str) -> int:
        if lemma not in self._classes:
            paradigm = self.paradigm(lemma)
            fits = (CLASSES[name] for name, pattern in self.recipe.paradigms.items() if re.search(pattern, paradigm))
            self._classes[lemma] = next(fits, f.NOUN)
        return self._classes[lemma]

    def gender(self, lemma: str) -> int:
        fits = (name for name, pattern in self.recipe.genders.items() if re.search(pattern, self.paradigm(lemma)))
        return GENDERS.index(next(fits, "unknown"))

    def knows(self, word: str) -> bool:
        return word in self.lemmas or word.capitalize() in self.lemmas

    def is_borrowed(self, word: str) -> bool:
        """Whether English uses it as much, so that it is likelier English than an inflected form: "file", "gnome"."""
        return self.english.get(word, Entry()).zipf > max(2.5, self.zipf(word) - 0.2)

    def is_native(self, word: str) -> bool:
        """False for what a language's own rules of case have made of a foreign name: "ıbm"."""
        pairs = zip(*self.own.profile.letters.lower, strict=True) if self.own.profile.letters else ()
        usual = word.translate({ord(small): big.lower()[0] for big, small in pairs if big.lower()[0] != small})
        is_foreign = usual != word and usual[1:] == word[1:] and self.english.get(usual, Entry()).zipf > 2.5
        return not is_foreign or len(self.forms.get(word, ())) > 20

    def words(self) -> list[str]:
        """Those to list. wordfreq has them case-folded, which is not how a word with a final sigma is written."""
        words = list(self.zipfs)[: self.recipe.size]
        for letter, final in zip(*self.own.profile.letters.final, strict=True) if self.own.profile.letters else ():
            words = [re.sub(f"{letter}$", final, word) for word in words]
        return list(filter(self.is_native, words))

    def entry(self, word: str) -> Entry:
        lemma, name = self.lemmas.get(word), self.lemmas.get(word.capitalize())
        entry = Entry(self.zipf(word))
        if (
            name
            and name[0].isupper()
            and (lemma is None or self.zipf(lemma) < entry.zipf - 0.5 - self.recipe.names_inflect)
        ):
            entry.word_class = f.NAME
            if self.recipe.names_inflect:
                entry.word_class = f.ADJECTIVE if self.class_of(name) == f.ADJECTIVE else f.NAME
                entry.change, entry.kind = change(word, name.lower()), self.gender(name)
        elif lemma:
            self.common_word(word, lemma, entry)
        elif not self.is_borrowed(word):
            self.unknown_word(word, entry)
        for kind, pattern in self.recipe.forms.items():
            if entry.word_class != f.NAME and re.search(pattern, word) and (word != lemma or len(self.forms[word]) < 3):
                return Entry(entry.zipf, CLASSES[kind])
        return entry

    def unknown_word(self, word: str, entry: Entry) -> None:
        """Leave it to be guessed as an unlisted word is."""
        entry.traits = f.UNSURE

    def common_word(self, word: str, lemma: str, entry: Entry) -> None:
        if self.class_of(lemma) != f.NOUN:
            # The dictionary gives each form one reading, and sometimes passes over a commoner noun's.
            nouns = [noun for noun in swaps(word, self.own.words("noun_endings")) if noun in self.forms]
            nouns = [noun for noun in nouns if self.class_of(noun) == f.NOUN and self.zipf(noun) > self.zipf(lemma)]
            lemma = max(nouns, key=self.zipf, default=lemma)
        elif self.zipf(lemma) < entry.zipf - 1:
            nouns = [noun for noun, _ in self.analogy.lemmas(word) if self.lemmas.get(noun) == noun]
            nouns = [noun for noun in nouns if self.class_of(noun) == f.NOUN and self.zipf(noun) > entry.zipf - 0.5]
            lemma = max(nouns, key=self.zipf, default=lemma)
        entry.word_class = self.class_of(lemma)
        if entry.word_class == f.ADJECTIVE or (
            entry.word_class == f.NOUN and max(self.zipf(lemma), 2) > entry.zipf - 2
        ):
            entry.kind = self.gender(lemma) if entry.word_class == f.NOUN else 0
            entry.change = change(word, lemma.lower())
            if self.recipe.in_phrases and not re.fullmatch(self.recipe.in_phrases, word[len(lemma) :]):
                entry.cue = f.OBLIQUE

    def is_content_word(self, word: str, entry: Entry) -> bool:
        """Lists of stop words hold some plain nouns, such as "government". Those inflect, and are not very common."""
        lemma = self.lemmas.get(word.capitalize() if self.own.profile.traits.capital_nouns else word, word)
        inflects = any(self.zipf(form) > entry.zipf - 1.3 for form in self.forms.get(lemma, []) if form.lower() != word)
        is_noun = entry.word_class == f.NOUN or entry.traits & f.ALSO_NOUN
        # Only a profile that tells its pronouns from its nouns can spare any.
        stems = tuple(self.own.words("pronoun_stems"))
        return bool(
            stems and is_noun and inflects and len(word) > 3 and entry.zipf < 5.85 and not word.startswith(stems)
        )


def build(own: Source, kind: type[Paradigms] = Paradigms) -> dict[str, Entry]:
    paradigms, many_forms = kind(own), own.recipe.names_inflect
    if many_forms:
        paradigms.extend()
    entries = {word: paradigms.entry(word) for word in paradigms.words() if not re.search("^.{1,4}['’][a-zà-ÿ]", word)}
    for word, entry in list(entries.items()):
        lemma = changed(word, entry)
        if paradigms.is_borrowed(word) and entry.word_class <= f.NAME and paradigms.english[word].traits & f.OFTEN_NAME:
            entry.traits |= f.OFTEN_NAME
        if paradigms.is_borrowed(word) and paradigms.zipf(lemma) <= entry.zipf:
            english = paradigms.english[word]
            is_plural = english.change == (1, "") and not english.traits & f.OFTEN_NAME and entry.word_class <= f.NAME
            entry.change = english.change if is_plural and english.marked < 50 else (0, "")
        elif lemma not in entries:
            entries[lemma] = Entry(paradigms.zipf(lemma) or entry.zipf, entry.word_class, kind=entry.kind)
    guesses = endings(
        (
            (word, entry)
            for word, entry in entries.items()
            if paradigms.knows(word) and entry.zipf < 3.8 and not entry.traits & f.UNSURE
        ),
        own.profile.traits.longest_ending,
        checked=True,
        ever_sure=not many_forms,
    )
    for guess in guesses.values() if not own.profile.traits.head_first else ():
        # Letters are added only where they make a listed word, or "analyzer" would become "analys".
        guess.traits |= f.UNSURE if guess.change[1] and guess.word_class != f.ADJECTIVE else 0
    if many_forms:
        guesses |= paradigms.analogy.endings(own.profile.traits.longest_ending)
    for word, english in paradigms.english.items():
        # These would lose their last letter to an ending: "Kubernetes".
        if (
            word.endswith("s")
            and word.isalpha()
            and not english.change[0]
            and english.word_class <= f.NAME
            and not paradigms.knows(word)
        ):
            entries[word] = Entry(paradigms.zipf(word), f.NAME)
    # A rare word's ending comes off only where its dictionary form is listed.
    rare = paradigms.forms if own.recipe.all_lemmas else filter(None, map(paradigms.lemmas.get, paradigms.zipfs))
    for lemma in rare if many_forms else ():
        if lemma.lower() not in entries and paradigms.is_native(lemma.lower()):
            entries[lemma.lower()] = Entry(2, paradigms.class_of(lemma), kind=paradigms.gender(lemma))
    if own.recipe.all_forms:
        for lemma, entry in list(entries.items()):
            for form in paradigms.forms.get(lemma, []) if entry.word_class <= f.ADJECTIVE else ():
                entries.setdefault(
                    form, Entry(entry.zipf - 1, entry.word_class, kind=entry.kind, change=change(form, lemma))
                )
        guesses = {
            ending: Entry(word_class=entry.word_class) for ending, entry in guesses.items() if ending.count("*") == 1
        }
    for word in stop_words(own):
        entry = entries.setdefault(word, Entry(3))
        is_name = own.recipe.names_inflect and entry.word_class == f.NAME and len(word) > 4
        if not (is_name and word not in paradigms.lemmas) and not paradigms.is_content_word(word, entry):
            entries[word] = Entry(entry.zipf, f.FUNCTION, f.STOP)
    entries |= {word: Entry(5, f.FUNCTION, f.STOP) for word in ENGLISH_STOPS}
    for word in own.words("content"):
        entries[word] = paradigms.entry(word) if own.recipe.names_inflect else Entry(paradigms.zipf(word))
    for word, lemma in (pair.split(":") for pair in own.words("nouns")):
        entries[word] = Entry(paradigms.zipf(word), change=change(word, lemma))
    apply_word_lists(own, entries)
    for word, entry in entries.items():
        # The lists of stop words lack many forms of their pronouns, and some of the commonest words.
        of_stop_word = entries.get(changed(word, entry), entry).traits & f.STOP and not own.words("pronoun_stems")
        if not entry.traits & f.STOP and (of_stop_word or entry.zipf >= 6.2):
            entries[word] = Entry(entry.zipf, f.FUNCTION, f.STOP)
    if own.profile.letters and own.recipe.all_forms:
        restore_accents(entries, str.maketrans(*own.profile.letters.alike))
    return entries | guesses


def restore_accents(entries: dict[str, Entry], unaccented: dict[int, int]) -> None:
    """Make each change also give the right tag for its word in capitals, which have no accents."""
    for word, entry in entries.items():
        lemma = changed(word, entry)
        cut = max(entry.change[0], change(word.translate(unaccented), lemma)[0])
        if (
            not entry.traits & (f.STOP | f.UNSURE)
            and len(ending := lemma[len(word) - cut :]) <= f.ENTRY_COLUMNS - f.ENDING
        ):
            entry.change = (cut, ending)
