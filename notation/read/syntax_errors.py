"""What to tell a person about text that the grammar does not take."""

import re

from kifu.core.game import AnyGame
from kifu.core.wording import listed, quoted
from kifu.notation.findings import Finding, Source
from kifu.notation.syntax.grammar import UNKNOWN, lexemes

_MISPLACED = {
    "CLOSE": 'this ")" closes no variation',
    "OPEN": "a variation follows the action that it replaces, and there is none before this one",
    "GLYPH": "a glyph follows the action that it judges, and there is none before this one",
    "GLYPH_OR_RESULT": "a glyph follows the action that it judges, and there is none before this one",
    "TAG": "a tag cannot stand among the actions",
}
_HINTS = (
    (r"\}", "no comment is open here"),
    (r"%", "a % makes a comment only at the very start of a line"),
)


def open_variations(text: str) -> list[int]:
    opened: list[int] = []
    for word in lexemes(text):
        if word.type == "OPEN":
            opened.append(word.at)
        elif word.type == "CLOSE":
            opened.pop()
    return opened


def explain(source: Source, text: str, at: int) -> Finding:
    """`at` is where the parser stopped; all before it was good."""
    word, opened = next(lexemes(text, at), None), open_variations(text[:at])
    if word is None or (word.type == "RESULT" and opened and not text[at + len(word.text) :].lstrip().startswith(")")):
        return source.finding("syntax", opened[-1], 'this variation is never closed: a ")" is missing')
    if word.type == "RESULT":
        return source.finding("syntax", at, "a variation has no result; put it in a comment", len(word.text))
    if word.type != UNKNOWN:
        message = _MISPLACED.get(word.type, f"{quoted(word.text)} cannot stand here")
        return source.finding("syntax", at, message, len(word.text))
    if word.text in "{｛":
        return source.finding("syntax", at, 'this comment is never closed: a "}" is missing')
    if word.text == "[":
        tag = text[at : at + 200].split("\n")[0].rstrip()
        return source.finding("syntax", at, 'this tag is not complete; a tag is written [Name "value"]', len(tag))
    written = re.split(r"[\s,|(){;\[]", text[at : at + 200], maxsplit=1, flags=re.ASCII)[0] or word.text
    if bad_bytes := undecodable(source, at, at + len(written)):
        return bad_bytes[0]
    return no_action(source, at, written)


def no_action(source: Source, at: int, word: str) -> Finding:
    shown = quoted(source.as_typed(at, word))
    return source.finding("syntax", at, f"{shown} is not an action", len(word))._replace(unread=word)


def undecodable(source: Source, start: int, end: int) -> list[Finding]:
    if source.text.isascii() or not (found := re.compile("[\udc00-\udcff]").search(source.text, start, end)):
        return []
    byte = ord(found[0]) - 0xDC00
    message = f"the byte 0x{byte:02X} is not text in this file's encoding; if the file is whole, try --encoding"
    return [source.finding("syntax", found.start(), message)]


def with_hint(finding: Finding, game: AnyGame | None) -> Finding:
    """Adds how this game's actions are written, to a finding about a word that is none."""
    if finding.unread is None:
        return finding
    return finding._replace(message=f"{finding.message}; {_hint(finding.unread.lower(), game)}", unread=None)


def _hint(written: str, game: AnyGame | None) -> str:
    remark = "a remark goes in {braces}"
    for pattern, hint in (*_HINTS, *(game.slips() if game else ())):
        if found := re.match(pattern, written):
            return hint.format(found[0])
    return f"actions look like {listed(game.examples(), 'or')}, and {remark}" if game else remark
