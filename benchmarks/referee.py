"""`validate` against python-chess and pgn-extract; its start-up; its memory. Exits 1 if a target is missed."""

import random
import shutil
import sys
import tempfile
from pathlib import Path

import chess
import chess.pgn

import kifu
from benchmarks.measure import KIFU, judge, prepare, random_game, run, side_by_side

DISTINCT, COPIES, PLIES = 1000, 10, 32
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


def main(folder: Path) -> bool:
    rng, games = random.Random(1), DISTINCT * COPIES
    ours = [territorial_record(number, rng) + "\n" for number in range(DISTINCT)]
    theirs = [chess_record(number, rng) + "\n" for number in range(DISTINCT)]
    files = {"one": ours[:1], "tenth": ours * (COPIES // 10), "all": ours * COPIES, "pgn": theirs * COPIES}
    for name, records in files.items():
        (folder / name).write_text("".join(records))

    def validate(name: str) -> list[str]:
        return [KIFU, "validate", str(folder / name)]

    readers = {"kifu": validate("all"), "python-chess": [sys.executable, "-c", READ_PGN, str(folder / "pgn")]}
    if extract := shutil.which("pgn-extract") or shutil.which("pgn-extract", path="/usr/games"):
        readers["pgn-extract"] = [extract, "-r", "-s", str(folder / "pgn")]
    else:
        print("pgn-extract is not installed, and is left out")
    reading = side_by_side(readers, 3)
    for name, usage in reading.items():
        print(f"{name}: {games / usage.cpu:,.0f} games a second of CPU time")
    starting = side_by_side({"kifu": validate("one"), "bare": [sys.executable, "-c", "import click, lark"]}, 41)
    print(f"one game: {starting['kifu'].wall * 1000:.0f} ms; the imports alone: {starting['bare'].wall * 1000:.0f} ms")
    peak = reading["kifu"].megabytes
    results = [
        judge("speed against python-chess", reading["python-chess"].cpu / reading["kifu"].cpu, at_least=1.5),
        judge("one game against the imports", starting["kifu"].wall / starting["bare"].wall, at_most=1.5),
        judge(f"megabytes for {games:,} games", peak, at_most=60),
        judge("memory against a tenth of the games", peak / run(validate("tenth")).megabytes, at_most=1.2),
    ]
    return all(results)


if __name__ == "__main__":
    prepare()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(Path(scratch)))
