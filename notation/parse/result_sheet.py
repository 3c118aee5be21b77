"""A spreadsheet of results to the texts of single records: a row is a record, and a column is a tag."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from kifu.core.messages import listed, quoted
from kifu.notation.findings import Finding
from kifu.notation.parse.json_lines import tag_error
from kifu.notation.parse.syntax_errors import undecodable
from kifu.notation.record import Tag
from kifu.notation.split.spreadsheet import (
    Row,
    SpreadsheetError,
    as_header,
    cells_in,
    date_fault,
    is_error_value,
    name_fault,
    require_one_each,
    rows_of,
    whole_number_in,
)
from kifu.notation.split.text import RowText
from kifu.notation.syntax.normalization import normalize_text
from kifu.notation.syntax.results import UNFINISHED, is_vacant, read_claim, shares_in, termination_for_bye
from kifu.notation.syntax.tags import FAMILY_NAME, NAME, PLAYERS, SEAT_TAGS, player_columns, result_columns
from kifu.notation.syntax.typed_results import AmbiguousResult, Table, standard_tags

_SAME_SEAT = {"White": PLAYERS[0], "Black": PLAYERS[1]}
_NOTHING = ("", "-", "?")
_SCORES_WITH_COLON = r"[1-9][0-9]?:[1-9][0-9]"  # a time that was 1:0 or 0:1 has a zero after its colon
_MOST_HEADINGS_SHOWN = 12
_ROUND_IN_WORDS = r"(?:r|rd|round|runde|ronde|第|ラウンド)?\.? ?([0-9]{1,8}) ?(?:\.|r|回戦|ラウンド)?"


def header_columns(line: str) -> list[str | None]:
    """Empty unless the line could be the header of a sheet of results."""
    return result_columns(as_header(line, _is_header)[1])


def is_table(lines: Sequence[str]) -> bool:
    """Whether lines that hold no record are a spreadsheet, whatever its headings, as against prose or players."""
    rows = [cells_in(line) for line in lines if not line.endswith((".", "!", ":"))]
    if any(len(cells) > 2 and _has_result(cells) for cells in rows[:20]):
        return True
    if any(map(_heads_list_of_players, rows[:20])):
        return False
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    return max(widths.values(), default=0) > max(1, len(lines) / 2)


def _heads_list_of_players(cells: Sequence[str]) -> bool:
    meanings = player_columns(cells)
    has_one_name = meanings.count(NAME) == 1 or meanings.count(FAMILY_NAME) == 1
    return has_one_name and {"Round", "Result"}.isdisjoint(result_columns(cells))


def split_rows(texts: Iterable[str]) -> Iterator[RowText]:
    """Raises SpreadsheetError."""
    columns = None
    above: list[Row] = []
    for row in rows_of(texts, _is_header, above):
        if columns is None:
            columns = _Columns(row)
            yield from _above_header(above, columns)
        elif _is_header(row.cells):
            columns = _Columns(row)
        elif re.match("#(?![0-9])", row.text) and not is_error_value(row.cell(0)):
            if columns.is_like_game(row.cells) or _has_result(row.cells[1:]):
                message = "this game is marked with #; remove the # to count it, or delete the row"
                yield _unread(row, row.finding_on_row(message))
        elif columns.holds_game(row):
            reader = _RowReader(columns, row)
            reader.read()
            yield RowText(row, row.offset, tuple(reader.tags), tuple(reader.findings))
        elif any(map(_holds_whole_game, row.cells)) or _has_result(row.cells):
            message = "this looks like a game, but its cells are not under the headings; check the separators"
            yield _unread(row, row.finding_on_row(message))
    if columns is None:
        raise SpreadsheetError(_why_no_header(above))


def _above_header(rows: Sequence[Row], columns: "_Columns") -> Iterator[RowText]:
    """Titles are passed over. A game is not read, since nothing says that its columns are those of the header."""
    for row in rows:
        cells = cells_in(row.text)
        if columns.is_like_game(cells) or (len(cells) > 2 and _has_result(cells)):
            message = f"this looks like a game, but it is above the headings in row {columns.header.number}"
            yield _unread(row, row.finding_on_row(f"{message}; move it below them"))


def _unread(row: Row, finding: Finding) -> RowText:
    return RowText(row, row.offset, (), (finding,))


def _why_no_header(rows: Sequence[Row]) -> str:
    advice = "a sheet of results needs the headings White, Black and Result (or 白, 黒 and 結果) above its games"
    if not rows:
        return advice
    widest = max(rows[:20], key=lambda row: len(list(filter(None, cells_in(row.text)))))
    return f"row {widest.number} has {_headings(cells_in(widest.text))}, but {advice}"


def _headings(cells: Sequence[str]) -> str:
    return listed([quoted(cell) for cell in cells if cell][:_MOST_HEADINGS_SHOWN])


def _has_result(cells: Sequence[str]) -> bool:
    """Whether a cell is plainly the result of a game, as 1-0 is."""
    return any(len(cell) > 2 and _is_result(cell) for cell in cells if len(cell) < 30)


def _is_result(cell: str) -> bool:
    try:
        return read_claim(cell.removeprefix("'"), max(2, len(re.findall("[0-9]-", cell)) + 1)).decides
    except ValueError:
        return False


def _holds_whole_game(cell: str) -> bool:
    """As when a row was typed with another separator, or with spaces."""
    parts = cells_in(normalize_text(cell))
    return (len(list(filter(None, parts))) > 2 and ", " not in cell) or (" " in cell and _has_result(cell.split()))


def _is_header(cells: Sequence[str]) -> bool:
    tags = set(result_columns(cells))
    seats = len(tags.intersection(SEAT_TAGS))
    return seats > 0 and seats + ("Round" in tags) + ("Result" in tags) >= 2


class _Columns:
    def __init__(self, header: Row) -> None:
        if header.fault:
            raise SpreadsheetError(f"row {header.number}: {header.fault}")
        known = result_columns(header.cells)
        meanings = [tag and _SAME_SEAT.get(tag, tag) for tag in known]
        require_one_each(header, meanings)
        highest = max(PLAYERS.index(tag) for tag in (PLAYERS[1], *meanings) if tag in PLAYERS)
        for needed in (*PLAYERS[: highest + 1], "Result"):
            if needed not in meanings:
                side = "".join(f"{side} or " for side, same in _SAME_SEAT.items() if same == needed)
                raise SpreadsheetError(
                    f"it looks like a sheet of results, but row {header.number} has no heading {side}{needed}; "
                    f"its headings are {_headings(header.cells)}"
                )
        self.header = header
        self.seats = [meanings.index(tag) for tag in PLAYERS[: highest + 1]]
        self.result = meanings.index("Result")
        self.round = meanings.index("Round") if "Round" in meanings else None
        self.tags: dict[int, str] = {}
        taken = {tag.lower() for tag in known if tag}
        for column, heading in enumerate(header.cells):
            name = known[column] or re.sub(r"\W", "", heading)
            if not known[column] and name.lower() in taken:
                name += f"_{column + 1}"
            if name and not tag_error(name, ""):
                self.tags[column] = name
                taken.add(name.lower())

    def holds_game(self, row: Row) -> bool:
        """As against a caption, or a row that has only its numbers yet."""
        return any(row.cell(column) for column in (*self.seats, self.result)) or bool(row.fault)

    def is_like_game(self, cells: Sequence[str]) -> bool:
        """For a row that could also be a title or a comment."""
        padded = [*cells, *[""] * len(self.header.cells)]
        names, result = [padded[column] for column in self.seats], padded[self.result]
        has_pair = all(names[:2])
        if has_pair and self.round is not None and _round_in(padded[self.round].lstrip("# ")) is not None:
            return True
        if not result:
            return has_pair and self.round is None and len(cells) == len(self.header.cells)
        try:
            is_result = _is_result(result) or bool(standard_tags(result, Table(names, ("White", "Black"))))
        except ValueError as error:
            is_result = isinstance(error, AmbiguousResult)
        return any(names) and (is_result or (has_pair and self.round is None))


def _round_in(cell: str) -> int | None:
    in_words = re.fullmatch(_ROUND_IN_WORDS, normalize_text(cell).lower())
    return int(in_words[1]) if in_words else whole_number_in(cell)


class _RowReader:
    def __init__(self, columns: _Columns, row: Row) -> None:
        self.columns, self.row = columns, row
        self.findings: list[Finding] = []
        self.tags: list[Tag] = []
        self.names = [row.cell(column) for column in columns.seats if not is_vacant(row.cell(column))]

    def read(self) -> None:
        row = self.row
        self.findings += undecodable(row, 0, len(row.text)) or row.misfits(self.columns.header)
        if self.findings:
            return
        for column, name in self.columns.tags.items():
            cell = row.cell(column)
            if name == "Round":
                self._read_round(column, cell)
            elif name == "Result":
                self._read_result(column, cell.removeprefix("'"))  # as typed to keep it from becoming a date
            elif name in SEAT_TAGS:
                self._read_player(column, name, cell)
            elif name in ("Board", "Seats", "Forfeit") and whole_number_in(cell) is not None:
                self._add(column, name, str(whole_number_in(cell)))
            elif cell:
                self._add(column, name, " ".join(cell.splitlines()))
        self._mind_lone_player()

    def _add(self, column: int, name: str, value: str) -> None:
        self.tags.append(Tag(name, value, self.row.start(column), max(1, len(self.row.cell(column)))))

    def _refuse(self, column: int, message: str) -> None:
        self.findings.append(self.row.finding_in(column, message))

    def _read_player(self, column: int, name: str, cell: str) -> None:
        fault = name_fault(cell)
        if fault:
            self._refuse(column, fault)
        elif cell in self.names:
            self._add(column, name, cell)

    def _read_round(self, column: int, cell: str) -> None:
        text, number = normalize_text(cell), _round_in(cell)
        if number is not None:
            self._add(column, "Round", str(number))
        elif text in ("?", "-") or re.fullmatch(r"[0-9]+\.[0-9]+", text):
            self._add(column, "Round", text)
        elif cell:
            self._refuse(column, f"{quoted(cell)} is not the number of a round")
        else:
            self._refuse(column, "the round is missing; write it in every row, since CSV does not keep merged cells")

    def _read_result(self, column: int, cell: str) -> None:
        """The referee reads it, as it does any Result tag."""
        is_no_date = cell in self.names or re.fullmatch(_SCORES_WITH_COLON, normalize_text(cell))
        if fault := None if is_no_date and not cell.isdigit() else date_fault(cell, "a result such as 1-0"):
            self._refuse(column, f"{fault}, or write the winner's name")
        else:
            self._add(column, "Result", UNFINISHED if normalize_text(cell) in _NOTHING else " ".join(cell.split()))

    def _mind_lone_player(self) -> None:
        values = {tag.name: tag.value for tag in self.tags}
        result = values.get("Result", UNFINISHED)
        if not self.names and result != UNFINISHED:
            self._refuse(self.columns.seats[0], "this row has a result, but no players")
        if len(self.names) != 1 or "Termination" in values or result == UNFINISHED or termination_for_bye(result):
            return
        empty = next(column for column in self.columns.seats if self.row.cell(column) not in self.names)
        if shares_in(result) == ["1" if column == empty else "0" for column in self.columns.seats]:
            self._refuse(empty, "the winner's name is missing; for a missed round, write the result zero-point bye")
            return
        self._add(empty, "Termination", "bye")
        message = "there is no opponent, so this counts as a bye; write BYE here if it is one"
        self.findings.append(self.row.finding_in(empty, message, "no-opponent"))
