"""Where a king may stand, by the value of `KingRule`."""

from typing import NamedTuple

from kifu.core.games.chess_set.bitboards import ALL, EDGE

_CORNERS = 0x8100000000000081


class KingRule(NamedTuple):
    squares: int
    where: str


KING_RULES = {
    "edge": KingRule(EDGE, "on the edge of the board"),
    "free": KingRule(ALL, "anywhere"),
    "corner": KingRule(_CORNERS, "in a corner"),
}
