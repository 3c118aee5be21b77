"""Other people's games: from files that the user names, and from installed packages. A record never names one.
What a plug-in's methods return: a value with a clear meaning is converted, and any other is explained.
"""

import hashlib
import inspect
import os
import reprlib
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager, suppress
from functools import cache, wraps
from numbers import Real
from types import ModuleType
from typing import Any, NamedTuple

from kifu.core.abilities import Dice
from kifu.core.actions import Action
from kifu.core.board import Board, Cell, Panel, Piece
from kifu.core.game import MOST_SEATS, AnyGame, Game, Outcome, Turn
from kifu.core.games import registry
from kifu.core.options import Option

VARIABLE = "KIFU_PLUGINS"
_GROUP = "kifu.games"
_LIST_MEMBERS = (
    ("aliases", str, '["Other name"]'),
    ("sides", str, '["White", "Black"]'),
    ("seat_counts", int, "range(2, 5)"),
    ("schema", Option, '[number("Target", 20, 2, 100)]'),
)


class PluginError(Exception):
    """Its message says where the fault is."""


class Source(NamedTuple):
    path: str
    code: bytes


_sources: dict[str, Source] = {}  # by the name of the module
_files: set[str] = set()  # of every plug-in, however it came


def load(path: str | os.PathLike[str]) -> list[type[AnyGame]]:
    """Runs a Python file, and adds the games that it defines. Raises PluginError."""
    try:
        with open(path, "rb") as file:
            source = Source(os.path.abspath(path), file.read())
    except OSError as error:
        raise PluginError(f"cannot read the plug-in {path}: {error.strerror}") from None
    return _register_all(_run(source), source.path)


def load_for_children_too(paths: Sequence[str]) -> None:
    """Workers, and bots that are kifu itself, find them in the environment."""
    for path in paths:
        load(path)
    named = [os.environ.get(VARIABLE, ""), *map(os.path.abspath, paths)]
    os.environ[VARIABLE] = os.pathsep.join(filter(None, named))


def register(kind: type[AnyGame]) -> None:
    """Raises PluginError."""
    _files.add(_file_of(kind))
    with blaming():
        fault = _fault_in(kind)
    if fault:
        raise PluginError(f"{_place_of(kind)}: {kind.__name__} {fault}")
    registry.add(kind)


@cache
def load_named() -> None:
    for path in filter(None, os.environ.get(VARIABLE, "").split(os.pathsep)):
        load(path)


@cache
def discover() -> None:
    """Adds all that there are. Raises PluginError."""
    from importlib.metadata import entry_points

    load_named()
    for entry in entry_points(group=_GROUP):
        try:
            found = entry.load()
        except Exception as error:
            place = f"the entry point {entry.name} = {entry.value}"
            raise PluginError(_described(error, _outermost_place(error) or place)) from error
        if isinstance(found, ModuleType):
            _register_all(found, found.__file__ or entry.value)
        elif isinstance(found, type):
            register(found)
        else:
            raise PluginError(f"the entry point {entry.name} = {entry.value} is neither a game nor a module")


def sources() -> tuple[Source, ...]:
    """The files that are loaded, for a machine that does not have them."""
    return tuple(_sources.values())


def adopt(others: Iterable[Source]) -> None:
    """Another machine's plug-ins take the place of any with the same names."""
    for source in others:
        for kind in _games_in(_run(source)):
            guard_methods(kind, PluginError)
            registry.add(kind)


def blame(error: Exception) -> PluginError | None:
    """The fault with its place, if the exception came through a plug-in's code."""
    if isinstance(error, PluginError):
        return error
    if isinstance(error, SyntaxError) and error.filename in _files:
        return PluginError(f"{error.filename}:{error.lineno or 1}: the plug-in is not Python: {error.msg}")
    place = _innermost_place(error)
    return PluginError(_described(error, place)) if place else None


@contextmanager
def blaming() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if (fault := blame(error)) and fault is not error:
            raise fault from error
        raise


def _run(source: Source) -> ModuleType:
    """The module is named for its code, so that every process knows its classes by the same names."""
    name = f"kifu_plugin_{hashlib.sha256(source.code).hexdigest()[:16]}"
    if name not in _sources:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = source.path
        _files.add(source.path)
        try:
            with blaming():
                exec(compile(source.code, source.path, "exec", dont_inherit=True), vars(module))
        except (SystemExit, SyntaxError, ValueError) as error:  # it exits, or is binary
            raise PluginError(_described(error, _innermost_place(error) or source.path)) from error
        _sources[name] = source
    return sys.modules[name]


def _is_game(thing: object) -> bool:
    return isinstance(thing, type) and issubclass(thing, Game)


def _lacks_game_base(thing: object) -> bool:
    """Whether this is a class that was meant as a game, and is not merely a base class of one."""
    if not isinstance(thing, type) or _is_game(thing) or thing.__subclasses__():
        return False
    return issubclass(thing, Dice) or hasattr(thing, "legal")


def _games_in(module: ModuleType) -> list[type[AnyGame]]:
    """A class that only serves as a base is none."""
    own = [each for each in vars(module).values() if _is_game(each) and each.__module__ == module.__name__]
    return [kind for kind in own if "name" in vars(kind) or not kind.__subclasses__()]


def _register_all(module: ModuleType, path: str) -> list[type[AnyGame]]:
    kinds = _games_in(module)
    for each in vars(module).values():
        if _lacks_game_base(each) and each.__module__ == module.__name__ and (not kinds or issubclass(each, Dice)):
            register(each)  # which says what is missing
    if not kinds:
        raise PluginError(f"{path}: the plug-in has no game; it needs a subclass of kifu.plugin.Game")
    for kind in kinds:
        register(kind)
    return kinds


def _fault_in(kind: type[AnyGame]) -> str | None:
    """What shows at once. `kifu.plugin.check_game` looks further."""
    if not _is_game(kind):
        bases = "Game, Dice" if issubclass(kind, Dice) else "Game"
        return f"is missing the base class kifu.plugin.Game; write class {kind.__name__}({bases})"
    for member, item_type, example in _LIST_MEMBERS:
        value = getattr(kind, member)
        if (
            isinstance(value, str)
            or not isinstance(value, Sequence)
            or not all(isinstance(each, item_type) for each in value)
        ):
            return f"needs a sequence for {member}, as in {member} = {example}"
    name = vars(kind).get("name")
    if not (isinstance(name, str) and name.strip() and name.isprintable()):
        return 'needs a name of its own, as in name = "MyGame"'
    for rival in registry.rivals_of(kind):
        if (_file_of(rival), rival.__qualname__) != (_file_of(kind), kind.__qualname__):
            return f"has a name that the game {rival.name} has already"
    if inspect.isabstract(kind):
        return f"lacks {', '.join(sorted(kind.__abstractmethods__))}"
    if not (kind.seat_counts and set(kind.seat_counts) <= set(range(2, MOST_SEATS + 1))):
        return f"must have from 2 to {MOST_SEATS} seats"
    guard_methods(kind, PluginError)
    game = kind({}, kind.seat_counts[0])
    game.legal(game.start())
    return None


def _file_of(kind: type[AnyGame]) -> str:
    return getattr(sys.modules.get(kind.__module__), "__file__", None) or "<stdin>"


def _place_of(kind: type[AnyGame]) -> str:
    with suppress(OSError, TypeError):
        return f"{_file_of(kind)}:{inspect.getsourcelines(kind)[1]}"
    return _file_of(kind)


def _innermost_place(error: BaseException) -> str | None:
    """In a plug-in's code."""
    frames = reversed(traceback.extract_tb(error.__traceback__))
    return next((f"{frame.filename}:{frame.lineno}" for frame in frames if frame.filename in _files), None)


def _outermost_place(error: Exception) -> str | None:
    """In the first module that was being imported."""
    if isinstance(error, SyntaxError):
        return f"{error.filename}:{error.lineno}"
    frames = traceback.extract_tb(error.__traceback__)
    return next((f"{frame.filename}:{frame.lineno}" for frame in frames if frame.name == "<module>"), None)


def _described(error: BaseException, place: str) -> str:
    return f"{place}: the plug-in raised {type(error).__name__}: {error}"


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
