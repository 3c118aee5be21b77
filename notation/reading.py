"""The way in: bytes to the texts of records, and those to written records."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from kifu.notation.decoding import Decoder
from kifu.notation.parsing import parse_piece
from kifu.notation.record import Record
from kifu.notation.splitting import Piece, split_records

_BLANK = "\ufeff \t\r\n"


def read_pieces(chunks: Iterable[bytes], decoder: Decoder | None = None) -> Iterator[Piece]:
    decoder = decoder or Decoder()
    return with_encoding_warning(split_text(decoder.decode(chunks)), decoder)


def split_text(texts: Iterable[str]) -> Iterator[Piece]:
    """Text in either form; its first lines tell which."""
    texts, head = iter(texts), ""
    for text in texts:
        head += text
        start = head.lstrip(_BLANK)
        if len(head) > 1 << 16 or (start and (start[0] != "{" or is_json(start) or start.count("\n") > 1)):
            break
    texts = chain([head], texts)
    if is_json(head):
        from kifu.notation.json_splitting import split_lines

        yield from split_lines(texts)
    else:
        yield from split_records(texts)


def is_json(head: str) -> bool:
    """A comment starts with a brace too. The second line counts as well, in case the first was cut."""
    start = head.lstrip(_BLANK)
    if not start.startswith("{"):
        return False
    first, *second = start.split("\n", 2)[:2]
    return any(re.match(r'\{\s*"[^"]*"\s*:\s*[-"{\[0-9tfn]|\{.*?\{"tags"\s*:', line) for line in (first, *second))


def with_encoding_warning(pieces: Iterable[Piece], decoder: Decoder) -> Iterator[Piece]:
    for piece in pieces:
        if decoder.guessed_at is not None and 0 <= (at := decoder.guessed_at - piece.offset) < len(piece.source.text):
            piece.findings.append(piece.source.finding("encoding", at, decoder.warning))
        yield piece


def parse(piece: Piece) -> Record:
    if piece.is_json:
        from kifu.notation.json_parsing import parse_json

        return parse_json(piece)
    return parse_piece(piece)
