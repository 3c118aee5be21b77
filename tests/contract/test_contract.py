"""What scripts and files may rely on. A line may be added to tests/data/contract.txt, but never changed or removed."""

import csv
import inspect
import json
import shutil
from pathlib import Path

import click
import pytest

import kifu
from kifu import plugin
from kifu.cli import status
from kifu.cli.main import COMMANDS
from kifu.cli.main import kifu as group
from kifu.core.games.registry import BUILT_IN_GAMES
from tests.support.helpers import SAMPLES, random_text, rows

DATA = Path(__file__).parents[1] / "data"
RELEASED = DATA / "released"
# Objects whose keys are data, such as names and squares.
OPEN = {"tags", "options", "stacks", "against", "prices", "fair_prices"}
RUN = "tournament", "-p", "random", "-p", "greedy", "--game", "ChessNim", "--set", "Pieces=Q", "--games", 4, "--seed", 7

# What docs/plugins.md teaches. These classes' other members are internal.
PLUGIN_MEMBERS = {
    "Action": "squares",
    "Dice": "odds roll",
    "Game": "name aliases sides seat_counts schema long_turns seats settings"
    " start turn legal play outcome scores board view parse resolve examples",
    "Square": "named",
    "Territorial": "objection scores symmetries",
    "Urigel": "extra_cards chips_returned",
}
# How many of the first parameters are promised, where later ones serve only the built-in games.
PLUGIN_PARAMETERS = {"Board": 5, "Cell": 1, "Illegal": 2, "Panel": 1, "Piece": 2}


def paths(value, path):
    if isinstance(value, list):
        for item in value:
            yield from paths(item, path + "[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            is_data = path.split(".")[-1] in OPEN or path == "stats .squares[]"
            yield (inner := f"{path}.{'*' if is_data else key}")
            yield from paths(item, inner)


def flags():
    yield from (f"flag kifu {spelling}" for parameter in group.params for spelling in parameter.opts)
    for name in COMMANDS:
        for parameter in group.get_command(click.Context(group), name).params:
            choices = getattr(parameter.type, "choices", [])
            yield from (
                f"flag {name} {spelling} {choice}".strip() for spelling in parameter.opts for choice in ["", *choices]
            )


def python_names():
    for name in kifu.__all__:
        thing = getattr(kifu, name)
        members = (
            {*dir(thing), *getattr(thing, "__annotations__", ())} - set(dir(ValueError))
            if inspect.isclass(thing)
            else ()
        )
        callables = {name: thing} if name not in ("Record", "IllegalAction") else {}
        for member in (member for member in members if not member.startswith("_")):
            yield f"python {name}.{member}"
            callables |= {f"{name}.{member}": method} if callable(method := getattr(thing, member, None)) else {}
        yield f"python {name}"
        for owner, function in callables.items():
            yield from (f"python {owner}({parameter})" for parameter in parameters(function))


def parameters(function):
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        default = "" if each.default is each.empty else f"={each.default!r}"
        yield f"{'*' if each.kind is each.KEYWORD_ONLY else place}: {each.name}{default}"


def plugin_names():
    for name in plugin.__all__:
        thing = getattr(plugin, name)
        yield f"plugin {name}"
        if name not in ("Action", "Dice", "Game", "PluginError", "Territorial", "Urigel"):  # these are never called
            promised = list(parameters(thing))[: PLUGIN_PARAMETERS.get(name)]
            yield from (f"plugin {name}({parameter})" for parameter in promised)
        for member in PLUGIN_MEMBERS.get(name, "").split():
            found = getattr(plugin.Territorial({}, 2) if name == "Game" else thing, member)
            yield f"plugin {name}.{member}"
            if callable(found):
                yield from (f"plugin {name}.{member}({parameter})" for parameter in parameters(getattr(thing, member)))


def json_keys(run, save):
    games = [SAMPLES / f"{name}.kifu" for name in ("territorial", "chessnim", "chego", "igel", "urigel")]
    race = save(random_text("Urigel", limit=30))
    balance = "-p", "random", "--games", 2
    calls = [
        ("validate", *games, save("K@e1", "open.kifu")),
        *((command, *games) for command in ("score", "replay", "stats")),
        ("moves", "--game", "Igel"),
        ("moves", "--game", "Igel", "--perft", 1),
        ("score", "--fen", "7N/Pp6/kBnPrP2/ppPqQr2/1B2pR2/Pn1p1pN1/3PbPb1/3pKPRp"),
        ("repair", save("K@e1 K@d8 R@b5 *", "slip.kifu")),
        ("annotate", "--nodes", 1, race),
        ("analyse", "--nodes", 1, "--after", "K@e1"),
        ("analyse", "--nodes", 1, "--game", "Igel", "--after", "a1 a2 a3 a4 a5 a6 a1 a2"),
        ("standings", "--crosstable", games[0]),
        ("balance", *balance, "--vary", "Komi=0,1"),
        ("balance", *balance, "--game", "Urigel", "--set", "Cards=Tube", "--set", "Columns=5", "--prices"),
    ]
    for command, *arguments in calls:
        for row in rows(run(command, "--json", *arguments).stdout):
            yield from (f"json {path}" for path in paths(row, f"{command} "))
    for row in rows(run("fmt", "--to", "jsonl", RELEASED / "typed.kifu").stdout):
        yield from (f"json {path}" for path in paths(row, "record ") if path.count("variations") < 2)
    for command, *arguments in (
        ("score", games[0]),
        ("standings", games[0]),
        ("stats", games[0]),
        ("balance", *balance),
    ):
        columns = next(csv.reader(run(command, "--csv", *arguments).stdout.splitlines()))
        yield from (f"csv {command} {place} {column}" for place, column in enumerate(columns, 1))
    run("tournament", "-p", "json:sh -c 'head -n 1 > asked.json'", "-p", "random", "--games", 1, "--grace", "30s")
    yield from (f"json request .{key}" for key in json.loads(Path("asked.json").read_text()))


def test_the_public_surface(run, save):
    statuses = [f"status {name} {value}" for name, value in vars(status).items() if name.isupper()]
    options = [
        f"option {kind.name} {option.name}={option.default}" for kind in BUILT_IN_GAMES for option in kind.schema
    ]
    surface = {*flags(), *python_names(), *plugin_names(), *json_keys(run, save), *statuses, *options}
    promised = set((DATA / "contract.txt").read_text().splitlines())
    Path("contract.txt").write_text("".join(f"{line}\n" for line in sorted(surface)))
    assert promised - surface == set(), "a promise is broken"
    assert surface - promised == set(), f"add the new lines of {Path('contract.txt').absolute()} to the contract"


@pytest.mark.parametrize("name", sorted(path.name.removesuffix(".expected") for path in RELEASED.glob("*.expected")))
def test_a_stored_file_opens_whole(run, name):
    if name.endswith(".txt"):
        found = [row["scores"] for row in rows(run("score", "--json", RELEASED / name).stdout)]
    else:
        found = rows(run("fmt", "--to", "jsonl", RELEASED / name).stdout)
    assert found == rows((RELEASED / f"{name}.expected").read_text("utf-8"))


def test_a_stored_run_resumes(run):
    shutil.copy(RELEASED / "run.kifu", "run.kifu")
    assert "Resuming after 2 games of 4" in run(*RUN, "--out", "run.kifu", "--resume").stderr
    assert Path("run.kifu").read_bytes().startswith((RELEASED / "run.kifu").read_bytes())


def test_stored_annotations_are_still_told_from_the_authors(run):
    text = run("annotate", "--nodes", 1, RELEASED / "annotated.kifu").stdout
    assert text.count("[%win") == 6
    assert "{She sees her king along the file.}" in text


def test_stored_scoresheets_give_the_next_round(run):
    assert '[Round "2"]' in run("pair", "--swiss", RELEASED / "swiss.kifu").stdout
