"""Measures how well `score` detects a turned board and proves a real one. All times are CPU time.

python -m benchmarks.boards [fit] [turned] [proofs] [misplaced] [cost]
"""

import random
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator
from functools import cache
from statistics import median

from benchmarks.measure import check_target, run_parts
from kifu.cli.commands.score import DEFAULT_NODES
from kifu.core.abilities import Layout, Undecided, Unreachable
from kifu.core.actions import Action
from kifu.core.engine.players import SearchPlayer
from kifu.core.engine.registry import searcher_for
from kifu.core.engine.searcher import Budget
from kifu.core.game import play_actions
from kifu.core.games.chess_set.base import Position
from kifu.core.games.chess_set.territorial.game import Territorial
from kifu.core.games.chess_set.territorial.warnings import TURNED_BOARD_THRESHOLD, claimed_squares

GAME = Territorial({}, 2)
BUDGETS = {"greedy": Budget(depth=1), "search": Budget(nodes=2000)}
SCORING_PLAYERS = ("present score", *BUDGETS)
TEST_SEEDS, FITTING_SEEDS = range(200), range(1000, 1100)
OPENING = 4  # random placements, so that the games differ
SECONDS = 2


def best_immediate_action(state: Position, rng: random.Random) -> Action:
    def margin(action: Action) -> tuple[float, float]:
        scores = GAME.scores(GAME.play(state, action))
        return scores[state.side] - scores[1 - state.side], rng.random()

    return max(GAME.legal(state), key=margin)


@cache
def play_game(player: str, seed: int) -> list[Position]:
    rng, states = random.Random(f"{player} {seed}"), [GAME.start()]
    while legal := GAME.legal(state := states[-1]):
        if player == "random" or state.ply < OPENING:
            action = rng.choice(legal)
        elif player in BUDGETS:
            action = SearchPlayer(GAME, searcher_for(GAME), BUDGETS[player], rng.getrandbits(32)).choose(state, [])
        else:
            action = best_immediate_action(state, rng)
        states.append(GAME.play(state, action))
    return states


def set_up(cells: str) -> Position:
    return GAME.set_up(Layout(cells), to_play=False)


def with_unnamed_pieces(cells: str) -> str:
    return re.sub("[rbnp]", "x", re.sub("[RBNP]", "X", cells))


def turned_copies(cells: str) -> list[str]:
    """Returns the board turned a quarter each way, and typed from rank 1."""
    quarter = "".join(cells[column::8] for column in range(7, -1, -1))
    return [quarter, quarter[::-1], "".join(cells[row : row + 8] for row in range(56, -1, -8))]


def share_doubted(boards: list[str]) -> float:
    return sum(any(doubt.code == "turned" for doubt in GAME.doubts(set_up(cells))) for cells in boards) / len(boards)


def fit() -> Iterator[bool]:
    """Finds the highest threshold that detects 99% of each player's turned boards. It uses its own seeds."""
    highest = []
    for player in SCORING_PLAYERS:
        claims = [claimed_squares(play_game(player, seed)[-1]) for seed in FITTING_SEEDS]
        gains = sorted(true - turned for true, turned in claims)
        print(f"{player}: a true board claims {gains[0]} to {gains[-1]} squares more, median {median(gains)}")
        highest.append(gains[len(gains) // 100])
    yield check_target("threshold", TURNED_BOARD_THRESHOLD, at_least=min(highest), at_most=min(highest))


def turned() -> Iterator[bool]:
    for player in (*SCORING_PLAYERS, "random"):
        for stage, ply in (("final", -1), ("half-played", 16)):
            boards = [play_game(player, seed)[ply].cells for seed in TEST_SEEDS]
            caught = share_doubted([wrong for board in boards for wrong in turned_copies(board)])
            if player in SCORING_PLAYERS and stage == "final":
                yield check_target(f"{player}: turned boards doubted", caught, at_least=0.95)
                yield check_target(f"{player}: true boards doubted", share_doubted(boards), at_most=0.01)
            else:
                print(f"       {player}, {stage}: {caught:.1%} of turned, {share_doubted(boards):.1%} of true boards")


def try_to_prove(cells: str, nodes: int) -> tuple[str, float]:
    start = time.process_time()
    try:
        actions = GAME.find_proof_game(set_up(cells), nodes)
    except (Undecided, Unreachable) as failure:
        return type(failure).__name__.lower(), time.process_time() - start
    seconds = time.process_time() - start
    reached = play_actions(GAME, GAME.start(), actions).cells
    if cells not in (reached, with_unnamed_pieces(reached)):
        raise SystemExit(f"the proof of {cells} ends in {reached}")
    return "proved", seconds


def proofs() -> Iterator[bool]:
    named = [play_game(player, seed)[-1].cells for player in (*SCORING_PLAYERS, "random") for seed in TEST_SEEDS]
    for form, boards in (("named", named), ("with X", [with_unnamed_pieces(board) for board in named])):
        results = [try_to_prove(board, DEFAULT_NODES) for board in boards]
        times = [seconds for _, seconds in results]
        print(f"{len(boards)} boards, {form}: median {median(times) * 1000:.0f} ms, longest {max(times):.2f} s")
        quick = sum(verdict == "proved" and seconds < SECONDS for verdict, seconds in results)
        yield check_target(f"{form}: proved in under {SECONDS} s", quick / len(boards), at_least=0.99)
        yield check_target(
            f"{form}: called unreachable", sum(verdict == "unreachable" for verdict, _ in results), at_most=0
        )


def misplaced() -> Iterator[bool]:
    """Counts the verdicts on boards where one piece stands on a wrong square. This has no target."""
    rng, verdicts = random.Random(1), Counter[str]()
    for seed in TEST_SEEDS:
        cells = list(play_game("greedy", seed)[-1].cells)
        source = rng.choice([index for index, letter in enumerate(cells) if letter not in ".Kk"])
        target = rng.choice([index for index, letter in enumerate(cells) if letter == "."])
        cells[source], cells[target] = ".", cells[source]
        board = "".join(cells)
        is_obvious = any(doubt.code == "unreachable" for doubt in GAME.doubts(set_up(board)))
        verdicts["unreachable without a search" if is_obvious else try_to_prove(board, 10_000)[0]] += 1
    print(f"one piece moved, at 10,000 nodes: {dict(verdicts)}")
    yield from ()


def cost() -> Iterator[bool]:
    boards = [set_up(play_game("random", seed)[-1].cells) for seed in TEST_SEEDS]
    start = time.process_time()
    for board in boards:
        GAME.doubts(board)
    print(f"the doubts of a final board take {(time.process_time() - start) / len(boards) * 1000:.2f} ms")
    yield from ()


if __name__ == "__main__":
    sys.exit(not run_parts(fit, turned, proofs, misplaced, cost))
