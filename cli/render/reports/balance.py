"""Builds the report of `balance`: sets of rules side by side, and the fair prices of cards."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from kifu.cli.matches.games import GameReport
from kifu.cli.render.reports import checks, measures
from kifu.cli.render.reports.sections import Section, Table, amount, estimate_json, percent, shares_json, signed_points
from kifu.cli.render.text.captions import seat_labels
from kifu.core.abilities import Auctions
from kifu.core.events.estimates import Difference, Estimate
from kifu.core.events.rule_changes import RuleChange
from kifu.core.events.statistics import Statistics, fair_prices, is_exhausted
from kifu.core.game import AnyGame, Json
from kifu.core.games.pie import PieGame
from kifu.core.games.registry import make_game
from kifu.core.messages import N_, _, sentences


class Row:
    """A row is one combination of the --vary values, with one player in all seats."""

    def __init__(self, game: AnyGame, settings: Mapping[str, str], player: str) -> None:
        """`settings` are the options as they were asked for, those at their default too."""
        self.game, self.settings, self.player = game, settings, player
        self.statistics = Statistics(game)
        self.shares = self.statistics.shares
        self.differences: dict[Row, Difference] = {}  # from each row that it is compared with
        self._as_baseline: list[Difference] = []
        self.checks = checks.Checks()
        self.rule_changes = Counter[RuleChange]()  # of its games, replayed under the first row's rules

    @property
    def baseline(self) -> "Row | None":
        """Returns the row that the verdict compares this one with."""
        return next(reversed(self.differences), None)

    @property
    def distinct(self) -> int:
        return self.shares.sample_size.distinct

    def compare_with(self, baseline: "Row") -> None:
        if baseline is not self and baseline not in self.differences:
            self.differences[baseline] = Difference()
            baseline._as_baseline.append(self.differences[baseline])

    def add(self, report: GameReport) -> None:
        if report.rule_change:
            self.rule_changes[report.rule_change] += 1
        share = None
        if self.statistics.add(report.result, report.margin, report.summary):
            share = report.result.share(0)
        for difference in self._as_baseline:
            difference.add_baseline(report.trial, share)
        for difference in self.differences.values():
            difference.add_variant(report.trial, share)

    def difference_from(self, baseline: "Row") -> Estimate | None:
        return self.differences[baseline].estimate(max(self.shares.design_effect, baseline.shares.design_effect))

    def difference_from_first(self) -> Estimate | None:
        return next(map(self.difference_from, self.differences), None)

    def intervals(self) -> list[Estimate]:
        """Returns the confidence intervals of every share and every paired difference."""
        return [*self.shares.by_seat(), *filter(None, map(self.difference_from, self.differences))]

    def improvable_intervals(self) -> list[Estimate]:
        """Returns those of `intervals` that more games would narrow."""
        if is_exhausted(self.shares):
            return []
        baselines = [baseline for baseline in self.differences if not is_exhausted(baseline.shares)]
        return [*self.shares.by_seat(), *filter(None, map(self.difference_from, baselines))]

    def label(self, varied: Sequence[str], *, with_player: bool = True) -> str:
        settings = [f"{name}={self.settings[name]}" for name in varied]
        return ", ".join([*settings, self.player] if with_player else settings)

    def as_json(self) -> dict[str, Json]:
        row = shares_json(self.shares)
        row |= {"options": self.settings, "player": self.player, "distinct": self.distinct}
        if self.differences:
            row["difference"] = estimate_json(self.difference_from_first())
        row |= measures.as_json(self.statistics) | self.checks.as_json()
        if changes := self.rule_changes:
            counts = {change.value: changes[change] for change in RuleChange}
            row["rule_changes"] = {"applied": not checks.never_applied(changes), "games": changes.total(), **counts}
        return row


def compare(rows: Sequence[Row]) -> None:
    """Compares each row with the first, for the table, and with the same player's first row, for the verdict. The
    second comparison keeps a rule from getting the credit for a change of player.
    """
    for row in rows:
        row.compare_with(rows[0])
        row.compare_with(next(other for other in rows if other.player == row.player))


def as_section(title: str, rows: Sequence[Row], varied: Sequence[str], remarks: Sequence[str] = ()) -> Section:
    several_players = len({row.player for row in rows}) > 1
    names = {row: row.label(varied, with_player=several_players) for row in rows}
    answers = [(names[row], _verdict(row, names)) for row in rows] + [("", remark) for remark in remarks]
    labels = _seat_labels(rows)
    keys = {name: [row.settings[name] for row in rows] for name in varied}
    if several_players:
        keys[_("Player")] = [row.player for row in rows]
    cells = [measures.as_cells(row.statistics) for row in rows]
    known = [key for key in measures.LABELS if any(key in row_cells for row_cells in cells)]
    measure_columns = {_(measures.LABELS[key]): [row_cells.get(key, "") for row_cells in cells] for key in known}
    check_columns = _check_columns(rows)
    all_columns = _result_columns(rows, labels), measure_columns, check_columns
    tables = _tables(keys, [columns for columns in all_columns if columns])
    notes = [_("These results come from bots. The brackets hold 95% confidence intervals.")]
    if len(rows) > 1:
        notes.append(_("The difference is {seat}'s share minus that in the first row, in points.", seat=labels[0]))
    if len({row.game.seats for row in rows}) > 1:
        notes.append(_("With more seats every share is smaller, and that is part of the difference."))
    if any(row.checks.larger_budget.share for row in rows):
        notes.append(
            _(
                "The checks give the player's share against random, and {seat}'s share with a larger search. "
                "They play few games, so they find only large errors.",
                seat=labels[0],
            )
        )
    if "lead_changes" in known:
        notes.append(_(measures.LEAD_NOTE))
    notes += measures.left_out_notes(
        sum(row.shares.forfeits for row in rows), sum(row.shares.unfinished for row in rows)
    )
    if not several_players:
        title = _("{title}, played by {player}", title=title, player=rows[0].player)
    return Section(title, tables, notes, lambda: _plots(names, labels), answers=answers, keys=len(keys))


def _seat_labels(rows: Sequence[Row]) -> list[str]:
    """Returns the names of the sides if all the games share them, and otherwise numbered seats."""
    largest = max((row.game for row in rows), key=lambda game: game.seats)
    if all(row.game.sides == largest.sides for row in rows):
        return seat_labels(largest)
    return [_("Seat {number}", number=seat + 1) for seat in range(largest.seats)]


def _verdict(row: Row, names: Mapping[Row, str]) -> str:
    solution = checks.describe_solution(row.game, row.checks.solution)
    rule_changes = checks.describe_rule_changes(row.rule_changes)
    if row.checks.failed:
        failure, cut_off = checks.describe_failure(row.game, row.checks), None
        if row.shares.cut_off:
            cut_off = _("Some games reached the move limit. Play them again with a higher --max-turns.")
        return str(sentences(solution, failure, cut_off, rule_changes))
    parts = [solution, measures.seat_verdict(row.shares), checks.describe_scope(row.checks)]
    baseline = None if checks.never_applied(row.rule_changes) else row.baseline
    if baseline and baseline.checks.failed:
        parts.append(_("It is not compared with {baseline}, which failed a check.", baseline=names[baseline]))
    elif baseline and (difference := row.difference_from(baseline)):
        if row.game.seats != baseline.game.seats:
            parts.append(_("Each row is measured from its own even share."))
        beyond_even = difference.minus(1 / row.game.seats - 1 / baseline.game.seats)
        parts.append(measures.difference_verdict(seat_labels(row.game)[0], beyond_even, names[baseline]))
    return str(sentences(*parts, rule_changes, measures.repetition_note(row.shares)))


def _check_columns(rows: Sequence[Row]) -> dict[str, list[str]]:
    """Returns a column for each check that was made in some row."""
    found = [row.checks for row in rows]
    columns = {
        _("Beats random"): [each.beats_random for each in found],
        _("Holds with a larger search"): [checks.Check() if each.solution else each.larger_budget for each in found],
        _("Agrees with the solution"): [each.larger_budget if each.solution else checks.Check() for each in found],
    }
    return {
        heading: list(map(checks.format_check, column))
        for heading, column in columns.items()
        if any(check.was_made for check in column)
    }


def _result_columns(rows: Sequence[Row], labels: Sequence[str]) -> dict[str, list[str]]:
    shares = [dict(enumerate(map(percent, row.shares.by_seat()))) for row in rows]
    shown = labels[:1] if len(labels) == 2 else labels
    columns = {
        _("{seat}'s share", seat=label): [row_cells.get(seat, "") for row_cells in shares]
        for seat, label in enumerate(shown)
    }
    if len(rows) > 1:
        columns[_("Difference")] = ["", *(signed_points(row.difference_from_first()) for row in rows[1:])]
    columns[_("Games")] = [f"{row.shares.games:,}" for row in rows]
    columns[_("Distinct")] = [f"{row.distinct:,}" for row in rows]
    columns[_("Draws")] = [f"{row.shares.draws:,}" for row in rows]
    komis = [row.shares.fair_komi() for row in rows]
    if any(komis):
        columns[_("Fair komi")] = list(map(_komi_cell, komis))
    return columns


def _komi_cell(komi: Estimate | None) -> str:
    if komi and math.isfinite(komi.high):
        return _("{mean:g} ({low:g} to {high:g})", **komi._asdict())
    return measures.bounded_amount(komi)


def _tables(keys: Mapping[str, Sequence[str]], groups: Sequence[Mapping[str, Sequence[str]]]) -> list[Table]:
    """Returns a table for each group of columns. A single row reads better downwards, and in one table."""
    if not keys:
        return [([_("Measure"), _("Value")], [[head, *cells] for group in groups for head, cells in group.items()])]
    return [([*keys, *group], list(zip(*keys.values(), *group.values(), strict=True))) for group in groups]


def _plots(names: Mapping[Row, str], labels: Sequence[str]) -> list[Any]:
    from kifu.cli.render.reports import plots

    gaps = [gap for row, name in names.items() for gap in _excess_shares(row, name)]
    if len(labels) == 2:
        title = _("{seat}'s share, in points above an even one", seat=labels[0])
    else:
        title = _("Share, in points above an even one")
    figures = [plots.intervals(title, gaps, 0, 100)]
    first = next(iter(names))
    alike = [(name, row.difference_from_first()) for row, name in names.items() if row.game.seats == first.game.seats]
    if changes := [(name, difference) for name, difference in alike if difference]:
        figures.append(
            plots.intervals(_("{seat}'s share, in points above the first row's", seat=labels[0]), changes, 0, 100)
        )
    return figures


def _excess_shares(row: Row, name: str) -> list[tuple[str, Estimate]]:
    """Returns how far each seat is above an even share. With two seats, only the first is needed."""
    gaps = [share.minus(1 / row.game.seats) for share in row.shares.by_seat()]
    if row.game.seats == 2:
        return [(name, gap) for gap in gaps[:1]]
    text = N_("{row}, seat {number}") if name else N_("Seat {number}")
    return [(_(text, row=name, number=seat), gap) for seat, gap in enumerate(gaps, 1)]


# Each card is dealt at two prices that lie around its fair price. The lower one is given here for two to six seats, and
# is otherwise 0. The prices are part of a stored run's Run tag, so they stay when the engine's own prices change.
_PRICE_STEP_PER_SEAT = 10
_LEAST_CHIPS = {
    "Turbo": (9, 5, 0, 0, 0),
    "Urhedgehog": (16, 15, 14, 13, 13),
    "Anarcho": (0, 4, 14, 23, 33),
}


def can_be_priced(game: AnyGame) -> bool:
    """Pricing deals cards, and so would overwrite a deal of the game's own. A swap would give the card away."""
    if isinstance(game, PieGame):
        return False
    return isinstance(game, Auctions) and game.options.keys().isdisjoint(game.options_for_deal(game.cards[0], 0))


class Pricing:
    """Holds the rows that --prices adds to one row: each card is dealt to seat 1 at two prices."""

    def __init__(self, undealt: Row) -> None:
        game = undealt.game
        assert isinstance(game, Auctions)
        self.undealt = undealt
        self.dealt: dict[tuple[str, int], Row] = {}
        for card in game.cards:
            least = _LEAST_CHIPS[card][game.seats - 2] if card in _LEAST_CHIPS else 0
            for chips in (least, least + _PRICE_STEP_PER_SEAT * game.seats):
                options = {**game.options, **game.options_for_deal(card, chips)}
                self.dealt[card, chips] = Row(make_game(type(game), options, game.seats), options, undealt.player)

    def rows(self) -> list[Row]:
        """Every price is measured against the undealt game, so that gets four rows' worth."""
        return [self.undealt] * 4 + list(self.dealt.values())

    def prices(self) -> dict[str, Estimate | None]:
        return fair_prices(self.undealt.shares, {deal: row.shares for deal, row in self.dealt.items()})

    def as_json(self) -> dict[str, Json]:
        prices: Json = {
            card: price and {key: round(value, 1) for key, value in price._asdict().items()}
            for card, price in self.prices().items()
        }
        return self.undealt.as_json() | {"fair_prices": prices}

    def as_section(self, label: str) -> Section:
        prices = self.prices()
        notes = [_("A price below 0 is extrapolated: that card is a burden even as a gift.")]
        if not all(prices.values()):
            notes = [_("These games are too few to show what a chip costs. Give a larger --games.")]

        def make_plots() -> list[Any]:
            from kifu.cli.render.reports import plots

            known = [(card, price) for card, price in prices.items() if price]
            return [plots.intervals(_("Fair price, in chips"), known, 0)] if known else []

        rows = [[card, amount(price)] for card, price in prices.items()]
        return Section(_("Fair prices: {row}", row=label), [([_("Card"), _("Chips")], rows)], notes, make_plots)
