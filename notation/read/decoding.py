"""Bytes to text, in whole lines. An empty chunk, in and out, means that the source has paused."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import AnyStr

UTF8 = "utf-8"
_ENDLESS_LINE = 1 << 18
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_WIDE = {"utf_16_le": "UTF-16", "utf_16_be": "UTF-16"}
_NARROW = {"cp932": "Shift-JIS", "cp1252": "Windows-1252"}
# A cut character must not swallow the bracket that starts the next record, so these are decoded apart.
_LINE_END = rb'(?<=[\r\n])|(?=\xef\xbb\xbf)|(?=\[[A-Za-z]\w* +"[^\]]|\{"tags")'


class UnknownEncoding(LookupError, ValueError):
    pass


def find_encoding(name: str) -> str:
    try:
        b" ".decode(name, "kifu.escape")
    except (LookupError, UnicodeError):
        choices = "utf-8, utf-16, shift-jis or windows-1252"
        raise UnknownEncoding(f"there is no text encoding {name!r}; try {choices}") from None
    # What people call Shift-JIS has Windows' extra characters.
    known = codecs.lookup(name).name
    return {"shift_jis": "cp932", "utf-8-sig": UTF8}.get(known, known)


class Decoder:
    """Undecodable bytes come out as lone surrogates, and byte-order marks stay in the text."""

    def __init__(self, stated: str | None = None) -> None:
        self._stated = stated and find_encoding(stated)
        self.encoding = self._stated or UTF8
        self.guessed_at: int | None = None  # the offset of the first character that rests on a guess
        self._has_asked = False
        self._length = 0

    @property
    def warning(self) -> str:
        name = (_WIDE | _NARROW)[self.encoding]
        return f"this file is not UTF-8, and is read as {name}; if that is wrong, give --encoding"

    def decode(self, head: bytes, chunks: Iterable[bytes]) -> Iterator[str]:
        """`head` is how the chunks begin."""
        if self._stated in (None, "utf-16"):
            marked = next((name for mark, name in _MARKS.items() if head.startswith(mark)), None)
            if marked:
                self.encoding = marked
            elif self._stated or b"\0" in head[:4]:
                self._guess(head[: len(head) // 2 * 2], list(_WIDE), None if self._stated else 0)
        if self._stated or self.encoding != UTF8:
            yield from _whole_lines(self._decode_known(chunks), "\n", "\r")
            return
        for lines in _whole_lines(chunks, b"\n", b"\r"):
            text = self._decode_unknown(lines)
            self._length += len(text)
            yield text

    def _guess(self, sample: bytes, candidates: Sequence[str], at: int | None) -> None:
        from charset_normalizer import from_bytes

        self._has_asked = True
        if best := from_bytes(sample, cp_isolation=list(candidates), threshold=1, preemptive_behaviour=False).best():
            self.encoding, self.guessed_at = best.encoding, at

    def _decode_known(self, chunks: Iterable[bytes]) -> Iterator[str]:
        decoder = codecs.getincrementaldecoder(self.encoding)("kifu.escape")
        try:
            for chunk in chunks:
                if (text := decoder.decode(chunk)) or not chunk:
                    yield text
            if text := decoder.decode(b"", final=True):
                yield text
        except UnicodeError as error:
            raise OSError(f"it is not {self.encoding} ({error}); try another --encoding") from None

    def _decode_unknown(self, data: bytes) -> str:
        """Lines that are UTF-8 are read as that, so files in two encodings survive `cat`."""
        if (text := _as_utf8(data)) is not None:
            return text
        lines = [(line, _as_utf8(line)) for line in re.split(_LINE_END, data)]
        if not self._has_asked:
            others = [line for line, text in lines if text is None]
            before = data[: data.index(others[0])].decode(errors="surrogateescape")
            plain = next(at for at, byte in enumerate(others[0]) if byte > 127)
            self._guess(b"".join(others), list(_NARROW), self._length + len(before) + plain)
        return "".join(line.decode(self.encoding, "surrogateescape") if text is None else text for line, text in lines)


def _escape(error: UnicodeError) -> tuple[str, int]:
    """Like surrogateescape, which refuses bytes below 128 and so cannot serve UTF-16."""
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(0xDC00 + byte) for byte in error.object[error.start : error.end]), error.end


codecs.register_error("kifu.escape", _escape)


def _as_utf8(data: bytes) -> str | None:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return None


def _whole_lines(chunks: Iterable[AnyStr], lf: AnyStr, cr: AnyStr) -> Iterator[AnyStr]:
    pending = lf[:0]
    for chunk in chunks:
        pending += chunk
        # A final CR may be half of a CRLF.
        end = max(pending.rfind(lf), pending.rfind(cr, 0, -1)) + 1
        if not end and len(pending) > _ENDLESS_LINE:
            end = _between_characters(pending)
        if end:
            yield pending[:end]
            pending = pending[end:]
        if not chunk:
            yield chunk
    if pending:
        yield pending


def _between_characters(pending: str | bytes) -> int:
    """Where to break an endless line: between words if it has any, else between UTF-8 characters."""
    if isinstance(pending, str):
        return pending.rfind(" ") + 1 or len(pending) - 1
    last_four = range(len(pending) - 1, len(pending) - 5, -1)
    return pending.rfind(b" ") + 1 or next((at for at in last_four if pending[at] & 0xC0 != 0x80), len(pending))
