"""ChessNim, rule by rule. A dot is a free square, and a dash an empty one that some piece reaches."""

from tests.core.games.examples import assert_changes, assert_may_go, assert_refused, assert_state, play, played


def test_1_a_square_is_free_until_a_piece_reaches_it():
    assert_changes(played("ChessNim"), "P@e4 P@b7 K@h1 N@a1", """
        . . . . . . . .  |  . . . . . . . .
        . . . . . . . .  |  . p . . . . . .
        . . . . . . . .  |  - . - . . . . .
        . . . . . . . .  |  . . . - . - . .
        . . . . . . . .  |  . . . . P . . .
        . . . . . . . .  |  . - . . . . . .
        . . . . . . . .  |  . . - . . . - -
        . . . . . . . .  |  n . . . . . - K
    """)  # fmt: skip


def test_2_a_piece_may_block_a_line_if_it_takes_more_squares_than_it_frees():
    assert_changes(played("ChessNim", "R@a1"), "B@a4", """
        - . . . . . . .  |  . . . . - . . .
        - . . . . . . .  |  . . . - . . . .
        - . . . . . . .  |  . . - . . . . .
        - . . . . . . .  |  . - . . . . . .
        - . . . . . . .  |  b . . . . . . .
        - . . . . . . .  |  - - . . . . . .
        - . . . . . . .  |  - . - . . . . .
        R - - - - - - -  |  R - - - - - - -
    """)  # fmt: skip


def test_2_but_not_if_it_frees_as_many():
    # A knight on a4 or d1 takes four squares and frees four.
    assert_may_go(played("ChessNim", "R@a1"), "N", """
        * * * * * * * *
        * * * * * * * *
        * * * * * * * *
        * * * * * * * *
        - * * * * * * *
        - * * * * * * *
        - * * * * * * *
        R - - - * * * *
    """)  # fmt: skip


def test_3_whoever_takes_the_last_free_square_wins():
    game = played("ChessNim", "Q@b2 Q@d4 Q@e5 Q@f6", Pieces="Q*")
    assert_changes(game, "Q@h8", """
        . - . - - - . -  |  - - - - - - - Q
        - - - - - - - .  |  - - - - - - - -
        - - - - - q - -  |  - - - - - q - -
        - - - - Q - - -  |  - - - - Q - - -
        - - - q - - - -  |  - - - q - - - -
        - - - - - - - .  |  - - - - - - - -
        - Q - - - - - -  |  - Q - - - - - -
        - - - - - - - .  |  - - - - - - - -
    """)  # fmt: skip
    assert_state(game, result="1-0", scores=None)
    assert game.legal() == []


def test_3_an_empty_hand_loses_even_while_squares_are_free():
    game = played("ChessNim", "P@a1", Pieces="P")
    assert_state(game, result="*")
    assert_state(play(game, "P@h8"), result="0-1", hands=["", ""])
    assert len(game.state["free"]) == 60


def test_pieces_is_each_hand_and_a_star_never_runs_out():
    game = played("ChessNim", "K@a1 K@c1 K@e1 N@h8", Pieces="NK*PP")
    assert_state(play(game, "P@a5"), hands=["K*NP", "K*PP"])
    assert_refused(game, "N@d5", "not-in-hand")
