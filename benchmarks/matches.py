"""Plays matches between built-in players. Games come in pairs, with the seats swapped and the same dice."""

from collections.abc import Iterator
from functools import cache, partial
from statistics import mean, stdev
from typing import Any, NamedTuple

from scipy.stats import beta

from kifu.cli.matches.built_in import decision_budget, make_built_in_player
from kifu.cli.matches.engine_loader import load_engine
from kifu.cli.matches.specs import parse_player_spec
from kifu.cli.matches.workers import parallel_map
from kifu.core.engine.compiled.territorial.searcher import blank_memory
from kifu.core.engine.players import Match, Player, SearchPlayer, play_match
from kifu.core.engine.registry import new_searcher
from kifu.core.game import share_of_win
from kifu.core.games.registry import Rules
from kifu.core.seeds import derive_seed

JOBS = 2
BARE = "@bare"


class Score(NamedTuple):
    share: float
    low: float
    high: float
    games: int

    def __str__(self) -> str:
        return f"{self.share:.1%} ({self.low:.1%} to {self.high:.1%}) in {self.games} games"


def default_rules(name: str, seats: int = 2) -> Rules:
    """Returns a game's default rules."""
    return Rules(name, (), seats)


@cache
def _without_network(game: Any) -> Any:
    searcher: Any = new_searcher(game)
    shortlist, searcher.memory = searcher.memory.ordering_weights, blank_memory(game)
    searcher.memory.ordering_weights = shortlist
    return searcher


def player(text: str, rules: Rules, seed: int) -> Player:
    """Returns the player for a spec. In Territorial, `@bare` after the spec makes it evaluate by the score alone."""
    spec, game = parse_player_spec(text.removesuffix(BARE)), rules.game()
    if not text.endswith(BARE):
        return make_built_in_player(spec, game, None, seed)
    load_engine(game)
    return SearchPlayer(game, _without_network(game), decision_budget(spec, game, None), seed)


def play_game(rules: Rules, specs: tuple[str, ...], seed: int) -> Match:
    game = rules.game()
    players = [player(spec, rules, derive_seed(seed, seat, spec)) for seat, spec in enumerate(specs)]
    return play_match(game, game.start(), [], players, seed, 2000)


def self_play(rules: Rules, spec: str, games: int, first_seed: int = 0) -> Iterator[Match]:
    load_engine(rules.game())
    return parallel_map(partial(play_game, rules, (spec,) * rules.seats), range(first_seed, first_seed + games), JOBS)


def _play_pair(rules: Rules, first: str, second: str, seed: int) -> float:
    first_game, return_game = play_game(rules, (first, second), seed), play_game(rules, (second, first), seed)
    return (share_of_win(0, first_game.winners) + share_of_win(1, return_game.winners)) / 2


def match(rules: Rules, first: str, second: str, games: int, jobs: int = JOBS) -> Score:
    """Returns the first player's score with a 95% interval.

    It is a Jeffreys interval, for the number of independent games that would have the variance of these pairs.
    """
    load_engine(rules.game())
    pairs = list(parallel_map(partial(_play_pair, rules, first, second), range(games // 2), jobs))
    share, variance = mean(pairs), stdev(pairs) ** 2 / len(pairs)
    effective_games = min(games, share * (1 - share) / variance) if variance else games
    low, high = beta.ppf([0.025, 0.975], effective_games * share + 0.5, effective_games * (1 - share) + 0.5)
    return Score(share, min(low, share), max(high, share), games)
