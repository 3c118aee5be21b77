import sys
from collections import Counter
from collections.abc import Sequence

import click

from kifu.cli.arguments.copies import Copies, sheet_of
from kifu.cli.arguments.flags import at_most_one, csv_option, json_option, reads_records
from kifu.cli.arguments.inputs import Inputs
from kifu.cli.arguments.outputs import output, output_option
from kifu.cli.arguments.usage import Examples
from kifu.cli.console import terminal
from kifu.cli.console.csv_rows import CsvOutput
from kifu.cli.status import Trouble
from kifu.cli.views.text import ranking
from kifu.core.game import Json
from kifu.core.games.registry import Rules
from kifu.core.stats.results import Result
from kifu.core.stats.standings import Entrant, Standings
from kifu.core.stats.tie_breaks import Rounds
from kifu.core.wording import counted
from kifu.notation.referee.checked import Checked
from kifu.notation.referee.people import People, is_by_bots
from kifu.notation.referee.summary import awaits_result, result_of, tag
from kifu.notation.syntax.tags import SEEDS
from kifu.notation.write.json_lines import dump


@click.command(
    "standings",
    cls=Examples,
    epilog="""
        kifu standings --crosstable club/
        kifu standings --html table.html club/
        kifu tournament -p greedy -p random | kifu standings --csv
        kifu standings --json games.kifu | jq -r 'select(.rank == 1).player'
    """,
)
@click.option("--crosstable", is_flag=True, help="Add each player's points and games against each other one.")
@click.option(
    "--swiss/--no-swiss", default=None, help="Whether unplayed rounds count as in a Swiss. Default: if it is one."
)
@csv_option("Print CSV, one row a player.")
@output_option("html", "Also write a page to post, with the crosstable.")
@json_option
@reads_records
def command(
    inputs: Inputs, crosstable: bool, swiss: bool | None, as_csv: CsvOutput | None, html: str | None, as_json: bool
) -> None:
    """Rank the players of any records: points, tie-breaks, and ratings with 95% intervals."""
    at_most_one(json=as_json, csv=as_csv, html=html == "-")
    inputs.tallies = inputs.express = True
    with output(html, inputs.files) as write_page:
        tally = _Tally(inputs)
        standings = tally.standings
        standings.swiss = tally.rounds if tally.is_swiss(swiss) else None
        ranked = standings.ranked()
        if not ranked:
            terminal.complain("no results found")
            return
        pooling = ranking.pooling_notes(tally.rules)
        for note in pooling:
            terminal.complain(f"note: {note}")
        notes = [*ranking.unplayed_notes(tally.rounds, is_swiss=bool(standings.swiss)), *ranking.seat_notes(standings)]
        if write_page:
            from kifu.cli.views.html.standings import standings_page

            events, left_out = list(tally.events), tally.left_out_notes()
            write_page(standings_page(events, standings, ranked, [*pooling, *left_out, *notes]))
    if as_json:
        _show_json(ranked, crosstable=crosstable)
    elif as_csv:
        _show_csv(as_csv, ranked, crosstable=crosstable)
    elif html != "-":
        paint = terminal.Paint(sys.stdout)
        terminal.show(ranking.as_table(ranked, paint, by_rating=standings.by_rating, notes=notes))
        if crosstable:
            terminal.show("\n" + ranking.crosstable(ranked, paint))


def _show_json(ranked: Sequence[Entrant], *, crosstable: bool) -> None:
    for row, one in zip(ranking.as_rows(ranked), ranked, strict=True):
        against: Json = {name: {"games": n, "points": round(one.scored[name], 6)} for name, n in one.met.items()}
        terminal.show(dump(row | ({"against": against} if crosstable else {})) + "\n")


def _show_csv(csv: CsvOutput, ranked: Sequence[Entrant], *, crosstable: bool) -> None:
    rows, names = ranking.as_rows(ranked), [entrant.name for entrant in ranked] if crosstable else []
    csv.show([*rows[0], *names])
    for row, one in zip(rows, ranked, strict=True):
        points = [round(one.scored[name], 6) if one.met[name] else None for name in names]
        csv.show([*row.values(), *points])


class _Tally:
    """All of the input, read."""

    def __init__(self, inputs: Inputs) -> None:
        self.standings, self.rounds = Standings(), Rounds()
        self.rules = Counter[Rules]()  # of the games that count
        self.events: dict[str, None] = {}  # in order
        self._left_out = Counter[str]()
        self._is_seeded = self._has_bots = False
        # These wait until it is known who is who.
        self._between_people, self._to_come = Counter[Result](), Counter[Result]()
        people, copies = People(), Copies()
        for entry, checked in inputs.games():
            people.meet(checked)
            if not checked.valid:
                self._left_out["invalid"] += 1
            elif self._take(checked):
                copies.check(sheet_of(entry.file, checked))
        for result in map(people.merged, self._between_people.elements()):
            self.standings.add(result)
            self.rounds.add(result)
        for result in map(people.merged, self._to_come):
            self.rounds.add(result)
        for note in people.notes():
            terminal.complain(f"note: {note}")
        for note in self.left_out_notes():
            terminal.complain(note)

    def left_out_notes(self) -> list[str]:
        return [f"{counted(count, 'record')} left out: {why}" for why, count in self._left_out.items()]

    def is_swiss(self, stated: bool | None) -> bool:
        has_rounds = self.rounds.are_regular and not self._has_bots
        if stated and not has_rounds:
            raise Trouble("--swiss needs games between people, each with a Round, and nobody twice in one round")
        if stated is not None:
            return stated
        return has_rounds and len(self.events) <= 1 and (self._is_seeded or self.rounds.look_like_a_swiss)

    def _take(self, checked: Checked) -> bool:
        """Whether it counts."""
        result = result_of(checked)
        if not (all(result.players) or result.is_bye):
            self._left_out["a player has no name"] += 1
            return False
        if awaits_result(checked) and not checked.played.actions:
            self._left_out["no result yet"] += 1
            self._to_come[result] += 1
            return False
        if not result.is_bye:
            self.rules[result.rules] += 1
        if tag(checked, "Event"):
            self.events[tag(checked, "Event")] = None
        if is_by_bots(checked):
            self._has_bots = True
            self.standings.add(result)
        else:
            self._is_seeded |= bool(tag(checked, SEEDS[0]))
            self._between_people[result] += 1
        return True
