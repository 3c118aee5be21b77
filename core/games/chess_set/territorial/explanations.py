"""Explains in a sentence why one Territorial placement is worse than another.

A placement *cuts* squares of the other side if they stop counting double, and *joins* squares of its own side if they
begin to count double.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from kifu.core.abilities import format_line
from kifu.core.actions import Action, PlacePiece
from kifu.core.game import Game, Illegal
from kifu.core.games.chess_set.base import PIECE_TERMS, SIDE_TERMS, Position, letter_of
from kifu.core.games.chess_set.bitboards import Grid
from kifu.core.games.chess_set.territorial.rules import TerritoryBits
from kifu.core.messages import N_, Message, Plural

_MIN_SQUARES = 2  # A difference of one square is not worth a sentence, so these texts need no singular.
_HORIZON = 6  # placements that a reader can follow

_ALLOWS_CUT = N_("It lets {player} cut the doubled regions at {square}: {count} squares are no longer doubled.")
_ALLOWS_CUT_OF_PIECE = N_(
    "It lets {player} cut the {piece}'s region at {square}: {count} squares are no longer doubled."
)
_MISSES_CUT = N_(
    "It misses a cut of the doubled regions with {better}: {count} of {player}'s squares would no longer be doubled."
)
_MISSES_CUT_OF_PIECE = N_(
    "It misses a cut of the {piece}'s region with {better}: {count} of {player}'s squares would no longer be doubled."
)
_ALLOWS_LATER_CUT = N_(
    "It opens the way to a cut: at the end of {line}, {count} of {player}'s squares are no longer doubled."
)
_MISSES_LATER_CUT = N_(
    "It misses the way to a cut: at the end of {line}, {count} of {player}'s squares are no longer doubled."
)
_LEAVES_DOUBLED = Plural(
    "It leaves {player} with {count} doubled square after {line}, against {better_count} after {better_line}.",
    "It leaves {player} with {count} doubled squares after {line}, against {better_count} after {better_line}.",
)
_LEAVES_SQUARES = Plural(
    "It leaves {player} with {count} square after {line}, against {better_count} after {better_line}.",
    "It leaves {player} with {count} squares after {line}, against {better_count} after {better_line}.",
)


class Reason(NamedTuple):
    points: float  # how much of the loss it explains
    text: Message


class Explainer(NamedTuple):
    """Implements the ability `MistakeExplanations`. Each private generator yields one kind of reason."""

    game: Game[Position]
    territory: Callable[[Position, int], TerritoryBits]
    grid: Grid
    doubling: str  # the letters of the pieces that double their region

    def why_worse(self, state: Position, played: Sequence[Action], better: Sequence[Action]) -> Message | None:
        """Returns the strongest reason of the first group that has one. Immediate effects teach most, so they lead."""
        for reasons in (
            [*self._allowed_reply(state, played, better), *self._missed_chance(state, played[0], better[0])],
            self._wasted_piece(state, played[0], better[0]),
            self._later_cuts(state, played, better),
            self._territory_gaps(state, played, better),
            self._square_left_open(state, played, better[0]),
        ):
            if best := max(reasons, key=lambda reason: reason.points, default=None):
                return best.text
        return None

    def _allowed_reply(self, state: Position, played: Sequence[Action], better: Sequence[Action]) -> Iterator[Reason]:
        """Yields what the expected reply cuts or joins, beyond what a reply would after the better action."""
        if len(played) < 2 or not isinstance(reply := played[1], PlacePiece):
            return
        side, opponent = state.side, SIDE_TERMS[1 - state.side]
        now, instead = self.game.play(state, played[0]), self.game.play(state, better[0])
        cut, joined = self._cut_and_joined(now, reply)
        unavoidable = [self._cut_and_joined(instead, answer) for answer in (reply, *better[1:2])]
        avoidable = cut.bit_count() - max(squares.bit_count() for squares, _ in unavoidable)
        if avoidable >= _MIN_SQUARES:
            piece = self._doubling_piece(now, side, cut)
            text = _ALLOWS_CUT_OF_PIECE if piece else _ALLOWS_CUT
            yield Reason(
                avoidable, Message(text, player=opponent, piece=piece, square=reply.square, count=cut.bit_count())
            )
        avoidable = joined.bit_count() - max(squares.bit_count() for _, squares in unavoidable)
        if avoidable >= _MIN_SQUARES:
            text = N_("It lets {player} play {reply}: {count} of {player}'s squares become doubled.")
            yield Reason(avoidable, Message(text, player=opponent, reply=reply, count=joined.bit_count()))

    def _missed_chance(self, state: Position, played: Action, better: Action) -> Iterator[Reason]:
        """Yields what the better action would have cut or joined."""
        opponent = 1 - state.side
        cut, joined = self._cut_and_joined(state, better)
        cut_anyway, joined_anyway = self._cut_and_joined(state, played)
        missed = cut.bit_count() - cut_anyway.bit_count()
        if missed >= _MIN_SQUARES:
            piece = self._doubling_piece(state, opponent, cut)
            text = _MISSES_CUT_OF_PIECE if piece else _MISSES_CUT
            message = Message(text, piece=piece, better=better, count=cut.bit_count(), player=SIDE_TERMS[opponent])
            yield Reason(missed, message)
        missed = joined.bit_count() - joined_anyway.bit_count()
        if missed >= _MIN_SQUARES:
            text = N_("It misses {better}: {count} of {player}'s squares would become doubled.")
            yield Reason(missed, Message(text, better=better, count=joined.bit_count(), player=SIDE_TERMS[state.side]))

    def _wasted_piece(self, state: Position, played: Action, better: Action) -> Iterator[Reason]:
        """Yields a reason if the square was right but the piece was wrong, or if the queen was placed too soon."""
        if not (isinstance(played, PlacePiece) and isinstance(better, PlacePiece)) or played.piece == better.piece:
            return
        if played.square == better.square:
            text = N_("It spends a {piece} on {square}, where a {other} can go.")
            piece, other = PIECE_TERMS[played.piece], PIECE_TERMS[better.piece]
            yield Reason(0, Message(text, piece=piece, square=played.square, other=other))
        elif played.piece == "Q" and "Q" in self.doubling:
            after = self.game.play(state, played)
            gain = self._count_doubled(after, state.side) - self._count_doubled(state, state.side)
            plural = Plural(
                "It spends the queen for {count} more doubled square, but {better} keeps it in hand.",
                "It spends the queen for {count} more doubled squares, but {better} keeps it in hand.",
            )
            yield Reason(0, Message(plural, count=gain, better=better))

    def _later_cuts(self, state: Position, played: Sequence[Action], better: Sequence[Action]) -> Iterator[Reason]:
        """Yields a cut that comes later in one line, and has no equal in the other."""
        for side, line, other, text in (
            (state.side, played, better, _ALLOWS_LATER_CUT),
            (1 - state.side, better, played, _MISSES_LATER_CUT),
        ):
            size, length = self._worst_cut(state, line, side)
            avoidable = size - self._worst_cut(state, other, side)[0]
            if avoidable > _MIN_SQUARES:
                yield Reason(
                    avoidable, Message(text, line=format_line(line[:length]), count=size, player=SIDE_TERMS[side])
                )

    def _worst_cut(self, state: Position, line: Sequence[Action], side: int) -> tuple[int, int]:
        """Returns the most squares that one placement cuts from a side, and the length of the line up to it."""
        steps = zip(accumulate(line, self.game.play, initial=state), line[:_HORIZON], strict=False)
        cuts = [
            (self._cut_and_joined(before, action)[0].bit_count(), length)
            for length, (before, action) in enumerate(steps, 1)
            if before.side != side
        ]
        return max(cuts, key=lambda cut: cut[0], default=(0, 0))

    def _square_left_open(self, state: Position, played: Sequence[Action], better: Action) -> Iterator[Reason]:
        if len(played) > 1 and better.squares and played[1].squares == better.squares:
            text = N_("It leaves {square} to {player}, who takes it with {reply}.")
            yield Reason(0, Message(text, square=better.squares[0], player=SIDE_TERMS[1 - state.side], reply=played[1]))

    def _territory_gaps(self, state: Position, played: Sequence[Action], better: Sequence[Action]) -> Iterator[Reason]:
        """Yields the differences between the lines after equally many placements. A shorter line weighs more."""
        ends, others = (list(accumulate(line[:_HORIZON], self.game.play, initial=state)) for line in (played, better))
        for length in range(1, min(len(ends), len(others))):
            end, other = ends[length], others[length]
            if self._lead(other, state.side) <= self._lead(end, state.side):
                continue
            lines = {"line": format_line(played[:length]), "better_line": format_line(better[:length])}
            for side, sign in ((state.side, 1), (1 - state.side, -1)):
                for count, text in ((self._count_owned, _LEAVES_SQUARES), (self._count_doubled, _LEAVES_DOUBLED)):
                    has, would_have = count(end, side), count(other, side)
                    if (gap := sign * (would_have - has)) >= _MIN_SQUARES:
                        message = Message(text, player=SIDE_TERMS[side], count=has, better_count=would_have, **lines)
                        yield Reason(gap - length / 2, message)

    def _cut_and_joined(self, state: Position, action: Action) -> tuple[int, int]:
        """Returns the squares that an action cuts and those that it joins, among those that keep their owner."""
        try:
            after = self.game.play(state, action)
        except Illegal:
            return 0, 0
        theirs, theirs_after = self.territory(state, 1 - state.side), self.territory(after, 1 - state.side)
        ours, ours_after = self.territory(state, state.side), self.territory(after, state.side)
        cut = theirs.doubled & ~theirs_after.doubled & _squares(theirs_after)
        return cut, ours_after.doubled & ~ours.doubled & _squares(ours)

    def _doubling_piece(self, state: Position, side: int, squares: int) -> Message | None:
        """Returns the term for the king or queen whose region holds all the squares, or None if neither does."""
        doubled = self.territory(state, side).doubled
        for piece in self.doubling:
            index = state.cells.find(letter_of(piece, side))
            if index >= 0 and not squares & ~self.grid.flood(1 << index & doubled, doubled):
                return PIECE_TERMS[piece]
        return None

    def _count_doubled(self, state: Position, side: int) -> int:
        return self.territory(state, side).doubled.bit_count()

    def _count_owned(self, state: Position, side: int) -> int:
        return _squares(self.territory(state, side)).bit_count()

    def _lead(self, state: Position, side: int) -> int:
        return self.territory(state, side).points - self.territory(state, 1 - side).points


def _squares(territory: TerritoryBits) -> int:
    return territory.pieces | territory.empty
