"""A race course. The hedgehog on top of a stack is drawn whole, and each one under it as a numbered slab."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from kifu.cli.views.svg.shapes import FAINT, INK, SEAT_COLOURS, Drawing, Part, box, shortened, sprite, text
from kifu.cli.views.text.captions import auction_line
from kifu.cli.views.text.marks import Marks
from kifu.core.wording import counted

_ACROSS, _DOWN, _LEFT, _TOP = 50, 62, 24, 22
_LINE = f'stroke="{INK}"'


def draw(view: Mapping[str, Any], marks: Marks, labels: Sequence[str]) -> Drawing:
    lanes, columns, trades = view["lanes"], view["columns"], "chips" in view
    right, y = _LEFT + max(columns, 9) * _ACROSS, _TOP + lanes * _DOWN + 10
    parts = [(0, _course(lanes, columns, tuple(view["pits"])))]
    parts += [(3, _stack(square, tuple(stack))) for square, stack in view["stacks"].items()]
    if view["die"]:
        lane = _corner(f"a{view['die']}")[1]
        parts.append((1, box(_LEFT, lane, columns * _ACROSS, _DOWN, "none", f'{_LINE} stroke-dasharray="5 4"')))
        parts.append((1, _die(2, lane + 21, view["die"])))
    if marks.focus:
        parts.append((4, _focus(*marks.focus)))
    for seat, label in enumerate(labels):
        parts += _seat(view, seat, label, y, right)
        y += 50 if trades else 30
    if trades:
        parts += [
            (1, text(_LEFT, y + 14, "Bank", 14, fill=FAINT)),
            (1, _cards(tuple(view["bank"]), y, right, "#eceae3")),
        ]
        if view["auction"]:
            banner = box(_LEFT, y + 26, right - _LEFT, 26, "#c2185b", 'rx="5"')
            parts.append((1, banner + text(_LEFT + 8, y + 44, auction_line(view["auction"]), 12.5, fill="#fff")))
        y += 56
    return Drawing(right + 10, y + 4, parts)


def _corner(square: str) -> tuple[int, int]:
    return _LEFT + _ACROSS * (ord(square[0]) - ord("a")), _TOP + _DOWN * (int(square[1]) - 1)


@lru_cache(maxsize=16)
def _course(lanes: int, columns: int, pits: tuple[str, ...]) -> str:
    shapes = []
    for column, letter in enumerate("abcdefghijkl"[:columns]):
        shapes.append(text(_corner(f"{letter}1")[0] + _ACROSS / 2, _TOP - 7, letter, 14, fill=FAINT, anchor="middle"))
        for lane in range(1, lanes + 1):
            grass = "#e9e2cf" if not column else "#dcebcb" if lane % 2 else "#cfe2bb"
            x, y = _corner(f"{letter}{lane}")
            shapes.append(
                box(x, y, _ACROSS, _DOWN, "url(#finish)" if column == columns - 1 else grass, 'stroke="#fff"')
            )
            if f"{letter}{lane}" in pits:
                shapes.append(box(x + 1.5, y + 2, _ACROSS - 3, _DOWN - 4, "#6b5644", 'rx="13"'))
                shapes.append(text(x + _ACROSS / 2, y + 16, "pit", 11, fill="#e8dccb", anchor="middle"))
    shapes += [
        text(12, _TOP + _DOWN * lane + 36, str(lane + 1), 14, fill=FAINT, anchor="middle") for lane in range(lanes)
    ]
    return "".join(shapes) + box(_LEFT, _TOP, columns * _ACROSS, lanes * _DOWN, "none", _LINE)


def _hedgehog(x: float, y: float, seat: int) -> str:
    body = sprite("hedgehog", x, y, more=f'fill="{SEAT_COLOURS[seat - 1]}"')
    return body + text(x + 18, y + 21, str(seat), 15, anchor="middle", bold=True)


@lru_cache(maxsize=4096)
def _stack(square: str, stack: tuple[int, ...]) -> str:
    (x, y), covered = _corner(square), len(stack) - 1
    slab = min(11.0, 34 / (covered or 1))
    foot = y + _DOWN - max(2, (_DOWN - 24 - covered * slab) / 2 - 4)
    slabs = numbers = ""
    for level, seat in enumerate(stack[:-1]):
        top = round(foot - (level + 1) * slab, 1)
        slabs += box(x + 5, top, 37, round(slab, 1), SEAT_COLOURS[seat - 1], f'rx="3" {_LINE}')
        # Thin slabs take turns in where their numbers stand.
        at = x + (21 if slab > 9 else 11 + 8.5 * (level % 4))
        numbers += text(at, round(top + slab / 2 + 3.6, 1), str(seat), 10, anchor="middle", bold=True)
    return slabs + _hedgehog(x + 3, round(foot - covered * slab - 24, 1), stack[-1]) + numbers


def _focus(*squares: str) -> str:
    (x, y), (to_x, to_y) = _corner(squares[0]), _corner(squares[-1])
    ring = box(to_x + 1, to_y + 1, _ACROSS - 2, _DOWN - 2, "none", 'rx="6" stroke="#c2185b" stroke-width="2.5"')
    across, down = (to_x > x) - (to_x < x), (to_y > y) - (to_y < y)
    if abs(to_y - y) > _DOWN:  # through the tube
        down = -down
    arrow = f"M{x + _ACROSS / 2 + 9 * across} {y + _DOWN / 2 + 14 * down}l{11 * across} {12 * down}"
    return ring + f'<path d="{arrow}" stroke="#c2185b" stroke-width="3" marker-end="url(#arrow)"/>' * (len(squares) > 1)


def _die(x: float, y: float, face: int, fill: str = "#fff") -> str:
    pips = [(0, 0)] * (face % 2) + [(-1, 1), (1, -1), (-1, -1), (1, 1), (-1, 0), (1, 0)][: face // 2 * 2]
    dots = "".join(f'<circle cx="{x + 10 + 5 * a:g}" cy="{y + 10 + 5 * b:g}" r="1.8" fill="{INK}"/>' for a, b in pips)
    return box(x, y, 20, 20, fill, f'rx="4" {_LINE}') + dots


def _seat(view: Mapping[str, Any], seat: int, label: str, y: int, right: int) -> list[Part]:
    goal = "abcdefghijkl"[view["columns"] - 1]
    home = sum(stack.count(seat + 1) for square, stack in view["stacks"].items() if square[0] == goal)
    holdings = f"{home} home" + (f" · {counted(view['chips'][seat], 'chip')}" if "chips" in view else "")
    parts = [(1, _name(seat, label, y)), (1, text(right, y + 17, holdings, 15, anchor="end"))]
    if spare := view["spares"][seat]:
        parts.append(
            (
                1,
                _die(right - 175, y + 2, spare, "#eceae3")
                + text(right - 179, y + 16, "spare", 11, fill=FAINT, anchor="end"),
            )
        )
    if "chips" in view:
        parts.append((1, _cards(tuple(view["powers"][seat]), y + 25, right, SEAT_COLOURS[seat])))
    return parts


@lru_cache(maxsize=64)
def _name(seat: int, label: str, y: int) -> str:
    return _hedgehog(_LEFT, y, seat + 1) + text(_LEFT + 52, y + 17, shortened(label, 21), 15, bold=True)


@lru_cache(maxsize=1024)
def _cards(cards: tuple[str, ...], y: int, right: int, fill: str) -> str:
    """A long row is squeezed to fit."""
    x, shapes = 0.0, ""
    for card in cards:
        room = 7 * len(card) + 9
        shapes += box(x, 0, room, 19, fill, f'rx="3" fill-opacity=".5" {_LINE} stroke-width=".7"')
        shapes += text(x + room / 2, 13.5, card, 11.5, anchor="middle")
        x += room + 3
    squeeze = min(1, (right - _LEFT - 52) / (x or 1))
    return f'<g transform="translate({_LEFT + 52} {y}) scale({squeeze:.3g} 1)">{shapes}</g>'
