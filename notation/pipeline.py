"""The one way in: bytes to the texts of records and positions, and those to written records."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from kifu.notation.open.decoding import Decoder
from kifu.notation.open.file_types import FileType, detect_file_type, refuse_unsupported
from kifu.notation.open.streams import compression_of, decompressed
from kifu.notation.parse.text import parse_text
from kifu.notation.record import Record, Tag
from kifu.notation.split.positions import PositionText, read_positions
from kifu.notation.split.text import ExpressLane, RecordText, split_records
from kifu.notation.syntax.grammar import is_action
from kifu.notation.syntax.positions import write_fen

_HEAD = 512  # bytes: enough for any signature


class RecordFile:
    """One file, read once. Making it raises OSError if the file cannot be opened, or is foreign."""

    def __init__(self, chunks: Iterable[bytes], encoding: str | None = None) -> None:
        self.decoder = Decoder(encoding)
        self.is_whole = False  # it has been read to its end
        self._fault: OSError | None = None
        head, chunks = _with_head(self._until_fault(chunks))
        self.packing = compression_of(head)
        if self.packing:
            head, chunks = _with_head(self._until_fault(decompressed(self.packing, chunks)))
        if self._fault and not head:
            raise self._fault
        refuse_unsupported(head)
        self.kind, self._texts = detect_file_type(self.decoder.decode(head, chunks))

    def texts(self) -> Iterator[str]:
        yield from self._texts
        self._finish()

    def watch(self, listener: Callable[[str], None]) -> None:
        """It gets all the text, as that is read."""

        def watched(texts: Iterator[str]) -> Iterator[str]:
            for text in texts:
                listener(text)
                yield text

        self._texts = watched(self._texts)

    def record_texts(self, lane: ExpressLane | None = None) -> Iterator[RecordText]:
        """Raises OSError for a file that breaks off, but only after all that came before."""
        decoder, has_warned = self.decoder, self.kind is FileType.POSITIONS

        def unless_warning_is_due(text: str, at: int) -> tuple[Sequence[Any], int]:
            return lane(text, at) if lane and (decoder.guessed_at is None or has_warned) else ((), at)

        for record_text in _split(self.kind, self._texts, unless_warning_is_due if lane else None):
            if decoder.guessed_at is not None and not has_warned:
                at = max(0, decoder.guessed_at - record_text.offset)  # a spreadsheet's header is in no record
                if at < len(record_text.source.text):
                    record_text.findings.append(record_text.source.finding("encoding", at, decoder.warning))
                    has_warned = True
            yield record_text
        self._finish()

    def _finish(self) -> None:
        if self._fault:
            raise self._fault
        self.is_whole = True

    def _until_fault(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        try:
            yield from chunks
        except OSError as error:
            self._fault = self._fault or error


def split_text(text: str) -> Iterator[RecordText]:
    """Raises Foreign."""
    refuse_unsupported(text[:_HEAD].encode(errors="replace"))
    return _split(*detect_file_type(iter([text])))


def parse_record(record_text: RecordText) -> Record:
    """A position becomes a record that starts there."""
    if isinstance(record_text, PositionText):
        return _position_record(record_text)
    if record_text.row_tags is not None:
        return _row_record(record_text, record_text.row_tags)
    if record_text.is_json and record_text.is_game:
        from kifu.notation.parse.json_lines import parse_json

        return parse_json(record_text)
    record = parse_text(record_text)
    record.is_json = record_text.is_json
    return record


def looks_like_a_record(record_text: RecordText) -> bool:
    """As against prose that happens to begin with a number or a bracket."""
    record = parse_record(record_text)
    if record.main.moves:
        return bool(record.tags) or any(is_action(move.word) for move in record.main.moves)
    return record.too_large or bool(record.tags or (record.closing and record.readable))


def _position_record(record_text: PositionText) -> Record:
    record = Record(record_text.source)
    record.is_game, record.is_known_whole = record_text.is_game, True
    record.findings += record_text.findings
    if record_text.layout:
        record.tags = [Tag("FEN", write_fen(record_text.layout), 0, len(record_text.source.text))]
    return record


def _row_record(record_text: RecordText, tags: list[Tag]) -> Record:
    record = Record(record_text.source)
    record.is_row = record.is_known_whole = True
    record.tags += tags
    record.findings += record_text.findings
    return record


def _split(kind: FileType, texts: Iterable[str], lane: ExpressLane | None = None) -> Iterator[RecordText]:
    if kind is FileType.JSON_LINES:
        from kifu.notation.split.json_lines import split_lines

        return split_lines(texts)
    if kind is FileType.RESULTS:
        from kifu.notation.parse.result_sheet import split_rows

        return split_rows(texts)
    return read_positions(texts) if kind is FileType.POSITIONS else split_records(texts, lane)


def _with_head(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """How the chunks begin, and all of them again. A pipe that pauses after a whole line is not waited for."""
    head = b""
    for chunk in chunks:
        head += chunk
        if len(head) >= _HEAD:
            break
        if not chunk and (b"\n" in head or b"\r" in head or compression_of(head)):
            return head, chain([head, b""], chunks)
    return head, chain([head], chunks)
