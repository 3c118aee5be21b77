from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import combinations

import click

from kifu.cli.arguments.flags import (
    Handler,
    at_most_one,
    chooses_rules,
    csv_option,
    encoding_option,
    require_game,
    seed_option,
)
from kifu.cli.arguments.inputs import Inputs, shown_name
from kifu.cli.arguments.outputs import out_option, output, output_option
from kifu.cli.arguments.usage import Examples
from kifu.cli.arguments.wildcards import matching_files
from kifu.cli.commands.pair.earlier_rounds import EarlierRounds, Past
from kifu.cli.commands.pair.field import Changes, Field
from kifu.cli.commands.pair.sheets import Sheets, game_for
from kifu.cli.console import terminal
from kifu.cli.console.csv_rows import CsvOutput
from kifu.cli.status import TROUBLE, Trouble
from kifu.core.league.round_robin import Pairing, Round, round_robin
from kifu.core.league.swiss import Swiss
from kifu.core.wording import counted, quoted, safe
from kifu.notation.read.entry_list import MOST_ROUNDS, Entrant, EntryList
from kifu.notation.read.json_parsing import tag_fault
from kifu.notation.read.spreadsheet import BadSheet
from kifu.notation.referee.header import Defaults
from kifu.notation.referee.people import People, spelling
from kifu.notation.syntax.byes import BYE
from kifu.notation.write.forms import JSONL, TEXT


def _change_option(name: str, help_text: str) -> Callable[[Handler], Handler]:
    return click.option(f"--{name}", multiple=True, metavar="NAME", help=f"{help_text} May repeat.")


@click.command(
    "pair",
    cls=Examples,
    epilog="""
        kifu pair Aiko Ben Chie Dai --out evening.kifu
        kifu pair --game Urigel --set Seats=3 --rounds 4 --players nine.txt
        kifu pair --players club.csv --swiss cup/ --html round1.html --out cup/1.kifu
        kifu pair --swiss cup/ --join Jun --withdraw Ben --out cup/2.csv
    """,
)
@click.argument("names", nargs=-1)
@click.option(
    "--players",
    "roll",
    type=click.Path(readable=False),
    metavar="FILE",
    help="More names: one a line, or a spreadsheet as CSV.",
)
@click.option("--rounds", type=click.IntRange(1, MOST_ROUNDS), metavar="N", help="Default: until every two have met.")
@click.option(
    "--swiss",
    multiple=True,
    type=click.Path(readable=False),
    callback=matching_files,
    help="Pair one Swiss round from these results. May repeat.",
)
@_change_option("join", "In a Swiss: a late entry, or a player who comes back.")
@_change_option("withdraw", "In a Swiss: this player leaves.")
@_change_option("bye", "In a Swiss: this player misses the round, for half a point.")
@_change_option("absent", "In a Swiss: this player misses the round, for no point.")
@click.option("--event", metavar="TEXT", help="The Event tag.")
@out_option(
    kifu={"wants_csv": False},
    jsonl={"form": JSONL, "wants_csv": False},
    csv={"wants_csv": True},
    html={"html": "-", "wants_csv": False},
)
@csv_option("Print the sheets as CSV, one row a table.")
@output_option("html", "Also write a page to print: the pairings, and a scoresheet a table.")
@encoding_option
@seed_option
@chooses_rules
def command(
    names: tuple[str, ...],
    roll: str | None,
    rounds: int | None,
    swiss: tuple[str, ...],
    event: str | None,
    as_csv: CsvOutput | None,
    html: str | None,
    encoding: str | None,
    seed: int,
    defaults: Defaults,
    form: str = TEXT,
    **named: tuple[str, ...],
) -> None:
    """Write blank scoresheets for people: a round robin, or the next round of a Swiss.

    Fill in the moves, or only the result. In a Swiss, the names are those who play on, the strongest first; without
    any, the results tell who is still there, and how they were seeded.
    """
    at_most_one(rounds=rounds, swiss=swiss)
    if html == "-":
        at_most_one(html=html, csv=as_csv)
    for option, given_names in named.items():
        if given_names and not swiss:
            raise click.UsageError(f"--{option} is for a Swiss, and needs --swiss")
    given = _entrants(names, roll, encoding)
    people, earlier = People(), EarlierRounds()
    if swiss:
        earlier.read(Inputs(swiss, defaults, encoding), people)
    for entrant in given:
        people.introduce(entrant.name)
    for name in map(spelling, named["join"]):
        people.introduce(people.player(name))
    past, event = earlier.past(people), event or earlier.event
    game = require_game(earlier.next_rules(defaults))
    players = [entrant.name for entrant in given]
    _require_one_each(players, people, past.last_seen)
    field = Field(given, Changes(**named), past, people) if swiss else None
    _require_names(field.seeded if field else players, event)
    if len(field.playing if field else players) < 2:
        raise click.UsageError("name at least two players, here or with --players")
    notes = list(people.notes())
    if field:
        pairings, compromises = _swiss_round(field, past, game.seats, seed)
        notes += field.notes + compromises
        summary = f"Round {past.next_round}: {counted(len(pairings), 'sheet')}"
        summary += "".join(f"; {name}: {why}" for name, why in field.sitting_out.items())
    else:
        plan = round_robin(len(players), game.seats, rounds, seed)
        pairings, summary = list(_pairings(plan, players, 1)), _evenness(plan, len(players))
        if any(entrant.absent for entrant in given):
            notes.append("a round robin pairs everybody; the rounds that players miss count only with --swiss")
    for note in notes:
        terminal.complain(f"note: {note}")
    _show(Sheets(game, event, pairings, field), as_csv, form, html, [roll, *swiss])
    terminal.tell(safe(summary) + "\n")


def _show(sheets: Sheets, as_csv: CsvOutput | None, form: str, html: str | None, spared: Sequence[str | None]) -> None:
    with output(html, spared) as write_page:
        if write_page:
            from kifu.cli.views.html.pairings import pairings_page

            games = {size: game_for(sheets.game, size) for size in {len(each.players) for each in sheets.pairings}}
            write_page(pairings_page(sheets.event, sheets.game, games, sheets.pairings))
    if as_csv:
        for row in sheets.as_rows():
            as_csv.show(row)
    elif html != "-":
        terminal.show_data(sheets.as_text(form))


def _entrants(names: Sequence[str], roll: str | None, encoding: str | None) -> list[Entrant]:
    """The rated first, from the top down."""
    entrants = [*map(Entrant, names), *(_entrants_in(roll, encoding) if roll else [])]
    entrants.sort(key=lambda entrant: (entrant.rating is None, -(entrant.rating or 0)))
    return [entrant._replace(name=spelling(entrant.name)) for entrant in entrants]


def _entrants_in(path: str, encoding: str | None) -> list[Entrant]:
    inputs, file = Inputs((path,), Defaults(), encoding), shown_name(path)
    text = inputs.text(path)
    if inputs.status:
        raise click.exceptions.Exit(inputs.status)
    try:
        entry_list = EntryList(text)
    except BadSheet as fault:
        raise Trouble(f"cannot read {file}: {fault}") from None
    for row, finding in entry_list.faults:
        inputs.report(file, row, [finding], [])
    if entry_list.faults:
        raise click.exceptions.Exit(TROUBLE)
    for note in entry_list.notes:
        inputs.remark(f"{file}: {note}")
    return entry_list.entrants


def _require_one_each(given: Sequence[str], people: People, in_results: Collection[str]) -> None:
    listed: dict[str, str] = {}
    for name in given:
        player = name if name in in_results else people.player(name)  # bots' names are in the results as written
        if player in listed:
            again = "" if name == listed[player] else f", the second time as {quoted(name)}"
            raise Trouble(f"{listed[player]} is listed twice{again}; two people need two names")
        listed[player] = name


def _require_names(players: Sequence[str], event: str) -> None:
    for name in players:
        if name in ("", "?") or tag_fault("Player", name):
            raise Trouble(f"{quoted(name)} will not do as a name")
    fault = tag_fault("Event", event)
    if fault:
        raise Trouble(fault)


def _swiss_round(field: Field, past: Past, seats: int, seed: int) -> tuple[list[Pairing], list[str]]:
    """The sheets, and a note for each rule of pairing that they have to break."""
    swiss = Swiss(field.playing, past.results)
    tables = swiss.next_round(seats, seed)
    pairings = list(_pairings([tables], field.playing, past.next_round))
    pairings += [Pairing(past.next_round, None, [name], why) for name, why in field.sitting_out.items()]
    return pairings, [note for table in tables for note in _compromises(swiss, table, field.playing, seats)]


def _compromises(swiss: Swiss, table: Sequence[int], names: Sequence[str], seats: int) -> Iterator[str]:
    for one, other in swiss.rematches(table):
        yield f"{names[one]} and {names[other]} play a rematch, because kifu found no better pairing"
    if len(table) == 1 and swiss.byes[table[0]]:
        yield f"{names[table[0]]} gets another win without a game, because kifu found no better pairing"
    if len(table) == seats == 2:
        for player in swiss.third_colours(table):
            yield f"{names[player]} has the same colour three times running, because kifu found no better pairing"


def _pairings(plan: Sequence[Round], players: Sequence[str], first_round: int) -> Iterator[Pairing]:
    for number, tables in enumerate(plan, first_round):
        for board, table in enumerate(tables, 1):
            yield Pairing(number, board, [players[player] for player in table], BYE if len(table) == 1 else "")


def _evenness(plan: Sequence[Round], players: int) -> str:
    met = Counter(frozenset(pair) for tables in plan for table in tables for pair in combinations(table, 2))
    times = [met[frozenset(pair)] for pair in combinations(range(players), 2)]
    often = counted(max(times), "time") if min(times) == max(times) else f"{min(times)} to {max(times)} times"
    return f"{counted(len(plan), 'round')}, {counted(sum(map(len, plan)), 'sheet')}; any two players meet {often}"
