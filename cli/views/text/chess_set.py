"""A chess board for a terminal. Every mark is a character, so colour only adds to it, and the board reads back."""

from collections.abc import Mapping, Sequence
from typing import Any

from kifu.cli.console.terminal import Paint, padded, width
from kifu.cli.views.text.marks import Marks

_FILES = "abcdefgh"
_EMPTY_SIGNS = "+*"
# 256-colour backgrounds: light and dark squares, and each side's plain and doubled territory.
_SQUARES = (252, 248)
_TERRITORY = ((229, 220), (153, 75))


def draw(view: Mapping[str, Any], marks: Marks, labels: Sequence[str], paint: Paint) -> str:
    lines = [
        f"{rank} "
        + "".join(_cell(letter, f"{file}{rank}", marks, paint) for file, letter in zip(_FILES, row, strict=True))
        for rank, row in zip(range(8, 0, -1), view["board"], strict=True)
    ]
    lines.append("  " + "".join(f" {file} " for file in _FILES))
    if marks.items:
        doubling = "; [ ] counts double" * any("doubled" in items for items in marks.items)
        lines.append(f"Empty squares: + is White's, * is Black's{doubling}")
    if "free" in view:
        free = view["free"]
        lines.append(f"Free squares: {' '.join(free) if 0 < len(free) <= 16 else len(free)}")
    if any(view["hands"]):
        room = max(map(width, labels))
        lines += [
            f"{padded(label, room)} holds {_hand(hand)}" for label, hand in zip(labels, view["hands"], strict=True)
        ]
    return "".join(f"{line.rstrip()}\n" for line in lines)


def _hand(hand: str) -> str:
    named, unknown = hand.replace("X", ""), hand.count("X")
    parts = [named] * bool(named) + [f"{unknown} unnamed"] * bool(unknown)
    return " and ".join(parts) or "nothing"


def _cell(letter: str, square: str, marks: Marks, paint: Paint) -> str:
    background, frame = _SQUARES[(_FILES.index(square[0]) + int(square[1])) % 2 == 0], "  "
    for side, items in enumerate(marks.items):
        if square in items["empty"] or square in items.get("pieces", ()):
            doubled = square in items.get("doubled", ())
            background, frame = _TERRITORY[side][doubled], "[]" if doubled else "  "
            letter = _EMPTY_SIGNS[side] if letter == "." else letter
    if square in marks.offers and letter == ".":
        letter, background = "+", 151
    if square in marks.focus:
        frame, background = "()", 217
    return paint(frame[0] + letter + frame[1], bg=background, fg=124 if letter.isupper() else 16, bold=letter.isalpha())
