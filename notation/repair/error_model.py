"""The error model: a scoresheet as a row of cells, the edits that change those cells, and what each edit costs."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from itertools import accumulate, pairwise
from math import isqrt
from typing import Any, NamedTuple

from kifu.core.abilities import ImpliedSkips, after_implied_skip, try_written_action
from kifu.core.actions import SKIP, Action, Bid, NameCard, Sale
from kifu.notation.record import Mark, Move
from kifu.notation.syntax.grammar import is_illegible
from kifu.notation.validate.game import ValidatedGame
from kifu.notation.validate.moves import is_in_step


class EditKind(StrEnum):
    """The mistake that an edit corrects. The values appear in the JSON output."""

    ILLEGIBLE = "illegible"  # ??? stands for one action.
    ILLEGIBLE_TURN = "illegible-turn"  # ??? stands for a turn, or for the rest of one.
    WRONG_CHARACTER = "wrong-sign"  # One digit or letter is wrong, missing, extra or swapped with the next.
    DUPLICATE = "twice"  # An action was written twice.
    SWAPPED = "swapped"  # Two neighbouring actions changed places.
    MISSING_ACTION = "left-out"
    WRONG_ACTION = "misread"
    MISSING_TURN = "turn-left-out"
    EXTRA_WORD = "too-many"  # A word stands for nothing that was played.
    MISSING_END_OF_TURN = "rest-left-out"
    WRONG_RESULT = "wrong-result"
    WRONG_SCORE = "wrong-score"
    WRONG_MARK = "wrong-mark"  # One round number or bar is wrong.
    WRONG_MARKS = "wrong-marks"  # All the round numbers, or all the bars, are wrong from here on.
    RESIGNED = "resigned"  # The game has a result although it is not over.


# These change no action. The result or the score is corrected to what the actions give.
CLAIM_KINDS = (EditKind.WRONG_RESULT, EditKind.WRONG_SCORE)
# These change nothing in the record. They accept something for which the validator gives only a warning.
WARNING_KINDS = (EditKind.WRONG_MARK, EditKind.WRONG_MARKS, EditKind.RESIGNED)

# A likelier mistake costs less. The costs are set by judgement, and not fitted to real scoresheets. Filling in ??? is
# free. A wrong result or score is cheaper than any wrong action, because some edit can give almost any score.
COSTS = {
    EditKind.ILLEGIBLE: 0,
    EditKind.ILLEGIBLE_TURN: 2,
    EditKind.WRONG_RESULT: 3,
    EditKind.WRONG_SCORE: 3,
    EditKind.WRONG_CHARACTER: 4,
    EditKind.DUPLICATE: 4,
    EditKind.SWAPPED: 5,
    EditKind.MISSING_ACTION: 5,
    EditKind.WRONG_MARK: 5,
    EditKind.WRONG_ACTION: 6,
    EditKind.MISSING_TURN: 7,
    EditKind.EXTRA_WORD: 7,
    EditKind.MISSING_END_OF_TURN: 8,
    EditKind.WRONG_MARKS: 8,
    EditKind.RESIGNED: 8,
}
MAX_EDIT_COST = max(COSTS.values())
# This is added for each auction, bid or sale that an edit invents. People forget to write a pass far more often than
# something that moves a card or chips.
_INVENTED_TRADE_COST = 2
WINDOW = 16  # Edits that are fewer words apart than this count as close together.
_MAX_COST_IN_WINDOW = 17


class Word(NamedTuple):
    """A written action. `action` is None if the text is no action, and `move` is None if an edit inserted the word."""

    text: str
    action: Action | None
    move: Move | None = None

    @classmethod
    def from_action(cls, action: Action) -> "Word":
        return cls(str(action), action)


class Claims(NamedTuple):
    """What the record claims about its last position."""

    winners: tuple[int, ...]
    scores: tuple[float, ...] | None
    may_end_early: bool
    any_winner: bool = False  # The written result is not trusted, but the game must be over.


Token = Word | Mark | Claims
Cell = tuple[Token, ...]


class Scoresheet:
    """A record's main line as a list of cells, and the rules for playing through them.

    Each odd cell holds one token, and the last of these is the `Claims`. Each even cell is the empty gap before a
    token. So an insertion, a deletion and a substitution all just replace a cell's contents, and no index ever moves.
    """

    def __init__(self, validated: ValidatedGame, winners: tuple[int, ...], *, any_winner: bool) -> None:
        assert validated.game is not None
        header, record = validated.header, validated.record
        self.game = game = validated.game
        self.start = header.start
        self.has_end = record.closing is not None or record.is_known_whole
        tokens: list[Token] = []
        for move in record.main.moves:
            tokens += move.marks
            tokens.append(Word(move.word, None if is_illegible(move.word) else game.parse(move.word), move))
        tokens += record.main.marks
        tokens.append(Claims(winners, header.claimed_scores, header.termination is not None, any_winner))
        self.cells: list[Cell] = [cell for token in tokens for cell in ((), (token,))]
        self.last_index = len(self.cells) - 1
        is_word = (any(isinstance(token, Word) for token in cell) for cell in self.cells)
        self.words_before = list(accumulate(is_word, initial=0))  # by index; the last item is the total

    def token_at(self, index: int) -> Token:
        """Returns the token in this cell, or the next token if the cell is a gap."""
        return self.cells[index | 1][0]

    def is_implied(self, state: Any, action: Action) -> bool:
        """Returns True if a record need not write this action."""
        return action == SKIP and isinstance(self.game, ImpliedSkips) and self.game.implies_skip(state, None)

    def play_cell(self, state: Any, cell: Cell) -> Any:
        """Returns the state after the cell, or None if the cell does not fit this state."""
        for token in cell:
            if isinstance(token, Word):
                state = try_written_action(self.game, state, token.action)
            elif isinstance(token, Mark):
                state = self._play_mark(state, token)
            elif not self._claims_hold(state, token):
                return None
            if state is None:
                return None
        return state

    def final_state(self, state: Any, claims: Claims) -> Any:
        """Plays the skip that ends the game, which a record with a result may leave unwritten."""
        if claims.winners and self.game.outcome(skipped := after_implied_skip(self.game, state)):
            return skipped
        return state

    def _play_mark(self, state: Any, mark: Mark) -> Any:
        """Checks a round number or a bar. They are evidence, since they show where a turn begins."""
        turn = self.game.turn(state)
        if not turn.opens:
            skipped = after_implied_skip(self.game, state)
            if (next_turn := self.game.turn(skipped)).opens or next_turn.seat is None:
                state, turn = skipped, next_turn
            elif mark.text.isdigit():
                return None
        return state if turn.seat is None or is_in_step(mark.text, turn) else None

    def _claims_hold(self, state: Any, claims: Claims) -> bool:
        state = self.final_state(state, claims)
        if claims.scores and self.game.scores(state) not in (None, claims.scores):
            return False
        if not claims.winners:
            return True
        outcome = self.game.outcome(state)
        if claims.any_winner:
            return outcome is not None
        return outcome.winners == claims.winners if outcome else claims.may_end_early


class Edit(NamedTuple):
    """The correction of one mistake."""

    kind: EditKind
    changes: tuple[tuple[int, Cell], ...]  # ascending indexes, each with the cell's new contents
    invented_trades: int = 0

    @property
    def first_index(self) -> int:
        return self.changes[0][0]

    @property
    def cost(self) -> int:
        """The full cost, which decides which edit is made."""
        return self.base_cost + _INVENTED_TRADE_COST * self.invented_trades

    @property
    def base_cost(self) -> int:
        """The cost of the edit's kind, which decides whether it is tried and listed as an alternative."""
        return COSTS[self.kind]

    @property
    def changes_actions(self) -> bool:
        return self.kind not in WARNING_KINDS and self.kind not in CLAIM_KINDS


def make_edit(kind: EditKind, index: int, contents: Cell, replaced: Action | None = None) -> Edit:
    """Returns an edit of one cell. A trade is not counted as invented if the scoresheet shows a trace of it."""
    trades = sum(_is_trade(token.action) for token in contents if isinstance(token, Word))
    has_trace = kind is EditKind.WRONG_CHARACTER or _is_trade(replaced)
    return Edit(kind, ((index, contents),), 0 if has_trace else trades)


def _is_trade(action: Action | None) -> bool:
    return isinstance(action, NameCard | Bid) or (isinstance(action, Sale) and action.buyer is not None)


def total_cost(edits: Iterable[Edit]) -> int:
    return sum(edit.cost for edit in edits)


def sort_edits(edits: Iterable[Edit]) -> tuple[Edit, ...]:
    return tuple(sorted(edits, key=lambda edit: edit.first_index))


def is_plausible(sheet: Scoresheet, edits: Sequence[Edit]) -> bool:
    """Returns False if the sorted edits are too many or too dense, because enough edits turn any text into a game.

    There may be at most as many edits as the square root of the number of words. No window may hold two extra words or
    cost more than the limit. Filled-in ??? and corrected claims do not count.
    """
    placed = [
        (sheet.words_before[edit.first_index], edit)
        for edit in edits
        if edit.base_cost and edit.kind not in CLAIM_KINDS
    ]
    if len(placed) > isqrt(sheet.words_before[-1]):
        return False
    deletions = [place for place, edit in placed if edit.kind is EditKind.EXTRA_WORD]
    if any(later - earlier < WINDOW for earlier, later in pairwise(deletions)):
        return False
    return all(
        sum(edit.base_cost for place, edit in placed if 0 <= place - start < WINDOW) <= _MAX_COST_IN_WINDOW
        for start, _edit in placed
    )
