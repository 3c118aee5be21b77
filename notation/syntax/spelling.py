"""From a word that the grammar took as an ACTION to the action itself."""

import re
import unicodedata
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
from kifu.notation.syntax.folding import UNSEEN

_WORDS = {"pass": PASS, "--": PASS, "パス": PASS, "skip": SKIP, "スキップ": SKIP, "unsold": Sale(None)}
_NUMBERED = {"keep": Keep, "use": Use, "reserve": Reserve, "bid": Bid}
_FIGURINES = str.maketrans("♔♕♖♗♘♙♚♛♜♝♞♟", "kqrbnp" * 2, UNSEEN)


@lru_cache(maxsize=4096)
def read_action(word: str, family: str) -> Action:
    """A bare square is a pawn in a chess-set game, and a hedgehog in a race."""
    text = unicodedata.normalize("NFKC", word).lower().translate(_FIGURINES)
    if text in _WORDS:
        return _WORDS[text]
    if text.endswith(":"):
        return Roll(tuple(sorted(map(int, text[:-1]))))
    if text.startswith("auction"):
        name = word[len("auction") :].lstrip("= \t")
        return NameCard(find_power(name) or re.sub("(?<=[ぁ-ヿ])-", "ー", name))  # as it was before folding
    keyword, *values = text.replace("=", " ").replace(":", " ").split()
    if keyword == "sold":
        return Sale(int(values[0]) - 1, int(values[1]))
    if keyword in _NUMBERED:
        return _NUMBERED[keyword](int(values[0]))
    origin, *rest = re.findall(r"[a-z][0-9]+", text)
    square = Square.named(origin)
    if rest:
        return Step(square, Square.named(rest[0]), int(rest[1][1:]) if rest[1:] else None)
    if text.startswith("^"):
        return Lift(square)
    piece = text.removesuffix(origin).removesuffix("@").strip().upper()
    return PlacePiece(piece or "P", square) if piece or family == "chess-set" else PlaceHedgehog(square)
