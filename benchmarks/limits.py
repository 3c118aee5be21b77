"""Hostile files at two sizes: time and memory must grow no faster than the input. Exits 1 on a miss."""

import gzip
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import KIFU, check_target, prepare, run, run_parts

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
    sys.exit(not run_parts(shapes, gigabyte))
