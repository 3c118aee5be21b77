"""`kifu engine` as a real subprocess."""

import json
import re
import signal
import subprocess
import sys

import pytest

from tests.support.helpers import PATIENCE, process, random_game, started

MOVES = random_game().record().moves


class Engine:
    def __init__(self, child):
        self.child = child

    def ask(self, text, until):
        self.child.stdin.write(text + "\n")
        lines = []
        while not (lines and lines[-1].startswith(until)):
            lines.append(self.child.stdout.readline().rstrip("\n"))
            assert lines[-1], "the engine has gone"
        return lines


@pytest.fixture(scope="module")
def engine():
    with started("engine") as child:
        yield Engine(child)


def test_handshake(engine):
    lines = engine.ask("ugi", "ugiok")
    assert lines[0].startswith("id name kifu")
    assert "option name Komi type string default 0" in lines


@pytest.mark.parametrize("limit", ["movetime 20", "depth 3", "nodes 500", "p1time 200 p2time 200 p1inc 0 p2inc 0", ""])
def test_each_kind_of_limit(engine, limit):
    *infos, best = engine.ask(f"position startpos moves K@e1\ngo {limit}", "bestmove")
    assert best.split()[1].startswith("K@")
    assert re.fullmatch(r"info depth \d+ score cp -?\d+ nodes \d+ time \d+ nps \d+ pv .+", infos[-1])
    assert infos[-1].split(" pv ")[1].split()[0] == best.split()[1]


def test_more_threads_leave_a_node_limit_repeatable_and_obey_stop(engine):
    assert "option name Threads type spin default 1 min 1 max 256" in engine.ask("ugi", "ugiok")

    def best_line(threads):
        setting = f"setoption name Threads value {threads}"
        *_, info, _best = engine.ask(f"{setting}\nposition startpos moves K@e1 K@d8\ngo nodes 40000", "bestmove")
        return re.sub(r"time \d+ nps \d+", "", info)

    shared = best_line(2)
    engine.ask("go infinite", "info depth 8")
    assert engine.ask("stop", "bestmove")[-1] != "bestmove none"
    assert shared == best_line(1)


def test_multipv_ranks_several_actions_and_keeps_the_position(engine):
    engine.ask("position startpos moves K@e1 K@d8\nsetoption name MultiPV value 3\ngo infinite", "info")
    *infos, best = engine.ask("isready", "readyok")[:-1] + engine.ask("stop", "bestmove")
    engine.ask("setoption name MultiPV value 1\nisready", "readyok")
    found = [re.search(r"multipv (\d) score cp (\S+) .* pv (\S+)", info).groups() for info in infos[-2:]]
    assert [place for place, _, _ in found] == ["2", "3"]
    assert int(found[0][1]) >= int(found[1][1])
    assert len({best.split()[1], found[0][2], found[1][2]}) == 3
    assert not best.startswith("bestmove K")


def test_infinite_answers_isready_and_waits_for_stop(engine):
    engine.ask(f"position startpos moves {' '.join(MOVES[:-1])}\ngo infinite", "info")
    assert not any(line.startswith("bestmove") for line in engine.ask("isready", "readyok"))
    assert len(engine.ask("stop", "bestmove")[-1].split()) == 2


def test_the_score_is_for_the_side_to_move_with_komi(engine):
    def score(komi):
        setting = f"setoption name Komi value {komi}\nposition startpos moves {' '.join(MOVES[:-1])}"
        return int(engine.ask(f"{setting}\ngo depth 1", "bestmove")[-2].split()[5])

    assert score(2) - score(0) == 200


def test_queries(engine):
    engine.ask(f"position startpos moves {' '.join(MOVES)}\nisready", "readyok")
    winner = {"1-0": "p1win", "0-1": "p2win"}[random_game().result]
    assert [engine.ask(f"query {what}", "response")[0].split()[1] for what in ("gameover", "result")] == [
        "true",
        winner,
    ]
    assert engine.ask("go depth 1", "bestmove")[-1] == "bestmove none"
    assert engine.ask("position fen k7/8/8/8/8/8/8/K7\nquery p1turn", "response") == ["response true"]


@pytest.mark.parametrize(
    "line",
    [
        "hello",
        "position",
        "position startpos moves K@e4",
        "position startpos moves banana",
        "position fen 8/8",
        "setoption name Komi value lots",
        "setoption name Game value Igel",
        "setoption name",
        "query weather",
    ],
)
def test_a_bad_line_gets_an_info_string(engine, line):
    assert [reply[:11] for reply in engine.ask(f"{line}\nuginewgame\nisready", "readyok")] == ["info string", "readyok"]


@pytest.mark.parametrize(
    ("refused", "verdict"),
    [
        ("position", "none"),
        ("position fen 8/8", "none"),
        ("position startpos moves K@e1 K@e4", "p1win"),
        ("position startpos moves K@e4 K@e8", "p2win"),
        ("position startpos moves K@e1 what", "p1win"),
    ],
)
@pytest.mark.parametrize("good_line", ["uginewgame", "position startpos moves K@e1"])
def test_a_refused_position_ends_the_game_until_a_good_one(engine, refused, verdict, good_line):
    def answers(line):
        replies = engine.ask(f"{line}\nquery gameover\nquery result\ngo depth 1", "bestmove")
        return [reply.split()[1] for reply in replies if not reply.startswith("info")]

    assert answers(refused) == ["true", verdict, "none"]
    over, result, best = answers(good_line)
    assert (over, result, best[:2]) == ("false", "none", "K@")


@pytest.mark.parametrize(
    "words",
    ["wtime 9 btime 9 depth 2", "ponder depth 2", "depth 2 searchmoves K@e1 K@d1", "nodes depth 2", "nodes x depth 2"],
)
def test_go_ignores_what_it_does_not_know(engine, words):
    remark, *_, last, best = engine.ask(f"uginewgame\ngo {words}", "bestmove")
    assert remark.startswith("info string go passes over")
    assert (last[:13], best[:11]) == ("info depth 2 ", "bestmove K@")


def test_a_move_after_the_end_does_not_change_the_result(engine):
    position = f"position startpos moves {' '.join(MOVES)}"
    result = engine.ask(f"{position}\nquery result", "response")[-1]
    assert engine.ask(f"{position} P@a1\nquery result", "response")[-1] == result != "response none"


def test_an_endless_line_is_refused_and_the_next_one_is_answered():
    answers = process("engine", "random", input="position startpos" + " " * (9 << 20) + "\nisready").stdout.splitlines()
    assert [answer[:11] for answer in answers] == ["info string", "readyok"]


def test_another_game_and_the_end_of_input():
    done = process("engine", input="setoption name Game value ChessNim\nsetoption name Pieces value N\ngo depth 1\n")
    assert (done.returncode, done.stdout.splitlines()[-1][:11]) == (0, "bestmove N@")


@pytest.mark.parametrize(("ending", "status"), [("quit", 0), ("interrupt", 130)])
def test_leaving_in_mid_search(ending, status):
    with started("engine", "--game", "CheGo") as child:
        Engine(child).ask("go movetime 600000", "info")
        child.stdin.write("quit\n") if ending == "quit" else child.send_signal(signal.SIGINT)
        assert (child.wait(PATIENCE), child.stderr.read().strip()) == (status, "")


def test_the_json_protocol():
    good = {"game": "Igel", "options": {"Seats": "3", "Lanes": "3"}, "moves": ["@a1", "@a2"], "time_ms": 10}
    bad = ["{", "[]", '{"game": 3}', '{"moves": ["K@e4"]}', '{"options": {"Komi": []}}', json.dumps({"moves": MOVES})]
    *refusals, answer = process(
        "engine", "--protocol", "json", input="\n".join([*bad, json.dumps(good)])
    ).stdout.splitlines()
    assert ([line[:11] for line in refusals], answer) == (["info string"] * len(bad), "@a3")


def test_commands_that_do_not_search_load_no_heavy_library():
    code = "import sys; from kifu.cli.main import kifu; kifu(['--help'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "numpy", "scipy", "rich", "matplotlib", "networkx", "distributed"} & set(loaded)
