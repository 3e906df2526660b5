"""The English lexicon and the table of word pairs: python -m training.lexicons.english SHARED WORDNET WORK

That needs the teacher's tags. `python -m training.language en` only adds the profile's word lists to what is shipped.
"""

import gzip
import json
import math
import re
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from tagwright.tagging.compute.hashing import SEED, with_word
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.characters import DATA
from tagwright.tagging.text.tokens.word_classes import KINDS
from tagwright.tagging.text.word_hashes import hash_words
from training.corpora import synsets, training_set
from training.lexicons.entries import Entry, apply_word_lists, by_ending, change, changed, endings, load, save
from training.sources import Source, package_folder, source
from training.tagger import teacher_classes

ENGLISH = source("en")
SIZE = ENGLISH.recipe.size
OPEN_CLASSES = f.NUMERAL
# The commonest words are each a kind of their own.
OWN_KINDS = 330


class Sources:
    def __init__(self, wordnet: Path, work: Path) -> None:
        self.zipfs = {word: zipf for word, zipf in ENGLISH.frequencies(400_000).items() if not word.endswith("'s")}
        self.cased: dict[str, float] = json.loads((work / "cased.json").read_text())
        nouns = list(synsets(wordnet, "noun"))
        self.nouns = {word for synset in nouns for word in synset.words}
        self.common_nouns = {word.lower() for synset in nouns if not synset.is_instance for word in synset.words}
        self.lower_nouns = {word.lower() for word in self.nouns}
        self.names = {word.lower() for word in self.nouns if word[0].isupper()}
        self.invariant = set(ENGLISH.words("invariant"))
        self.lemmas: dict[str, dict[str, list[str]]] = defaultdict(dict)
        folder = package_folder("lemminflect")
        with gzip.open(folder / "resources" / "lemma_lu.csv.gz", "rt") as rows:
            for word, part, lemmas in (row.strip().split(",") for row in rows):
                if word.islower():
                    self.lemmas[word][part] = lemmas.split("/")
        self.counts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(f.WORD_CLASSES))
        batch, classes = teacher_classes(work)
        for start, end, own in zip(
            batch.tokens.start.tolist(), batch.tokens.end.tolist(), classes.tolist(), strict=True
        ):
            if own >= 0:
                self.counts[batch.joined[start:end].lower()][own] += 1

    def capitalised(self, word: str) -> float:
        """The share of its uses that have a capital."""
        small, *big = (math.exp(self.cased.get(form, -99)) for form in (word, word.capitalize(), word.upper()))
        return sum(big) / (small + sum(big)) if small + sum(big) > 1e-30 else 0.5

    def shares(self, word: str) -> np.ndarray:
        """How often it is of each open class: the teacher's counts, smoothed with the dictionaries."""
        prior, parts = np.zeros(OPEN_CLASSES), self.lemmas.get(word, {})
        prior[f.NOUN] = 1.5 * ("noun" in parts or word in self.nouns)
        prior[f.ADJECTIVE], prior[f.ADVERB] = 1.5 * ("adj" in parts), "adv" in parts
        if "verb" in parts:
            prior[f.VERB] = 1
            prior[f.GERUND], prior[f.PARTICIPLE] = word.endswith("ing"), 0.4 * word.endswith("ed")
        capitalised = self.capitalised(word)
        if not prior.any() and capitalised < 0.4:
            guesses = (
                ("ly", f.ADVERB),
                ("ing", f.GERUND),
                ("ed", f.PARTICIPLE),
                ("(al|ic|ous|ive|ble|less)", f.ADJECTIVE),
            )
            prior[next((own for ending, own in guesses if re.search(f"...{ending}$", word)), f.NOUN)] = 1
        prior[f.NAME] = 3 * (capitalised > 0.6) if prior.any() else 1
        total = 2 * prior / prior.sum() + (self.counts[word][:OPEN_CLASSES] if word in self.counts else 0)
        return total / total.sum()

    def as_noun(self, word: str) -> float:
        """The Zipf value of its uses as a noun."""
        return self.zipfs.get(word, 0) + math.log10(self.shares(word)[[f.NOUN, f.NAME, f.GERUND]].sum() + 0.01)

    def singular(self, word: str) -> str:
        listed = [lemma for lemma in self.lemmas.get(word, {}).get("noun", []) if lemma != word]
        if word in self.invariant or word.endswith("ss") or not (listed or word.endswith("s")) or len(word) < 3:
            return word
        regular = [word[:-1], re.sub("(?<=[sxzho])es$", "", word), re.sub("ies$", "y", word)] if word[-1] == "s" else []
        if word in ENGLISH.words("countable"):
            return re.sub("ve$", "f", word[:-1])
        singular = max(listed or [form for form in regular if form != word], key=self.as_noun)
        lead = self.zipfs.get(word, 0) - self.as_noun(singular)
        is_name = self.capitalised(word) > 0.5
        if self.cased.get(word[:-1].upper() + "s", -99) > self.cased.get(word.upper(), -30) and word not in self.nouns:
            return word[:-1]
        if word.endswith(("ians", "ists", "ites")):
            return singular
        if word in self.common_nouns and singular in self.common_nouns and is_name and self.capitalised(singular) > 0.6:
            return singular if lead < 0.3 else word
        if word in self.lower_nouns:
            # The dictionary has it as a word of its own: "physics", "athens", but also "writings".
            is_own = word.endswith(("ics", "us", "is")) or lead > 0.9 or self.capitalised(word) > 0.7
            return (
                word if is_own or not (listed or (singular in self.nouns and lead < 0.3 and not is_name)) else singular
            )
        if singular in self.common_nouns and not word.endswith(("is", "us")) and len(word) > 3 and lead < 1:
            return singular
        if listed:
            return word if lead > 0.9 and (word.endswith("ics") or is_name) else singular
        if word.endswith(("is", "us", "ics")) or len(word) < 4:
            return word
        # "microservices" is a plural because "services" is.
        for cut in range(3, len(word) - 5):
            if "noun" in self.lemmas.get(word[cut:], {}) and self.zipfs.get(word[cut:], 0) > 3 and not is_name:
                return word[:cut] + self.singular(word[cut:])
        if singular not in self.zipfs:
            return word
        if is_name:
            # "the Clintons" is rare beside "Clinton", while "Daniels" is a surname in its own right.
            return singular if lead < -1.2 or (lead < -0.5 and self.zipfs.get(word, 0) < 2) else word
        return singular if lead < 0.7 or word.endswith("ers") else word

    def entry(self, word: str) -> tuple[Entry, tuple]:
        """With the signature that decides its kind."""
        shares, singular = self.shares(word), self.singular(word)
        best, second = np.argsort(-shares, kind="stable")[:2].tolist()
        entry = Entry(
            self.zipfs.get(word, 0), best, marked=10 * round(10 * self.capitalised(word)), change=change(word, singular)
        )
        if singular != word and self.capitalised(word) > 0.3 and self.capitalised(singular) < 0.15:
            entry.traits = f.OFTEN_NAME
        if best in (f.ADJECTIVE, f.ADVERB) and (word in self.nouns or shares[f.NOUN] > 0.2):
            entry.traits |= f.ALSO_NOUN if shares[f.NOUN] > 0.05 else 0
        if word.endswith("est") and word not in self.lemmas.get(word, {}).get("adj", [word]):
            entry.traits |= f.EMPTY
        sureness = int(np.searchsorted([0.6, 0.75, 0.88, 0.97], shares[best]))
        form = next((ending for ending in ("ss", "s", "ing", "ed") if word.endswith(ending)), "")
        return entry, (best, second if sureness < 4 else best, sureness, form.replace("ss", ""))


def build(own: Source) -> dict[str, Entry]:
    entries = load(own.code)
    apply_word_lists(own, entries)
    return entries


def from_sources(shared: Path, wordnet: Path, work: Path) -> dict[str, Entry]:
    sources = Sources(wordnet, work)
    common = list(sources.zipfs)[:SIZE]
    dictionary = [word for word in sources.lemmas if word.isalpha()]
    described = {word: sources.entry(word) for word in dict.fromkeys(common + dictionary)}
    signatures = Counter(signature for _, signature in described.values())
    first_shared = f.WORD_CLASSES + OWN_KINDS
    kinds = {
        found: first_shared + rank for rank, (found, _) in enumerate(signatures.most_common(KINDS - 1 - first_shared))
    }
    entries = {
        word: replace(entry, kind=kinds.get(found, entry.word_class)) for word, (entry, found) in described.items()
    }
    by_endings = endings(
        ((word, entry) for word, entry in entries.items() if entry.zipf < 3 and entry.word_class != f.NAME),
        ENGLISH.profile.traits.longest_ending,
        checked=False,
    )
    for entry in by_endings.values():
        # An unlisted word may be of any class, whatever its ending, and with a capital it is a name.
        entry.kind, entry.traits, entry.marked = entry.word_class, f.OFTEN_NAME | f.ALSO_NOUN, 50
    plural_endings = tuple(ENGLISH.words("plural_endings"))
    by_endings = {ending: entry for ending, entry in by_endings.items() if not ending.endswith(plural_endings)}
    by_endings |= {f"*{ending}": Entry(marked=50, change=(1, "")) for ending in plural_endings}
    for word in list(sources.zipfs)[SIZE:]:
        # A rare word is listed only where its ending would give it a wrong singular.
        guess = by_ending(by_endings, word)
        if word not in entries and guess.change[0] and sources.zipfs[word] > 1.3 and sources.singular(word) == word:
            entries[word] = replace(guess, zipf=sources.zipfs[word], change=(0, ""))
    for word, entry in entries.items():
        # Where the plural is the noun ("graphics", "goods"), the adjective would only split its facet.
        if (
            word.endswith("s")
            and not entry.change[0]
            and word[:-1] in entries
            and entries[word[:-1]].word_class == f.ADJECTIVE
        ):
            entries[word[:-1]].traits &= ~f.ALSO_NOUN
    for word in sources.invariant:
        entries.setdefault(word, Entry())
    for word in ("u.s", "u.k", "u.n", "u.s.a"):
        entries[word] = Entry(4.5, f.NAME, kind=f.NAME, marked=100, change=(0, "."))
    apply_word_lists(ENGLISH, entries)
    for word, entry in entries.items():
        if re.search("(n't|'ve|'ll|'d|'re)$", word):
            entry.word_class, entry.traits = f.AUXILIARY, f.STOP
        # "DOS" is no plural of "do".
        if entry.change[0] and entries.get(changed(word, entry), entry).traits & f.STOP:
            entry.change = (0, "")
        entry.kind = entry.word_class if entry.traits & f.STOP else entry.kind
    for rank, word in enumerate(common[:OWN_KINDS]):
        entries[word].kind = f.WORD_CLASSES + rank
    papers = (paper for name in ("kp20k-sample", "semeval2010") for paper in training_set(shared, name))
    heads = Counter(
        sources.singular(tag.split()[-1]) for paper in papers for tag in paper["keywords"] if " " in tag.strip()
    )
    for word, entry in entries.items():
        entry.traits |= f.TERM_HEAD if entry.change[0] and heads[changed(word, entry)] >= 4 else 0
    save_pairs(sources, entries)
    return entries | by_endings


def save_pairs(sources: Sources, entries: dict[str, Entry]) -> None:
    def singular(word: str) -> str:
        return changed(word, entries[word]) if word in entries else word

    bits: dict[tuple[str, str], int] = defaultdict(int)
    for noun in sources.nouns:
        words = re.split("[ -]", noun.lower())
        if len(words) < 2 or not all(word.removesuffix("'s").isalpha() for word in words):
            continue
        pair = singular(words[-2].removesuffix("'s")), singular(words[-1])
        if len(words) == 2 and words[0].endswith("'s"):
            bits[pair] |= f.EPONYM | f.COMPOUND if noun[0].isupper() else 0
            continue
        bits[pair] |= f.COMPOUND if len(words) == 2 else 0
        bits[pair] |= f.HYPHENATED if len(words) == 2 and noun[1] == "-" else 0
        if (
            pair[1] != words[-1]
            and noun[0].isupper()
            and noun[: -len(words[-1])].lower() + pair[1] not in sources.names
        ):
            bits[pair] |= f.FIXED_PLURAL
    for name, bit in (("hyphenated", f.HYPHENATED), ("closed", f.CLOSED), ("fixed_plural", f.FIXED_PLURAL)):
        for left, right in (phrase.split("-")[-2:] for phrase in ENGLISH.words(name)):
            bits[singular(left), singular(right)] |= bit
    for word, entry in entries.items():
        for prefix in ENGLISH.words("prefix"):
            rest = word.removeprefix(prefix)
            if (
                rest != word
                and entry.zipf >= 3
                and len(rest) > 4
                and sources.zipfs.get(rest, 0) > 3
                and len(prefix) > 2
            ):
                bits[prefix, singular(rest)] |= f.CLOSED
    listed = sorted(pair for pair, value in bits.items() if value)
    hashes = hash_words([word for pair in listed for word in pair]).reshape(-1, 2)
    keys = np.array([with_word(np.uint64(with_word(SEED, left)), right) for left, right in hashes], np.uint64)
    np.savez_compressed(DATA / "pairs.npz", keys=keys, bits=np.array([bits[pair] for pair in listed], np.uint8))


if __name__ == "__main__":
    save(ENGLISH, from_sources(*map(Path, sys.argv[1:])))
