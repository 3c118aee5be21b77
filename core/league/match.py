"""One game between players."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from kifu.core.abilities import ImpliedSkips
from kifu.core.actions import SKIP, Action
from kifu.core.game import AnyGame, Illegal, after
from kifu.core.league.players import Player
from kifu.core.seeds import seeded_roll


class Forfeit(Exception):
    def __init__(self, termination: str, reason: str) -> None:
        super().__init__(reason)
        self.termination = termination


class Match(NamedTuple):
    actions: list[Action]
    state: Any
    winners: tuple[int, ...]
    termination: str | None = None
    forfeit: int | None = None  # the seat
    reason: str = ""


def play_match(
    game: AnyGame, state: Any, opening: Sequence[Action], players: Sequence[Player], dice_seed: int, max_turns: int
) -> Match:
    actions, turns, state = list(opening), 0, after(game, state, opening)
    while (turn := game.turn(state)).seat is not None:
        turns += turn.opens
        if turns > max_turns:
            return Match(actions, state, (), "move limit")
        try:
            action = seeded_roll(game, state, dice_seed) if turn.dice else players[turn.seat].choose(state, actions)
            state = game.play(state, action)
        except Illegal as refusal:
            fault = Forfeit("rules infraction", f"it played {action}, but {refusal.reason}")
            return _forfeited(game, actions, state, turn.seat, fault)
        except Forfeit as forfeit:
            return _forfeited(game, actions, state, turn.seat, forfeit)
        actions.append(action)
    outcome = game.outcome(state)
    return Match(actions, state, outcome.winners if outcome else ())


def _forfeited(game: AnyGame, actions: list[Action], state: Any, seat: int, fault: Forfeit) -> Match:
    # A record that stops where a skip would end the game implies that skip, so it has to stop a step sooner.
    if isinstance(game, ImpliedSkips) and game.implies_skip(state, None) and game.outcome(game.play(state, SKIP)):
        return _forfeited(game, actions[:-1], after(game, game.start(), actions[:-1]), seat, fault)
    others = tuple(other for other in range(game.seats) if other != seat)
    return Match(actions, state, others, fault.termination, seat, str(fault))
