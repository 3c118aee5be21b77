"""One record's text to a written record, through the grammar."""

import re
from collections.abc import Iterator
from typing import Any, cast

from lark import Tree, UnexpectedToken

from kifu.core.game import AnyGame
from kifu.core.messages import quoted
from kifu.notation import findings as limits
from kifu.notation.findings import Finding, Source
from kifu.notation.parse.syntax_errors import BrokenLine, ErrorScan, open_variations, undecodable, with_hint
from kifu.notation.record import GLYPHS, OTHER_GLYPHS, Line, Mark, Move, Record, Tag
from kifu.notation.split.boundaries import Aside, Extent, find_actions, is_fence
from kifu.notation.split.text import RecordText
from kifu.notation.syntax.grammar import WORDS, Lexeme, lexemes, parser
from kifu.notation.syntax.normalization import normalize_symbols, normalize_text, with_lf
from kifu.notation.syntax.tags import canonical_tag_name

_GLYPH_NUMBERS = GLYPHS | OTHER_GLYPHS
_LONGEST_ENDING = 20  # characters after the last tag, in a record that has only a result


def parse_text(record_text: RecordText) -> Record:
    """Never raises: what cannot be read becomes a finding, and the record keeps what came before it."""
    source = record_text.source
    record = Record(source, record_text.body)
    record.findings += record_text.findings
    if record_text.too_large:
        record.at = len(source.folded) - len(source.folded.lstrip())
        record.findings.append(source.finding("too-large", record.at, limits.TOO_LONG))
        return record
    record.is_game = record_text.is_game
    record.main.comments = [
        text for aside in record_text.asides if aside.start < record_text.body for text in _aside(record, aside)
    ]
    # Padding keeps the offsets those of the source.
    text = " " * record_text.body + source.folded[record_text.body : record_text.end]
    if not _within_limits(record, text):
        return record
    try:
        tree = _bare_result(text) or parser().parse(text)
    except UnexpectedToken as error:
        stop = cast(Any, error.token).at if error.token.type != "$END" else len(text)
        scan = ErrorScan(source, text, stop)
        record.findings += scan.findings
        record.main = BrokenLine(record.main, scan.later_words)
        tree = parser().parse(text[:stop] + "\n" + ")" * len(open_variations(text[:stop])))
    else:
        record.findings += undecodable(source, record_text.body, record_text.end)
    _Builder(record).build(tree)
    record.closing_comments += [
        text for aside in record_text.asides if aside.start >= record_text.end for text in _aside(record, aside)
    ]
    return record


def _bare_result(text: str) -> Tree[Any] | None:
    """Tags and a result have nothing to nest, and a large event has tens of thousands of such records."""
    if "]" not in text[-_LONGEST_ENDING:]:
        return None
    words = list(lexemes(text))
    is_bare = words and words[-1].type == "RESULT" and all(word.type == "TAG" for word in words[:-1])
    return Tree("record", list(words)) if is_bare else None


def _aside(record: Record, aside: Aside) -> list[str]:
    text = record.source.text[aside.start : aside.end]
    if not text.isascii():
        text = re.sub("[\ud800-\udfff]", "\ufffd", text)
    if not aside.is_prose:
        if re.match(r'\{\s*"(?:tags|moves)"\s*:', text):
            message = "this looks like JSON Lines, but among other text it is a comment; give it a file of its own"
            record.findings.append(record.source.finding("stray-actions", aside.start, message, len(text)))
        return [_comment_text(text)]
    lines = [stripped for line in with_lf(text).split("\n") if (stripped := line.replace("\ufeff", "").strip())]
    lines = [line for line in lines if not is_fence(normalize_text(line))]
    if lines:
        message = f"{quoted(lines[0])} is not part of any record; put it in braces to make it a comment"
        at = aside.start + max(0, text.find(lines[0]))
        record.findings.append(record.source.finding("stray-text", at, message, len(lines[0])))
        record.findings += _lost_in_prose(record.source, aside)
    return lines


def _lost_in_prose(source: Source, aside: Aside) -> Iterator[Finding]:
    """What its author may have meant to count."""
    prose = source.folded[aside.start : aside.end]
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


def _within_limits(record: Record, text: str) -> bool:
    if len(text) < 2 * limits.MAX_ACTIONS and text.count("(") <= limits.MAX_DEPTH:
        return True
    actions = depth = 0
    for word in lexemes(text):
        actions += word.type in WORDS
        depth += (word.type == "OPEN") - (word.type == "CLOSE")
        if word.type == "UNKNOWN":
            break
        if actions > limits.MAX_ACTIONS or depth > limits.MAX_DEPTH:
            message = limits.TOO_DEEP if depth > limits.MAX_DEPTH else limits.TOO_MANY_ACTIONS
            record.findings.append(record.source.finding("too-large", word.at, message, len(word.text)))
            return False
    return True


class _Builder:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.original = record.source.text

    def build(self, tree: Tree[Any]) -> None:
        record = self.record
        for child in tree.children:
            if isinstance(child, Tree):
                self._add_moves(record.main, child)
            elif child.type == "TAG":
                record.tags.append(self._tag(child))
            elif child.type in ("RESULT", "GLYPH_OR_RESULT", "WORD_OR_RESULT"):
                record.closing = Mark(child.text, child.at)
            else:
                (record.closing_comments if record.closing else record.main.comments).append(self._comment(child))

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

    def _add_moves(self, line: Line, tree: Tree[Any]) -> None:
        moves = line.moves
        marks: list[Mark] = []
        for child in tree.children:
            if isinstance(child, Tree):
                moves[-1].variations.append(self._variation(child))
                continue
            kind = child.type
            if kind in WORDS:
                word, at = child.text, child.at
                if kind == "ACTION" and "." in word:
                    number, _, rest = word.partition(".")
                    marks.append(Mark(number + ".", at))
                    word = rest.lstrip()
                    at += len(child.text) - len(word)
                moves.append(Move(word, at, marks))
                marks = []
            elif kind in ("GLYPH", "GLYPH_OR_RESULT"):
                moves[-1].glyphs.append(_GLYPH_NUMBERS.get(child.text) or int(child.text[1:]))
            elif kind != "COMMENT":
                marks.append(Mark(child.text, child.at))
            elif moves:
                moves[-1].comments.append(self._comment(child))
            else:
                line.comments.append(self._comment(child))
        line.marks = marks

    def _variation(self, tree: Tree[Any]) -> Line:
        line = Line()
        for child in tree.children:
            if isinstance(child, Tree):
                self._add_moves(line, child)
            elif child.type == "COMMENT":
                line.comments.append(self._comment(child))
        return line


def parse_actions(text: str, game: AnyGame | None = None) -> Record:
    """Actions typed on a command line or at a prompt, where nothing is prose and no tag belongs."""
    source = Source(text, normalize_symbols(text))
    record = parse_text(RecordText(source, 0, Extent([], 0, len(text))))
    if record.tags:
        record.findings.insert(0, source.finding("syntax", record.tags[0].at, "only actions belong here, not tags"))
    record.findings = [with_hint(finding, game) for finding in record.findings]
    return record
