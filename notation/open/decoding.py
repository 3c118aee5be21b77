"""Turns chunks of bytes into chunks of whole lines of text. An empty chunk, in and out, means that a pipe has paused.

A file has one encoding. A byte that cannot be decoded comes out as a lone surrogate, which the parser reports at its
place. A byte order mark stays in the text, so that a file can be written back as it was.
"""

import codecs
import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import AnyStr

from kifu.core.messages import _, quoted
from kifu.core.user_locale import user_code_page

UTF8 = "utf-8"
_UTF16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_USUAL_CODE_PAGES = {"cp932": "Shift-JIS", "cp1252": "Windows-1252"}
_MAX_CHAOS = 0.2  # charset_normalizer's own default limit for a plausible text
_LONGEST_LINE = 1 << 18


class UnknownEncoding(LookupError, ValueError):
    """The user has named an encoding that does not exist."""


def find_encoding(name: str) -> str:
    """Returns the codec for an encoding that the user has named. Raises UnknownEncoding."""
    try:
        b" ".decode(name, "kifu.escape")
    except (LookupError, UnicodeError):
        raise UnknownEncoding(
            _("There is no text encoding {name}. Try utf-8, utf-16, shift-jis or windows-1252.", name=quoted(name))
        ) from None
    codec = codecs.lookup(name).name
    return {"shift_jis": "cp932", "utf-8-sig": UTF8}.get(codec, codec)  # people mean Windows' larger Shift-JIS


class Decoder:
    """Decodes one file, in the stated encoding or else in a guessed one."""

    def __init__(self, stated: str | None = None) -> None:
        self._stated = stated and find_encoding(stated)
        self.encoding = self._stated or UTF8
        self.guessed_at: int | None = None  # the offset of the first character that depends on a guess

    @property
    def warning(self) -> str:
        name = _USUAL_CODE_PAGES.get(self.encoding, self.encoding)
        return _("This file is not UTF-8, and is read as {name}. If that is wrong, give --encoding.", name=name)

    def decode(self, head: bytes, chunks: Iterable[bytes]) -> Iterator[str]:
        """Yields the text of the chunks, whose first bytes are `head`. Raises OSError."""
        if self._stated == "utf-16" or (not self._stated and head[:2] in _UTF16):
            self.encoding = _UTF16.get(head[:2], "utf-16-le")
        elif not self._stated:
            return self._decode_by_guess(_whole_lines(chunks, b"\n", b"\r"))
        return _whole_lines(self._decode(chunks), "\n", "\r")

    def _decode_by_guess(self, blocks: Iterator[bytes]) -> Iterator[str]:
        """ASCII is the same in every candidate, so the guess waits for the first block that has other bytes."""
        offset = 0
        for block in blocks:
            if block.isascii():
                offset += len(block)
                yield block.decode()
                continue
            self.encoding = _guess_encoding(block)
            if self.encoding != UTF8:
                self.guessed_at = offset + next(at for at, byte in enumerate(block) if byte > 127)
            yield from self._decode(chain([block], blocks))

    def _decode(self, chunks: Iterable[bytes]) -> Iterator[str]:
        decoder = codecs.getincrementaldecoder(self.encoding)("kifu.escape")
        try:
            for chunk in chunks:
                if (text := decoder.decode(chunk)) or not chunk:
                    yield text
            if text := decoder.decode(b"", final=True):
                yield text
        except UnicodeError:  # some codecs ignore the error handler
            raise OSError(_("This file is not {name}. Try another --encoding.", name=self.encoding)) from None


def _guess_encoding(block: bytes) -> str:
    # A few bad bytes do not rule out UTF-8, or one record that was cut short would garble the names in all the others.
    text = block.decode(UTF8, "surrogateescape")
    bad_bytes = len(text) - len(block.decode(UTF8, "ignore"))
    good_characters = len(text) - bad_bytes - len(block.decode("ascii", "ignore"))
    if bad_bytes < good_characters or block.startswith(codecs.BOM_UTF8):
        return UTF8
    from charset_normalizer import from_bytes  # imported late, because UTF-8 never needs it

    # The library gets only the words that are not ASCII: tags and moves would drown the few names, and a lone symbol,
    # as in ½-½, would look like garbage. No byte below "@" is part of a Shift-JIS character.
    words = b" ".join(word for word in re.split(rb"[\0-?]", block) if len(word) > 1 and not word.isascii())
    local = user_code_page()
    if not words:
        return local or "cp1252"
    matches = from_bytes(words, cp_isolation=[*filter(None, [local]), *_USUAL_CODE_PAGES], threshold=math.inf)
    # No detector is right on two short names, so the user's own code page wins whenever it is plausible.
    if local and any(local in match.could_be_from_charset and match.chaos < _MAX_CHAOS for match in matches):
        return local
    best = matches.best()
    return best.encoding if best else UTF8


def _escape_bytes(error: UnicodeError) -> tuple[str, int]:
    """Works like surrogateescape, which refuses bytes below 128 and so cannot serve UTF-16."""
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(0xDC00 + byte) for byte in error.object[error.start : error.end]), error.end


codecs.register_error("kifu.escape", _escape_bytes)


def _whole_lines(chunks: Iterable[AnyStr], lf: AnyStr, cr: AnyStr) -> Iterator[AnyStr]:
    """Regroups chunks so that each ends with a line. A very long line is broken at a space, to keep memory bounded."""
    pending = lf[:0]
    for chunk in chunks:
        pending += chunk
        end = max(pending.rfind(lf), pending.rfind(cr, 0, -1)) + 1  # a final CR may be half of a CRLF
        if not end and len(pending) > _LONGEST_LINE:
            end = pending.rfind(" " if isinstance(pending, str) else b" ") + 1 or len(pending) - 1
        if end:
            yield pending[:end]
            pending = pending[end:]
        if not chunk:
            yield chunk
    if pending:
        yield pending
