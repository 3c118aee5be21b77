"""Parses the text of one record, with the prose and comments around it, into a `Record`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, cast

from lark import Tree, UnexpectedToken

from kifu.core.game import AnyGame
from kifu.core.messages import _, quoted
from kifu.notation.findings import MAX_ACTIONS, MAX_DEPTH, TOO_DEEP, TOO_LONG, TOO_MANY_ACTIONS, Finding, Source
from kifu.notation.parse.plain import parse_plain, parse_tags
from kifu.notation.parse.syntax_errors import ErrorScan, add_typo_hint, find_undecodable_byte
from kifu.notation.record import GLYPHS, OTHER_GLYPHS, Line, Mark, Move, Record, Tag
from kifu.notation.split.boundaries import Aside, find_actions, is_fence
from kifu.notation.split.text import RecordText
from kifu.notation.syntax.grammar import UNKNOWN, WORD_TYPES, Token, get_parser, tokenize
from kifu.notation.syntax.normalization import normalize_newlines, normalize_symbols, normalize_text
from kifu.notation.syntax.tags import canonical_tag_name

_GLYPH_NUMBERS = GLYPHS | OTHER_GLYPHS
_JSON_RECORD = r'\{\s*"(?:tags|moves)"\s*:'  # {"moves":
_UNQUOTED_TAG_LINE = r"(?m)^[ \t]*+(?P<tag>\[(?P<name>\w++)[ \t:=][^\[\]\n]++\])"  # [Komi 2]


def parse_text(record_text: RecordText) -> Record:
    """Returns the record. A syntax error becomes a finding, and the record keeps what came before it."""
    source, asides, body, end = record_text.source, record_text.asides, record_text.body, record_text.end
    findings = list(record_text.findings)
    if record_text.too_large:
        at = len(source.normalized) - len(source.normalized.lstrip())
        return Record(source, at, findings=(*findings, source.finding("too-large", at, TOO_LONG)), too_large=True)
    if not (asides or findings) and (plain := parse_plain(source, body, end)):
        return plain
    builder = _Builder(source.text)
    builder.comments += [
        text for aside in asides if aside.start < body for text in _read_aside(source, aside, findings)
    ]
    text = " " * body + source.normalized[body:end]  # padded, so that its offsets are those of the source
    if finding := _check_limits(source, text):
        return Record(source, body, main=builder.line(), findings=(*findings, finding))
    try:
        builder.add_tree(get_parser().parse(text))
    except UnexpectedToken as error:
        stop = len(text) if error.token.type == "$END" else cast(Token, error.token).at
        scan = ErrorScan(source, text, stop)
        findings += scan.findings
        builder.words_after_error = tuple(scan.words_after_error)
        depth = sum(map(_depth_change, tokenize(text[:stop])))
        builder.add_tree(get_parser().parse(text[:stop] + "\n" + ")" * depth))
    else:
        findings += find_undecodable_byte(source, body, end)
    after = [text for aside in asides if aside.start >= end for text in _read_aside(source, aside, findings)]
    return Record(
        source,
        body,
        tuple(builder.tags),
        builder.line(),
        builder.closing,
        (*builder.closing_comments, *after),
        tuple(findings),
        is_game=record_text.is_game,
    )


def parse_actions(text: str, game: AnyGame | None = None) -> Record:
    """Parses actions that were typed on a command line or at a prompt. There is no prose there, and no tag belongs."""
    source = Source(text, normalize_symbols(text))
    record = parse_text(RecordText(source, 0, (), 0, len(text)))
    findings = [add_typo_hint(finding, game) for finding in record.findings]
    if record.tags:
        findings.insert(0, source.finding("syntax", record.tags[0].at, _("Only actions belong here, not tags.")))
    return record._replace(findings=tuple(findings))


def _depth_change(token: Token) -> int:
    return (token.type == "OPEN") - (token.type == "CLOSE")


def _check_limits(source: Source, text: str) -> Finding | None:
    """Returns a finding if the record has too many actions, or variations that nest too deep."""
    if len(text) < 2 * MAX_ACTIONS and text.count("(") <= MAX_DEPTH:
        return None
    actions = depth = 0
    for token in tokenize(text):
        if token.type == UNKNOWN:  # the parser goes no further
            break
        actions += token.type in WORD_TYPES
        depth += _depth_change(token)
        if actions > MAX_ACTIONS or depth > MAX_DEPTH:
            message = TOO_DEEP if depth > MAX_DEPTH else TOO_MANY_ACTIONS
            return source.finding("too-large", token.at, message, len(token.text))
    return None


def _read_aside(source: Source, aside: Aside, findings: list[Finding]) -> list[str]:
    """Returns the comments that keep an aside in the record, and adds any warnings about it to `findings`."""
    text = source.text[aside.start : aside.end]
    if not text.isascii():
        text = re.sub("[\ud800-\udfff]", "\ufffd", text)  # bytes that could not be decoded
    if not aside.is_prose:
        if re.match(_JSON_RECORD, text):
            message = _("This looks like JSON Lines, but among other text it is a comment. Give it a file of its own.")
            findings.append(source.finding("stray-actions", aside.start, message, len(text)))
        return [_strip_comment(text)]
    lines = [line.replace("\ufeff", "").strip() for line in normalize_newlines(text).split("\n")]
    lines = [line for line in lines if line and not is_fence(normalize_text(line))]
    if lines:
        message = _("{text} is not part of any record. Put it in braces to make it a comment.", text=quoted(lines[0]))
        at = aside.start + max(0, text.find(lines[0]))
        findings.append(source.finding("stray-text", at, message, len(lines[0])))
        findings += _find_notation_in_prose(source, aside)
    return lines


def _find_notation_in_prose(source: Source, aside: Aside) -> Iterator[Finding]:
    """Yields warnings about actions and a tag that were read as prose, although they may have been meant to count."""
    prose = source.normalized[aside.start : aside.end]
    if actions := find_actions(prose):
        message = _("These look like actions, but are read as prose. Start a game on a new line, or after its tags.")
        yield source.finding("stray-actions", aside.start + actions.start(), message, len(actions[0]))
    for found in re.finditer(_UNQUOTED_TAG_LINE, prose):
        if name := canonical_tag_name(found["name"]):
            message = _(
                '{text} has no effect. A tag is written [{name} "value"].', text=quoted(found["tag"]), name=name
            )
            yield source.finding("misspelt-tag", aside.start + found.start("tag"), message, len(found["tag"]))
            return


def _strip_comment(comment: str) -> str:
    """Returns a comment's text without its delimiters."""
    return normalize_newlines(comment[1:] if comment[0] in ";；%％" else comment[1:-1]).strip()


class _Builder:
    """Collects the parts of a record, or of one variation, from its parse tree.

    The tokens hold normalised text, so comments and tag values are taken from the original text at the same offsets.
    """

    def __init__(self, original: str) -> None:
        self.original = original
        self.tags: list[Tag] = []
        self.comments: list[str] = []
        self.moves: list[Move] = []
        self.final_marks: tuple[Mark, ...] = ()
        self.words_after_error: tuple[Move, ...] = ()
        self.closing: Mark | None = None
        self.closing_comments: list[str] = []

    def line(self) -> Line:
        return Line(tuple(self.moves), tuple(self.comments), self.final_marks, self.words_after_error)

    def add_tree(self, tree: Tree[Any]) -> None:
        for child in tree.children:
            if isinstance(child, Tree):
                self._add_moves(child)
            elif child.type == "TAG":
                self.tags.append(self._read_tag(child))
            elif child.type in ("RESULT", "GLYPH_OR_RESULT", "WORD_OR_RESULT"):
                self.closing = Mark(child.text, child.at)
            elif child.type == "COMMENT":
                (self.closing_comments if self.closing else self.comments).append(self._read_comment(child))

    def _read_tag(self, token: Token) -> Tag:
        """Returns the tag. Its name keeps any colon or equals sign that follows it, for the validator to judge."""
        text, at = token.text, token.at
        if standard := parse_tags(self.original, at, at + len(text))[0]:
            return standard[0]
        original = self.original[at : at + len(text)]
        quote = re.search('["“”„＂]', text)
        if not quote:  # [Game: Igel]
            name = re.split("[:=]", text, maxsplit=1)[0]
            return Tag(name[1:].strip() + ":", original[len(name) + 1 : -1].strip(), at, len(text))
        name, *colon = re.split("[ \t]+", text[1 : quote.start()].strip(" \t"))
        if not name.isascii():
            name = original[text.index(name) :][: len(name)]
        closing_quote = len(text[:-1].rstrip(" \t")) - 1
        value = re.sub(r'\\(["\\])', r"\1", original[quote.end() : closing_quote])
        return Tag(name + "".join(colon), value, at, len(text))

    def _read_comment(self, token: Token) -> str:
        return _strip_comment(self.original[token.at : token.at + len(token.text)])

    def _add_moves(self, tree: Tree[Any]) -> None:
        moves = self.moves
        marks: list[Mark] = []  # the round numbers and bars since the last move
        # Each move's annotations, by its index. Adding them to the move one by one would take quadratic time.
        glyphs: defaultdict[int, list[int]] = defaultdict(list)
        comments: defaultdict[int, list[str]] = defaultdict(list)
        variations: defaultdict[int, list[Line]] = defaultdict(list)
        for child in tree.children:
            if isinstance(child, Tree):
                variation = _Builder(self.original)
                variation.add_tree(child)
                variations[len(moves) - 1].append(variation.line())
            elif child.type in WORD_TYPES:
                word, at = child.text, child.at
                if "." in word and child.type == "ACTION":  # the token includes a round number, as in "12. K@e1"
                    number, _dot, rest = word.partition(".")
                    marks.append(Mark(number + ".", at))
                    word = rest.lstrip()
                    at += len(child.text) - len(word)
                moves.append(Move(word, at, tuple(marks)))
                marks.clear()
            elif child.type in ("GLYPH", "GLYPH_OR_RESULT"):
                glyphs[len(moves) - 1].append(_GLYPH_NUMBERS.get(child.text) or int(child.text.removeprefix("$")))
            elif child.type == "COMMENT":
                (comments[len(moves) - 1] if moves else self.comments).append(self._read_comment(child))
            else:
                marks.append(Mark(child.text, child.at))
        for index in {*glyphs, *comments, *variations}:
            moves[index] = moves[index]._replace(
                glyphs=tuple(glyphs[index]), comments=tuple(comments[index]), variations=tuple(variations[index])
            )
        self.final_marks = tuple(marks)
