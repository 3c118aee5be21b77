"""What the manual shows, and so what scripts and files may rely on.

tests/data/contract.txt lists it. Anything may be added to the program without a line there. To remove or change a line,
users must gain from it, and CHANGELOG.md must give the upgrade step.
"""

import ast
import csv
import inspect
import json
import re
from pathlib import Path

import click
import pytest

import kifu
from kifu import plugin
from kifu.cli.main import kifu as group
from kifu.core.games.registry import BUILT_IN_GAMES
from tests.support.helpers import ROOT, SAMPLES, random_text, rows

DATA = Path(__file__).parents[1] / "data"
RELEASED = DATA / "released"
# Objects whose keys are data, such as names and squares.
OPEN = {"tags", "options", "stacks", "against", "prices", "fair_prices"}


def promised(*kinds):
    lines = {line for line in (DATA / "contract.txt").read_text().splitlines() if line.split()[0] in kinds}
    assert lines
    return lines


def paths(value, path):
    if isinstance(value, list):
        for item in value:
            yield from paths(item, path + "[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            is_data = path.split(".")[-1] in OPEN or path == "stats .squares[]"
            yield (inner := f"{path}.{'*' if is_data else key}")
            yield from paths(item, inner)


def flags(name):
    command = group if name == "kifu" else group.get_command(click.Context(group), name)
    for parameter in command.params:
        choices = getattr(parameter.type, "choices", [])
        if isinstance(parameter, click.Argument):
            yield from (f"flag {name} {choice}" for choice in choices)
        else:
            yield from (f"flag {name} {flag} {choice}".strip() for flag in parameter.opts for choice in ["", *choices])


def parameters(function):
    """Each one as the contract writes it. A parameter may gain a default, so it is also given without one."""
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        spelling = f"{'*' if each.kind is each.KEYWORD_ONLY else place}: {each.name}"
        yield spelling
        if each.default is not each.empty:
            yield f"{spelling}={each.default!r}"


def is_offered(line):
    kind, name, member, parameter = re.fullmatch(r"(\w+) (\w+)(?:\.(\w+))?(?:\((.*)\))?", line).groups()
    owner = getattr(kifu if kind == "python" else plugin, name, None)
    if parameter:
        function = getattr(owner, member, None) if member else owner
        return callable(function) and parameter in parameters(function)
    if member:
        instance = plugin.Territorial({}, 2) if owner is plugin.Game else owner
        return hasattr(instance, member) or member in getattr(owner, "__annotations__", ())
    return owner is not None


def json_keys(run, save):
    games = [SAMPLES / f"{name}.kifu" for name in ("territorial", "chessnim", "chego", "igel", "urigel")]
    race = save(random_text("Urigel", limit=30))
    balance = "-p", "random", "--games", 2
    calls = [
        ("validate", *games, save("K@e1", "open.kifu")),
        *((command, *games) for command in ("score", "replay", "stats")),
        ("moves", "--game", "Igel"),
        ("moves", "--game", "Igel", "--perft", 1),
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
    unreachable = "7N/Pp6/kBnPrP2/ppPqQr2/1B2pR2/Pn1p1pN1/3PbPb1/3pKPRp"
    for row in rows(run("score", "--json", "--fen", unreachable, status=1).stdout):
        yield from (f"json {path}" for path in paths(row, "score "))
    for row in rows(run("fmt", "--to", "jsonl", RELEASED / "typed.kifu").stdout):
        yield from (f"json {path}" for path in paths(row, "record ") if path.count("variations") < 2)
    for command, *arguments in (
        ("score", games[0]),
        ("standings", games[0]),
        ("stats", games[0]),
        ("balance", *balance),
    ):
        columns = next(csv.reader(run(command, "--csv", *arguments).stdout.splitlines()))
        yield from (f"csv {command} {column}" for column in columns)
    run("tournament", "-p", "json:sh -c 'head -n 1 > asked.json'", "-p", "random", "--games", 1, "--grace", "30s")
    yield from (f"json request .{key}" for key in json.loads(Path("asked.json").read_text()))


def test_commands_and_flags():
    commands = {line.split()[1] for line in promised("flag")}
    assert promised("flag") - {line for name in commands for line in flags(name)} == set()


def test_options_of_the_games():
    options = {
        f"option {kind.name} {option.name}={option.default}" for kind in BUILT_IN_GAMES for option in kind.schema
    }
    assert promised("option") - options == set()


def test_json_keys_and_csv_headings(run, save):
    assert promised("json", "csv") - set(json_keys(run, save)) == set()


def test_python_names():
    assert {line for line in promised("python", "plugin") if not is_offered(line)} == set()


def test_no_code_is_renamed():
    """The tests of each rule show when its code is given. This one finds a code that was renamed in both places."""
    trees = [ast.parse(path.read_bytes()) for top in ("cli", "core", "notation") for path in (ROOT / top).rglob("*.py")]
    literals = {f"code {node.value}" for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    assert promised("code") - literals == set()


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["validate", SAMPLES / "territorial.kifu"], 0),
        (["validate", SAMPLES / "slips.kifu"], 1),
        (["validate", "missing.kifu"], 2),
        (["validate", "--no-such-flag"], 2),
        (["tournament", "-p", "random", "-p", "random", "--sprt", "0,5", "--games", 2], 3),
    ],
)
def test_exit_statuses(run, arguments, status):
    run(*arguments, status=status)


@pytest.mark.parametrize(
    "name", sorted(str(path.relative_to(RELEASED).with_suffix("")) for path in RELEASED.rglob("*.expected"))
)
def test_a_stored_file_opens_whole(run, name):
    if name.endswith(".txt"):
        found = [row["scores"] for row in rows(run("score", "--json", RELEASED / name).stdout)]
    else:
        found = rows(run("fmt", "--to", "jsonl", RELEASED / name).stdout)
    assert found == rows((RELEASED / f"{name}.expected").read_text("utf-8"))


def test_stored_annotations_are_still_told_from_the_authors(run):
    text = run("annotate", "--nodes", 1, RELEASED / "annotated.kifu").stdout
    assert text.count("[%win") == 6
    assert "{She sees her king along the file.}" in text


def test_stored_scoresheets_give_the_next_round(run):
    assert '[Round "2"]' in run("pair", "--swiss", RELEASED / "swiss.kifu").stdout
