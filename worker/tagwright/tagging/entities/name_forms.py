"""A mention as a facet shows it: without titles, articles, possessives and a company's legal form."""

import re

from tagwright.tagging.entities.mentions import ORGANISATIONS, PEOPLE, PLACES

LONGEST_NAME = 120

_TITLES = re.compile(
    r"^(?:(?:mr|mrs|ms|miss|mx|dr|doctor|prof|professor|sir|dame|lord|lady|rev|reverend|father|rabbi|imam|pope|bishop"
    r"|president|vice[ -]president|prime minister|minister|chancellor|secretary|senator|sen|rep|governor|gov|mayor"
    r"|judge|justice|general|gen|colonel|col|captain|capt|lt|sgt|admiral|chairman|chairwoman|ceo|coach"
    r"|herr|frau|monsieur|madame|mme|señor|señora|sra|signor|signora)\.?(?: |$))+",
    re.IGNORECASE,
)
_AFTER_NAME = re.compile(r",? (?:Ph\.? ?D|M\.D|Esq|MP|OBE)\.?$|(?<=..)(?:先生|女士|教授|博士|总统|主席|总理)$")
_LEGAL_FORM = re.compile(r"(?<!&)(?<!and),? (?:inc|corp|co|ltd|llc|llp|plc|gmbh|ag|s\.?a|n\.?v|s\.p\.a)\.?$", re.I)
_ARTICLE = re.compile(r"^the (?!(?:hague|bronx)$)", re.IGNORECASE)
_POSSESSIVE = re.compile(r"['’][sS]$")
# After these, an 's is part of the name, as in "Moody's said": a possessive needs a thing to own.
_OWNS_NOTHING = re.compile(r"\s*(?:[,.;:!?)]|$|(?:said|says|is|was|has|had|will|and|in|on|to|for|at)\b)")
_EDGES = " \"'“”‘’«»《》`*_,;:!?/\\|<>[]{}-–—、，。"
# Short forms that texts seldom spell out.
_WELL_KNOWN = {
    "US": ("United States", PLACES),
    "USA": ("United States", PLACES),
    "United States of America": ("United States", PLACES),
    "UK": ("United Kingdom", PLACES),
    "UAE": ("United Arab Emirates", PLACES),
    "EU": ("European Union", ORGANISATIONS),
    "UN": ("United Nations", ORGANISATIONS),
}


def name_key(name: str) -> str:
    """The same for `U.S.` and `US`, and for `Coca-Cola` and `COCA COLA`."""
    return " ".join(re.sub(r"[.'’]", "", re.sub(r"[-,]|\.(?=\w\w)", " ", name.casefold())).split())


def tidied(mention: str, field: str, after: str) -> tuple[str, str]:
    """The name and its field, given the text that comes `after`. The name is empty where the mention holds none."""
    if len(name := " ".join(mention.split()).strip(_EDGES)) > LONGEST_NAME:
        return "", field
    if field == PEOPLE or not _OWNS_NOTHING.match(after):
        name = _POSSESSIVE.sub("", name).rstrip()
    if name.count("(") != name.count(")"):
        name = max(re.split("[()]", name), key=len).strip()
    if field == PEOPLE:
        name = _AFTER_NAME.sub("", _TITLES.sub("", name))
    elif field in (ORGANISATIONS, PLACES):
        name = _ARTICLE.sub("", name)
    for _ in range(2 if field == ORGANISATIONS else 0):  # As in "Co Ltd".
        name = _LEGAL_FORM.sub("", name)
    name = name.strip(f"{_EDGES}.")
    if re.search(r"(?:^|[ .])\w\.\w$| [JS]r$", name):
        name += "."
    if len(name) < 2 or "@" in name or not any(map(str.isalpha, name)):
        return "", field
    if field in (ORGANISATIONS, PLACES):
        return _WELL_KNOWN.get(name.replace(".", ""), (name, field))
    return name, field


def unshouted(name: str, field: str) -> str:
    """A name that a text wrote only in capitals, as headlines and datelines do. Acronyms stay."""
    words = name.split()
    if not name.isupper() or max(map(len, words)) < 4 or (field not in (PEOPLE, PLACES) and len(words) == 1):
        return name
    if len(words) == 1 and len(name) == 4 and sum(map(name.count, "AEIOUY")) < 2 and field == PLACES:
        return name

    def written(place: int, word: str) -> str:
        if place and word in ("OF", "AND", "THE", "FOR", "DE"):
            return word.lower()
        short = len(word) < (3 if field in (PEOPLE, PLACES) or word == "NEW" else 4)
        return word if short or "." in word[:-1] else word.title()

    return " ".join(written(place, word) for place, word in enumerate(words))
