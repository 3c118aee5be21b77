"""A chess board. Territory shows by colour, and without colour by the shape and the number of its marks."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

from kifu.cli.views.svg.shapes import FAINT, INK, Drawing, Part, box, shortened, sprite, text
from kifu.cli.views.text.captions import sum_of
from kifu.cli.views.text.marks import Marks

_CELL, _LEFT, _TOP = 44, 26, 8
_BOARD = 8 * _CELL
_PANEL = 62
_RING = 'stroke="#c2185b" stroke-width="3"'
_OUTLINE = f'stroke="{INK}" stroke-width="1.5" stroke-linejoin="round" stroke-linecap="round"'
_TINTS = (("#fde9b8", "#f7b733"), ("#c9e0f5", "#62a5e0"))  # each side's plain and doubled territory
_INKS = (("#ffffff", INK), ("#2b3038", "#e9edf2"))  # each side's body and details


def draw(view: Mapping[str, Any], marks: Marks, labels: Sequence[str]) -> Drawing:
    parts = [(0, _board())]
    for side, items in enumerate(marks.items):
        doubled = set(items.get("doubled", ()))
        parts += [_territory(square, side, square in doubled, True) for square in items["empty"]]
        parts += [_territory(square, side, square in doubled, False) for square in items.get("pieces", ())]
    parts += [_free(square) for square in view.get("free", ())]
    parts += [(2, box(x + 1.5, y + 1.5, 41, 41, "none", _RING)) for x, y in map(_corner, marks.focus)]
    for rank, row in zip("87654321", view["board"], strict=True):
        parts += [
            (3, _piece(letter, *_corner(file + rank)))
            for file, letter in zip("abcdefgh", row, strict=True)
            if letter != "."
        ]
    for side, label in enumerate(labels):
        parts += _panel(side, label, view["hands"][side], marks.items[side] if marks.items else None)
    return Drawing(_LEFT + _BOARD + 14, _TOP + _BOARD + 24 + 2 * _PANEL, parts)


@cache
def _corner(square: str) -> tuple[int, int]:
    return _LEFT + _CELL * (ord(square[0]) - ord("a")), _TOP + _CELL * (8 - int(square[1]))


@cache
def _board() -> str:
    dark = [f"{file}{rank}" for at, file in enumerate("abcdefgh") for rank in range(1, 9) if (at + rank) % 2]
    squares = "".join(box(*_corner(square), _CELL, _CELL, "#d8d4ca") for square in dark)
    files = [
        text(_corner(f"{file}1")[0] + 22, _TOP + _BOARD + 16, file, 13, fill=FAINT, anchor="middle")
        for file in "abcdefgh"
    ]
    ranks = [text(_LEFT - 8, _corner(f"a{rank}")[1] + 27, rank, 13, fill=FAINT, anchor="end") for rank in "12345678"]
    frame = box(_LEFT - 1, _TOP - 1, _BOARD + 2, _BOARD + 2, "#f6f4ee", f'stroke="{INK}" stroke-width="1.5"')
    return frame + squares + "".join(files + ranks)


@cache
def _territory(square: str, side: int, doubled: bool, empty: bool) -> Part:
    x, y = _corner(square)
    tint = box(x, y, _CELL, _CELL, _TINTS[side][doubled], 'stroke="#fff" stroke-opacity=".55"')
    if empty:
        return 1, tint + _counter(x + 22, y + 22, side, str(1 + doubled))
    return 1, tint + text(x + 42.5, y + 41.5, "2", 10, anchor="end", bold=True) * doubled


def _counter(x: float, y: float, side: int, number: str) -> str:
    """Round and light for White, a dark diamond for Black."""
    body, details = _INKS[side]
    shape = f'<path d="M{x} {y - 12}l12 12-12 12-12-12z"' if side else f'<circle cx="{x}" cy="{y}" r="9.5"'
    return f'{shape} fill="{body}" stroke="{INK}"/>' + text(
        x, y + 4.5, number, 12, fill=details, anchor="middle", bold=True
    )


@cache
def _free(square: str) -> Part:
    x, y = _corner(square)
    return 1, f'<circle cx="{x + 22}" cy="{y + 22}" r="7" fill="#2bbf94" stroke="{INK}"/>'


@lru_cache(maxsize=2048)
def _piece(letter: str, x: float, y: float, scale: float = 1) -> str:
    body, details = _INKS[letter.islower()]
    return sprite(letter.upper(), x, y, scale, f'fill="{body}" color="{details}" {_OUTLINE}')


def _panel(side: int, label: str, hand: str, items: Mapping[str, Any] | None) -> list[Part]:
    y, right = _TOP + _BOARD + 28 + side * _PANEL, _LEFT + _BOARD
    swatch = box(_LEFT, y, 28, 28, _TINTS[side][1], 'rx="4"') + _counter(_LEFT + 14, y + 14, side, "")
    parts = [(1, swatch + text(_LEFT + 36, y + 12, shortened(label, 28), 15, bold=True))]
    if items:
        terms, total = sum_of(items)
        parts += [(1, text(_LEFT + 36, y + 28, terms.replace(" squares", "").replace(" square", ""), 12, fill=FAINT))]
        parts += [(1, text(right, y + 22, total, 24, anchor="end", bold=True))]
    for place, piece in enumerate(dict.fromkeys(hand.replace("*", ""))):
        x, count = _LEFT + 32 + 46 * place, "∞" if piece + "*" in hand else str(hand.count(piece))
        parts.append(
            (1, _piece(piece.lower() if side else piece, x, y + 31, 0.55) + text(x + 23, y + 50, f"×{count}", 12))
        )
    return parts
