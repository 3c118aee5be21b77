"""Whose winning chances are meant: those between fallible players, or between engines."""

from enum import StrEnum
from typing import Any

from kifu.core.game import AnyGame
from kifu.core.search.fitted import human_spread, trust
from kifu.core.search.searcher import Analysis, two_shares

_LEAST_FOR_A_WIN = 0.6  # so that a proven win that is thrown away is always a fault, however narrow it was


class Scale(StrEnum):
    HUMAN = "human"
    ENGINE = "engine"


def on_scale(game: AnyGame, state: Any, analysis: Analysis, scale: Scale) -> Analysis:
    """The analysis of a decision in `state`, with its shares on that scale."""
    if factors := trust(scale, game.name, game.seats):
        return analysis._replace(shares=_trusted(analysis.shares, *factors))
    if scale is Scale.ENGINE:
        return analysis
    spread = human_spread(game.name, game.turn(state).round)
    if spread is None or analysis.margin is None:
        return analysis
    first, _ = two_shares(analysis.margin, spread)
    if analysis.shares[0] == 1:
        first = max(first, _LEAST_FOR_A_WIN)
    elif analysis.shares[0] == 0:
        first = min(first, 1 - _LEAST_FOR_A_WIN)
    return analysis._replace(shares=(first, 1 - first))


def decidedness(shares: tuple[float, ...]) -> float:
    """From 0 where the seats are even, to 1 where one is sure to win."""
    return (max(shares) * len(shares) - 1) / (len(shares) - 1)


def _trusted(shares: tuple[float, ...], if_even: float, if_decided: float) -> tuple[float, ...]:
    factor = if_even + (if_decided - if_even) * decidedness(shares)
    weights = [share**factor for share in shares]
    return tuple(weight / sum(weights) for weight in weights)
