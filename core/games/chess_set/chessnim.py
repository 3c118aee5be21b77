"""ChessNim, by Alfred Pfeiffer. Each placement must reduce the number of free squares, and the last one wins."""

import random
from collections.abc import Sequence
from functools import lru_cache
from typing import ClassVar

from kifu.core.actions import Action, PlacePiece
from kifu.core.board import Board
from kifu.core.game import Illegal, Json, Outcome
from kifu.core.games.chess_set.base import (
    PIECES,
    SIDE_TERMS,
    ChessSetGame,
    Position,
    kinds_in,
    letter_of,
    placement_message,
    without_piece,
)
from kifu.core.games.chess_set.bitboards import ALL, SQUARES, indices, names, reach, squares_in
from kifu.core.messages import N_, Message, Plural
from kifu.core.options import Option


@lru_cache(maxsize=64)
def free_squares(state: Position) -> int:
    """Returns the empty squares that no piece attacks."""
    return _free_with_blockers(state, state.occupied)


def _free_with_blockers(state: Position, occupied: int) -> int:
    """Returns the squares that would be free if the squares in `occupied` blocked the pieces' lines."""
    free = ALL ^ occupied
    for index in indices(state.occupied):
        free &= ~reach(state.cells[index], index, occupied)
    return free


class ChessNim(ChessSetGame):
    name: ClassVar[str] = "ChessNim"
    aliases: ClassVar[tuple[str, ...]] = ("チェスニム",)
    schema: ClassVar[tuple[Option, ...]] = (PIECES,)

    def place(self, state: Position, piece: str, index: int) -> Position:
        self.require_piece_and_room(state, piece, index)
        after = state.placed(piece, index)
        before, left = free_squares(state).bit_count(), free_squares(after).bit_count()
        if left >= before:
            text = Plural(
                "A {piece} on {square} would leave {count} free square, but it must leave fewer than {before}.",
                "A {piece} on {square} would leave {count} free squares, but it must leave fewer than {before}.",
            )
            raise Illegal("no-progress", placement_message(text, piece, state.side, index, count=left, before=before))
        return after

    def pass_turn(self, state: Position) -> Position:
        text = N_("Nobody passes in ChessNim, so {player} must place a piece.")
        raise Illegal("cannot-pass", Message(text, player=SIDE_TERMS[state.side]))

    def legal(self, state: Position) -> Sequence[Action]:
        free, occupied = free_squares(state), state.occupied
        # A piece on an attacked square may block a line and so free other squares, whatever its kind.
        # A piece on a free square blocks nothing, so it is always legal.
        blocked = {index: _free_with_blockers(state, occupied | 1 << index) for index in indices(state.empty & ~free)}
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

    def end_reason(self, state: Position) -> Message:
        if free_squares(state):
            return Message(N_("{player} has no piece left."), player=SIDE_TERMS[state.side])
        return Message(N_("No square is free."))

    def outcome(self, state: Position) -> Outcome | None:
        return Outcome((1 - state.side,), self.end_reason(state)) if self.is_over(state) else None

    def playout(self, state: Position, rng: random.Random) -> Sequence[int] | None:
        """Places pieces on free squares only. That is always legal, and it opens no line that was blocked."""
        if type(self) is not ChessNim:  # A variant may have other rules.
            return None
        free, occupied, hands, side = free_squares(state), state.occupied, list(state.hands), state.side
        while free and hands[side]:
            piece, index = rng.choice(kinds_in(hands[side])), rng.choice(list(indices(free)))
            hands[side] = without_piece(hands[side], piece)
            occupied |= 1 << index
            free &= ~(occupied | reach(letter_of(piece, side), index, occupied))
            side = 1 - side
        return (1 - side,)

    def board(self, state: Position) -> Board:
        return super().board(state)._replace(free=squares_in(free_squares(state)))

    def view(self, state: Position) -> dict[str, Json]:
        return super().view(state) | {"free": names(free_squares(state))}
