"""Finds a static evaluation for a game: its own `evaluate`, or else its score if that predicts the winner.

A score need not do so. It may stay 0 until the end, or mean little before it, as the discs do in Reversi. So a few
random games measure how often the leader goes on to win, and how large a typical lead is.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from statistics import fmean
from typing import Any, NamedTuple

from kifu.core.abilities import Dice
from kifu.core.engine.portable.graph import Rules, Shares, Value, shrink_to_even
from kifu.core.engine.win_probability import engine_spread, load_weights
from kifu.core.game import AnyGame, Outcome, score_lead

UNPROVEN_WEIGHT = 0.98  # keeps a value that is not proven away from 0 and 1
_MAX_TRIALS, _NODES_PER_TRIAL, _NODES_FOR_TRIALS = 40, 3_000, 30_000
_SAMPLED_STAGES = (0.6, 0.7, 0.8, 0.9)  # the score is read after these fractions of a random game
_MIN_PREDICTION = 0.3  # on a scale where 0 is a guess and 1 always names the winner


class Evaluation(NamedTuple):
    """A static evaluation. Make one with `from_shares` or `from_margin`."""

    value: Callable[[Any], Value]
    spread: Callable[[Any], float] | None = None  # for margins, the lead that makes the odds e to 1 in a state


def from_shares(evaluate: Callable[[Any], Sequence[float]]) -> Evaluation:
    """Returns the evaluation for a function that gives each seat's win probability, or weights in that proportion."""

    def value(state: Any) -> Value:
        weights = evaluate(state)
        total = sum(weights)
        shares = shrink_to_even(tuple(weight / (total or 1) for weight in weights), UNPROVEN_WEIGHT if total else 0)
        return Value(shares, shares[0])

    return Evaluation(value)


def from_margin(evaluate: Callable[[Any], float], spread: Callable[[Any], float]) -> Evaluation:
    """Returns the evaluation for a function that gives the first seat's expected lead, in a game without dice."""

    def value(state: Any) -> Value:
        margin = evaluate(state)
        return Value((0.5, 0.5), margin, margin=margin)  # Only the root's margin is converted to shares.

    return Evaluation(value, spread)


@lru_cache(maxsize=32)
def find_evaluation(game: AnyGame) -> Evaluation | None:
    """Returns the best evaluation that the game offers, or None if it needs playouts."""
    even = (1.0,) * game.seats
    if game.evaluate(game.start()) is not None:
        return from_shares(lambda state: game.evaluate(state) or even)
    if game.scores(game.start()) is None:
        return None
    if game.name in load_weights("spreads"):
        return _from_lead(game, lambda state: engine_spread(game.name, game.turn(state).round))
    trials = _random_games(game)
    # The sign is -1 where points are penalties.
    prediction, sign = max((_prediction(game, trials, sign), sign) for sign in (1, -1))
    if prediction < _MIN_PREDICTION:
        return None
    ends = [states[-1] for states in trials]
    spread = math.sqrt(fmean(score_lead(game, end, 0) ** 2 for end in ends)) or 1.0
    highest_score_wins = all(_final_shares(game, end) == _shares_by_score(game, end, 1) for end in ends)
    if game.seats == 2 and not isinstance(game, Dice) and highest_score_wins:
        return _from_lead(game, lambda state: spread)

    def weights(state: Any) -> list[float]:
        scores = [sign * score for score in game.scores(state) or even]
        highest = max(scores)
        return [math.exp((score - highest) / spread) for score in scores]

    return from_shares(weights)


def _from_lead(game: AnyGame, spread: Callable[[Any], float]) -> Evaluation:
    return from_margin(lambda state: score_lead(game, state, 0), spread)


def _random_games(game: AnyGame) -> list[list[Any]]:
    """Returns the states of some random games. The seed is fixed, so a game always gets the same evaluation."""
    rules, trials = Rules(game, 0), list[list[Any]]()
    while len(trials) < _MAX_TRIALS and rules.nodes < _NODES_FOR_TRIALS:
        trials.append([game.start(), *(state for *_, state in rules.random_steps(game.start(), _NODES_PER_TRIAL))])
    return trials


def _prediction(game: AnyGame, trials: Sequence[Sequence[Any]], sign: int) -> float:
    """Returns how well the leader late in a game predicts its winner, from 0 for a guess to 1."""
    hits = []
    for states in trials:
        final = _final_shares(game, states[-1])
        for stage in _SAMPLED_STAGES:
            leaders = _shares_by_score(game, states[int(stage * (len(states) - 1))], sign)
            hits.append(sum(leader * share for leader, share in zip(leaders, final, strict=True)))
    return (fmean(hits) * game.seats - 1) / (game.seats - 1)


def _final_shares(game: AnyGame, state: Any) -> Shares:
    """Returns the result of a random game. If that was cut short, the highest score wins."""
    outcome = game.outcome(state)
    return outcome.shares(game.seats) if outcome else _shares_by_score(game, state, 1)


def _shares_by_score(game: AnyGame, state: Any, sign: int) -> Shares:
    scores = [sign * score for score in game.scores(state) or (0,) * game.seats]
    return Outcome(tuple(seat for seat, score in enumerate(scores) if score == max(scores)), "").shares(game.seats)
