"""`kifu stats`: measures how each set of rules behaves in the games of the input."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import click

from kifu.cli import terminal
from kifu.cli.arguments.inputs import Entry, Inputs
from kifu.cli.arguments.notices import print_notice
from kifu.cli.arguments.options import at_most_one, csv_option, input_options, jobs_option, json_option
from kifu.cli.arguments.outputs import AS_TABLE, open_page_output, out_option, page_option
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.events.duplicates import DuplicateFinder, Sheet, sheet_of
from kifu.cli.matches.workers import parallel_map
from kifu.cli.printing import CsvOutput, print_rows
from kifu.cli.progress import progress
from kifu.cli.render.reports import stats
from kifu.cli.render.reports.measures import STATS_COLUMNS
from kifu.cli.render.reports.sections import as_text, render_report_page
from kifu.core.events.results import Result
from kifu.core.events.statistics import GameSummary, Statistics, summarise_game
from kifu.core.games.registry import Rules
from kifu.core.messages import N_, _, pgettext
from kifu.notation.pipeline import parse_record
from kifu.notation.validate.game import validate_record
from kifu.notation.validate.header import DefaultRules
from kifu.notation.validate.summary import margin_of, result_of


class _MeasuredGame(NamedTuple):
    result: Result
    margin: float | None
    summary: GameSummary | None


@click.command(
    "stats",
    cls=KifuCommand,
    help=N_(
        "Measure how a game behaves: the seats' shares, margins, lengths, leads, squares and auctions.\n\n"
        "Each set of rules is counted separately. Forfeits and unfinished games are left out."
    ),
    epilog="""
        kifu stats club/
        kifu tournament --game Urigel -p search -p search | kifu stats --html urigel.html
        kifu stats --json games.kifu | jq .shares
    """,
)
@out_option(**AS_TABLE)
@page_option("html", N_("Also write a page with plots."))
@jobs_option
@csv_option(N_("Print CSV, with one row for each set of rules."))
@json_option
@input_options
def command(inputs: Inputs, html: str | None, jobs: int, as_csv: CsvOutput | None, as_json: bool) -> None:
    at_most_one(json=as_json, csv=as_csv)
    inputs.counts_results = True
    by_rules: dict[Rules, Statistics] = {}
    with open_page_output(html, inputs.files) as write_page:
        for game in DuplicateFinder(partial(print_notice, inputs)).once_each(_measure_all(inputs, jobs)):
            if (rules := game.result.rules) not in by_rules:
                by_rules[rules] = Statistics(rules.game())
            by_rules[rules].add(game.result, game.margin, game.summary)
        if not by_rules:
            terminal.report(_("There are no results."))
            return
        sections = list(map(stats.as_section, by_rules.values()))
        if write_page:
            write_page(render_report_page(_("Statistics"), sections))
    if html == "-":
        return
    if as_json or as_csv:
        print_rows(list(map(stats.as_json, by_rules.values())), as_csv, STATS_COLUMNS)
    else:
        terminal.write_out(as_text(sections))


def _measure_all(inputs: Inputs, jobs: int) -> Iterator[tuple[Sheet, _MeasuredGame]]:
    with progress(pgettext("unit of a progress bar", "records"), None) as update:
        for entry_to_report, game in parallel_map(partial(_measure, inputs.defaults), inputs.game_entries(), jobs):
            update(advance=1)
            if entry_to_report:
                inputs.validate(entry_to_report)
            if game:
                yield game


def _measure(defaults: DefaultRules, entry: Entry) -> tuple[Entry | None, tuple[Sheet, _MeasuredGame] | None]:
    """Runs in a worker. Returns the entry if it has findings to print, and its game unless it is invalid or a bye."""
    validated = validate_record(parse_record(entry.record_text), defaults)
    entry_to_report = entry if validated.findings or validated.header.overridden_defaults else None
    if not (validated.valid and validated.game) or (result := result_of(validated)).is_bye:
        return entry_to_report, None
    summary = summarise_game(validated.game, validated.replay.states, validated.replay.actions)
    game = _MeasuredGame(result, margin_of(validated), summary)
    return entry_to_report, (sheet_of(entry.file, validated, result), game)
