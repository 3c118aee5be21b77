"""Reads and writes an event's points and tie-breaks, as options and tags give them."""

import re
from itertools import pairwise

from kifu.core.events.scoring import PointSystem, Scoring, TieBreak
from kifu.core.messages import _, quoted, sentences, suggest
from kifu.notation.syntax.normalization import normalize_text
from kifu.notation.syntax.tags import PLACE_POINTS, POINT_SYSTEM, TIEBREAK_ORDER

_NO_TIE_BREAKS = "none"
# These include FIDE's abbreviations.
_SYNONYMS = {
    TieBreak.DIRECT_ENCOUNTER: "de direct headtohead 直接対決",
    TieBreak.BUCHHOLZ: "bh ブッフホルツ ソルコフ",
    TieBreak.BUCHHOLZ_CUT_1: "bhc1 cut1",
    TieBreak.BUCHHOLZ_CUT_2: "bhc2 cut2",
    TieBreak.BUCHHOLZ_MEDIAN: "bhm1 median medianbuchholz",
    TieBreak.SONNEBORN_BERGER: "sb",
    TieBreak.WINS: "win 勝ち数",
    TieBreak.SCORE_DIFFERENCE: "scorediff margin 得失点差",
}
_TIE_BREAK_BY_WORD = {
    word: tie_break
    for tie_break, words in _SYNONYMS.items()
    for word in (tie_break.value.replace("-", ""), *words.split())
}


def read_tie_breaks(text: str) -> tuple[TieBreak, ...]:
    """Reads a list such as "direct-encounter,buchholz", or "none". Raises ValueError."""
    words = normalize_text(text).lower()
    if words == _NO_TIE_BREAKS:
        return ()
    tie_breaks = []
    for word in re.split("[,;]", words):
        if not (tie_break := _TIE_BREAK_BY_WORD.get(re.sub(r"[\W_]", "", word))):
            error = _("{value} is not a tie-break.", value=quoted(word.strip()))
            raise ValueError(str(sentences(error, suggest(word.strip(), [known.value for known in TieBreak]))))
        tie_breaks.append(tie_break)
    return tuple(dict.fromkeys(tie_breaks))


def read_points(text: str) -> PointSystem:
    """Reads the points for a win, a draw and a loss. Raises ValueError."""
    values = _descending_numbers(text)
    if len(values) != 3:
        message = _(
            "{value} does not give the points for a win, a draw and a loss. Write three numbers, as in 3,1,0.",
            value=quoted(text),
        )
        raise ValueError(message)
    return PointSystem(values)


def read_place_points(text: str) -> PointSystem:
    """Reads the points for each finishing place. Raises ValueError."""
    values = _descending_numbers(text)
    if not values:
        message = _(
            "{value} does not give the points for each place. Write them from the first place down, as in 5,3,1,0.",
            value=quoted(text),
        )
        raise ValueError(message)
    return PointSystem(values, by_place=True)


def _descending_numbers(text: str) -> tuple[float, ...]:
    """Returns nothing unless the text is a list of numbers that never rise, and do not all have one value."""
    words = re.split(r"\s*[-,;]\s*|\s+", normalize_text(text).replace("½", "0.5").replace("1/2", "0.5"))
    if not all(re.fullmatch(r"[0-9]{1,4}(\.[0-9]{1,2})?|\.5", word) for word in words):
        return ()
    values = tuple(map(float, words))
    return values if values[0] > values[-1] and all(one >= other for one, other in pairwise(values)) else ()


def scoring_tags(scoring: Scoring) -> dict[str, str]:
    """Returns the tags for the choices that were made. The spaces keep a spreadsheet from reading a number."""
    tags = {}
    if points := scoring.points:
        tags[PLACE_POINTS if points.by_place else POINT_SYSTEM] = ", ".join(f"{value:g}" for value in points.values)
    if scoring.tie_breaks is not None:
        tags[TIEBREAK_ORDER] = ", ".join(tie_break.value for tie_break in scoring.tie_breaks) or _NO_TIE_BREAKS
    return tags
