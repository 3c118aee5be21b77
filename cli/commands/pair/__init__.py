from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

import click

from kifu.cli.arguments.flags import at_most_one, chooses_rules, encoding_option, require_game, seed_option
from kifu.cli.arguments.inputs import Inputs
from kifu.cli.arguments.usage import Examples
from kifu.cli.commands.pair.earlier_rounds import EarlierRounds
from kifu.cli.console import terminal
from kifu.cli.status import Trouble
from kifu.core.game import AnyGame
from kifu.core.league.round_robin import Round, round_robin
from kifu.core.league.swiss import Swiss
from kifu.core.wording import counted, quoted, suggestion
from kifu.notation.read.json_parsing import tag_fault
from kifu.notation.referee.checked import Checked
from kifu.notation.referee.header import Defaults, player_tags
from kifu.notation.referee.people import People, spelling
from kifu.notation.syntax.results import spell_result
from kifu.notation.syntax.tags import SEATS
from kifu.notation.write.canonical import canonical, record_of
from kifu.notation.write.forms import TEXT, Joiner, written


@click.command(
    "pair",
    cls=Examples,
    epilog="""
        kifu pair Aiko Ben Chie Dai > evening.kifu
        kifu pair --game Urigel --set Seats=3 --rounds 4 --players nine.txt
        kifu pair --players club.txt --swiss results/ > results/round2.kifu
    """,
)
@click.argument("names", nargs=-1)
@click.option("--players", "roll", type=click.Path(readable=False), metavar="FILE", help="More names, one a line.")
@click.option("--rounds", type=click.IntRange(1, 1000), metavar="N", help="Default: until every two have met.")
@click.option(
    "--swiss",
    multiple=True,
    type=click.Path(readable=False),
    help="Pair one Swiss round from these results. May repeat.",
)
@click.option("--event", metavar="TEXT", help="The Event tag.")
@encoding_option
@seed_option
@chooses_rules
def command(
    names: tuple[str, ...],
    roll: str | None,
    rounds: int | None,
    swiss: tuple[str, ...],
    event: str | None,
    encoding: str | None,
    seed: int,
    defaults: Defaults,
) -> None:
    """Write blank scoresheets for people: a round robin, or the next round of a Swiss.

    Fill in the moves, or only the Result tag. In a Swiss, the names are those who play this round; without any,
    everyone in the results does.
    """
    at_most_one(rounds=rounds, swiss=swiss)
    given = [spelling(name) for name in [*names, *(_names_in(roll, encoding) if roll else [])]]
    people, earlier = People(), EarlierRounds()
    if swiss:
        earlier.read(Inputs(swiss, defaults, encoding), people)
    for name in given:
        people.introduce(name)
    results, last_round, event = earlier.results(people), earlier.last_round(people), event or earlier.event
    known = list(dict.fromkeys(name for result in results for name in result.players if name))
    players = given or known
    game = require_game(earlier.next_rules(defaults))
    _require_one_each(given, people, known)
    _require_names(players, event)
    for note in [*people.notes(), *_newcomers(given, known)]:
        terminal.complain(f"note: {note}")
    if swiss:
        plan = [Swiss(players, results).next_round(game.seats, seed)]
    else:
        plan = round_robin(len(players), game.seats, rounds, seed)
    joiner, sheets = Joiner(TEXT), []
    for number, tables in enumerate(plan, last_round + 1):
        for board, table in enumerate(tables, 1):
            tags = ({"Event": event} if event else {}) | {"Round": str(number), "Board": str(board)}
            sheets.append(joiner.next(_sheet(game, [players[player] for player in table], tags)))
    terminal.show_data("".join(sheets))
    terminal.tell(
        f"Round {last_round + 1}: {counted(len(sheets), 'sheet')}\n" if swiss else _evenness(plan, len(players))
    )


def _names_in(path: str, encoding: str | None) -> list[str]:
    inputs = Inputs((path,), Defaults(), encoding)
    lines = inputs.text(path).splitlines()
    if inputs.status:
        raise click.exceptions.Exit(inputs.status)
    return [line for line in lines if line.strip() and not line.lstrip().startswith("#")]


def _require_one_each(given: Sequence[str], people: People, known: Sequence[str]) -> None:
    listed: dict[str, str] = {}
    in_results = set(known)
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
    if fault := tag_fault("Event", event):
        raise Trouble(fault)
    if len(players) < 2:
        raise click.UsageError("name at least two players, here or with --players")


def _newcomers(given: Sequence[str], known: Sequence[str]) -> Iterator[str]:
    in_results, absent = set(known), sorted(set(known) - set(given))
    for name in given:
        if known and name not in in_results:
            hint = suggestion(name, absent)
            yield f"{name} has no results so far" + (f"; {hint}" if hint.endswith("?") else "")


def _sheet(game: AnyGame, names: Sequence[str], tags: dict[str, str]) -> str:
    game = require_game(Defaults(type(game), {**game.options, SEATS: str(max(2, len(names)))}))
    tags |= dict(zip(player_tags(game, game.seats), names, strict=False))
    if len(names) == 1:
        tags |= {"Result": spell_result([0], 2), "Termination": "bye"}
    return written(canonical(Checked(record_of(game, [], tags))), TEXT)


def _evenness(plan: Sequence[Round], players: int) -> str:
    met = Counter(frozenset(pair) for tables in plan for table in tables for pair in combinations(table, 2))
    times = [met[frozenset(pair)] for pair in combinations(range(players), 2)]
    often = counted(max(times), "time") if min(times) == max(times) else f"{min(times)} to {max(times)} times"
    return f"{counted(len(plan), 'round')}, {counted(sum(map(len, plan)), 'sheet')}; any two players meet {often}\n"
