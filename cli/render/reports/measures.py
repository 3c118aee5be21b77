"""How games go, in the words that `stats` and `balance` share.
What the shares say, in sentences.
The rows of a report for programs: as JSON, or flattened into CSV.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from kifu.cli import terminal
from kifu.cli.render.csv import CsvOutput
from kifu.cli.render.reports.sections import amount, estimate_json, percent
from kifu.cli.render.text.captions import seat_labels
from kifu.core.events.estimates import Estimate
from kifu.core.events.statistics import SHARES, Shares, Statistics
from kifu.core.game import Json
from kifu.core.messages import listed
from kifu.notation.write.formats import dump_json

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


def favour(shares: Shares) -> str:
    """Who is favoured, or that these games cannot tell."""
    by_seat, labels, seats = shares.by_seat(), seat_labels(shares.game, []), shares.game.seats
    if not by_seat:
        return "No game was finished, so these games cannot tell who is favoured."
    if shares.full_draws == shares.games:
        return "The only game was drawn." if shares.games == 1 else f"All {shares.games:,} games were drawn."
    if shares.is_confounded():
        return (
            "The strengths of the players, and not the seats, may explain this result, so these games cannot tell "
            "who is favoured. Every figure below includes any difference in strength. "
            "To measure the seats, let the same players play again with their seats changed."
        )
    ahead, behind = shares.uneven_seats()
    if any(map(shares.depends_on_cut_off_games, ahead or behind)):
        return (
            f"These games cannot tell who is favoured, because {shares.cut_off:,} more reached the move limit and "
            "could reverse the result. Play them again with a higher --max-turns."
        )
    even = f"; even would be {1 / seats:.1%}" if seats > 2 else ""
    for named, words in ((ahead, "favoured"), (behind, "at a disadvantage")):
        if named:
            who = listed(labels[seat] for seat in named) + (" is" if len(named) == 1 else " are")
            return f"{who} {words}, winning {listed(percent(by_seat[seat]) for seat in named)}{even}."
    means = [share.mean for share in by_seat]
    found = f"{labels[0]} wins {percent(by_seat[0])}"
    if seats > 2:
        found = f"the seats win from {min(means):.1%} to {max(means):.1%}"
    return f"These games cannot tell who is favoured: {found}{even}."


def repetition(shares: Shares) -> Iterator[str]:
    """A sentence about repeated games, if they widen the intervals noticeably."""
    games, distinct = shares.games, shares.sample_size.distinct
    if distinct == 1 < games:
        yield f"These are {games:,} copies of one game, so they prove no more than one game does."
    elif shares.design_effect > 1.05:
        yield f"Only {distinct:,} of the {games:,} games are distinct, and the intervals allow for that."


def change(who: str, difference: Estimate, baseline: str) -> str:
    mean, low, high = difference
    if low > 0:
        return f"{who} does better than with {baseline}, by {_points(mean, low, high)}."
    if high < 0:
        return f"{who} does worse than with {baseline}, by {_points(-mean, -high, -low)}."
    return f"No clear change for {who} from {baseline}: {100 * low:+z.1f} to {100 * high:+z.1f} points."


def _points(mean: float, low: float, high: float) -> str:
    return f"{100 * mean:.1f} points ({100 * low:.1f}–{100 * high:.1f})"


_ENDS = {"mean": "", "low": "_low", "high": "_high"}
_BY_SEAT = "shares", "low", "high"


def _with_ends(*names: str) -> list[str]:
    return [name + end for name in names for end in _ENDS.values()]


_SHARED_COLUMNS = (
    *("game", "options", "seats", "games", "draws", "forfeits", "unfinished"),
    *_with_ends("share_1", "margin", "fair_komi", *KEYS),
)
STATS_COLUMNS = (*_SHARED_COLUMNS, "distinct", "confounded")
BALANCE_COLUMNS = (*_SHARED_COLUMNS[:3], "player", *_with_ends("difference"), "distinct", *_SHARED_COLUMNS[3:])


def show_rows(rows: Sequence[Mapping[str, Json]], as_csv: CsvOutput | None, columns: Sequence[str]) -> None:
    """In CSV, `columns` keep their places whatever the game; those of further seats and of cards follow."""
    rows = [_without_infinities(row) for row in rows]
    if not as_csv:
        terminal.write_out("".join(dump_json(row) + "\n" for row in rows))
        return
    flat = [dict(_cells(row)) for row in rows]
    heads = dict.fromkeys([*columns, *(name for row in flat for name in row)])
    as_csv.show(heads)
    for row in flat:
        as_csv.show(map(row.get, heads))


def _without_infinities(row: Mapping[str, Json]) -> dict[str, Json]:
    """An end of an interval that the games are too few to bound becomes null."""
    cleaned = dict(row)
    for key, value in row.items():
        if isinstance(value, Mapping):
            cleaned[key] = _without_infinities(value)
        elif isinstance(value, float) and math.isinf(value):
            cleaned[key] = None
    return cleaned


def _cells(row: Mapping[str, Json]) -> Iterator[tuple[str, object]]:
    shares = [row[key] for key in _BY_SEAT]
    for seat, ends in enumerate(zip(*(each for each in shares if isinstance(each, list)), strict=True), 1):
        yield from zip(_with_ends(f"share_{seat}"), ends, strict=True)
    for key, value in row.items():
        if key == "options" and isinstance(value, Mapping):
            yield key, ", ".join(f"{name}={setting}" for name, setting in value.items())
        elif key not in (*_BY_SEAT, "squares"):
            yield from _flattened(key, value)


def _flattened(name: str, value: Json) -> Iterator[tuple[str, object]]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _flattened(name + _ENDS.get(key, f"_{key}"), inner)
    elif value is not None:
        yield name, value
