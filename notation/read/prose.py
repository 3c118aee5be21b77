"""Tells actions that have no tags above them from the titles, lists and fences that people put around them."""

import re
from functools import cache
from typing import NamedTuple

from kifu.notation.syntax.grammar import expanded, lexemes

FENCE = r"(?:`{3,}+|~{3,}+)"
_SAMPLE_LENGTH = 200
_PATTERNS = {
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
def _pattern(name: str) -> re.Pattern[str]:
    return expanded(_PATTERNS[name])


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
    if _pattern("sure action").match(text, at):
        return True
    if first.type != "RESULT" and _pattern("date").match(text, at):
        return False
    sample = _sample(text, at)
    return sample.signs > sample.others and not text.startswith(("**", "* * *"), at)


def interrupts_prose(text: str, at: int) -> bool:
    """Inside prose, where actions may be only quoted, it takes the first round and little but notation."""
    if not _pattern("first round").match(text, at):
        return False
    sample = _sample(text, at)
    return sample.actions > 0 and sample.signs >= sample.others + 2


def find_actions(prose: str) -> re.Match[str] | None:
    """Three actions running, which may be a game that was not taken for one."""
    return _pattern("run of actions").search(prose)


def is_fence(line: str) -> bool:
    """A line of Markdown that says nothing but that records begin or end."""
    return bool(_pattern("bare fence").fullmatch(line))


def _sample(text: str, at: int) -> _Sample:
    """Of the first line, and of the next ones for as long as all is notation and no game begins."""
    stretch = text[at : at + _SAMPLE_LENGTH]
    first_line = len(stretch.partition("\n")[0])
    actions = results = others = 0
    for word in _pattern("word").finditer(stretch):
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
    sure = _pattern("sure action").match(stretch) is not None
    return _Sample(actions, actions + results + numbered + sure, others)
