"""ChessNim, by Alfred Pfeiffer."""

from collections.abc import Sequence
from typing import ClassVar

from kifu.core.actions import Action, PlacePiece
from kifu.core.game import Illegal, Json, Outcome
from kifu.core.games.chess_set.base import PIECES, SIDES, ChessSetGame, Position, kinds_in, piece_name
from kifu.core.games.chess_set.bitboards import SQUARES, indices, names
from kifu.core.options import Option
from kifu.core.words import counted


def free_squares(state: Position) -> int:
    free = state.empty
    for _, reached in state.reaches(state.occupied):
        free &= ~reached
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
        before = free_squares(state).bit_count()
        return [
            PlacePiece(piece, SQUARES[index])
            for piece in kinds_in(state.hands[state.side])
            for index in indices(state.empty)
            if free_squares(state.placed(piece, index)).bit_count() < before
        ]

    def is_over(self, state: Position) -> bool:
        # A piece on a free square blocks no line, so that placement is always legal.
        return not (state.hands[state.side] and free_squares(state))

    def ending(self, state: Position) -> str:
        return f"{SIDES[state.side]} has no piece left" if free_squares(state) else "no square is free"

    def outcome(self, state: Position) -> Outcome | None:
        return Outcome((1 - state.side,), self.ending(state)) if self.is_over(state) else None

    def scores(self, state: Position) -> None:
        return None

    def view(self, state: Position) -> dict[str, Json]:
        return super().view(state) | {"free": names(free_squares(state))}
