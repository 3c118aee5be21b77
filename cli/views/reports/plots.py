"""Plots for reports, as images that a page can hold. Their words stay text, for the browser's fonts to draw."""

import base64
import io
import math
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import matplotlib
from matplotlib.figure import Figure

from kifu.cli.views.reports.sections import wrapped
from kifu.cli.views.svg.shapes import INK, PAPER, SEAT_COLOURS
from kifu.core.stats.estimates import Estimate

matplotlib.rcParams.update(
    {
        "svg.hashsalt": "kifu",
        "svg.fonttype": "none",
        # The later ones are for the browser, which might otherwise draw kanji in their Chinese forms.
        "font.sans-serif": ["DejaVu Sans", "Hiragino Sans", "Yu Gothic", "Noto Sans CJK JP"],
        "text.parse_math": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
)
_WIDTH = 4.0  # inches, which a phone shows at nearly full size
_LABEL_CELLS = 52


class Plot(NamedTuple):
    title: str
    address: str


def intervals(title: str, rows: Sequence[tuple[str, Estimate]], mark: float, scale: float = 1) -> Plot:
    """A dot and a bar for each row, against a dashed line at `mark`.

    A label has whole lines above its bar, since matplotlib cannot measure letters that its fonts lack.
    """
    labels = [wrapped(label, _LABEL_CELLS).splitlines() for label, _ in rows]
    lines = sum(len(label) + 1 for label in labels)
    figure, axes = _figure(title, 0.8 + 0.2 * lines)
    style = {"transform": axes.get_yaxis_transform(), "size": 9, "va": "center", "in_layout": False}
    place = 0
    for label, (_, (mean, low, high)) in zip(labels, rows, strict=True):
        for line in label:
            axes.text(0, place, line, **style)
            place += 1
        reach = [[scale * max(0, mean - low)], [scale * max(0, high - mean)]]
        axes.errorbar(scale * mean, place - 0.15, xerr=reach, fmt="o", color="#0072b2", capsize=3)
        place += 1
    axes.set_yticks([])
    axes.spines["left"].set_visible(False)
    axes.set_ylim(max(lines, 1) - 0.3, -0.7)
    axes.axvline(scale * mark, color=INK, alpha=0.4, linestyle="--", linewidth=0.8)
    return _finished(title, figure)


def histogram(title: str, counts: Mapping[Any, int]) -> Plot:
    figure, axes = _figure(title, 2.6)
    span = int(max(counts) - min(counts)) + 1
    step = math.ceil(span / 40)
    edges = [min(counts) - 0.5 + step * place for place in range(math.ceil(span / step) + 1)]
    axes.hist(list(counts), edges, weights=list(counts.values()), color=SEAT_COLOURS[1], edgecolor=PAPER)
    axes.set_ylabel("games")
    return _finished(title, figure)


def heat_map(title: str, columns: Sequence[str], rows: Mapping[str, Sequence[float]]) -> Plot:
    figure, axes = _figure(title, 0.8 + 0.36 * len(rows), 0.8 + 0.42 * len(columns))
    most = max(max(row) for row in rows.values()) or 1
    axes.pcolormesh(list(rows.values()), cmap="Blues", vmin=0, vmax=most)
    for y, row in enumerate(rows.values()):
        for x, value in enumerate(row):
            colour = "white" if value > 0.6 * most else INK
            axes.text(x + 0.5, y + 0.5, f"{value:.0f}", ha="center", va="center", size=8, color=colour)
    axes.set_xticks([x + 0.5 for x in range(len(columns))], columns)
    axes.set_yticks([y + 0.5 for y in range(len(rows))], rows)
    axes.invert_yaxis()
    return _finished(title, figure)


def _figure(title: str, height: float, width: float = _WIDTH) -> tuple[Figure, Any]:
    figure = Figure((width, height), layout="constrained", facecolor=PAPER)
    figure.suptitle(title, size=10)
    return figure, figure.add_subplot(facecolor=PAPER)


def _finished(title: str, figure: Figure) -> Plot:
    image = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # of letters that the font lacks; the browser has them
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    return Plot(title, f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}")
