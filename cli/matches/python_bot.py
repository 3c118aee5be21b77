"""Hosts a user's Python function as a JSON bot: `python -m kifu.cli.matches.python_bot FILE FUNCTION GAME LANGUAGE`.

The function gets a process of its own, so that nothing it does can harm the run. The host adds two lines to the JSON
protocol: it writes `{}` when the file is loaded, and `{"error": REASON}` when it gives up.
"""

import inspect
import json
import os
import random
import sys
import traceback
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from typing import Any, TextIO

from kifu.core.languages import using_language
from kifu.core.messages import N_, Message, _, quoted, sentences, suggest
from kifu.core.seeds import derive_seed
from kifu.notation.api import Game, Line, analyse

_MODULE_NAME = "kifu_player"


class _FunctionNotFound(Exception):
    """The file or the function does not exist."""


class _Host:
    """Keeps a game in step with the runner's requests, and calls the function with a copy of it."""

    def __init__(self, path: str, function_name: str, game_name: str) -> None:
        # Playing a move and analysing load modules, which on the clock could forfeit the first game.
        self._game = Game(game_name)
        self._game.play(self._game.legal()[0])
        self._function = _load_function(path, function_name)
        if b"analyse" in Path(path).read_bytes():
            analyse(Game(game_name), nodes=1)
        self._takes_seconds = "seconds" in inspect.signature(self._function).parameters
        self._setup: object = None  # the name, options and FEN of the current game
        self._moves: list[str] = []

    def answer(self, request: dict[str, Any]) -> dict[str, object]:
        self._update_game(request)
        random.seed(derive_seed(request["seed"], len(self._moves)))
        keywords = {"seconds": request["time_ms"] / 1000} if self._takes_seconds else {}
        choice = self._function(self._game.copy(), **keywords)
        if isinstance(choice, Line):
            return {"action": choice.action, "margin": choice.margin, "shares": choice.shares}
        return {"action": choice if isinstance(choice, str) else repr(choice)[:200]}

    def _update_game(self, request: dict[str, Any]) -> None:
        name, options, fen, moves = (request[key] for key in ("game", "options", "fen", "moves"))
        if (name, options, fen) != self._setup or moves[: len(self._moves)] != self._moves:
            start = Game(name, options)
            self._game = Game(start.record({"FEN": fen})) if fen else start
            self._setup, self._moves = (name, options, fen), []
        for move in moves[len(self._moves) :]:
            self._game.play(move)
        self._moves = moves


def _load_function(path: str, name: str) -> Callable[..., object]:
    """Imports the file, which like a script may import the modules beside it, and returns one of its functions."""
    if not os.path.isfile(path):
        raise _FunctionNotFound(Message(N_("There is no file {path}."), path=path))
    sys.argv = [path]
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    loader = SourceFileLoader(_MODULE_NAME, path)
    spec = spec_from_loader(_MODULE_NAME, loader)
    assert spec
    module = sys.modules[_MODULE_NAME] = module_from_spec(spec)
    loader.exec_module(module)
    functions: dict[str, Callable[..., object]] = dict(inspect.getmembers(module, callable))
    if name not in functions:
        message = Message(N_("{path} has no function {name}."), path=path, name=quoted(name))
        raise _FunctionNotFound(sentences(message, suggest(name, functions) if functions else None))
    return functions[name]


def _take_over_pipes() -> tuple[TextIO, TextIO]:
    """Returns the pipes to the runner. From then on, the function reads nothing and prints to standard error."""
    requests, answers = open(os.dup(0), encoding="utf-8"), open(os.dup(1), "w", encoding="utf-8")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, answers


def _describe_error(error: Exception, path: str) -> str:
    if isinstance(error, _FunctionNotFound):
        return str(error)
    if isinstance(error, SyntaxError):
        place = f"{error.filename or path}:{error.lineno or 1}"
        return _("{place} is not valid Python: {error}.", place=place, error=error.msg)
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if os.path.abspath(frame.filename) == os.path.abspath(path)]
    place = f"{path}:{lines[-1]}" if lines else path
    return _("{place} raised {exception}: {error}", place=place, exception=type(error).__name__, error=str(error)[:300])


def _serve(path: str, function_name: str, game_name: str, language: str) -> None:
    requests, answers = _take_over_pipes()

    def send(answer: dict[str, object]) -> None:
        print(json.dumps(answer), file=answers, flush=True)

    try:
        host = _Host(path, function_name, game_name)
        send({})
        for line in requests:
            send(host.answer(json.loads(line)))
    except Exception as error:
        with using_language(language):  # the function itself gets English, as any Python program does
            send({"error": _describe_error(error, path)})
        requests.read()  # If the process exited now, the runner might report the exit instead of the error.


if __name__ == "__main__":
    _serve(*sys.argv[1:])
