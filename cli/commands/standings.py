import sys
from collections import Counter

import click

from kifu.cli.arguments.copies import Copies, sheet_of
from kifu.cli.arguments.flags import at_most_one, csv_option, json_option, reads_records
from kifu.cli.arguments.inputs import Inputs
from kifu.cli.arguments.usage import Examples
from kifu.cli.console import terminal
from kifu.cli.console.csv_rows import CsvOutput
from kifu.cli.views.text import ranking
from kifu.core.game import Json
from kifu.core.stats.results import Result
from kifu.core.stats.standings import Standings
from kifu.core.wording import counted
from kifu.notation.referee.people import People, is_by_bots
from kifu.notation.referee.summary import awaits_result, result_of
from kifu.notation.write.json_lines import dump


@click.command(
    "standings",
    cls=Examples,
    epilog="""
        kifu standings --crosstable club/
        kifu tournament -p greedy -p random | kifu standings --csv
        kifu standings --json games.kifu | jq -r 'select(.rank == 1).player'
    """,
)
@click.option("--crosstable", is_flag=True, help="Add each player's points and games against each other one.")
@csv_option("Print CSV, one row a player.")
@json_option
@reads_records
def command(inputs: Inputs, crosstable: bool, as_csv: CsvOutput | None, as_json: bool) -> None:
    """Rank the players of any records: points, tie-breaks, and ratings with 95% intervals."""
    at_most_one(json=as_json, csv=as_csv)
    inputs.tallies = True
    standings = _standings_of(inputs)
    if not (ranked := standings.ranked()):
        terminal.complain("no results found")
        return
    rows = ranking.as_rows(ranked)
    if as_json:
        for row, one in zip(rows, ranked, strict=True):
            against: Json = {name: {"games": n, "points": round(one.scored[name], 6)} for name, n in one.met.items()}
            terminal.show(dump(row | ({"against": against} if crosstable else {})) + "\n")
    elif as_csv:
        names = [entrant.name for entrant in ranked] if crosstable else []
        as_csv.show([*rows[0], *names])
        for row, one in zip(rows, ranked, strict=True):
            points = [round(one.scored[name], 6) if one.met[name] else None for name in names]
            as_csv.show([*row.values(), *points])
    else:
        paint = terminal.Paint(sys.stdout)
        terminal.show(ranking.as_table(ranked, paint, by_rating=standings.by_rating))
        terminal.show("\n" + ranking.crosstable(ranked, paint) if crosstable else "")


def _standings_of(inputs: Inputs) -> Standings:
    standings, people, copies, left_out = Standings(), People(), Copies(), Counter[str]()
    between_people = Counter[Result]()  # these wait until it is known who is who
    for entry, checked in inputs.games():
        people.meet(checked)
        if not checked.valid:
            continue
        result = result_of(checked)
        if not (all(result.players) or result.is_bye):
            left_out["a player has no name"] += 1
        elif awaits_result(checked) and not checked.played.actions:
            left_out["no result yet"] += 1
        else:
            copies.check(sheet_of(entry.file, checked))
            if is_by_bots(checked):
                standings.add(result)
            else:
                between_people[result] += 1
    for result in between_people.elements():
        standings.add(people.merged(result))
    for note in people.notes():
        terminal.complain(f"note: {note}")
    for why, count in left_out.items():
        terminal.complain(f"{counted(count, 'record')} left out: {why}")
    return standings
