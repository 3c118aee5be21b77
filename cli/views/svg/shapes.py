"""What pictures are made of."""

import html
import re
from typing import NamedTuple

from kifu.cli.console.terminal import width
from kifu.core.wording import safe

INK, FAINT, PAPER = "#22262b", "#666d75", "#fffdf8"
# Okabe and Ito's colours, which colour-blind readers can tell apart. A seat always has its number as well.
SEAT_COLOURS = ("#e69f00", "#56b4e9", "#2bbf94", "#f0e442", "#cc79a7", "#e8753a")
FONT = 'font-family="system-ui, Helvetica, Arial, sans-serif"'

Part = tuple[int, str]  # a layer, and SVG; higher layers cover lower ones


class Drawing(NamedTuple):
    """One set of rules always has the same size."""

    width: int
    height: int
    parts: list[Part]


def escaped(words: str) -> str:
    return html.escape(re.sub("[\ud800-\udfff\ufffe\uffff]", "\ufffd", safe(words)))


def shortened(words: str, cells: int) -> str:
    if width(words) <= cells:
        return words
    words = words[:cells]
    while width(words) >= cells:
        words = words[:-1]
    return words + "…"


def text(
    x: float, y: float, words: str, size: float = 14, *, fill: str = INK, anchor: str = "start", bold: bool = False
) -> str:
    style = f' text-anchor="{anchor}"' * (anchor != "start") + ' font-weight="700"' * bold
    return f'<text x="{x:g}" y="{y:g}" font-size="{size:g}" fill="{fill}"{style}>{escaped(words)}</text>'


def box(x: float, y: float, across: float, down: float, fill: str, more: str = "") -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{across:g}" height="{down:g}" fill="{fill}" {more}/>'


def sprite(name: str, x: float, y: float, scale: float = 1, more: str = "") -> str:
    return f'<use href="#{name}" transform="translate({x:g} {y:g}) scale({scale:g})" {more}/>'
