"""The way of a record through kifu: open, split, parse, validate. `read_games` shows the stages in order.

Each stage returns immutable values. The last step, rendering, is left to the caller.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeAlias

from kifu.notation.open.decoding import Decoder
from kifu.notation.open.file_types import FileType, detect_file_type, may_be_workbook, refuse_unsupported
from kifu.notation.open.streams import compression_of, decompress_chunks
from kifu.notation.parse.text import parse_text
from kifu.notation.record import Record, Tag
from kifu.notation.split.boundaries import Aside
from kifu.notation.split.json_lines import JsonText, split_json_lines
from kifu.notation.split.positions import PositionText, read_positions
from kifu.notation.split.text import BulkText, BulkValidate, RecordText, RowText, split_records
from kifu.notation.syntax.grammar import is_action
from kifu.notation.syntax.positions import write_fen
from kifu.notation.validate.game import NO_DEFAULTS, ValidatedGame, validate_record
from kifu.notation.validate.header import DefaultRules

if TYPE_CHECKING:
    from kifu.notation.split.workbook import Worksheet

SplitText: TypeAlias = RecordText | JsonText | RowText | PositionText | BulkText

_HEAD = 512  # bytes, which is enough for the signature of any file type


def read_games(
    file: "RecordFile", defaults: DefaultRules = NO_DEFAULTS, bulk_validate: BulkValidate | None = None
) -> Iterator[tuple[SplitText, ValidatedGame]]:
    """Yields the text and the verdict of each record in an open file."""
    for text in file.record_texts(bulk_validate):  # split
        if isinstance(text, BulkText):  # in a large file, compiled code validates plain records without the parser
            from kifu.notation.validate.bulk import unpack_games

            yield from unpack_games(text, defaults)
        else:
            record = parse_record(text)  # parse
            yield text, validate_record(record, defaults)  # validate


class RecordFile:
    """An open file, which can be read once. Opening raises OSError if kifu cannot read this file or this type."""

    def __init__(self, chunks: Iterable[bytes], encoding: str | None = None) -> None:
        self.decoder = Decoder(encoding)
        self.is_whole = False  # it has been read to its end
        self._read_error: OSError | None = None
        head, chunks = _with_head(self._until_error(chunks))
        self.compression = compression_of(head)
        if self.compression:
            head, chunks = _with_head(self._until_error(decompress_chunks(self.compression, chunks)))
        if self._read_error and not head:
            raise self._read_error
        self.worksheets: list[Worksheet] | None = None  # A workbook has these instead of text.
        if may_be_workbook(head):
            from kifu.notation.split.workbook import read_workbook, workbook_bytes

            data = workbook_bytes(chunks)
            self._finish()
            self.worksheets, chunks = read_workbook(data), iter(())
        else:
            refuse_unsupported(head)
        file_type, self._texts = detect_file_type(self.decoder.decode(head, chunks))
        self.file_type = file_type if self.worksheets is None else FileType.RESULTS

    def texts(self) -> Iterator[str]:
        """Yields the decoded text in chunks."""
        yield from self._texts
        self._finish()

    def watch(self, listener: Callable[[str], None]) -> None:
        """Has `listener` called with each chunk of text when it is read."""

        def watched(texts: Iterator[str]) -> Iterator[str]:
            for text in texts:
                listener(text)
                yield text

        self._texts = watched(self._texts)

    def record_texts(self, bulk_validate: BulkValidate | None = None) -> Iterator[SplitText]:
        """Splits the file into records. If reading fails halfway, OSError is raised after the records so far."""
        if self.worksheets is not None:
            from kifu.notation.parse.workbook import read_result_sheets

            yield from read_result_sheets(self.worksheets)
            return
        decoder, has_warned = self.decoder, False

        def unless_warning_is_due(text: str, at: int) -> tuple[Sequence[Any], int]:
            # The warning about a guessed encoding needs an ordinary record to carry it.
            return bulk_validate(text, at) if bulk_validate and (decoder.guessed_at is None or has_warned) else ((), at)

        for text in _split(self.file_type, self._texts, unless_warning_is_due if bulk_validate else None):
            if decoder.guessed_at is not None and not has_warned and not isinstance(text, PositionText | BulkText):
                at = max(0, decoder.guessed_at - text.offset)  # a spreadsheet's headings come before any record
                if at < len(text.source.text):
                    text = text._replace(
                        findings=(*text.findings, text.source.finding("encoding", at, decoder.warning))
                    )
                    has_warned = True
            yield text
        self._finish()

    def _finish(self) -> None:
        if self._read_error:
            raise self._read_error
        self.is_whole = True

    def _until_error(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        try:
            yield from chunks
        except OSError as error:
            self._read_error = self._read_error or error


def split_text(text: str) -> Iterator[SplitText]:
    """Splits a string into records. Raises OSError if it is of a file type that kifu does not read."""
    refuse_unsupported(text[:_HEAD].encode(errors="replace"))
    return _split(*detect_file_type(iter([text])))


def parse_record(text: SplitText) -> Record:
    """Parses one record. Syntax errors become its findings, and a position becomes a record that starts there."""
    source = text.source
    if isinstance(text, RecordText):
        return parse_text(text)
    if isinstance(text, RowText):
        return Record(source, tags=text.tags, findings=text.findings, is_row=True, is_known_whole=True)
    if isinstance(text, PositionText):
        tags = (Tag("FEN", write_fen(text.layout), 0, len(source.text)),) if text.layout else ()
        return Record(source, tags=tags, findings=text.findings, is_known_whole=True, is_game=text.is_game)
    assert isinstance(text, JsonText), "a BulkText holds many records"
    if text.is_game:
        from kifu.notation.parse.json_lines import parse_json

        return parse_json(text)
    end = len(source.text)
    prose = RecordText(source, text.offset, (Aside(0, end, is_prose=True),), end, end, findings=text.findings)
    return parse_text(prose)._replace(is_json=True)


def looks_like_a_record(text: SplitText) -> bool:
    """Returns False for prose that only happens to begin with a number or a bracket."""
    record = parse_record(text)
    if record.main.moves:
        return bool(record.tags) or any(is_action(move.word) for move in record.main.moves)
    return record.too_large or bool(record.tags or (record.closing and record.readable))


def _split(file_type: FileType, texts: Iterable[str], bulk_validate: BulkValidate | None = None) -> Iterator[SplitText]:
    if file_type is FileType.JSON_LINES:
        return split_json_lines(texts)
    if file_type is FileType.RESULTS:
        from kifu.notation.parse.result_sheet import read_result_csv

        return read_result_csv(texts)
    return read_positions(texts) if file_type is FileType.POSITIONS else split_records(texts, bulk_validate)


def _with_head(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """Returns the first bytes, and all the chunks again. It does not wait for a pipe that pauses after a line."""
    head = b""
    for chunk in chunks:
        head += chunk
        if len(head) >= _HEAD:
            break
        if not chunk and (b"\n" in head or b"\r" in head or compression_of(head)):
            return head, chain([head, b""], chunks)
    return head, chain([head], chunks)
