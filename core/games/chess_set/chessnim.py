"""ChessNim, by Alfred Pfeiffer."""

from collections.abc import Sequence
from functools import lru_cache
from typing import ClassVar

from kifu.core.actions import Action, PlacePiece
from kifu.core.board import Board
from kifu.core.game import Illegal, Json, Outcome
from kifu.core.games.chess_set.base import (
    PIECES,
    SIDES,
    ChessSetGame,
    Position,
    kinds_in,
    letter_of,
    piece_name,
    squares_in,
)
from kifu.core.games.chess_set.bitboards import ALL, SQUARES, indices, names, reach
from kifu.core.messages import counted
from kifu.core.options import Option


@lru_cache(maxsize=64)
def free_squares(state: Position) -> int:
    return _free(state, state.occupied)


def _free(state: Position, occupied: int) -> int:
    free = ALL ^ occupied
    for index in indices(state.occupied):
        free &= ~reach(state.cells[index], index, occupied)
    return free


class ChessNim(ChessSetGame):
    name: ClassVar[str] = "ChessNim"
    schema: ClassVar[tuple[Option, ...]] = (PIECES,)

    def place(self, state: Position, piece: str, index: int) -> Position:
        self.require_piece_and_room(state, piece, index)
        after = state.placed(piece, index)
        before, left = free_squares(state).bit_count(), free_squares(after).bit_count()
        if left >= before:
            placement = f"a {piece_name(piece, state.side)} on {SQUARES[index]}"
            reason = f"{placement} would leave {counted(left, 'free square')}, and it must leave fewer than {before}"
            raise Illegal("no-progress", reason)
        return after

    def pass_turn(self, state: Position) -> Position:
        raise Illegal("cannot-pass", f"nobody passes in ChessNim, so {SIDES[state.side]} must place a piece")

    def legal(self, state: Position) -> Sequence[Action]:
        free, occupied = free_squares(state), state.occupied
        # What a square blocks is the same for every piece, and a free one blocks nothing.
        blocked = {index: _free(state, occupied | 1 << index) for index in indices(state.empty & ~free)}
        return [
            PlacePiece(piece, SQUARES[index])
            for piece in kinds_in(state.hands[state.side])
            for index in indices(state.empty)
            if index not in blocked
            or (blocked[index] & ~reach(letter_of(piece, state.side), index, occupied)).bit_count() < free.bit_count()
        ]

    def is_over(self, state: Position) -> bool:
        # A piece on a free square blocks no line, so that placement is always legal.
        return not (state.hands[state.side] and free_squares(state))

    def ending(self, state: Position) -> str:
        return f"{SIDES[state.side]} has no piece left" if free_squares(state) else "no square is free"

    def outcome(self, state: Position) -> Outcome | None:
        return Outcome((1 - state.side,), self.ending(state)) if self.is_over(state) else None

    def board(self, state: Position) -> Board:
        return super().board(state)._replace(free=squares_in(free_squares(state)))

    def view(self, state: Position) -> dict[str, Json]:
        return super().view(state) | {"free": names(free_squares(state))}
