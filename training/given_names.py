"""List people's given names, by which full names are known: python -m training.given_names"""

import importlib
import pkgutil

import faker.providers.person
import numpy as np

from tagwright.tagging.text import flags as f
from tagwright.tagging.text.characters import DATA
from training.lexicons.entries import load
from training.sources import lines

# A name that English writes in small letters more often than this, in percent, is too much of a word: "Hope".
MOSTLY_CAPITALISED = 60

if __name__ == "__main__":
    english, names = load("en"), set()
    for locale in pkgutil.iter_modules(faker.providers.person.__path__):
        provider = importlib.import_module(f"faker.providers.person.{locale.name}").Provider
        # A few locales make their list up on demand.
        listed = provider.first_names if not isinstance(provider.first_names, property) else ()
        names.update(name.lower() for name in listed if name.isalpha() and name.istitle() and len(name) > 2)
    kept = (
        name
        for name in names
        if name not in english or (english[name].marked >= MOSTLY_CAPITALISED and english[name].word_class <= f.NAME)
    )
    np.savez_compressed(DATA / "given-names.npz", words=lines(sorted(kept)))
