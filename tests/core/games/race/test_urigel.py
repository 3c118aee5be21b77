"""Urigel, rule by rule as docs/rules.md numbers them."""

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

THREE_SEATS = "a1 a2 a3 a2 a3 a1 a3 a1 a2 a1 a2 a3 "
# Seat 1 has two hedgehogs home and a third on d2, and is to roll.
NEARLY_HOME = "a1..e1 a1..e1 a1..e1 a2..b2 a2..d2 "
FINISHES = "2: d2-e2 "


def urigel(actions="", **options):
    return short_race("Urigel", actions, **options)


def three_seats(actions="", **options):
    return played("Urigel", THREE_SEATS + actions, Seats=3, **SHORT, **options)


def test_the_course_is_igels_without_lane_6():
    assert_board(played("Urigel"), """
        .  .  .  () .  .  .  .  .
        .  .  .  .  .  .  () .  .
        .  .  .  .  () .  .  .  .
        .  .  .  .  .  () .  .  .
        .  .  () .  .  .  .  .  .
    """)  # fmt: skip


def test_1_the_bank_has_all_cards_and_nobody_has_chips():
    game = urigel()
    assert_state(game, powers=[[], []], chips=[0, 0], auction=None)
    assert len(game.state["bank"]) == 10


def test_a_deal_hands_out_cards_and_chips():
    game = urigel(Cards="Fizzy Tube Anarcho Jostle", Deal="2:Tube+12 2:Fizzy+1 1:Anarcho")
    assert_state(game, powers=[["Anarcho"], ["Fizzy", "Tube"]], chips=[0, 13], bank=["Jostle"])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"Lanes": 2}, "from 3 to"),
        ({"Lanes": 6}, "from 3 to 5"),
        ({"MaxBid": 0}, "from 1 to 9999"),
        ({"MaxBid": 10_000}, "from 1 to 9999"),
        ({"Sixes": 6}, "from 0 to 5"),
        ({"ChipReturn": 0}, "from 1 to 9"),
        ({"HedgehogsHome": 5}, "from 1 to 4"),
        ({"Cards": "none"}, "At least one card"),
        ({"Deal": "3:Tube"}, "a seat that this game lacks"),
        ({"Deal": "1:Tube", "Cards": "Turbo"}, "not in play"),
    ],
)
def test_the_limits_of_the_options(options, words):
    with pytest.raises(ValueError, match=words):
        played("Urigel", **options)


def test_2_a_six_starts_an_auction_in_place_of_the_leg():
    game = urigel()
    assert_choices(game, "1: 2: 3: 6:")
    assert_changes(game, "6: auction=Tube pass pass", """
        121 .  .  .  .  |  121 .  .  .  .
        212 .  .  .  .  |  212 .  .  .  .
        12  .  .  .  .  |  12  .  .  .  .
    """)  # fmt: skip
    assert_state(game, seat=2, awaits="roll", auction=None, powers=[[], []], chips=[0, 0])


@pytest.mark.parametrize("roll", ["16:", "66:"])
def test_2_with_turbo_one_six_or_two_start_one_auction(roll):
    assert_state(urigel(f"{roll} auction=Tube pass pass", Deal="1:Turbo"), seat=2, awaits="roll")


def test_2_a_spare_die_does_not_avoid_it_and_is_never_a_six():
    game = urigel(Deal="1:Memory")
    assert_refused(game, "keep=6", "bad-roll")
    assert_state(play(game, "keep=2 6:"), awaits="card")
    assert_state(play(game, "auction=Tube pass pass"), seat=2, spares=[2, None])


def test_3_the_mover_names_any_card_in_play_and_its_owner_sets_a_reserve():
    game = urigel("6:", Cards="Fizzy Tube Jostle", Deal="1:Fizzy 2:Tube", MaxBid=3)
    assert_choices(game, "auction=Fizzy auction=Tube auction=Jostle")
    assert_state(play(game, "auction=Tube"), seat=2, mover=1, awaits="reserve")
    assert_choices(game, "reserve=1 reserve=2 reserve=3")
    assert_refused(game, "reserve=4", "bid-too-high")
    assert_choices(play(game, "reserve=2"), "pass bid=2 bid=3")
    assert_state(game, auction={"card": "Tube", "owner": 2, "reserve": 2, "bid": None, "bidder": None, "waiting": [1]})


def test_4_each_seat_bids_once_ending_with_the_mover_and_tops_all_earlier_bids():
    game = three_seats("1: a1-b1 6: auction=Tube", MaxBid=3)
    assert_state(game, mover=2, seat=3)
    assert_choices(game, "pass bid=1 bid=2 bid=3")
    assert_state(play(game, "bid=2"), seat=1)
    assert_state(play(game, "pass"), seat=2)
    assert_state(game, auction={"card": "Tube", "owner": None, "reserve": None, "bid": 2, "bidder": 3, "waiting": [2]})
    assert_choices(game, "pass bid=3")
    assert_refused(game, "bid=1", "bid-too-low")
    assert_state(play(game, "bid=3"), seat=3, awaits="roll", powers=[[], ["Tube"], []], chips=[0, 3, 0])


@pytest.mark.parametrize(("owner", "bidders"), [(1, [2, 3]), (2, [3, 1]), (3, [2, 1])])
def test_4_the_owner_does_not_bid(owner, bidders):
    assert three_seats("6: auction=Tube reserve=1", Deal=f"{owner}:Tube").state["auction"]["waiting"] == bidders


def test_4_a_bid_cannot_be_matched():
    assert_choices(urigel("6: auction=Tube bid=1", MaxBid=3), "pass bid=2 bid=3")


def test_4_nobody_names_another_card_or_a_reserve_during_the_bids():
    game = urigel("6: auction=Tube bid=1")
    assert game.state["auction"]["bidder"] == 2
    assert_refused(game, "auction=Turbo", "unexpected-action")
    assert_refused(game, "reserve=5", "unexpected-action")


def test_4_the_highest_bid_is_999():
    assert urigel("6: auction=Tube").legal()[-1] == "bid=999"


@pytest.mark.parametrize(("bid", "chips"), [(2, [3, 1 + 2]), (5, [0, 1 + 5]), (8, [0, 1 + 8])])
def test_5_the_buyer_takes_the_sellers_chips_and_then_the_banks(bid, chips):
    game = urigel(f"6: auction=Tube reserve=2 bid={bid}", Deal="1:Tube+5 2:Fizzy+1")
    assert_state(game, chips=chips, powers=[[], ["Fizzy", "Tube"]])


def test_5_with_no_bid_the_owner_keeps_card_and_chips():
    assert_state(urigel("6: auction=Tube reserve=2 pass", Deal="1:Tube+5"), chips=[5, 0], powers=[["Tube"], []])


@pytest.mark.parametrize(("card", "spares", "awaits"), [("Memory", [None, None], "spare"), ("Tube", [2, None], "roll")])
def test_5_the_spare_is_lost_with_memory_and_with_no_other_card(card, spares, awaits):
    game = urigel(f"keep=2 6: auction={card} reserve=2 bid=5", Deal="1:Memory+3 1:Tube")
    assert_state(game, spares=spares, seat=2, awaits=awaits)


def test_6_a_seat_with_three_home_passes_and_its_last_hedgehog_stays():
    game = urigel(NEARLY_HOME, Deal="1:Tube+9")
    assert_refused(game, "pass", "cannot-pass")
    assert_changes(game, FINISHES + "a3..b3", """
        .  .  .  .  121  |  .  .  .  .  121
        2  2  .  1  .    |  2  2  .  .  1
        12 .  .  .  .    |  1  2  .  .  .
    """)  # fmt: skip
    assert_choices(game, "pass")
    assert_refused(game, "1:", "must-pass")
    assert_state(play(game, "pass a3..b3"), seat=1, awaits="pass", powers=[["Tube"], []])


def test_6_a_seat_with_all_four_home_has_finished_too():
    game = urigel("a1..e1 a1..e1 a3..e3 a2..d2 a2..d2 a2..d2 2: d2-e2x3", Deal="2:Sandwich+5")
    assert_state(game, scores=[2, 4], chips=[0, 4])


def test_6_finishing_ends_the_movers_turn():
    # With ForwardFirst a lane change would follow, and seat 1 is on top on b3.
    game = urigel(NEARLY_HOME + "a3..b3 a3..b3 " + FINISHES, Deal="1:ForwardFirst+9")
    assert_state(game, seat=2, awaits="roll")


def test_6_a_mover_that_brings_another_seat_home_goes_on():
    game = urigel(NEARLY_HOME + "a3..b3 " + FINISHES, Deal="1:Tube+9 2:ForwardFirst")
    assert_state(game, seat=2, awaits="lane-change", chips=[9, 0])
    assert_state(play(game, "skip"), seat=1, awaits="pass", chips=[8, 0])


def test_6_a_finished_seat_still_bids():
    game = urigel(NEARLY_HOME + FINISHES + "6: auction=Fizzy bid=4 pass", Deal="1:Tube+9")
    assert_state(game, powers=[["Fizzy", "Tube"], []], chips=[9 - 1 + 4 - 1, 0])


def test_7_and_8_a_finished_seat_returns_a_chip_after_every_turn_and_wins_with_the_last():
    game = urigel(NEARLY_HOME, Deal="1:Tube+4 2:Fizzy+7")
    assert_state(game, chips=[4, 7])
    for turn, chips in [(FINISHES, 3), ("6: auction=Turbo pass pass", 2), ("pass", 1)]:
        assert_state(play(game, turn), chips=[chips, 7], result="*")
    assert_state(play(game, "a3..b3"), chips=[0, 7], result="1-0")


def test_8_a_seat_with_no_chips_wins_with_the_step_that_brings_it_home():
    game = urigel(NEARLY_HOME + "a3..b3 " + FINISHES, Deal="2:ForwardFirst")
    assert_state(game, result="1-0", awaits="nothing")


def test_8_a_seat_that_finishes_later_with_fewer_chips_wins():
    game = urigel(NEARLY_HOME + "b2..d2 a3..d3 a2..b2 2: d2-e2 2: d2-e2", Deal="1:Tube+9")
    assert_state(game, scores=[3, 2], result="*")
    assert_state(play(game, "pass 3: d3-e3"), scores=[3, 3], chips=[7, 0], result="0-1")


def test_8_seats_that_return_their_last_chips_together_share_the_win():
    game = urigel("a1..e1 a1..e1 a1..e1 a2..d2 a2..d2 a2..d2 2: d2-e2x3", Deal="1:Tube+2 2:Sandwich+2")
    assert_state(game, scores=[3, 3], chips=[1, 1], result="*")
    assert_state(play(game, "pass"), chips=[0, 0], result="1/2-1/2")


def test_8_selling_the_last_chip_wins_before_anybody_returns_one():
    moves = "a1..e1 a1..e1 a1..b1 a2..e2 a2..b2 a3..b3 a3..e3 a1..d1 a3..d3 a2..b2 a2..b2"
    game = three_seats(moves + " 1: d1-e1 3: d3-e3", Deal="1:Tube+9 2:Fizzy+2")
    assert_board(game, """
        .  3   .  .  121
        .  312 .  .  2
        3  3   .  .  12
    """)  # fmt: skip
    assert_state(game, seat=3, scores=[3, 3, 0], chips=[7, 1, 0])
    # Seat 2 would give back its last chip after this turn, and so share the win.
    assert_state(play(game, "6: auction=Tube reserve=1 pass bid=7"), chips=[0, 1, 7], result="1-0-0")


@pytest.mark.parametrize(("sixes", "odds"), [(0, None), (1, 1 / 4), (3, 1 / 2)])
def test_2_the_sixes_option_sets_the_odds_of_an_auction(sixes, odds):
    game = urigel(Sixes=sixes)
    assert (game.odds().get("6:"), game.odds()["1:"]) == (odds, 1 / (3 + sixes))
    if not sixes:
        assert_refused(game, "6:", "bad-roll")


def test_3_a_drawn_card_is_chance():
    assert urigel("6:", Cards="Tube Fizzy").odds() == {}
    assert urigel("6:", Cards="Tube Fizzy", Naming="drawn").odds() == {"auction=Fizzy": 0.5, "auction=Tube": 0.5}


def test_4_open_bidding_goes_round_until_only_the_highest_bidder_is_in():
    game = three_seats("6: auction=Tube", Bidding="open")
    for offer, waiting in [("bid=1", [3, 1]), ("bid=2", [1, 2]), ("pass", [2]), ("bid=5", [3])]:
        assert play(game, offer).state["auction"]["waiting"] == waiting
    assert_state(play(game, "pass"), auction=None, powers=[[], ["Tube"], []], chips=[0, 5, 0])


@pytest.mark.parametrize(("name", "home", "result"), [("Igel", 1, "1-0"), ("Urigel", 1, "1-0"), ("Urigel", 2, "*")])
def test_6_an_option_lowers_the_hedgehogs_needed_to_finish(name, home, result):
    assert_state(short_race(name, "a1..e1", HedgehogsHome=home), scores=[1, 0], result=result)


def test_6_all_four_may_be_needed():
    assert_state(urigel(NEARLY_HOME + FINISHES, HedgehogsHome=4), scores=[3, 1], result="*")


def test_7_several_chips_may_go_back_at_once():
    game = urigel(NEARLY_HOME + FINISHES, Deal="1:Tube+4", ChipReturn=3)
    assert_state(game, chips=[1, 0], result="*")
    assert_state(play(game, "6: auction=Turbo pass pass"), chips=[0, 0], result="1-0")
