import base64
import csv
import re
from pathlib import Path

import pytest

import kifu
from kifu.cli.render.text.style import display_width
from tests.support.helpers import rows
from tests.support.plugins import FILES, forgetting_plugins


@pytest.fixture
def sheltered():
    with forgetting_plugins():
        yield "--plugin", FILES["Sheltered"]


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
        (["--vary", "QueenRule=black,grey"], "black, none, both"),
        (["--vary", "QueenRule"], "black, none, both"),
        (["--vary", "Queen=none"], "Did you mean QueenRule?"),
        (["--vary", "Lanes=3,4"], "which has Adjacency"),
        (["--game", "Urigel", "--vary", "Lanes=5,6"], "from 3 to 5"),
        (["--vary", "Komi=1", "--set", "Komi=2"], "given twice"),
        (["--vary", "Game=Igel,Urigle"], "Did you mean Urigel?"),
        (["--vary", "Game=Igel,Urigel", "--game", "Igel"], "The game is given twice"),
        (["--vary", "Game=Territorial,Igel", "--vary", "Komi=0,1"], "do not suit Igel. Komi: This is not an option"),
        (["--until", "0.01"], "write 1%"),
        (["--until", "0%"], "above 0"),
        (["--csv", "--json"], "cannot be used together"),
        (["--prices"], "needs a game with auctions"),
        (["--html", "no/such/page.html"], "No such file"),
    ],
)
def test_refusals_come_before_any_game(run, options, words):
    assert words in run("balance", *options, "--out", "games.kifu", status=2).stderr
    assert not Path("games.kifu").exists()


@pytest.mark.parametrize(
    ("game", "player"),
    [
        ("Territorial", "greedy"),
        ("Territorial", "search:nodes=300"),
        ("Territorial", "search:level=1"),
        ("Sheltered", "search:nodes=100"),
    ],
)
def test_rows_that_differ_in_komi_rest_on_the_same_moves(run, sheltered, game, player):
    options = "--game", game, "--vary", "Komi=0,-0.5,-30", "-p", player, "--games", 2, "--out", "games.kifu"
    table = rows(run(*sheltered, "balance", *options, "--json").stdout)
    moves = [tuple(record.moves) for record in kifu.read("games.kifu")]
    assert moves == [moves[0]] * 3 + [moves[3]] * 3
    assert "difference" not in table[0]
    assert 0 <= table[1]["difference"]["mean"] <= table[2]["difference"]["mean"]
    assert table[2]["margin"]["mean"] == table[0]["margin"]["mean"] + 30


def test_the_answer_comes_first_and_fits_80_columns(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    players = "-p", "でたらめに打つ太郎=random", "-p", "other=random"
    shown = run("balance", "--vary", "Komi=0,-64", *players, "--games", 12, "--html", "a.html").stdout
    assert max(map(display_width, shown.splitlines())) <= 80
    answers = " ".join(shown.split("\n\n")[0].split())
    assert "Komi=0, other These games cannot tell who is favoured" in answers
    assert "There is no clear change for White from Komi=0, でたらめに打つ太郎".replace(" ", "") in answers.replace(
        " ", ""
    )
    assert re.search("Komi=-64, other White is favoured, winning 100.0%.* better than with Komi=0, other", answers)
    page = Path("a.html").read_text()
    assert page.index("White is favoured") < page.index("<img") < page.index("<table")
    plot = base64.b64decode(re.search('base64,([^"]+)', page)[1]).decode()
    assert ">Komi=-64, でたらめに打つ太郎</text>" in plot


def test_until_plays_on_to_that_width_and_resumes(run):
    options = "balance", "--vary", "Komi=0,-1", "-p", "random", "--until", "９％", "--json", "--out", "games.kifu"
    shown = run(*options).stdout
    first, second = rows(shown)
    assert 100 < first["games"] == second["games"] < 140
    assert 0.178 < max(row["high"][0] - row["low"][0] for row in (first, second)) <= 0.1801
    whole = Path("games.kifu").read_bytes()
    for kept in (whole, whole[:-1300]):
        Path("games.kifu").write_bytes(kept)
        assert (run(*options, "--resume").stdout, Path("games.kifu").read_bytes()) == (shown, whole)


def test_until_says_when_the_games_run_out(run):
    assert "1% was not reached: after 3 games" in run("balance", "-p", "random", "--until", "1%", "--games", 3).stdout


def test_a_variant_stands_beside_its_original(run, sheltered):
    done = run(*sheltered, "balance", "--vary", "game=territorial,sheltered", "-p", "greedy", "--games", 1, "--json")
    assert [(row["game"], "difference" in row) for row in rows(done.stdout)] == [
        ("Territorial", False),
        ("Sheltered", True),
    ]
    assert "may come from the player" not in done.stderr


def test_rows_with_different_searches_get_a_warning(run):
    done = run("balance", "--vary", "Game=Territorial,ChessNim", "-p", "greedy", "--games", 1, "--json")
    assert "cannot play ChessNim, so a difference may come from the player" in done.stderr


def test_balance_and_stats_measure_alike(run):
    options = "--vary", "Game=Urigel,ChessNim", "-p", "random", "--games", 2
    played = list(csv.DictReader(run("balance", *options, "--csv", "--out", "games.kifu").stdout.splitlines()))
    read = list(csv.DictReader(run("stats", "--csv", "games.kifu").stdout.splitlines()))
    shared = (played[0].keys() & read[0].keys()) - {"options"}
    assert {"length", "dead_auctions_low", "resales", "first_finisher_loses", "lead_changes", "share_2"} <= shared
    assert [{key: row[key] for key in shared} for row in played] == [{key: row[key] for key in shared} for row in read]
    urigel, chessnim = played
    assert 0 < float(urigel["dead_auctions"]) < 1
    assert (urigel["difference"], chessnim["lead_changes"], chessnim["dead_auctions"]) == ("", "", "")
    assert float(chessnim["difference"]) == float(chessnim["share_1"]) - float(urigel["share_1"])


def test_the_dealt_games_of_a_pricing_have_luck_of_their_own(run):
    options = "--game", "Urigel", "--set", "Cards=Tube", "--set", "Columns=5", "--prices", "-p", "random", "--games", 1
    run("balance", *options, "--out", "run.kifu")
    set_ups = re.findall(r"\n1\. .*\n2\. .*\n3\. .*\n4\. .*", Path("run.kifu").read_text())
    assert len(set(set_ups)) == len(set_ups) == 6


HEAP = """
from kifu.plugin import Game, Outcome, Turn, Word

class Heap(Game):
    name = "Heap"
    def start(self):
        return 3, 0
    def turn(self, state):
        return Turn(state[1] % 2 if state[0] else None, state[1] // 2 + 1, state[1] % 2, True, "take")
    def legal(self, state):
        return [Word("take" + "x" * count) for count in (1, 2) if count <= state[0]]
    def play(self, state, action):
        return state[0] - str(action).count("x"), state[1] + 1
    def outcome(self, state):
        return None if state[0] else Outcome(((state[1] - 1) % 2,), "the heap is empty")
"""


def test_repeats_in_a_small_game_played_at_random_are_samples(run, save, sheltered):
    options = "--plugin", save(HEAP, "heap.py"), "balance", "--game", "Heap", "-p", "random", "--games", 300
    (row,) = rows(run(*options, "--json").stdout)
    # Seat 1 wins one of the three games, which has the probability 1/4 and not 1/3.
    assert row["distinct"] == 3
    assert 0.17 < row["low"][0] < 0.25 < row["high"][0] < 1 / 3


def test_a_bot_that_always_plays_one_game_proves_nothing_and_ends_the_run(run, save, sheltered):
    bot = f"py:{save('def choose(game): return game.legal()[0]', 'bot.py')}:choose"
    path = save(HEAP.replace("return 3, 0", "return 1, 0"), "heap.py")
    shown = run("--plugin", path, "balance", "--game", "Heap", "-p", bot, "--until", "1%").stdout
    answers = " ".join(shown.split())
    assert "cannot tell who is favoured" in answers
    assert "100 copies of one game" in answers
    assert "More games would not help" in answers


def test_balance_says_that_every_game_is_drawn(run, save, sheltered):
    path = save(HEAP.replace("((state[1] - 1) % 2,)", "(0, 1)"), "heap.py")
    shown = run("--plugin", path, "balance", "--game", "Heap", "-p", "random", "--games", 20).stdout
    assert ("All 20 games were drawn." in shown, "cannot tell" in shown) == (True, False)


def test_games_that_reach_the_move_limit_do_not_leave_a_false_verdict(run, save, sheltered):
    # Seat 1 wins most games, but none that ends within four turns.
    options = "--plugin", save(HEAP.replace("return 3, 0", "return 7, 0"), "heap.py"), "balance", "--game", "Heap"
    shown = " ".join(run(*options, "-p", "random", "--games", 60, "--max-turns", 4).stdout.split())
    assert ("reached the move limit" in shown, "Seat 2 is favoured" in shown) == (True, False)
