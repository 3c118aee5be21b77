"""A game goes on, and is kept, when its file can no longer be written."""

import errno
import shutil
from pathlib import Path

import pytest

import kifu
from kifu.cli import terminal
from kifu.cli.files.safe_write import GuardedFile
from tests.support.helpers import Screen

PEOPLE = "play", "-p", "human", "-p", "human"


def moves(path):
    return next(kifu.read(path)).moves


def type_after(monkeypatch, accident, *lines):
    """The accident happens at the first prompt."""
    waiting = list(lines)

    def ask(*_):
        if len(waiting) == len(lines):
            accident()
        return waiting.pop(0) if waiting else None

    monkeypatch.setattr(terminal, "ask", ask)


def test_a_person_is_asked_for_another_place(tmp_path, save):
    path, taken = save("1. K@e1 *\n", "stick/game.kifu"), save("mine", "taken.kifu")
    with Screen(*PEOPLE, path) as screen:
        screen.expect("to place>")
        shutil.rmtree(tmp_path / "stick")
        for typed, reply in [
            ("Kd8", "let kifu choose>"),
            (taken, "exists already"),
            (tmp_path / "new.kifu", "to place>"),
            ("Qe4", "to place>"),
            ("quit", "The game is in"),
        ]:
            screen.type(f"{typed}\n")
            screen.expect(reply)
        assert screen.status() == 0
    assert (moves(tmp_path / "new.kifu"), Path(taken).read_text()) == (["K@e1", "K@d8", "Q@e4"], "mine")


def test_without_a_terminal_the_game_goes_on_in_a_new_file(run, save, monkeypatch):
    type_after(monkeypatch, lambda: shutil.rmtree("stick"), "Kd8", "Qe4")
    said = run(*PEOPLE, save("1. K@e1 *\n", "stick/game.kifu")).stderr
    (new,) = Path().glob("game-*.kifu")
    assert (moves(new), new.name in said) == (["K@e1", "K@d8", "Q@e4"], True)


@pytest.mark.parametrize("number", [errno.ENOSPC, errno.EACCES])
def test_a_game_that_no_folder_takes_is_shown(run, save, monkeypatch, number):
    def refuse(_):
        raise OSError(number, "refused")

    type_after(monkeypatch, lambda: monkeypatch.setattr(GuardedFile, "replacement", refuse), "Kd8")
    path = save("1. K@e1 *\n")
    assert "1. K@e1 K@d8" in run(*PEOPLE, path, status=2).stdout
    assert moves(path) == ["K@e1"]
