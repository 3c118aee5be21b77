import random
from collections import Counter
from itertools import product

import pytest

from kifu.core.events.results import Result
from kifu.core.events.swiss import Swiss
from kifu.core.games.registry import Rules
from tests.core.events.meetings import meetings


def history(player, colours, points):
    """A game for each W or B, against people who have left. The first `points` games are won."""
    results = []
    for number, colour in enumerate(colours):
        seat = "WB".index(colour)
        players = (player, "gone") if colour == "W" else ("gone", player)
        winner = seat if number < points else 1 - seat
        results.append(Result(Rules("Territorial", (), 2), players, (winner,)))
    return results


def leaders_and_trailers(leaders, trailers):
    """A and B have won every game with the first colours, and C and D have lost every game with the second."""
    won = [result for name in "AB" for result in history(name, leaders, len(leaders))]
    return won + [result for name in "CD" for result in history(name, trailers, 0)]


def next_round(results):
    """Each table as White's name and Black's."""
    names = list("ABCD")
    return ["".join(names[player] for player in table) for table in Swiss(names, results).next_round(2, 1)]


def opponents(results):
    return {"".join(sorted(table)) for table in next_round(results)}


def test_the_upper_half_meets_the_lower():
    assert opponents([]) == {"AC", "BD"}


def test_due_colours_come_before_halves():
    colours = {"A": "W", "B": "B", "C": "W", "D": "B"}
    tables = next_round([result for name, colour in colours.items() for result in history(name, colour, 1)])
    assert {white for white, _ in tables} == {"B", "D"}


@pytest.mark.parametrize(("leaders", "trailers"), [("W", "B"), ("WBW", "BWB")])
def test_equal_points_come_before_due_colours(leaders, trailers):
    assert opponents(leaders_and_trailers(leaders, trailers)) == {"AB", "CD"}


@pytest.mark.parametrize(
    ("leaders", "trailers", "whites"),
    [("BWW", "WBB", "CD"), ("WBB", "BWW", "AB"), ("WWBW", "BBWB", "CD"), ("BBWB", "WWBW", "AB")],
    ids=["white running", "black running", "white surplus", "black surplus"],
)
def test_avoiding_a_third_colour_running_outranks_equal_points(leaders, trailers, whites):
    assert {white for white, _ in next_round(leaders_and_trailers(leaders, trailers))} == set(whites)


def test_avoiding_a_rematch_outranks_avoiding_a_third_colour_running():
    played = [Result(Rules("Territorial", (), 2), tuple(table), (0,)) for table in ("AC", "BD", "AD", "BC")]
    assert opponents(played) == {"AB", "CD"}


@pytest.mark.parametrize(("players", "rounds", "seats"), [(9, 5, 2), (9, 7, 2), (101, 6, 2), (18, 3, 3)])
def test_a_swiss_has_no_rematch_and_no_second_bye(players, rounds, seats):
    names, results, plan, rng = [str(number) for number in range(players)], [], [], random.Random(1)
    for _ in range(rounds):
        plan.append(Swiss(names, results).next_round(seats, 1))
        for table in plan[-1]:
            winners, termination = ((0,), "bye") if len(table) == 1 else ((rng.randrange(seats),), None)
            results.append(Result(Rules("Igel", (), seats), tuple(map(str, table)), winners, None, termination))
    assert max(meetings(plan).values()) == 1
    assert max(Counter(table[0] for tables in plan for table in tables if len(table) == 1).values(), default=1) == 1
    colours = Counter(
        (player, table.index(player)) for tables in plan for table in tables[: players // 2] for player in table
    )
    assert all(abs(colours[player, 0] - colours[player, 1]) <= 2 + (seats > 2) for player in range(players))


@pytest.mark.parametrize("unplayed", [{"winners": (0,), "no_shows": (1,)}, {"winners": (), "no_shows": (0, 1)}])
def test_a_no_show_is_neither_a_meeting_nor_a_colour(unplayed):
    field = Swiss(["A", "B"], [Result(Rules("Territorial", (), 2), ("A", "B"), **unplayed)])
    assert (field.points[0], field.met, field.seats) == (len(unplayed["winners"]), {}, [[], []])


def test_the_bye_goes_to_nobody_who_has_won_without_playing():
    rules = Rules("Territorial", (), 2)
    free_point = Result(rules, ("C", "gone"), (0,), no_shows=(1,))
    half_point = Result(rules, ("B", None), (0, 1), termination="bye")
    results = [*history("A", "WB", 2), *history("B", "W", 1), half_point, free_point]
    assert Swiss(list("ABC"), results).next_round(2, 1)[-1] == [1]


def test_a_large_field_looks_beyond_its_shortlist_to_avoid_a_rematch():
    names, rules = [str(number) for number in range(102)], Rules("Territorial", (), 2)
    results = [Result(rules, ("0", name), (0, 1)) for name in names[2:]]
    results += [result for number in range(2, 8) for result in history(str(number), "W" * number, number)]
    assert [0, 1] in map(sorted, Swiss(names, results).next_round(2, 1))


def play(players, winners):
    """The rounds of a Swiss. `winners` has, for each round, the winning seats at each table."""
    names, results, plan = [str(number) for number in range(players)], [], []
    for seats in winners:
        plan.append(Swiss(names, results).next_round(2, 1))
        for table, won in zip(plan[-1], seats, strict=False):
            outcome = ((0,), None, "bye") if len(table) == 1 else (won,)
            results.append(Result(Rules("Territorial", (), 2), tuple(map(str, table)), *outcome))
    return plan


def random_winners(players, rounds, seed):
    rng = random.Random(seed)
    return [rng.choices([(0,), (1,), (0, 1)], k=players) for _ in range(rounds)]


def assert_no_third_colour(plan, players):
    games = [table for tables in plan for table in tables if len(table) == 2]
    for player in range(players):
        colours = "".join("wb"[table.index(player)] for table in games if player in table)
        assert "www" not in colours
        assert "bbb" not in colours


@pytest.mark.parametrize("players", [*range(3, 15), 17, 18, 24])
def test_a_small_swiss_can_go_on_until_everybody_has_met(players):
    for seed in range(12 if players < 11 else 2):
        plan = play(players, random_winners(players, players - 1 + players % 2, seed))
        assert list(meetings(plan).values()) == [1] * (players * (players - 1) // 2)
        assert_no_third_colour(plan, players)


def test_six_players_play_five_rounds_whoever_wins_the_first_two():
    for winners in product([(0,), (1,)], repeat=6):
        plan = play(6, [winners[:3], winners[3:]] * 2 + [winners[:3]])
        assert len(meetings(plan)) == 15
        assert_no_third_colour(plan, 6)


@pytest.mark.parametrize(("players", "rounds"), [(2, 6), (3, 9), (4, 9), (5, 10), (6, 10), (27, 11), (40, 11)])
def test_nobody_has_one_colour_three_times_running(players, rounds):
    for seed in range(4):
        assert_no_third_colour(play(players, random_winners(players, rounds, seed)), players)


def test_a_third_colour_running_is_worse_than_a_surplus():
    results = [*history("A", "BBWW", 0), *history("B", "WWBW", 0)]
    assert Swiss(list("AB"), results).next_round(2, 1) == [[1, 0]]


@pytest.mark.parametrize("players", [3, 5, 9, 25, 101])
def test_the_first_bye_goes_to_the_last_seed_and_not_the_top_seed(players):
    assert Swiss([str(number) for number in range(players)], []).next_round(2, 1)[-1] == [players - 1]


def test_a_later_bye_goes_to_the_lowest_seed_with_the_fewest_points():
    results = [result for name in "ABCDE" for result in history(name, "W", name in "DE")]
    assert Swiss(list("ABCDE"), results).next_round(2, 1)[-1] == [2]


def test_a_round_is_paired_even_if_the_search_gives_up(monkeypatch):
    monkeypatch.setattr("kifu.core.events.swiss._MAX_SEARCH_STEPS", 0)
    assert opponents([]) == {"AC", "BD"}
