"""Who enters an event: a name a line, or a spreadsheet with a heading over the names."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kifu.core.wording import listed, quoted
from kifu.notation.findings import Finding
from kifu.notation.read.spreadsheet import (
    BadSheet,
    Row,
    date_fault,
    heading_at,
    name_fault,
    require_one_each,
    rows_of,
    whole_number_in,
)
from kifu.notation.syntax.folding import plain
from kifu.notation.syntax.headings import ABSENT, FAMILY_NAME, GIVEN_NAME, NAME, RATING, player_columns

MOST_ROUNDS = 1000
_NOTHING = ("", "-", "?", "n/a", "na", "none", "unrated", "unr", "nr", "なし", "無し")
_SUMS = ("total", "totals", "sum", "average", "mean", "summe", "合計", "平均", "計")
_THOUSANDS = r"[1-9][,. '][0-9]{3}"
_JAPANESE = "[\u3040-\u30ff\u3400-\u9fff]"


class Entrant(NamedTuple):
    name: str
    rating: float | None = None
    absent: frozenset[int] | None = None  # the rounds; None if the list does not say


def read_rounds(text: str) -> frozenset[int]:
    """Raises ValueError."""
    fault = date_fault(text, "rounds such as 1-2")
    if fault:
        raise ValueError(fault)
    rounds: set[int] = set()
    spans = re.sub(r" ?[-~〜] ?", "-", re.sub("rounds?|r|第|回戦", "", plain(text).lower()))
    for span in filter(None, re.split(r"(?:[\s,;&+・]|and)+", spans)):
        first, dash, last = span.partition("-")
        start, end = whole_number_in(first), whole_number_in(last if dash else first)
        if not (start and end and start <= end <= MOST_ROUNDS):
            raise ValueError(f"{quoted(text)} is not a list of rounds; write them as in 3, or 1 2 5")
        rounds.update(range(start, end + 1))
    return frozenset(rounds)


class EntryList:
    """Raises BadSheet. With any `faults`, the rest is not to be used."""

    def __init__(self, text: str) -> None:
        self.entrants: list[Entrant] = []
        self.faults: list[tuple[Row, Finding]] = []
        self.notes: list[str] = []
        rows = _from_header(text)
        if rows:
            self._read_table(rows[0], rows[1:])
            return
        names = [line for line in text.splitlines() if line.strip() and not line.lstrip().startswith("#")]
        if sum(map(_has_columns, names)) > max(1, len(names) / 2):
            raise BadSheet("it has columns, but no heading says which holds the names; put Name or 氏名 above them")
        self.entrants = [Entrant(name) for name in names]

    def _read_table(self, header: Row, rows: Sequence[Row]) -> None:
        if header.fault:
            raise BadSheet(f"row {header.number}: {header.fault}")
        meanings = player_columns(header.cells)
        # "Name" beside "First name" is the family's, and beside both parts it is all that is needed.
        if GIVEN_NAME in meanings and FAMILY_NAME not in meanings:
            meanings = [FAMILY_NAME if meaning == NAME else meaning for meaning in meanings]
        if NAME in meanings:
            meanings = [None if meaning in (FAMILY_NAME, GIVEN_NAME) else meaning for meaning in meanings]
        require_one_each(header, meanings)
        self._columns = {meaning: column for column, meaning in enumerate(meanings) if meaning}
        read = (f"{heading_at(header, column)} as the {meaning}" for meaning, column in self._columns.items())
        self.notes.append(f"reading {listed(read)}")
        ratings = [plain(self._cell(row, RATING)) for row in rows]
        self._has_decimals = any(re.fullmatch(r"[0-9]{1,2}[.,][0-9]{1,2}", cell) for cell in ratings)
        self._foot = rows[-3:]  # where sums stand; further up, Sum is somebody's name
        for row in rows:
            misfits = row.misfits(header)
            self.faults += [(row, finding) for finding in misfits]
            if not misfits and row.cells != header.cells and any(self._cell(row, each) for each in self._columns):
                self._read_row(row)
        if not (self.entrants or self.faults):
            raise BadSheet(f"there is no name under the heading in row {header.number}")

    def _cell(self, row: Row, meaning: str) -> str:
        return row.cell(self._columns[meaning]) if meaning in self._columns else ""

    def _read_row(self, row: Row) -> None:
        name = self._name(row)
        if row in self._foot and any(plain(cell).lower().rstrip(":") in _SUMS for cell in (name, row.cell(0))):
            self.notes.append(f"row {row.number} is taken for a sum, and not for a player")
            return
        meaning = next(each for each in (NAME, FAMILY_NAME) if each in self._columns)
        try:
            fault = name_fault(name) if name else "the name is missing"
            if fault:
                raise ValueError(fault)
            meaning = RATING
            rating = self._rating(self._cell(row, RATING))
            meaning = ABSENT
            self.entrants.append(Entrant(name, rating, self._absences(row)))
        except ValueError as error:
            self.faults.append((row, row.finding_in(self._columns[meaning], str(error))))

    def _name(self, row: Row) -> str:
        if NAME in self._columns:
            return self._cell(row, NAME)
        family, given = self._cell(row, FAMILY_NAME), self._cell(row, GIVEN_NAME)
        return (f"{family} {given}" if re.match(_JAPANESE, family) else f"{given} {family}").strip()

    def _rating(self, cell: str) -> float | None:
        text = plain(cell).lower()
        if text in _NOTHING:
            return None
        if re.fullmatch(rf"{_THOUSANDS}(?:[.,][0-9]{{1,2}})?", text):
            if self._has_decimals:
                raise ValueError(f"{quoted(cell)} may be thousands or a decimal; write the ratings without grouping")
            text = text[0] + text[2:]
        if not re.fullmatch(r"[-+]?[0-9]{1,9}(?:[.,][0-9]{1,20})?(?:e[-+]?[0-9]{1,2})?", text):
            raise ValueError(f"{quoted(cell)} is not a rating; write a number, or nothing for an unrated player")
        return float(text.replace(",", "."))

    def _absences(self, row: Row) -> frozenset[int] | None:
        if ABSENT not in self._columns:
            return None
        cell = self._cell(row, ABSENT)
        return frozenset() if plain(cell).lower() in (*_NOTHING, "0") else read_rounds(cell)


def _is_header(cells: Sequence[str]) -> bool:
    return not {NAME, FAMILY_NAME}.isdisjoint(player_columns(cells))


def _from_header(text: str) -> list[Row]:
    """The header and the rows under it. None in a plain list, even one with somebody called Player in its middle."""
    rows = list(rows_of([text], _is_header))
    if not rows:
        return []
    if _words_in(rows[0]) == 1:  # it may be a title, such as Players
        for at, row in enumerate(rows[1:6], 1):
            if _is_header(row.cells) and (at == 1 or _words_in(row) > 1):
                return rows[at:]
    above = [line for line in text[: rows[0].offset].splitlines() if not line.startswith("#")]
    is_amid_names = len(rows[0].cells) == 1 and len(above) > 1 and all(line.strip() for line in above[-2:])
    return [] if is_amid_names else rows


def _words_in(row: Row) -> int:
    return sum(any(sign.isalpha() for sign in cell) for cell in row.cells)


def _has_columns(line: str) -> bool:
    """Two parts may be one name, as in "Voss, Mira"."""
    cells = [cell.strip(' "') for cell in re.split("[,;\t]", line)]
    return len(cells) > 2 or (len(cells) == 2 and (";" in line or any(cell.isdigit() for cell in cells)))
