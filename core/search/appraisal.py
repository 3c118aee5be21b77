"""What the engine makes of any one position: a decision, a roll that is due, or the end."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from kifu.core.abilities import Dice
from kifu.core.actions import Action
from kifu.core.game import AnyGame
from kifu.core.search.budget import Budget, Limits
from kifu.core.search.lines import rank
from kifu.core.search.registry import searcher_for
from kifu.core.search.scales import Scale, on_scale
from kifu.core.search.searcher import Analysis

USUAL_LINES = 3
USUAL_BUDGET = Budget(seconds=3)


class Chance(NamedTuple):
    roll: Action
    odds: float
    shares: tuple[float, ...]  # after it


class Appraisal(NamedTuple):
    shares: tuple[float, ...]
    margin: float | None = None
    exact: bool = False
    lines: Sequence[Analysis] = ()  # at a decision, best first
    losses: Mapping[Action, float] = {}  # at a decision in a game of points, how far each action is behind the best
    rolls: Sequence[Chance] = ()  # at a roll, the best for the seat that rolls first
    nodes: int = 0


def appraise(game: AnyGame, state: Any, count: int, budget: Budget, scale: Scale) -> Iterator[Appraisal]:
    """Ever better ones, with up to `count` lines. The first always comes."""
    if outcome := game.outcome(state):
        scores = None if isinstance(game, Dice) or game.seats != 2 else game.scores(state)
        yield Appraisal(outcome.shares(game.seats), scores[0] - scores[1] if scores else None, exact=True)
    elif game.turn(state).dice:
        yield before_roll(game, state, scale)
    else:
        for ranking in rank(game, searcher_for(game), state, count, Limits(budget)):
            lines = [on_scale(game, state, found, scale) for found in ranking.lines]
            best = lines[0]
            yield Appraisal(best.shares, best.margin, ranking.is_proven, lines, ranking.losses, nodes=ranking.nodes)


def before_roll(game: AnyGame, state: Any, scale: Scale) -> Appraisal:
    assert isinstance(game, Dice)
    rolls, roller = [], game.turn(state).seat or 0
    for roll, odds in game.odds(state):
        glance = Analysis((roll,), searcher_for(game).assess(game.play(state, roll)), None, False, 1, 1)
        rolls.append(Chance(roll, odds, on_scale(game, state, glance, scale).shares))
    average = tuple(sum(each.odds * each.shares[seat] for each in rolls) for seat in range(game.seats))
    return Appraisal(average, rolls=sorted(rolls, key=lambda each: each.shares[roller], reverse=True))
