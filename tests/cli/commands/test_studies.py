"""`stats` and `balance`."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from kifu.core.games.registry import Rules
from kifu.core.stats.estimates import Estimate, Measures
from kifu.core.stats.prices import fair_prices
from kifu.core.stats.results import Result
from tests.support.helpers import process, random_game, random_text, rows, verdict

RULES = Rules("Territorial", (), 2)


def test_shares_leave_out_forfeits_and_unfinished_games(run, save):
    text = "1-0\n" * 6 + "0-1\n" * 3 + '1/2-1/2\n[Termination "time forfeit"] 0-1\nK@e1 *\n[Game "CheGo"] 0-1'
    territorial, chego = rows(run("stats", "--json", save(text)).stdout)
    assert [territorial[key] for key in ("games", "shares", "draws", "forfeits", "unfinished")] == [
        10,
        [0.65, 0.35],
        1,
        1,
        1,
    ]
    assert 0.3 < territorial["low"][0] < 0.4
    assert chego["shares"] == [0, 1]


def test_margins_lengths_and_squares(run, save):
    texts = [random_text(seed=seed) for seed in range(5)]
    leads = sorted(verdict(text).scores[0] - verdict(text).scores[1] for text in texts)
    (row,) = rows(run("stats", "--json", save("".join(texts))).stdout)
    assert (row["margin"]["mean"], row["fair_komi"]) == (pytest.approx(sum(leads) / 5), leads[2])
    assert row["fair_komi_low"] < row["fair_komi"] < row["fair_komi_high"]
    assert (row["length"]["mean"], sum(row["squares"][1].values())) == (32, 80)
    shown = run("stats", "game.kifu").stdout
    assert "White in 100 games" in shown
    mixed = process("stats", "--jobs", 2, save("".join(texts) + "K@e4 *"))
    assert (mixed.stdout, mixed.returncode, "king-edge" in mixed.stderr) == (shown, 1, True)


def test_auctions(run, save):
    game = random_game("Urigel", {"MaxBid": 1, "Cards": "Tube", "Columns": 5})
    moves = game.record().moves
    (row,) = rows(
        run("stats", "--json", save(random_text("Urigel", {"MaxBid": 1, "Cards": "Tube", "Columns": 5}))).stdout
    )
    assert row["auction_turns"]["mean"] == pytest.approx(moves.count("6:") / row["length"]["mean"], abs=1e-4)
    assert (row["sales"]["mean"], row["resales"]["mean"]) == (moves.count("bid=1"), moves.count("bid=1") - 1)
    assert row["prices"]["Tube"]["mean"] == 1
    assert "The first to finish loses" in run("stats", "game.kifu").stdout


def test_twin_games_count_once_in_an_interval():
    def width(paired):
        measures = Measures()
        for number in range(400):
            measures.add(Result(RULES, (), (), number // 2 if paired else None), {"won": (number // 2 % 2, 1)})
        share = measures["won"].share()
        return share.high - share.low

    assert width(True) / width(False) == pytest.approx(2**0.5, abs=0.02)


def test_fair_prices_cover_known_ones():
    rng, truth, covered = np.random.default_rng(1), {"Tube": 4, "Turbo": 17}, 0

    def shares(odds):
        share = rng.binomial(500, 1 / (1 + np.exp(-odds))) / 500
        return SimpleNamespace(games=500, by_seat=lambda: [Estimate(share, 0, 1)])

    for _ in range(100):
        dealt = {(card, chips): shares(0.2 + 0.06 * (truth[card] - chips)) for card in truth for chips in (0, 20)}
        prices = fair_prices(shares(0.2), dealt)
        covered += sum(price.low < truth[card] < price.high < price.low + 15 for card, price in prices.items())
    assert 180 <= covered <= 198
    assert fair_prices(shares(0), {("Tube", 0): shares(0), ("Tube", 9): shares(1)}) == {"Tube": None}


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
