"""A record's main line as a row of slots, which edits fill, change or empty."""

from itertools import accumulate
from typing import Any, NamedTuple

from kifu.core.abilities import ImpliedSkips
from kifu.core.actions import SKIP, Action
from kifu.core.game import Illegal
from kifu.notation.record import Mark, Move
from kifu.notation.referee.checked import Checked
from kifu.notation.referee.walker import in_step
from kifu.notation.syntax.grammar import is_illegible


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

    def __init__(self, checked: Checked, winners: tuple[int, ...], *, any_winner: bool) -> None:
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
        return state if turn.seat is None or in_step(mark.text, turn) else None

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
