"""The built-in players, and the loop that plays one game between any players.

A built-in player's choice depends only on its seed, its budget and the game so far.

The levels imitate a beginner. A low level looks one turn ahead and considers only a few actions, mostly near the last
ones and with the pieces that it happens to think of. It values the present score above the engine's evaluation, and
misjudges a little. These weaknesses shrink with each level, and from level 6 on more and more decisions get a short
search. Dice bring the levels closer together, and in a game without a score they differ little. benchmarks/levels.py
measures the gaps between them.
"""

import math
import random
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple, Protocol

from kifu.core.abilities import Auctions, ImpliedSkips
from kifu.core.actions import PASS, SKIP, Action, PlacePiece
from kifu.core.engine.registry import default_budget
from kifu.core.engine.searcher import NO_NOISE, Budget, GreedySearcher, Limits, Searcher, margin_for_seat, run_search
from kifu.core.game import AnyGame, Illegal, score_lead
from kifu.core.messages import N_, Message, Text, sentences
from kifu.core.seeds import SeededDice, derive_seed


class Player(Protocol):
    def choose(self, state: Any, history: Sequence[Action]) -> Action:
        """Returns the action to play. An external bot may raise Forfeit, or return an illegal action."""


class RandomPlayer:
    """Plays any legal action with equal probability. In an auction it only passes or raises a little."""

    def __init__(self, game: AnyGame, seed: int) -> None:
        self.game, self.seed = game, seed

    def choose(self, state: Any, history: Sequence[Action]) -> Action:
        small_bids = self.game.plausible_offers(state) if isinstance(self.game, Auctions) else ()
        choices = small_bids or self.game.legal(state)
        return choices[derive_seed(self.seed, len(history)) % len(choices)]


class SearchPlayer:
    """Plays the best action that a search finds within the budget. With `bids=False` it passes in every auction."""

    def __init__(self, game: AnyGame, searcher: Searcher, budget: Budget, seed: int, *, bids: bool = True) -> None:
        self.game, self.searcher, self.budget, self.seed, self.bids = game, searcher, budget, seed, bids
        self._greedy_searcher = searcher if isinstance(searcher, GreedySearcher) and budget == Budget(depth=1) else None

    def choose(self, state: Any, history: Sequence[Action]) -> Action:
        if not self.bids and self.game.turn(state).awaits == "bid":
            return PASS
        seed = derive_seed(self.seed, len(history))
        if self._greedy_searcher:
            return self._greedy_searcher.greedy_action(state, seed)
        limits = Limits(self.budget)
        if self.game.turn(state).awaits == "advance":
            legal = self.game.legal(state)
            if len(legal) == 1:
                return legal[0]
        return run_search(self.searcher.deepen(state, limits, seed), limits, action_only=True).line[0]


class Level(NamedTuple):
    """The settings of one level. A decision gets either a short search or a beginner's look one turn ahead."""

    candidates: int  # how many of the legal actions it considers
    foresight: float  # at 0 only the present score counts, and at 1 only the engine's evaluation
    noise: float  # the standard deviation of its errors, in points
    search_rate: float = 0.0  # the fraction of its decisions that get a search
    budget_factor: float = 0.01  # the size of that search, as a fraction of the default budget


LEVELS = {
    1: Level(2, 0.2, 3.0),
    2: Level(4, 0.3, 2.0),
    3: Level(7, 0.4, 1.4),
    4: Level(12, 0.53, 1.05),
    5: Level(19, 0.66, 0.8),
    6: Level(20, 0.75, 0.6, search_rate=0.32),
    7: Level(20, 0.8, 0.5, search_rate=0.74),
    8: Level(20, 0.8, 0.5, search_rate=1.0, budget_factor=0.022),
}
_POINTS_PER_LOGIT = 10  # converts log-odds to points in a game without a margin
_WIN_POINTS = 100  # points for an action that wins the game
_MAX_DISTANCE = 5  # actions this many squares or more from the last ones are equally easy to overlook


class LevelPlayer:
    """Plays at one of the `LEVELS`."""

    def __init__(self, game: AnyGame, searcher: Searcher, level: int, seed: int, *, bids: bool = True) -> None:
        self.game, self.searcher, self.settings, self.seed, self.bids = game, searcher, LEVELS[level], seed, bids
        self._search_player = SearchPlayer(
            game, searcher, default_budget(game).scaled(self.settings.budget_factor), seed, bids=bids
        )

    def choose(self, state: Any, history: Sequence[Action]) -> Action:
        game, rng = self.game, random.Random(derive_seed(self.seed, len(history)))
        if rng.random() < self.settings.search_rate:
            return self._search_player.choose(state, history)
        if not self.bids and game.turn(state).awaits == "bid":
            return PASS
        small_bids = game.plausible_offers(state) if isinstance(game, Auctions) else ()
        actions = list(dict.fromkeys(small_bids or game.legal(state)))
        if len(actions) == 1:
            return actions[0]
        candidates = _sort_by_visibility(actions, history, rng)[: self.settings.candidates]
        return max(candidates, key=lambda action: self._score_action(state, action) + rng.gauss(0, self.settings.noise))

    def _score_action(self, state: Any, action: Action) -> float:
        """Returns how good an action looks at this level, in points for the seat that acts."""
        game, seat = self.game, self.game.turn(state).seat or 0
        after = game.play(state, action)
        current_lead = score_lead(game, after, seat)
        if outcome := game.outcome(after):
            return current_lead + _WIN_POINTS * (outcome.shares(game.seats)[seat] * game.seats - 1)
        result = next(self.searcher.deepen(state, Limits(Budget(depth=1)), NO_NOISE, action))
        if result.margin is None:
            share = min(max(result.shares[seat], 1e-4), 1 - 1e-4)
            evaluation = _POINTS_PER_LOGIT * math.log(share * (game.seats - 1) / (1 - share))
        else:
            evaluation = margin_for_seat(result, seat)
        return current_lead + self.settings.foresight * (evaluation - current_lead)


def _sort_by_visibility(actions: Sequence[Action], history: Sequence[Action], rng: random.Random) -> list[Action]:
    """Sorts actions by how likely a beginner is to notice them.

    Actions near the last two come first, and so do some groups of actions that are picked at random.
    """
    recent = [action.squares[-1] for action in history[-2:] if action.squares]
    interest = {group: rng.random() for group in dict.fromkeys(map(_action_group, actions))}

    def visibility(action: Action) -> float:
        distance = 0.0
        if action.squares and recent:
            distance = min(_MAX_DISTANCE, *(math.dist(action.squares[-1], square) for square in recent))
        return interest[_action_group(action)] - distance / _MAX_DISTANCE + 2 * rng.random()

    return sorted(actions, key=visibility, reverse=True)


def _action_group(action: Action) -> object:
    """Returns what groups similar actions: the piece that is placed or moved, or else the type of the action."""
    if isinstance(action, PlacePiece):
        return action.piece
    return type(action), action.squares[:-1]


class Forfeit(Exception):
    """A player loses by forfeit. `termination` is the value for the record's Termination tag."""

    def __init__(self, termination: str, reason: Text) -> None:
        super().__init__(reason)
        self.termination = termination


class Match(NamedTuple):
    """One played game. `actions[i]` leads from `states[i]` to `states[i + 1]`."""

    actions: list[Action]
    states: list[Any]
    winners: tuple[int, ...]
    termination: str | None = None
    forfeit: int | None = None  # the seat that forfeited
    reason: str = ""

    @property
    def state(self) -> Any:
        return self.states[-1]


def play_match(
    game: AnyGame, state: Any, opening: Sequence[Action], players: Sequence[Player], dice_seed: int, max_turns: int
) -> Match:
    """Plays the opening, and then a game until it ends, a player forfeits or `max_turns` is reached."""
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
        except Illegal as error:
            reason = sentences(Message(N_("It played {action}, which is illegal."), action=action), error.reason)
            return _forfeited_match(game, actions, states, turn.seat, Forfeit("rules infraction", reason))
        except Forfeit as forfeit:
            return _forfeited_match(game, actions, states, turn.seat, forfeit)
        actions.append(action)
        states.append(state)
    outcome = game.outcome(state)
    return Match(actions, states, outcome.winners if outcome else ())


def replay_match(game: AnyGame, state: Any, actions: Sequence[Action]) -> Match | None:
    """Returns the game that these actions make, or None if they are illegal or do not finish it."""
    try:
        states = list(accumulate(actions, game.play, initial=state))
    except Illegal:
        return None
    outcome = game.outcome(states[-1])
    return Match(list(actions), states, outcome.winners) if outcome else None


def _forfeited_match(game: AnyGame, actions: list[Action], states: list[Any], seat: int, forfeit: Forfeit) -> Match:
    # A record that stops where a skip would end the game implies that skip, so it has to stop a step sooner.
    state = states[-1]
    if isinstance(game, ImpliedSkips) and game.implies_skip(state, None) and game.outcome(game.play(state, SKIP)):
        return _forfeited_match(game, actions[:-1], states[:-1], seat, forfeit)
    others = tuple(other for other in range(game.seats) if other != seat)
    return Match(actions, states, others, forfeit.termination, seat, str(forfeit))
