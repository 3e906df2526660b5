"""A ranker: its priors, a network for each group of languages, and its file."""

import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tagwright.errors import TagwrightError
from tagwright.tagging.compute.hashing import table
from tagwright.tagging.keywords.ranker import features, priors
from tagwright.tagging.keywords.ranker.evidence import Evidence, gather
from tagwright.tagging.keywords.ranker.feature_names import FEATURES
from tagwright.tagging.keywords.ranker.network import Network, logits, strips
from tagwright.tagging.keywords.ranker.priors import PRIOR_FEATURES, Priors
from tagwright.tagging.keywords.ranker.selection import choose
from tagwright.tagging.method import Tag
from tagwright.tagging.text.batch import Batch
from tagwright.tagging.text.languages.profiles import PROFILES

FILE = "ranker.npz"
SHIPPED = Path(__file__).parent
# Raise it when a feature changes its meaning.
FORMAT = 1
GROUPS = ("english", "chinese", "other")
_GROUP_OF_LANGUAGE = np.array([GROUPS.index(profile.network) for profile in PROFILES], np.int64)
# Rows described at a time, which bounds the memory.
_BLOCK = 1024


def groups(batch: Batch) -> NDArray[np.int64]:  # [texts] places in GROUPS
    return _GROUP_OF_LANGUAGE[batch.language_numbers]


def input_count(tables: int) -> int:
    return -(-(FEATURES + tables * PRIOR_FEATURES) // 4) * 4


def feature_blocks(
    batch: Batch, evidence: Evidence, rows: NDArray[np.int64], looked_up: Sequence[priors.Known]
) -> Iterator[tuple[NDArray[np.int64], NDArray[np.float32]]]:
    """Some of the rows and their features, [strips, inputs, STRIP]. Each block overwrites the one before."""
    out = strips(input_count(len(looked_up)), min(len(rows), _BLOCK))
    for begin in range(0, len(rows), _BLOCK):
        block = rows[begin : begin + _BLOCK]
        features.describe(batch, evidence, block, out)
        for place, known in enumerate(looked_up):
            priors.describe(known, batch, evidence, block, out, FEATURES + place * PRIOR_FEATURES)
        yield block, out


@dataclass(frozen=True)
class Ranker:
    tables: tuple[Priors, ...]  # The shipped priors, then the user's own.
    networks: tuple[Network, ...]  # One for each of GROUPS.
    crowding: float

    @cached_property
    def _calibrations(self) -> NDArray[np.float64]:  # [3, GROUPS]
        return np.array([network.calibration for network in self.networks], np.float64).T

    def tag(self, batch: Batch, top: int) -> list[list[Tag]]:
        evidence = gather(batch)
        # One to spare, for the rare two candidates that are spelled as one tag: "e-mail" and "email".
        chosen = choose(batch, evidence, self.logits(batch, evidence), top + 1, self.crowding)
        slope, by_total, offset = self._calibrations[:, groups(batch).repeat(chosen.counts)]
        scores = 1 / (1 + np.exp(-(slope * chosen.logit + by_total * chosen.total + offset)))
        names, spellings = batch.candidate_tags(evidence.candidate[chosen.row])
        tags = list(map(Tag, names, scores.round(4).tolist(), spellings))
        found, begin = [], 0
        for end in chosen.counts.cumsum().tolist():
            own = tags[begin:end]
            if len(set(names[begin:end])) < len(own):
                own = [tag for place, tag in enumerate(own) if names.index(tag.name, begin) == begin + place]
            found.append(own[:top])
            begin = end
        return found

    def logits(self, batch: Batch, evidence: Evidence) -> NDArray[np.float32]:  # [rows]
        scores = np.empty(len(evidence.candidate), np.float32)
        group_of_text, looked_up = groups(batch), [priors.look_up(own, batch) for own in self.tables]
        for group in set(group_of_text.tolist()):
            rows = (group_of_text == group)[evidence.text].nonzero()[0]
            for block, described in feature_blocks(batch, evidence, rows, looked_up):
                scores[block] = logits(self.networks[group], described, len(block))
        return scores

    def save(self, folder: Path) -> None:
        arrays = {"format": np.array(FORMAT), "crowding": np.array(self.crowding), "tables": np.array(len(self.tables))}
        for place, (known, counts) in enumerate(self.tables):
            arrays |= {f"priors.{place}.keys": known.keys, f"priors.{place}.counts": np.ascontiguousarray(counts.T)}
        for group, network in zip(GROUPS, self.networks, strict=True):
            arrays |= {f"{group}.{name}": array for name, array in network._asdict().items()}
        np.savez_compressed(folder / FILE, allow_pickle=False, **arrays)

    @classmethod
    def load(cls, folder: Path) -> "Ranker":
        try:
            with np.load(folder / FILE) as stored:
                if stored["format"] != FORMAT:
                    raise ValueError(f"its format is {stored['format']}, and this version reads {FORMAT}")
                tables = tuple(
                    Priors(
                        table(stored[f"priors.{place}.keys"]), np.ascontiguousarray(stored[f"priors.{place}.counts"].T)
                    )
                    for place in range(stored["tables"])
                )
                networks = tuple(Network(*(stored[f"{group}.{name}"] for name in Network._fields)) for group in GROUPS)
                ranker = cls(tables, networks, float(stored["crowding"]))
            ranker._check_shapes()
        except (OSError, KeyError, ValueError, zipfile.BadZipFile) as error:
            raise TagwrightError(f"Cannot read the keyword ranker in {folder}: {error}. Train it again.") from error
        return ranker

    def _check_shapes(self) -> None:
        """The kernels check no bounds."""
        fits = all(counts.shape == (len(known.keys), priors.COLUMNS) for known, counts in self.tables)
        for first, second, last, calibration in self.networks:
            widths = first.shape[1:], second.shape[1:], last.shape, calibration.shape
            fits &= widths == ((input_count(len(self.tables)) + 1,), (len(first) + 1,), (1, len(second) + 1), (3,))
            fits &= len(first) % 4 == len(second) % 4 == 0
        if not fits:
            raise ValueError("its arrays do not fit together")
