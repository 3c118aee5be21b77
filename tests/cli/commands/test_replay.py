import pytest

from tests.support.helpers import SAMPLES, Screen, rows

COMMENTED = SAMPLES / "commented.kifu"
RACE = '[Game "Urigel"] a1 a2 a3 a4 a5 a1 a2 a3 2: a2-b2 6: auction 5 bid 3 *'


def test_turns_come_with_their_notes(run):
    shown = run("replay", COMMENTED).stdout
    assert "Round 2, White (Aiko): Q@e4\n  ; She sees her king along the file.\n" in shown
    assert "  ; Variation: 2... Q@d5" in shown


@pytest.mark.parametrize("name", ["territorial", "chessnim", "chego", "igel", "urigel"])
def test_a_finished_game_ends_with_its_verdict(run, name):
    assert "win" in run("replay", "--at", "end", SAMPLES / f"{name}.kifu").stdout.splitlines()[-1]


def test_an_auction_under_way(run, save):
    assert "The bank is selling Turbo. Seat 1 bids 3." in run("replay", "--at", "end", save(RACE)).stdout
    assert run("replay", "--at", 11, save(RACE)).stdout.endswith("Seat 2 to name a card; score 0-0\n")


def test_json_has_every_action_with_its_state(run, save):
    steps = rows(run("replay", "--json", save(RACE)).stdout)
    assert [(step["action"], step["implied"]) for step in steps[8:11]] == [
        ("2:", False),
        ("skip", True),
        ("a2-b2", False),
    ]
    assert steps[10]["state"]["stacks"]["b2"] == [1]
    assert rows(run("replay", "--json", "--at", 10, save(RACE)).stdout) == [steps[10]]


def test_places_that_do_not_exist(run):
    assert "has 5 actions" in run("replay", "--at", 6, COMMENTED, status=2).stderr
    assert "no record 2" in run("replay", "--record", 2, COMMENTED, status=2).stderr


def test_stepping_with_the_arrow_keys():
    with Screen("replay", "--step", COMMENTED) as screen:
        for key, place in [("", "0/5"), ("\x1b[C", "1/5"), ("\x1b[F", "5/5"), ("\x1b[D", "4/5")]:
            screen.type(key)
            screen.expect(f"{place} .*quit")
        screen.type("q")
        assert screen.status() == 0


def test_moves(run, save):
    assert run("moves", save(RACE)).stdout.split()[:2] == ["pass", "bid=4"]
    assert len(run("moves", "--fen", "k7/8/8/8/8/8/8/8").stdout.split()) == 27
    assert rows(run("moves", "--json", "--game", "Igel", "--after", "a1").stdout)[0]["legal"][0] == "@a2"
    assert "king-edge" in run("moves", "--after", "K@e4", status=1).stderr
