"""No file of an event is dropped in silence, and no input is taken for empty because the shell emptied it."""

import os
import subprocess
from pathlib import Path

import pytest

from kifu.cli.files.folders import FileListing
from tests.support.helpers import KIFU, PATIENCE, rows

FIRST = "Round,White,Black,Result\n1,Mira,Olek,1-0\n1,Pia,Quin,1-0\n"
SECOND = "Round,White,Black,Result\n2,Mira,Pia,1-0\n2,Olek,Quin,1-0\n"
RECORD = '[White "Mira"]\n[Black "Pia"]\n[Round "2"]\n\n1-0\n'
WORKBOOK = b"PK\x03\x04" + bytes(26) + b"[Content_Types].xml"


def shell(line):
    command = ["bash", "-c", f'"$@" {line}', "-", *KIFU]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("2.xlsx", WORKBOOK),
        ("2.XLS", b"\xd0\xcf\x11\xe0"),
        ("2.ods", WORKBOOK),
        ("2.csv", WORKBOOK),
        ("2.csv", "Tour,Left,Right,Outcome\n2,Mira,Pia,1-0\n"),
        ("2.csv", "Player,Against,Outcome\nMira,Pia,1-0\n"),
        ("2.csv", "2,Mira,Pia,Mira\n"),
        ("2.tsv", "White\tBlack\tResult\nMira\tPia\t1-0\n"),
        ("2.kifu.txt", RECORD),
        ("2.txt", SECOND),
    ],
)
def test_a_round_that_is_not_read_is_an_error_where_results_are_counted(run, save, name, content):
    save(FIRST, "cup/1.csv")
    save(content, f"cup/{name}")
    paired = run("pair", "--swiss", "cup", status=2)
    assert (paired.stdout, name in paired.stderr) == ("", True)
    for command in ("standings", "stats"):
        assert name in run(command, "cup", status=2).stderr


def test_other_commands_give_a_note(run, save):
    save(FIRST, "cup/1.csv")
    save(WORKBOOK, "cup/2.xlsx")
    assert "2.xlsx cannot be read: This workbook is damaged" in run("validate", "cup").stderr


def test_what_else_an_organiser_keeps_in_the_folder_stops_nothing(run, save):
    save(FIRST, "cup/1.csv")
    for command in ("score", "standings", "stats"):
        save(run(command, "--csv", "--bom", "cup").stdout, f"cup/{command}.csv")
    save(run("standings", "--json", "cup").stdout, "cup/standings.json")
    run("standings", "--html", "cup/table.html", "cup")
    save("Winter Cup\n\nName;Club;Rating\nMira;North;1500\n", "cup/players.csv")
    save("氏名,所属\n前田,東京\n".encode("cp932"), "cup/名簿.csv")
    save("Mira\nOlek\n", "cup/names.csv")
    save(b"\x05Mira\0\0", "cup/~$1.xlsx")
    assert "note" not in run("standings", "cup").stderr
    save(WORKBOOK, "cup/1.xlsx")
    save(RECORD, "cup/2.kifu.bak")
    paired = run("pair", "--swiss", "cup")
    assert '[Round "2"]' in paired.stdout
    assert "1.csv is read in its place" in paired.stderr
    assert "2.kifu.bak" in paired.stderr


def test_a_sheet_without_rounds_is_read_when_it_is_named(run, save):
    path = save("White,Black,Result\nMira,Pia,1-0\n", "cup/2.csv")
    assert [row["points"] for row in rows(run("standings", "--json", "cup", path).stdout)] == [1, 0]


@pytest.fixture
def _no_file_numbers(monkeypatch):
    def without_number(real):
        def patched(*arguments, **options):
            status = real(*arguments, **options)
            return os.stat_result((status[0], 0, *status[2:]), {"st_mtime_ns": status.st_mtime_ns})

        return patched

    monkeypatch.setattr(os, "stat", without_number(os.stat))
    monkeypatch.setattr(os, "fstat", without_number(os.fstat))


@pytest.mark.usefixtures("_no_file_numbers")
@pytest.mark.parametrize("tallies", [True, False])
def test_a_drive_that_gives_every_file_the_same_number(save, tmp_path, monkeypatch, tallies):
    paths = [save(FIRST, "cup/1.csv"), save(SECOND, "cup/2.csv")]
    with open(tmp_path / "cup/3.csv", "w") as output, monkeypatch.context() as redirected:
        redirected.setattr("sys.stdout", output)
        listing = FileListing([str(tmp_path / "cup"), *([f"{tmp_path}/cup/./1.csv"] * tallies)], tallies=tallies)
    assert (listing.paths, listing.errors, listing.notes) == (paths, [], [])


@pytest.mark.parametrize(
    "line",
    ["fmt a.kifu", "fmt < a.kifu", "score a.kifu", "pair --swiss a.kifu", "pair --players a.kifu", "play a.kifu"],
)
def test_an_input_that_the_shell_emptied_is_an_error(run, save, line):
    save(RECORD, "a.kifu")
    done = shell(f"{line} > a.kifu")
    assert (done.returncode, "the shell emptied it" in done.stderr) == (2, True)


def test_the_next_round_may_go_into_the_folder(run, save):
    save(FIRST, "cup/1.csv")
    assert shell("pair --swiss cup/ --csv > cup/2.csv").returncode == 0
    assert Path("cup/2.csv").read_text().count("\n2,") == 2


@pytest.mark.parametrize("command", ["standings", "stats", "fmt"])
def test_a_result_before_the_end_is_pointed_out(run, save, command):
    assert "early-result" in run(command, save('[White "Mira"] [Black "Pia"] 1. K@e1 K@d8 1-0')).stderr
    assert "early-result" not in run(command, save(RECORD)).stderr
