from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.helpers import SAMPLES, random_text

GAMES = ["territorial", "chessnim", "chego", "igel", "urigel"]


def texts(path):
    return [element.text or "" for element in ElementTree.parse(path).iter() if element.tag.endswith("}text")]


def pieces(path):
    return [element.get("href") for element in ElementTree.parse(path).iter() if element.tag.endswith("}use")]


@pytest.mark.parametrize("name", GAMES)
def test_score_and_replay_draw_the_same_last_position(run, name):
    assert run("replay", SAMPLES / f"{name}.kifu", "--svg", "a.svg").stdout == ""
    assert "win" in run("score", SAMPLES / f"{name}.kifu", "--svg", "b.svg").stdout
    assert pieces("a.svg") == pieces("b.svg") != []


def test_territory_is_numbered(run):
    run("score", "--fen", "7k/8/8/8/8/4R3/8/4K3", "--svg", "a.svg")
    assert texts("a.svg").count("2") == 1 + 9 + 1  # a rank, the doubled squares, and Black's score
    assert "2 pieces + 6 empty + 8 doubled" in texts("a.svg")


def test_an_auction_is_shown(run, save):
    race = '[Game "Urigel"] [Deal "2:Memory+7"] a1 a2 a3 a4 a5 a1 a2 a3 6: auction 6 reserve 3 *'
    run("replay", save(race), "--svg", "a.svg")
    assert {"Seat 2 is selling Memory. The reserve is 3.", "0 home · 7 chips", "Memory", "pit"} <= set(texts("a.svg"))


def test_markup_stays_text_in_a_picture(run, save):
    run("replay", save(random_text(tags={"White": "<b>&\x07\uffff"})), "--svg", "a.svg")
    assert "White (<b>&\ufffd\ufffd)" in texts("a.svg")


def test_a_picture_is_of_one_game(run, save):
    path = save(random_text() + random_text("Igel"))
    assert "the first of 2" in run("score", path, "--svg", "a.svg").stderr
    run("score", path, "--record", 2, "--svg", "a.svg")
    assert "#hedgehog" in pieces("a.svg")


def test_no_file_is_overwritten_by_mistake(run, save):
    path, old = save(random_text(), "games.txt"), save("old", "old.html")
    assert "would overwrite" in run("replay", path, "--html", path, status=2).stderr
    run("replay", "gone.kifu", "--html", old, status=2)
    assert (Path(path).read_text(), Path(old).read_text()) == (random_text(), "old")


@pytest.mark.parametrize("command", ["replay", "score"])
def test_a_picture_of_a_result_has_no_board(run, save, command):
    run(command, save('[White "Aiko"] 1-0'), "--svg", "a.svg")
    assert " ".join(texts("a.svg")).startswith(
        "White (Aiko) v Black White (Aiko) wins: 1-0. Only the result was reported."
    )


def test_a_picture_says_what_is_not_the_game_as_played(run, save):
    run("score", SAMPLES / "territorial.kifu", "--what-if", "Link=pieces", "--svg", "a.svg")
    assert "What if Link=pieces?" in " ".join(texts("a.svg"))
    run("replay", save("K@e1 K@e1 *"), "--svg", "a.svg", status=1)
    assert 'line 1, column 6 of game.kifu ("K@e1"). e1 is taken' in " ".join(texts("a.svg"))


@pytest.mark.parametrize(
    ("actions", "told"),
    [
        ("6: auction=Tube pass pass", "Seat 2 passes. Seat 1 passes. Nobody bids, so Tube stays with the bank."),
        ("5: a1-a2", "Seat 1 rolls a 5. Seat 1 moves a hedgehog sideways, a1 to a2."),
        ("1: a1-b1 | 4: a4-a3", "Seat 2 has nothing to move forward in lane 4."),
    ],
)
def test_a_picture_tells_the_turn_so_far(run, save, actions, told):
    run("replay", save(f'[Game "Urigel"] a3 a2 a1 a4 a5 a2 a1 a5 {actions} *'), "--svg", "a.svg")
    assert told in " ".join(texts("a.svg"))


def test_a_picture_keeps_the_warnings_about_its_position(run):
    doubt = run("score", "--fen", "7k/8/8/3P4/8/8/8/4K3", "--svg", "a.svg").stdout.splitlines()[-1]
    assert "doubt" in doubt.lower()
    assert doubt in " ".join(texts("a.svg"))
