"""What a file is. Its content decides, never its name."""

import re
from collections.abc import Iterator
from enum import StrEnum
from itertools import chain

from kifu.notation.open.streams import compression_of
from kifu.notation.split.boundaries import starts_play
from kifu.notation.split.positions import is_position_line
from kifu.notation.syntax.grammar import lexemes
from kifu.notation.syntax.normalization import normalize_symbols

_LOOK_AHEAD = 1 << 16  # characters
_JSON_LINE = r'\{\s*"[^"]*"\s*:\s*[-"{\[0-9tfn]|\{"moves":|\{.*?\{"tags"\s*:'
_UNPACK = "unpack it first"
_EXPORT = "save the records as plain text"
PAGE = "a page or picture of kifu's"
# How each begins, and what to do about it.
_FOREIGN = {
    "an office document": (rb"PK\x03\x04.{26}(?:\[Content_Types|mimetype|_rels/|docProps/|xl/)|\xd0\xcf\x11", _EXPORT),
    "a zip archive": (rb"PK(?:\x03\x04|\x05\x06|\x07\x08)", _UNPACK),
    "a tar archive": (rb".{257}ustar[\0 ]", _UNPACK),
    "a 7z archive": (rb"7z\xbc\xaf", _UNPACK),
    "a rar archive": (rb"Rar!\x1a\x07", _UNPACK),
    "an lz4 archive": (rb'\x04"M\x18', _UNPACK),
    "a PDF document": (rb"%PDF-[0-9]", _EXPORT),
    "an RTF document": (rb"\{\\rtf", _EXPORT),
    "an SQLite database": (rb"SQLite format 3\0", _EXPORT),
    "a PNG image": (rb"\x89PNG\r", "type the moves into a text file"),
    "a JPEG image": (rb"\xff\xd8\xff", "type the moves into a text file"),
    "JSON, but not JSON Lines": (
        rb'\s*(?:\[\s*\{\s*"\w+"\s*:|\{\s*\n\s*"(?:tags|moves)"\s*:)',
        "put each record on a line of its own, as jq -c does",
    ),
    PAGE: (
        rb"<svg xmlns=|<!DOCTYPE html>.{,300}\"default-src 'none'; style-src",
        "name the records that it was made from",
    ),
}


class FileType(StrEnum):
    RECORDS = "records"  # or prose: a record may come further on
    JSON_LINES = "JSON Lines"
    POSITIONS = "positions"
    RESULTS = "results in CSV"


class UnsupportedFile(OSError, ValueError):
    """A file that holds neither records nor positions."""

    def __init__(self, what: str, advice: str) -> None:
        super().__init__(f"it is {what}; {advice}")
        self.what = what


def refuse_unsupported(head: bytes) -> None:
    """`head` is how a file begins once it is unpacked."""
    if head.startswith(b'[Game "'):
        return
    if packing := compression_of(head):
        raise UnsupportedFile(f"packed twice, the inside with {packing.name}", _UNPACK)
    for what, (signature, advice) in _FOREIGN.items():
        if re.match(signature, head, re.DOTALL):
            raise UnsupportedFile(what, advice)


def detect_file_type(texts: Iterator[str]) -> tuple[FileType, Iterator[str]]:
    """Raises UnsupportedFile. Reads no further than it must, and gives the texts back."""
    head: list[str] = []
    columns: list[str | None] = []
    other_lines: list[str] = []
    size, has_position, in_comment = 0, False, False
    for text in texts:
        head.append(text)
        for line in map(str.strip, normalize_symbols(text).split("\n")):
            # A table may be mere prose above records. Without a Result column, it may be one of moves.
            kind = _tagged(line) or (None if "Result" in columns else _untagged(line, in_comment, has_position))
            if kind:
                return kind, chain(head, texts)
            if in_comment or line.startswith(("{", "｛")):
                in_comment = "}" not in line and "｝" not in line
            elif is_position_line(line):
                has_position = True
            elif "Result" not in columns:
                columns = columns_headed_by(line) or columns
                if line and not line.startswith((";", "%")):
                    other_lines.append(line)
        size += len(text)
        if size > _LOOK_AHEAD or ((has_position or "Result" in columns) and not text):
            break
    if "Result" in columns or (not has_position and (columns or _is_table(other_lines))):
        return FileType.RESULTS, chain(head, texts)
    return FileType.POSITIONS if has_position else FileType.RECORDS, chain(head, texts)


def columns_headed_by(line: str) -> list[str | None]:
    """The tag of each column, if the line could be the header of a sheet of results."""
    if not re.search("[,;\t]", line):
        return []
    from kifu.notation.parse.result_sheet import header_columns  # most files never get here

    return header_columns(line)


def _is_table(lines: list[str]) -> bool:
    """A spreadsheet with unknown headings counts as one of results, so that reading it says what is missing."""
    from kifu.notation.parse.result_sheet import is_table

    return is_table(lines)


def _tagged(line: str) -> FileType | None:
    if line.startswith("{") and re.match(_JSON_LINE, line):
        return FileType.JSON_LINES
    first = next(lexemes(line), None)
    return FileType.RECORDS if first and first.type == "TAG" else None


def _untagged(line: str, in_comment: bool, after_position: bool) -> FileType | None:
    """A title can look like a position, so only the lack of any record makes a file one of positions."""
    if "\0" in line:
        raise UnsupportedFile("binary data, not text", "if it is text after all, give --encoding")
    first = next(lexemes(line), None)
    if first is None or in_comment or not starts_play(line, 0) or is_position_line(line):
        return None
    return FileType.RECORDS if first.type == "ACTION" or not after_position else None
