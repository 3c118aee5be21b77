"""The lines that a runner sends.
Our side of the JSON protocol: a request a line, and an action in reply.
"""

import io
import json
import sys
from collections.abc import Iterator
from typing import Any, cast

from kifu.cli.matches.built_in import announce_search, built_in, choose_and_evaluate
from kifu.cli.matches.specs import PlayerSpec
from kifu.core.engine.searcher import Budget, search_time
from kifu.core.game import Illegal
from kifu.core.games.registry import find_game
from kifu.core.messages import printable
from kifu.core.seeds import derive_seed
from kifu.notation.open.streams import wait_for_input
from kifu.notation.validate.header import DefaultRules, game_from, read_setting
from kifu.notation.validate.moves import History, play_words

_LONGEST = 8 << 20


def input_lines() -> Iterator[str]:
    """An endless line is cut short, so that it is refused and not stored."""
    line = bytearray()
    for part in _parts():
        if len(line) < _LONGEST:
            line += part
        if part.endswith(b"\n"):
            kept = line if len(line) < _LONGEST else line[:100] + b"...?"
            if text := kept.decode(errors="replace").strip("\ufeff \t\r\n"):
                yield text
            line.clear()


def _parts() -> Iterator[bytes]:
    """The input as it comes, cut after each newline, and with one at the end."""
    stream = cast(io.BufferedReader, sys.stdin.buffer)
    while True:
        wait_for_input(stream)
        if not (chunk := stream.read1(1 << 16)):
            break
        yield from io.BytesIO(chunk)
    yield b"\n"


class JsonEngine:
    def __init__(self, spec: PlayerSpec, defaults: DefaultRules, budget: Budget | None, seed: int) -> None:
        self.spec, self.defaults, self.budget, self.seed = spec, defaults, budget, seed
        self._last: History | None = None

    def answer(self, line: str) -> str:
        try:
            return self._choose(json.loads(line, parse_constant=str))
        except (json.JSONDecodeError, RecursionError):
            return "info string this line is not JSON"
        except (ValueError, Illegal) as error:
            return f"info string {printable(' '.join(str(error).split()))}"

    def _choose(self, request: Any) -> str:
        if not isinstance(request, dict):
            raise ValueError("a request is an object")

        def field(key: str, *kinds: type) -> Any:
            if (value := request.get(key)) is not None and type(value) not in kinds:
                raise ValueError(f'"{key}" cannot be {json.dumps(value)[:40]}')
            return value

        name, moves = field("game", str), field("moves", list) or []
        options = dict(read_setting(f"{key}={value}") for key, value in (field("options", dict) or {}).items())
        game = game_from(DefaultRules(find_game(name), options) if name else self.defaults)
        self._last = position = play_words(game, [str(word) for word in moves], field("fen", str), self._last)
        turn = game.turn(position.state)
        if turn.seat is None or turn.dice:
            raise ValueError("the game is over" if turn.seat is None else "the dice act next, and not a player")
        nodes, milliseconds = field("nodes", int), field("time_ms", int, float)
        budget = self.budget
        if nodes:
            budget = Budget(nodes=max(1, nodes))
        elif milliseconds:
            budget = Budget(search_time(max(1, min(1e9, milliseconds)) / 1000))
        if self.spec.kind != "random":
            announce_search(type(game))
        player = built_in(self.spec, game, budget, derive_seed(self.seed, field("seed", int) or 0))
        if not field("evaluate", bool):
            return str(player.choose(position.state, position.actions))
        action, evaluation = choose_and_evaluate(player, position.state, position.actions)
        return json.dumps({"action": str(action), **evaluation._asdict()})
