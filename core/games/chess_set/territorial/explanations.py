"""Why a placement was a fault: what it lets the other side cut or join, what it misses, and where it leads."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from kifu.core.abilities import in_words, spelt
from kifu.core.actions import Action, PlacePiece
from kifu.core.game import Game, Illegal
from kifu.core.games.chess_set.base import PIECE_NAMES, SIDES, Position, letter_of
from kifu.core.games.chess_set.bitboards import flood
from kifu.core.games.chess_set.territorial.rules import TerritoryBits

_LEAST = 2  # squares; one is not worth a sentence
_HORIZON = 6  # placements that a reader can follow


class Reason(NamedTuple):
    points: float  # how much of the fault it accounts for
    text: str


class Explainer:
    def __init__(
        self, game: Game[Position], territory: Callable[[Position, int], TerritoryBits], doubling: str
    ) -> None:
        self.game, self.territory, self.doubling = game, territory, doubling

    def why_worse(self, state: Position, played: Sequence[Action], better: Sequence[Action]) -> str | None:
        """What happens at once is easier to learn from than what happens later, so it comes first."""
        for reasons in (
            [*self._allowed(state, played, better), *self._missed(state, played[0], better[0])],
            self._spent(state, played[0], better[0]),
            self._later_cuts(state, played, better),
            self._in_the_end(state, played, better),
            self._left_open(state, played, better[0]),
        ):
            if best := max(reasons, default=None):
                return best.text
        return None

    def _allowed(self, state: Position, played: Sequence[Action], better: Sequence[Action]) -> Iterator[Reason]:
        """What the expected reply does, beyond what it or the other line's reply would do after the better action."""
        if len(played) < 2 or not isinstance(reply := played[1], PlacePiece):
            return
        side, rival = state.side, SIDES[1 - state.side]
        now, instead = self.game.play(state, played[0]), self.game.play(state, better[0])
        cut, joined = self._effects(now, reply)
        anyway = [self._effects(instead, answer) for answer in (reply, *better[1:2])]
        avoidable = cut.bit_count() - max(squares.bit_count() for squares, _ in anyway)
        if avoidable >= _LEAST:
            what = f"cut {self._region(now, side, cut)} at {reply.square}"
            yield Reason(avoidable, f"lets {rival} {what}: {in_words(cut.bit_count())} squares are no longer doubled")
        avoidable = joined.bit_count() - max(squares.bit_count() for _, squares in anyway)
        if avoidable >= _LEAST:
            gain = f"{in_words(joined.bit_count())} of {rival}'s squares become doubled"
            yield Reason(avoidable, f"lets {rival} play {reply}: {gain}")

    def _missed(self, state: Position, played: Action, better: Action) -> Iterator[Reason]:
        rival = 1 - state.side
        cut, joined = self._effects(state, better)
        cut_anyway, joined_anyway = self._effects(state, played)
        missed = cut.bit_count() - cut_anyway.bit_count()
        if missed >= _LEAST:
            loss = f"{in_words(cut.bit_count())} of {SIDES[rival]}'s squares would no longer be doubled"
            yield Reason(missed, f"misses a cut of {self._region(state, rival, cut)} with {better}: {loss}")
        missed = joined.bit_count() - joined_anyway.bit_count()
        if missed >= _LEAST:
            gain = f"{in_words(joined.bit_count())} of {SIDES[state.side]}'s squares would become doubled"
            yield Reason(missed, f"misses {better}: {gain}")

    def _spent(self, state: Position, played: Action, better: Action) -> Iterator[Reason]:
        """The right square with the wrong piece, or the queen too soon."""
        if not (isinstance(played, PlacePiece) and isinstance(better, PlacePiece)) or played.piece == better.piece:
            return
        if played.square == better.square:
            pieces = f"a {PIECE_NAMES[played.piece]} on {played.square}, where a {PIECE_NAMES[better.piece]} can go"
            yield Reason(0, f"spends {pieces}")
        elif played.piece == "Q" and "Q" in self.doubling:
            gain = self._doubled(self.game.play(state, played), state.side) - self._doubled(state, state.side)
            squares = f"{in_words(gain)} more doubled square{'' if gain == 1 else 's'}"
            yield Reason(0, f"spends the queen for {squares}, where {better} keeps it in hand")

    def _later_cuts(self, state: Position, played: Sequence[Action], better: Sequence[Action]) -> Iterator[Reason]:
        """A cut that one line comes to, and the other has no match for."""
        for side, line, other, opening in (
            (state.side, played, better, "opens the way to a cut"),
            (1 - state.side, better, played, "misses the way to a cut"),
        ):
            (size, length), (anyway, _) = (self._worst_cut(state, each, side) for each in (line, other))
            if size - anyway > _LEAST:
                loss = f"{in_words(size)} of {SIDES[side]}'s squares are no longer doubled"
                yield Reason(size - anyway, f"{opening}: at the end of {spelt(line[:length])}, {loss}")

    def _worst_cut(self, state: Position, line: Sequence[Action], side: int) -> tuple[int, int]:
        """The most squares that one placement cuts off from this side, and the length of the line up to there."""
        steps = zip(accumulate(line, self.game.play, initial=state), line[:_HORIZON], strict=False)
        cuts = [
            (self._effects(before, action)[0].bit_count(), length)
            for length, (before, action) in enumerate(steps, 1)
            if before.side != side
        ]
        return max(cuts, key=lambda cut: cut[0], default=(0, 0))

    def _left_open(self, state: Position, played: Sequence[Action], better: Action) -> Iterator[Reason]:
        if len(played) > 1 and better.squares and played[1].squares == better.squares:
            yield Reason(0, f"leaves {better.squares[0]} to {SIDES[1 - state.side]}, who takes it with {played[1]}")

    def _in_the_end(self, state: Position, played: Sequence[Action], better: Sequence[Action]) -> Iterator[Reason]:
        """The two lines side by side after equally many placements: the fewest that show the widest gap."""
        ends, others = (list(accumulate(line[:_HORIZON], self.game.play, initial=state)) for line in (played, better))
        for length in range(1, min(len(ends), len(others))):
            end, other = ends[length], others[length]
            if self._lead(other, state.side) <= self._lead(end, state.side):
                continue
            for side, sign in ((state.side, 1), (1 - state.side, -1)):
                for count, what in ((self._doubled, "doubled squares"), (self._owned, "squares")):
                    has, would_have = count(end, side), count(other, side)
                    if (gap := sign * (would_have - has)) >= _LEAST:
                        lines = f"after {spelt(played[:length])}, against {would_have} after {spelt(better[:length])}"
                        yield Reason(gap - length / 2, f"leaves {SIDES[side]} with {has} {what} {lines}")

    def _effects(self, state: Position, action: Action) -> tuple[int, int]:
        """Among squares that stay whose they were: the other side's that are cut off, and the mover's that join up."""
        try:
            after = self.game.play(state, action)
        except Illegal:
            return 0, 0
        theirs, theirs_after = self.territory(state, 1 - state.side), self.territory(after, 1 - state.side)
        ours, ours_after = self.territory(state, state.side), self.territory(after, state.side)
        cut = theirs.doubled & ~theirs_after.doubled & _squares(theirs_after)
        return cut, ours_after.doubled & ~ours.doubled & _squares(ours)

    def _region(self, state: Position, side: int, squares: int) -> str:
        doubled = self.territory(state, side).doubled
        for piece in self.doubling:
            index = state.cells.find(letter_of(piece, side))
            if index >= 0 and not squares & ~flood(1 << index & doubled, doubled):
                return f"the {PIECE_NAMES[piece]}'s region"
        return "the doubled regions"

    def _doubled(self, state: Position, side: int) -> int:
        return self.territory(state, side).doubled.bit_count()

    def _owned(self, state: Position, side: int) -> int:
        return _squares(self.territory(state, side)).bit_count()

    def _lead(self, state: Position, side: int) -> int:
        return self.territory(state, side).points - self.territory(state, 1 - side).points


def _squares(territory: TerritoryBits) -> int:
    return territory.pieces | territory.empty
