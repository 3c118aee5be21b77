"""Whose winning chances are meant: those between fallible players, or between engines."""

from enum import StrEnum
from typing import Any

from kifu.core.game import AnyGame
from kifu.core.search.fitted import human_spread, human_trust
from kifu.core.search.searcher import Analysis, two_shares

_LEAST_FOR_A_WIN = 0.6  # so that a proven win that is thrown away is always a fault, however narrow it was


class Scale(StrEnum):
    HUMAN = "human"
    ENGINE = "engine"


def on_scale(game: AnyGame, state: Any, analysis: Analysis, scale: Scale) -> Analysis:
    """The analysis of a decision in `state`, with its shares on that scale. A searcher's own are the engine's."""
    if scale is Scale.ENGINE:
        return analysis
    spread = human_spread(game.name, game.turn(state).round)
    if spread is None or analysis.margin is None:
        weights = [share ** human_trust(game.name) for share in analysis.shares]
        return analysis._replace(shares=tuple(weight / sum(weights) for weight in weights))
    first, _ = two_shares(analysis.margin, spread)
    if analysis.shares[0] == 1:
        first = max(first, _LEAST_FOR_A_WIN)
    elif analysis.shares[0] == 0:
        first = min(first, 1 - _LEAST_FOR_A_WIN)
    return analysis._replace(shares=(first, 1 - first))
