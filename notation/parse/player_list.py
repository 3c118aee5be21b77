"""Reads the players who enter an event, from a plain list of names or from a table with a heading over the names.

People put titles, comments and totals in such lists. Each row that is skipped for that reason gets a note, and a row
that could be either a title or a player is an error. An unknown word above a list of one-word names cannot be told from
them, so a note says that it is read as a player.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from statistics import mean
from typing import NamedTuple

from kifu.core.messages import N_, ListOf, _, quoted, render, sentences
from kifu.notation.findings import Finding
from kifu.notation.split.spreadsheet import (
    Row,
    SpreadsheetError,
    check_name,
    looks_like_date,
    parse_whole_number,
    read_csv,
    require_distinct_columns,
)
from kifu.notation.syntax.normalization import normalize_text
from kifu.notation.syntax.tags import ABSENT, FAMILY_NAME, GIVEN_NAME, NAME, RATING, player_columns
from kifu.notation.syntax.typed_results import JAPANESE_CHARACTER

MAX_ROUNDS = 1000
_NO_VALUE = ("", "-", "?", "n/a", "na", "none", "unrated", "unr", "nr", "なし", "無し")
_SUM_LABELS = ("total", "totals", "sum", "count", "summe", "合計", "総計", "小計", "計", "人数")
_MEAN_LABELS = ("average", "mean", "moyenne", "平均")
_COUNT_UNIT = " ?(?:名|人|players)?"
# This is matched against normalised text, in which ー has become a hyphen.
_TITLE = (
    r"\b(?:cup|tournament|championships?|league|open|swiss|round|list|entries|roster|players|participants|entrants"
    r"|tournoi|coupe|championnat|liste|inscrits|turnier|(?:19|20)[0-9]{2})\b"
    r"|^(?:who|people|person|juniors|seniors|adults|kids|children|students|pupils|beginners|guests|club|teams?|group)$"
    r"|^(?:部員|生徒|児童|学生|一般|大人|子供|子ども|[小中]学生|高校生|[初中上]級者?|申込者|出席者|ニックネ-ム)$|の部$|クラス$"
    r"|大会|選手権|リ-グ|ト-ナメント|カップ|名簿|一覧|リスト|参加者|例会|杯$|[0-9]年|第[0-9]+回|:$"
)
_COLUMN_NOTES = {
    NAME: N_("The names are read from {heading} in {cell}."),
    FAMILY_NAME: N_("The family names are read from {heading} in {cell}."),
    GIVEN_NAME: N_("The given names are read from {heading} in {cell}."),
    RATING: N_("The ratings are read from {heading} in {cell}."),
    ABSENT: N_("The missed rounds are read from {heading} in {cell}."),
}
_Columns = Mapping[str, int]  # by meaning, such as NAME


class Entrant(NamedTuple):
    name: str
    rating: float | None = None
    absent: frozenset[int] | None = None  # the rounds that the player misses; None if the list has no such column


class EntryList(NamedTuple):
    """The players in a list, and notes on how it was read. If there are errors, the rest must not be used."""

    entrants: tuple[Entrant, ...]
    notes: tuple[str, ...]
    errors: tuple[tuple[Row, Finding], ...] = ()


def read_player_list(text: str) -> EntryList:
    """Reads a list of players from plain text or CSV. Raises SpreadsheetError."""
    return read_player_rows(list(read_csv([text], is_player_header)))


def read_player_rows(rows: Sequence[Row]) -> EntryList:
    """Reads a list of players from the rows of a spreadsheet that are not empty. Raises SpreadsheetError."""
    index = _find_header(rows)
    return _read_plain_list(rows) if index is None else _read_table(rows[:index], rows[index], rows[index + 1 :])


def is_player_header(cells: Sequence[str]) -> bool:
    is_comment = len(cells) == 1 and cells[0].startswith("# ")  # such as "# Players"
    return not is_comment and not {NAME, FAMILY_NAME}.isdisjoint(player_columns(cells))


def _find_header(rows: Sequence[Row]) -> int | None:
    first = next((index for index, row in enumerate(rows) if is_player_header(row.cells)), None)
    if first is None:
        return None
    header = rows[first]
    if _count_text_cells(header) == 1:  # It may be a title such as "Players", with the real header soon after it.
        for index, row in enumerate(rows[first + 1 : first + 6], first + 1):
            if is_player_header(row.cells) and (index == first + 1 or _count_text_cells(row) > 1):
                return index
    if first and len(header.cells) == 1 and rows[first - 1].number == header.number - 1:
        above = _row_text(rows[first - 1])
        if not (above.startswith("#") or _is_title(above)):
            message = _(
                "{text} stands just above the heading in {cell}, and may be a title or a player. "
                "Put # before a title, or move a player below the heading.",
                text=quoted(above),
                cell=header.address(0),
            )
            raise SpreadsheetError(message)
    return first


def _read_plain_list(rows: Sequence[Row]) -> EntryList:
    comments = {row for row in rows if row.cell(0).startswith("#") or _fold(_row_text(row)).endswith(":")}
    lines = [row for row in rows if row not in comments and _row_text(row).strip("-=_* ")]
    with_columns = [row for row in lines if _has_columns(row)]
    if len(with_columns) > max(1, len(lines) / 2):
        message = _(
            "The list has the columns {columns}, but no heading says which holds the names. "
            "Put Name or 氏名 above them.",
            columns=ListOf([quoted(cell) for cell in with_columns[0].filled_cells]),
        )
        raise SpreadsheetError(message)
    players = _without_title_and_total(lines)
    skipped = comments | (set(lines) - set(players))
    entrants = tuple(Entrant(_row_text(row)) for row in players)
    errors = tuple((row, finding) for row in players for finding in _lost_values(row, range(len(row.cells))))
    notes = [_skip_note(row) for row in rows if row in skipped]
    if len(players) > 2 and players[0] is rows[0]:
        notes += _check_first_name([entrant.name for entrant in entrants])
    return EntryList(entrants, tuple(notes), errors)


def _check_first_name(names: Sequence[str]) -> Iterator[str]:
    """A single word at the top may be a heading. Raises SpreadsheetError if all the others are full names."""
    first, *others = names
    if not first.isalpha():
        return
    if all(len(name.split()) > 1 for name in others):
        text = N_("{text} in the first row may be a heading or a player. Replace it with Name, or put Name above it.")
        raise SpreadsheetError(_(text, text=quoted(first)))
    yield _("The list has no heading, so {name} in its first row is read as a player.", name=quoted(first))


def _lost_values(row: Row, columns: Iterable[int]) -> Iterator[Finding]:
    for column in columns:
        try:
            row.require_value(column)
        except ValueError as error:
            yield row.cell_finding(column, str(error))


def _without_title_and_total(rows: list[Row]) -> list[Row]:
    title = list(takewhile(lambda row: _is_title(_row_text(row)), rows))
    players = rows[len(title) :]
    # If the later lines look like titles too, as "Tokyo Open Team" and "bot 2026" do, then all lines are names.
    if len(players) < 2 or sum(_is_title(_row_text(row)) for row in players) * 2 >= len(players):
        players = rows
    if len(players) > 2 and _is_player_count(_row_text(players[-1]), len(players) - 1):
        players = players[:-1]
    numbers = [row.number for row in players]
    if len(numbers) > 2 and numbers[1] > numbers[0] + 1 and numbers[-1] - numbers[1] == len(numbers) - 2:
        message = _(
            "{text} in row {row} stands apart, and may be a title or a player. "
            "Put # before a title, or move a player next to the others.",
            text=quoted(_row_text(players[0])),
            row=numbers[0],
        )
        raise SpreadsheetError(message)
    return players


def _read_table(above: Sequence[Row], header: Row, below: Sequence[Row]) -> EntryList:
    columns = _find_columns(header)
    column_notes = (
        _(_COLUMN_NOTES[meaning], heading=quoted(header.cell(column)), cell=header.address(column))
        for meaning, column in columns.items()
    )
    notes = [render(sentences(*column_notes))]
    errors: list[tuple[Row, Finding]] = []
    player_rows: list[Row] = []
    for row in above:
        if _looks_like_player(row, header, columns):  # Sorting a sheet can move its header down among the players.
            message = _(
                "This looks like a player, but it is above the headings in row {row}. Move it below them.",
                row=header.number,
            )
            errors.append((row, row.row_finding(message)))
        else:
            notes.append(_skip_note(row))
    for row in below:
        name = _name_in(row, columns)
        if row.text.startswith("# ") or row.is_title_across(header):
            notes.append(_skip_note(row))
        elif findings := row.layout_errors(header) or list(_lost_values(row, columns.values())):
            errors += [(row, finding) for finding in findings]
        elif row.cells == header.cells:
            continue
        elif _is_total(row, player_rows, columns):
            notes.append(_("Row {row} is skipped as a total.", row=row.number))
        elif any(map(row.cell, columns.values())) and not _fold(name).endswith(":"):
            player_rows.append(row)
            if _fold(name) in (*_SUM_LABELS, *_MEAN_LABELS):
                note = N_("{name} in row {row} is read as a player. If it is a total, delete it.")
                notes.append(_(note, name=quoted(name), row=row.number))
        elif _count_text_cells(row):
            notes.append(_skip_note(row))
    if not (player_rows or errors):
        raise SpreadsheetError(_("There is no name under the heading in row {row}.", row=header.number))
    entrants = []
    for row, entrant in _read_entrants(player_rows, columns):
        if isinstance(entrant, Finding):
            errors.append((row, entrant))
        else:
            entrants.append(entrant)
    return EntryList(tuple(entrants), tuple(notes), tuple(sorted(errors, key=lambda error: error[0].number)))


def _find_columns(header: Row) -> _Columns:
    meanings = player_columns(header.cells)
    # "Name" beside "First name" is the family name. Beside both parts of a name, it is the only column that is needed.
    if GIVEN_NAME in meanings and FAMILY_NAME not in meanings:
        meanings = [FAMILY_NAME if meaning == NAME else meaning for meaning in meanings]
    if NAME in meanings:
        meanings = [None if meaning in (FAMILY_NAME, GIVEN_NAME) else meaning for meaning in meanings]
    require_distinct_columns(header, meanings)
    return {meaning: column for column, meaning in enumerate(meanings) if meaning}


def _looks_like_player(row: Row, header: Row, columns: _Columns) -> bool:
    name = _name_in(row, columns)
    has_rating = re.fullmatch("[0-9][0-9.,]{2,}", row.cell(columns.get(RATING)))
    fills_columns = len(header.cells) > 2 and all(map(row.cell, range(len(header.cells))))
    return bool(name and (has_rating or fills_columns)) and not _is_title(name) and not row.text.startswith("#")


def _is_total(row: Row, players: Sequence[Row], columns: _Columns) -> bool:
    """Sum can be a name, so a row with a name is a total only if it counts, sums or averages the players above it."""
    label = _fold(row.filled_cells[0]).rstrip(": ")
    if label not in (*_SUM_LABELS, *_MEAN_LABELS):
        return _is_player_count(label, len(players))
    if re.fullmatch(f"[0-9]*{_COUNT_UNIT}", _fold(_name_in(row, columns))):
        return True
    for column, cell in enumerate(row.cells):
        number = _number_in(cell)
        if number is None or column == columns.get(ABSENT):
            continue
        above = [value for player in players if (value := _number_in(player.cell(column))) is not None]
        if label in _MEAN_LABELS:
            if above and abs(number - mean(above)) < 1:
                return True
        else:
            is_sum = len(above) > 1 and abs(number - sum(above)) < 1
            is_count = number == len(players) and all(number < value / 10 for value in above)  # unlike any rating
            if is_sum or is_count:
                return True
    return False


def _read_entrants(rows: Iterable[Row], columns: _Columns) -> Iterator[tuple[Row, Entrant | Finding]]:
    """Yields each row with its player, or with the error in its first bad cell."""
    ratings = {row: _fold(row.cell(columns.get(RATING))) for row in rows}
    has_decimals = any(re.fullmatch(r"[0-9]{1,2}[.,][0-9]{1,2}", rating) for rating in ratings.values())
    for row in ratings:
        name, meaning = _name_in(row, columns), NAME if NAME in columns else FAMILY_NAME
        try:
            if not name:
                raise ValueError(_("The name is missing."))
            check_name(name)
            meaning = RATING
            rating = _read_rating(row.cell(columns.get(RATING)), has_decimals)
            meaning = ABSENT
            absent = _read_absences(row.cell(columns[ABSENT])) if ABSENT in columns else None
            yield row, Entrant(name, rating, absent)
        except ValueError as error:
            yield row, row.cell_finding(columns[meaning], str(error))


def _name_in(row: Row, columns: _Columns) -> str:
    if NAME in columns:
        return row.cell(columns[NAME])
    family, given = row.cell(columns.get(FAMILY_NAME)), row.cell(columns.get(GIVEN_NAME))
    return (f"{family} {given}" if re.match(JAPANESE_CHARACTER, family) else f"{given} {family}").strip()


def _read_rating(cell: str, column_has_decimals: bool) -> float | None:
    text = _fold(cell)
    if text in _NO_VALUE:
        return None
    if re.fullmatch(r"[1-9][,. '][0-9]{3}(?:[.,][0-9]{1,2})?", text):  # 1.500 or 1 620,5
        if column_has_decimals:
            message = N_("{value} may be thousands or a decimal. Write the ratings without a thousands separator.")
            raise ValueError(_(message, value=quoted(cell)))
        text = text[0] + text[2:]
    if not re.fullmatch(r"[-+]?[0-9]{1,9}(?:[.,][0-9]{1,20})?(?:e[-+]?[0-9]{1,2})?", text):
        message = N_("{value} is not a rating. Write a number, or nothing for an unrated player.")
        raise ValueError(_(message, value=quoted(cell)))
    return float(text.replace(",", "."))


def _read_absences(cell: str) -> frozenset[int]:
    return frozenset() if _fold(cell) in (*_NO_VALUE, "0") else read_rounds(cell)


def read_rounds(text: str) -> frozenset[int]:
    """Reads round numbers such as "3", "1-2, 5" or "第2回戦". Raises ValueError."""
    if looks_like_date(text):
        message = N_(
            "{value} looks like a date or a time, which a spreadsheet makes of rounds such as 1-2. "
            "Format the column as text and type the rounds again."
        )
        raise ValueError(_(message, value=quoted(text)))
    rounds: set[int] = set()
    ranges = re.sub(r" ?[-~〜] ?", "-", re.sub("rounds?|r|第|回戦", "", _fold(text)))
    for part in filter(None, re.split(r"(?:[\s,;&+・]|and)+", ranges)):
        first, dash, last = part.partition("-")
        start, end = parse_whole_number(first), parse_whole_number(last if dash else first)
        if not (start and end and start <= end <= MAX_ROUNDS):
            raise ValueError(_("{value} is not a list of rounds. Write them as in 3, or 1 2 5.", value=quoted(text)))
        rounds.update(range(start, end + 1))
    return frozenset(rounds)


def _skip_note(row: Row) -> str:
    return _("Row {row}, {text}, is skipped as a title or a comment.", row=row.number, text=quoted(_row_text(row)))


def _row_text(row: Row) -> str:
    """Returns a row as one piece of text. A name such as "Voss, Mira" may have been split into two cells."""
    return row.filled_cells[0] if len(row.filled_cells) == 1 else row.text.strip(",;\t \r\n\ufeff")


def _has_columns(row: Row) -> bool:
    cells = row.filled_cells
    is_one_name = len(cells) == 2 and ", " in row.text and not any(map(str.isdigit, cells))
    return len(cells) > 1 and not is_one_name


def _count_text_cells(row: Row) -> int:
    return sum(any(map(str.isalpha, cell)) for cell in row.cells)


def _is_title(text: str) -> bool:
    return bool(re.search(_TITLE, _fold(text)))


def _is_player_count(text: str, count: int) -> bool:
    """Returns whether a text states this number of players, as "Total: 12" and "合計 12名" do."""
    return bool(re.fullmatch(f"(?:{'|'.join(_SUM_LABELS)})[:, ]*{count}{_COUNT_UNIT}", _fold(text)))


def _number_in(cell: str) -> float | None:
    text = re.sub(r"[,. '](?=[0-9]{3}(?![0-9]))|[名人]$", "", _fold(cell)).replace(",", ".")
    return float(text) if re.fullmatch(r"[0-9]{1,12}(?:\.[0-9]+)?", text) else None


def _fold(text: str) -> str:
    return normalize_text(text).lower()
