"""Converts the engine's values to win probabilities, and reads the weights that benchmarks/tuning fits to self-play.

There are two scales. The engine scale gives the probabilities in a game between engines. The human scale gives those
between fallible players. People throw away won games, so on that scale a proven win by one point is not yet 100%. In a
game without a score, a proof is certain on both scales.

In Territorial and CheGo, a lead of m points is a probability of 1 / (1 + exp(-m / s)). The spread s shrinks as the game
goes on. The races' network learnt the engine scale itself, and the human scale multiplies its log-odds by a factor.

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


def _value_for_round(by_round: list[float], round_number: int) -> float:
    return by_round[min(round_number, len(by_round)) - 1]


def convert_to_scale(game: AnyGame, state: Any, result: SearchResult, scale: Scale) -> SearchResult:
    """Returns the result of a search in `state` with its win probabilities converted to the scale."""
    if scale is Scale.ENGINE:
        return result
    if factor := load_weights("race_scales").get(fitted_name(game)):
        weights = [share**factor for share in result.shares]
        return result._replace(shares=tuple(weight / sum(weights) for weight in weights))
    lead_spread = _human_spread(fitted_name(game), game.turn(state).round)
    if lead_spread is None or result.margin is None:
        return result
    first_share, _ = shares_from_margin(result.margin, lead_spread)
    if result.shares[0] == 1:
        first_share = max(first_share, _MIN_SHARE_OF_PROVEN_WIN)
    elif result.shares[0] == 0:
        first_share = min(first_share, 1 - _MIN_SHARE_OF_PROVEN_WIN)
    return result._replace(shares=(first_share, 1 - first_share))
