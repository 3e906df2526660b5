"""A seeded collection to learn from: four subjects with two branches each, and the noise of a real site."""

import random

SUBJECTS = {
    "game": {
        "puzzle game": ["riddle", "maze", "tile", "crossword", "jigsaw", "clue"],
        "racing game": ["racetrack", "lap", "steering wheel", "kart", "pit stop", "chequered flag"],
    },
    "heart disease": {
        "valve surgery": ["surgeon", "aorta", "implant", "suture", "bypass", "anaesthetic"],
        "hypertension": ["diuretic", "salt intake", "artery", "cholesterol", "stroke", "pulse"],
    },
    "space flight": {
        "rocket": ["booster", "launch pad", "propellant", "nozzle", "thrust", "countdown"],
        "telescope": ["galaxy", "nebula", "mirror", "observatory", "quasar", "spectrum"],
    },
    "baking": {
        "sourdough": ["yeast", "loaf", "crust", "rye", "starter", "crumb"],
        "cake": ["icing", "sponge", "vanilla", "whisk", "cream", "almond"],
    },
}
SHARED = {
    "game": ["joystick", "console", "high score", "multiplayer"],
    "heart disease": ["cardiologist", "clinic", "blood test", "hospital"],
    "space flight": ["orbit", "satellite", "astronaut", "NASA"],
    "baking": ["oven", "flour", "butter", "dough"],
}
NEW_SUBJECT = {"sailing": {"yacht": ["mast", "keel", "rudder", "regatta", "harbour", "anchor"]}}
FOOTER = "Subscribe to our newsletter for weekly updates and exclusive discount codes."
SENTENCES = [
    "The {} was close to the {}.",
    "We talked about the {} and the {}.",
    "A {} is better with a {}.",
    "Nobody expected the {} after the {}.",
]


def collection(count=320, seed=0, subjects=SUBJECTS):
    """Documents with `id`, `title` and `text`. `subject` and `branch` are the answers."""
    chance, documents = random.Random(seed), []
    branches = [(subject, branch, words) for subject, own in subjects.items() for branch, words in own.items()]
    for number in range(count):
        subject, branch, words = branches[number % len(branches)]
        shared = chance.sample(SHARED.get(subject, words), 3)
        phrases = [branch, *[subject] * 2, *chance.sample(words, 3), *shared, "handbook"]
        chance.shuffle(phrases)
        # A number keeps each sentence from being another document's too.
        sentences = (chance.choice(SENTENCES).format(*phrases[at : at + 2]) for at in range(0, len(phrases), 2))
        text = " ".join(f"In {chance.randrange(1000, 9999)}, {one[0].lower()}{one[1:]}" for one in sentences)
        title = f"The {chance.choice([branch, subject])} and the {chance.choice([*words, *shared])}"
        answers = {"subject": subject, "branch": branch}
        documents.append({"id": f"d{seed}-{number}", "title": title, "text": f"{text}\n\n{FOOTER}", **answers})
    return documents
