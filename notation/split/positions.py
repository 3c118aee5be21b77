"""A stream of FENs and diagrams to single positions."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kifu.core.abilities import Layout
from kifu.notation.findings import Finding, Source
from kifu.notation.syntax.grammar import is_one
from kifu.notation.syntax.normalization import normalize_symbols
from kifu.notation.syntax.positions import CELLS, LONGEST_LINE, PIECES, BadPosition, read_fen, read_rank

_FEN_LINE = r"\s*[^\s/]*(?:/[^\s/]*){3,}(?:\s|$)"
_FRAME = (
    r"\s*(?:[+┌└├][-─+┬┴┼]{9,}[+┐┘┤]|[-─=_]{10,}|[|\s]*a[|\s]*b[|\s]*c[|\s]*d[|\s]*e[|\s]*f[|\s]*g[|\s]*h[|\s]*)\s*"
)


class PositionText(NamedTuple):
    """A position, or else a finding. `source` is the line that either is reported at."""

    source: Source
    layout: Layout | None
    is_oriented: bool = True  # a FEN or a diagram with rank numbers says which way round the board is
    findings: tuple[Finding, ...] = ()
    is_game: bool = True  # False for a line that belongs to no position
    before_pause: bool = False


def fen_text(source: Source) -> PositionText:
    try:
        return PositionText(source, read_fen(source.normalized))
    except BadPosition as error:
        return _fault(source, "bad-position", str(error))


def is_position_line(line: str) -> bool:
    return not line.startswith((";", "#", "%")) and (_is_fen(line) or _is_row(line))


def read_positions(texts: Iterable[str]) -> Iterator[PositionText]:
    """`texts` end at line ends. Lines that belong to no position get one warning between them."""
    diagram, warned = _Diagram(), False
    for source in _lines(texts):
        line = source.normalized
        if not line.strip() or re.fullmatch(_FRAME, line, re.IGNORECASE):
            continue
        if not _is_fen(line) and (_is_row(line) or diagram.continues_with(line)):
            yield from diagram.add(source)
            continue
        yield from diagram.close()
        if _is_fen(line):
            yield fen_text(source)
        elif not warned and not line.lstrip().startswith((";", "#", "%", "```")):
            warned = True
            yield _fault(source, "stray-text", "this line, like any other that is no part of a position, is left out")
    yield from diagram.close()


class _Diagram:
    def __init__(self) -> None:
        self.rows: list[Source] = []

    def continues_with(self, line: str) -> bool:
        """A line that touches an incomplete diagram is one of its rows, however wrong."""
        return bool(self.rows) and "." in line.translate(CELLS)

    def add(self, row: Source) -> Iterator[PositionText]:
        gap = bool(self.rows) and row.line - self.rows[-1].line > 1
        spaced_out = len(self.rows) < 2 or self.rows[1].line - self.rows[0].line > 1
        if (gap and not spaced_out) or (
            _label(row.normalized)[0] == "8" and self.rows and _label(self.rows[0].normalized)[0] == "8"
        ):
            yield from self.close()
        self.rows.append(row)
        if len(self.rows) == 8:
            yield from self.close()

    def close(self) -> Iterator[PositionText]:
        rows, self.rows = self.rows, []
        cells = []
        for rank, row in zip(range(8, 0, -1), rows, strict=False):
            label, text = _label(row.normalized)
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
            is_numbered = any(_label(row.normalized)[0] for row in rows)
            yield PositionText(rows[0], Layout("".join(reversed(cells))), is_oriented=is_numbered)
        elif rows:
            yield _fault(rows[0], "bad-position", f"a diagram has 8 rows, and this one has {len(rows)}")


def _label(line: str) -> tuple[str, str]:
    """A row's rank number, from either end, and the rest."""
    line = line.strip()
    label = line[0] if line[0] in "12345678" else line[-1] if line[-1] in "12345678" else ""
    return label, line.removeprefix(label).removesuffix(label)


def _is_fen(line: str) -> bool:
    """Not an address, a comment, a tag or a result, nor the file name above a board that kifu printed."""
    return bool(re.match(_FEN_LINE, line)) and not set(line) & set(':{"') and not is_one("RESULT", line.strip())


def _is_row(line: str) -> bool:
    cells = _label(line)[1].translate(CELLS) if line.strip() else ""
    strangers = sum(cell not in PIECES + "." for cell in cells)
    return 7 <= len(cells) <= 9 and strangers <= 1 and not set(cells) & set("@:{;")


def _lines(texts: Iterable[str]) -> Iterator[Source]:
    number, pending = 0, ""
    for text in texts:
        *lines, pending = re.split(r"\r\n|\r|\n", pending + text)
        pending = pending[:LONGEST_LINE]
        for line in lines:
            yield Source(line[:LONGEST_LINE], normalize_symbols(line[:LONGEST_LINE]), number := number + 1)
    yield Source(pending, normalize_symbols(pending), number + 1)


def _fault(source: Source, code: str, message: str) -> PositionText:
    indent = len(source.normalized) - len(source.normalized.lstrip())
    finding = source.finding(code, indent, message, len(source.normalized.strip()))
    return PositionText(source, None, findings=(finding,), is_game=code != "stray-text")
