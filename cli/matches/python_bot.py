"""A user's Python function as a JSON bot. It gets a process of its own, so that nothing it does can hurt the run."""

import inspect
import json
import os
import random
import sys
import traceback
from collections.abc import Callable, Mapping
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from typing import Any, TextIO

from kifu.core.messages import quoted, suggestion
from kifu.core.seeds import derive_seed
from kifu.notation.api import Game, Line, Record, analyse
from kifu.notation.validate.moves import start_of

_MODULE = "kifu_player"


class _Unfit(Exception):
    """The file or the function is not what `py:` takes."""


class _GameFromPosition(Game):
    def __init__(self, name: str, options: Mapping[str, object], fen: str) -> None:
        super().__init__(name, options)
        self._fen, self._state = fen, start_of(self._rules, fen)

    def record(self, tags: Mapping[str, str] | None = None) -> Record:
        return super().record({**(tags or {}), "FEN": self._fen})


class _Host:
    def __init__(self, path: str, name: str, game_name: str) -> None:
        self._game = Game(game_name)
        self._game.play(self._game.legal()[0])  # what that loads is then not on the clock
        self._function = _load(path, name)
        if b"analyse" in Path(path).read_bytes():  # loading the engine on the clock would forfeit the first game
            analyse(Game(game_name), nodes=1)
        self._takes_seconds = "seconds" in inspect.signature(self._function).parameters
        self._start: object = None
        self._moves: list[str] = []

    def answer(self, request: dict[str, Any]) -> dict[str, object]:
        self._catch_up(request)
        random.seed(derive_seed(request["seed"], len(self._moves)))
        extras = {"seconds": request["time_ms"] / 1000} if self._takes_seconds else {}
        chosen = self._function(self._game.copy(), **extras)
        if isinstance(chosen, Line):
            return {"action": chosen.action, "margin": chosen.margin, "shares": chosen.shares}
        return {"action": chosen if isinstance(chosen, str) else repr(chosen)[:200]}

    def _catch_up(self, request: dict[str, Any]) -> None:
        name, options, fen, moves = (request[key] for key in ("game", "options", "fen", "moves"))
        if (name, options, fen) != self._start or moves[: len(self._moves)] != self._moves:
            self._game = _GameFromPosition(name, options, fen) if fen else Game(name, options)
            self._start, self._moves = (name, options, fen), []
        for move in moves[len(self._moves) :]:
            self._game.play(move)
        self._moves = moves


def _load(path: str, name: str) -> Callable[..., object]:
    if not os.path.isfile(path):
        raise _Unfit(f"there is no file {path}")
    sys.argv = [path]
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    loader = SourceFileLoader(_MODULE, path)
    spec = spec_from_loader(_MODULE, loader)
    assert spec
    module = sys.modules[_MODULE] = module_from_spec(spec)
    loader.exec_module(module)
    functions: dict[str, Callable[..., object]] = {key: each for key, each in vars(module).items() if callable(each)}
    if name not in functions:
        advice = suggestion(name, functions) if functions else "it has none"
        raise _Unfit(f"{path} has no function {quoted(name)}; {advice}")
    return functions[name]


def _take_pipes() -> tuple[TextIO, TextIO]:
    """The runner's pipes become ours alone: the function reads nothing, and prints to standard error."""
    requests, answers = open(os.dup(0), encoding="utf-8"), open(os.dup(1), "w", encoding="utf-8")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, answers


def _described(error: Exception, path: str) -> str:
    if isinstance(error, _Unfit):
        return str(error)
    if isinstance(error, SyntaxError):
        return f"{error.filename or path}:{error.lineno or 1} is not Python: {error.msg}"
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if os.path.abspath(frame.filename) == os.path.abspath(path)]
    place = f"{path}:{lines[-1]}" if lines else path
    return f"{place} raised {type(error).__name__}: {str(error)[:300]}"


def _serve(path: str, name: str, game_name: str) -> None:
    """Beyond the protocol, it says {} once the file is loaded, and {"error": why} before it gives up."""
    requests, answers = _take_pipes()

    def say(answer: dict[str, object]) -> None:
        print(json.dumps(answer), file=answers, flush=True)

    try:
        host = _Host(path, name, game_name)
        say({})
        for line in requests:
            say(host.answer(json.loads(line)))
    except Exception as error:
        say({"error": _described(error, path)})
        requests.read()  # an exit would race with that line


if __name__ == "__main__":
    _serve(*sys.argv[1:])
