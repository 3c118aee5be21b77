"""`kifu play` on a pseudo-terminal."""

import sys
from pathlib import Path

import pytest

import kifu
from tests.support.helpers import Screen, verdict


def moves(path):
    (record,) = kifu.read(path)
    assert kifu.check(record).findings == []
    return record.moves


def test_a_slip_a_hint_an_undo_and_an_interruption(tmp_path):
    path = tmp_path / "game.kifu"
    with Screen("play", "--nodes", 500, path) as screen:
        for typed, reply in [
            ("Ke4", "the king goes on the edge.*Nearest legal"),
            ("Ke1 Kd8", "not yours to play"),
            ("hint", "Hint: K@.., with a winning chance"),
            ("Ke1", r"Black \(search\) plays K@"),
            ("undo", "Took back K@e1 K@"),
            ("Ka1 {mine}", "plays K@"),
        ]:
            screen.expect("to place> ")
            screen.type(typed + "\n")
            screen.expect("(?s)" + reply)
        screen.expect("to place> ")
        screen.type("\x03")
        screen.expect("To go on: kifu play")
        assert screen.status() == 130
    assert moves(path)[0] == "K@a1"
    with Screen("play", "--nodes", 500, path) as screen:
        screen.expect(r"White \(human\) to place> ")
        screen.type("resign\n")
        screen.expect(r"Black \(search\) wins \(resignation\)")
    assert (len(moves(path)), verdict(path.read_text()).result, "{mine}" in path.read_text()) == (2, "0-1", True)


@pytest.mark.parametrize(
    "read", ['terminal.ask("> ", print)', "next(lines.input_lines())", "list(streams.read_stream(sys.stdin))"]
)
def test_a_ctrl_c_that_does_not_break_the_read_is_heard(read):
    """As one just before the read does not. Here another thread takes the signal."""
    script = f"""if True:
        import signal, sys, threading
        from kifu.cli.console import terminal
        from kifu.cli.arena.serve import lines
        from kifu.notation.read import streams
        threading.Timer(0.2, lambda: signal.pthread_kill(threading.get_ident(), signal.SIGINT)).start()
        {read}
    """
    with Screen(program=[sys.executable, "-c", script]) as screen:
        screen.expect("KeyboardInterrupt")


def test_a_real_table_is_recorded(tmp_path):
    path = tmp_path / "table.kifu"
    with Screen("play", "--game", "Urigel", "--dice", "manual", "-p", "Aiko=human", path) as screen:
        screen.type("a1 a2 a3 a4 a5 a1 a2 a3\n2\na2-b2\n6\nauction turbo\nbid 3\npass\nquit\n")
        screen.expect("The game is in")
    assert moves(path)[8:] == ["2:", "a2-b2", "6:", "auction=Turbo", "bid=3", "pass"]


def test_bots_alone_finish_a_game(run):
    assert "wins" in run("play", "--game", "ChessNim", "-p", "random", "-p", "random", "a.kifu").stdout
    assert verdict(Path("a.kifu").read_text()).finished


def test_a_file_that_is_not_one_valid_game_is_left_alone(run, save):
    for text, status in [("K@e1 *\nK@e1 *\n", 2), ("K@e4 *", 1), ("my shopping list", 2)]:
        run("play", save(text), status=status)
        assert Path("game.kifu").read_text() == text
