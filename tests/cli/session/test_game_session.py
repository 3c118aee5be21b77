"""A game in progress, used without a terminal."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import kifu
from kifu.cli.errors import CommandError
from kifu.cli.session.game_session import Actor, GameSession, Settings
from kifu.core.engine.portable.search import PortableSearch
from kifu.core.engine.searcher import Budget
from kifu.core.messages import render
from tests.support.helpers import PATIENCE, SAMPLES

URIGEL = '[Game "Urigel"]\n{tags}\na1 a2 a3 a4 a5 a1 a2 a3 *\n'
REAL_TABLE = Settings(manual_dice=True, plays_forced_moves=True)


def saved_moves(session):
    (record,) = kifu.read(session.file.path)
    assert kifu.check(record).findings == []
    return record.moves


def said(step):
    assert (step.refusal, step.save_failure) == (None, None)
    return [render(message, ["Aiko", "Ben"]) for message in step.messages]


def test_the_session_imports_no_terminal_code():
    script = "import sys, kifu.cli.session.game_session; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {"click", "rich", "prompt_toolkit", "kifu.cli.terminal", "kifu.cli.arguments"}.isdisjoint(modules)


def test_each_step_is_saved_and_a_refused_one_changes_nothing(save):
    with GameSession.open(save("K@e1 *")) as session:
        assert said(session.play(session.game.parse("K@d8"))) == ["Ben plays K@d8."]
        before = session.position
        assert session.play_text("P@e2 K@a8").refusal.place[1].column == 6
        assert session.play(session.game.parse("P@e1")).refusal.code == "occupied"
        assert session.play(session.game.parse("P@e2"), seat=1).refusal.code == "not-your-turn"
        assert session.play_text("1-0").refusal.code == "unexpected-action"
        assert session.roll().refusal.code == "unexpected-action"
        assert (session.position is before, saved_moves(session)) == (True, ["K@e1", "K@d8"])


def test_a_move_does_not_replay_the_game(save, monkeypatch):
    with GameSession.open(save("K@e1 K@d8 P@e2 P@d7 *")) as session:
        played, play = set(), type(session.game).play
        monkeypatch.setattr(
            type(session.game), "play", lambda game, state, action: played.add(str(action)) or play(game, state, action)
        )
        said(session.play_text("Q@e3"))
        assert played == {"Q@e3"}


def test_undo_and_redo_step_over_the_replies_of_the_bot_that_the_record_names(save):
    with GameSession.open(save('[White "Aiko"]\n[Black "random"]\n*'), Settings(seed=1)) as session:
        for _turn in range(3):
            said(session.play(session.game.legal(session.position.state)[0]))
            assert session.position.actor is Actor.BOT
            said(session.play_choice(session.choose(session.position), session.position))
        whole = saved_moves(session)
        assert said(session.undo(2)) == ["Taken back: " + " ".join(whole[2:])]
        said(session.redo())
        assert saved_moves(session) == whole[:4]
        said(session.play(session.game.legal(session.position.state)[-1]))
        assert session.redo().refusal.code == "nothing-to-redo"
        said(session.undo(99))
        assert (saved_moves(session), session.undo().refusal.code) == ([], "nothing-to-undo")


def test_a_finished_game_can_be_reopened_but_a_resignation_stands(save):
    with GameSession.open(save((SAMPLES / "territorial.kifu").read_text())) as session:
        whole = saved_moves(session)
        assert session.play_text("pass").refusal.code == "game-over"
        said(session.undo())
        assert (saved_moves(session), session.position.actor) == (whole[:-1], Actor.PERSON)
        assert said(session.resign(0)) == ["Aiko resigns."]
        assert session.undo().refusal.code == "game-over"
        assert next(kifu.read(session.file.path)).tags["Result"] == "0-1"


def test_a_search_can_be_stopped_and_its_answer_is_refused_after_a_change(save, monkeypatch):
    is_searching, deepen = threading.Event(), PortableSearch.deepen
    monkeypatch.setattr(PortableSearch, "deepen", lambda *arguments: is_searching.set() or deepen(*arguments))
    path = save('[Game "CheGo"]\n[Black "search"]\n*')
    with ThreadPoolExecutor() as threads, GameSession.open(path, Settings(budget=Budget(seconds=3600))) as session:
        said(session.play(session.game.legal(session.position.state)[0]))
        position = session.position
        for interrupt in (session.stop_search, session.undo):
            is_searching.clear()
            choice = threads.submit(session.choose, position)
            assert is_searching.wait(PATIENCE)
            interrupt()
            assert choice.result(PATIENCE) in session.game.legal(position.state)
        assert session.play_choice(choice.result(), position).refusal.code == "stale"
        assert saved_moves(session) == []


def test_forced_moves_are_played_and_undone_with_the_choice_before_them(save):
    with GameSession.open(save(URIGEL.format(tags="")), REAL_TABLE) as session:
        said(session.play_text("4"))
        step = session.play_text("skip")
        assert said(step)[1] == "Aiko moves a hedgehog of Ben forward, a4 to b4. That was forced, so kifu played it."
        assert said(session.undo()) == ["Taken back: skip a4-b4"]
        assert [played.actor for played in session.redo().played] == [Actor.PERSON, Actor.FORCED]
    with GameSession.open(save(URIGEL.format(tags="")), Settings(manual_dice=True)) as session:
        assert len(session.play_text("4: skip").played) == 2


def test_a_sale_is_announced_with_the_chips_of_both_seats(save):
    with GameSession.open(save(URIGEL.format(tags='[Deal "2:Turbo+2"]')), REAL_TABLE) as session:
        assert said(session.play_text("6: auction=Turbo reserve=1 bid=5"))[-3:] == [
            "Aiko buys Turbo from Ben for 5 chips.",
            "Aiko now has 5 chips.",
            "Ben now has 0 chips.",
        ]


def test_the_own_dice_follow_the_seed(save):
    def first_roll(seed):
        with GameSession.open(save(URIGEL.format(tags="")), Settings(seed=seed)) as session:
            assert session.play_text("3").refusal.code == "not-your-turn"
            return session.roll().played[0].action

    rolls = [first_roll(seed) for seed in range(6)]
    assert (rolls == [first_roll(seed) for seed in range(6)], len(set(rolls)) > 1) == (True, True)


def test_a_change_from_outside_is_noticed_and_never_replaced(save, tmp_path):
    with GameSession.open(path := save("K@e1 *")) as session:
        said(session.play_text("K@d8"))
        assert not session.file_has_changed()
        Path(path).write_text("K@a1 *")
        assert session.file_has_changed()
        assert session.play_text("P@e2").save_failure.system_error is None
        assert session.save(str(tmp_path / "other.kifu")) is None
        assert (saved_moves(session), Path(path).read_text()) == (["K@e1", "K@d8", "P@e2"], "K@a1 *")


@pytest.mark.parametrize(("text", "reason"), [("", "no game"), ("K@e4 *", "line 1"), ("Ke1 *\nKe1 *", "exactly one")])
def test_only_one_valid_game_opens(save, text, reason):
    with pytest.raises(CommandError, match=reason):
        GameSession.open(save(text))
