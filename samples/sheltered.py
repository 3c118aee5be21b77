"""Chess Territorial with one rule changed: no pawn may stand on the edge of the board.

kifu --plugin samples/sheltered.py balance --game Sheltered
"""

from typing import Any

from kifu.plugin import Square, Territorial


class Sheltered(Territorial):
    """No pawn may stand on the edge of the board."""

    name = "Sheltered"

    def objection(self, state: Any, piece: str, square: Square) -> str | None:
        if piece == "P" and (square.column in (0, 7) or square.row in (0, 7)):
            return f"A pawn stays off the edge of the board, and {square} is on it."
        return None
