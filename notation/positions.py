"""Territorial positions, as FEN and as diagrams. Whether one is possible is for the rules to say."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kifu.core.abilities import Layout
from kifu.core.words import quoted
from kifu.notation.findings import Finding, Source
from kifu.notation.folding import fold

_PIECES = "KQRBNPXkqrbnpx"
# Besides the usual empty squares: the marks that kifu prints on them, and the frame of a board.
_CELLS = str.maketrans("♔♕♖♗♘♙♚♛♜♝♞♟-·・+*", "KQRBNPkqrbnp.....", " \t|│[]()\ufe0e\ufe0f")
_FEN_LINE = r"\s*[^\s/]*(?:/[^\s/]*){3,}(?:\s|$)"
_FRAME = (
    r"\s*(?:[+┌└├][-─+┬┴┼]{9,}[+┐┘┤]|[-─=_]{10,}|[|\s]*a[|\s]*b[|\s]*c[|\s]*d[|\s]*e[|\s]*f[|\s]*g[|\s]*h[|\s]*)\s*"
)
_LONGEST_LINE = 1000


class BadPosition(ValueError):
    pass


class Found(NamedTuple):
    """A position, or else a finding. `source` is the line that either is reported at."""

    source: Source
    layout: Layout | None
    finding: Finding | None = None

    @property
    def counts(self) -> bool:
        """A position, good or bad, as against stray text."""
        return self.finding is None or self.finding.severity == "error"


def read_fen(text: str) -> Layout:
    board, *fields = fold(text).split() or [""]
    ranks = board.split("/")
    if len(ranks) != 8:
        raise BadPosition(f'a FEN has 8 ranks with "/" between them, and this one has {len(ranks)}')
    if fields and fields[0].lower() not in ("w", "b"):
        raise BadPosition(f"the side to move in a FEN is w or b, not {quoted(fields[0])}")
    if len(fields) > 5:
        raise BadPosition(f"a FEN has at most six fields, so {quoted(fields[5])} is one too many")
    rows = [read_rank(rank, 8 - index) for index, rank in enumerate(ranks)]
    return Layout("".join(reversed(rows)), "wb".index(fields[0].lower()) if fields else None)


def write_fen(layout: Layout) -> str:
    board = "/".join(layout.cells[row : row + 8] for row in range(56, -1, -8))
    return re.sub(r"\.+", lambda run: str(len(run[0])), board) + (
        "" if layout.side is None else f" {'wb'[layout.side]}"
    )


def read_rank(text: str, rank: int) -> str:
    """Eight cells, from file a. A digit is that many empty squares."""
    cells = re.sub("[1-8]", lambda run: "." * int(run[0]), fold(text[:_LONGEST_LINE]).translate(_CELLS))
    if stranger := next((cell for cell in cells if cell not in _PIECES + "."), None):
        letters = "pieces are K Q R B N P or X, capitals for White, and an empty square is a dot"
        raise BadPosition(f"rank {rank} has {quoted(stranger)}; {letters}")
    if len(cells) != 8:
        raise BadPosition(f"rank {rank} has {len(cells)} squares, not 8")
    return cells


def is_position_line(line: str) -> bool:
    return _is_fen(line) or _is_row(line)


def read_positions(texts: Iterable[str]) -> Iterator[Found]:
    """`texts` end at line ends. Lines that belong to no position get one warning between them."""
    diagram, warned = _Diagram(), False
    for source in _lines(texts):
        line = source.folded
        if not line.strip() or re.fullmatch(_FRAME, line, re.IGNORECASE):
            continue
        if not _is_fen(line) and (_is_row(line) or diagram.continues_with(line)):
            yield from diagram.add(source)
            continue
        yield from diagram.close()
        if _is_fen(line):
            try:
                yield Found(source, read_fen(line))
            except BadPosition as error:
                yield _fault(source, "bad-position", str(error))
        elif not warned and not line.lstrip().startswith((";", "#")):
            warned = True
            yield _fault(source, "stray-text", "this line, like any other that is no part of a position, is left out")
    yield from diagram.close()


class _Diagram:
    def __init__(self) -> None:
        self.rows: list[Source] = []

    def continues_with(self, line: str) -> bool:
        """A line that touches an incomplete diagram is one of its rows, however wrong."""
        return bool(self.rows) and "." in line.translate(_CELLS)

    def add(self, row: Source) -> Iterator[Found]:
        gap = bool(self.rows) and row.line - self.rows[-1].line > 1
        spaced_out = len(self.rows) < 2 or self.rows[1].line - self.rows[0].line > 1
        if (gap and not spaced_out) or (
            _label(row.folded)[0] == "8" and self.rows and _label(self.rows[0].folded)[0] == "8"
        ):
            yield from self.close()
        self.rows.append(row)
        if len(self.rows) == 8:
            yield from self.close()

    def close(self) -> Iterator[Found]:
        rows, self.rows = self.rows, []
        cells = []
        for rank, row in zip(range(8, 0, -1), rows, strict=False):
            label, text = _label(row.folded)
            try:
                if label not in ("", str(rank)):
                    raise BadPosition(
                        f"this row is numbered {label}, but rank {rank} is due: a diagram runs from 8 to 1"
                    )
                cells.append(read_rank(text, rank))
            except BadPosition as error:
                yield _fault(row, "bad-position", str(error))
                return
        if len(rows) == 8:
            yield Found(rows[0], Layout("".join(reversed(cells))))
        elif rows:
            yield _fault(rows[0], "bad-position", f"a diagram has 8 rows, and this one has {len(rows)}")


def _label(line: str) -> tuple[str, str]:
    """A row's rank number, from either end, and the rest."""
    line = line.strip()
    label = line[0] if line[0] in "12345678" else line[-1] if line[-1] in "12345678" else ""
    return label, line.removeprefix(label).removesuffix(label)


def _is_fen(line: str) -> bool:
    """Not an address, nor the file name above a board that kifu printed."""
    return bool(re.match(_FEN_LINE, line)) and ":" not in line


def _is_row(line: str) -> bool:
    cells = _label(line)[1].translate(_CELLS) if line.strip() else ""
    strangers = sum(cell not in _PIECES + "." for cell in cells)
    return 7 <= len(cells) <= 9 and strangers <= 1 and not set(cells) & set("@:{;")


def _lines(texts: Iterable[str]) -> Iterator[Source]:
    number, pending = 0, ""
    for text in texts:
        *lines, pending = re.split(r"\r\n|\r|\n", pending + text)
        pending = pending[:_LONGEST_LINE]
        for line in lines:
            yield Source(line[:_LONGEST_LINE], fold(line[:_LONGEST_LINE]), number := number + 1)
    yield Source(pending, fold(pending), number + 1)


def _fault(source: Source, code: str, message: str) -> Found:
    indent = len(source.folded) - len(source.folded.lstrip())
    return Found(source, None, source.finding(code, indent, message, len(source.folded.strip())))
