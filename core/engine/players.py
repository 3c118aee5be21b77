"""The built-in players. A choice depends only on the seed, the game so far, and the budget.
Opponents for everyone, from one that is just above random to one that searches. benchmarks/levels.py spaces them.
One game between players.
"""

import math
import random
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple, Protocol

from kifu.core.abilities import Auctions, ImpliedSkips
from kifu.core.actions import PASS, SKIP, Action, PlacePiece
from kifu.core.engine.registry import default_budget
from kifu.core.engine.searcher import Budget, Glancing, Limits, Searcher, run_search
from kifu.core.game import AnyGame, Illegal, lead
from kifu.core.seeds import SeededDice, derive_seed


class Player(Protocol):
    def choose(self, state: Any, history: Sequence[Action]) -> Action:
        """An outside player may raise Forfeit, or return an illegal action."""


class RandomPlayer:
    def __init__(self, game: AnyGame, seed: int) -> None:
        self.game, self.seed = game, seed

    def choose(self, state: Any, history: Sequence[Action]) -> Action:
        modest = self.game.modest_offers(state) if isinstance(self.game, Auctions) else ()
        choices = modest or self.game.legal(state)
        return choices[derive_seed(self.seed, len(history)) % len(choices)]


class SearchPlayer:
    def __init__(self, game: AnyGame, searcher: Searcher, budget: Budget, seed: int, *, bids: bool = True) -> None:
        self.game, self.searcher, self.budget, self.seed, self.bids = game, searcher, budget, seed, bids
        self._glancing = searcher if isinstance(searcher, Glancing) and budget == Budget(depth=1) else None

    def choose(self, state: Any, history: Sequence[Action]) -> Action:
        if not self.bids and self.game.turn(state).awaits == "bid":
            return PASS
        seed = derive_seed(self.seed, len(history))
        if self._glancing:
            return self._glancing.best_at_a_glance(state, seed)
        limits = Limits(self.budget)
        if self.game.turn(state).awaits == "advance":
            legal = self.game.legal(state)
            if len(legal) == 1:
                return legal[0]
        return run_search(self.searcher.deepen(state, limits, seed), limits, action_only=True).line[0]


class Level(NamedTuple):
    """A decision is made at a glance, one turn deep and with a beginner's failings, or else by a short search."""

    notices: int  # so many of the legal actions, at a glance
    foresight: float  # at 0 only the present score counts, and at 1 only the engine's forecast
    misjudges: float  # by about so many points
    thinks: float = 0.0  # the part of its decisions that get a search
    effort: float = 0.01  # of that search, as a part of the usual budget


LEVELS = {
    1: Level(2, 0.2, 3.0),
    2: Level(4, 0.3, 2.0),
    3: Level(7, 0.4, 1.4),
    4: Level(12, 0.53, 1.05),
    5: Level(19, 0.66, 0.8),
    6: Level(20, 0.75, 0.6, thinks=0.32),
    7: Level(20, 0.8, 0.5, thinks=0.74),
    8: Level(20, 0.8, 0.5, thinks=1.0, effort=0.022),
}
_POINTS_A_LOGIT = 10  # where the engine gives only chances
_DECISIVE = 100  # points for an action that ends the game in a win
_FAR = 5  # squares


class LevelPlayer:
    def __init__(self, game: AnyGame, searcher: Searcher, level: int, seed: int, *, bids: bool = True) -> None:
        self.game, self.searcher, self.habits, self.seed, self.bids = game, searcher, LEVELS[level], seed, bids
        self._thinker = SearchPlayer(game, searcher, default_budget(game).scaled(self.habits.effort), seed, bids=bids)

    def choose(self, state: Any, history: Sequence[Action]) -> Action:
        game, rng = self.game, random.Random(derive_seed(self.seed, len(history)))
        if rng.random() < self.habits.thinks:
            return self._thinker.choose(state, history)
        if not self.bids and game.turn(state).awaits == "bid":
            return PASS
        modest = game.modest_offers(state) if isinstance(game, Auctions) else ()
        actions = list(dict.fromkeys(modest or game.legal(state)))
        if len(actions) == 1:
            return actions[0]
        noticed = _by_salience(actions, history, rng)[: self.habits.notices]
        return max(noticed, key=lambda action: self._worth(state, action) + rng.gauss(0, self.habits.misjudges))

    def _worth(self, state: Any, action: Action) -> float:
        """In points, for the seat that acts."""
        game, seat = self.game, self.game.turn(state).seat or 0
        after = game.play(state, action)
        now = lead(game, after, seat)
        if outcome := game.outcome(after):
            return now + _DECISIVE * (outcome.shares(game.seats)[seat] * game.seats - 1)
        found = next(self.searcher.deepen(state, Limits(Budget(depth=1)), 0, action))
        if found.margin is None:
            share = min(max(found.shares[seat], 1e-4), 1 - 1e-4)
            forecast = _POINTS_A_LOGIT * math.log(share * (game.seats - 1) / (1 - share))
        else:
            forecast = -found.margin if seat else found.margin
        return now + self.habits.foresight * (forecast - now)


def _by_salience(actions: Sequence[Action], history: Sequence[Action], rng: random.Random) -> list[Action]:
    """The eye goes to where the play just was, and the mind to some kinds of action while it forgets others."""
    recent = [action.squares[-1] for action in history[-2:] if action.squares]
    interest = {kind: rng.random() for kind in dict.fromkeys(map(_kind, actions))}

    def salience(action: Action) -> float:
        distance = 0.0
        if action.squares and recent:
            distance = min(_FAR, *(math.dist(action.squares[-1], square) for square in recent))
        return interest[_kind(action)] - distance / _FAR + 2 * rng.random()

    return sorted(actions, key=salience, reverse=True)


def _kind(action: Action) -> object:
    """The piece that is placed or moved, or else the sort of action."""
    if isinstance(action, PlacePiece):
        return action.piece
    return type(action), action.squares[:-1]


class Forfeit(Exception):
    def __init__(self, termination: str, reason: str) -> None:
        super().__init__(reason)
        self.termination = termination


class Match(NamedTuple):
    """`actions[i]` leads from `states[i]` to `states[i + 1]`."""

    actions: list[Action]
    states: list[Any]
    winners: tuple[int, ...]
    termination: str | None = None
    forfeit: int | None = None  # the seat
    reason: str = ""

    @property
    def state(self) -> Any:
        return self.states[-1]


def play_match(
    game: AnyGame, state: Any, opening: Sequence[Action], players: Sequence[Player], dice_seed: int, max_turns: int
) -> Match:
    actions, states = list(opening), list(accumulate(opening, game.play, initial=state))
    state, turns = states[-1], 0
    dice = SeededDice(game, dice_seed, states[:-1])
    while (turn := game.turn(state)).seat is not None:
        turns += turn.opens
        if turns > max_turns:
            return Match(actions, states, (), "move limit")
        try:
            action = dice.roll(state) if turn.dice else players[turn.seat].choose(state, actions)
            state = game.play(state, action)
        except Illegal as refusal:
            fault = Forfeit("rules infraction", f"it played {action}, but {refusal.reason}")
            return _forfeited(game, actions, states, turn.seat, fault)
        except Forfeit as forfeit:
            return _forfeited(game, actions, states, turn.seat, forfeit)
        actions.append(action)
        states.append(state)
    outcome = game.outcome(state)
    return Match(actions, states, outcome.winners if outcome else ())


def replay_match(game: AnyGame, state: Any, actions: Sequence[Action]) -> Match | None:
    """None unless these actions are a whole game under these rules."""
    try:
        states = list(accumulate(actions, game.play, initial=state))
    except Illegal:
        return None
    outcome = game.outcome(states[-1])
    return Match(list(actions), states, outcome.winners) if outcome else None


def _forfeited(game: AnyGame, actions: list[Action], states: list[Any], seat: int, fault: Forfeit) -> Match:
    # A record that stops where a skip would end the game implies that skip, so it has to stop a step sooner.
    state = states[-1]
    if isinstance(game, ImpliedSkips) and game.implies_skip(state, None) and game.outcome(game.play(state, SKIP)):
        return _forfeited(game, actions[:-1], states[:-1], seat, fault)
    others = tuple(other for other in range(game.seats) if other != seat)
    return Match(actions, states, others, fault.termination, seat, str(fault))
