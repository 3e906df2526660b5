"""Lexicons for seven European languages. A word's class is read off the forms that simplemma lists for its lemma."""

import re
from collections import defaultdict

import stopwordsiso
from simplemma.strategies.dictionaries import DefaultDictionaryFactory

from tagwright.tagging.text import flags as f
from tagwright.tagging.text.languages.russian import FEMININE, MASCULINE, NEUTER
from training.characters import frequencies
from training.entries import Entry, apply_word_lists, change, endings, word_list

SIZES = {"fr": 50_000, "es": 50_000, "pt": 45_000, "it": 50_000, "de": 70_000, "nl": 50_000, "ru": 110_000}
INFINITIVE = {"fr": "(er|ir|re)$", "es": "[aeií]r(se)?$", "pt": "[aeioô]r$", "it": "(re|rsi)$", "de": "n$", "nl": "n$"}
# Pairs of a plural's ending and the singular's.
PLURALS = {
    "fr": "s: x: aux:al aux:ail",
    "es": "s: es: ces:z ones:ón enes:én anes:án ines:ín eses:és",
    "pt": "s: es: ões:ão ães:ão ais:al éis:el eis:el eis:il óis:ol is:il ns:m eses:ês",
    "it": "e:a he:a i:o i:e hi:o i:io i:a",
}
# Pairs of an ending that a noun shares with a verb form, and the infinitive's.
VERB_FORMS = {
    "fr": "e:er é:er ée:er és:er ées:er i:ir it:ire u:re",
    "es": "a:ar e:er e:ir ado:ar ido:er ido:ir",
    "pt": "a:ar e:er e:ir ado:ar ido:er ido:ir",
    "it": "a:are e:ere ato:are ito:ire uto:ere",
}
# The dictionary has some of these only as nouns: "die Erneuerbaren".
GERMAN_ADJECTIVE = re.compile("(.{4,}(?:(?<!nach)bar|lich|(?<![eftw])isch)e)[mnrs]?")


def swaps(word: str, rules: str) -> list[str]:
    pairs = (rule.split(":") for rule in rules.split())
    return [word.removesuffix(old) + new for old, new in pairs if word.endswith(old)]


class Paradigms:
    def __init__(self, code: str) -> None:
        self.code = code
        self.zipfs = frequencies(code, 2 * SIZES[code])
        self.lemmas = dict(DefaultDictionaryFactory().get_dictionary(code).items())
        self.forms: dict[str, list[str]] = defaultdict(list)
        for form, lemma in self.lemmas.items():
            self.forms[lemma].append(form)

    def zipf(self, word: str) -> float:
        return self.zipfs.get(word.casefold(), 0)

    def is_verb(self, lemma: str) -> bool:
        forms = self.forms.get(lemma, [])
        if self.code == "ru":
            return bool(re.search("(ть|ти|чь)(ся|сь)?$", lemma)) and any(
                re.search("л[аи](сь)?$", form) for form in forms
            )
        if self.code in ("de", "nl"):
            return (
                lemma.endswith("n")
                and any(form.endswith(("t", "end")) for form in forms)
                and not self.is_adjective(lemma)
            )
        return bool(re.search(INFINITIVE[self.code], lemma)) and len(forms) > 6

    def only_looks_like_verb(self, word: str, lemma: str) -> bool:
        """The words "solar" and "militares" are also forms of verbs, whose participles are rarer than their plurals."""
        found = re.fullmatch("(.{3,})ar(?:e|es|i)?", word)
        if not found or self.code == "fr" or lemma.removesuffix("e") != found[1] + "ar":
            return False
        participle = max(self.zipf(found[1] + ending) for ending in ("ado", "ato", "ando"))
        return self.zipf(found[1] + ("ari" if self.code == "it" else "ares")) > participle

    def is_adjective(self, lemma: str) -> bool:
        forms = self.forms.get(lemma, [])
        if self.code == "ru":
            return bool(re.search("[ыио]й(ся)?$", lemma)) and any(form.endswith(("ых", "их", "ихся")) for form in forms)
        if self.code == "de":
            return any(form.endswith(("em", "es")) for form in forms) and not lemma.endswith(("en", "ern", "eln"))
        # A Dutch noun's forms in -e are diminutives, or old and rare.
        inflected = (form for form in forms if form != lemma and re.search("(?<![jki])e$|ijke$", form))
        return any(self.zipf(form) > max(1, self.zipf(lemma) - 1) for form in inflected)

    def entry(self, word: str) -> Entry:
        lemma, name = self.lemmas.get(word), self.lemmas.get(word.capitalize())
        entry = Entry(self.zipf(word))
        if self.code == "de":
            self.german(word, lemma if lemma and lemma.islower() else None, name, entry)
        elif name and name[0].isupper() and (lemma is None or self.zipf(lemma) < entry.zipf - 0.5):
            entry.word_class = f.ADJECTIVE if self.code == "ru" and self.is_adjective(name) else f.NAME
            entry.change = change(word, name.lower()) if self.code == "ru" else (0, "")
        elif lemma and self.is_verb(lemma) and not self.only_looks_like_verb(word, lemma):
            entry.word_class = f.VERB
        elif lemma and self.code in PLURALS:
            self.romance(word, lemma, entry)
        elif lemma:
            self.dutch_or_russian(word, lemma.lower(), entry)
        return entry

    def german(self, word: str, lemma: str | None, noun: str | None, entry: Entry) -> None:
        if (inflected := GERMAN_ADJECTIVE.fullmatch(word)) and not (lemma and lemma.endswith("en")):
            entry.word_class, entry.change = f.ADJECTIVE, change(word, inflected[1])
            return
        if lemma and self.is_adjective(lemma):
            entry.word_class = f.ADJECTIVE if word != lemma else f.ADVERB
            entry.change = change(word, re.sub("(?<=e)[mnrs]$", "", word)) if word != lemma else (0, "")
            return
        if not lemma and not noun and len(word) < 10:
            entry.word_class = f.NAME
        if lemma:
            entry.word_class = f.VERB if self.is_verb(lemma) else f.ADVERB
        if noun and noun[0].isupper():
            entry.word_class = f.NAME if len(noun) < 10 and set(self.forms[noun]) <= {noun, f"{noun}s"} else f.NOUN
            entry.change = change(word, noun.lower()) if self.zipf(noun) > entry.zipf - 1.2 else (0, "")
        if word in word_list("de", "invariant"):
            entry.change = (0, "")

    def romance(self, word: str, lemma: str, entry: Entry) -> None:
        singulars = [form for form in swaps(word, PLURALS[self.code]) if lemma in (form, self.lemmas.get(form))]
        singular = max(singulars, key=self.zipf) if singulars and word != lemma else word
        if self.zipf(singular) > entry.zipf - 1.2:
            entry.change = change(word, singular)
        infinitives = filter(self.is_verb, swaps(word, VERB_FORMS[self.code]))
        if re.search("mente?$", word) and len(self.forms[lemma]) < 2:
            entry.word_class = f.ADVERB
        elif any(self.zipf(verb) > entry.zipf - 0.7 for verb in infinitives):
            entry.word_class, entry.traits = f.VERB, f.ALSO_NOUN

    def dutch_or_russian(self, word: str, lemma: str, entry: Entry) -> None:
        if self.is_adjective(lemma):
            entry.word_class = f.ADJECTIVE
            if self.code == "nl":
                return
        elif self.code == "ru" and len(self.forms[lemma]) < 3 and entry.zipf > 3.5 and re.search("(о|ски|ее)$", word):
            entry.word_class = f.ADVERB
        elif self.code == "ru":
            feminine = lemma.endswith(("а", "я")) or any(form.endswith("ью") for form in self.forms[lemma])
            neuter = lemma.endswith(("о", "е", "ё", "мя"))
            entry.kind = NEUTER if neuter else FEMININE if feminine else MASCULINE
        entry.change = change(word, lemma)


def build(code: str) -> dict[str, Entry]:
    paradigms = Paradigms(code)
    words = list(paradigms.zipfs)[: SIZES[code]]
    if code == "de":
        common = set(words)
        words += [form.lower() for form in paradigms.lemmas if "ß" in form and form.casefold() in common]
    entries = {word: paradigms.entry(word) for word in words if not re.search("['’]", word)}
    known = [word for word in entries if word in paradigms.lemmas or word.capitalize() in paradigms.lemmas]
    by_endings = endings((word, entries[word]) for word in known if entries[word].zipf < 3.8)
    # The lists hold some plain nouns, such as "government" and "work". Those have a plural, or are not very common.
    for word in stopwordsiso.stopwords(code):
        entry = entries.setdefault(word, Entry(3))
        if code == "ru" and word not in paradigms.lemmas and entry.word_class == f.NAME and len(word) > 4:
            continue
        lemma = paradigms.lemmas.get(word.capitalize() if code == "de" else word, word)
        inflects = any(
            paradigms.zipf(form) > entry.zipf - 1.3 for form in paradigms.forms.get(lemma, []) if form.lower() != word
        )
        is_noun = entry.word_class == f.NOUN or entry.traits & f.ALSO_NOUN
        if not (
            is_noun
            and inflects
            and len(word) > 3
            and entry.zipf < 5.85
            and not word.startswith(tuple(word_list(code, "pronoun_stems")))
        ):
            entries[word] = Entry(entry.zipf, f.FUNCTION, f.STOP)
    # English phrases turn up in every language, and would otherwise be read as rare nouns.
    entries |= {word: Entry(5, f.FUNCTION, f.STOP) for word in ("the", "of", "and", "with", "for", "to")}
    entries |= {word: Entry(paradigms.zipf(word)) for word in word_list(code, "content")}
    apply_word_lists(code, entries)
    return entries | by_endings
