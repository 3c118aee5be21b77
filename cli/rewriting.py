"""`fmt --check` and `fmt --write` for one file."""

import gzip
import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import nullcontext

from kifu.cli.inputs import Entry, Inputs, numbered
from kifu.cli.replacing import Abandon, replacing
from kifu.cli.status import INVALID, OK, TROUBLE
from kifu.notation.canonical import canonical
from kifu.notation.decoding import Decoder
from kifu.notation.forms import Joiner, written
from kifu.notation.reading import parse, split_text, with_encoding_warning

_BYTE_ORDER_MARK = "\ufeff"


def formatted(inputs: Inputs, entry: Entry, joiner: Joiner) -> tuple[str | None, bool]:
    """The text to write, or None if there is no way to keep it; and whether that text is as it was."""
    if not entry.piece.is_game:
        return joiner.unchanged(parse(entry.piece)), True
    checked = inputs.check(entry)
    if checked.valid:
        return joiner.next(written(canonical(checked), joiner.form(checked.record))), False
    return joiner.unchanged(checked.record), True


class Rewrite:
    """The new text is UTF-8. But a file with an invalid record keeps its encoding, so that those bytes stay."""

    def __init__(self, inputs: Inputs, path: str, form: str | None) -> None:
        self._inputs, self._path, self._joiner = inputs, path, Joiner(form)
        self._decoder = Decoder(inputs.encoding)
        self._old = hashlib.sha256()
        self._old_text = self._spool()
        self._new_text = self._spool()
        self._encoding = "utf-8"
        self._obstacle: str | None = None

    def run(self, *, write: bool) -> bool:
        """Whether the file changes, or would."""
        with self._old_text, self._new_text:
            before = self._stamp()
            if not self._format():
                return False
            try:
                self._require_round_trip()
                changes = _digest(self._encoded()) != self._old.digest()
            except UnicodeError:
                self._obstacle = "its invalid records cannot be kept byte for byte; mend them first"
            if self._obstacle:
                self._inputs.fail(INVALID, f"{self._path} is left as it is: {self._obstacle}")
                return False
            return self._replace(before) if changes and write else changes

    def _format(self) -> bool:
        """False if the file could not be read to its end."""
        inputs, kept = self._inputs, False
        status, inputs.status = inputs.status, OK
        texts = self._noting_text(self._decoder.decode(self._noting_bytes(inputs.chunks(self._path))))
        for entry in numbered(self._path, with_encoding_warning(split_text(texts), self._decoder)):
            text, as_it_was = formatted(inputs, entry, self._joiner)
            kept |= as_it_was
            if text is None:
                self._obstacle = f"the text from line {entry.piece.source.line} on could not be kept"
            self._new_text.write(text or "")
        if kept:
            self._encoding = self._decoder.encoding
        whole, inputs.status = inputs.status != TROUBLE, max(status, inputs.status)
        return whole

    def _require_round_trip(self) -> None:
        if self._encoding != "utf-8" and _digest(self._bytes_of(self._old_text)) != self._old.digest():
            raise UnicodeError

    def _encoded(self) -> Iterator[bytes]:
        self._new_text.seek(0)
        if self._encoding.startswith("utf-16") and self._new_text.read(1) != _BYTE_ORDER_MARK:
            yield _BYTE_ORDER_MARK.encode(self._encoding)
        yield from self._bytes_of(self._new_text)

    def _bytes_of(self, spool: "tempfile.SpooledTemporaryFile[str]") -> Iterator[bytes]:
        spool.seek(0)
        while text := spool.read(1 << 16):
            yield text.encode(self._encoding, "surrogateescape")

    def _replace(self, before: tuple[int, int] | None) -> bool:
        with open(self._path, "rb") as old:
            packed = old.read(2) == b"\x1f\x8b"
        with replacing(self._path) as file:
            with gzip.GzipFile("", "wb", fileobj=file, mtime=0) if packed else nullcontext(file) as sink:
                for chunk in self._encoded():
                    sink.write(chunk)
            if self._stamp() == before:
                return True
            self._inputs.fail(TROUBLE, f"{self._path} is left as it is: something else changed it meanwhile")
            raise Abandon
        return False

    def _stamp(self) -> tuple[int, int] | None:
        try:
            return os.stat(self._path).st_mtime_ns, os.stat(self._path).st_size
        except OSError:
            return None

    def _noting_bytes(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            self._old.update(chunk)
            yield chunk

    def _noting_text(self, texts: Iterable[str]) -> Iterator[str]:
        for text in texts:
            self._old_text.write(text)
            yield text

    @staticmethod
    def _spool() -> "tempfile.SpooledTemporaryFile[str]":
        return tempfile.SpooledTemporaryFile(1 << 20, "w+", encoding="utf-8", errors="surrogatepass", newline="")


def _digest(chunks: Iterable[bytes]) -> bytes:
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
    return digest.digest()
