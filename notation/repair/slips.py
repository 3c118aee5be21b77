"""The slips that people make, how unlikely each is, and which heaps of them nobody should believe."""

from collections.abc import Sequence
from enum import StrEnum
from itertools import pairwise
from math import isqrt
from typing import NamedTuple

from kifu.notation.repair.sheet import Sheet, Slot


class Slip(StrEnum):
    ILLEGIBLE = "illegible"
    ILLEGIBLE_TURN = "illegible-turn"
    WRONG_SIGN = "wrong-sign"
    TWICE = "twice"
    SWAPPED = "swapped"
    LEFT_OUT = "left-out"
    MISREAD = "misread"
    TURN_LEFT_OUT = "turn-left-out"
    TOO_MANY = "too-many"
    REST_LEFT_OUT = "rest-left-out"
    # These change no action: they stop believing something that the referee only warns of.
    WRONG_MARK = "wrong-mark"
    WRONG_MARKS = "wrong-marks"
    RESIGNED = "resigned"


EXCUSES = (Slip.WRONG_MARK, Slip.WRONG_MARKS, Slip.RESIGNED)
# Set by judgement, so that no two slips are cheaper than one. What is written ??? is no slip.
COSTS = {
    Slip.ILLEGIBLE: 0,
    Slip.ILLEGIBLE_TURN: 2,
    Slip.WRONG_SIGN: 4,
    Slip.TWICE: 4,
    Slip.SWAPPED: 5,
    Slip.LEFT_OUT: 5,
    Slip.MISREAD: 6,
    Slip.TURN_LEFT_OUT: 7,
    Slip.TOO_MANY: 7,
    Slip.REST_LEFT_OUT: 8,
    Slip.WRONG_MARK: 5,
    Slip.WRONG_MARKS: 8,
    Slip.RESIGNED: 8,
}
WRONG_CLAIM = 6  # the cost of a Result or Score that was written wrongly, which is never edited
STRETCH = 16  # words
_MOST_IN_A_STRETCH = 17


class Edit(NamedTuple):
    slip: Slip
    changes: tuple[tuple[int, Slot], ...]  # slots in ascending order, each with what it holds now

    @property
    def slot(self) -> int:
        return self.changes[0][0]

    @property
    def cost(self) -> int:
        return COSTS[self.slip]


def edit_of(slip: Slip, slot: int, now: Slot) -> Edit:
    return Edit(slip, ((slot, now),))


def cost_of(edits: Sequence[Edit]) -> int:
    return sum(edit.cost for edit in edits)


def is_plausible(sheet: Sheet, edits: Sequence[Edit]) -> bool:
    """With enough edits any text becomes a game. `edits` are in the order of their slots."""
    guesses = [(sheet.words_before[edit.slot], edit) for edit in edits if edit.cost]
    if len(guesses) > isqrt(sheet.words_before[-1]):
        return False
    dropped = [place for place, edit in guesses if edit.slip is Slip.TOO_MANY]
    if any(later - earlier < STRETCH for earlier, later in pairwise(dropped)):
        return False
    return all(
        cost_of([edit for place, edit in guesses if 0 <= place - first < STRETCH]) <= _MOST_IN_A_STRETCH
        for first, _ in guesses
    )
