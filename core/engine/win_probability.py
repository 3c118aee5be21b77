"""The numbers that benchmarks/tuning fits to self-play. They ship with the package, in kernels/weights/.
Whose winning chances are meant: those between fallible players, or between engines.
"""

import json
from enum import StrEnum
from functools import cache
from importlib import resources
from typing import Any

from kifu.core.engine.searcher import SearchResult, two_shares
from kifu.core.game import AnyGame


@cache
def fitted(name: str) -> Any:
    return json.loads(resources.files("kifu.core.engine").joinpath("weights", f"{name}.json").read_bytes())


def spread(game: str, round_number: int) -> float:
    """The lead in points that makes the odds of winning e to 1, in this round of this game."""
    return _in_round(fitted("spreads").get(game, [5.0]), round_number)


def human_spread(game: str, round_number: int) -> float | None:
    """The same between fallible players, if it has been measured."""
    by_round = fitted("human")["spreads"].get(game)
    return _in_round(by_round, round_number) if by_round else None


def trust(scale: str, game: str, seats: int) -> tuple[float, float] | None:
    """The factors on a race's log-odds, where it is even and where it is decided. Larger tables take the last ones."""
    by_seats = fitted("trust")[scale].get(game)
    return tuple(by_seats[min(seats - 2, len(by_seats) - 1)]) if by_seats else None


def price_of(card: str, seats: int) -> float:
    """In chips, at the start of a race on the default course. A plug-in's card has not been measured."""
    prices = fitted("prices")
    return float(prices[card][seats - 2]) if card in prices else 0.0


def _in_round(by_round: list[float], round_number: int) -> float:
    return by_round[min(round_number, len(by_round)) - 1]


_LEAST_FOR_A_WIN = 0.6  # so that a proven win that is thrown away is always a fault, however narrow it was


class Scale(StrEnum):
    HUMAN = "human"
    ENGINE = "engine"


def on_scale(game: AnyGame, state: Any, analysis: SearchResult, scale: Scale) -> SearchResult:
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
