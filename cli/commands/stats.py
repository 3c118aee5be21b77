from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import click

from kifu.cli.arena.workers import in_order
from kifu.cli.arguments.copies import Copies, Sheet, sheet_of
from kifu.cli.arguments.flags import at_most_one, csv_option, jobs_option, json_option, reads_records
from kifu.cli.arguments.inputs import Entry, Inputs
from kifu.cli.arguments.outputs import AS_TABLE, out_option, output, output_option
from kifu.cli.arguments.usage import Examples
from kifu.cli.console import terminal
from kifu.cli.console.csv_rows import CsvOutput
from kifu.cli.console.progress import progress
from kifu.cli.views.reports import behaviour
from kifu.cli.views.reports.export import STATS_COLUMNS, show_rows
from kifu.cli.views.reports.sections import as_report, as_text
from kifu.core.games.registry import Rules
from kifu.core.stats.results import Result
from kifu.core.stats.statistics import Outline, Statistics, outline_of
from kifu.notation.read.reading import parse
from kifu.notation.referee.checked import Checked
from kifu.notation.referee.header import Defaults
from kifu.notation.referee.summary import margin_of, result_of


class _Observed(NamedTuple):
    result: Result
    margin: float | None
    outline: Outline | None


@click.command(
    "stats",
    cls=Examples,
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
        for observed in Copies(inputs).once_each(_read(inputs, jobs)):
            if (rules := observed.result.rules) not in found:
                found[rules] = Statistics(rules.game())
            found[rules].add(observed.result, observed.margin, observed.outline)
        if not found:
            terminal.complain("no results found")
            return
        sections = [behaviour.as_section(stats) for stats in found.values()]
        if write_page:
            write_page(as_report("Statistics", sections))
    if html == "-":
        return
    if as_json or as_csv:
        show_rows(list(map(behaviour.as_json, found.values())), as_csv, STATS_COLUMNS)
    else:
        terminal.show(as_text(sections))


def _read(inputs: Inputs, jobs: int) -> Iterator[tuple[Sheet, _Observed]]:
    with progress("records", None) as update:
        for remarkable, observed in in_order(partial(_observe, inputs.defaults), inputs.game_entries(), jobs):
            update(advance=1)
            if remarkable:
                inputs.check(remarkable)
            if observed:
                yield observed


def _observe(defaults: Defaults, entry: Entry) -> tuple[Entry | None, tuple[Sheet, _Observed] | None]:
    """The entry again if there is something to say about it, and what to count of it."""
    checked = Checked(parse(entry.record_text), defaults)
    remarkable = entry if checked.findings or checked.header.overridden else None
    if not (checked.valid and checked.game) or (result := result_of(checked)).is_bye:
        return remarkable, None
    outline = outline_of(checked.game, checked.played.states, checked.played.actions)
    return remarkable, (sheet_of(entry.file, checked, result), _Observed(result, margin_of(checked), outline))
