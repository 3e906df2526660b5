"""Models that `learn` can use and does not need: a sentence encoder, and a chat model that names topics."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tagwright.tagging.method import Progress, label_key
from tagwright.tagging.registry import require
from tagwright.tagging.text.batch import Batch, Text
from tagwright.tagging.topics.neighbours import Vectors
from tagwright.tagging.topics.topic_table import SEPARATOR, Topic

if TYPE_CHECKING:
    from tagwright.tagging.chat import Chat

_ENCODED_TOKENS, _AT_A_TIME = 96, 256
_LONGEST_NAME, _MOST_WORDS = 40, 5
_PROMPT = """Name a topic for the sidebar of a search page{within}.
Its typical terms: {terms}
Some of its titles: {examples}
Answer with the name alone, in one to four words, in the language of the terms."""


def encoding(source: str | Path) -> Callable[[Sequence[Text], Progress], Vectors]:
    """Downloads the encoder if it is missing."""
    require("torch", "--encoder")
    from tagwright.tagging.embeddings.encoder import Encoder
    from tagwright.tagging.embeddings.hub import pinned

    encoder = Encoder(pinned(source))

    def encode(texts: Sequence[Text], progress: Progress) -> Vectors:
        parts = []
        for start in range(0, len(texts), _AT_A_TIME):
            progress("Encoding", start, len(texts))
            plain = Batch(texts[start : start + _AT_A_TIME]).plain
            parts.append(encoder.embed([f"{text.title}\n{text.body}".strip() for text in plain], _ENCODED_TOKENS))
        return np.concatenate(parts)

    return encode


def chat_naming(chat: "Chat") -> Callable[[Sequence[Topic], Progress], list[Topic]]:
    """Sends each topic's terms and example titles. A topic keeps its name where the answer is no name, or is taken."""

    def rename(topics: Sequence[Topic], progress: Progress) -> list[Topic]:
        names = {topic.id: topic.name for topic in topics}
        asked = [topic for topic in topics if not topic.into]
        prompts = [
            _PROMPT.format(within=f', within "{names[one.parent]}"' if one.parent else "", **one._asdict())
            for one in asked
        ]
        answers = chat.ask(prompts, lambda done, total: progress("Naming topics", done, total), most_tokens=24)
        for topic, answer in zip(asked, answers, strict=True):
            name = " ".join((answer or "").replace(SEPARATOR, " & ").split()).strip("\"'*.“” ")
            rivals = [names[one.id] for one in asked if topic.parent in (one.parent, one.id) or one.parent == topic.id]
            short = 0 < len(name) <= _LONGEST_NAME and len(name.split()) <= _MOST_WORDS and name.isprintable()
            if short and label_key(name) not in map(label_key, rivals):
                names[topic.id] = name
        return [topic._replace(name=names[topic.id]) for topic in topics]

    return rename
