"""A fast path for plain records, which have standard tags, actions with their round numbers or bars, and a result.

Nearly every record that a program writes is plain. Its tokens are separated by white space, so the grammar is asked
about each different word only once. Any other record is left to the parser, and tests compare the two.
"""

import re
from functools import lru_cache

from kifu.notation.findings import MAX_ACTIONS, Source
from kifu.notation.record import Line, Mark, Move, Record, Tag
from kifu.notation.syntax.grammar import is_action, is_token

# A value has no escape and no undecodable byte, so that it can be used as it is written.
TAG_NAME, TAG_VALUE = "[A-Za-z0-9]++", r'[^"\\\r\n\udc00-\udcff]*+'
_TAG = re.compile(rf'(\[({TAG_NAME}) "({TAG_VALUE})"\])[ \r\n]*+')

_new = tuple.__new__  # makes a named tuple from all of its fields, in a third of the time that its class takes


def parse_plain(source: Source, start: int, end: int) -> Record | None:
    """Returns the record that this part of the source holds, or None if it is not plain."""
    tags, at = parse_tags(source.text, start, end)
    *words, result = source.normalized[at:end].replace("\n", " ").rstrip(" ").split(" ")
    if len(words) > MAX_ACTIONS or _token_type(result) != "RESULT":
        return None
    moves: list[Move] = []
    marks: tuple[Mark, ...] = ()
    for word in words:
        token_type = _token_type(word)
        if token_type == "ACTION":
            moves.append(_new(Move, (word, at, marks, (), (), ())))
            marks = ()
        elif token_type == "MARK" and not marks:
            marks = (_new(Mark, (word, at)),)
        elif word:
            return None
        at += len(word) + 1
    return Record(source, start, tags, Line(tuple(moves), (), marks), Mark(result, at))


def parse_tags(text: str, at: int, end: int) -> tuple[tuple[Tag, ...], int]:
    """Returns the standard tags that begin at this offset, and the offset of what follows them."""
    tags = []
    while match := _TAG.match(text, at, end):
        whole, name, value = match.groups()
        tags.append(_new(Tag, (name, value, at, len(whole))))
        at = match.end()
    return tuple(tags), at


@lru_cache(maxsize=1 << 12)
def _token_type(word: str) -> str | None:
    """Returns ACTION, RESULT, or MARK for a round number or a bar. Any other word gives None."""
    if is_action(word):
        return "ACTION"
    if word == "|" or is_token("NUMBER", word):
        return "MARK"
    return "RESULT" if is_token("RESULT", word) else None
