"""Playing on at random from a position, to see who tends to win from there."""

import random
from collections.abc import Sequence
from typing import Any

from kifu.core.abilities import Auctions, Dice
from kifu.core.actions import Action
from kifu.core.game import AnyGame, share_of
from kifu.core.search.budget import Limits

Shares = tuple[float, ...]
_LISTED_FOR_A_NODE = 8
_LONGEST = 400  # nodes in one playout


class Explorer:
    """The rules, with a count of the work done: a node for each action played, and one for every few listed."""

    def __init__(self, game: AnyGame, limits: Limits, seed: int) -> None:
        self.game, self.limits, self.rng = game, limits, random.Random(seed)
        self.nodes = 0

    @property
    def spent(self) -> bool:
        return self.limits.spent(self.nodes)

    def play(self, state: Any, action: Action) -> Any:
        self.nodes += 1
        return self.game.play(state, action)

    def modest_offers(self, state: Any) -> list[Action]:
        return list(dict.fromkeys(self.game.modest_offers(state))) if isinstance(self.game, Auctions) else []

    def choices(self, state: Any) -> Sequence[Action]:
        """Of a thousand possible bids, only a few."""
        actions = self.modest_offers(state) or self.game.legal(state)
        self.nodes += len(actions) // _LISTED_FOR_A_NODE
        return actions

    def odds(self, state: Any) -> Sequence[tuple[Action, float]]:
        assert isinstance(self.game, Dice), "a game with dice is a kifu.plugin.Dice"
        return self.game.odds(state)

    def wander(self, state: Any, nodes: int) -> Any:
        """Where random play has got to at the end of the game, or after so many nodes."""
        last = self.nodes + nodes
        while (turn := self.game.turn(state)).seat is not None and self.nodes < last and not self.spent:
            if turn.dice:
                rolls, odds = zip(*self.odds(state), strict=True)
                state = self.play(state, self.rng.choices(rolls, odds)[0])
            else:
                state = self.play(state, self.rng.choice(self.choices(state)))
        return state

    def playout(self, state: Any) -> Shares:
        game, end = self.game, self.wander(state, _LONGEST)
        outcome = game.outcome(end)
        return outcome.shares(game.seats) if outcome else nearer_even(_leaders(game, end), trust=0.5)


def _leaders(game: AnyGame, state: Any) -> Shares:
    """The shares if the highest score won now. Without a score, all are level."""
    scores = game.scores(state) or (0,) * game.seats
    ahead = [seat for seat, score in enumerate(scores) if score == max(scores)]
    return tuple(share_of(seat, ahead) for seat in range(game.seats))


def nearer_even(shares: Shares, trust: float) -> Shares:
    even = 1 / len(shares)
    return tuple(even + trust * (share - even) for share in shares)
