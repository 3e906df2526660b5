"""A map of topics as inline SVG: a disc for each, as large as its share of the documents, and near those like it."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.evaluation.charts import overlapping, shortened, svg, text_at, text_width

WIDTH, HEIGHT = 1072, 700
# The share of the map that the discs fill, and the pixels between discs of one broad topic and of two.
FILLED, GAP, BORDER = 0.3, 2, 26
# By how many pixels a name may be wider than its disc.
OVERHANG = 56
ROUNDS, MOST_DISCS = 300, 300

Box = tuple[float, float, float, float]


class Disc(NamedTuple):
    """`name` is empty for a broad topic that has no narrower ones."""

    broad: str
    name: str
    documents: int
    vector: NDArray[np.float32]


def colour(number: int) -> str:
    """A style that gives the `number`th topic a hue far from those of the topics before it."""
    return f"--c: hsl({(215 + 137.5 * number) % 360:.0f} 62% 50%)"


def topic_map(discs: Sequence[Disc], broad: Sequence[str]) -> str:
    """`broad` names the broad topics, the commonest first. Of very many discs, the smallest are left out."""
    discs = sorted(discs, key=lambda disc: -disc.documents)[:MOST_DISCS]
    groups = np.array([broad.index(disc.broad) for disc in discs])
    sizes = np.array([max(disc.documents, 1) for disc in discs], float)
    radii = np.minimum(np.sqrt(sizes / sizes.sum() * FILLED * WIDTH * HEIGHT / np.pi), HEIGHT / 5)
    places = _packed(_flattened(np.array([disc.vector for disc in discs], float), groups), radii, groups)
    parts = []
    for disc, group, (x, y), radius in zip(discs, groups, places, radii, strict=True):
        tip = escape(f"{' / '.join(filter(None, (disc.broad, disc.name)))}: {disc.documents:,}")
        shape = f'class="disc" style="{colour(group)}" cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}"'
        parts.append(f"<circle {shape}><title>{tip}</title></circle>")
    taken: list[Box] = []
    for group, name in enumerate(broad):
        if len(own := np.flatnonzero(groups == group)):
            # Above the group's highest disc, or in the middle of its only one.
            top = own[np.argmin(places[own, 1] - radii[own])]
            x, y = places[top] if not discs[top].name else (places[top, 0], places[top, 1] - radii[top] - 6)
            parts += _label(x, y, [shortened(name, 32)], "broad", 1.35, taken)
    for disc, (x, y), radius in zip(discs, places, radii, strict=True):
        lines = _lines(shortened(disc.name, 28), 2 * radius)
        if disc.name and max(map(text_width, lines)) < 2 * radius + OVERHANG:
            parts += _label(x, y, lines, "", 1, taken)
    return svg(WIDTH, HEIGHT, parts)


def _flattened(vectors: NDArray[np.float64], groups: NDArray[np.int64]) -> NDArray[np.float64]:
    """Places in the unit square. A topic is drawn towards its broad one, so that each of those stays in one piece."""
    from sklearn.manifold import smacof

    means = np.array([vectors[groups == group].mean(axis=0) for group in groups])
    points = means + 0.25 * (vectors - means)
    if len(points) < 3:
        return np.array([[0.3, 0.5], [0.7, 0.5]] if len(points) == 2 else [[0.5, 0.5]])
    squares = (points**2).sum(axis=1)
    distances = np.sqrt(
        np.maximum(squares[:, None] + squares - 2 * points @ points.T, 1e-9) * (1 - np.eye(len(points)))
    )
    flat = smacof(distances, n_init=4, eps=1e-5, random_state=0, normalized_stress=False)[0]
    spread: NDArray[np.float64] = (flat - flat.min(axis=0)) / np.maximum(np.ptp(flat, axis=0), 1e-9)
    return 0.1 + 0.8 * spread


def _packed(start: NDArray[np.float64], radii: NDArray[np.float64], groups: NDArray[np.int64]) -> NDArray[np.float64]:
    """Pushes overlapping discs apart, while those of one broad topic are drawn together."""
    places = start * (WIDTH, HEIGHT) + np.random.default_rng(0).normal(0, 0.5, start.shape)
    together = groups[:, None] == groups
    room = (radii[:, None] + radii + np.where(together, GAP, BORDER)) * (1 - np.eye(len(radii)))
    edge = radii[:, None] + BORDER
    for left in range(ROUNDS, 0, -1):
        places += 0.1 * max(0, left / ROUNDS - 0.3) * (together @ places / together.sum(axis=1)[:, None] - places)
        away = places[:, None] - places  # [discs, discs, 2]
        apart = np.maximum(np.hypot(away[..., 0], away[..., 1]), 1e-6)
        places += 0.4 * (away * (np.maximum(room - apart, 0) / apart)[..., None]).sum(axis=1)
        places = np.clip(places, edge, (WIDTH, HEIGHT) - edge)
    return places


def _lines(name: str, room: float) -> list[str]:
    """In two lines where one is wider than its disc."""
    spaces = [at for at, letter in enumerate(name) if letter == " "]
    if text_width(name) <= room or not spaces:
        return [name]
    middle = min(spaces, key=lambda at: abs(2 * at - len(name)))
    return [name[:middle], name[middle + 1 :]]


def _label(x: float, y: float, lines: list[str], style: str, scale: float, taken: list[Box]) -> list[str]:
    """Nothing where it would cover another label. The disc's tooltip still has the name."""
    half, height = scale * max(map(text_width, lines)) / 2, scale * 12 * len(lines)
    x = min(max(x, half), WIDTH - half)
    for shift in (0, 7, -7, 14, -14):
        box = (x - half, y + shift - height / 2, x + half, y + shift + height / 2)
        if box[1] >= 0 and not any(overlapping(box, other) for other in taken):
            taken.append(box)
            return [text_at(x, box[1] + scale * (12 * n + 10), line, style, "middle") for n, line in enumerate(lines)]
    return []
