"""Outside players, over UGI and over JSON."""

import contextlib
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from kifu.cli.arena.players.process import IDLE_SECONDS, Process, Silence, failure
from kifu.cli.arena.players.specs import Spec
from kifu.cli.status import Trouble
from kifu.core.actions import Action
from kifu.core.game import AnyGame, Illegal, Json
from kifu.core.league.match import Forfeit
from kifu.core.search.budget import Budget
from kifu.core.wording import quoted
from kifu.notation.referee.history import read_word
from kifu.notation.referee.snapshot import snapshot
from kifu.notation.syntax.tags import SEATS
from kifu.notation.write.json_lines import dump

_USUAL = Budget(0.1)
_FLUSH_HINT = "if it did answer, its output is buffered: flush after each line"


class Bot(ABC):
    """Its program is kept running from game to game, and started afresh after a forfeit."""

    def __init__(self, spec: Spec, budget: Budget | None, grace: float) -> None:
        self.spec, self.budget, self.grace = spec, budget or _USUAL, grace
        self._process: Process | None = None
        self._is_new_game = self._is_fresh = True

    def begin(self, game: AnyGame, seed: int, fen: str | None) -> None:
        """Raises Trouble if the program cannot start."""
        self.game, self.seed, self.fen, self._is_new_game = game, seed % 10**9, fen, True
        if self._process:
            return
        try:
            self._process, self._is_fresh = Process(self.spec.command), True
            self._process.settle()
            self.greet(self._process)
        except (OSError, Forfeit, Silence) as error:
            self.close(gently=False)
            why = f"{self.spec.command[0]}: {error.strerror}" if isinstance(error, OSError) else str(error)
            raise Trouble(f"the player {self.spec.name} cannot start: {why or 'it reads no input'}") from None

    def choose(self, state: Any, history: Sequence[Action]) -> Action:
        assert self._process
        try:
            answer = self.ask(self._process, state, [str(action) for action in history])
            self._is_new_game = self._is_fresh = False
            return read_word(self.game, state, answer)
        except Illegal as refusal:
            fault = "which is not an action" if refusal.code == "syntax" else f"but {refusal.reason}"
            raise Forfeit("rules infraction", f"it answered {quoted(answer)}, {fault}") from None
        except Silence:
            hint = "its line has no newline" if self._process.partial_line else _FLUSH_HINT
            raise Forfeit("time forfeit", f"it did not answer in time; {hint}") from None

    def close(self, *, gently: bool) -> None:
        if process := self._process:
            self._process = None
            with contextlib.suppress(Forfeit, Silence):
                if gently:
                    self.part(process)
            process.close(gently=gently)

    def greet(self, process: Process) -> None:  # noqa: B027  # JSON has no handshake
        pass

    def part(self, process: Process) -> None:  # noqa: B027
        pass

    @abstractmethod
    def ask(self, process: Process, state: Any, moves: list[str]) -> str: ...


class JsonBot(Bot):
    def ask(self, process: Process, state: Any, moves: list[str]) -> str:
        game, seconds = self.game, self.budget.seconds or 1.0
        with contextlib.suppress(Silence):
            extra = process.receive(0)
            raise failure(f"it flooded its output: {quoted(extra)} came unasked; remarks go to standard error")
        request: Json = {
            "game": game.name,
            "options": {**game.options, **({SEATS: str(game.seats)} if len(game.seat_counts) > 1 else {})},
            "seat": (game.turn(state).seat or 0) + 1,
            "moves": moves,
            "state": snapshot(game, state),
            "legal": [str(action) for action in game.legal(state)],
            "time_ms": max(1, round(seconds * 1000)),
            "nodes": self.budget.nodes,
            "fen": self.fen,
            "seed": self.seed,
        }
        process.send(dump(request), seconds + self.grace + (IDLE_SECONDS if self._is_fresh else 0))
        if self._is_fresh and not process.patiently(process.has_read):
            raise Forfeit("time forfeit", "it never read its input")
        return process.receive(time.monotonic() + seconds + self.grace).strip('"')


class UgiBot(Bot):
    def greet(self, process: Process) -> None:
        said = self._exchange(process, "ugi", "ugiok")
        self._offered = {words[2].lower() for words in said if words[:2] == ["option", "name"] and len(words) > 2}

    def part(self, process: Process) -> None:
        process.send("quit", 0)

    def ask(self, process: Process, state: Any, moves: list[str]) -> str:
        if self._is_new_game:
            options = {"Game": self.game.name, **self.game.options}
            for name, value in (options | ({"Seed": str(self.seed)} if "seed" in self._offered else {})).items():
                process.send(f"setoption name {name} value {value}", IDLE_SECONDS)
            process.send("uginewgame", IDLE_SECONDS)
            self._exchange(process, "isready", "readyok")
        seconds, nodes = self.budget.seconds, self.budget.nodes or 0
        start = f"fen {self.fen}" if self.fen else "startpos"
        go = f"go movetime {max(1, round(seconds * 1000))}" if seconds else f"go nodes {nodes}"
        allowed = (seconds or IDLE_SECONDS + nodes / 10_000) + self.grace
        position = f"{start} moves {' '.join(moves)}" if moves else start
        process.send(f"position {position}\n{go}", allowed)
        deadline = time.monotonic() + allowed
        while (words := process.receive(deadline).split())[:1] != ["bestmove"]:
            pass
        return "".join(words[1:2])

    def _exchange(self, process: Process, command: str, reply: str) -> list[list[str]]:
        said: list[list[str]] = []

        def has_replied() -> bool:
            with contextlib.suppress(Silence):
                said.append(process.receive(time.monotonic() + 0.05).split())
            return said[-1:] == [[reply]]

        process.send(command, IDLE_SECONDS)
        if not process.patiently(has_replied):
            raise failure(f"it did not answer {command} with {reply}; {_FLUSH_HINT}")
        return said
