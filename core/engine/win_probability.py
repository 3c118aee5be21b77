"""Converts the engine's values to win probabilities, and reads the weights that benchmarks/tuning fits to self-play.

There are two scales. The engine scale gives the probabilities in a game between engines. The human scale gives those
between fallible players. People throw away won games, so on that scale a proven win by one point is not yet 100%. In a
game without a score, a proof is certain on both scales.

In Territorial and CheGo, a lead of m points is a probability of 1 / (1 + exp(-m / s)). The spread s shrinks as the game
goes on. In a race, the evaluation's log-odds are multiplied by a factor that depends on the game, the number of seats
and how far ahead the leader is.

benchmarks/tuning/spreads.py fits all of this by maximum likelihood, to games under the default rules. The human scale
comes from games between levels 4 and 5, not between people. A variant that keeps the network uses the fit of its
built-in game. ChessNim and other plug-ins have no fit, so their two scales are the same.
"""

import json
from enum import StrEnum
from functools import cache
from importlib import resources
from typing import Any

from kifu.core.engine.searcher import SearchResult, shares_from_margin
from kifu.core.engine.variants import built_in_base, fits_network
from kifu.core.game import AnyGame
from kifu.core.games.pie import without_pie

# A proven win gets at least this probability. So a proven change from a win to a loss is always a blunder, and one
# to or from a draw is at least a mistake.
_MIN_SHARE_OF_PROVEN_WIN = 0.6


class Scale(StrEnum):
    HUMAN = "human"
    ENGINE = "engine"


@cache
def load_weights(name: str) -> Any:
    """Returns the contents of a JSON file in the package's weights folder."""
    return json.loads(resources.files("kifu.core.engine").joinpath("weights", f"{name}.json").read_bytes())


def fitted_name(game: AnyGame) -> str:
    """Returns the name under which this game's scales are looked up."""
    game = without_pie(game)
    base = built_in_base(game)
    return base.name if base and fits_network(game) else game.name


def engine_spread(game: str, round_number: int) -> float:
    """Returns the lead in points that makes the odds of winning e to 1 between engines, in this round."""
    return _value_for_round(load_weights("spreads").get(game, [5.0]), round_number)


def _human_spread(game: str, round_number: int) -> float | None:
    """Returns the spread between fallible players, or None if it has not been measured for this game."""
    by_round = load_weights("human")["spreads"].get(game)
    return _value_for_round(by_round, round_number) if by_round else None


def _race_factors(scale: str, game: str, seats: int) -> tuple[float, float] | None:
    """Returns the factors for a race's log-odds in an even and in a decided position, or None for other games.

    The factors are fitted for up to four seats, and larger tables use those of four.
    """
    by_seats = load_weights("race_scales")[scale].get(game)
    return tuple(by_seats[min(seats - 2, len(by_seats) - 1)]) if by_seats else None


def _value_for_round(by_round: list[float], round_number: int) -> float:
    return by_round[min(round_number, len(by_round)) - 1]


def convert_to_scale(game: AnyGame, state: Any, result: SearchResult, scale: Scale) -> SearchResult:
    """Returns the result of a search in `state` with its win probabilities converted to the scale."""
    if factors := _race_factors(scale, fitted_name(game), game.seats):
        return result._replace(shares=_scale_log_odds(result.shares, *factors))
    if scale is Scale.ENGINE:
        return result
    lead_spread = _human_spread(fitted_name(game), game.turn(state).round)
    if lead_spread is None or result.margin is None:
        return result
    first_share, _ = shares_from_margin(result.margin, lead_spread)
    if result.shares[0] == 1:
        first_share = max(first_share, _MIN_SHARE_OF_PROVEN_WIN)
    elif result.shares[0] == 0:
        first_share = min(first_share, 1 - _MIN_SHARE_OF_PROVEN_WIN)
    return result._replace(shares=(first_share, 1 - first_share))


def decidedness(shares: tuple[float, ...]) -> float:
    """Returns 0 if all seats have the same win probability, rising to 1 if one seat is sure to win."""
    return (max(shares) * len(shares) - 1) / (len(shares) - 1)


def _scale_log_odds(shares: tuple[float, ...], if_even: float, if_decided: float) -> tuple[float, ...]:
    factor = if_even + (if_decided - if_even) * decidedness(shares)
    weights = [share**factor for share in shares]
    return tuple(weight / sum(weights) for weight in weights)
