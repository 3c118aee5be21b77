"""How the text of a file is stored, so that new text can be stored alike."""

import codecs
import hashlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kifu.cli.status import Trouble
from kifu.core.wording import quoted
from kifu.notation.read.decoding import UTF8
from kifu.notation.read.packing import Packing, packed, unpacked
from kifu.notation.read.reading import Reading
from kifu.notation.read.streams import read_path
from kifu.notation.record import Record


class Storage(NamedTuple):
    packing: Packing | None = None
    encoding: str = UTF8

    @classmethod
    def of(cls, reading: Reading, *, keeps_bytes: bool = False) -> "Storage":
        """UTF-8, unless some bytes must stay or the encoding is a guess: converting by a wrong one garbles for good."""
        decoder = reading.decoder
        return cls(reading.packing, decoder.encoding if keeps_bytes or decoder.guessed_at is not None else UTF8)

    def require_round_trip(self, path: str, stated: str | None) -> None:
        """Raises Trouble unless the file's own text would be stored as the bytes that it has."""
        if self.encoding == UTF8:
            return
        old = unpacked(self.packing, read_path(path)) if self.packing else read_path(path)
        try:
            is_same = digest(self._encoded(Reading(read_path(path), stated).texts())) == digest(old)
        except UnicodeError:
            is_same = False
        if not is_same:
            advice = "save it as UTF-8 first, or mend its invalid records and give fmt its --encoding"
            raise Trouble(f"{path} is left as it is: its text cannot be written back byte for byte; {advice}")

    def stored(self, texts: Iterable[str]) -> Iterator[bytes]:
        """Raises UnicodeError for a character that the encoding lacks."""
        chunks = self._encoded(self.marked(iter(texts)))
        return packed(self.packing, chunks) if self.packing else chunks

    def marked(self, texts: Iterator[str]) -> Iterator[str]:
        """With a byte-order mark, if the encoding needs one."""
        first = next(texts, "")
        is_wide = codecs.lookup(self.encoding).name.endswith(("-le", "-be"))
        yield "\ufeff" + first.removeprefix("\ufeff") if is_wide else first
        yield from texts

    def _encoded(self, texts: Iterable[str]) -> Iterator[bytes]:
        return iter(codecs.iterencode(texts, self.encoding, "surrogateescape"))


def require_all_read(path: str, record: Record) -> None:
    """Raises Trouble if writing the record again would lose some of it."""
    if record.is_row:
        raise Trouble(f"{path} is left as it is: it is a spreadsheet, and has no place for moves")
    for key in record.unread_keys:
        fault = f"line {record.source.line} has the key {quoted(key)}, which kifu would lose"
        raise Trouble(f"{path} is left as it is: {fault}; make it a tag, or format into a new file")


def digest(chunks: Iterable[bytes]) -> bytes:
    whole = hashlib.sha256()
    for chunk in chunks:
        whole.update(chunk)
    return whole.digest()
