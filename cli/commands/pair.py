import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import click

from kifu.cli import terminal
from kifu.cli.inputs import Inputs
from kifu.cli.options import at_most_one, chooses_rules, require_game, seed_option
from kifu.cli.status import INVALID, Trouble
from kifu.cli.usage import Examples
from kifu.core.game import AnyGame
from kifu.core.league.pairing import Round, round_robin
from kifu.core.league.results import Result
from kifu.core.league.swiss import Swiss
from kifu.core.words import counted, quoted, suggestion
from kifu.notation.canonical import canonical, record_of
from kifu.notation.forms import TEXT, Joiner, written
from kifu.notation.header import SEATS, Defaults, player_tags
from kifu.notation.json_parsing import tag_fault
from kifu.notation.referee import Checked
from kifu.notation.results import spell_result
from kifu.notation.summary import awaits_result, result_of, tag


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
@seed_option
@chooses_rules
def command(
    names: tuple[str, ...],
    roll: str | None,
    rounds: int | None,
    swiss: tuple[str, ...],
    event: str | None,
    seed: int,
    defaults: Defaults,
) -> None:
    """Write blank scoresheets for people: a round robin, or the next round of a Swiss.

    Fill in the moves, or only the Result tag. In a Swiss, the names are those who play this round; without any,
    everyone in the results does.
    """
    at_most_one(rounds=rounds, swiss=swiss)
    people = [unicodedata.normalize("NFC", name.strip()) for name in [*names, *(_names_in(roll) if roll else [])]]
    results, last_round, last_event = _so_far(swiss, defaults) if swiss else ([], 0, "")
    known = list(dict.fromkeys(name for result in results for name in result.players if name))
    for newcomer in (name for name in people if known and name not in known):
        hint = suggestion(newcomer, [name for name in known if name not in people])
        terminal.complain(f"note: {newcomer} has no results so far{f'; {hint}' if hint.endswith('?') else ''}")
    people, event = people or known, event or last_event
    if results and not defaults.game:
        rules = max((result.rules for result in results), key=lambda rules: rules.seats)
        defaults = Defaults(type(rules.game()), {**dict(rules.options), SEATS: str(rules.seats), **defaults.options})
    game = require_game(defaults)
    _require_names(people, event)
    if swiss:
        plan = [Swiss(people, results).next_round(game.seats, seed)]
    else:
        plan = round_robin(len(people), game.seats, rounds, seed)
    joiner, sheets = Joiner(TEXT), []
    for number, tables in enumerate(plan, last_round + 1):
        for board, table in enumerate(tables, 1):
            tags = ({"Event": event} if event else {}) | {"Round": str(number), "Board": str(board)}
            sheets.append(joiner.next(_sheet(game, [people[player] for player in table], tags)))
    terminal.show_data("".join(sheets))
    terminal.tell(
        f"Round {last_round + 1}: {counted(len(sheets), 'sheet')}\n" if swiss else _evenness(plan, len(people))
    )


def _names_in(path: str) -> list[str]:
    inputs = Inputs((path,), Defaults())
    lines = inputs.text(path).splitlines()
    if inputs.status:
        raise click.exceptions.Exit(inputs.status)
    return [line for line in lines if line.strip() and not line.lstrip().startswith("#")]


def _require_names(people: Sequence[str], event: str) -> None:
    for name, count in Counter(people).items():
        if name in ("", "?") or tag_fault("Player", name):
            raise Trouble(f"{quoted(name)} will not do as a name")
        if count > 1:
            raise Trouble(f"{name} is listed twice; two people need two names")
    if fault := tag_fault("Event", event):
        raise Trouble(fault)
    if len(people) < 2:
        raise click.UsageError("name at least two players, here or with --players")


def _so_far(paths: tuple[str, ...], defaults: Defaults) -> tuple[list[Result], int, str]:
    """The results in the order of their rounds, the last round's number, and the event's name."""
    inputs, event = Inputs(paths, defaults), ""
    games: dict[tuple[object, ...], tuple[int, Result]] = {}
    for entry, checked in inputs.games():
        if not checked.valid:
            continue
        result, number = result_of(checked), tag(checked, "Round").partition(".")[0]
        if awaits_result(checked):
            names = " v ".join(name or "?" for name in result.players)
            inputs.fail(INVALID, f"{entry.file}:{checked.line}: {names} has no result yet")
        known = int(number) if number.isascii() and number.isdigit() and len(number) < 9 else 0
        # A file may be reached twice, by its own name and by its folder's.
        games[(known, result) if known else (entry.file, entry.number)] = known, result
        event = tag(checked, "Event") or event
    if inputs.status:
        terminal.complain("the next round is not paired until every result is in")
        raise click.exceptions.Exit(inputs.status)
    ordered = sorted(games.values(), key=lambda game: game[0])
    played = Counter(name for _, result in ordered for name in result.players if name)
    return [result for _, result in ordered], (ordered and ordered[-1][0]) or max(played.values(), default=0), event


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
