"""`kifu play` on a pseudo-terminal."""

import re
import sys
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner

import kifu
from kifu.cli.main import kifu as group
from tests.support.helpers import ROOT, SAMPLES, Screen, verdict


def moves(path):
    (record,) = kifu.read(path)
    assert kifu.check(record).findings == []
    return record.moves


def test_an_illegal_move_a_hint_an_undo_and_an_interruption(tmp_path):
    path = tmp_path / "game.kifu"
    with Screen("play", "--nodes", 500, path) as screen:
        for typed, reply in [
            ("Ke4", "king must be on the edge.*Nearest legal"),
            ("Ke1 Kd8", "not yours to play"),
            ("hint", "Hint: K@.., with a winning chance"),
            ("Ke1", r"Black \(search\) plays K@"),
            ("undo", "Taken back: K@e1 K@"),
            ("Ka1 {mine}", "plays K@"),
        ]:
            screen.expect("to place>")
            screen.type(typed + "\n")
            screen.expect("(?s)" + reply)
        screen.expect("to place>")
        screen.type("\x03")
        screen.expect("To go on: kifu play")
        assert screen.status() == 130
    assert moves(path)[0] == "K@a1"
    with Screen("play", "--nodes", 500, path) as screen:
        screen.expect(r"White \(human\) to place>")
        screen.type("resign\n")
        screen.expect(r"Black \(search\) wins: 0-1.*resignation")
    assert (len(moves(path)), verdict(path.read_text()).result, "{mine}" in path.read_text()) == (2, "0-1", True)


@pytest.mark.parametrize(
    "read", ['terminal.ask("> ", print)', "next(lines.input_lines())", "list(streams.read_stream(sys.stdin))"]
)
def test_a_ctrl_c_that_does_not_break_the_read_is_heard(read):
    """As one just before the read does not. Here another thread takes the signal."""
    script = f"""if True:
        import signal, sys, threading
        from kifu.cli import terminal
        from kifu.cli.matches import json_engine as lines
        from kifu.notation.open import streams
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


def play(*arguments, typed="quit"):
    result = CliRunner().invoke(group, ["play", *map(str, arguments)], input=typed + "\n", catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_a_game_goes_on_at_its_level(run):
    play("--level", 2, "--seed", 1, "whole.kifu", typed="K@a1\nP@a2\nquit")
    play("--level", 2, "--seed", 1, "parts.kifu", typed="K@a1\nquit")
    assert "Black (search:level=2) plays" in play("--seed", 1, "parts.kifu", typed="P@a2\nquit")
    assert moves("parts.kifu") == moves("whole.kifu")
    play("--level", 5, "parts.kifu")
    assert next(kifu.read("parts.kifu")).tags["Black"] == "search:level=5"
    assert "in place of search:level=2" in Path("parts.kifu").read_text()
    assert "there is none" in run("play", "--level", 2, "-p", "human", "-p", "random", status=2).stderr


def test_a_mistake_is_tried_again_in_a_new_file(run, save):
    text = 'K@a1 *\n[Komi "1.5"]\nK@e1 K@d8 Q@e2 P@d7 *\n'
    source = save(text, "club.kifu")
    assert "--record N" in run("play", "--at", 1, source, status=2).stderr
    assert "over in that position" in run("play", "--at", "end", SAMPLES / "territorial.kifu", status=2).stderr
    assert "Black (human) to place" in play("--record", 2, "--at", 3, "--level", 1, source, typed="P@c7\nquit")
    (new,) = Path().glob("game-*.kifu")
    assert (moves(new)[:4], next(kifu.read(new)).tags["Komi"]) == (["K@e1", "K@d8", "Q@e2", "P@c7"], "1.5")
    assert Path(source).read_text() == text


def test_a_fen_the_score_and_where_a_piece_may_go(run):
    shown = play("--fen", "k7/8/8/8/8/8/8/4K3", "--after", "P@e2 P@a7", "a.kifu", typed="knight\nmoves K\nquit")
    assert re.search(r"The score is \d+-\d+\. White \(human\) leads by", shown)
    assert "Legal: N@c1 N@g1 N@c2 N@g2 N@c3 N@d3 N@f3 N@g3 N@d4 N@f4\n" in shown
    assert "No such piece" in shown
    assert (moves("a.kifu"), next(kifu.read("a.kifu")).tags["FEN"]) == (["P@e2", "P@a7"], "k7/8/8/8/8/8/8/4K3")
    race = play("--game", "Urigel", "--after", "a1 a2 a3 a4 a5 a1 a2 a3 2:", typed="a2\nquit")
    assert "Legal: a2-a1 a2-a3\n" in race


def test_the_prompt_and_quit_do_not_wait_for_the_compiler(tmp_path):
    with Screen("play", tmp_path / "game.kifu", NUMBA_CACHE_DIR=str(tmp_path)) as screen:
        assert "Compiling" not in screen.expect("to place>")
        (compiler,) = psutil.Process(screen.child.pid).children()
        screen.type("quit\n")
        assert (screen.status(), compiler.is_running()) == (0, False)


def test_tab_completes_and_the_arrow_keys_recall_and_edit(tmp_path):
    with Screen("play", "-p", "human", "-p", "human", tmp_path / "game.kifu") as screen:
        for keys, reply in [("K@e1\r", "Black"), ("und\t\r", "Taken back"), ("\x1b[A\x1b[A\x7f8\r", "Black")]:
            screen.expect("to place>")
            screen.type(keys)
            screen.expect(reply)
        screen.expect("to place>")
        screen.type("\x04")
        screen.expect("The game is in")
        assert screen.status() == 0
    assert moves(tmp_path / "game.kifu") == ["K@e8"]


@pytest.mark.parametrize("undo", ["undo 2", "ＵＮＤＯ　２", "待った 2", "待った２"])
def test_undo_takes_a_number_and_redo_plays_one_again(run, undo):
    shown = play("-p", "human", "-p", "human", "a.kifu", typed=f"Ke1 Kd8 e2\nundo 0\n{undo}\nやり直し\n終了\nQe2")
    assert ("as in undo 2" in shown, moves("a.kifu")) == (True, ["K@e1", "K@d8"])


@pytest.mark.parametrize(
    ("english", "japanese"),
    [
        ("help", "ヘルプ ﾍﾙﾌﾟ へるぷ"),
        ("hint", "ヒント ﾋﾝﾄ"),
        ("moves", "合法手 手"),
        ("resign", "投了"),
        ("pass", "パス ﾊﾟｽ"),
        ("king", "キング ｷﾝｸﾞ きんぐ"),
        ("queen", "クイーン ｸｲｰﾝ くいーん"),
        ("rook", "ルーク"),
        ("bishop", "ビショップ びしょっぷ"),
        ("knight", "ナイト"),
        ("pawn", "ポーン ﾎﾟｰﾝ"),
    ],
)
def test_japanese_words_do_what_the_english_ones_do(run, english, japanese):
    def answer(word):
        shown = play("--game", "CheGo", "--nodes", 50, "-p", "human", "-p", "human", typed=word)
        assert "error[syntax]" not in shown
        return re.findall(r"error\[.*?\]", shown) or shown

    assert [answer(word) for word in japanese.split()] == [answer(english)] * len(japanese.split())


def test_the_prompt_plays_forced_moves_and_announces_sales(run):
    typed = "a1 a2 a3 a4 a5 a1 a2 a3\n4\nskip\n6\nTurbo\n3\npass"
    shown = play("--game", "Urigel", "--dice", "manual", "-p", "Aiko=human", "-p", "Ben=human", "a.kifu", typed=typed)
    assert "a4 to b4. That was forced, so kifu played it.\n" in shown
    assert "Seat 1 (Aiko) buys Turbo from the bank for 3 chips.\nSeat 1 (Aiko) now has 3 chips.\n" in shown
    assert moves("a.kifu")[8:11] == ["4:", "a4-b4", "6:"]


@pytest.mark.parametrize(
    ("options", "players"),
    [
        (["--at", 2], ("human", "search:level=2")),
        (["--at", 1], ("search:level=2", "human")),
        (["--record", 1], ("human", "search:level=2")),
        (["--after", "P@e2 P@d7"], ("human", "search:level=2")),
        (["--at", 2, "--level", 5], ("human", "search:level=5")),
        (["--at", 2, "--nodes", 50], ("human", "search")),
    ],
)
def test_a_position_is_tried_again_at_the_level_of_the_record(run, save, options, players):
    play(*options, save('[White "Aiko"]\n[Black "search:level=2"]\nK@e1 K@d8 *\n'))
    tags = next(kifu.read(*Path().glob("game-*.kifu"))).tags
    assert (tags["White"], tags["Black"]) == players


def test_a_game_with_real_dice_goes_on_with_them(run):
    play("--game", "Igel", "--dice", "manual", "a.kifu", typed="a1 a2 a3 a4 a5 a6 a1 a2")
    assert "to roll>" in play("a.kifu", typed="quit")
    assert len(moves("a.kifu")) == 8
    play("a.kifu", "--dice", "auto", typed="quit")
    assert len(moves("a.kifu")) > 8


def test_nobody_resigns_for_a_bot_whose_roll_is_due(run, save):
    path = save('[Game "Igel"]\n[Player1 "random"]\n[Player2 "Aiko"]\na1 a2 a3 a4 a5 a6 a1 a2 *\n')
    assert "only on your own turn" in play(path, "--dice", "manual", typed="resign")
    assert verdict(Path(path).read_text()).result == "*"


def test_a_word_that_is_no_action_leads_to_the_commands(run):
    shown = play("-p", "human", "-p", "human", typed="hlep\nxyzzy")
    assert ("Did you mean help?" in shown, "Type help to see the commands." in shown) == (True, True)


def test_a_stored_game_with_real_dice_goes_on(run, save):
    path = save((ROOT / "tests/data/released/0.3.0/table.kifu").read_bytes())
    assert "Seat 1 (Aiko) to roll>" in play(path, typed="quit")
