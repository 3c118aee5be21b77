"""Tells actions that have no tags above them from the titles, lists and fences that people put around them.
Where one record ends and the next begins, also when a record is cut short or leaves something open.
"""

import re
from functools import cache
from typing import NamedTuple

from kifu.notation.syntax.grammar import expanded, lexemes
from kifu.notation.syntax.normalization import UNSEEN
from kifu.notation.syntax.tags import TAG_NAMES

FENCE = r"(?:`{3,}+|~{3,}+)"
_SAMPLE_LENGTH = 200
_PROSE_PATTERNS = {
    "word": (
        r"(?P<action><ACTION>)|(?P<result><RESULT>|<WORD_OR_RESULT>)|(?P<tag><TAG>)"
        r"|<COMMENT>|[{｛](?s:.*)|<NUMBER>|<GLYPH>|<GLYPH_OR_RESULT>|\?{3,}+|[|()]|(?P<other>[^\s,\ufe0f]++)"
    ),
    # Unlike "A4" or "10:", this is no word of a title.
    "sure action": r"(?:[0-9]++\.?[ \t]*+)?(?:[kqrbnp]?@[a-z][0-9]|[♔-♟]|[kqrbn][a-h][1-8]\b)",
    "date": r"[0-9]+\.[0-9]+[./]",
    "first round": r"1(?:\.|[ \t])|(?![0-9-])",
    "run of actions": r"(?<![\w@.])(?:<ACTION>[\s|!?]{1,9}+(?:[0-9]{1,3}\s)?){2}<ACTION>",
    "bare fence": rf"{FENCE}[ \t]*+(?:kifu|pgn|text|txt)?",
}


@cache
def _prose_pattern(name: str) -> re.Pattern[str]:
    return expanded(_PROSE_PATTERNS[name])


class _Sample(NamedTuple):
    actions: int
    signs: int  # how much speaks for a game
    others: int  # the words on the first line that are not notation


def starts_play(text: str, at: int) -> bool:
    """Where a record is due: a game with a slip in it still counts, but "1. Runde" and "U12 Cup" do not."""
    first = next(lexemes(text, at), None)
    if first is None or first.type not in ("NUMBER", "ACTION", "RESULT", "WORD_OR_RESULT"):
        return False
    if first.text.isdigit():
        return interrupts_prose(text, at)
    if _prose_pattern("sure action").match(text, at):
        return True
    if first.type != "RESULT" and _prose_pattern("date").match(text, at):
        return False
    sample = _sample(text, at)
    return sample.signs > sample.others and not text.startswith(("**", "* * *"), at)


def interrupts_prose(text: str, at: int) -> bool:
    """Inside prose, where actions may be only quoted, it takes the first round and little but notation."""
    if not _prose_pattern("first round").match(text, at):
        return False
    sample = _sample(text, at)
    return sample.actions > 0 and sample.signs >= sample.others + 2


def find_actions(prose: str) -> re.Match[str] | None:
    """Three actions running, which may be a game that was not taken for one."""
    return _prose_pattern("run of actions").search(prose)


def is_fence(line: str) -> bool:
    """A line of Markdown that says nothing but that records begin or end."""
    return bool(_prose_pattern("bare fence").fullmatch(line))


def _sample(text: str, at: int) -> _Sample:
    """Of the first line, and of the next ones for as long as all is notation and no game begins."""
    stretch = text[at : at + _SAMPLE_LENGTH]
    first_line = len(stretch.partition("\n")[0])
    actions = results = others = 0
    for word in _prose_pattern("word").finditer(stretch):
        kind = word.lastgroup
        if kind == "tag":
            break
        if word.start() > first_line and (others or kind == "other" or re.match(r"1\.(?!\.)", word[0])):
            break
        actions += kind == "action"
        results += kind == "result"
        others += kind == "other"
        if kind == "result" and word.start():
            break
    numbered = re.match(r"[0-9]+[.…\s]", stretch) is not None
    sure = _prose_pattern("sure action").match(stretch) is not None
    return _Sample(actions, actions + results + numbered + sure, others)


_GAME = r'\[[ \t]*+(?:game|variant)[ \t]*+["“”„＂]'
_TAG_START = (
    # Whole or broken. Brackets around plain words, as in "[draft]", are prose.
    r'\[(?![^"“”„＂\[\]\n]*+\])|\[[ \t]*+(?:game|variant|white|black|result|event|player[0-9])\b'
    # A value without quotes, if the rest of a record follows.
    rf"|\[[ \t]*+(?:{'|'.join(TAG_NAMES)})[ \t]*+[:=][^\[\]\n]*+\](?=\s*+(?:\[|1[. \t]))"
)
# Among prose and in comments, only a tag with quotes is taken for one.
_QUOTED_TAG = r'(?=\[[^"“”„＂\[\]\n]*+["“”„＂])<TAG>'
_TAGS_RESUME = rf"(?m:^)[ \t]*+(?:{_TAG_START})|(?={_GAME})<TAG>|{_QUOTED_TAG}(?=[ \t]*+\n)"
_PATTERNS = {
    "text": r"[^\s,\ufe0f]",
    "tag": _QUOTED_TAG,
    "next tag": r"[\s\ufe0f]*+(?=\[[ \t]*+(?P<game>(?:game|variant)(?:[ \t]*+[:=]|(?![^ \t\"“”„＂])))?)(?P<tag><TAG>)",
    "game start": _GAME,
    "game tag": rf"(?={_GAME})<TAG>",
    "tag start": _TAG_START,
    "broken tag": r"\[(?:\[(?=\[))*+[^\[\n]*+",  # of a run of brackets, only the last can open a tag
    "landmark": (
        r"(?=[{｛;\[*%`~]|f-|[0-9½⅓¼⅕⅙+=-](?<![\w@].)(?![0-9]?\.\s))"  # a quick no to squares and round numbers
        r"(?:[{｛;\[]|(?<=\n)%|(?<=\s)(?P<fence>" + FENCE + r"[a-z]*+)"
        r"|(?P<result>(?:(?=\*)|(?<![\w/=:$-]))<RESULT>)(?![ \t]*+\)))"
    ),
    "forfeit": r"[\s,\ufe0f]*+(?:<GLYPH_OR_RESULT>|<WORD_OR_RESULT>)",
    "tags resume": _TAGS_RESUME,
    "prose end": (
        rf"(?P<tags>{_TAGS_RESUME})"
        r"|\{[^{}\[]*+\}"  # passed over, since what a comment quotes is no game
        r"|(?:(?m:^)[ \t\ufe0f]*+(?=1[. \t]|<ACTION>)|(?<=[:}`>])[ \t]*+(?=1\.))(?P<play>.)"
    ),
    "bracket": r"[}\[]",
    "wide bracket": r"[}｝\[]",
    "line bracket": r"[\n\[]",
    "brace": r"[{}｛｝]",
    "tag line end": r"[ \t]*+(?:[\n\[]|\Z)",
    "not blank": r"[^ \t,\ufe0f]",
}


@cache
def _pattern(name: str) -> re.Pattern[str]:
    """Compiled when first needed, since a clean file needs few of them."""
    return expanded(_PATTERNS[name])


class Aside(NamedTuple):
    """A comment, or prose, between records."""

    start: int
    end: int
    is_prose: bool


class Extent(NamedTuple):
    asides: list[Aside]
    body: int  # equal to `end` if only asides are left in the file
    end: int


class NeedMore(Exception):
    """The text so far does not settle it."""


def next_tags(text: str, start: int) -> int | None:
    """Where reading can start afresh after text that was given up."""
    found = _pattern("tags resume").search(text, start)
    return found.start() if found else None


class Boundaries:
    """Works on folded text. Unless that is `final`, more may follow, and any method may raise NeedMore."""

    def __init__(self, text: str, *, final: bool) -> None:
        self.text = text
        self.final = final

    def record_from(self, at: int) -> Extent:
        text = self.text
        asides: list[Aside] = []
        while found := _pattern("text").search(text, at):
            start = found.start()
            if text[start] in "{｛;%":
                at, closed = self._comment(start)
                if not closed and text[start] in "{｛":
                    return Extent(asides, start, at)
                asides.append(Aside(start, at, is_prose=False))
            elif (
                text.startswith('[Game "', start)
                or _pattern("tag start").match(text, start)
                or starts_play(text, start)
            ):
                return Extent(asides, start, self._body_end(start))
            else:
                at = self._prose_end(start)
                asides.append(Aside(start, at, is_prose=True))
        return Extent(asides, self._end(), self._end())

    def _end(self) -> int:
        if not self.final:
            raise NeedMore
        return len(self.text)

    def _prose_end(self, start: int) -> int:
        for found in _pattern("prose end").finditer(self.text, start + 1):
            if found["tags"] is not None:
                return found.start()
            if found["play"] and interrupts_prose(self.text, found.start("play")):
                return found.start()
        return self._end()

    def _play_follows(self, at: int) -> bool:
        found = _pattern("text").search(self.text, at)
        return starts_play(self.text, found.start() if found else self._end())

    def _body_end(self, at: int) -> int:
        text, start, next_tag = self.text, at, _pattern("next tag")
        acted = False
        game_tags: set[str] = set()  # one header may have both Game and Variant, but neither twice
        broken: int | None = None  # the end of the last thing among the tags that is not one
        while True:
            while not acted and (tag := next_tag.match(text, at)):
                if tag["game"]:
                    if broken is not None:
                        return self._tags_before(broken, tag.start("tag"))
                    if tag["game"].lower() in game_tags:
                        return tag.start("tag")
                    game_tags.add(tag["game"].lower())
                at = tag.end()
            if not acted and (forfeit := _pattern("forfeit").match(text, at)):
                return self._after_result(forfeit.end())
            landmark = _pattern("landmark").search(text, at)
            if not landmark:
                return self._end()
            stop = landmark.start()
            if landmark["result"]:
                return self._after_result(landmark.end())
            if not acted and text[at:stop].strip().strip(UNSEEN):
                acted = any(word.type in ("NUMBER", "ACTION") for word in lexemes(text[at:stop]))
                broken = stop
            if landmark["fence"]:
                if acted or not self._play_follows(landmark.end()):
                    return stop
                at = landmark.end()
            elif text[stop] != "[":
                at, closed = self._comment(stop)
                if not closed:
                    return at
            elif acted:
                if _pattern("tag start").match(text, stop):
                    return stop
                at = stop + 1
            elif next_tag.match(text, stop):
                at = stop
            elif stop > start and (game_tags or broken is not None) and _pattern("game start").match(text, stop):
                return stop
            else:
                rest = _pattern("broken tag").match(text, stop)
                at = broken = rest.end() if rest else stop + 1

    def _after_result(self, at: int) -> int:
        while found := _pattern("not blank").search(self.text, at):
            if found[0] not in "{｛;":
                return found.end() if found[0] == "\n" else found.start()
            at, closed = self._comment(found.start())
            if not closed:
                return at
        return self._end()

    def _comment(self, start: int) -> tuple[int, bool]:
        """Where a comment ends, and whether it is closed. If it is not, the next record starts there."""
        text = self.text
        if text[start] in ";%":
            return self._line_comment(start)
        brackets = _pattern("bracket" if text[start] == "{" else "wide bracket")
        at, tag_line = start + 1, None
        while found := brackets.search(text, at):
            if tag_line is not None and any(
                brace in "{｛" for brace in _pattern("brace").findall(text, at, found.end())
            ):
                return tag_line, False
            if found[0] != "[":
                return found.end(), True
            if _pattern("game tag").match(text, found.start()):
                return tag_line or self._tags_before(start, found.start()), False
            if tag_line is None and self._is_tag_line(found.start(), at):
                tag_line = found.start()
            at = found.end()
        end = self._end()
        return tag_line or end, False

    def _line_comment(self, start: int) -> tuple[int, bool]:
        at = start
        while found := _pattern("line bracket").search(self.text, at):
            if found[0] == "\n":
                return found.start(), True
            if _pattern("game tag").match(self.text, found.start()):
                return self._tags_before(start, found.start()), False
            at = found.end()
        return self._end(), True

    def _is_tag_line(self, bracket: int, since: int) -> bool:
        newline = self.text.rfind("\n", since, bracket)
        if newline < 0 or self.text[newline:bracket].strip():
            return False
        tag = _pattern("tag").match(self.text, bracket)
        return bool(tag and _pattern("tag line end").match(self.text, tag.end()))

    def _tags_before(self, start: int, game_tag: int) -> int:
        """A Game tag that follows a cut takes along the whole tags that lead up to it."""
        run_start = run_end = None
        for tag in _pattern("tag").finditer(self.text, start, game_tag):
            if run_end is None or self.text[run_end : tag.start()].strip():
                run_start = tag.start()
            run_end = tag.end()
        return game_tag if run_start is None or self.text[run_end:game_tag].strip() else run_start


def survives_as_comment(comment: str) -> bool:
    """Whether the writer can put this text in a comment that reads back the same."""
    written = f";{comment}" if "}" in comment else f"{{{comment}}}"
    return Boundaries(written, final=True).record_from(0).asides == [Aside(0, len(written), is_prose=False)]
