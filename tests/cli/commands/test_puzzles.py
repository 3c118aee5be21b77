import re
from functools import cache

import pytest

import kifu
from kifu.core.engine import puzzles
from kifu.notation.pipeline import parse_record, split_text
from kifu.notation.validate.game import validate_record
from tests.support.endings import MISSED_WIN, WINNING_MOVE
from tests.support.helpers import SAMPLES, random_text, rows


def games_in(text):
    return [validate_record(parse_record(record)) for record in split_text(text)]


def winning_actions(game, start):
    """Tries every line of play, and uses nothing of the engine."""
    seat = game.turn(start).seat

    @cache
    def wins(state):
        if outcome := game.outcome(state):
            return outcome.winners == (seat,)
        choose = any if game.turn(state).seat == seat else all
        return choose(wins(game.play(state, action)) for action in game.legal(state))

    return [str(action) for action in game.legal(start) if wins(game.play(start, action))]


@pytest.mark.parametrize(
    ("rules", "ending", "count"),
    [([], 4, 2), (["--set", "Komi=1.5", "--set", "Adjacency=all"], 4, 1), (["--game", "CheGo"], 7, 1)],
    ids=["usual", "options", "chego"],
)
def test_brute_force_finds_exactly_the_solution(run, monkeypatch, rules, ending, count):
    monkeypatch.setattr(puzzles, "_MAX_ENDING", ending)  # as long as brute force can afford
    found = games_in(run("puzzles", "--count", count, *rules).stdout)
    assert len(found) == count
    for puzzle in found:
        game, state, solution = puzzle.game, puzzle.state, puzzle.header.values["Solution"].split()
        assert not puzzle.findings
        assert winning_actions(game, state) == solution[:1]
        for word in solution:
            state = game.play(state, game.parse(word))
        assert game.outcome(state).winners == (game.turn(puzzle.state).seat,)


def test_no_puzzle_in_an_ending_is_overlooked_or_invented():
    counts = []
    for seed in range(12):
        states, _actions = puzzles._play_game(game := games_in("*")[0].game, seed)
        for state in states[-4:-1]:
            winners, puzzle = winning_actions(game, state), puzzles.puzzle_at(game, state, ())
            assert ([str(puzzle.solution[0])] if puzzle else []) == (winners if len(winners) == 1 else [])
            counts.append(min(2, len(winners)))
    assert set(counts) == {0, 1, 2}


def test_a_position_that_is_not_solved_is_no_puzzle(run, save, monkeypatch):
    monkeypatch.setattr(puzzles, "_COMPILED_PROOF_NODES", 2)
    result = run("puzzles", save(MISSED_WIN))
    assert (result.stdout, "close ending" in result.stderr) == ("", True)


def test_a_seed_repeats_and_the_file_is_valid(run, tmp_path, monkeypatch):
    monkeypatch.setattr(puzzles, "_MAX_ENDING", 5)  # the longest endings take most of the time
    run("puzzles", "-n", 1, "--seed", 1, "--out", "a.kifu")
    assert "1 valid" in run("validate", "a.kifu").output
    assert (
        (tmp_path / "a.kifu").read_text() == run("puzzles", "-n", 1).stdout != run("puzzles", "-n1", "--seed", 2).stdout
    )
    assert "exists already" in run("puzzles", "--out", "a.kifu", status=2).stderr


def test_a_missed_win_comes_from_the_players_game_once(run, save, tmp_path):
    path = save(MISSED_WIN + "\n" + MISSED_WIN, "mine.kifu")
    run("puzzles", path, "--out", "a.jsonl")
    (row,) = rows((tmp_path / "a.jsonl").read_text())
    moves, tags = next(iter(kifu.parse(MISSED_WIN))).moves, row["tags"]
    assert [*row["moves"], tags["Played"]] == moves[: len(row["moves"]) + 1]
    assert tags["Solution"].split()[0] == WINNING_MOVE != tags["Played"]
    assert (tags["Source"], tags["Result"], "White" in tags) == ("mine.kifu:1", "*", False)


def test_dice_and_invalid_records_are_reported(run, save):
    assert "Igel has no puzzles" in run("puzzles", "--game", "Igel", status=2).stderr
    result = run(
        "puzzles", SAMPLES / "igel.kifu", save("K@e4 *\n\n" + random_text(limit=4) + "\n" + MISSED_WIN), status=1
    )
    assert re.search("(?s)Igel has no puzzles.*king-edge.*Games searched: 2. Puzzles found: 1.", result.stderr)


def test_self_play_gives_up_under_hopeless_rules(run, monkeypatch):
    monkeypatch.setattr(puzzles, "_MAX_FRUITLESS_GAMES", 2)
    result = run("puzzles", "--set", "Komi=60")
    assert (result.stdout, "given up" in result.stderr) == ("", True)
