import codecs
import gzip
from pathlib import Path

import pytest

import kifu
from tests.support.helpers import ROOT, SAMPLES, rows

GAME = SAMPLES / "territorial.kifu"
QUICK_BALANCE = "balance", "--game", "ChessNim", "--set", "Pieces=Q", "-p", "random", "--games", 4
WRITERS = [
    (("pair", "Aiko", "Ben"), "new.kifu", ()),
    (("pair", "Aiko", "Ben"), "new.csv", ("--csv",)),
    (("pair", "Aiko", "Ben"), "new.html", ("--html", "-")),
    (("fmt", GAME), "new.kifu", ()),
    (("fmt", GAME), "new.jsonl", ("--to", "jsonl")),
    (("filter", GAME), "new.kifu", ()),
    (("repair", GAME), "new.kifu", ()),
    (("annotate", "--nodes", 20, SAMPLES / "chessnim.kifu"), "new.kifu", ()),
    (("score", GAME), "new.csv", ("--csv",)),
    (("score", GAME), "new.txt", ()),
    (("score", GAME), "new.svg", ("--svg", "-")),
    (("score", "--prove", SAMPLES / "position.txt"), "new.kifu", ()),
    (("standings", GAME), "new.CSV", ("--csv",)),
    (("standings", GAME), "new.jsonl", ("--json",)),
    (("stats", GAME), "new.csv", ("--csv",)),
    (QUICK_BALANCE, "new.csv", ("--csv",)),
]


@pytest.mark.parametrize(("command", "name", "flags"), WRITERS, ids=[f"{each[0][0]}-{each[1]}" for each in WRITERS])
def test_out_takes_its_format_from_the_suffix_and_never_replaces_a_file(run, command, name, flags):
    assert run(*command, "--out", name).stdout == ""
    assert Path(name).read_text() == run(*command, *flags).stdout != ""
    Path(name).write_text("typed by the organiser")
    assert "exists" in run(*command, "--out", name, status=2).stderr
    assert Path(name).read_text() == "typed by the organiser"


@pytest.mark.parametrize("command", [("pair", "Aiko", "Ben"), ("filter", GAME), ("repair", GAME)])
def test_records_go_to_json_lines(run, command):
    run(*command, "--out", "new.jsonl")
    assert rows(Path("new.jsonl").read_text())[0]["tags"]["White"] in ("Aiko", "Ben")


def test_pairing_again_does_not_erase_a_round(run):
    Path("cup").mkdir()
    run("pair", "Aiko", "Ben", "Chie", "Dai", "--swiss", "cup", "--out", "cup/1.kifu")
    assert "was not written" in run("pair", "--swiss", "cup", "--out", "cup/2.kifu", status=1).stderr
    first = Path("cup/1.kifu")
    first.write_text(filled := first.read_text().replace('[Result "*"]', '[Result "1-0"]'))
    run("pair", "--swiss", "cup", "--out", first, status=2)
    assert (first.read_text(), list(Path("cup").iterdir())) == (filled, [first])


def test_a_csv_file_with_japanese_names_is_marked_for_excel(run):
    for name, flags in {"plain.csv": (), "marked.csv": ("--csv", "--bom")}.items():
        run("pair", "愛子", "勉", *flags, "--out", name)
        assert Path(name).read_bytes().startswith(codecs.BOM_UTF8 + b"Round,")
        assert {*next(kifu.read(name)).tags.values()} >= {"愛子", "勉"}


def test_a_compressed_name_gets_a_compressed_file(run):
    run("fmt", GAME, "--out", "new.kifu.gz")
    assert gzip.decompress(Path("new.kifu.gz").read_bytes()) == GAME.read_bytes()


def test_invalid_records_are_written_too(run):
    run("fmt", SAMPLES / "slips.kifu", "--out", "new.kifu", status=1)
    assert len(list(kifu.read("new.kifu"))) == 5


@pytest.mark.parametrize(
    "command",
    [
        ("pair", "Aiko", "Ben", "--out", "new.pdf"),
        ("pair", "Aiko", "Ben", "--csv", "--out", "new.kifu"),
        ("pair", "Aiko", "Ben", "--out", "missing/new.kifu"),
        ("fmt", GAME, "missing.kifu", "--out", "new.kifu"),
        ("fmt", GAME, "--to", "jsonl", "--out", "new.kifu"),
        ("repair", GAME, "--json", "--out", "new.kifu"),
        ("score", GAME, "--out", "new.kifu"),
        ("score", GAME, "--svg", "new.png"),
        ("score", GAME, "--svg", "new.html"),
        ("replay", GAME, "--html", "new.pdf"),
        ("standings", GAME, "--html", "new.csv"),
    ],
)
def test_a_file_holds_what_its_name_promises_or_is_not_written(run, command):
    run(*command, status=2)
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    ("flag", "name", "content"),
    [
        ("--html", "index.html", "<!DOCTYPE html><title>Our club</title>"),
        ("--svg", "logo.svg", '<svg xmlns="http://www.w3.org/2000/svg"></svg>'),
    ],
)
def test_a_page_or_picture_from_elsewhere_is_not_replaced(run, save, flag, name, content):
    run("replay", GAME, flag, save(content, name), status=2)
    assert Path(name).read_text() == content


def test_a_record_that_was_cut_off_does_not_become_valid_as_json(run, save):
    cut = save('[White "Aiko"]\n[Black "Ben"]\n[Result "1-0"]\n\n1. K@e1')
    assert run("fmt", "--to", "jsonl", cut, status=1).stdout == ""


@pytest.mark.parametrize(("option", "name"), [("--svg", "board.svg"), ("--html", "standings.html")])
def test_a_picture_or_page_of_release_0_3_is_known_as_kifus_own(run, save, option, name):
    stored = (ROOT / "tests/data/released/0.3.0" / name).read_bytes()
    run("score", GAME, option, save(stored, name))
    assert Path(name).read_bytes() != stored
