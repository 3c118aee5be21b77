"""The numbers that benchmarks/tuning fits to self-play. They ship with the package, in kernels/weights/."""

import json
from functools import cache
from importlib import resources
from typing import Any


@cache
def fitted(name: str) -> Any:
    return json.loads(resources.files("kifu.core.search.kernels").joinpath("weights", f"{name}.json").read_bytes())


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
