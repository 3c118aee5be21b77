"""One record's text to a written record, through the grammar."""

import re
from collections.abc import Iterator
from typing import Any, cast

from lark import Tree, UnexpectedToken

from kifu.core.game import AnyGame
from kifu.core.messages import quoted
from kifu.notation import findings as limits
from kifu.notation.findings import Finding, Source
from kifu.notation.parse.syntax_errors import ErrorScan, open_variations, undecodable, with_hint
from kifu.notation.record import GLYPHS, OTHER_GLYPHS, Line, Mark, Move, Record, Tag
from kifu.notation.split.boundaries import Aside, find_actions, is_fence
from kifu.notation.split.text import RecordText
from kifu.notation.syntax.grammar import WORDS, Lexeme, lexemes, parser
from kifu.notation.syntax.normalization import normalize_symbols, normalize_text, with_lf
from kifu.notation.syntax.tags import canonical_tag_name

_GLYPH_NUMBERS = GLYPHS | OTHER_GLYPHS
_LONGEST_ENDING = 20  # characters after the last tag, in a record that has only a result


def parse_text(record_text: RecordText) -> Record:
    """Never raises: what cannot be read becomes a finding, and the record keeps what came before it."""
    source, asides, body, end = record_text.source, record_text.asides, record_text.body, record_text.end
    findings = list(record_text.findings)
    if record_text.too_large:
        at = len(source.normalized) - len(source.normalized.lstrip())
        return Record(
            source, at, findings=(*findings, source.finding("too-large", at, limits.TOO_LONG)), too_large=True
        )
    builder = _Builder(source.text)
    builder.comments += [text for aside in asides if aside.start < body for text in _aside(source, aside, findings)]
    # Padding keeps the offsets those of the source.
    text = " " * body + source.normalized[body:end]
    if finding := _exceeded_limit(source, text):
        return Record(source, body, main=Line((), tuple(builder.comments)), findings=(*findings, finding))
    words_after_error: tuple[Move, ...] = ()
    try:
        tree = _bare_result(text) or parser().parse(text)
    except UnexpectedToken as error:
        stop = cast(Any, error.token).at if error.token.type != "$END" else len(text)
        scan = ErrorScan(source, text, stop)
        findings += scan.findings
        words_after_error = tuple(scan.later_words)
        tree = parser().parse(text[:stop] + "\n" + ")" * len(open_variations(text[:stop])))
    else:
        findings += undecodable(source, body, end)
    builder.build(tree)
    after = [text for aside in asides if aside.start >= end for text in _aside(source, aside, findings)]
    return Record(
        source,
        body,
        tuple(builder.tags),
        Line(tuple(builder.moves), tuple(builder.comments), builder.marks, words_after_error),
        builder.closing,
        (*builder.closing_comments, *after),
        tuple(findings),
        is_game=record_text.is_game,
    )


def _bare_result(text: str) -> Tree[Any] | None:
    """Tags and a result have nothing to nest, and a large event has tens of thousands of such records."""
    if "]" not in text[-_LONGEST_ENDING:]:
        return None
    words = list(lexemes(text))
    is_bare = words and words[-1].type == "RESULT" and all(word.type == "TAG" for word in words[:-1])
    return Tree("record", list(words)) if is_bare else None


def _aside(source: Source, aside: Aside, findings: list[Finding]) -> list[str]:
    text = source.text[aside.start : aside.end]
    if not text.isascii():
        text = re.sub("[\ud800-\udfff]", "\ufffd", text)
    if not aside.is_prose:
        if re.match(r'\{\s*"(?:tags|moves)"\s*:', text):
            message = "this looks like JSON Lines, but among other text it is a comment; give it a file of its own"
            findings.append(source.finding("stray-actions", aside.start, message, len(text)))
        return [_comment_text(text)]
    lines = [stripped for line in with_lf(text).split("\n") if (stripped := line.replace("\ufeff", "").strip())]
    lines = [line for line in lines if not is_fence(normalize_text(line))]
    if lines:
        message = f"{quoted(lines[0])} is not part of any record; put it in braces to make it a comment"
        at = aside.start + max(0, text.find(lines[0]))
        findings.append(source.finding("stray-text", at, message, len(lines[0])))
        findings += _lost_in_prose(source, aside)
    return lines


def _lost_in_prose(source: Source, aside: Aside) -> Iterator[Finding]:
    """What its author may have meant to count."""
    prose = source.normalized[aside.start : aside.end]
    if actions := find_actions(prose):
        message = "these look like actions, but are read as prose; a game starts its own line, or follows its tags"
        yield source.finding("stray-actions", aside.start + actions.start(), message, len(actions[0]))
    for tag in re.finditer(r"(?m)^[ \t]*+(\[(\w++)[ \t:=][^\[\]\n]++\])", prose):
        if name := canonical_tag_name(tag[2]):
            message = f'{quoted(tag[1])} has no effect; a tag is written [{name} "value"]'
            yield source.finding("misspelt-tag", aside.start + tag.start(1), message, len(tag[1]))
            return


def _comment_text(written: str) -> str:
    return with_lf(written[1:] if written[0] in ";；%％" else written[1:-1]).strip()


def _exceeded_limit(source: Source, text: str) -> Finding | None:
    if len(text) < 2 * limits.MAX_ACTIONS and text.count("(") <= limits.MAX_DEPTH:
        return None
    actions = depth = 0
    for word in lexemes(text):
        actions += word.type in WORDS
        depth += (word.type == "OPEN") - (word.type == "CLOSE")
        if word.type == "UNKNOWN":
            break
        if actions > limits.MAX_ACTIONS or depth > limits.MAX_DEPTH:
            message = limits.TOO_DEEP if depth > limits.MAX_DEPTH else limits.TOO_MANY_ACTIONS
            return source.finding("too-large", word.at, message, len(word.text))
    return None


class _Builder:
    """Collects the parts of a record, or of one variation, from its parse tree."""

    def __init__(self, original: str) -> None:
        self.original = original
        self.tags: list[Tag] = []
        self.comments: list[str] = []
        self.moves: list[Move] = []
        self.marks: tuple[Mark, ...] = ()
        self.closing: Mark | None = None
        self.closing_comments: list[str] = []

    def build(self, tree: Tree[Any]) -> None:
        for child in tree.children:
            if isinstance(child, Tree):
                self._add_moves(child)
            elif child.type == "TAG":
                self.tags.append(self._tag(child))
            elif child.type in ("RESULT", "GLYPH_OR_RESULT", "WORD_OR_RESULT"):
                self.closing = Mark(child.text, child.at)
            elif child.type == "COMMENT":
                (self.closing_comments if self.closing else self.comments).append(self._comment(child))

    def _tag(self, word: Lexeme) -> Tag:
        text, at = word.text, word.at
        name, usual, value = text[1:-2].partition(' "')
        if usual and text[-2] == '"' and name.isalnum() and "\\" not in value and self.original.startswith(text, at):
            return Tag(name, value, at, len(text))
        opening = re.search('["“”„＂]', text)
        if not opening:
            name = re.split("[:=]", text, maxsplit=1)[0]
            value = self.original[at + len(name) + 1 : at + len(text) - 1]
            return Tag(name[1:].strip() + ":", value.strip(), at, len(text))
        quote = opening.start()
        name, *colon = re.split("[ \t]+", text[1:quote].strip(" \t"))
        if not name.isascii():
            name = self.original[at + text.index(name) :][: len(name)]
        name += "".join(colon)
        value = self.original[at + quote + 1 : at + len(text[:-1].rstrip(" \t")) - 1]
        if "\\" in value:
            value = re.sub(r'\\(["\\])', r"\1", value)
        return Tag(name, value, at, len(text))

    def _comment(self, word: Lexeme) -> str:
        return _comment_text(self.original[word.at : word.at + len(word.text)])

    def _add_moves(self, tree: Tree[Any]) -> None:
        moves = self.moves
        marks: tuple[Mark, ...] = ()
        for child in tree.children:
            if isinstance(child, Tree):
                moves[-1] = moves[-1]._replace(variations=(*moves[-1].variations, self._variation(child)))
                continue
            kind = child.type
            if kind in WORDS:
                word, at = child.text, child.at
                if kind == "ACTION" and "." in word:
                    number, _dot, rest = word.partition(".")
                    marks += (Mark(number + ".", at),)
                    word = rest.lstrip()
                    at += len(child.text) - len(word)
                moves.append(Move(word, at, marks))
                marks = ()
            elif kind in ("GLYPH", "GLYPH_OR_RESULT"):
                glyph = _GLYPH_NUMBERS.get(child.text) or int(child.text[1:])
                moves[-1] = moves[-1]._replace(glyphs=(*moves[-1].glyphs, glyph))
            elif kind != "COMMENT":
                marks += (Mark(child.text, child.at),)
            elif moves:
                moves[-1] = moves[-1].with_comments(self._comment(child))
            else:
                self.comments.append(self._comment(child))
        self.marks = marks

    def _variation(self, tree: Tree[Any]) -> Line:
        builder = _Builder(self.original)
        builder.build(tree)
        return Line(tuple(builder.moves), tuple(builder.comments), builder.marks)


def parse_actions(text: str, game: AnyGame | None = None) -> Record:
    """Actions typed on a command line or at a prompt, where nothing is prose and no tag belongs."""
    source = Source(text, normalize_symbols(text))
    record = parse_text(RecordText(source, 0, (), 0, len(text)))
    findings = [with_hint(finding, game) for finding in record.findings]
    if record.tags:
        findings.insert(0, source.finding("syntax", record.tags[0].at, "only actions belong here, not tags"))
    return record._replace(findings=tuple(findings))
