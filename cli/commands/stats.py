from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import click

from kifu.cli import terminal
from kifu.cli.arguments.duplicates import DuplicateGames, Sheet, sheet_of
from kifu.cli.arguments.inputs import Entry, Inputs
from kifu.cli.arguments.options import at_most_one, csv_option, jobs_option, json_option, reads_records
from kifu.cli.arguments.outputs import AS_TABLE, out_option, output, output_option
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.matches.workers import parallel_map
from kifu.cli.printing import CsvOutput, show_rows
from kifu.cli.progress import progress
from kifu.cli.render.reports import stats as behaviour
from kifu.cli.render.reports.measures import STATS_COLUMNS
from kifu.cli.render.reports.sections import as_text, render_report_page
from kifu.core.events.results import Result
from kifu.core.events.statistics import GameSummary, Statistics, summarise_game
from kifu.core.games.registry import Rules
from kifu.notation.pipeline import parse_record
from kifu.notation.validate.game import validate_record
from kifu.notation.validate.header import DefaultRules
from kifu.notation.validate.summary import margin_of, result_of


class _Observed(NamedTuple):
    result: Result
    margin: float | None
    outline: GameSummary | None


@click.command(
    "stats",
    cls=KifuCommand,
    epilog="""
        kifu stats club/
        kifu tournament --game Urigel -p search -p search | kifu stats --html urigel.html
        kifu stats --json games.kifu | jq .shares
    """,
)
@out_option(**AS_TABLE)
@output_option("html", "Also write a page with plots.")
@jobs_option
@csv_option("Print CSV, one line a set of rules.")
@json_option
@reads_records
def command(inputs: Inputs, html: str | None, jobs: int, as_csv: CsvOutput | None, as_json: bool) -> None:
    """Say how a game behaves: the seats' shares, margins, lengths, leads, squares and auctions.

    Each set of rules is counted apart. Forfeits and unfinished games are left out.
    """
    at_most_one(json=as_json, csv=as_csv)
    found: dict[Rules, Statistics] = {}
    inputs.tallies = True
    with output(html, inputs.files) as write_page:
        for observed in DuplicateGames(inputs).once_each(_read(inputs, jobs)):
            if (rules := observed.result.rules) not in found:
                found[rules] = Statistics(rules.game())
            found[rules].add(observed.result, observed.margin, observed.outline)
        if not found:
            terminal.report("no results found")
            return
        sections = [behaviour.as_section(stats) for stats in found.values()]
        if write_page:
            write_page(render_report_page("Statistics", sections))
    if html == "-":
        return
    if as_json or as_csv:
        show_rows(list(map(behaviour.as_json, found.values())), as_csv, STATS_COLUMNS)
    else:
        terminal.write_out(as_text(sections))


def _read(inputs: Inputs, jobs: int) -> Iterator[tuple[Sheet, _Observed]]:
    with progress("records", None) as update:
        for remarkable, observed in parallel_map(partial(_observe, inputs.defaults), inputs.game_entries(), jobs):
            update(advance=1)
            if remarkable:
                inputs.check(remarkable)
            if observed:
                yield observed


def _observe(defaults: DefaultRules, entry: Entry) -> tuple[Entry | None, tuple[Sheet, _Observed] | None]:
    """The entry again if there is something to say about it, and what to count of it."""
    checked = validate_record(parse_record(entry.record_text), defaults)
    remarkable = entry if checked.findings or checked.header.overridden_defaults else None
    if not (checked.valid and checked.game) or (result := result_of(checked)).is_bye:
        return remarkable, None
    outline = summarise_game(checked.game, checked.replay.states, checked.replay.actions)
    return remarkable, (sheet_of(entry.file, checked, result), _Observed(result, margin_of(checked), outline))
