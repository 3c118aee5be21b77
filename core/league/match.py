"""One game between players."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from kifu.core.abilities import ImpliedSkips
from kifu.core.actions import SKIP, Action
from kifu.core.game import AnyGame, Illegal
from kifu.core.league.players import Player
from kifu.core.seeds import SeededDice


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
