"""Self-play that keeps what the engine thought along the way."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from benchmarks.matches import JOBS
from kifu.cli.arena.players.built_in import warm_up
from kifu.cli.arena.workers import in_order
from kifu.core.games.registry import Rules
from kifu.core.league.players import RandomPlayer
from kifu.core.search.budget import Budget, Limits
from kifu.core.search.registry import searcher_for
from kifu.core.search.review import Luck, review
from kifu.core.search.searcher import Analysis
from kifu.core.search.thinking import conclude
from kifu.core.seeds import derive, seeded_roll


class Thoughts(NamedTuple):
    views: list[tuple[int, Analysis]]  # with their rounds
    share: float  # seat 1's, in the end
    luck: float  # seat 1's


def thoughts(rules: Rules, nodes: int, seed: int) -> Thoughts:
    """Up to five random actions open the game, so that uneven positions come up too."""
    warm_up(game := rules.game())
    state, views, luck, ply = game.start(), [], 0.0, 0
    while (turn := game.turn(state)).seat is not None:
        if turn.dice:
            action = seeded_roll(game, state, seed)
            roll = review(game, state, action, Budget(), 0)
            luck += roll.gains[0] if isinstance(roll, Luck) else 0
        elif ply < seed % 6:
            action = RandomPlayer(game, derive(seed, ply)).choose(state, [])
        else:
            limits = Limits(Budget(nodes=nodes))
            view = conclude(searcher_for(game).deepen(state, limits, derive(seed, ply)), limits, action_only=True)
            views.append((turn.round, view._replace(line=())))
            action = view.line[0]
        state, ply = game.play(state, action), ply + 1
    outcome = game.outcome(state)
    assert outcome
    return Thoughts(views, outcome.shares(game.seats)[0], luck)


def many_thoughts(rules: Rules, nodes: int, seeds: range) -> Iterator[Thoughts]:
    warm_up(rules.game())
    return in_order(partial(thoughts, rules, nodes), seeds, JOBS)
