import random

import pytest

from kifu.core.events.knockout import Bracket, KnockoutGame, first_round
from kifu.core.events.results import Result
from kifu.core.games.registry import Rules


def play_out(players, seats, winners_of):
    """Returns the finished bracket. The names are the seeds, and the better seed finishes ahead among the losers."""
    games, tables = [], first_round([str(seed) for seed in range(1, players + 1)], seats)
    while tables:
        for table in tables:
            seeds, is_bye = [int(name) for name in table.players], len(table.players) == 1
            result = Result(
                Rules("Urigel", (), len(seeds)),
                tuple(table.players),
                (0,) if is_bye else winners_of(seeds),
                termination="bye" if is_bye else None,
                scores=tuple(-seed for seed in seeds),
            )
            games.append(KnockoutGame("", table.round, result, table.board, seeds, qualifiers=table.qualifiers))
        bracket = Bracket(games)
        tables = bracket.next_tables(seats, (), third_place=seats == 2)
        assert all(len(table.players) <= seats for table in tables)
    return bracket


@pytest.mark.parametrize("players", [4, 5, 11, 16, 23])
def test_if_the_better_seed_always_wins_the_places_follow_the_seeding(players):
    places = play_out(players, 2, lambda seeds: (seeds.index(min(seeds)),)).places()
    by_seed = [places[str(seed)] for seed in range(1, players + 1)]
    assert by_seed == sorted(by_seed)
    assert len(set(by_seed[:4])) == 4


@pytest.mark.parametrize("seats", [2, 3, 4, 6])
def test_any_field_ends_with_one_winner_despite_draws(seats):
    rng = random.Random(seats)
    for players in (2, 3, 5, 7, 10, 17):
        bracket = play_out(players, seats, lambda seeds: tuple(sorted(set(rng.choices(range(len(seeds)), k=2)))))
        places = bracket.places()
        assert len(places) == players
        assert all(place.is_settled for place in places.values())
        assert [name for name, place in places.items() if place == min(places.values())] == [bracket.winner]
        drawn = [match for column in bracket.layout().values() for match in column if match]
        assert len(drawn) == len(bracket.matches) - bool(bracket.third_place)
