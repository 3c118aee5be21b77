"""A spreadsheet of results to the texts of single records: a row is a record, and a column is a tag."""

import re
from collections.abc import Iterable, Iterator, Sequence

from kifu.core.wording import quoted
from kifu.notation.read.boundaries import Extent
from kifu.notation.read.json_parsing import tag_fault
from kifu.notation.read.splitting import RecordText
from kifu.notation.read.spreadsheet import (
    BadSheet,
    Row,
    as_header,
    date_fault,
    name_fault,
    require_one_each,
    rows_of,
    whole_number_in,
)
from kifu.notation.read.syntax_errors import undecodable
from kifu.notation.record import Tag
from kifu.notation.syntax.byes import is_no_opponent, is_withdrawal, mentions_bye
from kifu.notation.syntax.folding import plain
from kifu.notation.syntax.headings import SEAT_TAGS, result_columns
from kifu.notation.syntax.results import UNFINISHED, spell_result
from kifu.notation.syntax.tags import PLAYERS

_SAME_SEAT = {"White": PLAYERS[0], "Black": PLAYERS[1]}
_NOTHING = ("", "-", "?")
_DRAW = ("draw", "drawn", "remis", "引き分け", "引分", "引分け")
_BY_FORFEIT = r"([01])f? ?[-:] ?([01]) ?\(?(?:ff?|forfeit|no-show|不戦勝|不戦敗)\)?"
_ROUND_IN_WORDS = r"(?:r|rd|round|runde|第|ラウンド)?\.? ?([0-9]{1,8}) ?(?:\.|r|回戦|ラウンド)?"


def header_columns(line: str) -> list[str | None]:
    """Empty unless the line could be the header of a sheet of results."""
    return result_columns(as_header(line, _is_header)[1])


def split_rows(texts: Iterable[str]) -> Iterator[RecordText]:
    """Raises BadSheet."""
    columns = None
    for row in rows_of(texts, _is_header):
        if columns is None or _is_header(row.cells):
            columns = _Columns(row)
        elif columns.holds_game(row):
            record_text = RecordText(row, row.offset, Extent([], 0, len(row.text)))
            _RowReader(columns, row, record_text).read()
            yield record_text


def _is_header(cells: Sequence[str]) -> bool:
    tags = set(result_columns(cells))
    seats = len(tags.intersection(SEAT_TAGS))
    return seats > 0 and seats + ("Round" in tags) + ("Result" in tags) >= 2


class _Columns:
    def __init__(self, header: Row) -> None:
        if header.fault:
            raise BadSheet(f"row {header.number}: {header.fault}")
        known = result_columns(header.cells)
        meanings = [tag and _SAME_SEAT.get(tag, tag) for tag in known]
        require_one_each(header, meanings)
        highest = max(PLAYERS.index(tag) for tag in (PLAYERS[1], *meanings) if tag in PLAYERS)
        for needed in (*PLAYERS[: highest + 1], "Result"):
            if needed not in meanings:
                side = "".join(f"{side} or " for side, same in _SAME_SEAT.items() if same == needed)
                raise BadSheet(
                    f"it looks like a sheet of results, but row {header.number} has no heading {side}{needed}"
                )
        self.header = header
        self.seats = [meanings.index(tag) for tag in PLAYERS[: highest + 1]]
        self.result = meanings.index("Result")
        self.tags: dict[int, str] = {}
        taken = {tag.lower() for tag in known if tag}
        for column, heading in enumerate(header.cells):
            name = known[column] or re.sub(r"\W", "", heading)
            if not known[column] and name.lower() in taken:
                name += f"_{column + 1}"
            if name and not tag_fault(name, ""):
                self.tags[column] = name
                taken.add(name.lower())

    def holds_game(self, row: Row) -> bool:
        """As against a caption, or a row that has only its numbers yet."""
        return any(row.cell(column) for column in (*self.seats, self.result)) or bool(row.fault)


class _RowReader:
    def __init__(self, columns: _Columns, row: Row, record_text: RecordText) -> None:
        self.columns, self.row = columns, row
        self.findings = record_text.findings
        self.tags: list[Tag] = []
        record_text.row_tags = self.tags
        self.names = [row.cell(column) for column in columns.seats if row.cell(column) not in ("", "-")]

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
        text = plain(cell).lower()
        in_words = re.fullmatch(_ROUND_IN_WORDS, text)
        number = int(in_words[1]) if in_words else whole_number_in(cell)
        if number is not None:
            self._add(column, "Round", str(number))
        elif text in ("?", "-") or re.fullmatch(r"[0-9]+\.[0-9]+", text):
            self._add(column, "Round", text)
        elif cell:
            self._refuse(column, f"{quoted(cell)} is not the number of a round")
        else:
            self._refuse(column, "the round is missing; write it in every row, since CSV does not keep merged cells")

    def _read_result(self, column: int, cell: str) -> None:
        """What is left as it is here is for the referee, as in any Result tag."""
        text, seats = plain(cell).lower(), max(2, len(self.names))
        named = [seat for seat, name in enumerate(self.names) if name == cell and not name.isdigit()]
        by_forfeit = re.fullmatch(_BY_FORFEIT, text)
        if text in (*_NOTHING, UNFINISHED):
            self._add(column, "Result", UNFINISHED)
        elif mentions_bye(cell) or is_withdrawal(cell):
            self._read_bye(column, cell)
        elif len(named) == 1 and len(self.names) > 1:
            self._add(column, "Result", spell_result(named, seats))
        elif text in _DRAW:
            self._add(column, "Result", spell_result(range(seats), seats))
        elif by_forfeit:
            self._add(column, "Result", f"{by_forfeit[1]}-{by_forfeit[2]}")
            self._add(column, "Termination", "forfeit")
        else:
            self._read_shares(column, cell)

    def _read_bye(self, column: int, cell: str) -> None:
        if sum(not is_no_opponent(name) for name in self.names) != 1:
            self._refuse(column, f"{quoted(cell)} is for a row with one player")
        else:
            self._add(column, "Termination", "full-point bye" if is_no_opponent(cell) else " ".join(cell.split()))

    def _read_shares(self, column: int, cell: str) -> None:
        fault = date_fault(cell, "a result such as 1-0")
        if fault:
            self._refuse(column, f"{fault}, or write the winner's name")
        else:
            self._add(column, "Result", " ".join(cell.split()))

    def _mind_lone_player(self) -> None:
        values = {tag.name: tag.value for tag in self.tags}
        if len(self.names) != 1 or "Termination" in values or values.get("Result", UNFINISHED) == UNFINISHED:
            return
        empty = next(column for column in self.columns.seats if self.row.cell(column) not in self.names)
        self._add(empty, "Termination", "bye")
        message = "there is no opponent, so this counts as a bye; write BYE here if it is one"
        self.findings.append(self.row.finding_in(empty, message, "no-opponent"))
