"""--out and --log add only to a file of their own kind."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.helpers import KIFU, PATIENCE, SAMPLES, random_text

TOURNAMENT = "tournament", "-p", "random", "-p", "random", "--games", 2
BALANCE = "balance", "-p", "random", "--games", 2
WRITERS = [(*TOURNAMENT, "--out"), (*TOURNAMENT, "--resume", "--out"), (*BALANCE, "--out"), (*TOURNAMENT, "--log")]
RECORD = '[Game "Territorial"]\n[White "愛子"]\n\n1. K@e1 *\n'
OTHER_FILES = {
    "results": b"Round,White,Black,Result\n1,Mira,Olek,1-0\n",
    "unknown headings": b"a,b,c,d\n1,Mira,Olek,1-0\n",
    "names": b"Mira\nOlek\n",
    "page": b"<!doctype html>\n<title>Club</title>\n<p>Welcome\n",
    "workbook": b"PK\x03\x04" + bytes(26) + b"[Content_Types].xml",
    "program": b"def choose(game):\n    return game.legal()[0]\n",
    "settings": b'[project]\nname = "bot"\n',
    "JSON Lines": b'{"tags": {}, "moves": ["K@e1"]}\n',
    "UTF-16": RECORD.encode("utf-16"),
    "Shift-JIS": RECORD.encode("cp932"),
}


@pytest.mark.parametrize("command", WRITERS)
@pytest.mark.parametrize("kind", OTHER_FILES)
def test_a_file_of_another_kind_is_left_as_it_is(run, save, command, kind):
    path = Path(save(OTHER_FILES[kind], "mine.txt"))
    assert "mine.txt" in run(*command, path, status=2).stderr
    assert path.read_bytes() == OTHER_FILES[kind]


@pytest.mark.parametrize("command", WRITERS)
@pytest.mark.parametrize("name", ["new.tsv", "new.html", "NEW.ODS"])
def test_a_name_of_another_kind_is_refused(run, command, name):
    assert name in run(*command, name, status=2).stderr
    assert not Path(name).exists()


@pytest.mark.parametrize("command", [TOURNAMENT, BALANCE])
def test_records_go_after_those_that_are_there(run, save, command):
    path = Path(save(f"Club games\n\n{RECORD}"))
    run(*command, "--out", path)
    text = path.read_text("utf-8")
    assert (text.startswith(f"Club games\n\n{RECORD}"), text.count("[Run ")) == (True, 2)


def test_a_log_is_added_to_a_log_and_not_to_records(run, save):
    bot = f"my bot=json:{shlex.join([sys.executable, '-S', str(SAMPLES / 'bot.py')])}"
    for runs in (1, 2):
        run("tournament", "-p", bot, "-p", "random", "--games", 1, "--grace", "9m", "--log", "bots.log")
        assert Path("bots.log").read_text().count(" my bot < ") == 16 * runs
    assert "not a log" in run(*TOURNAMENT, "--log", save(random_text(), "games.txt"), status=2).stderr


def test_the_openings_are_not_added_to(run, save):
    path = save("K@a1 K@a8 *\n")
    assert "holds the openings" in run(*TOURNAMENT, "--openings", path, "--out", path, status=2).stderr


def test_the_output_cannot_also_be_redirected_to_the_file(save):
    path = Path(save(RECORD))
    with path.open("ab") as file:
        command = [*KIFU, *map(str, TOURNAMENT), "--out", path]
        done = subprocess.run(command, stdout=file, stderr=subprocess.PIPE, timeout=PATIENCE)
    assert (done.returncode, b"do not redirect" in done.stderr, path.read_text("utf-8")) == (2, True, RECORD)
