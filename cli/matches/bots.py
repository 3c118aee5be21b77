"""The runner's side of the protocols: players that are UGI engines, JSON programs or Python functions.

A bot that misbehaves raises Forfeit with one of three terminations:

- "engine failure": it exits, closes a pipe, floods its output or, in JSON, writes a line that was not asked for.
- "time forfeit": it takes longer than its time plus the grace.
- "rules infraction": it answers with an illegal action, or with none.
"""

import contextlib
import json
import os
import re
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from kifu.cli.errors import CommandError
from kifu.cli.matches.process import BUSY_SECONDS, IDLE_SECONDS, BotLog, BotProcess, BotTimeout, engine_failure
from kifu.cli.matches.specs import PlayerSpec
from kifu.cli.matches.timekeeper import Timekeeper
from kifu.core.actions import Action
from kifu.core.engine.players import Forfeit
from kifu.core.engine.searcher import Budget
from kifu.core.game import AnyGame, Illegal, Json
from kifu.core.languages import current_language
from kifu.core.messages import N_, Message, Text, describe_os_error, quoted, sentences, suggest
from kifu.notation.syntax.tags import SEATS
from kifu.notation.validate.moves import read_word
from kifu.notation.write.annotations import Evaluation
from kifu.notation.write.formats import dump_json
from kifu.notation.write.json_values import state_as_json

_DEFAULT_BUDGET = Budget(seconds=0.1)
_DEFAULT_GRACE = 1.0
_JSON_SECONDS_WITH_NODES = 1.0  # A JSON request always gives a time, even if the budget is in nodes.
_SLOWEST_NODES_PER_SECOND = 10_000  # This sets the timeout of `go nodes`.
_MAX_DEPTH = _MAX_MARGIN = 9999
_FLUSH_HINT = Message(N_("If it did answer, its output is buffered, and it must flush after each line."))


class Answer(NamedTuple):
    action: str
    evaluation: Evaluation
    seconds: float


class Bot(ABC):
    """An outside player. Its process keeps running from game to game, until it is closed."""

    first_timeout_hint = _FLUSH_HINT

    def __init__(self, spec: PlayerSpec, run_budget: Budget | None, grace: float | None, log: BotLog | None) -> None:
        self.spec, self.log = spec, log
        self.budget = spec.budget or run_budget or _DEFAULT_BUDGET
        self.grace = _DEFAULT_GRACE if grace is None else grace
        self._process: BotProcess | None = None
        self._is_new_game = self._is_new_process = True  # until the first answer

    def start_game(self, game: AnyGame, seed: int, fen: str | None, timekeeper: Timekeeper) -> None:
        """Starts the process if it is not running. Raises CommandError if that or the handshake fails."""
        self.game, self.seed, self.fen, self.timekeeper = game, seed % 10**9, fen, timekeeper
        self._is_new_game = True
        if self._process:
            return
        try:
            self._process = BotProcess(self._command(), partial(self.log.add, self.spec.name) if self.log else None)
            self._is_new_process = True
            self._handshake(self._process)
            return
        except OSError as error:
            reason = self._explain_start_failure(error)
        except BotTimeout:
            reason = Message(N_("The bot does not read its input."))
        except Forfeit as forfeit:
            reason = forfeit.args[0]
        self.close(gracefully=False)
        raise CommandError(sentences(Message(N_("The player {name} cannot start."), name=self.spec.name), reason))

    def choose(self, state: Any, history: Sequence[Action]) -> Action:
        assert self._process, "start_game comes first"
        seat = self.game.turn(state).seat or 0
        try:
            answer = self._ask(self._process, state, seat, [str(action) for action in history])
        except BotTimeout:
            raise Forfeit("time forfeit", self._explain_timeout(self._process, seat)) from None
        self._is_new_game = self._is_new_process = False
        self.timekeeper.record_decision(seat, len(history), answer.seconds, answer.evaluation)
        try:
            return read_word(self.game, state, answer.action)
        except Illegal as illegal:
            text = quoted(answer.action)
            if illegal.code == "syntax":
                reason: Text = Message(N_("The bot answered {text}, which is not an action."), text=text)
            else:
                reason = sentences(Message(N_("The bot answered {text}, which is illegal."), text=text), illegal.reason)
            raise Forfeit("rules infraction", reason) from None

    def close(self, *, gracefully: bool) -> None:
        if process := self._process:
            self._process = None
            process.close(gracefully=gracefully)

    def _explain_start_failure(self, error: OSError) -> Text:
        program = self.spec.command[0]
        failure = Message(N_("Cannot run {program}: {error}."), program=program, error=describe_os_error(error))
        advice = N_("A script needs its interpreter, as in python3 bot.py, and a program its folder, as in ./bot.")
        return sentences(failure, Message(advice)) if os.path.isfile(program) else failure

    def _command(self) -> Sequence[str]:
        return self.spec.command

    def _handshake(self, process: BotProcess) -> None:
        process.wait_for_start_up()

    @abstractmethod
    def _ask(self, process: BotProcess, state: Any, seat: int, moves: list[str]) -> Answer:
        """Sends the position and waits for the answer."""

    def _timeout(self, seat: int, budget_seconds: float) -> float:
        """Returns the seconds until the bot forfeits: by its clock if it has one, and otherwise by its budget."""
        time_left = self.timekeeper.time_left(seat)
        return budget_seconds + self.grace if time_left is None else time_left

    def _explain_timeout(self, process: BotProcess, seat: int) -> Text:
        if clock := self.timekeeper.clocks[seat]:
            reason = Message(N_("The bot did not answer in the {left:.3f} s on its clock."), left=clock.left)
        else:
            reason = Message(N_("The bot did not answer in time."))
        if process.has_partial_line:
            return sentences(reason, Message(N_("Its last line does not end with a newline.")))
        return sentences(reason, self.first_timeout_hint if self._is_new_process else None)


class JsonBot(Bot):
    """A program that reads one JSON request for each decision, forced ones too, and answers with one line."""

    def _ask(self, process: BotProcess, state: Any, seat: int, moves: list[str]) -> Answer:
        with contextlib.suppress(BotTimeout):
            unasked = process.receive(deadline=0)
            reason = N_("The bot flooded its output: {line} came unasked. Remarks must go to standard error.")
            raise engine_failure(Message(reason, line=quoted(unasked)))
        timeout = self._timeout(seat, self.budget.seconds or _JSON_SECONDS_WITH_NODES)
        request = dump_json(self._request(state, seat, moves))
        # This protocol has no handshake, so a new process's time starts only when it has read its first request.
        process.send(request, timeout + (IDLE_SECONDS if self._is_new_process else 0))
        if self._is_new_process and not process.wait_until(process.has_read_input):
            raise Forfeit("time forfeit", Message(N_("The bot does not read its input.")))
        started = time.monotonic()
        line = process.receive(started + timeout)
        seconds = time.monotonic() - started
        self._raise_reported_error(line)
        return Answer(*parse_json_answer(line, self.game.seats), seconds)

    def _raise_reported_error(self, line: str) -> None:
        """Does nothing, because only a Python function's host can report an error."""

    def _request(self, state: Any, seat: int, moves: list[str]) -> Json:
        game, clocks = self.game, self.timekeeper.clocks
        own_clock = clocks[seat]
        budget = Budget(own_clock.time_for_decision(game)) if own_clock else self.budget
        request: dict[str, Json] = {
            "game": game.name,
            "options": {**game.options, **({SEATS: str(game.seats)} if len(game.seat_counts) > 1 else {})},
            "seat": seat + 1,
            "moves": moves,
            "state": state_as_json(game, state),
            "legal": [str(action) for action in game.legal(state)],
            "time_ms": _milliseconds(budget.seconds or _JSON_SECONDS_WITH_NODES),
            "nodes": budget.nodes,
            "fen": self.fen,
            "seed": self.seed,
        }
        if own_clock:
            request["clocks_ms"] = [_milliseconds(clock.left) if clock else None for clock in clocks]
            request["increment_ms"] = round(own_clock.increment * 1000)
        if self.timekeeper.takes_notes:
            request["evaluate"] = True
        return request


class PythonBot(JsonBot):
    """A Python function, which python_bot.py hosts in a process of its own."""

    first_timeout_hint = Message(N_("Slow preparations belong outside the function, where they are off the clock."))

    def _command(self) -> Sequence[str]:
        return (
            sys.executable,
            "-P",
            "-m",
            "kifu.cli.matches.python_bot",
            *self.spec.command,
            self.game.name,
            current_language().code,
        )

    def _handshake(self, process: BotProcess) -> None:
        if not (lines := _receive_until(process)):
            raise engine_failure(Message(N_("{path} never finished loading."), path=self.spec.command[0]))
        self._raise_reported_error(lines[0])

    def _raise_reported_error(self, line: str) -> None:
        if error := _parse_json_object(line).get("error"):
            raise engine_failure(error)


class UgiBot(Bot):
    """An engine that speaks the Universal Game Interface."""

    def close(self, *, gracefully: bool) -> None:
        if gracefully and self._process:
            with contextlib.suppress(Forfeit, BotTimeout):
                self._process.send("quit", timeout=0)
        super().close(gracefully=gracefully)

    def _handshake(self, process: BotProcess) -> None:
        super()._handshake(process)
        lines = (" ".join(line.split()) for line in _exchange(process, "ugi", "ugiok"))
        names = [match[1] for line in lines if (match := re.match(r"option name (.+?)(?: type |$)", line))]
        self._offered_options = {name.lower() for name in names}
        for name, value in self.spec.options:
            if name.lower() not in self._offered_options:
                reason = Message(N_("The bot offers no option {name}."), name=quoted(name))
                raise engine_failure(sentences(reason, suggest(name, names) if names else None))
            process.send(f"setoption name {name} value {value}", IDLE_SECONDS)

    def _ask(self, process: BotProcess, state: Any, seat: int, moves: list[str]) -> Answer:
        if self._is_new_game:
            self._send_new_game(process)
        start = f"fen {self.fen}" if self.fen else "startpos"
        position = f"{start} moves {' '.join(moves)}" if moves else start
        seconds, nodes, _depth = self.budget
        seconds = seconds or (IDLE_SECONDS + nodes / _SLOWEST_NODES_PER_SECOND if nodes else BUSY_SECONDS)
        timeout = self._timeout(seat, seconds)
        process.send(f"position {position}\ngo {self._go_arguments(seat)}", timeout)
        started, lines = time.monotonic(), [""]
        while lines[-1].split()[:1] != ["bestmove"]:
            lines.append(process.receive(started + timeout))
        elapsed = time.monotonic() - started
        return Answer("".join(lines[-1].split()[1:2]), parse_ugi_evaluation(lines, seat), elapsed)

    def _send_new_game(self, process: BotProcess) -> None:
        options = {"Game": self.game.name, **self.game.options}
        if "seed" in self._offered_options - {name.lower() for name, _value in self.spec.options}:
            options["Seed"] = str(self.seed)
        for name, value in options.items():
            process.send(f"setoption name {name} value {value}", IDLE_SECONDS)
        if self._is_new_process:  # An engine may put off its initialisation until the first isready.
            _exchange(process, "isready", "readyok")
        process.send("uginewgame", IDLE_SECONDS)
        _exchange(process, "isready", "readyok")

    def _go_arguments(self, seat: int) -> str:
        if own_clock := self.timekeeper.clocks[seat]:
            # Engines expect two clocks, so an opponent without one is shown with the engine's own.
            first, second = (clock or own_clock for clock in self.timekeeper.clocks)
            times = f"p1time {_milliseconds(first.left)} p2time {_milliseconds(second.left)}"
            return f"{times} p1inc {round(first.increment * 1000)} p2inc {round(second.increment * 1000)}"
        seconds, nodes, depth = self.budget
        limits = {"movetime": seconds and _milliseconds(seconds), "nodes": nodes, "depth": depth}
        return " ".join(f"{name} {value}" for name, value in limits.items() if value)


def parse_json_answer(line: str, seats: int) -> tuple[str, Evaluation]:
    """Parses a bare action, or an object with an "action". A senseless figure is left out and forfeits nothing."""
    answer = _parse_json_object(line)
    if not isinstance(answer.get("action"), str):
        return line.strip('"'), Evaluation()
    depth, margin, shares = answer.get("depth"), answer.get("margin"), answer.get("shares")
    has_shares = isinstance(shares, list) and len(shares) == seats and all(_is_within(share, 0, 1) for share in shares)
    return answer["action"], Evaluation(
        depth if type(depth) is int and _is_within(depth, 0, _MAX_DEPTH) else None,
        margin if _is_within(margin, -_MAX_MARGIN, _MAX_MARGIN) else None,
        shares if has_shares else None,
    )


def parse_ugi_evaluation(lines: Sequence[str], seat: int) -> Evaluation:
    """Returns the last score of the principal variation, from the first seat's side. 100 cp are one point."""
    for line in reversed(lines):
        info = " ".join(line.split()).partition(" string ")[0]
        score = re.match(r"info .*?\bscore (cp|mate) ([-+]?[0-9]{1,6})\b", info)
        if not score or re.search(r" multipv (?!1\b)", info):
            continue
        depth = int(match[1]) if (match := re.search(r" depth ([0-9]{1,4})\b", info)) else None
        if score[1] == "cp":
            lead = int(score[2]) / 100
            return Evaluation(depth, -lead if seat else lead)
        winner = seat if int(score[2]) > 0 else 1 - seat
        return Evaluation(depth, None, (0, 1) if winner else (1, 0))
    return Evaluation()


def _parse_json_object(line: str) -> dict[str, Any]:
    """Returns the line's JSON object, or an empty one if the line is anything else."""
    try:
        return dict(json.loads(line)) if line.startswith("{") else {}
    except (ValueError, RecursionError):
        return {}


def _is_within(value: Any, low: float, high: float) -> bool:
    return type(value) in (int, float) and low <= value <= high


def _milliseconds(seconds: float) -> int:
    return max(1, round(seconds * 1000))


def _exchange(process: BotProcess, command: str, reply: str) -> list[str]:
    """Sends a command off the clock, and returns the lines up to the expected reply."""
    process.send(command, IDLE_SECONDS)
    if not (lines := _receive_until(process, reply)):
        reason = Message(N_("The bot did not answer {command} with {reply}."), command=command, reply=reply)
        raise engine_failure(sentences(reason, _FLUSH_HINT))
    return lines


def _receive_until(process: BotProcess, last_line: str | None = None) -> list[str]:
    """Returns the lines up to `last_line`, or by default the first line. The list is empty if that never comes."""
    lines: list[str] = []

    def has_arrived() -> bool:
        with contextlib.suppress(BotTimeout):
            lines.append(process.receive(time.monotonic() + 0.05))
        return bool(lines) and last_line in (None, lines[-1])

    return lines if process.wait_until(has_arrived) else []
