"""Clocks, each bot's own settings, the log, notes on moves, and Python functions."""

import json
import re
import shlex
import sys
import time
from pathlib import Path
from unittest import mock

import psutil
import pytest

import kifu
from kifu.cli.matches import process, ugi_engine
from kifu.cli.matches.bots import parse_json_answer, parse_ugi_evaluation
from kifu.cli.matches.built_in import TimedPlayer, make_built_in_player
from kifu.cli.matches.json_engine import JsonEngine
from kifu.cli.matches.specs import PlayerSpec, parse_player_spec
from kifu.cli.matches.timekeeper import Timekeeper
from kifu.cli.matches.ugi_engine import parse_go
from kifu.core.engine.players import Forfeit
from kifu.core.engine.searcher import Budget, Clock
from kifu.notation.validate.header import DefaultRules
from kifu.notation.write import annotations
from kifu.notation.write.annotations import Evaluation
from tests.support.helpers import SAMPLES, rules

PYTHON = f"{shlex.quote(sys.executable)} -S"
SHORT = "--game", "ChessNim", "--set", "Pieces=Q"  # a placement each
UGI = """
while read word rest; do case $word in
  ugi) echo 'option name Move Overhead type spin'; echo ugiok;;
  isready) echo readyok;;
  go) echo 'info depth 3 score cp 125 pv K@a1'; echo 'bestmove K@a1';;
  quit) echo bye;;
esac; done
"""


def records(text):
    found = list(kifu.parse(text))
    assert all(kifu.check(record).findings == [] for record in found)
    return found


def logged(wanted):
    lines = [line.split(" ", 4) for line in Path("bots.log").read_text().splitlines()]
    return [text for _, _, _, direction, text in lines if direction == wanted]


@pytest.mark.parametrize(
    ("text", "spec"),
    [
        ("a=ugi[tc=10+0.1]:./x -y", PlayerSpec("a", "ugi", command=("./x", "-y"), clock=Clock(10, 0.1))),
        ("a=ugi[option.Book=c:d=e]:x", PlayerSpec("a", "ugi", command=("x",), options=(("Book", "c:d=e"),))),
        ("json[nodes=5]:x", PlayerSpec("json[nodes=5]:x", "json", Budget(nodes=5), command=("x",))),
        ("a=py[tc=1m]:a:b c.py:f", PlayerSpec("a", "py", command=("a:b c.py", "f"), clock=Clock(60))),
        ("a=search:tc=1s+10ms", PlayerSpec("a", "search", clock=Clock(1, 0.01))),
        ("ugi[2]=json:x tc=1 a[b]:c", PlayerSpec("ugi[2]", "json", command=("x", "tc=1", "a[b]:c"))),
    ],
)
def test_specs(text, spec):
    assert parse_player_spec(text) == spec


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--tc", "40/60+1"], "only a clock for the whole game"),
        (["-p", "search:tc=40/60"], "only a clock for the whole game"),
        (["--tc", "0+0"], "some time or an increment"),
        (["--tc", "1:75"], "Write it as 10s+0.1s"),
        (["--tc", "5+"], "Write it as 10s+0.1s"),
        (["--tc", "1s", "--nodes", 5], "--nodes and --tc cannot be used together"),
        (["-p", "search:tc=1s,depth=2"], "manages its own time"),
        (["-p", "search:tc=1s,level=2"], "A level has its own budget"),
        (["-p", "search[nodes=5]"], "as in search:nodes=500"),
        (["-p", "json[option.Hash=1]:x"], "It takes time="),
        (["-p", "ugi[option.Hash]:x"], "needs a name and a value"),
        (["-p", "ugi[option.komi=2]:x"], "part of the rules"),
        (["-p", "ugi[option.MoveOverhead=2]:sh ugi.sh"], "Did you mean Move Overhead?"),
        (["-p", "py:bot.py"], "a file and a function"),
        (["-p", "py:missing.py:f"], "There is no file missing.py"),
        (["-p", "py:bot.py:chose"], "Did you mean choose?"),
        (["-p", "py:ugi.sh:f"], " is not valid Python: "),
        (["--log", "games.kifu"], "is for records"),
        (["--log", "games", "--out", "./games"], "is for records"),
        (["--log", "no/such.log"], "Cannot write no/such.log"),
    ],
)
def test_refusals_come_before_any_game(run, save, options, words):
    save(UGI, "ugi.sh")
    save("def choose(game): ...", "bot.py")
    result = run("tournament", "-p", "random", "-p", "random", *options, status=2)
    assert (words in result.stderr, result.stdout) == (True, "")


@pytest.mark.parametrize(
    ("settings", "go", "control"),
    [
        ("", "go p1time 600000 p2time 600000 p1inc 2000 p2inc 2000", "600+2 -"),
        (",tc=90", "go p1time 90000 p2time 90000 p1inc 0 p2inc 0", "90+0 -"),
        (",tc=0+30", "go p1time 30000 p2time 30000 p1inc 30000 p2inc 30000", "0+30 -"),
        (",nodes=7,depth=2", "go nodes 7 depth 2", None),
    ],
)
def test_what_a_ugi_engine_receives_and_what_is_kept_of_its_answer(run, save, settings, go, control):
    bot = f"u=ugi[option.Move Overhead=5{settings}]:sh {save(UGI, 'ugi.sh')}"
    options = "--tc", "10m+2s", "--games", 1, "--max-turns", 1, "--log", "bots.log", "--move-notes"
    text = run("tournament", "-p", bot, "-p", "random", *options).stdout
    sent = logged(">")
    assert (sent[:2], sent[-2:]) == (["ugi", "setoption name Move Overhead value 5"], [go, "quit"])
    assert sent[2:6] == ["setoption name Game value Territorial", "isready", "uginewgame", "isready"]
    assert logged("<")[-2:] == ["bestmove K@a1", "bye"]
    assert " 1.1 u > go " in Path("bots.log").read_text()
    assert records(text)[0].tags.get("TimeControl") == control
    assert "[%depth 3] [%eval 1.25]}" in text
    assert ("[%clk " in text) == bool(control)


def test_a_json_bot_plays_on_a_clock(run):
    bot = f"j=json:{PYTHON} {SAMPLES / 'bot.py'}"
    options = "--tc", "100s+1000s", "--games", 1, "--max-turns", 3, "--log", "bots.log"
    text = run("tournament", "-p", bot, "-p", "random", *options).stdout
    first, second = map(json.loads, logged(">"))
    assert [first[key] for key in ("time_ms", "nodes", "clocks_ms", "increment_ms")] == [
        49_800,
        None,
        [100_000, None],
        1_000_000,
    ]
    assert 1_000_000 < second["clocks_ms"][0] <= 1_100_000
    assert ("evaluate" in first, "{" in text) == (False, False)


def test_decisions_add_up_until_the_flag_falls(run, save):
    save("import time\ndef slow(game):\n    time.sleep(0.1)\n    return game.legal()[0]", "bot.py")
    options = "--tc", "350ms", "--grace", "0s", "--games", 1
    result = run("tournament", "-p", "py:bot.py:slow", "-p", "random", *options)
    (record,) = records(result.stdout)
    assert (record.tags["Termination"], record.tags["Forfeit"], len(record.moves) <= 6) == ("time forfeit", "1", True)
    assert "s on its clock" in result.stderr


def test_the_built_in_engine_is_on_the_clock_too():
    game, spec = rules("ChessNim"), parse_player_spec("search:tc=0.001ms")
    with pytest.raises(Forfeit, match="on its clock"):
        TimedPlayer(make_built_in_player(spec, game, None, 1), game, Timekeeper([spec] * 2)).choose(game.start(), [])
    lenient = Timekeeper([spec] * 2, grace=600)
    assert TimedPlayer(make_built_in_player(spec, game, None, 1), game, lenient).choose(game.start(), []) in game.legal(
        game.start()
    )
    assert lenient.clocks == [Clock(0), spec.clock]


def test_our_engine_reads_its_own_clock_and_evaluates_on_request():
    go = ["p1time", "99000", "p2time", "10400", "p1inc", "0", "p2inc", "100"]
    assert parse_go(go, rules(), 1)[0].seconds == pytest.approx(1.08)
    engine = JsonEngine(parse_player_spec("search"), DefaultRules(), None, 1)
    request = {"game": "CheGo", "nodes": 50}
    action, evaluation = parse_json_answer(engine.answer(json.dumps(request | {"evaluate": True})), 2)
    assert action == engine.answer(json.dumps(request))
    assert None not in evaluation


@pytest.mark.parametrize(
    ("lines", "evaluation"),
    [
        (["info depth 1 score cp 9", "info depth 2 score cp 50 pv a", "info nodes 5"], Evaluation(2, -0.5)),
        (["info depth 2 multipv 1 score cp -50", "info depth 2 multipv 12 score cp 1"], Evaluation(2, 0.5)),
        (["info score mate -2"], Evaluation(None, None, (1, 0))),
        (["info string score cp 3", "info score cp x", "info score cp 123456789"], Evaluation()),
    ],
)
def test_a_ugi_score_is_converted_to_the_first_seats_side(lines, evaluation):
    assert parse_ugi_evaluation(lines, seat=1) == evaluation


@pytest.mark.parametrize("figures", ['"margin": NaN, "depth": 1.5, "shares": [1]', '"margin": "}", "shares": [2, 0]'])
def test_senseless_figures_are_left_out(figures):
    assert parse_json_answer(f'{{"action": "K@a1", {figures}}}', 2) == ("K@a1", Evaluation())


def test_noted_records_are_canonical_and_resume_from_any_cut(run):
    command = "tournament", "-p", "search:tc=9m+1s", "-p", "greedy", *SHORT, "--games", 1, "--out", "games.kifu"
    path = Path("games.kifu")
    noted = run(*command, "--move-notes").stdout
    assert re.search(r"Q@.. \{\[%emt 0:00:\S+\] \[%clk 0:0[89]:\S+\] \[%depth \d+\] \[%win \S+ \S+\]\}", noted)
    assert (len(records(noted)), run("fmt", path).stdout.strip()) == (1, noted.strip())
    faster = "tournament", "-p", "search:tc=9m+2s", *command[3:]
    assert "another run" in run(*faster, "--resume", status=2).stderr
    for cut in range(noted.index("[Engine"), len(noted) - 2, 13):
        path.write_text(noted[:cut])
        assert "Resuming after 0 games" in run(*command, "--resume").stderr, noted[:cut]
        assert len(records(path.read_text())) == 1
    path.write_text(noted[: noted.index("}")] + " mine} ")
    assert "damaged or edited" in run(*command, "--resume", status=2).stderr


@pytest.mark.parametrize(
    ("text", "clock"),
    [("0+1", Clock(0, 1)), ("0:02+0.1", Clock(2, 0.1)), ("1:30.5", Clock(90.5)), ("60 + 500ms", Clock(60, 0.5))],
)
def test_a_clock_as_other_runners_take_it(text, clock):
    assert parse_player_spec(f"search:tc={text}").clock == parse_player_spec(f"ugi[tc={text}]:x").clock == clock


def test_the_grace_on_a_clock_is_for_the_whole_game():
    timekeeper = Timekeeper([parse_player_spec("search:tc=1")] * 2, grace=1)
    timekeeper.record_decision(0, 0, 1.75, Evaluation())
    assert (timekeeper.time_left(0), timekeeper.time_left(1)) == (0.25, 2)
    with pytest.raises(Forfeit, match="on its clock"):
        timekeeper.record_decision(0, 2, 0.5, Evaluation())


@pytest.mark.parametrize(
    ("words", "seconds"),
    [("movetime 1000", 0.97), ("movetime 100", 0.07), ("movetime 10", 0.005), ("movetime 9000 p1time 1400", 0.1)],
)
def test_a_fixed_move_time_leaves_a_margin(words, seconds):
    budget, _ = parse_go(words.split(), rules(), 0)
    assert budget.seconds == pytest.approx(seconds, abs=0.001)


def test_the_engine_is_loaded_before_the_clock_of_a_function_that_analyses(run, save):
    code = """
import sys
import kifu

def choose(game):
    assert "numba" in sys.modules
    return kifu.analyse(game, nodes=1)[0]
"""
    options = "--games", 1, "--max-turns", 1, "--grace", "9m", "--fail-on-forfeit"
    run("tournament", "-p", f"py:{save(code, 'bot.py')}:choose", "-p", "random", *options)


def test_a_race_with_notes_survives_fmt_and_annotate(run, save):
    options = "--game", "Urigel", "--set", "Columns=5", "--games", 1, "--move-notes"
    text = run("tournament", "-p", "greedy", "-p", "random", *options).stdout
    assert kifu.check(records(text)[0]).finished
    assert run("fmt", save(text)).stdout.strip() == text.strip()
    assert run("annotate", "--nodes", 1, save(text)).stdout.count("[%emt") == text.count("[%emt") > 20


def test_a_players_figures_are_shown_in_words_and_give_way_to_the_annotators():
    own = annotations.decision_comment(0.0624, 3725, Evaluation(4, -0.001))
    assert annotations.readable_comment(own) == "took 0:00:00.062; clock 1:02:05.000; depth 4; margin 0"
    assert (annotations.margin([own]), annotations.margin([own, "[%kifu exact] [%eval 3]"])) == (0, 3)


@pytest.mark.parametrize(
    ("body", "termination", "words"),
    [
        ("1 / 0", "engine failure", "bot.py:3 raised ZeroDivisionError"),
        ("input()", "engine failure", "raised EOFError"),
        ("sys.exit(4)", "engine failure", "exited with status 4"),
        ("time.sleep(600)", "time forfeit", "did not answer in time"),
        ("return 'K@e4'", "rules infraction", "must be on the edge"),
        ("return", "rules infraction", "None"),
    ],
)
def test_a_function_forfeits_as_any_bot_does(run, save, body, termination, words):
    save(f"import sys, time\ndef choose(game):\n    {body}", "bot.py")
    grace = "100ms" if termination == "time forfeit" else "30s"
    text = run("tournament", "-p", "py:bot.py:choose", "-p", "random", "--games", 1, "--grace", grace).stdout
    assert (records(text)[0].tags["Termination"], words in text) == (termination, True)


def test_a_function_may_print_import_its_neighbours_and_spoil_its_game(run, save, capfd):
    save("def first(game): return game.legal()[0]", "bots/helper.py")
    code = """
import os, helper, kifu
print("loading")
def choose(game, seconds):
    os.write(1, f"{seconds} {game.record().tags['FEN']}\\n".encode())
    game.play(action := helper.first(game))
    return kifu.Line(action=action, margin=1.5, shares=[0.75, 0.25], exact=False, line=[action])
"""
    options = "--openings", save("k7/8/8/8/8/8/8/K7\n"), "--games", 2, "--move-notes"
    text = run("tournament", "-p", f"py[time=30s]:{save(code, 'bots/bot.py')}:choose", "-p", "random", *options).stdout
    assert [kifu.check(record).finished for record in records(text)] == [True, True]
    assert text.count("[%eval 1.5] [%win 0.750 0.250]") == 30
    assert capfd.readouterr().err.startswith("loading\n30.0 k7/8/8/8/8/8/8/K7\n")


def test_the_sample_function_repeats_with_the_seed_and_workers_share_a_log(run):
    command = "tournament", "-p", f"p=py:{SAMPLES / 'player.py'}:choose", "-p", "random", *SHORT, "--grace", "30s"
    assert run(*command, "--jobs", 2, "--log", "bots.log").stdout == run(*command).stdout
    assert len(list(map(json.loads, logged(">")))) == 20


@pytest.mark.parametrize(("work", "is_awaited"), [("pass", True), ("time.sleep(600)", False)])
def test_a_program_that_computes_is_awaited_on_any_system(monkeypatch, work, is_awaited):
    monkeypatch.setattr(psutil, "LINUX", False)
    monkeypatch.setattr(process, "IDLE_SECONDS", 20 if is_awaited else 5)
    program = process.BotProcess([sys.executable, "-S", "-c", f"import time\nprint(1, flush=True)\nwhile 1: {work}"])
    try:
        program.receive(time.monotonic() + 60)
        ticks = iter(range(0, 1000, 2))
        monkeypatch.setattr(process.time, "monotonic", lambda: next(ticks))
        looks = iter([False] * 30 + [True])
        assert program.wait_until(lambda: time.sleep(0.02) or next(looks)) == is_awaited
    finally:
        monkeypatch.undo()
        program.close(gracefully=False)


def test_a_script_that_is_named_without_its_interpreter_gets_advice(run, save):
    save("print('K@a1')", "bot.py")
    for program, has_advice in (("bot.py", True), ("./bot.py", True), ("missing.py", False)):
        told = run("tournament", "-p", "random", "-p", f"json:{program}", status=2).stderr
        assert ("python3 bot.py" in told) == has_advice


def test_a_byte_order_mark_before_the_first_answer_is_ignored(run, save):
    bot = save(r"""import os; input(); os.write(1, b'\xef\xbb\xbf{"action": "Q@a1"}\n'); input()""", "bot.py")
    player = f"json:{PYTHON} {shlex.quote(bot)}"
    done = run("tournament", *SHORT, "-p", player, "-p", "random", "--games", 1, "--grace", "1m", "--fail-on-forfeit")
    assert records(done.stdout)[0].moves[0] == "Q@a1"


def test_the_pie_rule_is_no_option_of_one_engine(run):
    told = run("tournament", "-p", "random", "-p", "ugi[option.Pie=on]:./engine", status=2).stderr
    assert "part of the rules" in told


def test_a_search_that_fails_still_answers_over_ugi():
    def deepen(*_arguments):
        raise RuntimeError("no more memory")
        yield

    lines = []
    engine = ugi_engine.UgiEngine(parse_player_spec("search"), rules("ChessNim"), None, 1, lines.append)
    with mock.patch.object(ugi_engine, "searcher_for", return_value=mock.Mock(deepen=deepen)):
        engine.handle_line("go depth 1")
    with pytest.raises(RuntimeError):
        engine.close(at_once=False)
    assert lines == ["info string the search failed: RuntimeError('no more memory')", "bestmove none"]


def test_a_name_or_a_file_in_place_of_a_player_gets_an_example(run):
    assert "Aiko=human" in run("play", "-p", "Ben", status=2).stderr
    assert "py:bot.py:choose" in run("tournament", "-p", SAMPLES / "bot.py", status=2).stderr
