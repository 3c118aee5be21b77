"""Splits a stream of FENs and diagrams into single positions."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kifu.core.abilities import Layout
from kifu.core.messages import N_, _
from kifu.notation.findings import Finding, Source
from kifu.notation.syntax.grammar import is_token
from kifu.notation.syntax.normalization import normalize_symbols
from kifu.notation.syntax.positions import CELLS, LONGEST_LINE, TO_CELLS, BadPosition, read_fen, read_rank

_FEN_LINE = r"\s*[^\s/]*(?:/[^\s/]*){3,}(?:\s|$)"  # the first word has at least three slashes
_BORDER = r"[+┌└├][-─+┬┴┼]{9,}[+┐┘┤]|[-─=_]{10,}"  # +---------+ or ----------
_FILE_LETTERS = r"[|\s]*".join(["", *"abcdefgh", ""])  # a b c d e f g h
_COMMENT_STARTS = (";", "#", "%")


class PositionText(NamedTuple):
    """A position, or else a finding. `source` is the line that either is reported at."""

    source: Source
    layout: Layout | None
    is_oriented: bool = True  # a FEN or a diagram with rank numbers says which way round the board is
    findings: tuple[Finding, ...] = ()
    is_game: bool = True  # False for a line that belongs to no position
    before_pause: bool = False


def read_positions(texts: Iterable[str]) -> Iterator[PositionText]:
    """Yields each position. Of the lines that belong to no position, only the first gets a warning."""
    rows: list[Source] = []  # of the diagram that is being read
    has_warned = False
    for source in _split_lines(texts):
        line = source.normalized.strip()
        if not line or re.fullmatch(f"{_BORDER}|{_FILE_LETTERS}", line, re.IGNORECASE):
            continue
        # Inside a diagram, any line with an empty square counts as a row, so that its mistake can be named.
        is_row = not _is_fen(line) and (_is_row(line) or (bool(rows) and "." in line.translate(TO_CELLS)))
        if rows and (not is_row or _starts_new_diagram(rows, source)):
            yield _read_diagram(rows)
            rows = []
        if is_row:
            rows.append(source)
            if len(rows) == 8:
                yield _read_diagram(rows)
                rows = []
        elif _is_fen(line):
            yield read_fen_position(source)
        elif not has_warned and not line.startswith((*_COMMENT_STARTS, "```")):
            has_warned = True
            message = _("This line is not part of a position. All such lines are left out.")
            yield _report(source, message, "stray-text")._replace(is_game=False)
    if rows:
        yield _read_diagram(rows)


def read_fen_position(source: Source) -> PositionText:
    """Returns the position that a FEN describes, or a finding if the FEN is malformed."""
    try:
        return PositionText(source, read_fen(source.normalized))
    except BadPosition as error:
        return _report(source, str(error))


def is_position_line(line: str) -> bool:
    """Returns whether a line looks like a FEN or a row of a diagram."""
    return not line.startswith(_COMMENT_STARTS) and (_is_fen(line) or _is_row(line))


def _starts_new_diagram(rows: list[Source], row: Source) -> bool:
    """A diagram that lacks a row ends at a second rank 8, or at a gap unless it has gaps between all of its rows."""
    has_adjacent_rows = len(rows) > 1 and rows[1].line == rows[0].line + 1
    repeats_rank_8 = _split_label(rows[0].normalized)[0] == _split_label(row.normalized)[0] == "8"
    return repeats_rank_8 or (has_adjacent_rows and row.line > rows[-1].line + 1)


def _read_diagram(rows: list[Source]) -> PositionText:
    cells, is_numbered = "", False
    for rank, row in zip(range(8, 0, -1), rows, strict=False):
        label, text = _split_label(row.normalized)
        if label not in ("", str(rank)):
            message = N_("This row is numbered {label}, but rank {rank} is due. A diagram runs from 8 to 1.")
            return _report(row, _(message, label=label, rank=rank))
        is_numbered |= bool(label)
        try:
            cells = read_rank(text, rank) + cells
        except BadPosition as error:
            return _report(row, str(error))
    if len(rows) < 8:
        return _report(rows[0], _("A diagram has 8 rows, but this one has {count}.", count=len(rows)))
    return PositionText(rows[0], Layout(cells), is_oriented=is_numbered)


def _split_label(line: str) -> tuple[str, str]:
    """Returns a row's rank number, which may stand at either end, and the rest of the row."""
    line = line.strip()
    label = next((end for end in (line[:1], line[-1:]) if end in "12345678"), "")
    return label, line.removeprefix(label).removesuffix(label)


def _is_fen(line: str) -> bool:
    """Addresses, comments, tags, results and the file name above a printed board have slashes too, but are no FENs."""
    return bool(re.match(_FEN_LINE, line)) and not set(line) & set(':{"') and not is_token("RESULT", line.strip())


def _is_row(line: str) -> bool:
    """A row with one square too many, too few or misspelt still counts, so that it gets an error."""
    cells = _split_label(line)[1].translate(TO_CELLS)
    return 7 <= len(cells) <= 9 and sum(cell not in CELLS for cell in cells) <= 1 and not set(cells) & set("@:{;")


def _split_lines(texts: Iterable[str]) -> Iterator[Source]:
    number, pending = 0, ""
    for text in texts:
        *lines, pending = (line[:LONGEST_LINE] for line in re.split(r"\r\n|\r|\n", pending + text))
        for line in lines:
            number += 1
            yield Source(line, normalize_symbols(line), number)
    yield Source(pending, normalize_symbols(pending), number + 1)


def _report(source: Source, message: str, code: str = "bad-position") -> PositionText:
    indent = len(source.normalized) - len(source.normalized.lstrip())
    return PositionText(source, None, findings=(source.finding(code, indent, message, len(source.normalized.strip())),))
