"""One record's text to a written record, through the grammar."""

import re
from typing import Any, cast

from lark import Tree, UnexpectedToken

from kifu.core.words import quoted
from kifu.notation import limits
from kifu.notation.boundaries import Aside, Extent
from kifu.notation.findings import Source
from kifu.notation.folding import fold, with_lf
from kifu.notation.grammar import Lexeme, lexemes, parser
from kifu.notation.record import GLYPHS, Line, Move, Record, Tag, Word
from kifu.notation.splitting import Piece
from kifu.notation.syntax_errors import explain, open_variations, undecodable

_OPENING_QUOTE = re.compile('["“”„＂]')


def parse_piece(piece: Piece) -> Record:
    """Never raises: what cannot be read becomes a finding, and the record keeps what came before it."""
    source = piece.source
    record = Record(source, piece.body)
    record.findings += piece.findings
    if piece.too_large:
        record.at = len(source.folded) - len(source.folded.lstrip())
        record.findings.append(source.finding("too-large", record.at, limits.TOO_LONG))
        return record
    record.is_game = piece.is_game
    record.main.comments = [
        text for aside in piece.asides if aside.start < piece.body for text in _aside(record, aside)
    ]
    # Padding keeps the offsets those of the source.
    text = " " * piece.body + source.folded[piece.body : piece.end]
    if not _within_limits(record, text):
        return record
    try:
        tree = parser().parse(text)
    except UnexpectedToken as error:
        stop = cast(Any, error.token).at if error.token.type != "$END" else len(text)
        record.findings.append(explain(source, text, stop))
        tree = parser().parse(text[:stop] + "\n" + ")" * len(open_variations(text[:stop])))
    else:
        record.findings += undecodable(source, piece.body, piece.end)
    _Builder(record).build(tree)
    record.closing_comments += [
        text for aside in piece.asides if aside.start >= piece.end for text in _aside(record, aside)
    ]
    return record


def _aside(record: Record, aside: Aside) -> list[str]:
    text = record.source.text[aside.start : aside.end]
    if not text.isascii():
        text = re.sub("[\ud800-\udfff]", "\ufffd", text)
    if not aside.is_prose:
        return [_comment_text(text)]
    lines = [stripped for line in with_lf(text).split("\n") if (stripped := line.replace("\ufeff", "").strip())]
    first = lines[0] if lines else text
    message = f"{quoted(first)} is not part of any record; put it in braces to make it a comment"
    record.findings.append(record.source.finding("stray-text", aside.start, message, len(first)))
    return lines


def _comment_text(written: str) -> str:
    return with_lf(written[1:] if written[0] in ";；" else written[1:-1]).strip()


def _within_limits(record: Record, text: str) -> bool:
    if len(text) < 2 * limits.MAX_ACTIONS and text.count("(") <= limits.MAX_DEPTH:
        return True
    actions = depth = 0
    for word in lexemes(text):
        actions += word.type == "ACTION"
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
            elif child.type == "RESULT":
                record.closing = Word(child.text, child.at)
            else:
                (record.closing_comments if record.closing else record.main.comments).append(self._comment(child))

    def _tag(self, word: Lexeme) -> Tag:
        text, at = word.text, word.at
        name, usual, value = text[1:-2].partition(' "')
        if usual and text[-2] == '"' and name.isalnum() and "\\" not in value and self.original.startswith(text, at):
            return Tag(name, value, at, len(text))
        quote = cast(re.Match[str], _OPENING_QUOTE.search(text)).start()
        name = text[1:quote].strip(" \t")
        if not name.isascii():
            name = self.original[at + text.index(name) :][: len(name)]
        value = self.original[at + quote + 1 : at + len(text[:-1].rstrip(" \t")) - 1]
        if "\\" in value:
            value = re.sub(r'\\(["\\])', r"\1", value)
        return Tag(name, value, at, len(text))

    def _comment(self, word: Lexeme) -> str:
        return _comment_text(self.original[word.at : word.at + len(word.text)])

    def _add_moves(self, line: Line, tree: Tree[Any]) -> None:
        moves = line.moves
        marks: list[Word] = []
        for child in tree.children:
            if child.__class__ is not Lexeme:
                moves[-1].variations = _plus(moves[-1].variations, self._variation(child))
                continue
            kind = child.type
            if kind == "ACTION":
                word, at = child.text, child.at
                if "." in word:
                    number, _, rest = word.partition(".")
                    marks.append(tuple.__new__(Word, (number + ".", at)))  # Word(...), at half the cost
                    at += len(word) - len(word := rest.lstrip())
                moves.append(Move(word, at, marks or ()))
                if marks:
                    marks = []
            elif kind == "GLYPH":
                moves[-1].glyphs = _plus(moves[-1].glyphs, GLYPHS.get(child.text) or int(child.text[1:]))
            elif kind != "COMMENT":
                marks.append(Word(child.text, child.at))
            elif moves:
                moves[-1].comments = _plus(moves[-1].comments, self._comment(child))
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


def _plus(items: Any, item: object) -> Any:
    """Most moves have no notes, so a list is made only for the first."""
    items = items or []
    items.append(item)
    return items


def parse_actions(text: str) -> Record:
    """Actions typed on a command line or at a prompt, where nothing is prose and no tag belongs."""
    source = Source(text, fold(text))
    record = parse_piece(Piece(source, 0, Extent([], 0, len(text))))
    if record.tags:
        record.findings.insert(0, source.finding("syntax", record.tags[0].at, "only actions belong here, not tags"))
    return record
