"""Loads plug-ins, and reports the errors in their code with a file and a line.

A plug-in is a file that the user names, or an entry point of an installed package. A record can never cause a file to
be loaded.
"""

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
from kifu.core.game import MAX_SEATS, AnyGame, Game
from kifu.core.games.loaded import add_game, games_sharing_a_name
from kifu.core.games.plugin_guards import PluginError as PluginError
from kifu.core.games.plugin_guards import guard_methods
from kifu.core.messages import ListOf, _, describe_os_error
from kifu.core.options import Option

VARIABLE = "KIFU_PLUGINS"
_ENTRY_POINT_GROUP = "kifu.games"
# The class attributes that must be sequences, each with the type of its items and an example.
_SEQUENCE_MEMBERS = (
    ("aliases", str, '["Other name"]'),
    ("sides", str, '["White", "Black"]'),
    ("seat_counts", int, "range(2, 5)"),
    ("schema", Option, '[number("Target", 20, 2, 100)]'),
)


class Source(NamedTuple):
    """The path and contents of a plug-in file."""

    path: str
    code: bytes


_sources: dict[str, Source] = {}  # by the name of the module
_files: set[str] = set()  # the file of every plug-in, for finding its code in a traceback


def load(path: str | os.PathLike[str]) -> list[type[AnyGame]]:
    """Runs a Python file, adds the games that it defines, and returns them. Raises PluginError."""
    try:
        with open(path, "rb") as file:
            source = Source(os.path.abspath(path), file.read())
    except OSError as error:
        raise PluginError(
            _("The plug-in {path} cannot be read: {reason}.", path=path, reason=describe_os_error(error))
        ) from None
    return _register_all(_execute(source), source.path)


def load_and_export(paths: Sequence[str]) -> None:
    """Loads the files, and lists them in the environment so that workers and kifu's own bots load them too."""
    for path in paths:
        load(path)
    named = [os.environ.get(VARIABLE, ""), *map(os.path.abspath, paths)]
    os.environ[VARIABLE] = os.pathsep.join(filter(None, named))


def register(game_class: type[AnyGame]) -> None:
    """Checks a game class and adds it to the loaded games. Raises PluginError."""
    _files.add(_file_of(game_class))
    with reporting_plugin_errors():
        mistake = _find_mistake(game_class)
    if mistake:
        raise PluginError(f"{_place_of(game_class)}: {mistake}")
    add_game(game_class)


@cache
def load_from_environment() -> None:
    """Loads the files that the environment variable names, once."""
    for path in filter(None, os.environ.get(VARIABLE, "").split(os.pathsep)):
        load(path)


@cache
def discover() -> None:
    """Loads the plug-ins of the environment variable and of installed packages, once. Raises PluginError."""
    from importlib.metadata import entry_points

    load_from_environment()
    for entry in entry_points(group=_ENTRY_POINT_GROUP):
        place = f"{entry.name} = {entry.value}"
        try:
            target = entry.load()
        except Exception as error:
            raise _raised_by_plugin(error, _outermost_place(error) or place) from error
        if isinstance(target, ModuleType):
            _register_all(target, target.__file__ or entry.value)
        elif isinstance(target, type):
            register(target)
        else:
            raise PluginError(_("The entry point {entry} is neither a game nor a module.", entry=place))


def loaded_sources() -> tuple[Source, ...]:
    """Returns the loaded plug-in files, to send to a machine that does not have them."""
    return tuple(_sources.values())


def load_sources(others: Iterable[Source]) -> None:
    """Loads the plug-in files that another machine sent. Their games replace any with the same names."""
    for source in others:
        for game_class in _games_in(_execute(source)):
            guard_methods(game_class)
            add_game(game_class)


def as_plugin_error(error: Exception) -> PluginError | None:
    """Returns a PluginError with file and line if the exception passed through a plug-in's code, or else None."""
    if isinstance(error, PluginError):
        return error
    if isinstance(error, SyntaxError) and error.filename in _files:
        message = _("The plug-in is not valid Python: {reason}.", reason=error.msg)
        return PluginError(f"{error.filename}:{error.lineno or 1}: {message}")
    place = _innermost_place(error)
    return _raised_by_plugin(error, place) if place else None


@contextmanager
def reporting_plugin_errors() -> Iterator[None]:
    """Turns an exception from a plug-in's code into a PluginError, and lets any other through."""
    try:
        yield
    except Exception as error:
        if (plugin_error := as_plugin_error(error)) and plugin_error is not error:
            raise plugin_error from error
        raise


def _execute(source: Source) -> ModuleType:
    """Runs a file once as a module. The module is named after a hash of the code, so that all processes agree."""
    name = f"kifu_plugin_{hashlib.sha256(source.code).hexdigest()[:16]}"
    if name not in _sources:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = source.path
        _files.add(source.path)
        try:
            with reporting_plugin_errors():
                exec(compile(source.code, source.path, "exec", dont_inherit=True), vars(module))
        except (SystemExit, SyntaxError, ValueError) as error:  # The file calls sys.exit, or is not text.
            raise _raised_by_plugin(error, _innermost_place(error) or source.path) from error
        _sources[name] = source
    return sys.modules[name]


def _is_game(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Game)


def _lacks_game_base(value: object) -> bool:
    """Returns whether a value is a class that was meant to be a game, but does not inherit from Game."""
    if not isinstance(value, type) or _is_game(value) or value.__subclasses__():
        return False
    return issubclass(value, Dice) or hasattr(value, "legal")


def _games_in(module: ModuleType) -> list[type[AnyGame]]:
    """Returns the games that a module defines, without the unnamed classes that only serve as their bases."""
    own = [value for value in vars(module).values() if _is_game(value) and value.__module__ == module.__name__]
    return [game_class for game_class in own if "name" in vars(game_class) or not game_class.__subclasses__()]


def _register_all(module: ModuleType, path: str) -> list[type[AnyGame]]:
    game_classes = _games_in(module)
    for value in vars(module).values():
        is_mistake = _lacks_game_base(value) and value.__module__ == module.__name__
        if is_mistake and (not game_classes or issubclass(value, Dice)):
            register(value)  # This raises the error that names the missing base class.
    if not game_classes:
        message = _("The plug-in has no game. It needs a subclass of kifu.plugin.Game.")
        raise PluginError(f"{path}: {message}")
    for game_class in game_classes:
        register(game_class)
    return game_classes


def _find_mistake(game_class: type[AnyGame]) -> str | None:
    """Returns a sentence on what is wrong with a class, if that shows at once. `check_game` looks further."""
    name = game_class.__name__
    if not _is_game(game_class):
        code = f"class {name}(Game, Dice)" if issubclass(game_class, Dice) else f"class {name}(Game)"
        return _("{name} is missing the base class kifu.plugin.Game. Write {code}.", name=name, code=code)
    for member, item_type, example in _SEQUENCE_MEMBERS:
        value = getattr(game_class, member)
        is_sequence = isinstance(value, Sequence) and not isinstance(value, str)
        if not (is_sequence and all(isinstance(item, item_type) for item in value)):
            code = f"{member} = {example}"
            return _("{name} needs a sequence for {member}, as in {code}.", name=name, member=member, code=code)
    game_name = vars(game_class).get("name")
    if not (isinstance(game_name, str) and game_name.strip() and game_name.isprintable()):
        return _('{name} needs a name of its own, as in name = "MyGame".', name=name)
    for other in games_sharing_a_name(game_class):
        if (_file_of(other), other.__qualname__) != (_file_of(game_class), game_class.__qualname__):
            return _("{name} has a name that the game {other} has already.", name=name, other=other.name)
    if inspect.isabstract(game_class):
        return _("{name} must define {methods}.", name=name, methods=ListOf(sorted(game_class.__abstractmethods__)))
    if not (game_class.seat_counts and set(game_class.seat_counts) <= set(range(2, MAX_SEATS + 1))):
        return _("{name} must have from 2 to {most} seats.", name=name, most=MAX_SEATS)
    guard_methods(game_class)
    game = game_class({}, game_class.seat_counts[0])
    game.legal(game.start())
    return None


def _file_of(game_class: type[AnyGame]) -> str:
    return getattr(sys.modules.get(game_class.__module__), "__file__", None) or "<stdin>"


def _place_of(game_class: type[AnyGame]) -> str:
    with suppress(OSError, TypeError):
        return f"{_file_of(game_class)}:{inspect.getsourcelines(game_class)[1]}"
    return _file_of(game_class)


def _innermost_place(error: BaseException) -> str | None:
    """Returns the last file and line of a plug-in in the traceback."""
    frames = reversed(traceback.extract_tb(error.__traceback__))
    return next((f"{frame.filename}:{frame.lineno}" for frame in frames if frame.filename in _files), None)


def _outermost_place(error: Exception) -> str | None:
    """Returns the file and line in the first module that was being imported."""
    if isinstance(error, SyntaxError):
        return f"{error.filename}:{error.lineno}"
    frames = traceback.extract_tb(error.__traceback__)
    return next((f"{frame.filename}:{frame.lineno}" for frame in frames if frame.name == "<module>"), None)


def _raised_by_plugin(error: BaseException, place: str) -> PluginError:
    message = _("The plug-in raised {exception}: {text}", exception=type(error).__name__, text=error)
    return PluginError(f"{place}: {message}")
