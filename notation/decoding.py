"""Bytes to text, in whole lines. An empty chunk, in and out, means that the source has paused."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import AnyStr

_ENDLESS_LINE = 1 << 18
# A cut character must not swallow the bracket that starts the next record, so these are decoded apart.
_PIECE_END = rb'(?<=[\r\n])|(?=\xef\xbb\xbf)|(?=\[[A-Za-z]\w* +"[^\]]|\{"tags")'
_NAMES = {"cp932": "Shift-JIS", "cp1252": "Windows-1252", "utf-16-le": "UTF-16", "utf-16-be": "UTF-16"}


class Decoder:
    """Undecodable bytes come out as lone surrogates, and byte-order marks stay in the text."""

    def __init__(self, encoding: str | None = None) -> None:
        self.encoding = encoding or "utf-8"
        self.guessed_at: int | None = None  # the offset of the first character that rests on a guess
        self._stated = encoding is not None
        self._length = 0
        self._seen_utf8 = False

    @property
    def warning(self) -> str:
        return f"this file is not UTF-8, and is read as {_NAMES[self.encoding]}; if that is wrong, give --encoding"

    def decode(self, chunks: Iterable[bytes]) -> Iterator[str]:
        chunks, head = iter(chunks), b""
        for chunk in chunks:
            if len(head := head + chunk) >= 4:
                break
        chunks = chain([head], chunks)
        if not self._stated or codecs.lookup(self.encoding).name == "utf-16":
            self._notice_utf16(head)
        if self._stated or self.encoding != "utf-8":
            yield from _whole_lines(self._decode_known(chunks), "\n", "\r")
            return
        for lines in _whole_lines(chunks, b"\n", b"\r"):
            text = self._decode_unknown(lines)
            self._length += len(text)
            yield text

    def _notice_utf16(self, head: bytes) -> None:
        for mark, encoding, high in ((codecs.BOM_UTF16_LE, "utf-16-le", 1), (codecs.BOM_UTF16_BE, "utf-16-be", 0)):
            if head.startswith(mark):
                self.encoding = encoding
                return
            if head[high:4:2] == b"\0\0" and all(head[1 - high : 4 : 2]):
                self.encoding, self.guessed_at = encoding, None if self._stated else 0
                return
        if self._stated:
            self.encoding = "utf-16-le"

    def _decode_known(self, chunks: Iterable[bytes]) -> Iterator[str]:
        decoder = codecs.getincrementaldecoder(self.encoding)("kifu.escape")
        for chunk in chunks:
            if (text := decoder.decode(chunk)) or not chunk:
                yield text
        if text := decoder.decode(b"", final=True):
            yield text

    def _decode_unknown(self, lines: bytes) -> str:
        """Lines that are UTF-8 are read as that, so files in two encodings survive `cat`."""
        try:
            text = lines.decode()
        except UnicodeDecodeError:
            pass
        else:
            self._seen_utf8 |= not text.isascii()
            return text
        pieces = [piece for piece in re.split(_PIECE_END, lines) if piece]
        foreign = [index for index, piece in enumerate(pieces) if not _is(piece, "utf-8")]
        self._seen_utf8 |= sum(not piece.isascii() for piece in pieces) > len(foreign)
        foreign = [index for index in foreign if self.guessed_at is not None or not self._is_cut(pieces, index)]
        texts = [piece.decode(errors="surrogateescape") for piece in pieces]
        if foreign and self.guessed_at is None:
            self.encoding = "cp932" if _looks_japanese([pieces[index] for index in foreign]) else "cp1252"
            first = next(at for at, byte in enumerate(pieces[foreign[0]]) if byte > 127)
            self.guessed_at = self._length + sum(map(len, texts[: foreign[0]])) + first
        for index in foreign:
            texts[index] = pieces[index].decode(self.encoding, "surrogateescape")
        return "".join(texts)

    def _is_cut(self, pieces: list[bytes], index: int) -> bool:
        """Whether a piece is UTF-8 that stops in mid-character, where a record was cut."""
        piece = pieces[index].rstrip(b"\r\n")
        decoder = codecs.getincrementaldecoder("utf-8")()
        try:
            decoder.decode(piece)
        except UnicodeDecodeError:
            return False
        following = next((pieces[at] for at in range(index + 1, len(pieces)) if pieces[at].strip()), b"")
        if following and not following.lstrip().startswith((b"[", b'{"', codecs.BOM_UTF8)):
            return False
        left_open = piece.count(b'"') % 2 == 1 or piece.count(b"{") > piece.count(b"}")
        in_mid_line = bool(following) and piece == pieces[index]
        return self._seen_utf8 or left_open or in_mid_line or len(decoder.getstate()[0]) > 1


def _escape(error: UnicodeError) -> tuple[str, int]:
    """Like surrogateescape, which refuses bytes below 128 and so cannot serve UTF-16."""
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(0xDC00 + byte) for byte in error.object[error.start : error.end]), error.end


codecs.register_error("kifu.escape", _escape)


def _is(piece: bytes, encoding: str) -> bool:
    try:
        piece.decode(encoding)
    except UnicodeDecodeError:
        return False
    return True


def _looks_japanese(pieces: list[bytes]) -> bool:
    """General detectors misread texts this short, and "Matthäus" in Windows-1252 is valid Shift-JIS too."""
    try:
        text = "\n".join(codecs.getincrementaldecoder("cp932")().decode(piece) for piece in pieces)
    except UnicodeDecodeError:
        return False
    runs = re.findall(r"([A-Za-z]?)[^\x00-\x7f]+(?=([A-Za-z]?))", text)
    touching = sum(any(neighbours) for neighbours in runs)
    return bool(runs) and not re.search("[\x80\ue000-\uf8ff]", text) and 2 * touching <= len(runs)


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
