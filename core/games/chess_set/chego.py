"""CheGo, by Alfred Pfeiffer.
Why an action in CheGo was a fault: the reply that it allows, or the points that it leaves.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

from kifu.core.abilities import ItemisedScore, MistakeExplanations
from kifu.core.actions import PASS, Action, PlacePiece
from kifu.core.board import Board, Die, Event, Territory
from kifu.core.game import Game, Illegal, Json, lead, play_actions
from kifu.core.games.chess_set.base import (
    EMPTY,
    PIECE_NAMES,
    PIECES,
    SIDES,
    ChessSetGame,
    Position,
    empty_squares_term,
    kinds_in,
    letter_of,
    piece_name,
    score_term,
    squares_in,
    with_score,
)
from kifu.core.games.chess_set.bitboards import SQUARES, indices, names, reach
from kifu.core.messages import N_, Plural, counted, listed
from kifu.core.options import Option, choice


class CheGo(ChessSetGame, ItemisedScore[Position], MistakeExplanations[Position]):
    name: ClassVar[str] = "CheGo"
    schema: ClassVar[tuple[Option, ...]] = (PIECES, choice("Control", "majority", "sole"))

    def place(self, state: Position, piece: str, index: int) -> Position:
        if self.is_over(state):
            raise Illegal("game-over", self.ending(state))
        self.require_piece_and_room(state, piece, index)
        for side, squares in enumerate(self._owned(state)):
            if squares >> index & 1:
                owners = [state.describe(at) for at, seen in state.reaches(state.pieces[side]) if seen >> index & 1]
                reason = f"{SQUARES[index]} is not neutral: it belongs to {SIDES[side]}, through {listed(owners)}"
                raise Illegal("not-neutral", reason)
        reached = reach(letter_of(piece, state.side), index, state.occupied)
        placement = f"a {piece_name(piece, state.side)} on {SQUARES[index]}"
        if attacked := reached & state.occupied:
            victims = listed(map(state.describe, indices(attacked)))
            raise Illegal("attacks-piece", f"{placement} would reach {victims}, and a new piece may reach no piece")
        if not reached:
            raise Illegal("no-reach", f"{placement} would reach no empty square")
        return _after_captures(state.placed(piece, index))

    def pass_turn(self, state: Position) -> Position:
        return state._replace(ply=state.ply + 1, passes=state.passes + 1)

    def legal(self, state: Position) -> Sequence[Action]:
        if self.is_over(state):
            return []
        white, black = self._owned(state)
        neutral, occupied = list(indices(state.empty & ~white & ~black)), state.occupied
        actions: list[Action] = [
            PlacePiece(piece, SQUARES[index])
            for piece in kinds_in(state.hands[state.side])
            for index in neutral
            if (reached := reach(letter_of(piece, state.side), index, occupied)) and not reached & occupied
        ]
        return [*actions, PASS]

    def is_over(self, state: Position) -> bool:
        return state.passes >= 2

    def ending(self, state: Position) -> str:
        return "both sides passed"

    def scores(self, state: Position) -> tuple[float, ...]:
        return tuple(own.bit_count() + taken for own, taken in zip(self._owned(state), state.captures, strict=True))

    def itemise(self, state: Position) -> Sequence[Mapping[str, Json]]:
        owned = self._owned(state)
        return [{"empty": names(owned[side]), "captures": state.captures[side]} for side in (0, 1)]

    def board(self, state: Position) -> Board:
        owned = self._owned(state)
        terms = [
            [
                empty_squares_term(own.bit_count()),
                score_term(taken, Plural("{count} capture", "{count} captures"), N_("Captures")),
            ]
            for own, taken in zip(owned, state.captures, strict=True)
        ]
        board = super().board(state)._replace(narrator=CheGoNarrator())
        return with_score(board, [Territory(squares_in(own)) for own in owned], terms)

    def why_worse(self, state: Position, played: Sequence[Action], better: Sequence[Action]) -> str | None:
        return why_worse(self, state, played, better)

    def view(self, state: Position) -> dict[str, Json]:
        return super().view(state) | {"captures": list(state.captures), "passes": state.passes}

    def _owned(self, state: Position) -> tuple[int, int]:
        """Rule 1: each side's empty squares."""
        white, black = (_reach_counts(state, side) for side in (0, 1))
        if self.settings["Control"] == "sole":
            return white[0] & ~black[0], black[0] & ~white[0]
        ahead = behind = 0
        for ours, theirs in zip(white, black, strict=True):
            ahead |= ours & ~theirs
            behind |= theirs & ~ours
        return ahead, behind


@dataclass(frozen=True)
class CheGoNarrator:
    """Tells the captures, which a record does not write. Each is told of the side that scores it."""

    def events(self, before: Position, action: Action, after: Position) -> list[Event]:
        if isinstance(action, PlacePiece):
            deed = f"places a {PIECE_NAMES[action.piece]} on {action.square}"
        else:
            deed = "passes" if action == PASS else f"plays {action}"
        captures = [
            Event(1 - owner, f"captures {before.describe(index)}", captured=SQUARES[index])
            for owner in (0, 1)
            for index in indices(before.pieces[owner] & ~after.pieces[owner])
        ]
        return [Event(before.side, deed), *captures]

    def dice(self, turn: Sequence[tuple[Position, Action]]) -> list[Die]:
        return []


@lru_cache(maxsize=8)  # a search asks about one position once for each of its successors
def _reach_counts(state: Position, side: int) -> list[int]:
    """Item n holds the empty squares that more than n pieces reach. Eight lines and eight leaps meet on a square."""
    levels, empty = [0] * 16, state.empty
    for _, reached in state.reaches(state.pieces[side]):
        carry, level = reached & empty, 0
        while carry:
            levels[level], carry = levels[level] | carry, levels[level] & carry
            level += 1
    return levels


def _after_captures(state: Position) -> Position:
    """Rule 3."""
    empty = state.empty
    captured = sum(1 << index for index, reached in state.reaches(state.occupied) if not reached & empty)
    if not captured:
        return state
    white, black = state.pieces
    return state._replace(
        cells="".join(EMPTY if captured >> index & 1 else letter for index, letter in enumerate(state.cells)),
        pieces=(white & ~captured, black & ~captured),
        captures=(
            state.captures[0] + (black & captured).bit_count(),
            state.captures[1] + (white & captured).bit_count(),
        ),
    )


def why_worse(game: Game[Position], state: Position, played: Sequence[Action], better: Sequence[Action]) -> str | None:
    def gain(before: Position, action: Action) -> int:
        return int(lead(game, game.play(before, action), before.side) - lead(game, before, before.side))

    own, missed = gain(state, played[0]), gain(state, better[0])
    if len(played) > 1 and len(better) > 1:
        allowed, anyway = (gain(play_actions(game, state, line[:1]), line[1]) for line in (played, better))
        if allowed - anyway > max(0, missed - own):
            swing = f"which swings the score by {counted(allowed, 'point')}"
            return f"lets {SIDES[1 - state.side]} answer {played[1]}, {swing}" if allowed > 0 else None
    if missed > max(0, own):
        return f"swings the score by {counted(own, 'point')}, where {better[0]} swings it by {missed}"
    return None
