"""PGN's numeric annotation glyphs (NAGs) as people read them: as a symbol, and as a sentence."""

from collections.abc import Iterator, Sequence

from kifu.core.game import AnyGame, seat_name
from kifu.notation.record import GLYPHS, OTHER_GLYPHS

_NO_GLYPH = 0
_JUDGEMENTS = {number: sign for sign, number in GLYPHS.items()}
_MISSING_FROM_MANY_FONTS = ("⩲", "⩱")
# The first spelling of each.
_SYMBOLS = {number: sign for sign, number in reversed(OTHER_GLYPHS.items()) if sign not in _MISSING_FROM_MANY_FONTS}
_SENTENCES = {
    7: "The move is forced.",
    8: "There is no other reasonable move.",
    9: "This is the worst move.",
    10: "The position is equal.",
    11: "The position is equal and quiet.",
    12: "The position is equal and active.",
    13: "The position is unclear.",
}
# The even number speaks of the first player, and the odd number after it of the second.
_SENTENCES_ABOUT_A_SIDE = {
    14: "{side} has a slight advantage.",
    16: "{side} has a clear advantage.",
    18: "{side} has a decisive advantage.",
    20: "{side} has a crushing advantage.",
    22: "{side} is in zugzwang.",
    24: "{side} has a slight advantage in space.",
    26: "{side} has a clear advantage in space.",
    28: "{side} has a decisive advantage in space.",
    30: "{side} has a slight lead in development.",
    32: "{side} has a clear lead in development.",
    34: "{side} has a decisive lead in development.",
    36: "{side} has the initiative.",
    38: "{side} has a lasting initiative.",
    40: "{side} has the attack.",
    42: "{side} has too little compensation.",
    44: "{side} has enough compensation.",
    46: "{side} has more than enough compensation.",
    130: "{side} has slight counterplay.",
    132: "{side} has counterplay.",
    134: "{side} has decisive counterplay.",
    136: "{side} is short of time.",
    138: "{side} is very short of time.",
}


def with_symbols(move: str, glyphs: Sequence[int]) -> str:
    """The move with the glyphs that have a symbol, as in `R@e6!? ±`."""
    judgements = " ".join(_JUDGEMENTS[glyph] for glyph in glyphs if glyph in _JUDGEMENTS)
    symbols = [_SYMBOLS[glyph] for glyph in glyphs if glyph in _SYMBOLS and glyph not in _JUDGEMENTS]
    return " ".join([move + judgements, *symbols])


def glyph_sentences(game: AnyGame, glyphs: Sequence[int]) -> Iterator[str]:
    """What each glyph means. `!`, `?` and their combinations need no explanation."""
    for glyph in glyphs:
        seat = glyph % 2
        if glyph in _SENTENCES:
            yield _SENTENCES[glyph]
        elif glyph - seat in _SENTENCES_ABOUT_A_SIDE and seat < game.seats:
            yield _SENTENCES_ABOUT_A_SIDE[glyph - seat].format(side=seat_name(game, seat).capitalize())
        elif glyph != _NO_GLYPH and glyph not in _JUDGEMENTS:
            yield f"The move is marked with PGN annotation number {glyph}."
