"""Writes the engine's comments into a record, tells them from the author's, and reads their values back.

As in PGN, a comment may hold commands such as `[%eval 1.5]`. The engine's own comments begin with `[%kifu ...]`.
"""

import re
from collections.abc import Callable, Sequence
from itertools import filterfalse
from typing import NamedTuple

from kifu.core.engine.searcher import SearchResult
from kifu.core.messages import N_, _, render, sentences
from kifu.notation.record import GLYPHS, Line, Move

_MARK = "[%kifu "
_BETTER = f"{_MARK}better]"
DECISION_COMMENT = r"\[%emt [0-9:.]+\](?: \[%(?:clk|depth|eval|win) [-0-9:. ]+\])*"  # all that decision_comment writes
_LABELS = {
    "emt": N_("took {value}"),
    "clk": N_("clock {value}"),
    "depth": N_("depth {value}"),
    "eval": N_("margin {value}"),
}
_PROVEN = f"{_MARK}exact"
_MIN_CHANCE = 0.0001  # the smallest chance that is written for a result which is still possible


class Evaluation(NamedTuple):
    """What a bot reports about the action that it chose."""

    depth: int | None = None
    margin: float | None = None  # seat 1's
    shares: Sequence[float] | None = None


def escape_comment(text: str) -> str:
    """Changes someone else's text so that it can neither close a comment nor look like a tag."""
    plain = re.sub(r"[{｛\[［]", "(", re.sub(r"[}｝\]］]", ")", text))
    return "".join(character if character.isprintable() else " " for character in plain)


def comment(kind: str, text: str) -> str:
    return f"{_MARK}{kind}] {escape_comment(text)}".rstrip()


def summary_comment(text: str, turning_point: int | None = None) -> str:
    """Returns a comment for the start of a game. `turning_point` is the number of the action it is about, from 1."""
    return comment("summary", text) if turning_point is None else comment(f"turning {turning_point}", text)


def turning_point_numbers(comments: Sequence[str]) -> set[int]:
    """Returns the numbers that `summary_comment` wrote. Records that release 0.2.0 annotated have none."""
    return {int(found[1]) for text in comments if (found := re.match(r"\[%kifu turning ([0-9]{1,9})\]", text))}


def evaluation_comment(kind: str, evaluation: SearchResult, text: str = "") -> str:
    """Returns an engine comment with the evaluation of a position."""
    values = _values(evaluation.margin, evaluation.shares, places=1, proven=evaluation.exact)
    return " ".join([comment(kind, ""), *values, escape_comment(text)]).rstrip()


def decision_comment(seconds: float, seconds_left: float | None, evaluation: Evaluation) -> str:
    """Returns a bot's comment on its own move. It is not marked as the engine's, so `annotate` keeps it."""
    parts = [f"[%emt {_clock_time(seconds)}]"]
    if seconds_left is not None:
        parts.append(f"[%clk {_clock_time(seconds_left)}]")
    if evaluation.depth is not None:
        parts.append(f"[%depth {evaluation.depth}]")
    parts += _values(evaluation.margin, evaluation.shares, places=2, proven=True)  # a bot may report a proof
    return " ".join(parts)


def _values(margin: float | None, shares: Sequence[float] | None, *, places: int, proven: bool) -> list[str]:
    parts = []
    if margin is not None:
        parts.append(f"[%eval {round(margin, places) + 0:g}]")
    if shares:
        parts.append(f"[%win {' '.join(_decimal(share, proven) for share in shares)}]")
    return parts


def _decimal(share: float, proven: bool) -> str:
    """Formats a chance with three decimal places, or four where three would make an uncertain result look certain."""
    if 0 < round(share, 3) < 1 or (proven and share in (0, 1)):
        return f"{share:.3f}"
    return f"{min(max(share, _MIN_CHANCE), 1 - _MIN_CHANCE):.4f}"


def _clock_time(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


def with_evaluation(move: Move, evaluation: SearchResult, glyph: str | None, text: str, better: Line | None) -> Move:
    """Returns the move with the engine's comment, glyph and better line. A glyph by the author takes precedence."""
    kind = "exact" if evaluation.exact else f"depth {evaluation.depth}"
    if glyph and not any(own in GLYPHS.values() for own in move.glyphs):
        move = move._replace(glyphs=(GLYPHS[glyph], *move.glyphs))
        kind = f"{kind} {glyph}"  # this lets without_engine_notes remove the glyph again
    if better:
        move = move._replace(variations=(*move.variations, better._replace(comments=(_BETTER,))))
    return move.with_comments(evaluation_comment(kind, evaluation, text))


def without_engine_notes(line: Line) -> Line:
    """Returns the line without the engine's annotations. An engine variation that someone has annotated is kept."""
    moves = []
    for move in line.moves:
        engine_glyphs = {
            GLYPHS.get(text.partition("]")[0].split()[-1]) for text in filter(is_engine_comment, move.comments)
        }
        glyphs = tuple(glyph for glyph in move.glyphs if glyph not in engine_glyphs)
        variations = tuple(filterfalse(_is_untouched_engine_line, move.variations))
        comments = tuple(filterfalse(is_engine_comment, move.comments))
        moves.append(move._replace(glyphs=glyphs, comments=comments, variations=variations))
    return line._replace(moves=tuple(moves), comments=tuple(filterfalse(is_engine_comment, line.comments)))


def _is_untouched_engine_line(line: Line) -> bool:
    return line.comments == (_BETTER,) and not any(move.has_notes for move in line.moves)


def is_engine_comment(text: str) -> bool:
    """Returns whether the engine wrote this comment."""
    return text.startswith(_MARK)


def without_commands(text: str) -> str:
    """Returns a comment without its `[%...]` commands."""
    return re.sub(r"\[%[a-z]+ [^\[\]]*\] ?", "", text).strip()


def readable_comment(text: str, format_chance: Callable[[float, bool], str] = _decimal) -> str:
    """Returns an engine's or a bot's comment with its commands as labelled values. Others are unchanged."""
    if not (is_engine_comment(text) or re.fullmatch(DECISION_COMMENT, text)):
        return text
    commands = re.findall(r"\[%(emt|clk|depth|eval) ([^\[\]]+)\]", text)
    values = [_(_LABELS[command], value=value) for command, value in commands]
    if found := re.search(r"\[%win((?: [01](?:\.[0-9]+)?)+)\]", text):
        shares = (format_chance(float(share), is_proven([text])) for share in found[1].split())
        values.append(_("chances {values}.", values=" ".join(shares)))
    return render(sentences("; ".join(values), without_commands(text)))


def is_proven(comments: Sequence[str]) -> bool:
    """Returns whether the engine solved the position. Chances of 0 and 1 do not show that, as they may be rounded."""
    return any(text.startswith(_PROVEN) for text in comments)


def chances(comments: Sequence[str], seats: int) -> list[float] | None:
    """Returns each seat's winning chance, if the comments give them."""
    for text in _preferred_comments(comments):
        if found := re.search(rf"\[%win((?: [01](?:\.[0-9]+)?){{{seats}}})\]", text):
            return [min(1.0, float(share)) for share in found[1].split()]
    return None


def margin(comments: Sequence[str]) -> float | None:
    """Returns the expected lead of seat 1, if the comments give it."""
    for text in _preferred_comments(comments):
        if found := re.search(r"\[%eval ([-+]?[0-9]{1,9}(?:\.[0-9]+)?)\]", text):
            return float(found[1])
    return None


def _preferred_comments(comments: Sequence[str]) -> Sequence[str]:
    """Leaves out the bots' own evaluations if the engine has annotated the move since."""
    if any(map(is_engine_comment, comments)):
        return [text for text in comments if not re.fullmatch(DECISION_COMMENT, text)]
    return comments
