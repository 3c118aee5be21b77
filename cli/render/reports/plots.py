"""Plots for reports, as images that a page can hold. Their words stay text, for the browser's fonts to draw."""

import base64
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from kifu.cli.render.svg.shapes import FAINT, INK, PAPER, SEAT_COLOURS, rectangle, size_to_fit, text_element, wrap_text
from kifu.core.events.estimates import Estimate
from kifu.core.messages import _

_WIDTH = 384  # which a phone shows at nearly full size
_MARGIN, _TOP, _LINE, _SIZE = 20, 36, 18, 12
_BLUE = "#0072b2"
_MOST_BARS, _MOST_STEPS = 40, 6
_CELL = 36
# Without the Japanese ones, the browser might draw kanji in their Chinese forms.
_FONTS = "Helvetica, Arial, DejaVu Sans, Hiragino Sans, Yu Gothic, Noto Sans CJK JP, sans-serif"


class Plot(NamedTuple):
    title: str
    address: str


class _Axis(NamedTuple):
    """Shows the values from `low` to `high` between the coordinates `start` and `end`."""

    low: float
    high: float
    start: float
    end: float

    def place(self, value: float) -> float:
        return round(self.start + (self.end - self.start) * (value - self.low) / (self.high - self.low), 1)

    def ticks(self, least_step: float = 0) -> list[tuple[float, str]]:
        """Returns the coordinates and labels of some round values."""
        rough = max((self.high - self.low) / _MOST_STEPS, least_step)
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(factor * unit for factor in (1, 2, 5, 10, 20) if factor * unit >= rough)
        values = [step * count for count in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]
        return [(self.place(value), f"{value:,.10g}".replace("-", "−")) for value in values]


def intervals(title: str, rows: Sequence[tuple[str, Estimate]], mark: float, scale: float = 1) -> Plot:
    """Plots a dot and an error bar for each row, under its label, with a dashed line at `mark`."""
    values = [scale * mark, *(scale * end for _label, estimate in rows for end in estimate)]
    padding = (max(values) - min(values)) / 20 or 1
    axis = _Axis(min(values) - padding, max(values) + padding, _MARGIN, _WIDTH - _MARGIN)
    parts, y = [], _TOP
    for label, estimate in rows:
        for line in wrap_text(label, axis.end - axis.start, _SIZE):
            parts.append(text_element(axis.start, y + _SIZE, line, _SIZE))
            y += _LINE
        mean, low, high = (axis.place(scale * end) for end in estimate)
        parts.append(_path(f"M{low} {y + 3}v8m0 -4H{high}m0 -4v8", _BLUE, 'stroke-width="2"'))
        parts.append(f'<circle cx="{mean}" cy="{y + 7}" r="4" fill="{_BLUE}"/>')
        y += _LINE + 6
    dashes = _path(f"M{axis.place(scale * mark)} {_TOP}V{y}", FAINT, 'stroke-dasharray="4 3" opacity=".6"')
    return _make_plot(title, _WIDTH, y + 30, [dashes, *parts, *_draw_x_axis(axis, y)])


def histogram(title: str, counts: Mapping[Any, int]) -> Plot:
    least, step = min(counts), math.ceil((int(max(counts) - min(counts)) + 1) / _MOST_BARS)
    bars = Counter[int]()
    for value, games in counts.items():
        bars[int((value - least + 0.5) // step)] += games
    across = _Axis(least - 0.5, least - 0.5 + step * (max(bars) + 1), 3 * _MARGIN, _WIDTH - _MARGIN)
    up = _Axis(0, max(bars.values()), 220, _TOP + _LINE)
    parts = [text_element(across.start - 6, _TOP + 4, _("games"), _SIZE, anchor="end")]
    for y, label in up.ticks(least_step=1):
        parts.append(_path(f"M{across.start} {y}H{across.end}", FAINT, 'opacity=".2"'))
        parts.append(text_element(across.start - 6, y + 4, label, _SIZE, anchor="end"))
    for number, games in sorted(bars.items()):
        left, right = (across.place(across.low + step * edge) for edge in (number, number + 1))
        top = min(up.place(games), up.start - 1.5)  # a rare value still shows
        parts.append(rectangle(left + 0.5, top, right - left - 1, up.start - top, SEAT_COLOURS[1]))
    return _make_plot(title, _WIDTH, up.start + 30, [*parts, *_draw_x_axis(across, up.start, least_step=1)])


def heat_map(title: str, columns: Sequence[str], rows: Mapping[str, Sequence[float]]) -> Plot:
    most = max(max(row) for row in rows.values()) or 1
    left, bottom = 1.5 * _MARGIN, _TOP + _CELL * len(rows)
    parts = []
    for down, (name, row) in enumerate(rows.items()):
        y = _TOP + _CELL * down
        parts.append(text_element(left - 6, y + 22, name, _SIZE, anchor="end"))
        for across, value in enumerate(row):
            x, ink = left + _CELL * across, "white" if value > 0.6 * most else INK
            parts.append(rectangle(x, y, _CELL, _CELL, "#08458a", f'fill-opacity="{0.03 + 0.97 * value / most:.2f}"'))
            parts.append(text_element(x + _CELL / 2, y + 22, f"{value:.0f}", 11, fill=ink, anchor="middle"))
    for across, name in enumerate(columns):
        parts.append(text_element(left + _CELL * (across + 0.5), bottom + _LINE, name, _SIZE, anchor="middle"))
    return _make_plot(title, left + _CELL * len(columns) + _MARGIN, bottom + 30, parts)


def _path(steps: str, colour: str, more: str = "") -> str:
    return f'<path d="{steps}" fill="none" stroke="{colour}" {more}/>'


def _draw_x_axis(axis: _Axis, y: float, least_step: float = 0) -> list[str]:
    parts = [_path(f"M{axis.start} {y}H{axis.end}", INK)]
    for x, label in axis.ticks(least_step):
        parts += [_path(f"M{x} {y}v4", INK), text_element(x, y + _LINE, label, _SIZE, anchor="middle")]
    return parts


def _make_plot(title: str, width: float, height: float, parts: Sequence[str]) -> Plot:
    size = f'viewBox="0 0 {width:g} {height:g}" width="{width:g}" height="{height:g}"'
    heading = text_element(width / 2, 22, title, size_to_fit(title, width - 10, 14), anchor="middle")
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="{_FONTS}">'
    image = "".join([head, rectangle(0, 0, width, height, PAPER), heading, *parts, "</svg>"])
    return Plot(title, f"data:image/svg+xml;base64,{base64.b64encode(image.encode()).decode()}")
