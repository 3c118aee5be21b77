"""A race course for a terminal: a row a lane, and each stack as its seats' numbers."""

from collections.abc import Mapping, Sequence
from typing import Any

from kifu.cli.console.terminal import Paint, padded, width
from kifu.cli.views.text.captions import auction_line
from kifu.cli.views.text.marks import Marks
from kifu.core.wording import counted

_SEAT_COLOURS = ("bright_red", "bright_blue", "green", "yellow", "magenta", "cyan")


def draw(view: Mapping[str, Any], marks: Marks, labels: Sequence[str], paint: Paint) -> str:
    columns, lanes = "abcdefghijkl"[: view["columns"]], range(1, view["lanes"] + 1)
    widths = {column: max(len(view["stacks"].get(f"{column}{lane}", ".")) for lane in lanes) for column in columns}
    lines = ["   " + "   ".join(column.ljust(widths[column]) for column in columns)]
    for lane in lanes:
        cells = [_cell(view, f"{column}{lane}", widths[column], marks, paint) for column in columns]
        lines.append(f"{lane} {' '.join(cells[:-1])}|{cells[-1]}")
    lines.append(paint("A stack's top is its last digit; [ ] is a pit", dim=True))
    room = max(map(width, labels))
    for seat, label in enumerate(labels):
        name = paint(padded(label, room), fg=_SEAT_COLOURS[seat])
        lines.append(f"{name}  {', '.join(_holdings(view, seat, columns[-1]))}")
    if auction := view.get("auction"):
        lines.append(auction_line(auction))
    return "".join(f"{line.rstrip()}\n" for line in lines)


def _cell(view: Mapping[str, Any], square: str, room: int, marks: Marks, paint: Paint) -> str:
    stack = view["stacks"].get(square, [])
    frame = "[]" if square in view["pits"] else "()" if square in marks.focus else "  "
    digits = [paint(str(seat), fg=_SEAT_COLOURS[seat - 1], bold=at == len(stack)) for at, seat in enumerate(stack, 1)]
    opening, closing = (paint(sign, reverse=square in marks.focus) for sign in frame)
    return opening + ("".join(digits) or paint(".", dim=True)) + closing + " " * (room - max(1, len(stack)))


def _holdings(view: Mapping[str, Any], seat: int, goal: str) -> list[str]:
    home = sum(stack.count(seat + 1) for square, stack in view["stacks"].items() if square[0] == goal)
    parts = [f"{home} home"]
    if "chips" in view:
        parts += [counted(view["chips"][seat], "chip"), *view["powers"][seat]]
    if view["spares"][seat]:
        parts.append(f"spare die {view['spares'][seat]}")
    return parts
