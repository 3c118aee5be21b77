"""What to tell a person about text that the grammar does not take."""

import re

from kifu.core.game import AnyGame
from kifu.core.messages import N_, ListOf, Message, Text, _, quoted, render, sentences
from kifu.notation.findings import MAX_ACTIONS, Finding, Source
from kifu.notation.record import Move
from kifu.notation.syntax.grammar import UNKNOWN, WORDS, Lexeme, is_illegible, lexemes

MAX_FINDINGS = 100  # for one record; past this many, nobody reads on
_CLOSES = re.compile(r"\s*+\)")
_HINTS = (
    (r"\}", Message(N_("No comment is open here."))),
    (r"%", Message(N_("A % makes a comment only at the very start of a line."))),
)


def open_variations(text: str) -> list[int]:
    opened: list[int] = []
    for word in lexemes(text):
        if word.type == "OPEN":
            opened.append(word.at)
        elif word.type == "CLOSE":
            opened.pop()
    return opened


class ErrorScan:
    """Reads on from where the parser stopped, as if each error had been mended."""

    def __init__(self, source: Source, text: str, stop: int) -> None:
        self.source, self.text, self.stop = source, text, stop
        self.findings: list[Finding] = []
        self.later_words: list[Move] = []
        self._opened: list[int] = []
        self._has_action = False  # in the innermost line
        at: int | None = 0
        while at is not None and len(self.findings) < MAX_FINDINGS:
            at = self._read_from(at)
        if not self.findings:
            word = next(lexemes(text, stop))
            self._report(stop, f"{quoted(word.text)} cannot stand here", len(word.text))

    def _read_from(self, start: int) -> int | None:
        """Up to text that is no token at all. Returns where to go on."""
        for word in lexemes(self.text, start):
            if word.type == UNKNOWN:
                self._has_action = True  # it may have been meant for one
                return self._unknown(word)
            if message := self._objection(word):
                self._report(word.at, message, len(word.text))
            self._follow(word)
        for at in self._opened:
            self._report(at, 'this variation is never closed: a ")" is missing')
        return None

    def _objection(self, word: Lexeme) -> str | None:
        if word.at < self.stop:
            return None
        if word.type == "CLOSE" and not self._opened:
            return 'this ")" closes no variation'
        if word.type == "OPEN" and not self._has_action:
            return "a variation follows the action that it replaces, and there is none before this one"
        if word.type in ("GLYPH", "GLYPH_OR_RESULT") and not self._has_action:
            return "a glyph follows the action that it judges, and there is none before this one"
        if word.type == "TAG" and word.at == self.stop:
            return "a tag cannot stand among the actions"
        if word.type == "RESULT" and self._opened and _CLOSES.match(self.text, word.at + len(word.text)):
            return "a variation has no result; put it in a comment"
        return None

    def _follow(self, word: Lexeme) -> None:
        if word.type == "OPEN":
            self._opened.append(word.at)
            self._has_action = False
        elif word.type == "CLOSE" and self._opened:
            self._opened.pop()
            self._has_action = True
        elif word.type in WORDS:
            self._has_action = True
            if word.type == "WORD" and word.at > self.stop and len(self.later_words) < MAX_ACTIONS:
                self.later_words.append(Move(word.text, word.at))

    def _unknown(self, sign: Lexeme) -> int | None:
        at = sign.at
        if sign.text in "{｛":
            self._report(at, 'this comment is never closed: a "}" is missing')
            return None
        ahead = self.text[at : at + 200]
        if sign.text == "[":
            line = ahead.split("\n")[0].rstrip()
            self._report(at, 'this tag is not complete; a tag is written [Name "value"]', len(line))
            return at + (line.find("]") + 1 or len(line))
        written = re.split(r"[\s,|(){;\[]", ahead, maxsplit=1, flags=re.ASCII)[0] or sign.text
        self.findings += undecodable(self.source, at, at + len(written)) or [no_action(self.source, at, written)]
        return at + len(written)

    def _report(self, at: int, message: str, width: int = 1) -> None:
        if len(self.findings) < MAX_FINDINGS:
            self.findings.append(self.source.finding("syntax", at, message, width))


def no_action(source: Source, at: int, word: str) -> Finding:
    if is_illegible(word):
        return source.finding(
            "syntax", at, "this action could not be read; kifu repair looks for one that fits", len(word)
        )
    shown = quoted(source.as_typed(at, word))
    return source.finding("syntax", at, _("{word} is not an action.", word=shown), len(word))._replace(unread=word)


def undecodable(source: Source, start: int, end: int) -> list[Finding]:
    if source.text.isascii() or not (found := re.compile("[\udc00-\udcff]").search(source.text, start, end)):
        return []
    byte = ord(found[0]) - 0xDC00
    message = (
        f"the byte 0x{byte:02X} is not text in this file's encoding; "
        "save the whole file in one encoding, or give --encoding"
    )
    return [source.finding("syntax", found.start(), message)]


def with_hint(finding: Finding, game: AnyGame | None) -> Finding:
    """Adds how this game's actions are written, to a finding about a word that is none."""
    if finding.unread is None:
        return finding
    message = sentences(finding.message, _hint(finding.unread.lower(), game))
    return finding._replace(message=render(message), unread=None)


def _hint(written: str, game: AnyGame | None) -> Text:
    for pattern, hint in (*_HINTS, *(game.typo_hints() if game else ())):
        if found := re.match(pattern, written):
            return hint.format(found[0], word=found[0]) if isinstance(hint, str) else hint.with_arguments(word=found[0])
    examples = _("Actions look like {examples}.", examples=ListOf(game.examples(), "or")) if game else None
    return sentences(examples, _("A remark goes in {braces}.", braces="{braces}"))
