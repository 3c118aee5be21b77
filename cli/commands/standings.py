"""`kifu standings`: prints the ranking of the players as a table, JSON, CSV or a page."""

import sys
from collections.abc import Sequence
from functools import partial

import click

from kifu.cli import terminal
from kifu.cli.arguments.inputs import Inputs
from kifu.cli.arguments.notices import print_notice
from kifu.cli.arguments.options import at_most_one, csv_option, input_options, json_option
from kifu.cli.arguments.outputs import AS_TABLE, open_page_output, out_option, page_option
from kifu.cli.arguments.scoring import scoring_options
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.events.games import EventReader, Records
from kifu.cli.events.standings import rank_games
from kifu.cli.printing import CsvOutput
from kifu.cli.render.text.standings import as_rows, as_table, crosstable
from kifu.cli.render.text.style import Styler
from kifu.core.events.scoring import Scoring
from kifu.core.events.standings import PlayerStanding
from kifu.core.messages import N_, _
from kifu.notation.split.text import BulkText
from kifu.notation.validate.result_only import ResultOnlyValidator
from kifu.notation.write.formats import dump_json


@click.command(
    "standings",
    cls=KifuCommand,
    help=N_("Rank the players of any records by points and tie-breaks. A knockout decides the top places."),
    epilog="""
        kifu standings --crosstable club/
        kifu standings --html table.html club/
        kifu standings --points 3,1,0 --tiebreaks direct-encounter,wins club/
        kifu tournament -p greedy -p random | kifu standings --csv
        kifu standings --json games.kifu | jq -r 'select(.rank == 1).player'
    """,
)
@click.option(
    "--crosstable", "with_crosstable", is_flag=True, help=N_("Add each player's points and games against each other.")
)
@click.option(
    "--swiss/--no-swiss",
    default=None,
    help=N_("Count unplayed rounds in the tie-breaks as in a Swiss, or not. Default: only if the event is a Swiss."),
)
@scoring_options
@click.option(
    "--ratings/--no-ratings",
    default=None,
    help=N_("Show Elo ratings with 95% intervals and the advantage of each seat, or not. Default: only for bots."),
)
@out_option(**AS_TABLE)
@csv_option(N_("Print CSV, with one row for each player."))
@page_option("html", N_("Also write a page to post, with the crosstable."))
@json_option
@input_options
def command(
    inputs: Inputs,
    with_crosstable: bool,
    swiss: bool | None,
    scoring: Scoring,
    ratings: bool | None,
    as_csv: CsvOutput | None,
    html: str | None,
    as_json: bool,
) -> None:
    at_most_one(json=as_json, csv=as_csv, html=html == "-")
    inputs.counts_results = inputs.uses_bulk_validator = True
    with open_page_output(html, inputs.files) as write_page:
        notify, is_data = partial(print_notice, inputs), bool(as_json or as_csv)
        reader = EventReader(notify)
        games = reader.read(_records(inputs), needs_names=True)
        table = rank_games(
            games, reader, notify, is_swiss=swiss, scoring=scoring, with_ratings=ratings, always_rate=is_data
        )
        ranked = table.ranked
        if not ranked:
            terminal.report(_("There are no results."))
            return
        if write_page:
            from kifu.cli.render.html.events import ranking_view, standings_page  # most runs write no page

            view = ranking_view(ranked, table.layout, [*table.input_notes, *table.table_notes])
            write_page(standings_page(table.events, table.standings, ranked, view, table.bracket))
    if as_json:
        _print_json(ranked, with_crosstable)
    elif as_csv:
        _print_csv(as_csv, ranked, with_crosstable)
    elif html != "-":
        style = Styler(sys.stdout)
        terminal.write_out(as_table(ranked, style, table.layout, table.table_notes))
        if with_crosstable:
            terminal.write_out("\n" + crosstable(ranked, style))


def _records(inputs: Inputs) -> Records:
    """Like `Inputs.games`, but quicker for the many records of a large event that have only a result."""
    validator = ResultOnlyValidator(inputs.defaults)
    for entry in inputs.game_entries():
        if isinstance(entry.record_text, BulkText):
            from kifu.notation.validate.bulk import unpack_games  # only a large file needs the compiled code

            yield from ((entry.file, game) for _text, game in unpack_games(entry.record_text, inputs.defaults))
        else:
            yield entry.file, validator.validate(entry.record_text) or inputs.validate(entry)


def _print_json(ranked: Sequence[PlayerStanding], with_crosstable: bool) -> None:
    for row, player in zip(as_rows(ranked), ranked, strict=True):
        if with_crosstable:
            row["against"] = {
                name: {"games": games, "points": round(player.scored[name], 6)} for name, games in player.met.items()
            }
        terminal.write_out(dump_json(row) + "\n")


def _print_csv(csv: CsvOutput, ranked: Sequence[PlayerStanding], with_crosstable: bool) -> None:
    rows = as_rows(ranked)
    opponents = [player.name for player in ranked] if with_crosstable else []
    csv.print_row([*rows[0], *opponents])
    for row, player in zip(rows, ranked, strict=True):
        points = [round(player.scored[name], 6) if player.met[name] else None for name in opponents]
        csv.print_row([*row.values(), *points])
