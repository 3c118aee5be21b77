"""What each piece reaches from each square, as ChessNim's free squares show it."""

import pytest

from tests.core.games.examples import RANKS, assert_board, played

SQUARES = [square for rank in RANKS for square in rank]
ATTACKS = {
    "K": lambda across, up: max(across, abs(up)) == 1,
    "Q": lambda across, up: across == 0 or up == 0 or across == abs(up),
    "R": lambda across, up: across == 0 or up == 0,
    "B": lambda across, up: across == abs(up),
    "N": lambda across, up: across * abs(up) == 2,
    "P": lambda across, up: across == 1 and up == 1,
}


@pytest.mark.parametrize("piece", ATTACKS)
def test_a_piece_reaches_what_it_attacks_in_chess(piece):
    for origin in SQUARES:
        game = played("ChessNim")
        game.play(f"{piece}@{origin}")
        offsets = {to: (abs(ord(to[0]) - ord(origin[0])), int(to[1]) - int(origin[1])) for to in SQUARES}
        reached = {to for to in SQUARES if ATTACKS[piece](*offsets[to])}
        assert set(game.state["free"]) == set(SQUARES) - reached - {origin}, origin


def test_the_first_piece_of_either_side_ends_a_line():
    assert_board(played("ChessNim", "P@f8 P@d8 R@a8"), """
        R - - p . P . .
        - . - . - . . .
        - . . . . . . .
        - . . . . . . .
        - . . . . . . .
        - . . . . . . .
        - . . . . . . .
        - . . . . . . .
    """)  # fmt: skip
