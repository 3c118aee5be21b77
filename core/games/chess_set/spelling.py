"""How the actions of the chess-set games are written."""

import re
from functools import lru_cache

from kifu.core.actions import PASS, PASS_SPELLINGS, Action, PlacePiece, Square, simplified

_FIGURINES = str.maketrans("♔♕♖♗♘♙♚♛♜♝♞♟", "kqrbnp" * 2)
EXAMPLES = ("N@f3", "P@e4")
SLIPS = (
    (r"[kqrbnp]\S*[x+#]|[a-h]x|[+#]|o-o|0-0", "nothing moves, captures or checks here; a placement is written N@f3"),
    (r"[a-z]@[a-z][0-9]+$", "the pieces are K, Q, R, B, N and P"),
    (r"[0-9]+$", "a round number is written {0}."),
)


@lru_cache(maxsize=4096)
def parse(word: str) -> Action | None:
    """A bare square is a pawn."""
    text = simplified(word).translate(_FIGURINES)
    if found := re.fullmatch(r"([kqrbnp]?) *@?([a-z][0-9]{1,9})", text):
        return PlacePiece(found[1].upper() or "P", Square.named(found[2]))
    return PASS if text in PASS_SPELLINGS else None
