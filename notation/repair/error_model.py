"""A record's main line as a row of slots, which edits fill, change or empty.
The slips that people make, how unlikely each is, and which heaps of them nobody should believe.
"""

from collections.abc import Sequence
from enum import StrEnum
from itertools import accumulate, pairwise
from math import isqrt
from typing import Any, NamedTuple

from kifu.core.abilities import ImpliedSkips
from kifu.core.actions import SKIP, Action, Bid, NameCard, Sale
from kifu.core.game import Illegal
from kifu.notation.record import Mark, Move
from kifu.notation.syntax.grammar import is_illegible
from kifu.notation.validate.game import ValidatedGame
from kifu.notation.validate.moves import is_in_step


class Written(NamedTuple):
    """A word. One that an edit brings in has no `move`."""

    text: str
    action: Action | None
    move: Move | None = None

    @classmethod
    def of(cls, action: Action) -> "Written":
        return cls(str(action), action)


class Ending(NamedTuple):
    """What the record claims of its last position."""

    winners: tuple[int, ...]
    scores: tuple[float, ...] | None
    may_be_early: bool
    any_winner: bool = False  # the written result is not believed, but the game must be over


Token = Written | Mark | Ending
Slot = tuple[Token, ...]


class Sheet:
    """Odd slots hold the tokens, of which the Ending is the last. Even slots are the empty gaps before them."""

    def __init__(self, checked: ValidatedGame, winners: tuple[int, ...], *, any_winner: bool) -> None:
        assert checked.game is not None
        header, record = checked.header, checked.record
        self.game = game = checked.game
        self.start = header.start
        self.is_closed = record.closing is not None or record.is_known_whole
        self._skips = game if isinstance(game, ImpliedSkips) else None
        tokens: list[Token] = []
        for move in record.main.moves:
            tokens += move.marks
            tokens.append(Written(move.word, None if is_illegible(move.word) else game.parse(move.word), move))
        tokens += record.main.marks
        tokens.append(Ending(winners, header.claimed_scores, header.termination is not None, any_winner))
        self.slots: list[Slot] = [slot for token in tokens for slot in ((), (token,))]
        self.last = len(self.slots) - 1
        is_word = (any(isinstance(token, Written) for token in slot) for slot in self.slots)
        self.words_before = list(accumulate(is_word, initial=0))

    def token(self, slot: int) -> Token:
        """The one in this slot, or after this gap."""
        return self.slots[slot | 1][0]

    def after_skip(self, state: Any, following: Action | None = None) -> Any:
        """The state itself, unless a skip is understood here."""
        if self._skips and self._skips.implies_skip(state, following):
            return self.game.play(state, SKIP)
        return state

    def leaves_out(self, state: Any, action: Action) -> bool:
        """Whether a record need not write this action."""
        return action == SKIP and self._skips is not None and self._skips.implies_skip(state, None)

    def after(self, state: Any, slot: Slot) -> Any:
        """None if the slot does not fit here."""
        for token in slot:
            if isinstance(token, Written):
                state = self._after_word(state, token.action)
            elif isinstance(token, Mark):
                state = self._after_mark(state, token)
            elif not self._ends(state, token):
                return None
            if state is None:
                return None
        return state

    def _after_word(self, state: Any, written: Action | None) -> Any:
        if written is None:
            return None
        state = self.after_skip(state, written)
        try:
            for action in self.game.resolve(state, written):
                state = self.game.play(state, action)
        except Illegal:
            return None
        return state

    def _after_mark(self, state: Any, mark: Mark) -> Any:
        turn = self.game.turn(state)
        if not turn.opens:
            skipped = self.after_skip(state)
            if (later := self.game.turn(skipped)).opens or later.seat is None:
                state, turn = skipped, later
            elif mark.text.isdigit():
                return None
        return state if turn.seat is None or is_in_step(mark.text, turn) else None

    def final_state(self, state: Any, ending: Ending) -> Any:
        """A record that claims a result may leave out the skip that ends the game."""
        if ending.winners and self.game.outcome(skipped := self.after_skip(state)):
            return skipped
        return state

    def _ends(self, state: Any, ending: Ending) -> bool:
        game, state = self.game, self.final_state(state, ending)
        if ending.scores and game.scores(state) not in (None, ending.scores):
            return False
        if not ending.winners:
            return True
        outcome = game.outcome(state)
        if ending.any_winner:
            return outcome is not None
        return outcome.winners == ending.winners if outcome else ending.may_be_early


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
