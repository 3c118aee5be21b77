"""`kifu analyse` and `kifu.analyse`."""

import dataclasses
import re

import pytest

import kifu
from tests.support.helpers import SAMPLES, Screen, random_game, rows

GAME = SAMPLES / "territorial.kifu"
SET_UP = "a1 a2 a3 a4 a5 a1 a2 a3"


@pytest.fixture
def analyse(run):
    return lambda *arguments, nodes=2000: rows(run("analyse", "--json", "--nodes", nodes, *arguments).stdout)[0]


@pytest.mark.parametrize("position", [("--at", 12, GAME), ("--game", "Igel", "--after", "a1 a2")])
def test_a_node_budget_gives_the_same_analysis_with_any_number_of_threads(analyse, position):
    assert analyse("--threads", 1, *position, nodes=60_000) == analyse("--threads", 3, *position, nodes=60_000)


def best_margin(game):
    """By the rules alone."""
    if not game.legal():
        white, black = game.state["scores"]
        return white - black
    return (max if game.state["seat"] == 1 else min)(margins(game).values())


def margins(game):
    found = {}
    for action in game.legal():
        game.play(action)
        found[action] = best_margin(game)
        assert game.undo() == action
    return found


def test_exact_lines_agree_with_the_rules():
    game = random_game(limit=30, seed=3)
    game.undo()
    truth, lines = margins(game.copy()), kifu.analyse(game, lines=500, nodes=10**7)
    assert {line.action: line.margin for line in lines if line.exact} == truth
    assert [line.margin for line in lines] == sorted(truth.values())  # Black is to move
    for action in lines[0].line:
        game.play(action)
    assert (game.legal(), best_margin(game)) == ([], lines[0].margin)


def test_every_way_to_a_position_gives_the_same_lines(analyse, save):
    recorded = analyse("--at", 7, GAME)
    (record,) = kifu.read(GAME)
    opening = " ".join(record.moves[:7])
    assert len({line["action"] for line in recorded["lines"]}) == 3
    for way in [
        ("--fen", recorded["fen"]),
        (save(recorded["fen"], "position.txt"),),
        ("--after", opening),
        ("--record", 2, "--at", 6, "--after", record.moves[6], save("K@a1 *\n" + GAME.read_text())),
    ]:
        assert analyse(*way)["lines"] == recorded["lines"]
    from_python = kifu.analyse(next(kifu.parse(opening + " *")), nodes=2000)
    assert [dataclasses.asdict(line) for line in from_python] == recorded["lines"]


def test_the_human_scale_is_nearer_to_even(analyse):
    human, engine = (analyse("--at", 12, "--scale", scale, GAME) for scale in ("human", "engine"))
    assert human["margin"] == engine["margin"]
    assert abs(human["shares"][0] - 0.5) < abs(engine["shares"][0] - 0.5)


def test_a_roll_an_auction_and_the_end(analyse):
    roll = analyse("--game", "Urigel", "--after", SET_UP)
    assert (roll["lines"], [each["odds"] for each in roll["rolls"]]) == ([], [1 / 6] * 6)
    bids = analyse("--game", "Urigel", "--after", f"{SET_UP} 6: auction=Turbo")["lines"]
    assert bids[0]["action"].startswith("bid=")
    assert bids[0]["shares"][1] >= bids[1]["shares"][1] >= bids[2]["shares"][1]
    end = analyse(GAME)
    assert (end["lines"], end["margin"], end["shares"], end["exact"]) == ([], -4, [0, 1], True)


def test_more_nodes_look_deeper_in_a_race(run):
    def depth(nodes):
        text = run("analyse", "--game", "Urigel", "--after", f"{SET_UP} 2:", "--nodes", nodes).stdout
        return int(re.search(r"depth (\d+)", text)[1])

    assert depth(1) == 1 < depth(10_000) < depth(500_000)


def test_the_map_has_the_best_action_at_no_loss(run, analyse):
    piece, _, file, rank = analyse("--at", 12, GAME)["lines"][0]["action"]
    text = run("analyze", "--nodes", 2000, "--at", 12, GAME).stdout
    row = next(line for line in text.split("Each square's")[1].splitlines() if line.startswith(rank))
    assert row[2 + 6 * "abcdefgh".index(file) :].startswith(f"{piece} 0.0")
    assert "FEN: 8/P7/kB6/ppP5/8/5p2/4bPb1/4KP2 w\n" in text


def test_ctrl_c_keeps_what_was_found():
    with Screen("analyse", "--after", "K@e1 K@d8", "--time", "10m") as screen:
        screen.expect("(?s)thinking.*thinking")
        screen.type("\x03")
        screen.expect(r"(?s)\x1b\[\?25h.*White to place; depth")  # after the cursor is shown again
        assert screen.status() == 130


def test_a_position_that_is_not_there_is_refused(run):
    assert "past the end" in run("analyse", "--at", 33, GAME, status=2).stderr
    assert "--at needs a record" in run("analyse", "--at", 1, "--after", "K@e1", status=2).stderr
    with pytest.raises(ValueError, match="invalid"):
        kifu.analyse(next(kifu.parse("K@e4 *")))
    with pytest.raises(ValueError, match="lines"):
        kifu.analyse(kifu.Game(), lines=0)


def test_a_copy_goes_its_own_way_and_knows_the_odds():
    game = kifu.Game("Urigel")
    with pytest.raises(ValueError, match="nothing to take back"):
        game.undo()
    for action in SET_UP.split():
        game.play(action)
    other = game.copy()
    assert other.undo() == "@a3"
    assert (game.odds(), other.odds()) == (dict.fromkeys(game.legal(), 1 / 6), {})
    assert (len(game.record().moves), len(other.record().moves)) == (8, 7)


def test_the_first_run_shows_the_compiler_at_work_and_the_second_does_not(tmp_path):
    def shown():
        with Screen("analyse", "--game", "Igel", "--nodes", 50, NUMBA_CACHE_DIR=str(tmp_path)) as screen:
            text = screen.expect("Ctrl-C stops")
            assert screen.status() == 0
            return text

    assert re.search(r"(?s)Compiling the engine.* 1/\d+ parts compiled", shown())
    assert "ompil" not in shown()
