"""The engine's side of the JSON protocol, and the reading of a runner's lines for both protocols.

Replies are read by programs, so they are not translated. A bad request gets an `info string` line, as in UGI.
"""

import io
import json
import sys
from collections.abc import Iterator
from typing import Any

from kifu.cli.matches.built_in import choose_and_evaluate, make_built_in_player
from kifu.cli.matches.specs import MAX_SECONDS, PlayerSpec
from kifu.core.engine.searcher import Budget, search_time
from kifu.core.game import Illegal
from kifu.core.games.registry import find_game
from kifu.core.messages import printable
from kifu.core.seeds import derive_seed
from kifu.notation.open.streams import read_stream
from kifu.notation.validate.header import DefaultRules, game_with_rules, read_setting
from kifu.notation.validate.moves import History, play_words

_MAX_LINE_BYTES = 8 << 20


def input_lines() -> Iterator[str]:
    """Yields the lines of standard input that are not blank.

    An overlong line is not kept in memory. Its start is yielded with an ending that both protocols refuse.
    """
    line = bytearray()
    for piece in _input_pieces():
        if len(line) < _MAX_LINE_BYTES:
            line += piece
        if piece.endswith(b"\n"):
            kept = line if len(line) < _MAX_LINE_BYTES else line[:100] + b"...?"
            if text := kept.decode(errors="replace").strip("\ufeff \t\r\n"):
                yield text
            line.clear()


def _input_pieces() -> Iterator[bytes]:
    """Yields the input as it arrives, split after each newline, and then a last newline."""
    for chunk in read_stream(sys.stdin.buffer):
        yield from io.BytesIO(chunk)
    yield b"\n"


class JsonEngine:
    """Answers each request with a built-in player's action."""

    def __init__(self, spec: PlayerSpec, defaults: DefaultRules, budget: Budget | None, seed: int) -> None:
        self.spec, self.defaults, self.budget, self.seed = spec, defaults, budget, seed
        self._last_position: History | None = None  # The next request usually continues it.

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

        def field(key: str, *allowed_types: type) -> Any:
            if (value := request.get(key)) is not None and type(value) not in allowed_types:
                raise ValueError(f'"{key}" cannot be {json.dumps(value)[:40]}')
            return value

        game_name, moves = field("game", str), [str(move) for move in field("moves", list) or []]
        options = dict(read_setting(f"{key}={value}") for key, value in (field("options", dict) or {}).items())
        game = game_with_rules(DefaultRules(find_game(game_name), options) if game_name else self.defaults)
        self._last_position = position = play_words(game, moves, field("fen", str), self._last_position)
        turn = game.turn(position.state)
        if turn.seat is None or turn.dice:
            raise ValueError("the game is over" if turn.seat is None else "the dice act next, and not a player")
        budget, nodes, milliseconds = self.budget, field("nodes", int), field("time_ms", int, float)
        if nodes:
            budget = Budget(nodes=max(1, nodes))
        elif milliseconds:
            budget = Budget(search_time(max(1, min(1000 * MAX_SECONDS, milliseconds)) / 1000))
        player = make_built_in_player(self.spec, game, budget, derive_seed(self.seed, field("seed", int) or 0))
        action, evaluation = choose_and_evaluate(player, position.state, position.actions)
        return json.dumps({"action": str(action), **evaluation._asdict()}) if field("evaluate", bool) else str(action)
