"""A tiny seeded corpus with three topics, for tests that train."""

import json
import random

TOPICS = {
    "sport": ["football match", "goalkeeper", "penalty kick", "tennis player", "league season", "stadium", "referee"],
    "cooking": ["tomato soup", "olive oil", "garlic bread", "oven", "chocolate cake", "recipe", "frying pan"],
    "space": ["rocket engine", "telescope", "lunar orbit", "astronaut", "solar system", "galaxy", "launch pad"],
}
SENTENCES = ["The {} was close to the {}.", "We talked about the {} and the {}.", "A {} is better with a {}."]


def corpus(count=90, seed=0):
    """Documents with `id`, `title`, `text`, `keywords` and `labels`."""
    chance = random.Random(seed)
    documents = []
    for number in range(count):
        topic = list(TOPICS)[number % len(TOPICS)]
        phrases = chance.sample(TOPICS[topic], 6)
        text = " ".join(chance.choice(SENTENCES).format(*phrases[n : n + 2]) for n in (0, 2, 4))
        title = f"The {phrases[0]} and the {phrases[1]}"
        documents.append({"id": f"d{number}", "title": title, "text": text, "keywords": phrases[:2], "labels": [topic]})
    return documents


def write_lines(path, documents):
    path.write_text("".join(json.dumps(document) + "\n" for document in documents), encoding="utf-8")
    return path
