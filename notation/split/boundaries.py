"""Finds where each record in a text begins and ends.

A record begins with a tag, or with text that reads as moves. Anything else between records is a comment or prose. A
record ends after its result, or where the next one's tags begin. A Game tag begins a record even inside a comment, so
a record that was cut short spoils only itself.

The patterns work on normalised text. <NAME> stands for a terminal of kifu.lark, and U+FE0F for any invisible mark.
"""

import re
from typing import NamedTuple

from kifu.notation.syntax.grammar import compile_pattern, tokenize
from kifu.notation.syntax.names import without_piece_names
from kifu.notation.syntax.normalization import INVISIBLE
from kifu.notation.syntax.tags import TAG_NAMES

_VISIBLE = r"[^\s,\ufe0f]"  # the grammar treats a comma as a space
_VISIBLE_OR_NEWLINE = r"[^ \t,\ufe0f]"
_FENCE = r"(?:`{3,}+|~{3,}+)"  # Markdown's ``` or ~~~
_FENCE_LINE = rf"{_FENCE}[ \t]*+(?:kifu|pgn|text|txt)?"  # ```pgn

# Patterns for tags.
_QUOTES = '"“”„＂'
_BRACKET = r"\[[ \t]*+"
_GAME_TAG_START = rf"{_BRACKET}(?:game|variant)[ \t]*+[{_QUOTES}]"  # [Game "
_GAME_TAG = rf"(?={_GAME_TAG_START})<TAG>"  # [Game "Igel"]
_QUOTED_TAG = rf"(?=\[[^{_QUOTES}\[\]\n]*+[{_QUOTES}])<TAG>"  # [Site "Kyoto"], but not [Site: Kyoto]
_TAG_LINE = rf"{_QUOTED_TAG}[ \t]*+(?:[\n\[]|\Z)"  # a tag that is followed by nothing but another tag
_BROKEN_TAG = r"\[+(?=\[)|\[[^\[\n]*+"  # [Site "Kyo
# The next tag of a header. The group `game` is its name if that is Game or Variant.
_GAME_TAG_NAME = rf"(?:game|variant)(?:[ \t]*+[:=]|(?![^ \t{_QUOTES}]))"
_NEXT_TAG = rf"[\s\ufe0f]*+(?={_BRACKET}(?P<game>{_GAME_TAG_NAME})?)(?P<tag><TAG>)"
# The start of a tag, whole or broken. Brackets around plain words, as in [draft], are prose.
_TAG_START = (
    rf"\[(?![^{_QUOTES}\[\]\n]*+\])"  # a quote follows, or no closing bracket: [Site "Kyoto"] or [Site
    rf"|{_BRACKET}(?:game|variant|white|black|result|event|player[0-9])\b"  # [White Mira]
    rf"|{_BRACKET}(?:{'|'.join(TAG_NAMES)})[ \t]*+[:=][^\[\]\n]*+\](?=\s*+(?:\[|1[. \t]))"  # [Komi: 2] 1. K@e1
)
# In the middle of other text, a header starts with a tag that begins or ends a line, or with a Game tag anywhere.
_HEADER_START = rf"(?m:^)[ \t]*+(?:{_TAG_START})|{_GAME_TAG}|{_QUOTED_TAG}(?=[ \t]*+\n)"

# Patterns for the end of a record.
_FORFEIT = r"[\s,\ufe0f]*+(?:<GLYPH_OR_RESULT>|<WORD_OR_RESULT>)"  # +/- or 0-0, which are results only before any move
_POSSIBLE_END = (
    r"(?=[{｛;\[*%`~]|f-|[0-9½⅓¼⅕⅙+=-](?<![\w@].)(?![0-9]?\.\s))"  # only for speed: skips squares and round numbers
    r"(?:[{｛;\[]|(?<=\n)%"  # a comment or a tag opens
    rf"|(?<=\s)(?P<fence>{_FENCE}[a-z]*+)"
    r"|(?P<result>(?:(?=\*)|(?<![\w/=:$-]))<RESULT>)(?![ \t]*+\)))"  # 1-0, but not in a1-0 or at the end of a variation
)
# Only for speed: a run of placements, steps, rolls, round numbers and bars has no possible end in it.
_USUAL_MOVES = r"(?:\s*+(?:[kqrbnp]?@[a-h][1-8]|[0-9]++[.:]|[a-l][1-6]-[a-l][1-6]|\|)(?=\s))*+"
_BRACE_OR_BRACKET = r"[{}｛｝\[\n](?:(?<!\n)|(?P<line_start>[ \t]*+\[))"  # a search is quickest if a set comes first
_NEWLINE_OR_BRACKET = r"[\n\[]"

# Patterns that tell moves from prose.
_POSSIBLE_PROSE_END = (
    rf"(?P<header>{_HEADER_START})"
    r"|\{[^{}\[]*+\}"  # a comment is skipped, since the moves that it quotes are not a game
    r"|(?:(?m:^)[ \t\ufe0f]*+(?=1[. \t]|<ACTION>)"  # a line that begins with round 1 or an action
    r"|(?<=[:}`>])[ \t]*+(?=1\.))(?P<moves>.)"  # Game one: 1. K@e1
)
# K@e1, ♔e1 or 1. Ke1. Unlike the actions A4 and 10:, these never begin a title.
_UNMISTAKABLE_ACTION = r"(?:[0-9]++\.?[ \t]*+)?(?:[kqrbnp]?@[a-z][0-9]|[♔-♟]|[kqrbn][a-h][1-8]\b)"
_DATE = r"[0-9]+\.[0-9]+[./]"  # 3.5.2026
_FIRST_ROUND = r"1(?:\.|[ \t])|(?![0-9-])"  # round 1, or no number at all
_THREE_ACTIONS = r"(?<![\w@.])(?:<ACTION>[\s|!?]{1,9}+(?:[0-9]{1,3}\s)?){2}<ACTION>"  # K@e1 K@d8 2. Q@e4
_ANY_WORD = (
    r"(?P<action><ACTION>)|(?P<result><RESULT>|<WORD_OR_RESULT>)|(?P<tag><TAG>)"
    r"|<COMMENT>|[{｛](?s:.*)|<NUMBER>|<GLYPH>|<GLYPH_OR_RESULT>|\?{3,}+|[|()]"  # notation that proves nothing
    rf"|(?P<prose>{_VISIBLE}++)"
)
_SAMPLE_LENGTH = 200  # characters


class Aside(NamedTuple):
    """A comment or a piece of prose between records."""

    start: int
    end: int
    is_prose: bool


class Extent(NamedTuple):
    """The asides before a record, and the offsets of its body. The body is empty if the file has no more records."""

    asides: list[Aside]
    body: int
    end: int


class NeedMoreText(Exception):
    """The text so far does not show where the record ends."""


class Boundaries:
    """Finds records in a text. Unless the text is `final`, more may follow, and any method may raise NeedMoreText."""

    def __init__(self, text: str, *, final: bool) -> None:
        self.text = text
        self.final = final

    def next_record(self, at: int) -> Extent:
        """Returns the extent of the first record from this offset on."""
        text = self.text
        asides: list[Aside] = []
        while visible := compile_pattern(_VISIBLE).search(text, at):
            start = visible.start()
            if text[start] in "{｛;%":
                at, is_closed = self._comment_end(start)
                if not is_closed and text[start] in "{｛":
                    return Extent(asides, start, at)  # the parser will report the open brace
                asides.append(Aside(start, at, is_prose=False))
            elif text.startswith('[Game "', start) or self._match(_TAG_START, start) or starts_moves(text, start):
                return Extent(asides, start, self._body_end(start))
            else:
                at = self._prose_end(start)
                asides.append(Aside(start, at, is_prose=True))
        return Extent(asides, self._text_end(), self._text_end())

    def _match(self, pattern: str, at: int) -> re.Match[str] | None:
        return compile_pattern(pattern).match(self.text, at)

    def _text_end(self) -> int:
        if not self.final:
            raise NeedMoreText
        return len(self.text)

    def _prose_end(self, start: int) -> int:
        for found in compile_pattern(_POSSIBLE_PROSE_END).finditer(self.text, start + 1):
            if found["header"] or (found["moves"] and _starts_moves_in_prose(self.text, found.start("moves"))):
                return found.start()
        return self._text_end()

    def _body_end(self, start: int) -> int:
        text, at, next_tag = self.text, start, compile_pattern(_NEXT_TAG)
        in_header = True
        game_tags: set[str] = set()  # a header may have both Game and Variant, but a repeated one starts a new record
        damage_end: int | None = None  # the end of the last thing in the header that is not a tag
        while True:
            while in_header and (tag := next_tag.match(text, at)):
                if tag["game"]:
                    if damage_end is not None:
                        return self._header_start(damage_end, tag.start("tag"))
                    if tag["game"].lower() in game_tags:
                        return tag.start("tag")
                    game_tags.add(tag["game"].lower())
                at = tag.end()
            if in_header and (forfeit := self._match(_FORFEIT, at)):
                return self._end_after_result(forfeit.end())
            usual_moves = self._match(_USUAL_MOVES, at)
            found = compile_pattern(_POSSIBLE_END).search(text, usual_moves.end() if usual_moves else at)
            if not found:
                return self._text_end()
            if found["result"]:
                return self._end_after_result(found.end())
            stop = found.start()
            if in_header and text[at:stop].strip().strip(INVISIBLE):
                in_header = not any(token.type in ("NUMBER", "ACTION") for token in tokenize(text[at:stop]))
                damage_end = stop
            if found["fence"]:  # it ends the record, unless it stands between the tags and the moves
                at = found.end()
                if not (in_header and self._moves_follow(at)):
                    return stop
            elif text[stop] != "[":
                at, is_closed = self._comment_end(stop)
                if not is_closed:
                    return at
            elif not in_header:  # a tag after the moves belongs to the next record
                if self._match(_TAG_START, stop):
                    return stop
                at = stop + 1
            elif next_tag.match(text, stop):
                at = stop
            elif (game_tags or damage_end is not None) and self._match(_GAME_TAG_START, stop):
                return stop
            else:
                broken_tag = self._match(_BROKEN_TAG, stop)
                assert broken_tag
                at = damage_end = broken_tag.end()

    def _moves_follow(self, at: int) -> bool:
        visible = compile_pattern(_VISIBLE).search(self.text, at)
        return starts_moves(self.text, visible.start() if visible else self._text_end())

    def _end_after_result(self, at: int) -> int:
        """Returns the end of a record, which includes the comments on the line of its result."""
        while found := compile_pattern(_VISIBLE_OR_NEWLINE).search(self.text, at):
            if found[0] not in "{｛;":
                return found.end() if found[0] == "\n" else found.start()
            at, is_closed = self._comment_end(found.start())
            if not is_closed:
                return at
        return self._text_end()

    def _comment_end(self, start: int) -> tuple[int, bool]:
        """Returns where a comment ends and whether it is closed. If it is not, the next record starts there."""
        return self._line_comment_end(start) if self.text[start] in ";%" else self._brace_comment_end(start)

    def _line_comment_end(self, start: int) -> tuple[int, bool]:
        for found in compile_pattern(_NEWLINE_OR_BRACKET).finditer(self.text, start):
            if found[0] == "\n":
                return found.start(), True
            if self._match(_GAME_TAG, found.start()):
                return self._header_start(start, found.start()), False
        return self._text_end(), True

    def _brace_comment_end(self, start: int) -> tuple[int, bool]:
        """A comment may quote a line with a tag. But if its "}" turns out to be missing, that line starts a record."""
        closing_braces = "}" if self.text[start] == "{" else "}｝"
        first_tag_line = None
        for found in compile_pattern(_BRACE_OR_BRACKET).finditer(self.text, start + 1):
            at = found.end() - 1
            character = self.text[at]
            if character in closing_braces:
                return found.end(), True
            if character in "{｛" and first_tag_line:
                return first_tag_line, False
            if character == "[" and self._match(_GAME_TAG, at):
                return first_tag_line or self._header_start(start, at), False
            if found["line_start"] and not first_tag_line and self._match(_TAG_LINE, at):
                first_tag_line = at
        end = self._text_end()
        return first_tag_line or end, False

    def _header_start(self, earliest: int, game_tag: int) -> int:
        """Returns the start of the unbroken run of tags that leads up to a Game tag."""
        start = game_tag
        for tag in reversed(list(compile_pattern(_QUOTED_TAG).finditer(self.text, earliest, game_tag))):
            if self.text[tag.end() : start].strip():
                break
            start = tag.start()
        return start


def find_next_header(text: str, start: int) -> int | None:
    """Returns the offset at which reading can go on after text that is skipped."""
    found = compile_pattern(_HEADER_START).search(text, start)
    return found.start() if found else None


def can_be_comment(comment: str) -> bool:
    """Returns whether this text would be read back whole if it were written as a comment."""
    written = f";{comment}" if "}" in comment else f"{{{comment}}}"
    return Boundaries(written, final=True).next_record(0).asides == [Aside(0, len(written), is_prose=False)]


def is_fence(line: str) -> bool:
    """Returns whether a line only opens or closes a Markdown code block."""
    return bool(compile_pattern(_FENCE_LINE).fullmatch(line))


def find_actions(prose: str) -> re.Match[str] | None:
    """Finds three actions in a row, which may be a game that was mistaken for prose."""
    return compile_pattern(_THREE_ACTIONS).search(prose)


def starts_moves(text: str, at: int) -> bool:
    """Returns whether a record without tags starts here. Moves with a typo do, but "1. Runde" and "U12 Cup" do not."""
    first = next(tokenize(text, at), None)
    if first is None or first.type not in ("NUMBER", "ACTION", "RESULT", "WORD_OR_RESULT"):
        start = text[at : at + _SAMPLE_LENGTH]  # knight f3
        return bool(compile_pattern("<ACTION>").match(without_piece_names(start))) and _starts_moves_in_prose(text, at)
    if first.text.isdigit():
        return _starts_moves_in_prose(text, at)
    if compile_pattern(_UNMISTAKABLE_ACTION).match(text, at):
        return True
    if text.startswith(("**", "* * *"), at) or (first.type != "RESULT" and compile_pattern(_DATE).match(text, at)):
        return False  # Markdown's bold type or rule, or a date
    return _weigh_evidence(text, at).score > 0


def _starts_moves_in_prose(text: str, at: int) -> bool:
    """Is stricter than `starts_moves`, because prose may merely quote some actions."""
    if not compile_pattern(_FIRST_ROUND).match(text, at):
        return False
    evidence = _weigh_evidence(text, at)
    return evidence.has_action and evidence.score >= 2


class _Evidence(NamedTuple):
    has_action: bool
    score: int  # a point for each sign of a game, less a point for each word of prose


def _weigh_evidence(text: str, at: int) -> _Evidence:
    """Looks at one line, and at the next ones for as long as all is notation and no other game begins."""
    sample = without_piece_names(text[at : at + _SAMPLE_LENGTH])
    first_line_end = len(sample.partition("\n")[0])
    kinds: list[str | None] = []
    for word in compile_pattern(_ANY_WORD).finditer(sample):
        kind = word.lastgroup
        is_later_line = word.start() > first_line_end
        if kind == "tag" or (is_later_line and ("prose" in (*kinds, kind) or re.match(r"1\.(?!\.)", word[0]))):
            break
        kinds.append(kind)
        if kind == "result" and word.start():
            break
    score = kinds.count("action") + kinds.count("result") - kinds.count("prose")
    score += bool(re.match(r"[0-9]+[.…\s]", sample)) + bool(compile_pattern(_UNMISTAKABLE_ACTION).match(sample))
    return _Evidence("action" in kinds, score)
