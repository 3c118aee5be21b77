"""Picks the turning points of a reviewed game: the few decisions from which a player can learn the most.

A beginner's game has more marked decisions than anybody reads. Many come when the game is as good as decided, and many
are one oversight that is repeated move after move. So drops are weighted, and each oversight is reported only once.
"""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from kifu.core.actions import Action
from kifu.core.engine.review import Comparison, DecisionReview, RollReview
from kifu.core.game import AnyGame

_COUNT = 3
_OPEN_GAME = 0.2, 0.8  # the part of a drop that lies between these winning chances counts twice
_OVERSIGHT_ROUNDS = 4  # the same square is the same oversight for this many rounds


class TurningPoint(NamedTuple):
    """One decision, with the lines that the engine expects after it and after the better action."""

    index_in_game: int  # of its action, from 0
    review: DecisionReview
    played_line: tuple[Action, ...]

    @property
    def better_line(self) -> tuple[Action, ...]:
        return self.review.before.line


def find_turning_points(
    game: AnyGame,
    states: Sequence[Any],
    reviews: Sequence[DecisionReview | RollReview],
    comparisons: Sequence[Comparison],
    seats: Collection[int],
) -> list[TurningPoint]:
    """Returns up to three marked decisions of these seats, in order of play."""
    candidates = [
        TurningPoint(index, review, comparisons[index].after.line)
        for index, review in enumerate(reviews)
        if isinstance(review, DecisionReview) and review.glyph and review.seat in seats
    ]
    chosen: list[TurningPoint] = []
    for candidate in sorted(candidates, key=_importance, reverse=True):
        if len(chosen) < _COUNT and not any(_is_same_oversight(game, states, candidate, other) for other in chosen):
            chosen.append(candidate)
    return sorted(chosen, key=lambda point: point.index_in_game)


def _importance(point: TurningPoint) -> float:
    review, (low, high) = point.review, _OPEN_GAME
    while_open = min(review.before.shares[review.seat], high) - max(review.after.shares[review.seat], low)
    return review.drop + max(0.0, while_open)


def _is_same_oversight(game: AnyGame, states: Sequence[Any], first: TurningPoint, second: TurningPoint) -> bool:
    """Returns whether two decisions belong to one turn, or miss the same better action or the same reply."""
    turn, other_turn = (game.turn(states[point.index_in_game]) for point in (first, second))
    if (turn.round, turn.mover, turn.seat) == (other_turn.round, other_turn.mover, other_turn.seat):
        return True
    is_near = abs(turn.round - other_turn.round) <= _OVERSIGHT_ROUNDS
    return is_near and not _overlooked(first).isdisjoint(_overlooked(second))


def _overlooked(point: TurningPoint) -> set[object]:
    """Returns the squares of the better action and of the expected reply. An action without one stands for itself."""
    better = point.review.best
    return {better.squares or better, *(reply.squares for reply in point.played_line[1:2] if reply.squares)}
