"""Other people's games: from files that the user names, and from installed packages. A record never names one."""

import hashlib
import inspect
import os
import sys
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from types import ModuleType
from typing import NamedTuple

from kifu.core.abilities import Dice
from kifu.core.game import MOST_SEATS, AnyGame, Game
from kifu.core.games import registry
from kifu.core.games.return_values import guard_methods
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
