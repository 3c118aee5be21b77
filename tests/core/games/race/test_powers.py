"""The ten powers, on a short course where seat 1 is the first to roll."""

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

BURIED = "a1 a2 a3 a3 a2 a1 a1 a1 "  # set-up that leaves 1212, 21 and 12


def with_powers(powers, actions="", **options):
    return short_race("Igel", actions, Rules=powers, **options)


def test_rules_gives_every_seat_the_powers():
    assert_state(with_powers("Tube Fizzy"), powers=[["Fizzy", "Tube"]] * 2)
    assert_state(with_powers("none"), powers=[[], []])
    ten = "Anarcho Backwards Fizzy ForwardFirst Jostle Memory Sandwich Tube Turbo Urhedgehog"
    assert_state(played("Igel", Rules="all"), powers=[ten.split()] * 2)


def test_the_rulebooks_numbers():
    names = "Fizzy Turbo Memory Sandwich Tube Urhedgehog Anarcho Jostle ForwardFirst Backwards"
    numbers = [4, 5, 6, 8, 9, 10, 11, 13, 31, 32]
    assert [played("Igel", Rules=number).state["powers"][0] for number in numbers] == [[name] for name in names.split()]


def test_a_power_acts_only_in_its_holders_turns():
    game = short_race("Urigel", "1:", Deal="2:Tube")
    assert_choices(game, "a1-a2 skip")
    assert_choices(play(game, "a1-b1 1:"), "a1-a2 a1-a3 a2-a1 a2-a3 a3-a1 a3-a2 skip")


def test_fizzy_lifts_the_lowest_of_a_mover_with_no_free_hedgehog():
    game = played("Igel", BURIED + "a2..b2 a2..b2", Rules="Fizzy", **SHORT)
    assert_choices(game, "1: 2: 3:")
    assert_choices(play(game, "1:"), "^a1 ^a3 ^b2 skip")
    assert_changes(game, "^a1", """
        1212 .  .  .  .  |  2121 .  .  .  .
        .    12 .  .  .  |  .    12 .  .  .
        12   .  .  .  .  |  12   .  .  .  .
    """)  # fmt: skip
    assert_choices(game, "a1-b1")


def test_fizzy_works_in_a_pit_and_with_others_below_but_not_on_the_top_one():
    game = with_powers("Fizzy", "a2..b2 a2..b2 a2..b2 a1..b1 1:", Pits="b1 b2")
    assert_choices(game, "^a1 ^a3 ^b2 skip")
    assert_changes(game, "^b2", """
        12 (1)   .  .  .  |  12 (1)   .  .  .
        .  (212) .  .  .  |  .  (221) .  .  .
        12 .     .  .  .  |  12 .     .  .  .
    """)  # fmt: skip


def test_fizzy_lifts_nothing_in_the_goal():
    game = with_powers("Fizzy", "a1..e1 a1..e1 a1..e1 1:")
    assert_board(game, """
        .   .  .  .  121
        212 .  .  .  .
        12  .  .  .  .
    """)  # fmt: skip
    assert_choices(game, "^a2 ^a3 skip")


def test_fizzy_does_nothing_while_a_hedgehog_is_free():
    assert_choices(with_powers("Fizzy", "1:"), "a1-a2 skip")


def test_fizzy_asks_only_about_the_movers_own_even_with_anarcho():
    game = played("Igel", BURIED + "a2..b2 a2..b2 1:", Rules="Fizzy Anarcho", **SHORT)
    assert_choices(game, "^a1 ^a3 ^b2 a1-a2 a3-a2 b2-b1 b2-b3 skip")


def test_fizzy_with_anarcho_is_the_same_for_seat_2():
    game = with_powers("Fizzy Anarcho", "a3..b3 a3..b3 a1..b1 1: a1-a2 b1-c1 1: a1-a2 c1-d1 1:")
    assert_board(game, """
        .     .  .  1  .
        21221 .  .  .  .
        .     21 .  .  .
    """)  # fmt: skip
    assert_choices(game, "^a2 ^b3 a2-a1 a2-a3 b3-b2 d1-d2 skip")


def test_turbo_rolls_two_dice_for_two_legs_in_either_order():
    game = with_powers("Turbo")
    assert_choices(game, "11: 12: 13: 22: 23: 33:")
    assert_state(play(game, "13:"), awaits="die", dice=[1, 3], legs=2, die=None)
    assert_choices(game, "use=1 use=3")
    assert_state(play(game, "use=3"), dice=[1], legs=1, die=3)
    assert_changes(game, "a1-a2 a3-b3 use=1 a3-a2 a1-b1", """
        121 .  .  .  .  |  1     2  .  .  .
        212 .  .  .  .  |  21211 .  .  .  .
        12  .  .  .  .  |  .     2  .  .  .
    """)  # fmt: skip
    assert_state(game, seat=2, awaits="roll", spares=[None, None])
    assert_choices(play(game, "22:"), "use=2")


def test_memory_rolls_a_missing_spare_just_before_the_roll():
    game = with_powers("Memory")
    assert_choices(game, "keep=1 keep=2 keep=3")
    assert_refused(game, "keep=4", "bad-roll")
    assert_refused(game, "keep=0", "bad-roll")
    assert_state(play(game, "keep=3"), seat=1, awaits="roll", spares=[3, None])


@pytest.mark.parametrize(("leg", "spare"), [("use=1 a1-b1", 3), ("use=3 a3-b3", 1)])
def test_memory_keeps_the_die_that_is_not_used(leg, spare):
    game = with_powers("Memory", "keep=3 1:")
    assert_choices(game, "use=1 use=3")
    assert_state(game, dice=[1, 3], legs=1, spares=[None, None])
    assert_state(play(game, leg), seat=2, awaits="spare", spares=[spare, None])
    assert_state(play(game, "keep=2 2: use=2 a2-b2"), seat=1, awaits="roll", spares=[spare, 2])


def test_memory_and_turbo_use_two_dice_of_three():
    game = with_powers("Memory Turbo", "keep=2 13:")
    assert_choices(game, "use=1 use=2 use=3")
    assert_choices(play(game, "use=2 a2-b2"), "use=1 use=3")
    assert_state(play(game, "use=1 a1-b1"), seat=2, spares=[3, None])


def test_sandwich_carries_all_between_two_of_the_movers_in_both_steps():
    game = with_powers("Sandwich", "2:")
    assert_choices(game, "a1-a2 a1-a2x3 skip")
    assert_changes(game, "a1-a2x3", """
        121 .  .  .  .  |  .      .  .  .  .
        212 .  .  .  .  |  212121 .  .  .  .
        12  .  .  .  .  |  12     .  .  .  .
    """)  # fmt: skip
    assert_choices(game, "a2-b2 a2-b2x3 a2-b2x5")
    assert_changes(game, "a2-b2x5", """
        .      .  .  .  .  |  .  .     .  .  .
        212121 .  .  .  .  |  2  12121 .  .  .
        12     .  .  .  .  |  12 .     .  .  .
    """)  # fmt: skip


def test_a_sandwich_may_be_two_and_is_never_another_seats():
    assert_choices(with_powers("Sandwich", "2: skip"), "a2-b2")
    assert_choices(with_powers("Sandwich", "a1..b1 1: a2-a1"), "a1-b1 a1-b1x2 b1-c1")


def test_tube_makes_the_outer_lanes_neighbours():
    game = played("Igel", "a1 a2 a3 a4 a2 a3 a1 a4 1:", Rules="Tube", **SHORT | {"Lanes": 4})
    assert_choices(game, "a1-a2 a1-a4 a2-a1 a2-a3 skip")
    assert_changes(game, "a1-a4", """
        11 .  .  .  .  |  1   .  .  .  .
        21 .  .  .  .  |  21  .  .  .  .
        12 .  .  .  .  |  12  .  .  .  .
        22 .  .  .  .  |  221 .  .  .  .
    """)  # fmt: skip


def test_urhedgehog_frees_anybodys_hedgehog_from_a_pit():
    game = with_powers("Urhedgehog", "a1..b1 1: skip", Pits="b1")
    assert_state(game, seat=2)
    assert_changes(game, "b1-c1", """
        12  (1) .  .  .  |  12  () 1  .  .
        212 .   .  .  .  |  212 .  .  .  .
        12  .   .  .  .  |  12  .  .  .  .
    """)  # fmt: skip


def test_anarcho_shifts_anybodys_free_hedgehog():
    game = with_powers("Anarcho", "1:")
    assert_choices(game, "a1-a2 a2-a1 a2-a3 a3-a2 skip")
    assert_changes(game, "a2-a3", """
        121 .  .  .  .  |  121 .  .  .  .
        212 .  .  .  .  |  21  .  .  .  .
        12  .  .  .  .  |  122 .  .  .  .
    """)  # fmt: skip


def test_jostle_pushes_a_whole_stack_in_order_and_so_on_down_the_lane():
    game = with_powers("Jostle", "2:")
    assert_changes(game, "a1-a2", """
        121 .  .  .  .  |  12 .   .  .  .
        212 .  .  .  .  |  1  212 .  .  .
        12  .  .  .  .  |  12 .   .  .  .
    """)  # fmt: skip
    assert_changes(play(game, "b2-c2 2:"), "a2-b2", """
        12 .  .  .  .  |  12 .  .  .  .
        1  21 2  .  .  |  .  1  21 2  .
        12 .  .  .  .  |  12 .  .  .  .
    """)  # fmt: skip


def test_jostle_stacks_in_a_pit_unless_the_mover_has_urhedgehog():
    assert_changes(with_powers("Jostle", "a1..b1 1:", Pits="b1"), "a1-b1", """
        12  (1) .  .  .  |  1   (12) .  .  .
        212 .   .  .  .  |  212 .    .  .  .
        12  .   .  .  .  |  12  .    .  .  .
    """)  # fmt: skip
    assert_changes(with_powers("Jostle Urhedgehog", "a1..b1 1:", Pits="b1"), "a1-b1", """
        12  (1) .  .  .  |  1   (2) 1  .  .
        212 .   .  .  .  |  212 .   .  .  .
        12  .   .  .  .  |  12  .   .  .  .
    """)  # fmt: skip


def test_jostle_stacks_in_the_goal():
    assert_changes(with_powers("Jostle", "a1..e1 a1..d1 a1..c1 1:"), "c1-d1", """
        .   .  1  2  1  |  .   .  .  1  12
        212 .  .  .  .  |  212 .  .  .  .
        12  .  .  .  .  |  12  .  .  .  .
    """)  # fmt: skip


def test_with_jostle_a_hedgehog_that_goes_back_leaves_before_it_pushes():
    assert_changes(with_powers("Jostle Backwards", "a1..b1 1:"), "b1-a1", """
        12  1  .  .  .  |  1   12 .  .  .
        212 .  .  .  .  |  212 .  .  .  .
        12  .  .  .  .  |  12  .  .  .  .
    """)  # fmt: skip


def test_forward_first_puts_the_advance_before_a_lane_change_that_may_be_left_out():
    game = with_powers("ForwardFirst", "1:")
    assert_choices(game, "a1-b1")
    assert_choices(play(game, "a1-b1"), "b1-b2 skip")
    assert_changes(game, "b1-b2", """
        12  1  .  .  .  |  12  .  .  .  .
        212 .  .  .  .  |  212 1  .  .  .
        12  .  .  .  .  |  12  .  .  .  .
    """)  # fmt: skip
    assert_state(game, seat=2, awaits="roll")


def test_backwards_takes_anybodys_hedgehog_back_unless_it_is_at_the_start():
    game = with_powers("Backwards", "a1..b1 1: skip")
    assert_state(game, seat=2)
    assert_choices(game, "a1-b1 b1-c1 b1-a1")
    assert_changes(game, "b1-a1", """
        12  1  .  .  .  |  121 .  .  .  .
        212 .  .  .  .  |  212 .  .  .  .
        12  .  .  .  .  |  12  .  .  .  .
    """)  # fmt: skip
    assert_choices(play(game, "a1..c1 1: skip"), "a1-b1 c1-d1 c1-b1")
