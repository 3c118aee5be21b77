"""Bytes to text, in whole lines. An empty chunk, in and out, means that the source has paused."""

import codecs
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import AnyStr

from kifu.core.user_locale import user_code_page

UTF8 = "utf-8"
_ENDLESS_LINE = 1 << 18
_WIDE = ("utf_32_le", "utf_32_be", "utf_16_le", "utf_16_be")
_CODE_PAGES = ("cp932", "cp1252")
_MARGIN = 0.25  # in the library's measure of how garbled a text looks
_NAMES = {"utf_16_le": "UTF-16", "utf_16_be": "UTF-16", "cp932": "Shift-JIS", "cp1252": "Windows-1252"}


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
    """A file has one encoding. Undecodable bytes come out as lone surrogates, and byte-order marks stay in the text."""

    def __init__(self, stated: str | None = None) -> None:
        self._stated = stated and find_encoding(stated)
        self.encoding = self._stated or UTF8
        self.guessed_at: int | None = None  # the offset of the first character that rests on a guess

    @property
    def warning(self) -> str:
        name = _NAMES.get(self.encoding, self.encoding)
        return f"this file is not UTF-8, and is read as {name}; if that is wrong, give --encoding"

    def decode(self, head: bytes, chunks: Iterable[bytes]) -> Iterator[str]:
        """`head` is how the chunks begin. Raises OSError."""
        # No other text has a zero byte so early, or begins with 0xFE or 0xFF and has one later.
        is_wide = b"\0" in (head if head >= b"\xfe" else head[:4])
        if self._stated == "utf-16" or (is_wide and not self._stated):
            sample = head[: min(256, len(head) // 4 * 4)]
            self.encoding = _detect(sample, _WIDE) or self.encoding
            is_marked = sample.decode(self.encoding, "replace").startswith("\ufeff")
            if self.encoding != UTF8 and not (is_marked or self._stated):
                self.guessed_at = 0
        if self._stated or self.encoding != UTF8:
            return _whole_lines(self._decoded(chunks), "\n", "\r")
        return self._decoded_by_sample(_whole_lines(chunks, b"\n", b"\r"))

    def _decoded_by_sample(self, blocks: Iterator[bytes]) -> Iterator[str]:
        """ASCII is the same in every candidate, so the choice waits for the first block that has other bytes."""
        offset = lines = 0
        for block in blocks:
            if not block.isascii():
                break
            offset, lines = offset + len(block), lines + _line_count(block)
            yield block.decode()
        else:
            return
        blocks = chain([block], blocks)
        if not _is_utf8(block) and _first_utf8_line(block) is None:
            # Headings and moves would only dilute the sample. No byte below "@" is part of a Shift-JIS character.
            sample = b" ".join(word for word in re.split(rb"[\0-?]", block) if not word.isascii())
            self.encoding = _detect(sample, _CODE_PAGES, user_code_page()) or UTF8
        if self.encoding != UTF8:
            self.guessed_at = offset + next(at for at, byte in enumerate(block) if byte > 127)
            blocks = _refusing_utf8(blocks, lines)
        yield from self._decoded(blocks)

    def _decoded(self, chunks: Iterable[bytes]) -> Iterator[str]:
        decoder = codecs.getincrementaldecoder(self.encoding)("kifu.escape")
        try:
            for chunk in chunks:
                if (text := decoder.decode(chunk)) or not chunk:
                    yield text
            if text := decoder.decode(b"", final=True):
                yield text
        except UnicodeError as error:
            raise OSError(f"it is not {self.encoding} ({error}); try another --encoding") from None


def _detect(sample: bytes, candidates: Sequence[str], preferred: str | None = None) -> str | None:
    """No detector is right on two short names, so the preferred encoding wins unless it is clearly worse."""
    from charset_normalizer import from_bytes  # plain UTF-8 never needs it

    candidates = [preferred, *candidates] if preferred else list(candidates)
    matches = from_bytes(sample, cp_isolation=candidates, threshold=math.inf, preemptive_behaviour=False)
    best = matches.best()
    if not (sample and best):
        return None
    if any(preferred in match.could_be_from_charset and match.chaos <= best.chaos + _MARGIN for match in matches):
        return preferred
    marked = {match.encoding for match in matches if str(match).startswith("\ufeff")}
    return next((name for name in candidates if name in marked), best.encoding)


def _refusing_utf8(blocks: Iterable[bytes], lines_before: int) -> Iterator[bytes]:
    """A code page would turn UTF-8 into wrong letters without any error."""
    for block in blocks:
        if (line := _first_utf8_line(block)) is not None:
            raise OSError(
                f"line {lines_before + line} is UTF-8, but earlier lines are not; "
                "save the whole file in one encoding, or give --encoding"
            )
        lines_before += _line_count(block)
        yield block


def _first_utf8_line(block: bytes) -> int | None:
    """Its number. One kanji does not count, since a name in Shift-JIS such as 莉子 is valid UTF-8 by chance."""
    for number, line in enumerate(block.splitlines(), 1):
        if not line.isascii() and _is_utf8(line) and re.search(rb"\xc3|\xef\xbb\xbf|[\x80-\xff]{4}", line):
            return number
    return None


def _is_utf8(data: bytes) -> bool:
    try:
        codecs.getincrementaldecoder(UTF8)().decode(data, final=len(data) < _ENDLESS_LINE)
    except UnicodeDecodeError:
        return False
    return True


def _line_count(block: bytes) -> int:
    return block.count(b"\n") or block.count(b"\r")


def _escape(error: UnicodeError) -> tuple[str, int]:
    """Like surrogateescape, which refuses bytes below 128 and so cannot serve UTF-16."""
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(0xDC00 + byte) for byte in error.object[error.start : error.end]), error.end


codecs.register_error("kifu.escape", _escape)


def _whole_lines(chunks: Iterable[AnyStr], lf: AnyStr, cr: AnyStr) -> Iterator[AnyStr]:
    """An endless line is broken, between words if it has any, so that memory stays flat."""
    pending = lf[:0]
    for chunk in chunks:
        pending += chunk
        # A final CR may be half of a CRLF.
        end = max(pending.rfind(lf), pending.rfind(cr, 0, -1)) + 1
        if not end and len(pending) > _ENDLESS_LINE:
            end = pending.rfind(" " if isinstance(pending, str) else b" ") + 1 or len(pending) - 1
        if end:
            yield pending[:end]
            pending = pending[end:]
        if not chunk:
            yield chunk
    if pending:
        yield pending
