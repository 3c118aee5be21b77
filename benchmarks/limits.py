"""Inputs at two sizes, ten times apart: time and memory must grow no faster than the input. Exits 1 on a miss.

The parts `usual` and `players` have each kind of input that people give, and the other parts have hostile files.
"""

import gzip
import io
import lzma
import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import openpyxl

import kifu
from benchmarks.measure import KIFU, Usage, check_target, prepare, random_game, run, run_parts

# A smaller cost than this cannot be told from the noise of measuring, so it counts as this much.
LEAST_SECONDS, LEAST_MEGABYTES = 0.05, 2
RACE_START = '[Game "Igel"]\n[Rules "Backwards"]\n\n1. @a1 | @a2 2. @a3 | @a4 3. @a5 | @a6 4. @a2 | @a1\n'

# What comes first, and what is repeated.
SHAPES = {
    "one huge comment": (b"1. K@e1 {", b"word "),
    "one endless line": (b"", b"x"),
    "one endless line of moves": (b"", b"K@e1 "),
    "one endless line of JSON": (b'{"moves": [', b'"K@e1", '),
    "unclosed braces": (b"1. K@e1 ", b"{"),
    "an unclosed brace in every record": (b"", b'[Event "x"]\n1. K@e1 {open\n'),
    "unclosed brackets": (b"", b"["),
    "unclosed variations": (b"1. K@e1 ", b"("),
    "a comment on every line": (b"", b"; x\n"),
    "a wide letter without end": (b"", "表".encode("cp932")),
}


@cache
def game_text(to: str) -> str:
    return kifu.write([random_game("Territorial", random.Random(1)).record({"White": "Aiko", "Black": "Ben"})], to=to)


def games(count: int) -> bytes:
    return f"{game_text('kifu')}\n".encode() * count


def race(rounds: int, one_round: str = "{round}. 1: a1-b1 | 1: b1-a1\n") -> bytes:
    """Returns a race in which one hedgehog goes back and forth."""
    return (RACE_START + "".join(one_round.format(round=5 + number) for number in range(rounds)) + "*\n").encode()


def json_race(rounds: int) -> bytes:
    (record,) = kifu.parse(race(rounds, "1: a1-b1 {{a note}} 1: b1-a1 (b1-c1) ").decode())
    return kifu.write([record], to="jsonl").encode()


def annotated(notes: str) -> bytes:
    return f"1. K@e1 {notes} K@d8 *\n".encode()


def tags(count: int, line: str) -> bytes:
    return "".join(line.format(number) for number in range(count)).encode() + b"\n1. K@e1 *\n"


def result_rows(count: int) -> list[list[str]]:
    rows = [["1", f"Aiko {table}", f"Ben {table}", "1-0"] for table in range(count)]
    return [["Round", "White", "Black", "Result"], *rows]


def player_rows(count: int) -> list[list[str]]:
    return [["Name", "Rating"], *([f"Aiko {number}", str(1000 + number % 999)] for number in range(count + 1))]


def as_csv(rows: list[list[str]]) -> bytes:
    return "".join(",".join(row) + "\n" for row in rows).encode()


def as_workbook(rows: list[list[str]]) -> bytes:
    book, data = openpyxl.Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet("Results")
    for row in rows:
        sheet.append(row)
    book.save(data)
    return data.getvalue()


class Kind(NamedTuple):
    """A kind of input. `make` returns a file with this many items, and the command reads it."""

    make: Callable[[int], bytes]
    count: int
    command: str
    status: int = 0


PAIR = "pair --rounds 1 --players"
DIAGRAM = "...k....\n" + "........\n" * 6 + "....K...\n\n"
KINDS = {
    "games": Kind(games, 500, "validate"),
    "games in a gzip file": Kind(lambda count: gzip.compress(games(count)), 400, "validate"),
    "games in an xz file": Kind(lambda count: lzma.compress(games(count)), 400, "validate"),
    "games in JSON Lines": Kind(lambda count: game_text("jsonl").encode() * count, 200, "validate"),
    "rounds of one race": Kind(race, 1500, "fmt"),
    "rounds with bare numbers, on one line": Kind(
        lambda count: race(count, "{round}. 1 a1-b1 | 1 b1-a1 "), 400, "validate"
    ),
    "rounds with a variation each": Kind(
        lambda count: race(count, "{round}. 1: a1-b1 | 1: b1-a1 (b1-c1)\n"), 800, "fmt"
    ),
    "annotated rounds in one line of JSON": Kind(json_race, 500, "fmt"),
    "words in one comment": Kind(lambda count: annotated(f"{{{'word ' * count}}}"), 80_000, "fmt"),
    "comments on one move": Kind(lambda count: annotated("{a note} " * count), 5_000, "fmt"),
    "glyphs on one move": Kind(lambda count: annotated("$10 " * count), 10_000, "fmt"),
    "variations on one move": Kind(lambda count: annotated("(K@a1) " * count), 3_000, "fmt"),
    "levels of variations, in 200 games": Kind(
        lambda count: annotated("(K@a1 " * count + ")" * count) * 200, 10, "fmt"
    ),
    "tags": Kind(lambda count: tags(count, '[Note{} "a"]\n'), 3_000, "fmt"),
    "tags with an error": Kind(lambda count: tags(count + 1, '[Site "{}"]\n'), 2_000, "validate", 1),
    "lines of prose": Kind(lambda count: b"The club met on Sunday.\n" * count + games(1), 10_000, "fmt"),
    "positions as FENs": Kind(lambda count: b"3k4/8/8/8/8/8/8/4K3 w\n" * count, 300, "score"),
    "positions as diagrams": Kind(lambda count: DIAGRAM.encode() * count, 200, "score"),
    "results in CSV": Kind(lambda count: as_csv(result_rows(count)), 1_000, "validate"),
    "results in a workbook": Kind(lambda count: as_workbook(result_rows(count)), 600, "validate"),
}
PLAYER_KINDS = {
    "players in a list": Kind(lambda count: as_csv([row[:1] for row in player_rows(count)[1:]]), 500, PAIR),
    "players in CSV": Kind(lambda count: as_csv(player_rows(count)), 500, PAIR),
    "players in a workbook": Kind(lambda count: as_workbook(player_rows(count)), 500, PAIR),
}


def measure(kind: Kind, count: int, rounds: int) -> Usage:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "input")).write_bytes(kind.make(count))
        usages = [run([KIFU, *kind.command.split(), str(path)], kind.status) for _ in range(rounds)]
    return min(usages, key=lambda usage: usage.cpu)


def compare_sizes(kinds: dict[str, Kind]) -> Iterator[bool]:
    """The cost of a file with one item is subtracted, because start-up would hide how the rest grows."""
    for what, kind in kinds.items():
        one, small, large = measure(kind, 1, 2), measure(kind, kind.count, 2), measure(kind, 10 * kind.count, 1)
        seconds = (large.cpu - one.cpu) / max(small.cpu - one.cpu, LEAST_SECONDS)
        memory = (large.megabytes - one.megabytes) / max(small.megabytes - one.megabytes, LEAST_MEGABYTES)
        # Ten would be exactly linear and a hundred quadratic; the rest is room for the noise of measuring.
        name = f"{10 * kind.count:,} {what}"
        yield check_target(f"{name}: time ({large.cpu:.1f} s) against a tenth", seconds, at_most=16)
        yield check_target(f"{name}: memory ({large.megabytes:.0f} MB) against a tenth", memory, at_most=13)


def usual() -> Iterator[bool]:
    return compare_sizes(KINDS)


def players() -> Iterator[bool]:
    return compare_sizes(PLAYER_KINDS)


def write(path: Path, head: bytes, body: bytes, size: int) -> str:
    block = body * (100_000 // len(body))
    with gzip.open(path, "wb", compresslevel=1) if path.suffix == ".gz" else path.open("wb") as file:
        file.write(head)
        for _ in range(size // 100_000):
            file.write(block)
    return str(path)


def growth(what: str, name: str, head: bytes, body: bytes, size: int) -> Iterator[bool]:
    with tempfile.TemporaryDirectory() as folder:
        small, large = (
            run([KIFU, "validate", write(Path(folder, name), head, body, each)], 1) for each in (size // 10, size)
        )
    # Ten would be exactly linear; the rest is room for the noise of timing.
    yield check_target(
        f"{what}: time for {size / 1e6:g} MB ({large.cpu:.1f} s) against a tenth", large.cpu / small.cpu, at_most=13
    )
    yield check_target(
        f"{what}: memory ({large.megabytes:.0f} MB) against a tenth", large.megabytes / small.megabytes, at_most=10
    )


def shapes() -> Iterator[bool]:
    for what, (head, body) in SHAPES.items():
        for size in (1_000_000,) if b"\n" in body else (4_000_000, 40_000_000):
            yield from growth(what, "file.kifu", head, body, size)


def gigabyte() -> Iterator[bool]:
    yield from growth("a packed file", "file.kifu.gz", b"", b"x", 1_000_000_000)


if __name__ == "__main__":
    prepare()
    sys.exit(not run_parts(usual, players, shapes, gigabyte))
