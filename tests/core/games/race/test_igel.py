"""Igel Ärgern without powers, rule by rule as docs/rules.md numbers them."""

import pytest

from tests.core.games.examples import (
    SHORT,
    assert_board,
    assert_changes,
    assert_choices,
    assert_refused,
    assert_state,
    play,
    played,
    short_race,
)


def test_the_default_course():
    assert_board(played("Igel"), """
        .  .  .  () .  .  .  .  .
        .  .  .  .  .  .  () .  .
        .  .  .  .  () .  .  .  .
        .  .  .  .  .  () .  .  .
        .  .  () .  .  .  .  .  .
        .  .  .  .  .  .  .  () .
    """)  # fmt: skip


def test_a_smaller_course_drops_the_pits_that_are_not_between_start_and_goal():
    assert_board(played("Igel", Lanes=4, Columns=6), """
        .  .  .  () .  .
        .  .  .  .  .  .
        .  .  .  .  () .
        .  .  .  .  .  .
    """)  # fmt: skip


@pytest.mark.parametrize(
    ("option", "minimum", "maximum"),
    [("Lanes", 3, 6), ("Columns", 5, 12), ("Seats", 2, 6)],
    ids=["lanes", "columns", "seats"],
)
def test_the_limits_of_the_options(option, minimum, maximum):
    for value in (minimum, maximum):
        state = played("Igel", **{option: value}).state
        assert {"Lanes": state["lanes"], "Columns": state["columns"], "Seats": len(state["scores"])}[option] == value
    for value in (minimum - 1, maximum + 1):
        with pytest.raises(ValueError, match=str(value)):
            played("Igel", **{option: value})


def test_a_pit_lies_between_start_and_goal():
    assert_state(played("Igel", Pits="b1 h6"), pits=["b1", "h6"])
    for square in ("a6", "i1"):
        with pytest.raises(ValueError, match="not between start and goal"):
            played("Igel", Pits=square)


def test_pits_are_squares_and_the_record_omits_the_default_ones():
    assert played("Igel", Pits="b2 c1").record().tags["Pits"] == "c1 b2"
    assert played("Igel", Pits="none").record().tags["Pits"] == "none"
    assert "Pits" not in played("Igel", Lanes=3, Columns=5, Pits="d1").record().tags
    with pytest.raises(ValueError, match="is not a square"):
        played("Igel", Pits="deep")


def test_1_a_hedgehog_starts_on_top_of_a_lowest_stack():
    game = played("Igel", "a1", **SHORT)
    assert_choices(game, "@a2 @a3")
    assert_changes(play(game, "a2 a3"), "a1", """
        1  .  .  .  .  |  12 .  .  .  .
        2  .  .  .  .  |  2  .  .  .  .
        1  .  .  .  .  |  1  .  .  .  .
    """)  # fmt: skip
    assert_choices(game, "@a2 @a3")


def test_1_a_seat_that_is_in_all_the_lowest_stacks_may_start_anywhere():
    game = played("Igel", "a1 a2 a3 a1 a3", **SHORT)
    assert_choices(game, "@a1 @a2 @a3")
    assert_changes(game, "a3", """
        12 .  .  .  .  |  12  .  .  .  .
        2  .  .  .  .  |  2   .  .  .  .
        11 .  .  .  .  |  112 .  .  .  .
    """)  # fmt: skip
    assert_choices(game, "@a2")


def test_1_each_seat_places_four_and_then_seat_1_rolls():
    game = played("Igel", "a1 a2 a3 a2 a3 a1 a3 a1 a2 a1 a2", Seats=3, **SHORT)
    assert_state(game, seat=3, round=4, awaits="placement")
    assert_state(play(game, "a3"), seat=1, round=5, awaits="roll")


def test_2_a_pit_holds_its_stack_while_any_hedgehog_is_behind():
    game = short_race("Igel", "a1..b1 2:", Pits="b1")
    assert_board(game, """
        12  (1) .  .  .
        212 .   .  .  .
        12  .   .  .  .
    """)  # fmt: skip
    assert_choices(play(game, "a2-b2 1:"), "a2-a1 a2-a3 skip")
    assert_choices(play(game, "skip"), "a1-b1")


def test_2_a_pit_lets_go_once_nobody_is_in_an_earlier_column():
    game = short_race("Igel", "a3..b3 a3..b3 a2..b2 a2..b2 a2..b2 a1..b1 a1..b1 1:", Pits="b3")
    assert_changes(game, "a1-b1", """
        1  12   .  .  .  |  .  121  .  .  .
        .  212  .  .  .  |  .  212  .  .  .
        .  (21) .  .  .  |  .  (21) .  .  .
    """)  # fmt: skip
    assert_choices(play(game, "3:"), "b1-b2 b3-b2 skip")
    assert_choices(play(game, "skip"), "b3-c3")


def test_2_a_pit_is_checked_before_each_step():
    moves = "a3..b3 a3..b3 a2..b2 a2..b2 a2..b2 a1..b1 a1..b1 b2..c2 1: a1-b1"
    assert_choices(short_race("Igel", moves, Pits="b3", Rules="ForwardFirst"), "b1-b2 b2-b1 b2-b3 b3-b2 skip")


def test_2_a_hedgehog_in_the_goal_moves_no_more():
    game = short_race("Igel", "a1..e1 1:")
    assert_board(game, """
        12  .  .  .  1
        212 .  .  .  .
        12  .  .  .  .
    """)  # fmt: skip
    assert_choices(game, "a1-b1")


def test_3_first_the_mover_may_shift_a_hedgehog_of_its_own_whatever_the_die_shows():
    game = short_race("Igel", "a3..b3 3:")
    assert_state(game, seat=2, awaits="lane-change", die=3)
    assert_choices(game, "a2-a1 a2-a3 b3-b2 skip")
    assert_changes(game, "a2-a1", """
        121 .  .  .  .  |  1212 .  .  .  .
        212 .  .  .  .  |  21   .  .  .  .
        1   2  .  .  .  |  1    2  .  .  .
    """)  # fmt: skip
    assert_state(game, seat=2, awaits="advance", die=3)


def test_3_then_it_must_advance_anybodys_hedgehog_in_the_rolled_lane():
    game = short_race("Igel", "a3..b3 3: skip")
    assert_choices(game, "a3-b3 b3-c3")
    assert_changes(game, "a3-b3", """
        121 .  .  .  .  |  121 .  .  .  .
        212 .  .  .  .  |  212 .  .  .  .
        1   2  .  .  .  |  .   21 .  .  .
    """)  # fmt: skip
    assert_state(game, seat=1, round=6, awaits="roll", legs=0, die=None)


def test_3_a_lane_change_may_empty_the_rolled_lane_and_then_nothing_advances():
    game = played("Igel", "a1 a2 a3 a4 a5 a6 a2 a1 3:", Columns=5, Pits="none")
    assert_changes(game, "a3-a4", """
        12 .  .  .  .  |  12 .  .  .  .
        21 .  .  .  .  |  21 .  .  .  .
        1  .  .  .  .  |  .  .  .  .  .
        2  .  .  .  .  |  21 .  .  .  .
        1  .  .  .  .  |  1  .  .  .  .
        2  .  .  .  .  |  2  .  .  .  .
    """)  # fmt: skip
    assert_state(game, seat=2, awaits="roll")
    assert_state(play(game, "6: a6-b6"), seat=1, awaits="roll")


def test_4_only_a_lane_is_rolled():
    game = short_race("Igel")
    assert_choices(game, "1: 2: 3:")
    assert_refused(game, "4:", "bad-roll")
    assert_refused(game, "6:", "bad-roll")


def test_5_three_in_the_goal_win_covered_or_not_whoever_moved_them():
    game = short_race("Igel", "a1..e1 a1..e1 a1..e1 a2..b2 a2..b2 b2..d2 a3..b3")
    assert_state(game, seat=2, scores=[2, 1], result="*")
    assert_changes(game, "2: d2-e2", """
        .  .  .  .  121  |  .  .  .  .  121
        2  2  .  1  .    |  2  2  .  .  1
        1  2  .  .  .    |  1  2  .  .  .
    """)  # fmt: skip
    assert_state(game, seat=None, awaits="nothing", scores=[3, 1], result="1-0")
    assert game.legal() == []
    assert_refused(game, "1:", "game-over")


def test_5_a_step_from_two_in_the_goal_to_four_wins_too():
    game = short_race("Igel", "a1..e1 a1..e1 a3..e3 a2..d2 a2..d2 a2..d2 2: d2-e2x3", Rules="Sandwich")
    assert_state(game, scores=[2, 4], result="0-1")


def test_5_seats_that_get_there_with_the_same_step_share_the_win():
    game = short_race("Igel", "a1..e1 a1..e1 a1..e1 a2..d2 a2..d2 a2..d2", Rules="Sandwich")
    assert_changes(game, "2: d2-e2x3", """
        .  .  .  .   121  |  .  .  .  .  121
        .  .  .  212 .    |  .  .  .  .  212
        12 .  .  .   .    |  12 .  .  .  .
    """)  # fmt: skip
    assert_state(game, scores=[3, 3], result="1/2-1/2")
