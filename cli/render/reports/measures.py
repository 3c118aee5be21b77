"""Holds what the reports of `stats` and `balance` share: the measures, the verdicts, and the rows for JSON and CSV."""

import math
from collections.abc import Iterator, Mapping, Sequence

from kifu.cli.render.reports.sections import amount, estimate_json, percent
from kifu.cli.render.text.captions import seat_labels
from kifu.core.events.estimates import Estimate
from kifu.core.events.statistics import SHARE_MEASURES, Shares, Statistics
from kifu.core.game import Json
from kifu.core.messages import N_, ListOf, _, ngettext, sentences
from kifu.notation.write.formats import dump_json

LEAD_NOTE = N_("The lead belongs to the best score at the end of a round. A tie leaves it where it was.")
LABELS = {
    "length": N_("Turns"),
    "lead_changes": N_("Changes of lead"),
    "auction_turns": N_("Turns that are auctions"),
    "dead_auctions": N_("Auctions that sell nothing"),
    "sales": N_("Sales per game"),
    "resales": N_("Resales per game"),
    "resold": N_("Sales that are resales"),
    "first_finisher_loses": N_("The first to finish loses"),
}


def as_json(stats: Statistics) -> dict[str, Json]:
    return {key: estimate_json(estimate) for key, estimate in stats.estimates().items()}


def as_cells(stats: Statistics) -> dict[str, str]:
    """Returns each measure's table cell by key, or nothing if no game was played to its end."""
    return {key: _cell(stats, key, estimate) for key, estimate in stats.estimates().items() if stats.lengths}


def bounded_amount(estimate: Estimate | None, decimals: int = 1) -> str:
    """Formats an estimate with its confidence interval, or says that the games are too few for one."""
    if estimate and math.isinf(estimate.high):
        return _("{mean} (too few games)", mean=f"{estimate.mean:.{decimals}f}")
    return amount(estimate, decimals)


def _cell(stats: Statistics, key: str, estimate: Estimate | None) -> str:
    if key in SHARE_MEASURES:
        return percent(estimate)
    if estimate and key == "length" and len(stats.lengths) == 1:
        return f"{estimate.mean:g}"
    return bounded_amount(estimate, 1 if key == "length" else 2)


def seat_verdict(shares: Shares) -> str:
    """Returns the sentences that say who is favoured, or that these games cannot tell."""
    if not shares.games:
        return _("No game was finished, so these games cannot tell who is favoured.")
    if shares.full_draws == shares.games:
        return ngettext("The only game was drawn.", "All {count:,} games were drawn.", shares.games)
    if shares.is_confounded():
        return _(
            "The strengths of the players, and not the seats, may explain this result, so these games cannot tell "
            "who is favoured. Every figure below includes any difference in strength. "
            "To measure the seats, let the same players play again with their seats changed."
        )
    ahead, behind = shares.uneven_seats()
    if any(map(shares.depends_on_cut_off_games, ahead or behind)):
        return _(
            "These games cannot tell who is favoured, because {count:,} more reached the move limit and "
            "could reverse the result. Play them again with a higher --max-turns.",
            count=shares.cut_off,
        )
    verdict = _describe_shares(shares, ahead, behind)
    if shares.game.seats == 2:
        return verdict
    return str(sentences(verdict, _("An even share would be {share:.1%}.", share=1 / shares.game.seats)))


def _describe_shares(shares: Shares, ahead: Sequence[int], behind: Sequence[int]) -> str:
    by_seat, labels = shares.by_seat(), seat_labels(shares.game)
    uneven = ahead or behind
    arguments = {
        "seats": ListOf([labels[seat] for seat in uneven]),
        "shares": ListOf([percent(by_seat[seat]) for seat in uneven]),
    }
    if ahead:
        return ngettext(
            "{seats} is favoured, winning {shares}.", "{seats} are favoured, winning {shares}.", len(ahead), **arguments
        )
    if behind:
        return ngettext(
            "{seats} is at a disadvantage, winning {shares}.",
            "{seats} are at a disadvantage, winning {shares}.",
            len(behind),
            **arguments,
        )
    if len(by_seat) == 2:
        return _(
            "These games cannot tell who is favoured: {seat} wins {share}.", seat=labels[0], share=percent(by_seat[0])
        )
    return _(
        "These games cannot tell who is favoured: the seats win from {low:.1%} to {high:.1%}.",
        low=min(by_seat).mean,
        high=max(by_seat).mean,
    )


def repetition_note(shares: Shares) -> str | None:
    """Returns a sentence about repeated games, if they widen the intervals noticeably."""
    games, distinct = shares.games, shares.sample_size.distinct
    if distinct == 1 < games:
        return _("These are {games:,} copies of one game, so they prove no more than one game does.", games=games)
    if shares.design_effect > 1.05:
        return _(
            "Only {distinct:,} of the {games:,} games are distinct, and the intervals allow for that.",
            distinct=distinct,
            games=games,
        )
    return None


def difference_verdict(seat: str, difference: Estimate, baseline: str) -> str:
    """Returns a sentence that compares a seat's share with its share in the row named `baseline`."""
    mean, low, high = (100 * value for value in difference)
    if low > 0:
        text = N_("{seat} does better than with {baseline}, by {mean:.1f} points ({low:.1f}–{high:.1f}).")
    elif high < 0:
        text = N_("{seat} does worse than with {baseline}, by {mean:.1f} points ({low:.1f}–{high:.1f}).")
        mean, low, high = -mean, -high, -low
    else:
        text = N_("There is no clear change for {seat} from {baseline}: {low:+z.1f} to {high:+z.1f} points.")
    return _(text, seat=seat, baseline=baseline, mean=mean, low=low, high=high)


def left_out_notes(forfeits: int, unfinished: int) -> Iterator[str]:
    if forfeits:
        yield ngettext("{count:,} forfeit was left out.", "{count:,} forfeits were left out.", forfeits)
    if unfinished:
        yield ngettext(
            "{count:,} unfinished game was left out.", "{count:,} unfinished games were left out.", unfinished
        )


_COLUMN_SUFFIXES = {"mean": "", "low": "_low", "high": "_high"}
_BY_SEAT = "shares", "low", "high"


def _estimate_columns(*names: str) -> list[str]:
    return [name + end for name in names for end in _COLUMN_SUFFIXES.values()]


_SHARED_COLUMNS = (
    *("game", "options", "seats", "games", "draws", "forfeits", "unfinished"),
    *_estimate_columns("share_1", "margin", "fair_komi", *LABELS),
)
STATS_COLUMNS = (*_SHARED_COLUMNS, "distinct", "confounded")
BALANCE_COLUMNS = (*_SHARED_COLUMNS[:3], "player", *_estimate_columns("difference"), "distinct", *_SHARED_COLUMNS[3:])


def json_lines(rows: Sequence[Mapping[str, Json]]) -> str:
    return "".join(dump_json(_without_infinities(row)) + "\n" for row in rows)


def csv_table(rows: Sequence[Mapping[str, Json]], columns: Sequence[str]) -> list[Sequence[object]]:
    """Returns the headings and the rows. `columns` keep their places; those of further seats and of cards follow."""
    flat_rows = [dict(_csv_cells(_without_infinities(row))) for row in rows]
    headings = list(dict.fromkeys([*columns, *(name for row in flat_rows for name in row)]))
    return [headings, *([row.get(heading) for heading in headings] for row in flat_rows)]


def _without_infinities(row: Mapping[str, Json]) -> dict[str, Json]:
    """An end of an interval that the games are too few to bound becomes null."""
    cleaned = dict(row)
    for key, value in row.items():
        if isinstance(value, Mapping):
            cleaned[key] = _without_infinities(value)
        elif isinstance(value, float) and math.isinf(value):
            cleaned[key] = None
    return cleaned


def _csv_cells(row: Mapping[str, Json]) -> Iterator[tuple[str, object]]:
    shares = [row[key] for key in _BY_SEAT]
    for seat, ends in enumerate(zip(*(values for values in shares if isinstance(values, list)), strict=True), 1):
        yield from zip(_estimate_columns(f"share_{seat}"), ends, strict=True)
    for key, value in row.items():
        if key == "options" and isinstance(value, Mapping):
            yield key, ", ".join(f"{name}={setting}" for name, setting in value.items())
        elif key == "solution" and isinstance(value, list):
            yield from ((f"solution_{seat}", share) for seat, share in enumerate(value, 1))
        elif key not in (*_BY_SEAT, "squares"):
            yield from _flatten(key, value)


def _flatten(name: str, value: Json) -> Iterator[tuple[str, object]]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _flatten(name + _COLUMN_SUFFIXES.get(key, f"_{key}"), inner)
    elif value is not None:
        yield name, value
