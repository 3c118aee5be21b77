"""Reads a spreadsheet of results. Each row becomes a record, and each column becomes a tag.

Titles and comments are skipped. A row that looks like a game but cannot be read as one is an error, so that no game is
dropped silently. The validator interprets the Result cell later, as it does any Result tag.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from kifu.core.messages import N_, ListOf, _, quoted, sentences
from kifu.notation.findings import Finding
from kifu.notation.parse.json_lines import tag_error
from kifu.notation.parse.syntax_errors import find_undecodable_byte
from kifu.notation.record import Tag
from kifu.notation.split.spreadsheet import (
    SEPARATORS,
    Row,
    SpreadsheetError,
    check_name,
    is_error_value,
    looks_like_date,
    parse_whole_number,
    read_csv,
    require_distinct_columns,
    split_header,
    split_line,
)
from kifu.notation.split.text import RowText
from kifu.notation.syntax.normalization import normalize_text
from kifu.notation.syntax.results import UNFINISHED, is_vacant, read_claimed_result, split_shares, termination_for_bye
from kifu.notation.syntax.rounds import standard_round_name
from kifu.notation.syntax.tags import FAMILY_NAME, NAME, PLAYER_TAGS, SEAT_TAGS, player_columns, result_columns
from kifu.notation.syntax.typed_results import NO_RESULT, AmbiguousResultError, ResultContext, standard_tags

_SEAT_OF_COLOUR = {"White": PLAYER_TAGS[0], "Black": PLAYER_TAGS[1]}
_SCORES_WITH_COLON = r"[1-9][0-9]?:[1-9][0-9]"  # A time that was typed as 1:0 or 0:1 has a zero after its colon.
_ROUND_IN_WORDS = r"(?:r|rd|round|runde|ronde|第|ラウンド)?\.? ?([0-9]{1,8}) ?(?:\.|r|回戦|ラウンド)?"
# These headings identify the tables of score, of standings, and of stats and balance. A new export needs an entry.
_EXPORT_HEADINGS = ({"file", "record", "game"}, {"rank", "player", "points"}, {"game", "options", "seats"})
_MAY_BE_DATES = ("Date", "Event", "Site", "Result")  # a date as the result has a message of its own
_MAX_HEADINGS_SHOWN = 12
_ROWS_TO_SAMPLE = 20


class _Columns(NamedTuple):
    """The meaning of the columns below a header."""

    header: Row
    players: Sequence[int]  # by seat
    result: int
    round: int | None
    tag_names: Mapping[int, str]
    known: Sequence[str | None]  # the tag of each column that kifu interprets


def header_columns(line: str) -> list[str | None]:
    """Returns the tag of each column if a line of CSV could be the header of a sheet of results, or else nothing."""
    return result_columns(split_header(line, is_result_header)[1])


def is_table(lines: Sequence[str]) -> bool:
    """Returns whether lines without a record are a table with any headings, rather than prose or a list of players."""
    rows = [split_line(line) for line in lines if not line.endswith((".", "!", ":"))]
    if any(len(cells) > 2 and _has_result(cells) for cells in rows[:_ROWS_TO_SAMPLE]):
        return True
    for cells in rows[:_ROWS_TO_SAMPLE]:
        meanings = player_columns(cells)
        has_one_name_column = meanings.count(NAME) == 1 or meanings.count(FAMILY_NAME) == 1
        if has_one_name_column and {"Round", "Result"}.isdisjoint(result_columns(cells)):
            return False
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    return max(widths.values(), default=0) > max(1, len(lines) / 2)


def is_result_header(cells: Sequence[str]) -> bool:
    tags = set(result_columns(cells))
    seats = len(tags.intersection(SEAT_TAGS))
    return seats > 0 and seats + ("Round" in tags) + ("Result" in tags) >= 2


def is_export_header(cells: Sequence[str]) -> bool:
    """Returns whether these are the headings of a table that kifu has made from results."""
    return any(headings <= set(cells) for headings in _EXPORT_HEADINGS)


def round_in_title(title: str) -> str | None:
    """Returns the round that the name of a sheet stands for, if any."""
    try:
        number = _round_number(title)
        return _read_round(title) if any(map(str.isalpha, title)) or 0 < (number or 0) < 100 else None
    except ValueError:
        return None


def read_result_csv(chunks: Iterable[str]) -> Iterator[RowText]:
    """Yields a record for each game in CSV text. Raises SpreadsheetError."""
    return read_result_rows(read_csv(chunks, is_result_header))


def read_result_rows(rows: Iterable[Row], default_round: str | None = None) -> Iterator[RowText]:
    """Yields a record for each game in the rows of a spreadsheet. Raises SpreadsheetError.

    `default_round` is the round of the games if there is no column for it.
    """
    columns = None
    above_header: list[Row] = []
    for row in rows:
        if is_result_header(row.cells):
            columns = _find_columns(row)
            yield from _reject_games_above_header(above_header, columns)
            above_header.clear()
        elif columns is None:
            above_header.append(row)
        elif re.match("#(?![0-9])", row.text) and not is_error_value(row.cell(0)):
            if _looks_like_game(row, columns) or _has_result(row.cells[1:]):
                yield _reject(row, _("This game is marked with #. Remove the # to count it, or delete the row."))
        elif row.is_title_across(columns.header) and not any(map(_holds_whole_game, row.cells)):
            continue
        elif row.error or any(map(row.cell, (*columns.players, columns.result))):
            yield _read_game(row, columns, default_round)
        elif any(map(_holds_whole_game, row.cells)) or _has_result(row.cells):
            message = _("This looks like a game, but its cells are not under the headings. Check the separators.")
            yield _reject(row, message)
    if columns is None:
        widest = max(above_header[:_ROWS_TO_SAMPLE], key=lambda row: len(row.filled_cells), default=None)
        needed = _(
            "A sheet of results needs the headings White, Black and Result (or 白, 黒 and 結果) above its games."
        )
        raise SpreadsheetError(str(sentences(needed, _describe_headings(widest) if widest else None)))


def _find_columns(header: Row) -> _Columns:
    known_tags = result_columns(header.cells)
    meanings = [tag and _SEAT_OF_COLOUR.get(tag, tag) for tag in known_tags]
    require_distinct_columns(header, meanings)
    seats = PLAYER_TAGS[: 1 + max(PLAYER_TAGS.index(tag) for tag in (PLAYER_TAGS[1], *meanings) if tag in PLAYER_TAGS)]
    for needed in (*seats, "Result"):
        if needed not in meanings:
            colours = [colour for colour, seat in _SEAT_OF_COLOUR.items() if seat == needed]
            missing = _("This sheet of results has no heading {heading}.", heading=ListOf([*colours, needed], "or"))
            raise SpreadsheetError(str(sentences(missing, _describe_headings(header))))
    # A column with an unknown heading is kept as a tag too, under a name that no other column has.
    tag_names: dict[int, str] = {}
    taken = {tag.lower() for tag in known_tags if tag}
    for column, heading in enumerate(header.cells):
        name = known_tags[column] or re.sub(r"\W", "", heading)
        if not known_tags[column] and name.lower() in taken:
            name += f"_{column + 1}"
        if name and not tag_error(name, ""):
            tag_names[column] = name
            taken.add(name.lower())
    round_column = meanings.index("Round") if "Round" in meanings else None
    players = [meanings.index(tag) for tag in seats]
    return _Columns(header, players, meanings.index("Result"), round_column, tag_names, known_tags)


def _describe_headings(row: Row) -> str:
    headings = [quoted(cell) for cell in row.filled_cells[:_MAX_HEADINGS_SHOWN]]
    return _("Row {row} has {headings}.", row=row.number, headings=ListOf(headings))


def _reject_games_above_header(rows: Sequence[Row], columns: _Columns) -> Iterator[RowText]:
    """Such a game is not read, because nothing says that its columns are those of the header."""
    message = N_("This looks like a game, but it is above the headings in row {row}. Move it below them.")
    for row in rows:
        if _looks_like_game(row, columns) or (len(row.cells) > 2 and _has_result(row.cells)):
            yield _reject(row, _(message, row=columns.header.number))


def _reject(row: Row, message: str) -> RowText:
    return RowText(row, row.offset, (), (row.row_finding(message),))


def _looks_like_game(row: Row, columns: _Columns) -> bool:
    """Returns whether a row that stands where a title or a comment could is more likely a game."""
    names, result = [row.cell(column) for column in columns.players], row.cell(columns.result)
    if all(names[:2]):
        if columns.round is None and (result or len(row.cells) == len(columns.header.cells)):
            return True
        round_cell = row.cell(columns.round).lstrip("# ")
        if _round_number(round_cell) is not None or standard_round_name(round_cell):
            return True
    if not (result and any(names)):
        return False
    try:
        return _is_result(result) or bool(standard_tags(result, ResultContext(names, ("White", "Black"))))
    except ValueError as error:
        return isinstance(error, AmbiguousResultError)


def _has_result(cells: Sequence[str]) -> bool:
    """Returns whether any cell is plainly the result of a game, as 1-0 is."""
    return any(2 < len(cell) < 30 and _is_result(cell) for cell in cells)


def _is_result(cell: str) -> bool:
    try:
        return read_claimed_result(cell.removeprefix("'"), max(2, len(re.findall("[0-9]-", cell)) + 1)).is_decided
    except ValueError:
        return False


def _holds_whole_game(cell: str) -> bool:
    """Returns whether a whole row was typed into one cell, with another separator or with spaces."""
    parts = [part for part in re.split(f"[{SEPARATORS}]", normalize_text(cell)) if part]
    return (len(parts) > 2 and ", " not in cell) or (" " in cell and _has_result(cell.split()))


def _read_game(row: Row, columns: _Columns, default_round: str | None) -> RowText:
    row.result_column = columns.result
    findings = [*(find_undecodable_byte(row, 0, len(row.text)) or row.layout_errors(columns.header))]
    if findings:
        return RowText(row, row.offset, (), tuple(findings))
    names = [row.cell(column) for column in columns.players if not is_vacant(row.cell(column))]
    tags: dict[str, Tag] = {}
    if default_round and columns.round is None:
        tags["Round"] = Tag("Round", default_round)
    if columns.result in row.merged_from_above:
        findings.append(row.cell_finding(columns.result, _("This result is merged with another. Unmerge the cells.")))
    for column, name in columns.tag_names.items():
        try:
            if columns.known[column]:
                row.require_value(column, may_be_date=name in _MAY_BE_DATES)
            elif column in row.uncalculated:
                continue
            if value := _read_cell(name, row.cell(column), names):
                tags[name] = Tag(name, value, *row.span(column))
        except ValueError as error:
            findings.append(row.cell_finding(column, str(error)))
    result = tags["Result"].value if "Result" in tags else UNFINISHED
    if result != UNFINISHED and not names:
        findings.append(row.cell_finding(columns.players[0], _("This row has a result, but no players.")))
    if result != UNFINISHED and len(names) == 1 and "Termination" not in tags and not termination_for_bye(result):
        empty = next(column for column in columns.players if is_vacant(row.cell(column)))
        findings.append(_missing_opponent_finding(row, columns, empty, result))
        if findings[-1].severity == "warning":
            tags["Termination"] = Tag("Termination", "bye", *row.span(empty))
    return RowText(row, row.offset, tuple(tags.values()), tuple(findings))


def _missing_opponent_finding(row: Row, columns: _Columns, empty: int, result: str) -> Finding:
    """Returns an error if the empty seat is the winner, and otherwise a warning that the row counts as a bye."""
    if split_shares(result) == ["1" if column == empty else "0" for column in columns.players]:
        message = _("The winner's name is missing. For a missed round, write zero-point bye as the result.")
        return row.cell_finding(empty, message)
    message = _("There is no opponent, so this counts as a bye. Write BYE here if it is one.")
    return row.cell_finding(empty, message, "no-opponent")


def _read_cell(tag_name: str, cell: str, player_names: Sequence[str]) -> str:
    """Returns the value of the cell's tag, which is empty if the tag is to be left out. Raises ValueError."""
    if tag_name == "Round":
        return _read_round(cell)
    if tag_name == "Result":
        return _read_result(cell.removeprefix("'"), player_names)  # People type '1-0 to keep it from becoming a date.
    if tag_name in SEAT_TAGS:
        check_name(cell)
        return "" if is_vacant(cell) else cell
    if tag_name in ("Board", "Seats", "Forfeit") and (number := parse_whole_number(cell)) is not None:
        return str(number)
    return " ".join(cell.splitlines())


def _read_round(cell: str) -> str:
    if not cell:
        raise ValueError(_("The round is missing. Write it in every row, because CSV does not keep merged cells."))
    if (number := _round_number(cell)) is not None:
        return str(number)
    if re.fullmatch(r"[-?]|[0-9]+\.[0-9]+", normalize_text(cell)):
        return normalize_text(cell)
    if name := standard_round_name(cell):
        return name
    raise ValueError(_("{value} is not the number of a round.", value=quoted(cell)))


def _round_number(cell: str) -> int | None:
    in_words = re.fullmatch(_ROUND_IN_WORDS, normalize_text(cell).lower())
    return int(in_words[1]) if in_words else parse_whole_number(cell)


def _read_result(cell: str, player_names: Sequence[str]) -> str:
    is_name = cell in player_names and not cell.isdigit()
    if looks_like_date(cell) and not (is_name or re.fullmatch(_SCORES_WITH_COLON, normalize_text(cell))):
        message = N_(
            "{value} looks like a date or a time, which a spreadsheet makes of a result such as 1-0. "
            "Format the column as text and type the result again, or write the winner's name."
        )
        raise ValueError(_(message, value=quoted(cell)))
    return UNFINISHED if normalize_text(cell) in NO_RESULT else " ".join(cell.split())
