"""Which Territorial positions are possible, and the state that one stands for."""

from kifu.core.abilities import Layout
from kifu.core.game import Illegal
from kifu.core.games.chess_set.base import FULL_SET, KINDS, SIDES, Position, letter_of, piece_name
from kifu.core.games.chess_set.bitboards import SQUARES
from kifu.core.games.chess_set.territorial.king_rules import KingRule


def position_from(layout: Layout, king_rule: KingRule, *, to_play: bool) -> Position:
    """Counts the pieces and looks at the kings. Does not check that some order of placements leads here."""
    cells = layout.cells
    if to_play and "X" in cells.upper():
        raise Illegal("bad-position", "X will do for scoring, but to play on, every piece must be named")
    white = sum(1 << index for index, letter in enumerate(cells) if letter.isupper())
    black = sum(1 << index for index, letter in enumerate(cells) if letter.islower())
    hands = _hand(cells, 0, white.bit_count(), king_rule), _hand(cells, 1, black.bit_count(), king_rule)
    lead = white.bit_count() - black.bit_count()
    after_a_pass = lead not in (0, 1)
    side = layout.side if after_a_pass and layout.side is not None else int(lead > 0)
    return Position(cells, (white, black), hands, (white | black).bit_count() // 2 * 2 + side)


def _hand(cells: str, side: int, placed: int, king_rule: KingRule) -> str:
    hand = ""
    for piece in KINDS:
        count, supply = cells.count(letter_of(piece, side)), FULL_SET.count(piece)
        if count > supply:
            raise Illegal("bad-position", f"there are {count} {piece_name(piece, side)}s, but the set has {supply}")
        hand += piece * (supply - count)
    king = cells.find(letter_of("K", side))
    if placed and king < 0:
        raise Illegal("bad-position", f"{SIDES[side]} has pieces on the board but no king, and the king goes first")
    if placed and not king_rule.squares >> king & 1:
        reason = f"the {piece_name('K', side)} is on {SQUARES[king]}, which is not {king_rule.where}"
        raise Illegal("bad-position", reason)
    if letter_of("X", side) not in cells:
        return hand
    queen = "Q" if "Q" in hand else ""
    others_left = len(FULL_SET) - placed - len(queen)
    if others_left < 0:
        reason = f"{SIDES[side]} has {14 - others_left} pieces besides king and queen, but the set has 14"
        raise Illegal("bad-position", reason)
    return queen + "X" * others_left
