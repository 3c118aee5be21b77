"""Who enters an event: a name a line, or a spreadsheet with a heading over the names."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from kifu.core.messages import listed, quoted
from kifu.notation.findings import Finding
from kifu.notation.split.spreadsheet import (
    Row,
    SpreadsheetError,
    cells_in,
    date_fault,
    heading_at,
    name_fault,
    require_one_each,
    rows_of,
    whole_number_in,
)
from kifu.notation.syntax.normalization import normalize_text
from kifu.notation.syntax.tags import ABSENT, FAMILY_NAME, GIVEN_NAME, NAME, RATING, player_columns
from kifu.notation.syntax.typed_results import JAPANESE

MOST_ROUNDS = 1000
_NOTHING = ("", "-", "?", "n/a", "na", "none", "unrated", "unr", "nr", "なし", "無し")
_SUMS = ("total", "totals", "sum", "count", "summe", "合計", "総計", "小計", "計", "人数")
_MEANS = ("average", "mean", "moyenne", "平均")
_TITLE = (
    r"\b(?:cup|tournament|championships?|league|open|swiss|round|list|entries|roster|players|participants|entrants"
    r"|tournoi|coupe|championnat|liste|inscrits|turnier|(?:19|20)[0-9]{2})\b"
    r"|大会|選手権|リ-グ|ト-ナメント|カップ|名簿|一覧|リスト|参加者|例会|杯$|[0-9]年|第[0-9]+回|:$"
)
_THOUSANDS = r"[1-9][,. '][0-9]{3}"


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
    spans = re.sub(r" ?[-~〜] ?", "-", re.sub("rounds?|r|第|回戦", "", normalize_text(text).lower()))
    for span in filter(None, re.split(r"(?:[\s,;&+・]|and)+", spans)):
        first, dash, last = span.partition("-")
        start, end = whole_number_in(first), whole_number_in(last if dash else first)
        if not (start and end and start <= end <= MOST_ROUNDS):
            raise ValueError(f"{quoted(text)} is not a list of rounds; write them as in 3, or 1 2 5")
        rounds.update(range(start, end + 1))
    return frozenset(rounds)


class PlayerList:
    """Raises SpreadsheetError. With any `faults`, the rest is not to be used."""

    def __init__(self, text: str) -> None:
        self.entrants: list[Entrant] = []
        self.faults: list[tuple[Row, Finding]] = []
        self.notes: list[str] = []
        above, rows = _from_header(text)
        if rows:
            self._read_table(rows[0], rows[1:])
            for row in above:
                self._read_above_header(row, rows[0])
        else:
            self._read_plain_list(text)

    def _pass_over(self, number: int, text: str) -> None:
        shown = quoted(text.strip(",;\t \r\n\ufeff"))
        self.notes.append(f"row {number}, {shown}, is taken for a title or a comment, and not for a player")

    def _read_plain_list(self, text: str) -> None:
        lines: dict[int, str] = {}
        for number, line in enumerate(text.splitlines(), 1):
            if line.lstrip().startswith("#") or normalize_text(line).endswith(":"):
                self._pass_over(number, line)
            elif any(sign.isalnum() for sign in line) or line.strip("-=_*,;\t \u3000"):
                lines[number] = line
        if sum(map(_has_columns, lines.values())) > max(1, len(lines) / 2):
            headings = listed(map(quoted, filter(None, cells_in(next(filter(_has_columns, lines.values()))))))
            raise SpreadsheetError(
                f"it has the columns {headings}, but no heading says which holds the names; put Name or 氏名 above them"
            )
        for number in _title_lines(lines):
            self._pass_over(number, lines.pop(number))
        self.entrants = [Entrant(_only_cell(line)) for line in lines.values()]

    def _read_above_header(self, row: Row, header: Row) -> None:
        """Sorting a sheet can move its header down among the players."""
        cells = [*cells_in(row.text), *[""] * len(header.cells)]
        name = cells[self._columns.get(NAME, self._columns.get(FAMILY_NAME, 0))]
        is_rated = RATING in self._columns and re.fullmatch("[0-9][0-9.,]{2,}", cells[self._columns[RATING]])
        is_full = len(header.cells) > 2 and all(cells[: len(header.cells)])
        if name and (is_rated or is_full) and not _is_title(name) and not row.text.startswith("#"):
            message = f"this looks like a player, but it is above the headings in row {header.number}"
            self.faults.append((row, row.finding_on_row(f"{message}; move it below them")))
        else:
            self._pass_over(row.number, row.text)

    def _read_table(self, header: Row, rows: Sequence[Row]) -> None:
        if header.fault:
            raise SpreadsheetError(f"row {header.number}: {header.fault}")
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
        ratings = [normalize_text(self._cell(row, RATING)) for row in rows]
        self._has_decimals = any(re.fullmatch(r"[0-9]{1,2}[.,][0-9]{1,2}", cell) for cell in ratings)
        self._player_rows: list[Row] = []
        for row in rows:
            if row.text.startswith("# "):
                self._pass_over(row.number, row.text)
            elif misfits := row.misfits(header):
                self.faults += [(row, finding) for finding in misfits]
            elif row.cells == header.cells:
                continue
            elif self._is_total(row):
                self.notes.append(f"row {row.number} is taken for a total, and not for a player")
            elif any(self._cell(row, each) for each in self._columns) and not normalize_text(self._name(row)).endswith(
                ":"
            ):
                self._read_row(row)
            elif _words_in(row):
                self._pass_over(row.number, row.text)
        if not (self.entrants or self.faults):
            raise SpreadsheetError(f"there is no name under the heading in row {header.number}")

    def _cell(self, row: Row, meaning: str) -> str:
        return row.cell(self._columns[meaning]) if meaning in self._columns else ""

    def _is_total(self, row: Row) -> bool:
        """Sum may be somebody's name, so a row is a total only if its figures are those of the players above it."""
        first, label = next((column, normalize_text(cell).lower()) for column, cell in enumerate(row.cells) if cell)
        label = label.rstrip(": ")
        if _counts(label, len(self._player_rows)):
            return True
        if label not in (*_SUMS, *_MEANS):
            return False
        name = self._name(row)
        if not name or re.fullmatch(r"[0-9]+ ?(?:名|人|players)?", normalize_text(name)):
            return True
        absences = self._columns.get(ABSENT)
        for column in range(first + 1, len(row.cells)):
            figure = _figure(row.cell(column))
            figures = [each for other in self._player_rows if (each := _figure(other.cell(column))) is not None]
            if figure is None:
                continue
            if label in _MEANS and figures and abs(figure - sum(figures) / len(figures)) < 1:
                return True
            if label in _SUMS and len(figures) > 1 and abs(figure - sum(figures)) < 1:
                return True
            may_be_count = not figures or figure < min(figures) / 10
            if label in _SUMS and may_be_count and figure == len(self._player_rows) and column != absences:
                return True
        return False

    def _read_row(self, row: Row) -> None:
        name = self._name(row)
        self._player_rows.append(row)
        if normalize_text(name).lower() in (*_SUMS, *_MEANS):
            self.notes.append(f"{quoted(name)} in row {row.number} is taken for a player; if it is a total, delete it")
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
        return (f"{family} {given}" if re.match(JAPANESE, family) else f"{given} {family}").strip()

    def _rating(self, cell: str) -> float | None:
        text = normalize_text(cell).lower()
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
        return frozenset() if normalize_text(cell).lower() in (*_NOTHING, "0") else read_rounds(cell)


def _is_header(cells: Sequence[str]) -> bool:
    return not {NAME, FAMILY_NAME}.isdisjoint(player_columns(cells))


def _from_header(text: str) -> tuple[list[Row], list[Row]]:
    """The rows above the header, and the header with the rows under it.

    A plain list has neither, even one with somebody called Player in its middle. Raises SpreadsheetError.
    """
    above: list[Row] = []
    rows = list(rows_of([text], _is_header, above))
    while rows and rows[0].text.startswith("# ") and len(rows[0].cells) == 1:  # a comment, such as "# Players"
        above.append(rows.pop(0))
        while rows and not _is_header(rows[0].cells):
            above.append(rows.pop(0))
    if not rows:
        return [], []
    if _words_in(rows[0]) == 1:  # it may be a title, such as Players
        for at, row in enumerate(rows[1:6], 1):
            if _is_header(row.cells) and (at == 1 or _words_in(row) > 1):
                return above + rows[:at], rows[at:]
    header = rows[0]
    names = [row for row in above if not (row.text.startswith("#") or _is_title(row.text))]
    if len(header.cells) > 1 or not names or names[-1].number != header.number - 1:
        return above, rows
    if len(names) > 1 and header.cell(0).lower() == "player":
        return [], []
    raise SpreadsheetError(
        f"{quoted(names[-1].cell(0))} stands just above the heading {heading_at(header, 0)}, and may be a title or a "
        "player; put # before a title, and move a player below the heading"
    )


def _title_lines(lines: dict[int, str]) -> list[int]:
    """The numbers of the lines of a plain list that are its title or its total. Raises SpreadsheetError."""
    numbers = list(lines)
    titles = list(takewhile(lambda number: _is_title(lines[number]), numbers))
    names = numbers[len(titles) :]
    # Where the later lines look the same, as "Tokyo Open Team" or "bot 2026" may, they are all names.
    if len(names) < 2 or sum(_is_title(lines[number]) for number in names) * 2 >= len(names):
        titles, names = [], numbers
    if len(names) > 2 and _counts(normalize_text(lines[names[-1]]).lower(), len(names) - 1):
        titles.append(names.pop())
    if len(names) > 2 and names[1] > names[0] + 1 and names[-1] - names[1] == len(names) - 2:
        raise SpreadsheetError(
            f"{quoted(lines[names[0]].strip())} in row {names[0]} stands apart, and may be a title or a player; "
            "put # before a title, and move a player next to the others"
        )
    return titles


def _is_title(line: str) -> bool:
    return bool(re.search(_TITLE, normalize_text(line).lower()))


def _counts(text: str, players: int) -> bool:
    """Whether the text gives this number of players, as "Total: 12" and "合計 12名" do."""
    return bool(re.fullmatch(rf"(?:{'|'.join(_SUMS)})[:, ]*{players} ?(?:名|人|players)?", text))


def _figure(cell: str) -> float | None:
    text = re.sub(r"[,. '](?=[0-9]{3}(?![0-9]))|[名人]$", "", normalize_text(cell)).replace(",", ".")
    return float(text) if re.fullmatch(r"[0-9]{1,12}(?:\.[0-9]+)?", text) else None


def _only_cell(line: str) -> str:
    """A spreadsheet saves a name in quotes if it has a comma, and may add empty cells after it."""
    name = line.strip().rstrip(",;")
    return name[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")+"', name) else name


def _words_in(row: Row) -> int:
    return sum(any(sign.isalpha() for sign in cell) for cell in row.cells)


def _has_columns(line: str) -> bool:
    """Two parts may be one name, as in "Voss, Mira"."""
    cells = list(filter(None, cells_in(line)))
    return len(cells) > 2 or (len(cells) == 2 and (", " not in line or any(cell.isdigit() for cell in cells)))
