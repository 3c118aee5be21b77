"""From a word that the grammar took as an ACTION to the action itself."""

import re
from functools import lru_cache

from kifu.core.actions import (
    PASS,
    SKIP,
    Action,
    Bid,
    Keep,
    Lift,
    NameCard,
    PlaceHedgehog,
    PlacePiece,
    Reserve,
    Roll,
    Sale,
    Square,
    Step,
    Use,
)
from kifu.core.games.race.powers import find_power

_WORDS = {"pass": PASS, "--": PASS, "skip": SKIP, "unsold": Sale(None)}
_NUMBERED = {"keep": Keep, "use": Use, "reserve": Reserve, "bid": Bid}
_FIGURINES = str.maketrans("♔♕♖♗♘♙♚♛♜♝♞♟", "kqrbnp" * 2)


@lru_cache(maxsize=4096)
def read_action(word: str, family: str) -> Action:
    """A bare square is a pawn in a chess-set game, and a hedgehog in a race."""
    text = word.lower().translate(_FIGURINES)
    if text in _WORDS:
        return _WORDS[text]
    if text.endswith(":"):
        return Roll(tuple(sorted(map(int, text[:-1]))))
    keyword, *values = text.replace("=", " ").replace(":", " ").split()
    if keyword == "auction":
        return NameCard(find_power(values[0]) or word[-len(values[0]) :])
    if keyword == "sold":
        return Sale(int(values[0]) - 1, int(values[1]))
    if values:
        return _NUMBERED[keyword](int(values[0]))
    origin, *rest = re.findall(r"[a-z][0-9]+", text)
    square = Square.named(origin)
    if rest:
        return Step(square, Square.named(rest[0]), int(rest[1][1:]) if rest[1:] else None)
    if text.startswith("^"):
        return Lift(square)
    piece = text.removesuffix(origin).removesuffix("@").upper()
    return PlacePiece(piece or "P", square) if piece or family == "chess-set" else PlaceHedgehog(square)
