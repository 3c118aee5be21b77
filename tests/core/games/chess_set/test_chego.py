"""CheGo, rule by rule."""

import kifu
from tests.core.games.examples import (
    assert_board,
    assert_changes,
    assert_may_go,
    assert_refused,
    assert_state,
    play,
    played,
)
from tests.support.helpers import SAMPLES

TWO_TO_ONE = "R@a1 R@h8 B@d5"  # the first side reaches a8 and h1 twice and the other once; each reaches g8 once


def test_1_equal_numbers_leave_a_square_neutral():
    game = played("CheGo", "R@a1")
    assert_state(game, scores=[14, 0])
    assert_state(play(game, "R@h8"), scores=[12, 12])
    assert play(game, "N@a8").state["board"][0] == "N......r"


def test_1_more_pieces_own_a_square():
    game = played("CheGo", TWO_TO_ONE)
    assert_board(game, """
        . . . . . . . r
        . . . . . . . .
        . . . . . . . .
        . . . B . . . .
        . . . . . . . .
        . . . . . . . .
        . . . . . . . .
        R . . . . . . .
    """)  # fmt: skip
    assert_state(game, scores=[14 + 9, 11])
    assert_refused(game, "N@a8", "not-neutral")
    assert_state(played("CheGo", "pass " + TWO_TO_ONE), scores=[11, 14 + 9])


def test_with_sole_control_a_square_that_both_reach_is_neutral():
    game = played("CheGo", TWO_TO_ONE, Control="sole")
    assert_state(game, scores=[12 + 9, 11])
    assert_refused(game, "N@a7", "not-neutral")
    assert_changes(game, "N@a8", """
        . . . . . . . r  |  n . . . . . . r
        . . . . . . . .  |  . . . . . . . .
        . . . . . . . .  |  . . . . . . . .
        . . . B . . . .  |  . . . B . . . .
        . . . . . . . .  |  . . . . . . . .
        . . . . . . . .  |  . . . . . . . .
        . . . . . . . .  |  . . . . . . . .
        R . . . . . . .  |  R . . . . . . .
    """)  # fmt: skip
    assert_state(played("CheGo", "pass " + TWO_TO_ONE, Control="sole"), scores=[11, 12 + 9])


def test_2_a_piece_goes_on_a_neutral_square_from_which_it_reaches_no_piece():
    assert_may_go(played("CheGo", "R@a1 N@c3"), "R", """
        . * . * * * * *
        . * . * * * * *
        . * . * * * * *
        . . . . * * * *
        . * . * . * * *
        . . n . . . . .
        . * . * . * * *
        R . . . . . . .
    """)  # fmt: skip


def test_2_it_must_reach_an_empty_square():
    assert_may_go(played("CheGo", "P@e4"), "P", """
        * * * * * * * *
        * * * * * * * *
        * * * * * * * *
        * * * . * . * *
        * * * * P * * *
        * * * * * * * *
        * * * * * * * *
        . . . . . . . .
    """)  # fmt: skip


def test_3_a_piece_that_reaches_no_empty_square_is_captured_for_a_point():
    game = played("CheGo", "P@a2 P@c4 pass")
    assert_changes(game, "N@b3", """
        . . . . . . . .  |  . . . . . . . .
        . . . . . . . .  |  . . . . . . . .
        . . . . . . . .  |  . . . . . . . .
        . . . . . . . .  |  . . . . . . . .
        . . p . . . . .  |  . . p . . . . .
        . . . . . . . .  |  . n . . . . . .
        P . . . . . . .  |  . . . . . . . .
        . . . . . . . .  |  . . . . . . . .
    """)  # fmt: skip
    assert_state(game, captures=[0, 1], scores=[0, 6 + 1 + 1], hands=["KQRRBBNNPPPPPPP", "KQRRBBNPPPPPPP"])


def test_3_all_go_at_once_and_the_movers_own_too():
    game = played("CheGo", "K@a1 P@b3 pass P@a2 pass P@a3 N@b2 pass")
    assert_state(game, captures=[1, 0])
    assert_changes(game, "N@b1", """
        . . . . . . . .  |  . . . . . . . .
        . . . . . . . .  |  . . . . . . . .
        . . . . . . . .  |  . . . . . . . .
        . . . . . . . .  |  . . . . . . . .
        . . . . . . . .  |  . . . . . . . .
        . p . . . . . .  |  . p . . . . . .
        p N . . . . . .  |  . N . . . . . .
        K . . . . . . .  |  . N . . . . . .
    """)  # fmt: skip
    assert_state(game, captures=[2, 1], scores=[7 + 2, 2 + 1])


def test_3_one_piece_may_capture_for_both_sides():
    game = played("CheGo", "N@h8 N@h1 P@a2 P@a4 N@b3")
    assert_state(game, captures=[1, 1])
    assert game.state["board"][4:7] == ["........", ".N......", "........"]


def test_4_and_5_two_passes_running_end_the_game_and_more_points_win():
    game = played("CheGo", "pass N@a1 pass")
    assert_state(game, passes=1, seat=2, result="*")
    assert_state(play(game, "pass"), scores=[0, 2], result="0-1")
    assert game.legal() == []


def test_5_equal_points_draw():
    assert_state(played("CheGo", "N@a1 N@h8 pass pass"), scores=[2, 2], result="1/2-1/2")


def test_an_empty_hand_can_only_pass():
    assert played("CheGo", "N@a1 N@h8", Pieces="N").legal() == ["pass"]


def test_the_inventors_game_has_his_score():
    (record,) = kifu.read(SAMPLES / "chego.kifu")
    assert kifu.check(record).scores == [19, 17]
