"""The slips that people make, how unlikely each is, and which heaps of them nobody should believe."""

from collections.abc import Sequence
from enum import StrEnum
from itertools import pairwise
from math import isqrt
from typing import NamedTuple

from kifu.core.actions import Action, Bid, NameCard, Sale
from kifu.notation.repair.sheet import Sheet, Slot, Written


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
    # These change no action: the result or the score is corrected to what the actions give.
    WRONG_RESULT = "wrong-result"
    WRONG_SCORE = "wrong-score"
    # These change nothing: they stop believing something that the referee only warns of.
    WRONG_MARK = "wrong-mark"
    WRONG_MARKS = "wrong-marks"
    RESIGNED = "resigned"


WRONG_CLAIMS = (Slip.WRONG_RESULT, Slip.WRONG_SCORE)
EXCUSES = (Slip.WRONG_MARK, Slip.WRONG_MARKS, Slip.RESIGNED)
# Set by judgement. What is written ??? is no slip. A wrong result or score is likelier than any wrong action, because
# some edit of a legal game can give almost any score.
COSTS = {
    Slip.ILLEGIBLE: 0,
    Slip.ILLEGIBLE_TURN: 2,
    Slip.WRONG_RESULT: 3,
    Slip.WRONG_SCORE: 3,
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
_INVENTED_EVENT = 2  # added for each auction, bid or sale of which the sheet shows no trace
STRETCH = 16  # words
_MOST_IN_A_STRETCH = 17


class Edit(NamedTuple):
    slip: Slip
    changes: tuple[tuple[int, Slot], ...]  # slots in ascending order, each with what it holds now
    invented_events: int = 0

    @property
    def slot(self) -> int:
        return self.changes[0][0]

    @property
    def cost(self) -> int:
        return self.base_cost + _INVENTED_EVENT * self.invented_events

    @property
    def base_cost(self) -> int:
        """Decides whether an edit is tried and listed. `cost` decides which one is made."""
        return COSTS[self.slip]

    @property
    def changes_actions(self) -> bool:
        return self.slip not in EXCUSES and self.slip not in WRONG_CLAIMS


def edit_of(slip: Slip, slot: int, now: Slot, was: Action | None = None) -> Edit:
    events = sum(_is_event(token.action) for token in now if isinstance(token, Written))
    is_on_the_sheet = slip is Slip.WRONG_SIGN or _is_event(was)
    return Edit(slip, ((slot, now),), 0 if is_on_the_sheet else events)


def _is_event(action: Action | None) -> bool:
    """People forget to write a pass far more often than something that moves a card or chips."""
    return isinstance(action, NameCard | Bid) or (isinstance(action, Sale) and action.buyer is not None)


def cost_of(edits: Sequence[Edit]) -> int:
    return sum(edit.cost for edit in edits)


def is_plausible(sheet: Sheet, edits: Sequence[Edit]) -> bool:
    """With enough edits any text becomes a game. `edits` are in the order of their slots."""
    guesses = [
        (sheet.words_before[edit.slot], edit) for edit in edits if edit.base_cost and edit.slip not in WRONG_CLAIMS
    ]
    if len(guesses) > isqrt(sheet.words_before[-1]):
        return False
    dropped = [place for place, edit in guesses if edit.slip is Slip.TOO_MANY]
    if any(later - earlier < STRETCH for earlier, later in pairwise(dropped)):
        return False
    return all(
        sum(edit.base_cost for place, edit in guesses if 0 <= place - first < STRETCH) <= _MOST_IN_A_STRETCH
        for first, _ in guesses
    )
