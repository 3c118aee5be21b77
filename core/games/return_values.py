"""What a plug-in's methods return: a value with a clear meaning is converted, and any other is explained."""

import inspect
import reprlib
from collections.abc import Callable, Iterable, Mapping, Set
from functools import wraps
from numbers import Real
from typing import Any

from kifu.core.abilities import Dice
from kifu.core.actions import Action
from kifu.core.board import Board, Cell, Panel, Piece
from kifu.core.game import AnyGame, Outcome, Turn


class _WrongValueError(Exception):
    """Its message is a sentence that says what the method must return."""


def guard_methods(kind: type[AnyGame], error_type: type[Exception]) -> None:
    """Makes the methods that the plug-in wrote return what `Game` declares, or raise `error_type` with their place."""
    for name, convert in _CONVERTERS.items():
        method = getattr(kind, name, None)
        if inspect.isfunction(method) and not method.__module__.startswith("kifu."):
            if isinstance(inspect.getattr_static(kind, name), staticmethod):
                continue
            setattr(kind, name, _guarded(kind, name, inspect.unwrap(method, stop=_is_own), convert, error_type))


def _is_own(method: Callable[..., Any]) -> bool:
    return method.__code__.co_filename != __file__


def _guarded(
    kind: type[AnyGame],
    name: str,
    method: Callable[..., Any],
    convert: Callable[[AnyGame, Any], Any],
    error_type: type[Exception],
) -> Callable[..., Any]:
    @wraps(method)
    def guarded(game: AnyGame, *args: Any, **kwargs: Any) -> Any:
        value = method(game, *args, **kwargs)
        if type(game) is not kind:  # a variant that calls super() gets what its author wrote
            return value
        try:
            return convert(game, value)
        except _WrongValueError as error:
            place = f"{method.__code__.co_filename}:{method.__code__.co_firstlineno}"
            raise error_type(f"{place}: {kind.__name__}.{name}() returned {reprlib.repr(value)}. {error}") from None

    return guarded


def _require(holds: object, advice: str) -> None:
    if not holds:
        raise _WrongValueError(advice)


def _items(value: Any, advice: str) -> list[Any]:
    """The order of a set changes from one process to the next, so it is sorted to keep seeded games repeatable."""
    _require(isinstance(value, Iterable) and not isinstance(value, str), advice)
    return sorted(value, key=str) if isinstance(value, Set) else list(value)


def _state(_game: AnyGame, value: Any) -> Any:
    try:
        hash(value)
    except TypeError:
        raise _WrongValueError("A state must be immutable and hashable, so use tuples instead of lists.") from None
    return value


def _turn(game: AnyGame, value: Any) -> Any:
    _require(isinstance(value, Turn), "It must return Turn(seat, round, mover, opens, awaits).")
    if value.dice and not isinstance(game, Dice):
        raise _WrongValueError(f"A game with dice needs both base classes: class {type(game).__name__}(Game, Dice).")
    return value


def _actions(_game: AnyGame, value: Any) -> list[Action]:
    advice = 'It must return a list of actions, such as [Word("hold")].'
    actions = _items(value, advice)
    _require(all(isinstance(action, Action) for action in actions), advice)
    return actions


def _action(_game: AnyGame, value: Any) -> Any:
    _require(isinstance(value, Action), 'It must return an action, such as Word("six").')
    return value


def _parsed(game: AnyGame, value: Any) -> Any:
    return None if value is None else _action(game, value)


def _resolved(game: AnyGame, value: Any) -> list[Action]:
    return [value] if isinstance(value, Action) else _actions(game, value)


def _outcome(_game: AnyGame, value: Any) -> Outcome | None:
    advice = 'It must return None, or an outcome with the seats that win, such as Outcome((0,), "the reason").'
    if value is None or value is False:
        return None
    _require(isinstance(value, Outcome), advice)
    winners = [value.winners] if isinstance(value.winners, int) else _items(value.winners, advice)
    _require(winners, "A draw lists every seat as a winner.")
    _require(all(isinstance(seat, int) for seat in winners), advice)
    return Outcome(tuple(sorted(winners)), value.reason)


def _scores(game: AnyGame, value: Any) -> tuple[float, ...] | None:
    advice = "It must return None, or one number for each seat."
    if value is None:
        return None
    if isinstance(value, Mapping):
        value = [value.get(seat) for seat in range(game.seats)]
    _require(not isinstance(value, Set), advice)
    scores = tuple(_items(value, advice))
    _require(len(scores) == game.seats and all(isinstance(score, Real) for score in scores), advice)
    return scores


def _odds(_game: AnyGame, value: Any) -> list[tuple[Action, float]]:
    advice = 'It must return each roll with its probability, such as {Word("heads"): 0.5, Word("tails"): 0.5}.'
    odds: dict[Action, float] = {}
    for pair in _items(list(value.items()) if isinstance(value, Mapping) else value, advice):
        _require(isinstance(pair, tuple | list) and len(pair) == 2, advice)
        roll, probability = pair
        _require(isinstance(roll, Action) and isinstance(probability, Real) and float(probability) >= 0, advice)
        odds[roll] = odds.get(roll, 0.0) + float(probability)
    _require(abs(sum(odds.values()) - 1) < 1e-6, "The probabilities must sum to 1.")
    return list(odds.items())


def _board(_game: AnyGame, value: Any) -> Any:
    _require(isinstance(value, Board), "It must return a Board.")
    advice = "The cells must map each Square to a Cell with a list of pieces, such as Cell([Piece(0)])."
    _require(isinstance(value.cells, Mapping), advice)
    for square, cell in value.cells.items():
        _require(hasattr(square, "column") and isinstance(cell, Cell), advice)
        _require(all(isinstance(piece, Piece) for piece in cell.pieces), advice)
    advice = 'The panels must be a list such as [Panel(["3 chips"]), Panel(["2 chips"])].'
    _require(all(isinstance(panel, Panel) and not isinstance(panel.facts, str) for panel in value.panels), advice)
    return value._replace(notes=[value.notes]) if isinstance(value.notes, str) else value


def _view(_game: AnyGame, value: Any) -> Any:
    _require(isinstance(value, Mapping), "It must return a dict.")
    return value


_CONVERTERS: dict[str, Callable[[AnyGame, Any], Any]] = {
    "turn": _turn,
    "legal": _actions,
    "play": _state,
    "outcome": _outcome,
    "scores": _scores,
    "board": _board,
    "view": _view,
    "parse": _parsed,
    "resolve": _resolved,
    "odds": _odds,
    "roll": _action,
}
