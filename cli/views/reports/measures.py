"""How games go, in the words that `stats` and `balance` share."""

import math
from typing import NamedTuple

from kifu.cli.views.reports.sections import amount, estimate_json, percent
from kifu.core.game import Json
from kifu.core.stats.estimates import Estimate
from kifu.core.stats.statistics import SHARES, Statistics

LEAD = "The lead is the best score at the end of a round; a tie leaves it where it was."


class _Wording(NamedTuple):
    words: str
    decimals: int = 2


_WORDINGS = {
    "length": _Wording("Turns", 1),
    "lead_changes": _Wording("Changes of lead"),
    "auction_turns": _Wording("Turns that are auctions"),
    "dead_auctions": _Wording("Auctions that sell nothing"),
    "sales": _Wording("Sales a game"),
    "resales": _Wording("Resales a game"),
    "resold": _Wording("Sales that are resales"),
    "first_finisher_loses": _Wording("The first to finish loses"),
}
KEYS = tuple(_WORDINGS)


def as_json(stats: Statistics) -> dict[str, Json]:
    return {key: estimate_json(estimate) for key, estimate in stats.estimates().items()}


def as_cells(stats: Statistics) -> dict[str, str]:
    """By key. Empty unless some game was played to its end."""
    return {key: _cell(stats, key, estimate) for key, estimate in stats.estimates().items() if stats.lengths}


def words_for(key: str) -> str:
    return _WORDINGS[key].words


def bounded_amount(estimate: Estimate | None, decimals: int = 1) -> str:
    """An amount with its interval, if the games are enough to give one."""
    if estimate and math.isinf(estimate.high):
        return f"{estimate.mean:.{decimals}f} (too few games)"
    return amount(estimate, decimals)


def _cell(stats: Statistics, key: str, estimate: Estimate | None) -> str:
    if key in SHARES:
        return percent(estimate)
    if estimate and key == "length" and len(stats.lengths) == 1:
        return f"{estimate.mean:g}"
    return bounded_amount(estimate, _WORDINGS[key].decimals)
