"""Finds out what a file holds. Its content decides, never its name."""

import re
from collections.abc import Iterator
from enum import StrEnum
from itertools import chain

from kifu.core.messages import N_, _
from kifu.notation.open.streams import compression_of
from kifu.notation.split.boundaries import starts_moves
from kifu.notation.split.positions import is_position_line
from kifu.notation.syntax.grammar import tokenize
from kifu.notation.syntax.normalization import normalize_symbols

_LOOK_AHEAD = 1 << 16  # characters
# An object's first key, as in {"tags": {...}}. The last two choices are for a first line that was cut short.
_JSON_LINE = r'\{\s*"[^"]*"\s*:\s*[-"{\[0-9tfn]|\{"moves":|\{.*?\{"tags"\s*:'
_OFFICE_XML = rb"PK\x03\x04.{26}(?:\[Content_Types|_rels/|docProps/|customXml/|xl/)"
# The first bytes of files that people give by mistake. An office document is a zip archive too, so it comes first.
_UNSUPPORTED = {
    rb"PK\x03\x04.{26}mimetype.{,40}opendocument\.spreadsheet": N_(
        "This is an OpenDocument spreadsheet (.ods). Save it as an Excel workbook (.xlsx), or as CSV."
    ),
    rb"\xd0\xcf\x11": N_(
        "This is an old office document such as .xls, or one with a password. Save it as .xlsx without a password."
    ),
    _OFFICE_XML + rb"|PK\x03\x04.{26}mimetype": N_("This is an office document. Save it as plain text, CSV or .xlsx."),
    rb"PK(?:\x03\x04|\x05\x06|\x07\x08)": N_("This is a zip archive. Unpack it first."),
    rb".{257}ustar[\0 ]": N_("This is a tar archive. Unpack it first."),
    rb'7z\xbc\xaf|Rar!\x1a\x07|\x04"M\x18': N_("This is a 7z, rar or lz4 archive. Unpack it first."),
    rb"%PDF-[0-9]": N_("This is a PDF document. Save the records as plain text."),
    rb"\{\\rtf": N_("This is an RTF document. Save the records as plain text."),
    rb"SQLite format 3\0": N_("This is an SQLite database. Save the records as plain text."),
    rb"\x89PNG\r|\xff\xd8\xff": N_("This is a PNG or JPEG image. Type the moves into a text file."),
    rb'\s*(?:\[\s*\{\s*"\w+"\s*:|\{\s*\n\s*"(?:tags|moves)"\s*:)': N_(
        "This is JSON, but not JSON Lines. Put each record on a line of its own, as jq -c does."
    ),
    rb"<svg xmlns=|<!DOCTYPE html>.{,300}\"default-src 'none'; style-src": N_(
        "This is a page or picture that kifu made. Give the records that it was made from."
    ),
}


class FileType(StrEnum):
    RECORDS = "records"  # also plain prose, since a record may come further on
    JSON_LINES = "JSON Lines"
    POSITIONS = "positions"
    RESULTS = "results in a spreadsheet"


class UnsupportedFile(OSError, ValueError):
    """The file is of a type that kifu does not read."""


def may_be_workbook(head: bytes) -> bool:
    """Returns whether a file begins as an .xlsx workbook does. So do the documents of Word and PowerPoint."""
    return head.startswith(b"PK") and bool(re.match(_OFFICE_XML, head, re.DOTALL))


def refuse_unsupported(head: bytes) -> None:
    """Raises UnsupportedFile if the first bytes of a file, after decompression, show that kifu cannot read it."""
    if head.startswith(b'[Game "'):  # the usual start, which saves compiling the signatures
        return
    if compression := compression_of(head):
        raise UnsupportedFile(
            _("This file is packed twice, the inside with {name}. Unpack it first.", name=compression.name)
        )
    for signature, message in _UNSUPPORTED.items():
        if re.match(signature, head, re.DOTALL):
            raise UnsupportedFile(_(message))


def detect_file_type(texts: Iterator[str]) -> tuple[FileType, Iterator[str]]:
    """Returns a file's type and all of its text again. It reads no further than it must, and raises UnsupportedFile.

    One line of a record settles the type. A title can look like a position or a table, so those types need a whole
    look-ahead without any record.
    """
    head: list[str] = []
    columns: list[str | None] = []
    other_lines: list[str] = []
    size, has_position, in_comment = 0, False, False
    for text in texts:
        head.append(text)
        for line in map(str.strip, normalize_symbols(text).split("\n")):
            if line.startswith("{") and re.match(_JSON_LINE, line):
                return FileType.JSON_LINES, chain(head, texts)
            first_token = next((token.type for token in tokenize(line)), None)
            if first_token == "TAG":
                return FileType.RECORDS, chain(head, texts)
            if "Result" in columns:  # rows of results may look like moves
                continue
            if "\0" in line:
                raise UnsupportedFile(_("This is binary data, not text. If it is text after all, give --encoding."))
            if in_comment or line.startswith(("{", "｛")):
                in_comment = "}" not in line and "｝" not in line
            elif is_position_line(line):
                has_position = True
            elif starts_moves(line, 0) and (first_token == "ACTION" or not has_position):
                return FileType.RECORDS, chain(head, texts)
            else:
                columns = parse_sheet_header(line) or columns
                if line and not line.startswith((";", "%")):
                    other_lines.append(line)
        size += len(text)
        if size > _LOOK_AHEAD or ((has_position or "Result" in columns) and not text):
            break
    from kifu.notation.parse.result_sheet import is_table  # imported late, because most files never get here

    # A spreadsheet with unknown headings counts as results, so that reading it says which column is missing.
    if "Result" in columns or (not has_position and (columns or is_table(other_lines))):
        return FileType.RESULTS, chain(head, texts)
    return FileType.POSITIONS if has_position else FileType.RECORDS, chain(head, texts)


def parse_sheet_header(line: str) -> list[str | None]:
    """Returns the tag of each column if the line could be the header of a sheet of results, and otherwise nothing."""
    if not re.search("[,;\t]", line):
        return []
    from kifu.notation.parse.result_sheet import header_columns

    return header_columns(line)
