"""How well `score` doubts a turned board, and proves a real one. All times are CPU time.

python -m benchmarks.boards [fit] [turned] [proofs] [slips] [cost]
"""

import random
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator
from functools import cache
from statistics import median

from benchmarks.measure import judge, run_parts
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
PURPOSEFUL = ("present score", *BUDGETS)
MEASURED, FITTED = range(200), range(1000, 1100)  # seeds
OPENING = 4  # random placements, so that the games differ
SECONDS = 2


def best_for_now(state: Position, rng: random.Random) -> Action:
    def lead(action: Action) -> tuple[float, float]:
        scores = GAME.scores(GAME.play(state, action))
        return scores[state.side] - scores[1 - state.side], rng.random()

    return max(GAME.legal(state), key=lead)


@cache
def played(player: str, seed: int) -> list[Position]:
    rng, states = random.Random(f"{player} {seed}"), [GAME.start()]
    while legal := GAME.legal(state := states[-1]):
        if player == "random" or state.ply < OPENING:
            action = rng.choice(legal)
        elif player in BUDGETS:
            action = SearchPlayer(GAME, searcher_for(GAME), BUDGETS[player], rng.getrandbits(32)).choose(state, [])
        else:
            action = best_for_now(state, rng)
        states.append(GAME.play(state, action))
    return states


def set_up(cells: str) -> Position:
    return GAME.set_up(Layout(cells), to_play=False)


def unnamed(cells: str) -> str:
    return re.sub("[rbnp]", "x", re.sub("[RBNP]", "X", cells))


def miscopied(cells: str) -> list[str]:
    """Turned either way, and typed from rank 1."""
    quarter = "".join(cells[column::8] for column in range(7, -1, -1))
    return [quarter, quarter[::-1], "".join(cells[row : row + 8] for row in range(56, -1, -8))]


def share_doubted(boards: list[str]) -> float:
    return sum(any(doubt.code == "turned" for doubt in GAME.doubts(set_up(each))) for each in boards) / len(boards)


def fit() -> Iterator[bool]:
    """The highest threshold that doubts 99% of each player's turned boards, in games that nothing is measured on."""
    highest = []
    for player in PURPOSEFUL:
        claims = [claimed_squares(played(player, seed)[-1]) for seed in FITTED]
        gains = sorted(true - turned for true, turned in claims)
        print(f"{player}: a true board claims {gains[0]} to {gains[-1]} squares more, median {median(gains)}")
        highest.append(gains[len(gains) // 100])
    yield judge("threshold", TURNED_BOARD_THRESHOLD, at_least=min(highest), at_most=min(highest))


def turned() -> Iterator[bool]:
    for player in (*PURPOSEFUL, "random"):
        for stage, ply in (("final", -1), ("half-played", 16)):
            boards = [played(player, seed)[ply].cells for seed in MEASURED]
            caught = share_doubted([wrong for board in boards for wrong in miscopied(board)])
            if player in PURPOSEFUL and stage == "final":
                yield judge(f"{player}: turned boards doubted", caught, at_least=0.95)
                yield judge(f"{player}: true boards doubted", share_doubted(boards), at_most=0.01)
            else:
                print(f"       {player}, {stage}: {caught:.1%} of turned, {share_doubted(boards):.1%} of true boards")


def attempt(cells: str, nodes: int) -> tuple[str, float]:
    start = time.process_time()
    try:
        actions = GAME.find_proof_game(set_up(cells), nodes)
    except (Undecided, Unreachable) as failure:
        return type(failure).__name__.lower(), time.process_time() - start
    seconds = time.process_time() - start
    reached = play_actions(GAME, GAME.start(), actions).cells
    if cells not in (reached, unnamed(reached)):
        raise SystemExit(f"the proof of {cells} ends in {reached}")
    return "proved", seconds


def proofs() -> Iterator[bool]:
    named = [played(player, seed)[-1].cells for player in (*PURPOSEFUL, "random") for seed in MEASURED]
    for form, boards in (("named", named), ("with X", [unnamed(board) for board in named])):
        results = [attempt(board, DEFAULT_NODES) for board in boards]
        times = [seconds for _, seconds in results]
        print(f"{len(boards)} boards, {form}: median {median(times) * 1000:.0f} ms, longest {max(times):.2f} s")
        quick = sum(verdict == "proved" and seconds < SECONDS for verdict, seconds in results)
        yield judge(f"{form}: proved in under {SECONDS} s", quick / len(boards), at_least=0.99)
        yield judge(f"{form}: called unreachable", sum(verdict == "unreachable" for verdict, _ in results), at_most=0)


def slips() -> Iterator[bool]:
    """What becomes of a board on which one piece stands on a wrong square. This has no target."""
    rng, verdicts = random.Random(1), Counter[str]()
    for seed in MEASURED:
        cells = list(played("greedy", seed)[-1].cells)
        source = rng.choice([index for index, letter in enumerate(cells) if letter not in ".Kk"])
        target = rng.choice([index for index, letter in enumerate(cells) if letter == "."])
        cells[source], cells[target] = ".", cells[source]
        board = "".join(cells)
        at_a_glance = any(doubt.code == "unreachable" for doubt in GAME.doubts(set_up(board)))
        verdicts["unreachable at a glance" if at_a_glance else attempt(board, 10_000)[0]] += 1
    print(f"one piece moved, at 10,000 nodes: {dict(verdicts)}")
    yield from ()


def cost() -> Iterator[bool]:
    boards = [set_up(played("random", seed)[-1].cells) for seed in MEASURED]
    start = time.process_time()
    for board in boards:
        GAME.doubts(board)
    print(f"the doubts of a final board take {(time.process_time() - start) / len(boards) * 1000:.2f} ms")
    yield from ()


if __name__ == "__main__":
    sys.exit(not run_parts(fit, turned, proofs, slips, cost))
