"""What a bot says of its decision. A figure that makes no sense is left out, and costs no game.
Outside players: over UGI, over JSON, and Python functions.
"""

import contextlib
import json
import re
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from kifu.cli.errors import CommandError
from kifu.cli.matches.built_in import Timekeeper
from kifu.cli.matches.process import BUSY_SECONDS, IDLE_SECONDS, Log, Process, Silence, failure
from kifu.cli.matches.specs import PlayerSpec
from kifu.core.actions import Action
from kifu.core.engine.players import Forfeit
from kifu.core.engine.searcher import Budget
from kifu.core.game import AnyGame, Illegal, Json
from kifu.core.messages import quoted, suggestion
from kifu.notation.syntax.tags import SEATS
from kifu.notation.validate.moves import read_word
from kifu.notation.write.annotations import Evaluation
from kifu.notation.write.formats import dump_json
from kifu.notation.write.json_values import state_as_json

_WIDEST_MARGIN = 9999
_DEEPEST = 9999


def json_object(line: str) -> dict[str, Any]:
    """Empty if the line holds none."""
    try:
        found = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def read_json_answer(line: str, seats: int) -> tuple[str, Evaluation]:
    """An action, or an object that has one."""
    answer = json_object(line) if line.startswith("{") else {}
    if not isinstance(answer.get("action"), str):
        return line.strip('"'), Evaluation()
    depth, margin, shares = answer.get("depth"), answer.get("margin"), answer.get("shares")
    are_shares = isinstance(shares, list) and len(shares) == seats and all(_is_within(each, 0, 1) for each in shares)
    return answer["action"], Evaluation(
        depth if type(depth) is int and _is_within(depth, 0, _DEEPEST) else None,
        margin if _is_within(margin, -_WIDEST_MARGIN, _WIDEST_MARGIN) else None,
        shares if are_shares else None,
    )


def read_ugi_infos(lines: Sequence[str], seat: int) -> Evaluation:
    """From the last line that scores the best action."""
    for line in reversed(lines):
        info = " ".join(line.split()).partition(" string ")[0]
        score = re.match(r"info .*?\bscore (cp|mate) ([-+]?[0-9]{1,6})\b", info)
        if not score or re.search(r" multipv (?!1\b)", info):
            continue
        found = re.search(r" depth ([0-9]{1,4})\b", info)
        depth = int(found[1]) if found else None
        if score[1] == "cp":
            lead = int(score[2]) / 100
            return Evaluation(depth, -lead if seat else lead)
        winner = seat if int(score[2]) > 0 else 1 - seat
        return Evaluation(depth, None, (0, 1) if winner else (1, 0))
    return Evaluation()


def _is_within(value: Any, low: float, high: float) -> bool:
    return type(value) in (int, float) and low <= value <= high


_USUAL = Budget(0.1)
_USUAL_GRACE = 1.0
_FLUSH_HINT = "if it did answer, its output is buffered: flush after each line"


class Answer(NamedTuple):
    action: str
    evaluation: Evaluation
    seconds: float


class Bot(ABC):
    """Its program is kept running from game to game, and started afresh after a forfeit."""

    hint_if_silent = _FLUSH_HINT

    def __init__(self, spec: PlayerSpec, budget: Budget | None, grace: float | None, log: Log | None) -> None:
        self.spec, self.budget, self.log = spec, spec.budget or budget or _USUAL, log
        self.grace = _USUAL_GRACE if grace is None else grace
        self._process: Process | None = None
        self._is_new_game = self._is_fresh = True

    def begin(self, game: AnyGame, seed: int, fen: str | None, timekeeper: Timekeeper) -> None:
        """Raises CommandError if the program cannot start."""
        self.game, self.seed, self.fen, self.timekeeper = game, seed % 10**9, fen, timekeeper
        self._is_new_game = True
        if self._process:
            return
        try:
            overhear = partial(self.log.add, self.spec.name) if self.log else None
            self._process, self._is_fresh = Process(self.command(), overhear), True
            self.greet(self._process)
        except (OSError, Forfeit, Silence) as error:
            self.close(gently=False)
            why = f"{self.spec.command[0]}: {error.strerror}" if isinstance(error, OSError) else str(error)
            raise CommandError(f"the player {self.spec.name} cannot start: {why or 'it reads no input'}") from None

    def choose(self, state: Any, history: Sequence[Action]) -> Action:
        assert self._process
        seat = self.game.turn(state).seat or 0
        try:
            answer = self.ask(self._process, state, seat, [str(action) for action in history])
            self._is_new_game = self._is_fresh = False
            self.timekeeper.charge(seat, len(history), answer.seconds, answer.evaluation)
            return read_word(self.game, state, answer.action)
        except Illegal as refusal:
            fault = "which is not an action" if refusal.code == "syntax" else f"but {refusal.reason}"
            raise Forfeit("rules infraction", f"it answered {quoted(answer.action)}, {fault}") from None
        except Silence:
            raise Forfeit("time forfeit", self._lateness(self._process, seat)) from None

    def close(self, *, gently: bool) -> None:
        if process := self._process:
            self._process = None
            with contextlib.suppress(Forfeit, Silence):
                if gently:
                    self.part(process)
            process.close(gently=gently)

    def command(self) -> Sequence[str]:
        return self.spec.command

    def greet(self, process: Process) -> None:
        process.settle()

    def part(self, process: Process) -> None:  # noqa: B027  # JSON has no farewell
        pass

    @abstractmethod
    def ask(self, process: Process, state: Any, seat: int, moves: list[str]) -> Answer: ...

    def _allowed(self, seat: int, seconds: float) -> float:
        """Until it forfeits, where its budget gives it these seconds."""
        left = self.timekeeper.time_left(seat)
        return seconds + self.grace if left is None else left

    def _lateness(self, process: Process, seat: int) -> str:
        clock = self.timekeeper.clocks[seat]
        reason = f"it did not answer in the {clock.left:.3f} s on its clock" if clock else "it did not answer in time"
        if process.partial_line:
            return f"{reason}; its line has no newline"
        return f"{reason}; {self.hint_if_silent}" if self._is_fresh else reason


class JsonBot(Bot):
    def ask(self, process: Process, state: Any, seat: int, moves: list[str]) -> Answer:
        with contextlib.suppress(Silence):
            extra = process.receive(0)
            raise failure(f"it flooded its output: {quoted(extra)} came unasked; remarks go to standard error")
        allowed = self._allowed(seat, self.budget.seconds or 1.0)
        process.send(dump_json(self._request(state, seat, moves)), allowed + (IDLE_SECONDS if self._is_fresh else 0))
        if self._is_fresh and not process.patiently(process.has_read):
            raise Forfeit("time forfeit", "it never read its input")
        started = time.monotonic()
        line = self._checked(process.receive(started + allowed))
        seconds = time.monotonic() - started
        return Answer(*read_json_answer(line, self.game.seats), seconds)

    def _checked(self, line: str) -> str:
        return line

    def _request(self, state: Any, seat: int, moves: list[str]) -> Json:
        game, clocks = self.game, self.timekeeper.clocks
        clock = clocks[seat]
        budget = Budget(clock.allowance(game)) if clock else self.budget
        request: dict[str, Json] = {
            "game": game.name,
            "options": {**game.options, **({SEATS: str(game.seats)} if len(game.seat_counts) > 1 else {})},
            "seat": seat + 1,
            "moves": moves,
            "state": state_as_json(game, state),
            "legal": [str(action) for action in game.legal(state)],
            "time_ms": _milliseconds(budget.seconds or 1.0),
            "nodes": budget.nodes,
            "fen": self.fen,
            "seed": self.seed,
        }
        if clock:
            request["clocks_ms"] = [_milliseconds(each.left) if each else None for each in clocks]
            request["increment_ms"] = round(clock.increment * 1000)
        if self.timekeeper.takes_notes:
            request["evaluate"] = True
        return request


class PythonBot(JsonBot):
    hint_if_silent = "slow preparations belong outside the function, where they are off the clock"

    def command(self) -> Sequence[str]:
        return sys.executable, "-P", "-m", "kifu.cli.matches.python_bot", *self.spec.command, self.game.name

    def greet(self, process: Process) -> None:
        if not (said := _hear_until(process, lambda _: True)):
            raise failure(f"{self.spec.command[0]} never finished loading")
        self._checked(said[0])

    def _checked(self, line: str) -> str:
        if error := json_object(line).get("error"):
            raise failure(error)
        return line


class UgiBot(Bot):
    def greet(self, process: Process) -> None:
        super().greet(process)
        said = (" ".join(line.split()) for line in _exchange(process, "ugi", "ugiok"))
        names = [found[1] for line in said if (found := re.match(r"option name (.+?)(?: type |$)", line))]
        self._offered = {name.lower() for name in names}
        for name, value in self.spec.options:
            if name.lower() not in self._offered:
                advice = suggestion(name, names) if names else "it has none"
                raise failure(f"it offers no option {quoted(name)}; {advice}")
            process.send(f"setoption name {name} value {value}", IDLE_SECONDS)

    def part(self, process: Process) -> None:
        process.send("quit", 0)

    def ask(self, process: Process, state: Any, seat: int, moves: list[str]) -> Answer:
        if self._is_new_game:
            self._start_game(process)
        start = f"fen {self.fen}" if self.fen else "startpos"
        position = f"{start} moves {' '.join(moves)}" if moves else start
        seconds, nodes, _ = self.budget
        allowed = self._allowed(seat, seconds or (IDLE_SECONDS + nodes / 10_000 if nodes else BUSY_SECONDS))
        process.send(f"position {position}\ngo {self._limits(seat)}", allowed)
        started, said = time.monotonic(), [""]
        while said[-1].split()[:1] != ["bestmove"]:
            said.append(process.receive(started + allowed))
        taken = time.monotonic() - started
        return Answer("".join(said[-1].split()[1:2]), read_ugi_infos(said, seat), taken)

    def _start_game(self, process: Process) -> None:
        options = {"Game": self.game.name, **self.game.options}
        if "seed" in self._offered - {name.lower() for name, _ in self.spec.options}:
            options["Seed"] = str(self.seed)
        for name, value in options.items():
            process.send(f"setoption name {name} value {value}", IDLE_SECONDS)
        if self._is_fresh:  # an engine may put off its initialisation until the first isready
            _exchange(process, "isready", "readyok")
        process.send("uginewgame", IDLE_SECONDS)
        _exchange(process, "isready", "readyok")

    def _limits(self, seat: int) -> str:
        if own := self.timekeeper.clocks[seat]:
            # Engines expect two clocks, so an opponent without one is shown with the same.
            first, second = (clock or own for clock in self.timekeeper.clocks)
            times = f"p1time {_milliseconds(first.left)} p2time {_milliseconds(second.left)}"
            return f"{times} p1inc {round(first.increment * 1000)} p2inc {round(second.increment * 1000)}"
        seconds, nodes, depth = self.budget
        limits = {"movetime": seconds and _milliseconds(seconds), "nodes": nodes, "depth": depth}
        return " ".join(f"{word} {number}" for word, number in limits.items() if number)


def _milliseconds(seconds: float) -> int:
    return max(1, round(seconds * 1000))


def _exchange(process: Process, command: str, reply: str) -> list[str]:
    process.send(command, IDLE_SECONDS)
    if not (said := _hear_until(process, lambda line: line == reply)):
        raise failure(f"it did not answer {command} with {reply}; {_FLUSH_HINT}")
    return said


def _hear_until(process: Process, is_last: Callable[[str], bool]) -> list[str]:
    """Its lines, off the clock. Empty if the last one never comes."""
    said: list[str] = []

    def has_finished() -> bool:
        with contextlib.suppress(Silence):
            said.append(process.receive(time.monotonic() + 0.05))
        return bool(said) and is_last(said[-1])

    return said if process.patiently(has_finished) else []
