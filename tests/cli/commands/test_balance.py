from pathlib import Path

import pytest

from tests.support.helpers import rows

RELEASED = Path(__file__).parents[2] / "data" / "released"


def test_balance_plays_every_combination_and_resumes(run):
    options = "--vary", "QueenRule=black,none", "--vary", "Komi=0,64", "-p", "random", "-p", "greedy", "--games", 6
    first = run("balance", *options, "--json", "--out", "games.kifu").stdout
    table = rows(first)
    assert [(*row["options"].values(), row["player"]) for row in table[:3]] == [
        ("black", "0", "random"),
        ("black", "0", "greedy"),
        ("black", "64", "random"),
    ]
    assert {(row["games"], row["distinct"]) for row in table} == {(6, 6)}
    assert (len(table), table[2]["shares"], abs(table[2]["fair_komi"]) < 30) == (8, [0, 1], True)
    Path("games.kifu").write_bytes(Path("games.kifu").read_bytes()[:9000])
    assert run("balance", *options, "--json", "--out", "games.kifu", "--resume").stdout == first
    run("validate", "--strict", "games.kifu")


def test_balance_with_prices_and_a_page(run):
    options = "--game", "Urigel", "--set", "Cards=Tube", "--set", "Columns=5", "--vary", "Seats=2,3", "--prices"
    shown = run("balance", *options, "-p", "<i>=random", "--games", 2, "--html", "a.html").stdout
    assert "Seat 3's share" in shown
    assert "Fair prices: Seats=3, <i>" in shown
    assert "<i>" not in Path("a.html").read_text()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--vary", "QueenRule=black,white"], "black, none, both"),
        (["--vary", "QueenRule"], "black, none, both"),
        (["--vary", "Queen=none"], "did you mean QueenRule?"),
        (["--vary", "Lanes=3,4"], "which has Adjacency"),
        (["--game", "Urigel", "--vary", "Lanes=5,6"], "from 3 to 5"),
        (["--vary", "Komi=1", "--set", "Komi=2"], "given twice"),
        (["--prices"], "needs a game with auctions"),
        (["--html", "no/such/page.html"], "No such file"),
    ],
)
def test_refusals_come_before_any_game(run, options, words):
    assert words in run("balance", *options, "--out", "games.kifu", status=2).stderr
    assert not Path("games.kifu").exists()


def test_a_run_of_the_first_release_resumes_unpaired(run):
    stored = (RELEASED / "balance.kifu").read_text()
    Path("run.kifu").write_text(stored[:-40])
    options = "balance", "--vary", "Komi=0,-1", "-p", "random", "--games", 3, "--out", "run.kifu"
    assert "add --resume" in run(*options, status=2).stderr
    assert "Resuming after 2 games of 6" in run(*options, "--resume").stderr
    assert Path("run.kifu").read_text().startswith(stored)
    assert len(rows(run("validate", "--json", "run.kifu").stdout)) == 6
