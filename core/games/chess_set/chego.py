"""CheGo, by Alfred Pfeiffer. Pieces go on neutral squares, and each side scores the empty squares that it controls."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

from kifu.core.abilities import MistakeExplanations, ScoreBreakdown
from kifu.core.actions import PASS, Action, PlacePiece
from kifu.core.board import Board, Die, Event, Territory
from kifu.core.game import Illegal, Json, score_lead
from kifu.core.games.chess_set.base import (
    COLOURED_PIECE_TERMS,
    EMPTY,
    PIECE_TERMS,
    PIECES,
    SIDE_TERMS,
    ChessSetGame,
    Position,
    empty_squares_term,
    kinds_in,
    letter_of,
    placement_message,
    score_term,
    with_score,
)
from kifu.core.games.chess_set.bitboards import SQUARES, indices, names, reach, squares_in
from kifu.core.messages import N_, ListOf, Message, Plural, Seat
from kifu.core.options import Option, choice


class CheGo(ChessSetGame, ScoreBreakdown[Position], MistakeExplanations[Position]):
    name: ClassVar[str] = "CheGo"
    aliases: ClassVar[tuple[str, ...]] = ("チェゴ",)
    schema: ClassVar[tuple[Option, ...]] = (PIECES, choice("Control", "majority", "sole"))

    def place(self, state: Position, piece: str, index: int) -> Position:
        if self.is_over(state):
            raise Illegal("game-over", self.end_reason(state))
        self.require_piece_and_room(state, piece, index)
        for side, squares in enumerate(self._owned_squares(state)):
            if squares >> index & 1:
                sources = [SQUARES[at] for at, reached in state.reaches(state.pieces[side]) if reached >> index & 1]
                text = N_("{square} is not neutral. It belongs to {player}, who reaches it from {sources}.")
                reason = Message(text, square=SQUARES[index], player=SIDE_TERMS[side], sources=ListOf(sources))
                raise Illegal("not-neutral", reason)
        reached = reach(letter_of(piece, state.side), index, state.occupied)
        if attacked := squares_in(reached & state.occupied):
            plural = Plural(
                "A {piece} on {square} would reach the piece on {targets}. A new piece may not reach any piece.",
                "A {piece} on {square} would reach the pieces on {targets}. A new piece may not reach any piece.",
            )
            reason = placement_message(plural, piece, state.side, index, count=len(attacked), targets=ListOf(attacked))
            raise Illegal("attacks-piece", reason)
        if not reached:
            text = N_("A {piece} on {square} would reach no empty square.")
            raise Illegal("no-reach", placement_message(text, piece, state.side, index))
        return _after_captures(state.placed(piece, index))

    def pass_turn(self, state: Position) -> Position:
        return state._replace(ply=state.ply + 1, passes=state.passes + 1)

    def legal(self, state: Position) -> Sequence[Action]:
        if self.is_over(state):
            return []
        white, black = self._owned_squares(state)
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

    def end_reason(self, state: Position) -> Message:
        return Message(N_("Both sides passed."))

    def scores(self, state: Position) -> tuple[float, ...]:
        return tuple(
            own.bit_count() + captures for own, captures in zip(self._owned_squares(state), state.captures, strict=True)
        )

    def score_breakdown(self, state: Position) -> Sequence[Mapping[str, Json]]:
        owned = self._owned_squares(state)
        return [{"empty": names(owned[side]), "captures": state.captures[side]} for side in (0, 1)]

    def board(self, state: Position) -> Board:
        owned = self._owned_squares(state)
        terms = [
            [
                empty_squares_term(own.bit_count()),
                score_term(captures, Plural("{count} capture", "{count} captures"), N_("Captures")),
            ]
            for own, captures in zip(owned, state.captures, strict=True)
        ]
        board = super().board(state)._replace(narrator=CheGoNarrator())
        return with_score(board, [Territory(squares_in(own)) for own in owned], terms)

    def why_worse(self, state: Position, played: Sequence[Action], better: Sequence[Action]) -> Message | None:
        """Points out the reply that the action allows, or else the points that it misses."""
        gain, better_gain = self._swing(state, played[0]), self._swing(state, better[0])
        if len(played) > 1 and len(better) > 1:
            reply, other_reply = (self._swing(self.play(state, line[0]), line[1]) for line in (played, better))
            if reply - other_reply > max(0, better_gain - gain):
                text = Plural(
                    "It lets {player} answer {reply}, which swings the score by {count} point.",
                    "It lets {player} answer {reply}, which swings the score by {count} points.",
                )
                opponent = SIDE_TERMS[1 - state.side]
                return Message(text, player=opponent, reply=played[1], count=reply) if reply > 0 else None
        if better_gain <= max(0, gain):
            return None
        text = Plural(
            "It swings the score by {count} point, but {better} swings it by {better_count}.",
            "It swings the score by {count} points, but {better} swings it by {better_count}.",
        )
        return Message(text, count=gain, better=better[0], better_count=better_gain)

    def _swing(self, state: Position, action: Action) -> int:
        """Returns how much an action adds to the lead of the side that plays it."""
        return int(score_lead(self, self.play(state, action), state.side) - score_lead(self, state, state.side))

    def view(self, state: Position) -> dict[str, Json]:
        return super().view(state) | {"captures": list(state.captures), "passes": state.passes}

    def _owned_squares(self, state: Position) -> tuple[int, int]:
        """Returns the empty squares that each side controls."""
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
    """Describes each placement, and the captures that a record does not write."""

    def events(self, before: Position, action: Action, after: Position) -> list[Event]:
        if isinstance(action, PlacePiece):
            text = N_("{player} places a {piece} on {square}.")
            words = Message(text, player=Seat(before.side), piece=PIECE_TERMS[action.piece], square=action.square)
        else:
            words = Message(N_("{player} passes."), player=Seat(before.side))
        events = [Event(before.side, words)]
        for owner in (0, 1):
            for index in indices(before.pieces[owner] & ~after.pieces[owner]):
                text = N_("{player} captures the {piece} on {square}.")
                piece, square = COLOURED_PIECE_TERMS[before.cells[index]], SQUARES[index]
                words = Message(text, player=Seat(1 - owner), piece=piece, square=square)
                events.append(Event(1 - owner, words, captured=square))
        return events

    def dice(self, turn: Sequence[tuple[Position, Action]]) -> list[Die]:
        return []


@lru_cache(maxsize=8)  # a search asks about one position once for each of its successors
def _reach_counts(state: Position, side: int) -> list[int]:
    """Returns bitboards, of which the nth has the empty squares that more than n of a side's pieces reach.

    At most 16 pieces reach a square: 8 along lines, and 8 knights.
    """
    levels, empty = [0] * 16, state.empty
    for _, reached in state.reaches(state.pieces[side]):
        carry, level = reached & empty, 0
        while carry:
            levels[level], carry = levels[level] | carry, levels[level] & carry
            level += 1
    return levels


def _after_captures(state: Position) -> Position:
    """Removes every piece that reaches no empty square, and gives the other side a point for it."""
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
