"""Finds out whether a change of rules made any difference to a game, by replaying it under the other rules."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any

from kifu.core.abilities import Dice
from kifu.core.actions import Action
from kifu.core.game import AnyGame


class RuleChange(StrEnum):
    """The first thing that two sets of rules disagree on in one game."""

    ACTIONS = "actions"  # who acts, the legal actions, or the odds of a roll
    WINNER = "winner"
    SCORE = "score"
    NOTHING = "nothing"


def find_rule_change(game: AnyGame, states: Sequence[Any], actions: Sequence[Action], other: AnyGame) -> RuleChange:
    """Replays a game that began at the usual start under the rules of `other`."""
    other_state = other.start()
    for index, state in enumerate(states):
        if index:
            other_state = other.play(other_state, actions[index - 1])
        if not _same_choices(game, state, other, other_state):
            return RuleChange.ACTIONS
    outcome, other_outcome = game.outcome(states[-1]), other.outcome(other_state)
    if outcome and other_outcome and set(outcome.winners) != set(other_outcome.winners):
        return RuleChange.WINNER
    return RuleChange.NOTHING if game.scores(states[-1]) == other.scores(other_state) else RuleChange.SCORE


def _same_choices(game: AnyGame, state: Any, other: AnyGame, other_state: Any) -> bool:
    turn, other_turn = game.turn(state), other.turn(other_state)
    if (turn.seat, turn.dice) != (other_turn.seat, other_turn.dice):
        return False
    if turn.dice and isinstance(game, Dice) and isinstance(other, Dice):
        return dict(game.odds(state)) == dict(other.odds(other_state))
    legal, other_legal = game.legal(state), other.legal(other_state)
    return legal == other_legal or set(legal) == set(other_legal)  # The first test is much the faster.
