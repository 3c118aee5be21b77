"""The requests behind "Score a real board" and the lessons."""

import json
import re

import pytest

from kifu.cli.server.folder import validate_text
from kifu.cli.server.learn import Exercise
from kifu.cli.server.lessons import LESSONS
from kifu.core.game import Illegal
from kifu.notation.syntax.positions import read_fen
from tests.cli.server.boards import IMPOSSIBLE, NAMED, TURNED, UNNAMED

NEARLY_FULL = UNNAMED.replace("4x3", "8")


def run_job(client, app, step, fen, **fields):
    started = client.post(f"/api/score/{step}", json={"cells": read_fen(fen).cells, **fields})
    job = app.extensions["kifu"].jobs._jobs[started.json["id"]]
    assert job.finished.wait(60)
    return client.get(f"/api/jobs/{job.id}").json


def test_doubts_and_winners_are_those_of_the_command(client, app, run):
    fens = [NAMED, UNNAMED, TURNED, IMPOSSIBLE, NEARLY_FULL]
    lines = [run("score", "--json", "--fen", fen, status=None).stdout for fen in fens]
    codes = []
    for fen, expected in zip(fens, map(json.loads, lines), strict=True):
        result = run_job(client, app, "check", fen, is_oriented=True)["result"]
        assert result["doubts"] == [doubt["message"] for doubt in expected["doubts"]]
        assert result["winners"] == {"1-0": [0], "0-1": [1], "*": []}[expected["result"]]
        assert [int(side["score"]) for side in result["sums"]] == expected["scores"]
        codes += [doubt["code"] for doubt in expected["doubts"]]
    assert {*codes} == {"turned", "unreachable", "missing-piece"}


def test_a_turned_board_has_no_winner_sums_or_territory(client, app):
    result = run_job(client, app, "check", TURNED)["result"]
    assert (result["winners"], result["sums"], result["board"]) == ([], [], None)
    assert len(result["turned"]) == 64


@pytest.mark.parametrize(
    ("fen", "reason"), [(TURNED, "bottom left"), (IMPOSSIBLE, "real board"), (NEARLY_FULL, "named")]
)
def test_a_doubtful_board_is_not_saved(client, app, folder, fen, reason):
    assert re.match(f"This board cannot be saved.*{reason}", run_job(client, app, "save", fen)["error"])
    assert not list(folder.iterdir())


@pytest.mark.parametrize(("fen", "result"), [(NAMED, "1-0"), (UNNAMED, "1-0"), ("3k4/8/8/8/8/8/8/4K3", "*")])
def test_a_saved_board_is_a_valid_record(client, app, folder, fen, result):
    name = run_job(client, app, "save", fen, options={"Komi": "-20"}, players=["葵", ""])["result"]["name"]
    [saved] = map(validate_text, app.extensions["kifu"].folder.game_texts(name))
    assert (saved.valid, saved.result, saved.header.players[0], saved.game.komi) == (True, result, "葵", -20)
    assert ("may be wrong" in " ".join((folder / name).read_text("utf-8").split())) == (fen == UNNAMED)
    assert client.get(f"/game/{name}").status_code == 200
    first_screen = client.get("/").text
    assert (f"/game/{name}" in first_screen, f"/review/{name}" in first_screen) == (True, False)


def test_bad_entries_get_a_reason(client, app):
    assert "no king" in run_job(client, app, "check", "8/8/8/8/8/8/8/X7")["error"]
    assert "0.5" in client.post("/api/score/check", json={"cells": "." * 64, "options": {"Komi": "a"}}).json["error"]
    assert client.post("/api/score/draw", json={"cells": "Z" * 64}).status_code == 400


@pytest.mark.parametrize("name", LESSONS)
def test_every_step_can_be_solved_and_its_aim_can_be_missed(name):
    lesson = LESSONS[name]
    for step in lesson.steps:
        exercise, missed = Exercise(lesson, step), 0
        for action in exercise.game.legal(exercise.state):
            missed += not exercise._meets_aim(action)
        assert missed or not step.miss, step.title
        for _move in range(3):
            if not exercise.is_solved:
                exercise.play(exercise.find_hint())
        assert exercise.is_solved, step.title


@pytest.mark.parametrize(
    ("step", "move", "refusal"),
    [
        ("territorial/1", "K@e4", "must be on the edge"),
        ("territorial/2", "P@e2", "a pawn is not a high piece"),
        ("territorial/3", "P@a1", "none reaches a1"),
        ("territorial/5", "P@e3", None),
        ("territorial/5", "Q@e7", None),
        ("territorial/5", "P@d1", "still counts once"),
        ("territorial/7", "P@e7", None),
        ("urigel/1", "@a1", "lowest stack"),
        ("urigel/5", "b1-b2", None),
        ("urigel/5", "b3-b2", None),
        ("urigel/6", "b3-c3", "traps nobody"),
        ("urigel/8", "bid=4", "bid more than 4"),
        ("urigel/8", "bid=99", None),
    ],
)
def test_a_move_is_judged_by_the_rules_and_then_by_the_aim(client, step, move, refusal):
    answer = client.post(f"/api/learn/{step}", json={"attempt": {"text": move}}).json
    assert answer["played"] == ([] if refusal else [move])
    assert refusal in answer["refusal"] if refusal else answer["success"]


def test_a_finished_seat_waits_until_its_chips_are_gone():
    exercise = Exercise(LESSONS["urigel"], LESSONS["urigel"].steps[-1])
    chips = []
    while not exercise.is_solved:
        exercise.play(exercise.find_hint())
        chips.append(exercise.state.chips[0])
    assert chips == [3, 1, 0]
    with pytest.raises(Illegal):
        exercise.play(exercise.game.parse("pass"))
