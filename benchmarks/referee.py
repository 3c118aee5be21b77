"""`validate` against python-chess, pgn-extract and an older release; its start-up; its memory. Exits 1 on a miss.

The parts `races` and `first_compile` need the program of release 0.2.0 in KIFU_OLD.
"""

import random
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from statistics import median

import chess
import chess.pgn

import kifu
from benchmarks.measure import (
    KIFU,
    Usage,
    check_target,
    older_release,
    prepare,
    random_game,
    run,
    run_parts,
    side_by_side,
)

DISTINCT, PLIES = 1000, 32
FEW, JUST_BULK, MANY = 5_000, 10_000, 300_000  # games: too few for the bulk validator, enough, and an archive
DISTINCT_RACES, FEW_RACES, MANY_RACES = 100, 300, 3_000
SCRATCH = tempfile.TemporaryDirectory()
READ_PGN = """
import sys, chess.pgn
with open(sys.argv[1]) as file:
    while game := chess.pgn.read_game(file):
        assert not game.errors
"""


def tags(number: int) -> dict[str, str]:
    return {"Event": "Benchmark", "Date": "2026.01.01", "Round": str(number), "White": "Aiko", "Black": "Ben"}


def territorial_record(number: int, rng: random.Random) -> str:
    """Eight tags: these five, Game, Result and Score."""
    while len((record := random_game("Territorial", rng).record(tags(number))).moves) != PLIES:
        pass
    return kifu.write([record])


def chess_record(number: int, rng: random.Random) -> str:
    """Eight tags: the standard seven, and PlyCount."""
    board = chess.Board()
    while board.ply() < PLIES:
        board.push(rng.choice(list(board.legal_moves)))
        if board.is_game_over():
            board.reset()
    game = chess.pgn.Game.from_board(board)
    game.headers.update(tags(number), PlyCount=str(PLIES))
    return f"{game}\n"


@cache
def records(make: Callable[[int, random.Random], str]) -> list[str]:
    rng = random.Random(1)
    return [make(number, rng) + "\n" for number in range(DISTINCT)]


def file_of(make: Callable[[int, random.Random], str], games: int) -> str:
    """The games repeat, but each has a round of its own. Neither program remembers a game."""
    path = Path(SCRATCH.name, f"{make.__name__}-{games}")
    with path.open("w") as file:
        for number in range(games):
            file.write(records(make)[number % DISTINCT].replace(f'"{number % DISTINCT}"]', f'"{number}"]', 1))
    return str(path)


def validate(games: int) -> list[str]:
    return [KIFU, "validate", file_of(territorial_record, games)]


def rates(commands: dict[str, list[str]], games: int) -> dict[str, Usage]:
    usages = side_by_side(commands, 3)
    for name, usage in usages.items():
        print(f"{name}, {games:,} games: {games / usage.cpu:,.0f} a second of CPU time")
    return usages


def random_race(name: str, rng: random.Random) -> tuple[str, int]:
    """Returns a record for two seats, and its number of actions. The bids are low, so that chips are soon returned."""
    game, actions = kifu.Game(name), 0
    while legal := game.legal():
        game.play(rng.choice(legal[:3] if legal[-1].startswith(("bid", "reserve")) else legal))
        actions += 1
    return kifu.write([game.record({"Event": "Benchmark", "Player1": "Aiko", "Player2": "Ben"})]) + "\n", actions


def races() -> Iterator[bool]:
    old, rng = older_release(), random.Random(1)
    for name in ("Igel", "Urigel"):
        texts, actions = zip(*(random_race(name, rng) for _ in range(DISTINCT_RACES)), strict=True)
        for games, target in ((FEW_RACES, 1.5), (MANY_RACES, 3)):
            path, copies = Path(SCRATCH.name, f"{name}-{games}"), games // DISTINCT_RACES
            path.write_text("".join(texts) * copies)
            commands = {"kifu": [KIFU, "validate", str(path)], "0.2.0": [old, "validate", str(path)]}
            if games == MANY_RACES:
                print(f"{name}, with the first compile: {with_empty_caches(commands['kifu']).cpu:.1f} s of CPU time")
                run(commands["kifu"])  # fills the usual cache
            usages = side_by_side(commands, 3 if games == FEW_RACES else 1)
            for program, usage in usages.items():
                rate = sum(actions) * copies / usage.cpu
                print(f"{program}, {games:,} games of {name}: {rate:,.0f} actions a second, {usage.cpu:.1f} s of CPU")
            yield check_target("speed against 0.2.0", usages["0.2.0"].cpu / usages["kifu"].cpu, at_least=target)


def ordinary() -> Iterator[bool]:
    theirs = [sys.executable, "-c", READ_PGN, file_of(chess_record, FEW)]
    usages = rates({"kifu": validate(FEW), "python-chess": theirs}, FEW)
    peak = usages["kifu"].megabytes
    yield check_target("speed against python-chess", usages["python-chess"].cpu / usages["kifu"].cpu, at_least=2)
    yield check_target(f"megabytes for {FEW:,} games", peak, at_most=60)
    yield check_target("memory against a tenth of the games", peak / run(validate(FEW // 10)).megabytes, at_most=1.2)


def start() -> Iterator[bool]:
    usages = side_by_side({"kifu": validate(1), "bare": [sys.executable, "-c", "import click, lark"]}, 41)
    print(f"one game: {usages['kifu'].wall * 1000:.0f} ms; the imports alone: {usages['bare'].wall * 1000:.0f} ms")
    yield check_target("one game against the imports", usages["kifu"].wall / usages["bare"].wall, at_most=1.5)


def with_empty_caches(command: list[str]) -> Usage:
    with tempfile.TemporaryDirectory() as empty:
        return run([shutil.which("env") or "env", f"NUMBA_CACHE_DIR={empty}", f"XDG_CACHE_HOME={empty}", *command])


def first_compile() -> Iterator[bool]:
    """The file is just large enough for the bulk validator, so nearly all of the time goes into compiling that."""
    new = validate(JUST_BULK)
    rounds = [(with_empty_caches(new).cpu, with_empty_caches([older_release(), *new[1:]]).cpu) for _ in range(5)]
    print(
        "{:,} games, with empty caches: {:.1f} s of CPU time; 0.2.0: {:.1f} s".format(
            JUST_BULK, *map(median, zip(*rounds, strict=True))
        )
    )
    yield check_target("CPU time against 0.2.0", median(now / before for now, before in rounds), at_most=1)


def archive() -> Iterator[bool]:
    extract = shutil.which("pgn-extract") or shutil.which("pgn-extract", path="/usr/games")
    if not extract:
        raise SystemExit("this part needs pgn-extract")
    tenth = validate(MANY // 10)
    run(tenth)  # the kernel is compiled only once
    usages = rates({"kifu": validate(MANY), "pgn-extract": [extract, "-r", "-s", file_of(chess_record, MANY)]}, MANY)
    peak = usages["kifu"].megabytes
    yield check_target("speed against pgn-extract", usages["pgn-extract"].cpu / usages["kifu"].cpu, at_least=1)
    yield check_target(f"megabytes for {MANY:,} games", peak, at_most=250)
    yield check_target("memory against a tenth of the games", peak / run(tenth).megabytes, at_most=1.2)


if __name__ == "__main__":
    prepare()
    with SCRATCH:
        sys.exit(not run_parts(ordinary, start, archive, first_compile, races))
