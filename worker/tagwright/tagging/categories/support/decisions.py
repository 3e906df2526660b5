"""What training decided for a classifier, whatever its method: its labels, and when each is given."""

from pathlib import Path

import msgspec

from tagwright.errors import TagwrightError
from tagwright.tagging.categories.support.calibration import Calibration
from tagwright.tagging.categories.support.gate import Gate

DECISIONS_FILE, WORDS_FILE = "classifier.json", "familiar-words.safetensors"
# "None of these" is learned as one more label, the last, and is never given.
NONE = ""


class Decisions(msgspec.Struct, frozen=True):
    labels: list[str]
    calibration: Calibration
    thresholds: list[float]
    # The models of Tagwright 0.1 have none.
    gate: Gate | None = None

    @property
    def given(self) -> list[str]:
        return [label for label in self.labels if label != NONE]

    @classmethod
    def read(cls, model: Path) -> "Decisions":
        try:
            return msgspec.json.decode((model / DECISIONS_FILE).read_bytes(), type=cls)
        except (OSError, msgspec.DecodeError) as error:
            raise TagwrightError(f"{model} holds no classifier ({error}). Make one with `tagwright train`.") from error

    def write(self, model: Path) -> None:
        (model / DECISIONS_FILE).write_bytes(msgspec.json.encode(self))
