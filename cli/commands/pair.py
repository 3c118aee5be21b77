"""`kifu pair`: writes the blank scoresheets of a round robin, or of the next round of a Swiss or a knockout."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import click

from kifu.cli import terminal
from kifu.cli.arguments.inputs import Entry, Inputs, read_entrants
from kifu.cli.arguments.notices import print_notice
from kifu.cli.arguments.options import Handler, at_most_one, csv_option, encoding_option, rule_options, seed_option
from kifu.cli.arguments.outputs import PAIR_OUT_HELP, open_page_output, out_option, page_option
from kifu.cli.arguments.scoring import scoring_options
from kifu.cli.arguments.usage import KifuCommand, expand_wildcards
from kifu.cli.errors import CommandError
from kifu.cli.events.games import Records
from kifu.cli.events.knockout import KnockoutOptions, pair_knockout_round
from kifu.cli.events.notices import Notify
from kifu.cli.events.pairing import BlankSheets, pair_round_robin, pair_swiss_round
from kifu.cli.events.swiss import RESULTS_MISSING, Changes
from kifu.cli.files.folders import STDIN
from kifu.cli.printing import CsvOutput
from kifu.core.events.scoring import Scoring
from kifu.core.messages import N_, _, quoted
from kifu.notation.parse.player_list import MAX_ROUNDS, Entrant
from kifu.notation.pipeline import parse_record
from kifu.notation.validate.game import ValidatedGame, validate_record
from kifu.notation.validate.header import DefaultRules
from kifu.notation.write.formats import JSONL, TEXT


def _change_option(flag: str, help_text: str) -> Callable[[Handler], Handler]:
    return click.option(flag, multiple=True, metavar="NAME", help=help_text)


@click.command(
    "pair",
    cls=KifuCommand,
    help=N_(
        "Write blank scoresheets for people: a round robin, or the next round of a Swiss or a knockout.\n\n"
        "Fill in the moves, or only the result. NAMES are the players who play on, the strongest first. "
        "If you give none, the earlier rounds show who is still there and how they were seeded."
    ),
    epilog="""
        kifu pair Aiko Ben Chie Dai --out evening.kifu
        kifu pair --game Urigel --set Seats=3 --rounds 4 --players nine.txt
        kifu pair --players club.csv --swiss cup/ --html round1.html --out cup/1.kifu
        kifu pair --players club.xlsx --swiss cup.xlsx --out cup.xlsx
        kifu pair --swiss cup/ --join Jun --withdraw Ben --out cup/2.csv
        kifu pair --knockout cup/ --top 4 --third-place --out cup/semi-finals.csv
    """,
)
@click.argument("names", nargs=-1)
@click.option(
    "--players",
    "players_file",
    type=click.Path(readable=False),
    metavar="FILE",
    help=N_("Read more names from this file: one on each line, or a CSV table with optional Rating and Absent."),
)
@click.option(
    "--rounds",
    type=click.IntRange(1, MAX_ROUNDS),
    metavar="N",
    help=N_("Pair N rounds of a round robin. Default: as many as it takes for every two players to meet."),
)
@click.option(
    "--swiss",
    multiple=True,
    type=click.Path(readable=False),
    callback=expand_wildcards,
    help=N_("Pair the next round of a Swiss from the results in this file or folder. May be repeated."),
)
@click.option(
    "--knockout",
    multiple=True,
    type=click.Path(readable=False),
    callback=expand_wildcards,
    help=N_(
        "Pair the next round of a knockout from the results in this file or folder. "
        "A draw is replayed, unless the sheet says who goes on under Advances. May be repeated."
    ),
)
@click.option(
    "--top",
    type=click.IntRange(2),
    metavar="N",
    help=N_("Start the knockout with the best N players of the standings, or the first N of the names."),
)
@click.option(
    "--third-place/--no-third-place",
    default=None,
    help=N_(
        "In a knockout, pair a third-place game with the final, or not. Default: what the sheets say, or else not."
    ),
)
@_change_option("--join", N_("In a Swiss, add a late entry or bring a player back. May be repeated."))
@_change_option(
    "--withdraw", N_("In a Swiss or a knockout, take this player out of all further rounds. May be repeated.")
)
@_change_option("--bye", N_("In a Swiss, let this player miss the round for half a point. May be repeated."))
@_change_option("--absent", N_("In a Swiss, let this player miss the round for no point. May be repeated."))
@click.option(
    "--event", default="", metavar="TEXT", help=N_("Set the Event tag. Default: that of the earlier rounds, if any.")
)
@scoring_options
@out_option(
    PAIR_OUT_HELP,
    kifu={"wants_csv": False},
    jsonl={"output_format": JSONL, "wants_csv": False},
    csv={"wants_csv": True},
    html={"html": "-", "wants_csv": False},
)
@csv_option(N_("Print the sheets as CSV, with one row for each table."))
@page_option("html", N_("Also write a page to print, with the pairings and a scoresheet for each table."))
@encoding_option
@seed_option
@rule_options
def command(
    names: tuple[str, ...],
    players_file: str | None,
    rounds: int | None,
    swiss: tuple[str, ...],
    knockout: tuple[str, ...],
    top: int | None,
    third_place: bool | None,
    event: str,
    scoring: Scoring,
    as_csv: CsvOutput | None,
    html: str | None,
    encoding: str | None,
    seed: int,
    defaults: DefaultRules,
    output_format: str = TEXT,
    **changes: tuple[str, ...],
) -> None:
    at_most_one(rounds=rounds, swiss=swiss, knockout=knockout)
    if html == "-":
        at_most_one(html=html, csv=as_csv)
    for option, players in changes.items():
        if players and not (swiss or (knockout and option == "withdraw")):
            raise click.UsageError(_("{option} is for a Swiss, and needs --swiss.", option=f"--{option}"))
    if (top or third_place) and not knockout:
        option = "--top" if top else "--third-place"
        raise click.UsageError(_("{option} is for a knockout, and needs --knockout.", option=option))
    entrants = [
        *_read_names(names, has_others=bool(players_file)),
        *(read_entrants(players_file, encoding) if players_file else []),
    ]
    if swiss:
        sheets = _pair_from_results(
            Inputs(swiss, defaults, encoding),
            lambda records, notify: pair_swiss_round(
                records, entrants, Changes(**changes), defaults, notify, event=event, seed=seed, scoring=scoring
            ),
        )
    elif knockout:
        options = KnockoutOptions(top, third_place, changes["withdraw"])
        sheets = _pair_from_results(
            Inputs(knockout, defaults, encoding),
            lambda records, notify: pair_knockout_round(
                records, entrants, options, defaults, notify, event=event, scoring=scoring
            ),
        )
    else:
        sheets = pair_round_robin(entrants, defaults, event=event, rounds=rounds, seed=seed, scoring=scoring)
    for note in sheets.notes:
        terminal.report_note(note)
    with open_page_output(html, [players_file, *swiss, *knockout]) as write_page:
        if write_page:
            from kifu.cli.render.html.events import pairings_page  # most runs write no page

            games = {size: sheets.game_for(size) for size in {len(pairing.players) for pairing in sheets.pairings}}
            write_page(pairings_page(sheets.event, sheets.game, games, sheets.pairings))
    if as_csv:
        for row in sheets.as_rows():
            as_csv.print_row(row)
    elif html != "-":
        terminal.write_data(sheets.as_records(output_format))
    for line in sheets.summary:
        terminal.say(line)


def _read_names(names: Sequence[str], *, has_others: bool) -> list[Entrant]:
    """People put commas between names, and a Japanese keyboard types a space at which the shell does not split."""
    if len(names) == 1 and not has_others and len(re.findall(r"[^\s,、，]+", names[0])) > 2:
        raise click.UsageError(
            _("{text} is read as one name. Put a plain half-width space between two players.", text=quoted(names[0]))
        )
    return [Entrant(name.rstrip(",、，")) for name in names if name not in (",", "、", "，")]


def _pair_from_results(inputs: Inputs, pair: Callable[[Records, Notify], BlankSheets]) -> BlankSheets:
    """Pairs the round. If any input has an error, which is reported by then, it ends the command with that status."""
    inputs.counts_results = True
    try:
        sheets = pair(_earlier_records(inputs), partial(print_notice, inputs))
    except CommandError:
        if not inputs.status:
            raise
    if inputs.status:
        hint = N_("To start an event, make an empty folder for it, or name its new workbook after --out too.")
        is_new = not any(name == STDIN or os.path.exists(name) for name in inputs.files)
        terminal.report(_(hint if is_new else RESULTS_MISSING))
        raise click.exceptions.Exit(inputs.status)
    return sheets


def _earlier_records(inputs: Inputs) -> Iterator[tuple[str, ValidatedGame]]:
    """Validates the records so that an option which is set for the next round makes no earlier game invalid."""
    given = inputs.defaults
    without_options = DefaultRules(given.game)
    for entry in inputs.game_entries():
        predates_options = bool(given.options) and not _is_valid(entry, given) and _is_valid(entry, without_options)
        inputs.defaults = without_options if predates_options else given
        yield entry.file, inputs.validate(entry)


def _is_valid(entry: Entry, defaults: DefaultRules) -> bool:
    return validate_record(parse_record(entry.record_text), defaults).valid
