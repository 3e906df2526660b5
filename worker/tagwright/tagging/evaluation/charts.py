"""Small charts as inline SVG. Colours come from the page's style sheet, by the classes `c0` to `c7`."""

import math
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import NamedTuple

from tagwright.tagging.evaluation.category_scores import Confusion

COLOURS = 8
_LEFT, _TOP, _RIGHT, _BOTTOM = 52, 14, 26, 44
_LETTER, _LINE = 6.6, 13


class Axis(NamedTuple):
    title: str
    ticks: Sequence[float]
    logarithmic: bool = False

    def share(self, value: float) -> float:
        low, high = self.ticks[0], self.ticks[-1]
        return math.log(value / low) / math.log(high / low) if self.logarithmic else (value - low) / (high - low)


class Point(NamedTuple):
    x: float
    y: float
    label: str
    colour: int
    strong: bool = True
    joined_to: int | None = None  # Another point's place in the list.


def linear_axis(title: str, values: Iterable[float], least_step: float = 0) -> Axis:
    """Round ticks that span the values."""
    low, high = min(known := list(values)), max(known)
    span = (high - low) or 1
    power = 10 ** math.floor(math.log10(span / 5))
    step = max(least_step, next(power * times for times in (1, 2, 5, 10) if span / (power * times) <= 7))
    first = math.floor(low / step)
    return Axis(title, [step * n for n in range(first, max(first + 1, math.ceil(high / step)) + 1)])


def log_axis(title: str, values: Sequence[float]) -> Axis:
    powers = range(math.floor(math.log10(min(values))), math.floor(math.log10(max(values))) + 2)
    return Axis(title, [10.0**power for power in powers], logarithmic=True)


class Plot:
    def __init__(self, x: Axis, y: Axis, width: int = 520, height: int = 340) -> None:
        self.x, self.y, self.width, self.height = x, y, width, height
        self.parts: list[str] = []
        floor, wall = height - _BOTTOM, width - _RIGHT
        for tick in x.ticks:
            across = self._at(tick, y.ticks[0])[0]
            self.parts.append(f'<path class="grid" d="M{across:.1f} {_TOP}V{floor}"/>')
            self.parts.append(text_at(across, floor + 16, f"{tick:,.6g}", "tick", "middle"))
        for tick in y.ticks:
            down = self._at(x.ticks[0], tick)[1]
            self.parts.append(f'<path class="grid" d="M{_LEFT} {down:.1f}H{wall}"/>')
            self.parts.append(text_at(_LEFT - 6, down + 4, f"{tick:,.6g}", "tick", "end"))
        self.parts.append(text_at((_LEFT + wall) / 2, height - 6, x.title, "tick", "middle"))
        self.parts.append(text_at(12, (_TOP + floor) / 2, y.title, "tick", "middle", turn=-90))

    def _at(self, x: float, y: float) -> tuple[float, float]:
        return (
            _LEFT + self.x.share(x) * (self.width - _LEFT - _RIGHT),
            self.height - _BOTTOM - self.y.share(y) * (self.height - _TOP - _BOTTOM),
        )

    def lines(self, series: Mapping[str, Sequence[tuple[float, float]]]) -> str:
        """The chart with a line for each series, and its legend."""
        legend = []
        for colour, (name, points) in enumerate(series.items()):
            path = " ".join("{:.1f},{:.1f}".format(*self._at(*point)) for point in points)
            self.parts.append(f'<polyline class="c{colour % COLOURS}" points="{path} {path.rpartition(" ")[2]}"/>')
            legend.append(f'<span><i class="c{colour % COLOURS}"></i>{escape(name)}</span>')
        return f'{svg(self.width, self.height, self.parts)}<p class="legend">{" ".join(legend)}</p>'

    def points(self, points: Sequence[Point]) -> str:
        """The chart with labelled dots. A weak point goes unlabelled where there is no room, and keeps its tooltip."""
        places = [self._at(point.x, point.y) for point in points]
        for point, (x, y) in zip(points, places, strict=True):
            if point.joined_to is not None:
                ends = "{:.1f},{:.1f} {:.1f},{:.1f}".format(x, y, *places[point.joined_to])
                self.parts.append(f'<polyline class="c{point.colour % COLOURS} faint" points="{ends}"/>')
        taken = [(x - 4, y - 4, x + 4, y + 4) for x, y in places]
        for point, (x, y) in sorted(zip(points, places, strict=True), key=lambda pair: not pair[0].strong):
            dot = f'class="c{point.colour % COLOURS}" cx="{x:.1f}" cy="{y:.1f}" r="{5.5 if point.strong else 3}"'
            self.parts.append(f"<circle {dot}><title>{escape(point.label)}</title></circle>")
            label = shortened(point.label, 36)
            width = text_width(label)
            boxes = [
                (left, y + down - _LINE / 2, left + width, y + down + _LINE / 2)
                for down in (0, -_LINE, _LINE, -2 * _LINE, 2 * _LINE)[: 5 if point.strong else 1]
                for left in (x + 8, x - 8 - width)
                if left >= _LEFT and left + width <= self.width
            ]
            free = [box for box in boxes if not any(overlapping(box, other) for other in taken)]
            for box in (free or (boxes if point.strong else []))[:1]:
                taken.append(box)
                edge, anchor = (box[0], "start") if box[0] > x else (box[2], "end")
                self.parts.append(text_at(edge, box[3] - 2.5, label, "strong" if point.strong else "tick", anchor))
        return svg(self.width, self.height, self.parts)


def confusion_matrix(confusion: Confusion) -> str:
    """Shaded by each cell's share of its row."""
    cell = 30 if len(confusion.gold) > 8 else 46
    margin = round(max(text_width(shortened(label, 26)) for label in confusion.given)) + 30
    top = round(0.72 * margin) + 12
    parts = [text_at(margin, 12, "given", "tick"), text_at(12, top + 30, "gold", "tick", turn=-90)]
    for column, label in enumerate(confusion.given):
        parts.append(text_at(margin + (column + 0.5) * cell, top - 6, shortened(label, 26), "tick", turn=-45))
    for row, (label, counts) in enumerate(zip(confusion.gold, confusion.counts, strict=True)):
        y = top + row * cell
        parts.append(text_at(margin - 6, y + cell / 2 + 4, shortened(label, 26), "tick", "end"))
        for column, count in enumerate(counts):
            x, shade = margin + column * cell, math.sqrt(count / max(1, sum(counts)))
            box = f'x="{x}" y="{y}" width="{cell - 1}" height="{cell - 1}" fill-opacity="{max(shade, 0.04):.2f}"'
            tip = escape(f"{label} as {confusion.given[column]}: {count:,}")
            parts.append(f'<rect class="c0" {box}><title>{tip}</title></rect>')
            if count:
                style = "count inverse" if shade > 0.7 else "count"
                parts.append(text_at(x + cell / 2, y + cell / 2 + 3, str(count), style, "middle"))
    return svg(margin + len(confusion.given) * cell + top // 2, top + len(confusion.gold) * cell, parts)


def svg(width: int, height: int, parts: Sequence[str]) -> str:
    return f'<svg role="img" viewBox="0 0 {width} {height}" width="{width}">{"".join(parts)}</svg>'


def text_at(x: float, y: float, words: str, style: str, anchor: str = "start", turn: int = 0) -> str:
    place = f"translate({x:.1f} {y:.1f}) rotate({turn})"
    return f'<text class="{style}" text-anchor="{anchor}" transform="{place}">{escape(words)}</text>'


def shortened(label: str, most: int) -> str:
    return label if len(label) <= most else f"{label[: most - 1]}…"


def text_width(label: str) -> float:
    return _LETTER * sum(2 if ord(letter) >= 0x2E80 else 1 for letter in label)


def overlapping(one: tuple[float, ...], other: tuple[float, ...]) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]
