"""What the text layer adds to every pipeline's id, so that a change in how text is read marks older tags outdated."""

from tagwright.tagging.digests import shipped_digest
from tagwright.tagging.text.characters import DATA

# As `Method.version`: raise it whenever the same text would be cleaned, cut or spelled otherwise.
VERSION = 3


def edition() -> dict[str, int | str]:
    return {"text": VERSION, "lexicons": shipped_digest(*sorted(DATA.glob("*.*")))}
