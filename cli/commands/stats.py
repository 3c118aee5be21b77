import click

from kifu.cli import terminal
from kifu.cli.inputs import Inputs
from kifu.cli.options import json_option, reads_records
from kifu.cli.outputs import output, output_option
from kifu.cli.progress import progress
from kifu.cli.studies import behaviour
from kifu.cli.studies.sections import as_report, as_text
from kifu.cli.usage import Examples
from kifu.core.games.registry import Rules
from kifu.core.league.statistics import Statistics
from kifu.notation.json_writer import dump
from kifu.notation.summary import margin_of, result_of


@click.command(
    "stats",
    cls=Examples,
    epilog="""
        kifu stats club/
        kifu tournament --game Urigel -p search -p search | kifu stats --html urigel.html
        kifu stats --json games.kifu | jq .shares
    """,
)
@output_option("html", "Also write a page with plots.")
@json_option
@reads_records
def command(inputs: Inputs, html: str | None, as_json: bool) -> None:
    """Say how a game behaves: the seats' shares, margins, lengths, squares and auctions.

    Each set of rules is counted apart. Forfeits and unfinished games are left out.
    """
    found: dict[Rules, Statistics] = {}
    with output(html, inputs.files) as write_page:
        with progress("records", None) as update:
            for _, checked in inputs.games():
                update(advance=1)
                if checked.valid and not (result := result_of(checked)).is_bye:
                    if result.rules not in found:
                        found[result.rules] = Statistics(result.rules.game())
                    found[result.rules].add(result, margin_of(checked), checked.played.states, checked.played.actions)
        if not found:
            terminal.complain("no results found")
            return
        sections = [behaviour.as_section(stats) for stats in found.values()]
        if write_page:
            write_page(as_report("Statistics", sections))
    if html != "-":
        lines = (dump(behaviour.as_json(stats)) + "\n" for stats in found.values())
        terminal.show("".join(lines) if as_json else as_text(sections))
