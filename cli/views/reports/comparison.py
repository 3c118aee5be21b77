"""The rows of `balance`: rule sets side by side."""

from collections.abc import Mapping, Sequence
from typing import Any

from kifu.cli.arena.games import Report
from kifu.cli.arena.repeats import Repeats
from kifu.cli.views.reports.sections import Section, percent, shares_json
from kifu.cli.views.text.captions import seat_labels
from kifu.core.game import AnyGame, Json
from kifu.core.stats.estimates import Estimate
from kifu.core.stats.statistics import Shares
from kifu.core.wording import counted


class Row:
    def __init__(self, game: AnyGame, settings: Mapping[str, str], player: str) -> None:
        """`settings` are the options as they were asked for, those at their default too."""
        self.game, self.settings, self.player = game, settings, player
        self.shares, self._repeats = Shares(game), Repeats()

    @property
    def distinct(self) -> int:
        return self.shares.games - self._repeats.count

    def add(self, report: Report) -> None:
        if self.shares.add(report.result, report.margin):
            self._repeats.add(report.identity)

    def label(self, varied: Sequence[str]) -> str:
        return ", ".join([*(f"{name}={self.settings[name]}" for name in varied), self.player])

    def as_json(self) -> dict[str, Json]:
        return shares_json(self.shares) | {"options": self.settings, "player": self.player, "distinct": self.distinct}


def as_section(title: str, rows: Sequence[Row], varied: Sequence[str]) -> Section:
    labels = seat_labels(max((row.game for row in rows), key=lambda game: game.seats), [])
    shown = labels[:1] if len(labels) == 2 else labels
    komis = [row.shares.fair_komi() for row in rows]
    heads = [*varied, "Player", "Games", "Distinct", *(f"{label}'s share" for label in shown), "Draws"]
    cells: list[list[object]] = [[*(row.settings[name] for name in varied), *_figures(row, len(shown))] for row in rows]
    if any(komis):
        heads.append("Fair komi")
        for line, komi in zip(cells, komis, strict=True):
            line.append("{:g} ({:g} to {:g})".format(*komi) if komi else "-")
    notes = ["These are bots' results; the brackets hold 95% intervals."]
    if any(row.distinct < 0.95 * row.shares.games for row in rows):
        notes.append("Warning: where few games are distinct, the interval is too narrow.")
    if left_out := sum(row.shares.forfeits + row.shares.unfinished for row in rows):
        notes.append(f"{counted(left_out, 'game')} left out, as forfeited or unfinished.")

    def plotted() -> list[Any]:
        from kifu.cli.views.reports import plots

        gaps = [gap for row in rows for gap in _gaps(row, varied)]
        whose = f"{labels[0]}'s share" if len(labels) == 2 else "Share"
        return [plots.intervals(f"{whose}, in points above an even one", gaps, 0, 100)]

    return Section(title, [(heads, cells)], notes, plotted)


def _figures(row: Row, seats_shown: int) -> list[object]:
    shares = [percent(share) for share in row.shares.by_seat()[:seats_shown]]
    blanks = [""] * (seats_shown - len(shares))
    return [row.player, row.shares.games, row.distinct, *shares, *blanks, row.shares.draws]


def _gaps(row: Row, varied: Sequence[str]) -> list[tuple[str, Estimate]]:
    """How far each share is above an even one. Of two seats, the first says it all."""
    gaps = [Estimate(*(end - 1 / row.game.seats for end in share)) for share in row.shares.by_seat()]
    if row.game.seats == 2:
        return [(row.label(varied), gap) for gap in gaps[:1]]
    return [(f"{row.label(varied)}, seat {seat}", gap) for seat, gap in enumerate(gaps, 1)]
