"""What pictures are made of."""

import html
import re
from functools import lru_cache
from typing import NamedTuple

from kifu.cli.console.terminal import width
from kifu.core.wording import safe

INK, FAINT, PAPER, ACCENT = "#22262b", "#666d75", "#fffdf8", "#c2185b"
OUTLINE = f'stroke="{INK}"'
# Okabe and Ito's colours, which colour-blind readers can tell apart. A seat always has its number as well.
SEAT_COLOURS = ("#e69f00", "#56b4e9", "#2bbf94", "#f0e442", "#cc79a7", "#e8753a")
FONT = 'font-family="system-ui, Helvetica, Arial, sans-serif"'
# Widths in ems, as in the widest of the usual fonts, since a picture cannot know which one will draw it.
_EMS = dict.fromkeys(" ijlIJ.,:;'·", 0.33) | dict.fromkeys("frt()-", 0.42) | dict.fromkeys("mwMW@%…", 1.0)

Part = tuple[int, str]  # a layer, and SVG; higher layers cover lower ones


class Drawing(NamedTuple):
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


@lru_cache(maxsize=4096)
def extent(words: str, size: float, bold: bool = False) -> float:
    """How wide they are drawn, at most."""
    return size * sum(_ems(sign, bold) for sign in words)


def _ems(sign: str, bold: bool) -> float:
    if width(sign) > 1:
        return 1.0 if sign <= "\uffff" else 1.3
    usual = 0.64 if sign.islower() or sign.isdigit() else 0.84
    return _EMS.get(sign, usual) * (1.13 if bold else 1)


def size_to_fit(words: str, room: float, size: float, bold: bool = False) -> float:
    """For words that must be read whole."""
    return min(size, round(room / (extent(words, 1, bold) or 1), 1))


def wrapped(words: str, room: float, size: float, bold: bool = False) -> list[str]:
    """Breaks at a space or a hyphen if there is one. The space inside a Japanese name is the last choice."""
    lines, rest = [], " ".join(words.split())
    while rest:
        end = max(1, _fitting(rest, room, size, bold))
        if end < len(rest):
            breaks = [
                found.end() for found in re.finditer(r"\S(?= )|(?<=[^\W\d])-", rest[: end + 1]) if found.end() <= end
            ]
            outside_names = [at for at in breaks if not all(width(sign) > 1 for sign in rest[at - 1 : at + 2 : 2])]
            end = max(outside_names or breaks or [end])
        lines.append(rest[:end])
        rest = rest[end:].lstrip()
    return lines


def _fitting(words: str, room: float, size: float, bold: bool) -> int:
    for count, sign in enumerate(words):
        room -= size * _ems(sign, bold)
        if room < 0:
            return count
    return len(words)


def text(
    x: float, y: float, words: str, size: float = 14, *, fill: str = INK, anchor: str = "start", bold: bool = False
) -> str:
    style = "" if anchor == "start" else f' text-anchor="{anchor}"'
    if bold:
        style += ' font-weight="700"'
    return f'<text x="{x:g}" y="{y:g}" font-size="{size:g}" fill="{fill}"{style}>{escaped(words)}</text>'


def box(x: float, y: float, across: float, down: float, fill: str, more: str = "") -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{across:g}" height="{down:g}" fill="{fill}" {more}/>'


def sprite(name: str, x: float, y: float, scale: float = 1, more: str = "") -> str:
    return f'<use href="#{name}" transform="translate({x:g} {y:g}) scale({scale:g})" {more}/>'


def die(x: float, y: float, face: int, fill: str = "#fff") -> str:
    pips = [(0, 0)] if face % 2 else []
    pips += [(-1, 1), (1, -1), (-1, -1), (1, 1), (-1, 0), (1, 0)][: face - len(pips)]
    dots = "".join(f'<circle cx="{x + 10 + 5 * a:g}" cy="{y + 10 + 5 * b:g}" r="1.8" fill="{INK}"/>' for a, b in pips)
    return box(x, y, 20, 20, fill, f'rx="4" {OUTLINE}') + dots
