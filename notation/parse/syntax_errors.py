"""Explains syntax errors. The parser stops at the first one, so a scan of the tokens finds the others."""

import re

from kifu.core.game import AnyGame
from kifu.core.messages import N_, ListOf, Message, Text, _, quoted, render, sentences
from kifu.notation.findings import MAX_ACTIONS, Finding, Source
from kifu.notation.record import Move
from kifu.notation.syntax.grammar import UNKNOWN, WORD_TYPES, Token, compile_pattern, is_illegible, tokenize

MAX_FINDINGS = 100  # for one record
_LONGEST_EXCERPT = 200  # characters
# These are like `Game.typo_hints`, but hold for every game.
_TYPO_HINTS = (
    (r"\}", Message(N_("No comment is open here."))),
    (r"%", Message(N_("A % makes a comment only at the very start of a line."))),
)


class ErrorScan:
    """Collects the syntax errors of a record whose parsing failed at the offset `stop`."""

    def __init__(self, source: Source, text: str, stop: int) -> None:
        self.source, self.text, self.stop = source, text, stop
        self.findings: list[Finding] = []
        self.words_after_error: list[Move] = []  # the validator reports those that are not actions of the game
        self._open_variations: list[int] = []  # the offset of each "("
        self._has_action = False  # in the innermost variation, or else in the main line
        at: int | None = 0
        while at is not None and len(self.findings) < MAX_FINDINGS:
            at = self._scan_from(at)
        if not self.findings:
            token = next(tokenize(text, stop))
            self._report(stop, _("{word} cannot stand here.", word=quoted(token.text)), len(token.text))

    def _scan_from(self, start: int) -> int | None:
        """Scans up to text that is not a token. Returns the offset after that text, or None at the end."""
        for token in tokenize(self.text, start):
            if token.type == UNKNOWN:
                self._has_action = True  # it may be a mistyped one
                return self._report_unknown(token)
            if token.at >= self.stop and (message := self._why_misplaced(token)):
                self._report(token.at, message, len(token.text))
            if token.type == "OPEN":
                self._open_variations.append(token.at)
                self._has_action = False
            elif token.type == "CLOSE" and self._open_variations:
                self._open_variations.pop()
                self._has_action = True
            elif token.type in WORD_TYPES:
                self._has_action = True
                if token.type == "WORD" and token.at > self.stop and len(self.words_after_error) < MAX_ACTIONS:
                    self.words_after_error.append(Move(token.text, token.at))
        for at in self._open_variations:
            self._report(at, _('This variation is never closed. A ")" is missing.'))
        return None

    def _why_misplaced(self, token: Token) -> str | None:
        match token.type:
            case "CLOSE" if not self._open_variations:
                return _('This ")" closes no variation.')
            case "OPEN" if not self._has_action:
                return _("A variation follows the action that it replaces, but there is no action before this one.")
            case "GLYPH" | "GLYPH_OR_RESULT" if not self._has_action:
                return _("A glyph follows the action that it judges, but there is no action before this one.")
            case "TAG" if token.at == self.stop:
                return _("A tag cannot stand among the actions.")
            case "RESULT" if self._open_variations and compile_pattern(r"\s*+\)").match(
                self.text, token.at + len(token.text)
            ):
                return _("A variation has no result. Put the result in a comment.")
        return None

    def _report_unknown(self, token: Token) -> int | None:
        """Reports text that is not a token, and returns the offset at which the scan can go on."""
        at = token.at
        if token.text in "{｛":
            self._report(at, _('This comment is never closed. A "}" is missing.'))
            return None
        line = self.text[at : at + _LONGEST_EXCERPT].split("\n")[0].rstrip()
        if token.text == "[":
            self._report(at, _('This tag is not complete. A tag is written [Name "value"].'), len(line))
            return at + (line.find("]") + 1 or len(line))
        word = re.split(r"[\s,|(){;\[]", line, maxsplit=1, flags=re.ASCII)[0] or token.text
        self.findings += find_undecodable_byte(self.source, at, at + len(word)) or [
            report_non_action(self.source, at, word)
        ]
        return at + len(word)

    def _report(self, at: int, message: str, width: int = 1) -> None:
        if len(self.findings) < MAX_FINDINGS:
            self.findings.append(self.source.finding("syntax", at, message, width))


def report_non_action(source: Source, at: int, word: str) -> Finding:
    """Returns the finding for a word that is not an action. `add_typo_hint` completes it once the game is known."""
    if is_illegible(word):
        message = _("This action could not be read. Run kifu repair to look for one that fits.")
        return source.finding("syntax", at, message, len(word))
    message = _("{word} is not an action.", word=quoted(source.as_typed(at, word)))
    return source.finding("syntax", at, message, len(word))._replace(unread=word)


def find_undecodable_byte(source: Source, start: int, end: int) -> list[Finding]:
    """Returns a finding for the first byte in this range that could not be decoded, if there is one."""
    if source.text.isascii() or not (found := re.compile("[\udc00-\udcff]").search(source.text, start, end)):
        return []
    message = _(
        "The byte {byte} is not text in this file's encoding. Save the whole file in one encoding, or give --encoding.",
        byte=f"0x{ord(found[0]) - 0xDC00:02X}",
    )
    return [source.finding("syntax", found.start(), message)]


def add_typo_hint(finding: Finding, game: AnyGame | None) -> Finding:
    """Adds advice on how this game's actions are written to a finding of `report_non_action`, and to no other."""
    if finding.unread is None:
        return finding
    message = sentences(finding.message, _find_hint(finding.unread.lower(), game))
    return finding._replace(message=render(message), unread=None)


def _find_hint(word: str, game: AnyGame | None) -> Text:
    for pattern, hint in (*_TYPO_HINTS, *(game.typo_hints() if game else ())):
        if found := re.match(pattern, word):
            return hint.format(found[0], word=found[0]) if isinstance(hint, str) else hint.with_arguments(word=found[0])
    examples = _("Actions look like {examples}.", examples=ListOf(game.examples(), "or")) if game else None
    return sentences(examples, _("A remark goes in {braces}.", braces="{braces}"))
