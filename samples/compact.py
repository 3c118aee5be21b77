"""Chess Territorial on 6 by 6 squares, with nine pieces a side and a rook that reaches only two squares.

kifu --plugin samples/compact.py balance --game Compact
"""

from kifu.plugin import Territorial


class Compact(Territorial):
    """The board has 6 by 6 squares, and a rook reaches at most two squares.

    Each side has a king, a queen, a rook, a bishop, a knight and four pawns.
    """

    name = "Compact"
    board_size = 6
    piece_set = "KQRBNPPPP"

    def reach(self, piece: str) -> list[tuple[int, int, int]]:
        # A step of 1 across and 0 up, in any direction, at most 2 times.
        return [(1, 0, 2)] if piece == "R" else super().reach(piece)
