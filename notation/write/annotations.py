"""The engine's notes in a record: how they are written, told from the author's, and read back."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from kifu.core.engine.searcher import SearchResult
from kifu.notation.record import GLYPHS, Line, Move

_MARK = "[%kifu "
_BETTER = f"{_MARK}better]"
DECISION_COMMENT = r"\[%emt [0-9:.]+\](?: \[%(?:clk|depth|eval|win) [-0-9:. ]+\])*"  # all that decision_comment writes
_IN_WORDS = {"emt": "took {};", "clk": "clock {};", "depth": "depth {};", "eval": "margin {};"}
_PROVEN = f"{_MARK}exact"
_LEAST_CHANCE = 0.0001  # that is written for a result which has not been ruled out


class Evaluation(NamedTuple):
    """As much as a player says of the action that it chose."""

    depth: int | None = None
    margin: float | None = None  # seat 1's
    shares: Sequence[float] | None = None


def escape_comment(text: str) -> str:
    """Someone else's words, changed so that they neither close a comment nor look like a tag."""
    plain = re.sub(r"[{｛\[［]", "(", re.sub(r"[}｝\]］]", ")", text))
    return "".join(sign if sign.isprintable() else " " for sign in plain)


def comment(kind: str, text: str) -> str:
    return f"{_MARK}{kind}] {escape_comment(text)}".rstrip()


def valued_comment(kind: str, view: SearchResult, text: str = "") -> str:
    """A comment that gives the value of the position at its place."""
    values = _values(view.margin, view.shares, places=1, proven=view.exact)
    return " ".join([comment(kind, ""), *values, escape_comment(text)]).rstrip()


def decision_comment(seconds: float, left: float | None, view: Evaluation) -> str:
    """The player's own, and not marked as the engine's, so that `annotate` keeps it."""
    parts = [f"[%emt {_clock_time(seconds)}]"]
    if left is not None:
        parts.append(f"[%clk {_clock_time(left)}]")
    if view.depth is not None:
        parts.append(f"[%depth {view.depth}]")
    return " ".join([*parts, *_values(view.margin, view.shares, places=2, proven=True)])  # a player may report a proof


def _values(lead: float | None, shares: Sequence[float] | None, *, places: int, proven: bool) -> list[str]:
    parts = []
    if lead is not None:
        parts.append(f"[%eval {round(lead, places) + 0:g}]")
    if shares:
        parts.append(f"[%win {' '.join(_decimal(share, proven) for share in shares)}]")
    return parts


def _decimal(share: float, proven: bool) -> str:
    """Three decimal places, or four where three would make an uncertain result look certain."""
    if 0 < round(share, 3) < 1 or (proven and share in (0, 1)):
        return f"{share:.3f}"
    return f"{min(max(share, _LEAST_CHANCE), 1 - _LEAST_CHANCE):.4f}"


def _clock_time(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


def add_view(move: Move, view: SearchResult, glyph: str | None, text: str, better: Line | None) -> None:
    """The author's own judgement of the action stands, so then the engine's is in its words only."""
    if glyph and not any(each in GLYPHS.values() for each in move.glyphs):
        move.glyphs = [GLYPHS[glyph], *move.glyphs]
    else:
        glyph = None
    kind = "exact" if view.exact else f"depth {view.depth}"
    move.comments = [*move.comments, valued_comment(f"{kind} {glyph}" if glyph else kind, view, text)]
    if better:
        better.comments = [_BETTER]
        move.variations = [*move.variations, better]


def remove_engine_notes(line: Line) -> None:
    """A line of the engine's that someone has added notes to stays."""
    line.comments = [text for text in line.comments if not is_engines(text)]
    for move in line.moves:
        for text in filter(is_engines, move.comments):
            sign = GLYPHS.get(text.partition("]")[0].split()[-1])
            move.glyphs = [glyph for glyph in move.glyphs if glyph != sign]
        move.comments = [text for text in move.comments if not is_engines(text)]
        move.variations = [
            other for other in move.variations if other.comments != [_BETTER] or any(m.has_notes for m in other.moves)
        ]


def is_engines(text: str) -> bool:
    return text.startswith(_MARK)


def prose(text: str) -> str:
    """A comment without its `[%...]` commands."""
    return re.sub(r"\[%[a-z]+ [^\[\]]*\] ?", "", text).strip()


def readable(text: str, spell_chance: Callable[[float, bool], str] = _decimal) -> str:
    """An engine's or a bot's comment with its figures in words, and any other as it is."""
    if not (is_engines(text) or re.fullmatch(DECISION_COMMENT, text)):
        return text
    for command, words in _IN_WORDS.items():
        text = re.sub(rf"\[%{command} ([^\[\]]+)\]", words.format(r"\1"), text)
    if found := re.search(r"\[%win((?: [01](?:\.[0-9]+)?)+)\]", text):
        shares = (spell_chance(float(share), is_proven([text])) for share in found[1].split())
        text = text.replace(found[0], f"chances {' '.join(shares)}.")
    return prose(text).removesuffix(";")


def is_proven(comments: Sequence[str]) -> bool:
    """Whether the engine solved the position. Chances of 0 and 1 do not show that, since they may be rounded."""
    return any(text.startswith(_PROVEN) for text in comments)


def chances(comments: Sequence[str], seats: int) -> list[float] | None:
    for text in _weightiest(comments):
        if found := re.search(rf"\[%win((?: [01](?:\.[0-9]+)?){{{seats}}})\]", text):
            return [min(1.0, float(share)) for share in found[1].split()]
    return None


def margin(comments: Sequence[str]) -> float | None:
    for text in _weightiest(comments):
        if found := re.search(r"\[%eval ([-+]?[0-9]{1,9}(?:\.[0-9]+)?)\]", text):
            return float(found[1])
    return None


def _weightiest(comments: Sequence[str]) -> Sequence[str]:
    """Once a game is annotated, what its players thought at the time gives way."""
    if any(map(is_engines, comments)):
        return [text for text in comments if not re.fullmatch(DECISION_COMMENT, text)]
    return comments
