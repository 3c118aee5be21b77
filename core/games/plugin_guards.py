"""Checks what a plug-in's methods return, so that a mistake is reported at the method that made it.

A value whose meaning is clear, such as a set of actions in place of a list, is converted. Any other wrong value raises
a PluginError that says what to return instead.
"""

import inspect
import math
import reprlib
from collections.abc import Callable, Iterable, Mapping, Set
from functools import wraps
from numbers import Real
from typing import Any

from kifu.core.abilities import Dice
from kifu.core.actions import Action
from kifu.core.board import Board, Cell, Panel, Piece
from kifu.core.game import AnyGame, Outcome, Turn
from kifu.core.messages import N_, Message, _, sentences


class PluginError(Exception):
    """A plug-in cannot be loaded, or does not behave as a game must. The text says where and why."""


class _WrongValue(Exception):
    """The argument is a message that says what the method must return."""


def guard_methods(game_class: type[AnyGame]) -> None:
    """Wraps each method that the plug-in's author wrote in the check of its return value."""
    for name in _CONVERTERS:
        method = getattr(game_class, name, None)
        if inspect.isfunction(method) and not method.__module__.startswith("kifu."):
            # A method that is inherited from another plug-in, or registered twice, has a guard already.
            original = inspect.unwrap(method, stop=lambda function: function.__code__.co_filename != __file__)
            if not isinstance(inspect.getattr_static(game_class, name), staticmethod):
                setattr(game_class, name, _guard(game_class, name, original))


def _guard(game_class: type[AnyGame], name: str, method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def guarded(game: AnyGame, *args: Any, **kwargs: Any) -> Any:
        value = method(game, *args, **kwargs)
        if type(game) is not game_class:  # A subclass that calls super() gets the value as it was returned.
            return value
        try:
            return _CONVERTERS[name](game, value)
        except _WrongValue as advice:
            place = f"{method.__code__.co_filename}:{method.__code__.co_firstlineno}"
            error = _("{method}() returned {value}.", method=f"{game_class.__name__}.{name}", value=reprlib.repr(value))
            raise PluginError(f"{place}: {sentences(error, advice.args[0])}") from None

    return guarded


def _require(condition: object, advice: str, **arguments: object) -> None:
    if not condition:
        raise _WrongValue(Message(advice, **arguments))


def _to_list(value: Any, advice: str) -> list[Any]:
    _require(isinstance(value, Iterable) and not isinstance(value, str), advice)
    # The order of a set changes from one process to the next. Sorting it keeps seeded games repeatable.
    return sorted(value, key=str) if isinstance(value, Set) else list(value)


def _to_state(_game: AnyGame, value: Any) -> Any:
    try:
        hash(value)
    except TypeError:
        advice = N_("A state must be immutable and hashable, so use tuples instead of lists.")
        raise _WrongValue(Message(advice)) from None
    return value


def _to_turn(game: AnyGame, value: Any) -> Any:
    _require(isinstance(value, Turn), N_("It must return Turn(seat, round, mover, opens, awaits)."))
    advice = N_("A game with dice needs both base classes: class {name}(Game, Dice).")
    _require(not value.dice or isinstance(game, Dice), advice, name=type(game).__name__)
    return value


def _to_actions(_game: AnyGame, value: Any) -> list[Action]:
    advice = N_('It must return a list of actions, such as [Word("hold")].')
    actions = [value] if isinstance(value, Action) else _to_list(value, advice)
    _require(all(isinstance(action, Action) for action in actions), advice)
    return actions


def _to_action(_game: AnyGame, value: Any) -> Any:
    _require(isinstance(value, Action), N_('It must return an action, such as Word("six").'))
    return value


def _to_outcome(_game: AnyGame, value: Any) -> Outcome | None:
    if value is None or value is False:  # as from `return is_over and Outcome(...)`
        return None
    advice = N_('It must return None, or an outcome with the seats that win, such as Outcome((0,), "the reason").')
    _require(isinstance(value, Outcome), advice)
    winners = [value.winners] if isinstance(value.winners, int) else _to_list(value.winners, advice)
    _require(winners, N_("A draw lists every seat as a winner."))
    _require(all(isinstance(seat, int) for seat in winners), advice)
    return Outcome(tuple(sorted(winners)), value.reason)


def _to_scores(game: AnyGame, value: Any) -> tuple[float, ...] | None:
    if value is None:
        return None
    if isinstance(value, Mapping):
        value = [value.get(seat) for seat in range(game.seats)]
    advice = N_("It must return None, or one number for each seat.")
    _require(not isinstance(value, Set), advice)
    scores = tuple(_to_list(value, advice))
    _require(len(scores) == game.seats and all(isinstance(score, Real) for score in scores), advice)
    return scores


def _to_evaluation(game: AnyGame, value: Any) -> tuple[float, ...] | None:
    weights = _to_scores(game, value)
    advice = N_("The numbers are in proportion to the chances of winning, so they must be finite and not negative.")
    _require(all(0 <= weight < math.inf for weight in weights or ()), advice)
    return weights


def _to_winners(game: AnyGame, value: Any) -> tuple[int, ...] | None:
    if value is None:
        return None
    advice = N_("It must return None, or the seats that win, counted from 0, such as (0,).")
    if isinstance(value, Outcome):
        value = value.winners
    winners = [value] if isinstance(value, int) else _to_list(value, advice)
    _require(winners, N_("A draw lists every seat as a winner."))
    # True and False, or a seat that is listed twice, come from a list with a result for each seat.
    _require(all(seat in range(game.seats) and not isinstance(seat, bool | float) for seat in winners), advice)
    _require(len(set(winners)) == len(winners), advice)
    return tuple(winners)


def _to_odds(_game: AnyGame, value: Any) -> list[tuple[Action, float]]:
    advice = N_('It must return each roll with its probability, such as [(Word("heads"), 0.5), (Word("tails"), 0.5)].')
    odds: dict[Action, float] = {}
    for pair in _to_list(list(value.items()) if isinstance(value, Mapping) else value, advice):
        _require(isinstance(pair, tuple | list) and len(pair) == 2, advice)
        roll, probability = pair
        _require(isinstance(roll, Action) and isinstance(probability, Real) and float(probability) >= 0, advice)
        odds[roll] = odds.get(roll, 0.0) + float(probability)  # Two dice give the same total in several ways.
    _require(abs(sum(odds.values()) - 1) < 1e-6, N_("The probabilities must sum to 1."))
    return list(odds.items())


def _to_board(_game: AnyGame, value: Any) -> Any:
    _require(isinstance(value, Board), N_("It must return a Board."))
    advice = N_("The cells must map each Square to a Cell with a list of pieces, such as Cell([Piece(0)]).")
    for square, cell in value.cells.items():
        _require(hasattr(square, "column") and isinstance(cell, Cell) and not isinstance(cell.pieces, Piece), advice)
    advice = N_('The panels must be a list such as [Panel(["3 chips"]), Panel(["2 chips"])].')
    _require(all(isinstance(panel, Panel) and not isinstance(panel.facts, str) for panel in value.panels), advice)
    return value._replace(notes=[value.notes]) if isinstance(value.notes, str) else value


_CONVERTERS: dict[str, Callable[[AnyGame, Any], Any]] = {
    "turn": _to_turn,
    "legal": _to_actions,
    "play": _to_state,
    "outcome": _to_outcome,
    "scores": _to_scores,
    "evaluate": _to_evaluation,
    "playout": _to_winners,
    "board": _to_board,
    "parse": lambda game, value: None if value is None else _to_action(game, value),
    "resolve": _to_actions,
    "odds": _to_odds,
    "roll": _to_action,
}
