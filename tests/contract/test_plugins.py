"""Games from outside: how they are found, and what a user sees when one is broken."""

import os
import re
import sys
from pathlib import Path

import pytest

import kifu
from kifu.core.engine.registry import has_compiled_search
from kifu.plugin import PluginError, load
from tests.support.helpers import process, rows, rules
from tests.support.plugins import FILES, forgetting_plugins

PIG = FILES["Pig"].read_text()
DUEL = "tournament", "-p", "random", "-p", "greedy", "--games", 2
VARIANT = "from kifu.plugin import Territorial\n\nclass Mine(Territorial):\n"
FAILING = (
    VARIANT
    + '    name = "Mine"\n    def objection(self, state, piece, square):\n        return 1 // (piece == "K") - 1\n'
)


@pytest.fixture(autouse=True)
def _plugins():
    with forgetting_plugins():
        yield


def plugin_flags(*names):
    return [part for name in names for part in ("--plugin", FILES[name])]


def test_the_flag_may_repeat(run, save):
    records = save('[Game "Pig"]\n\ndie3 hold *\n\n[Game "Sheltered"]\n\nK@e1 K@e8 P@d1 *\n')
    pig, sheltered = rows(run(*plugin_flags("Pig", "Sheltered"), "validate", "--json", records, status=1).stdout)
    assert (pig["valid"], pig["scores"]) == (True, [3, 0, 0])
    assert [finding["code"] for finding in sheltered["findings"]] == ["variant-rule"]


def test_the_environment_names_files(run):
    os.environ["KIFU_PLUGINS"] = f"{FILES['Sheltered']}{os.pathsep}{FILES['Pig']}"
    assert run("moves", "--game", "pig", "--after", "die2").stdout.split() == ["again", "hold"]


@pytest.mark.parametrize("target", ["installed_pig", "installed_pig:Pig"])
def test_an_installed_package_adds_its_games(run, save, tmp_path, monkeypatch, target):
    save(PIG, "site/installed_pig.py")
    save("Name: pig\nVersion: 1\n", "site/pig-1.dist-info/METADATA")
    save(f"[kifu.games]\npig = {target}\n", "site/pig-1.dist-info/entry_points.txt")
    monkeypatch.syspath_prepend(tmp_path / "site")
    try:
        assert run("moves", "--game", "Pig", "--perft", 2).stdout.strip() == "16"
    finally:
        sys.modules.pop("installed_pig", None)


def test_python_loads_a_plugin():
    with pytest.raises(ValueError, match="plug-in is missing"):
        kifu.Game("Pig")
    assert [game_class.name for game_class in load(FILES["Pig"])] == ["Pig"]
    game = kifu.Game("Pig", {"Target": 5, "Seats": 4})
    with pytest.raises(kifu.IllegalAction) as refusal:
        game.play("hold")
    game.play("DIE6")
    game.play("hold")
    assert (refusal.value.code, game.result) == ("illegal-action", "1-0-0-0")
    with pytest.raises(PluginError, match="cannot be read"):
        load("absent.py")


def test_a_record_never_loads_code(run, save):
    save("open('ran', 'w').close()\n" + PIG, "Pig.py")
    record = save('[Game "Pig"]\n[Plugin "Pig.py"]\n\ndie3 *\n')
    (finding,) = rows(run("validate", "--json", record, status=1).stdout)[0]["findings"]
    assert (finding["code"], "plug-in" in finding["message"], Path("ran").exists()) == ("unknown-game", True, False)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("x = 1\ndef (:\n", ":2: The plug-in is not valid Python"),
        ("\nimport not_installed\n", ":2: The plug-in raised ModuleNotFoundError"),
        ("import sys\nsys.exit(0)\n", ":2: The plug-in raised SystemExit"),
        ("from kifu.plugin import Territorial\n", ": The plug-in has no game"),
        (VARIANT + "    pass\n", ":3: Mine needs a name of its own"),
        (VARIANT + '    name = "chess territorial"\n', ":3: Mine has a name that the game Territorial has already"),
        ('from kifu.plugin import Game\nclass Mine(Game):\n    name = "Mine"\n', ":2: Mine must define legal, outcome"),
        (FAILING, ":6: The plug-in raised ZeroDivisionError"),
    ],
)
def test_a_broken_plugin_is_blamed_with_its_place(run, save, code, message):
    path = save(code, "mine.py")
    assert path + message in run("--plugin", path, *DUEL, "--game", "Mine", status=2).stderr


def test_an_error_inside_a_worker_has_its_place_too(save):
    path = save(FAILING, "mine.py")
    done = process("--plugin", path, *DUEL, "--game", "Mine", "--jobs", 2)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert f"{path}:6: The plug-in raised ZeroDivisionError" in done.stderr


def test_a_variant_keeps_the_compiled_search():
    load(FILES["Sheltered"])
    assert has_compiled_search(rules("Sheltered"))
    done = process(*plugin_flags("Sheltered"), *DUEL, "--game", "Sheltered", "--jobs", 2, "--max-turns", 4)
    assert done.returncode == 0
    assert [kifu.check(record).valid for record in kifu.parse(done.stdout)] == [True, True]


def test_an_option_of_its_own(run, save):
    pig = plugin_flags("Pig")
    assert not run(*pig, "moves", "--game", "Pig", "--set", "target=2", "--after", "die2 hold").stdout.strip()
    assert "from 2 to 100" in run(*pig, "moves", "--game", "Pig", "--set", "Target=1", status=2).stderr
    study = run(*pig, "balance", "--game", "Pig", "--vary", "TARGET=2,9", "--games", 2, "--json", "--out", "run.kifu")
    assert len(rows(study.stdout)) == 2
    assert {record.tags["Target"] for record in kifu.read("run.kifu")} == {"2", "9"}
    tidy = run(*pig, "fmt", save('[game "pig"]\n[tArGeT "2"]\n\ndie2 hold\n')).stdout
    assert ('[Target "2"]' in tidy, '[Result "1-0-0"]' in tidy) == (True, True)


def test_all_means_the_ten_built_in_cards():
    load(FILES["UrigelThrift"])
    ten = kifu.Game("Urigel").state["bank"]
    assert (len(ten), kifu.Game("UrigelThrift", {"Cards": "all"}).state["bank"]) == (10, ten)
    assert kifu.Game("UrigelThrift").state["bank"] == [*ten, "Thrift"]
    with pytest.raises(ValueError, match="Thrift"):
        kifu.Game("Urigel", {"Cards": "Thrift"})


def test_a_run_resumes_only_under_the_same_code(run, save):
    path = save(FILES["Sheltered"].read_text(), "mine.py")
    command = "--plugin", path, *DUEL, "--game", "Sheltered", "--max-turns", 4, "--out", "run.kifu"
    run(*command)
    whole = Path("run.kifu").read_text()
    save(first := whole[: whole.rindex("[Game ")], "run.kifu")
    run(*command, "--resume")
    assert Path("run.kifu").read_text() == whole
    save(first, "run.kifu")
    save(Path(path).read_text().replace("stays off", "keeps off"), "mine.py")
    assert re.search("another run|other settings", run(*command, "--resume", status=2).stderr)
    assert Path("run.kifu").read_text() == first


@pytest.mark.parametrize("name", FILES)
def test_a_game_is_played_annotated_and_shown(run, save, name):
    players = ["-p", "random"] * (3 if name == "Pig" else 2)
    game = save(run(*plugin_flags(name), "tournament", *players, "--game", name, "--games", 1, "--max-turns", 2).stdout)
    annotated = save(run(*plugin_flags(name), "annotate", "--nodes", 20, game).stdout, "annotated.kifu")
    assert "[%win" in Path(annotated).read_text()
    run(*plugin_flags(name), "replay", "--html", "page.html", annotated)
    assert "<svg" in Path("page.html").read_text()
