"""The blank sheets of a round, as records or as the rows of a spreadsheet."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import click

from kifu.cli import terminal
from kifu.cli.arguments.inputs import Inputs, shown_name
from kifu.cli.arguments.options import (
    Handler,
    at_most_one,
    chooses_rules,
    csv_option,
    encoding_option,
    require_game,
    seed_option,
)
from kifu.cli.arguments.outputs import out_option, output, output_option
from kifu.cli.arguments.usage import KifuCommand, matching_files
from kifu.cli.commands.pair_swiss import Changes, EarlierRounds, Participants, Past
from kifu.cli.errors import ERROR, CommandError
from kifu.cli.printing import CsvOutput
from kifu.core.events.round_robin import Pairing, Round, round_robin
from kifu.core.events.swiss import Swiss
from kifu.core.game import AnyGame
from kifu.core.messages import counted, printable, quoted
from kifu.notation.parse.json_lines import tag_error
from kifu.notation.parse.player_list import MOST_ROUNDS, Entrant, PlayerList
from kifu.notation.player_names import PlayerNames, spelling
from kifu.notation.split.spreadsheet import SpreadsheetError
from kifu.notation.syntax.results import BYE, HALF_POINT_BYE, NO_OPPONENT
from kifu.notation.syntax.tags import ABSENCES, SEATS, SEEDS
from kifu.notation.validate.game import validate_record
from kifu.notation.validate.header import DefaultRules, player_tags
from kifu.notation.write.canonical import canonical, record_of
from kifu.notation.write.formats import JSONL, TEXT, RecordJoiner, write_record

_RESULTS = {BYE: "1-0", HALF_POINT_BYE: "1/2-1/2"}


def game_for(game: AnyGame, players: int) -> AnyGame:
    """At a table that may be short of players."""
    return require_game(DefaultRules(type(game), {**game.options, SEATS: str(max(2, players))}))


class Sheets(NamedTuple):
    game: AnyGame
    event: str
    pairings: Sequence[Pairing]
    field: Participants | None  # of a Swiss, whose sheets carry what the next round must know

    def as_text(self, form: str) -> str:
        joiner, texts = RecordJoiner(form), []
        for pairing, remembered in zip(self.pairings, self._remembered(), strict=True):
            game = game_for(self.game, len(pairing.players))
            tags = self._event_tag() | self._table_tags(pairing)
            if pairing.termination:
                tags |= {"Result": _RESULTS.get(pairing.termination, "0-0"), "Termination": pairing.termination}
            else:
                tags["Result"] = "*"
            texts.append(
                joiner.next(write_record(canonical(validate_record(record_of(game, [], tags | remembered))), form))
            )
        return "".join(texts)

    def as_rows(self) -> Iterator[list[str]]:
        """With the header. A bye's result is in words, since a spreadsheet would make a date of 1-0."""
        seats = player_tags(self.game, self.game.seats)
        shared = {"Game": self.game.name, **self.game.options, **self._event_tag()}
        remembered = list(self._remembered())
        headings = ["Round", "Board", *seats, "Result", *shared]
        for tags in (SEEDS, ABSENCES):
            if any(tag in each for each in remembered for tag in tags):
                headings += tags[: len(seats)]
        yield headings
        for pairing, own in zip(self.pairings, remembered, strict=True):
            cells = shared | self._table_tags(pairing) | own
            if pairing.termination:
                cells |= {seats[1]: NO_OPPONENT, "Result": pairing.termination}
            yield [cells.get(heading, "") for heading in headings]

    def _event_tag(self) -> dict[str, str]:
        return {"Event": self.event} if self.event else {}

    def _table_tags(self, pairing: Pairing) -> dict[str, str]:
        tags = {"Round": str(pairing.round)}
        if pairing.board:
            tags["Board"] = str(pairing.board)
        return tags | dict(zip(player_tags(self.game, self.game.seats), pairing.players, strict=False))

    def _remembered(self) -> Iterator[dict[str, str]]:
        seeds = {name: seed for seed, name in enumerate(self.field.seeded, 1)} if self.field else {}
        absences = self.field.absences if self.field else {}
        for pairing in self.pairings:
            tags = {}
            for seat, name in enumerate(pairing.players):
                to_come = sorted(number for number in absences.get(name, ()) if number > pairing.round)
                if name in seeds:
                    tags[SEEDS[seat]] = str(seeds[name])
                if to_come:
                    tags[ABSENCES[seat]] = " ".join(map(str, to_come))
            yield tags


def _change_option(name: str, help_text: str) -> Callable[[Handler], Handler]:
    return click.option(f"--{name}", multiple=True, metavar="NAME", help=f"{help_text} May repeat.")


@click.command(
    "pair",
    cls=KifuCommand,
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
    defaults: DefaultRules,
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
    people, earlier = PlayerNames(), EarlierRounds()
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
    field = Participants(given, Changes(**named), past, people) if swiss else None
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
        terminal.report(f"note: {note}")
    _show(Sheets(game, event, pairings, field), as_csv, form, html, [roll, *swiss])
    terminal.write_err(printable(summary) + "\n")


def _show(sheets: Sheets, as_csv: CsvOutput | None, form: str, html: str | None, spared: Sequence[str | None]) -> None:
    with output(html, spared) as write_page:
        if write_page:
            from kifu.cli.render.html.events import pairings_page

            games = {size: game_for(sheets.game, size) for size in {len(each.players) for each in sheets.pairings}}
            write_page(pairings_page(sheets.event, sheets.game, games, sheets.pairings))
    if as_csv:
        for row in sheets.as_rows():
            as_csv.show(row)
    elif html != "-":
        terminal.write_data(sheets.as_text(form))


def _entrants(names: Sequence[str], roll: str | None, encoding: str | None) -> list[Entrant]:
    """The rated first, from the top down."""
    entrants = [*map(Entrant, names), *(_entrants_in(roll, encoding) if roll else [])]
    entrants.sort(key=lambda entrant: (entrant.rating is None, -(entrant.rating or 0)))
    return [entrant._replace(name=spelling(entrant.name)) for entrant in entrants]


def _entrants_in(path: str, encoding: str | None) -> list[Entrant]:
    inputs, file = Inputs((path,), DefaultRules(), encoding), shown_name(path)
    text = inputs.text(path)
    if inputs.status:
        raise click.exceptions.Exit(inputs.status)
    try:
        entry_list = PlayerList(text)
    except SpreadsheetError as fault:
        raise CommandError(f"cannot read {file}: {fault}") from None
    for row, finding in entry_list.faults:
        inputs.report(file, row, [finding], [])
    if entry_list.faults:
        raise click.exceptions.Exit(ERROR)
    for note in entry_list.notes:
        inputs.remark(f"{file}: {note}")
    return entry_list.entrants


def _require_one_each(given: Sequence[str], people: PlayerNames, in_results: Collection[str]) -> None:
    listed: dict[str, str] = {}
    for name in given:
        player = name if name in in_results else people.player(name)  # bots' names are in the results as written
        if player in listed:
            again = "" if name == listed[player] else f", the second time as {quoted(name)}"
            raise CommandError(f"{listed[player]} is listed twice{again}; two people need two names")
        listed[player] = name


def _require_names(players: Sequence[str], event: str) -> None:
    for name in players:
        if name in ("", "?") or tag_error("Player", name):
            raise CommandError(f"{quoted(name)} will not do as a name")
    fault = tag_error("Event", event)
    if fault:
        raise CommandError(fault)


def _swiss_round(field: Participants, past: Past, seats: int, seed: int) -> tuple[list[Pairing], list[str]]:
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
