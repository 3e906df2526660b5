"""The training documents, in the shapes that real text comes in."""

import random
import re
from pathlib import Path
from typing import NamedTuple

from tagwright.tagging.text import flags as f
from tagwright.tagging.text.batch import Batch, Text
from training.corpora import training_set


class Document(NamedTuple):
    number: int  # in its set, which decides its fold
    text: Text
    tags: list[str]


def read(shared: Path, name: str) -> list[Document]:
    language = "zh" if name.endswith("-zh") else "en"
    rows = training_set(shared, name)
    texts = [Text(row["title"], row["text"], language) for row in rows]
    if name in ("kp20k-sample", "stackexchange-train"):
        texts = with_capitals(texts)
    tags = ([tag for tag in row["keywords"] if tag != "<peos>"] for row in rows)
    return [Document(number, *pair) for number, pair in enumerate(zip(texts, tags, strict=True))]


def with_capitals(texts: list[Text]) -> list[Text]:
    """Undo lower-casing and tokenising, as far as the lexicon can, so that capitals mean what they do elsewhere."""

    def joined(text: str) -> str:
        text = re.sub(r" (?=[,.;:)?\]]|'(?:s|d|m|ve|re|ll)\b|n't)|(?<=[(\[]) ", "", text)
        return text.replace("<digit>", "12")

    texts = [Text(joined(text.title).rstrip("."), joined(text.body), "en") for text in texts]
    batch = Batch(texts)
    cased = {}
    for form, entry in zip(batch.forms, batch.words.entry.tolist(), strict=True):
        unlisted = entry[f.ZIPF] == 0
        if not entry[f.TRAITS] & f.STOP and (entry[f.MARKED] >= 70 or (unlisted and len(form) < 7)):
            cased[form] = (
                form.upper() if len(form) <= (5 if unlisted else 3 + (entry[f.ZIPF] < 33)) else form.capitalize()
            )

    def restored(text: str) -> str:
        text = re.sub(r"\w+", lambda word: cased.get(word[0], word[0]), text)
        text = re.sub(r"\(\w{2,5}\)", lambda short: short[0].upper().replace("S)", "s)"), text)
        return re.sub(r"(?:^|(?<=[.?] ))\w", lambda letter: letter[0].upper(), text)

    return [Text(restored(text.title), restored(text.body), "en") for text in texts]


def untitled(document: Document) -> Document:
    """Every other one keeps its title as its first sentence."""
    title, body, language = document.text.title, document.text.body, document.text.language
    return document._replace(text=Text("", f"{title}. {body}" if document.number % 2 and title else body, language))


def mistyped(document: Document) -> Document:
    """Papers have no typing errors, so a ranker that knew only them would take each one for a rare term."""
    draw = random.Random(document.number)

    def slip(word: re.Match[str]) -> str:
        at = draw.randrange(1, len(word[0]) - 1)
        return word[0][:at] + draw.choice("aeiourst") + word[0][at + draw.randrange(2) :]

    body = re.sub(r"\b[a-z]{6,}", lambda word: slip(word) if draw.random() < 0.02 else word[0], document.text.body)
    return document._replace(text=Text(document.text.title, body, document.text.language))


def shortened(document: Document, characters: int) -> Document:
    text = document.text
    end = re.search(r"[.。] ?|\Z", text.body[characters:])
    return document._replace(text=Text(text.title, text.body[: characters + end.end()], text.language))
