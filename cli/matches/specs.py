"""Players and budgets as they are written on a command line."""

import os
import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from kifu.core.abilities import Dice
from kifu.core.engine.players import LEVELS
from kifu.core.engine.searcher import Budget, Clock
from kifu.core.game import AnyGame
from kifu.core.messages import quoted, suggestion
from kifu.core.options import whole_number
from kifu.notation.parse.json_lines import tag_error

BUILT_IN = ("random", "greedy", "search")
SEARCHING = ("greedy", "search")
OUTSIDE = ("ugi", "json", "py")
HUMAN = "human"
_OPTION = "option."
# What each kind of player takes, by example.
_SETTINGS = {
    "search": ("level=3", "time=50ms", "nodes=20000", "depth=4", "tc=10s+0.1s", "bids=never"),
    "ugi": ("time=50ms", "nodes=20000", "depth=4", "tc=10s+0.1s", "option.Hash=64"),
    "json": ("time=50ms", "nodes=20000", "tc=10s+0.1s"),
    "py": ("time=50ms", "tc=10s+0.1s"),
}
# A program's settings stand before the colon, since all that follows is its command.
_WITH_BRACKETS = re.compile(rf"((?:[^:=]*=)?\s*(?:{'|'.join(OUTSIDE)}))\[([^\]]*)\](:.*)", re.DOTALL | re.IGNORECASE)


class PlayerSpec(NamedTuple):
    name: str
    kind: str
    budget: Budget | None = None
    bids: bool = True
    command: tuple[str, ...] = ()
    level: int | None = None
    clock: Clock | None = None  # as each game begins
    options: tuple[tuple[str, str], ...] = ()  # a UGI engine's own

    @property
    def takes_the_runs_limit(self) -> bool:
        """Whether it thinks for as long as it is told, and has no limit of its own."""
        return self.kind in _SETTINGS and not (self.budget or self.level or self.clock)


def speaks_ugi(kind: type[AnyGame], seats: int = 2) -> bool:
    return not issubclass(kind, Dice) and seats == 2 and seats in kind.seat_counts


def read_duration(text: str) -> float:
    """In seconds."""
    found = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?|\.[0-9]+) ?(ms|s|m|min)", text.strip().lower())
    if not found:
        raise ValueError(f"{quoted(text)} is not a time with its unit; write it as 50ms, 2s or 1m")
    return min(float(found[1]) * {"ms": 0.001, "s": 1}.get(found[2], 60), 1e6)


def read_time(text: str) -> float:
    if not (seconds := read_duration(text)):
        raise ValueError("a search needs some time")
    return seconds


def read_clock(text: str) -> Clock:
    """As other runners take it: a bare number is seconds, and 1:30 is minutes and seconds."""
    if re.match(r"\s*[0-9]+\s*/", text):
        raise ValueError(
            f"{quoted(text)} gives a time for a number of moves, but kifu has only a clock for the whole game; "
            "write it as 60+1 or 10s+0.1s"
        )
    try:
        clock = Clock(*(_read_clock_time(part.strip()) for part in text.split("+", 1)))
    except ValueError:
        raise ValueError(
            f"{quoted(text)} is not a time and an increment; write it as 10s+0.1s, 60+1, 1:30+1 or just 1m"
        ) from None
    if not any(clock):
        raise ValueError("a clock needs some time or an increment")
    return clock


def _read_clock_time(text: str) -> float:
    if found := re.fullmatch(r"([0-9]{1,4}):([0-5]?[0-9](?:\.[0-9]+)?)", text):
        return 60 * int(found[1]) + float(found[2])
    return read_duration(f"{text}s" if text[-1:].isdigit() else text)


def read_spec(text: str, kinds: Sequence[str] = (*BUILT_IN, *OUTSIDE)) -> PlayerSpec:
    bracketed = _WITH_BRACKETS.fullmatch(text)
    bare = bracketed[1] + bracketed[3] if bracketed else text
    named = re.fullmatch(r"([^:=]*)=(.*)", bare, re.DOTALL)
    name, body = (named[1].strip(), named[2]) if named else (" ".join(text.split()), bare)
    kind, colon, rest = body.partition(":")
    kind = kind.strip().lower()
    if kind not in kinds:
        if "[" in text.partition(":")[0]:
            raise ValueError("settings are written as in search:nodes=500 or ugi[nodes=500]:COMMAND")
        raise ValueError(f"there is no player {quoted(kind)} here; {suggestion(kind, kinds)}")
    if name in ("", "?") or tag_error("Player", name):
        raise ValueError(f"{quoted(name)} will not do as a name")
    if kind in OUTSIDE:
        spec = PlayerSpec(name, kind, command=_function(rest) if kind == "py" else _command(kind, rest))
        return _with_settings(spec, bracketed[2]) if bracketed else spec
    if colon and kind != "search":
        raise ValueError(f"{kind} takes no settings")
    return _with_settings(PlayerSpec(name, kind), rest) if colon else PlayerSpec(name, kind)


def _command(kind: str, text: str) -> tuple[str, ...]:
    try:
        command = tuple(shlex.split(text))
    except ValueError as error:
        raise ValueError(f"the command {quoted(text)} cannot be split: {str(error).lower()}") from None
    if not command:
        raise ValueError(f"{kind} needs a command, as in {kind}:./bot")
    return command


def _function(text: str) -> tuple[str, str]:
    path, _, function = text.strip().rpartition(":")
    if not (path and function.isidentifier()):
        raise ValueError("py needs a file and a function in it, as in py:bot.py:choose")
    return os.path.expanduser(path), function


def _with_settings(spec: PlayerSpec, text: str) -> PlayerSpec:
    budget, (*examples, last) = Budget(), _SETTINGS[spec.kind]
    keys = [example.partition("=")[0] for example in (*examples, last)]
    for key, _, value in (part.strip().partition("=") for part in text.split(",")):
        if spec.kind == "ugi" and key.startswith(_OPTION):
            spec = spec._replace(options=(*spec.options, _option(key.removeprefix(_OPTION), value)))
        elif key not in keys or (key == "bids" and value != "never"):
            raise ValueError(f"{spec.kind} takes {', '.join(examples)} or {last}, not {quoted(text)}")
        elif key == "time":
            budget = budget._replace(seconds=read_time(value))
        elif key == "nodes":
            budget = budget._replace(nodes=whole_number(value, range(1, 10**9)))
        elif key == "depth":
            budget = budget._replace(depth=whole_number(value, range(1, 100)))
        elif key == "tc":
            spec = spec._replace(clock=read_clock(value))
        elif key == "level":
            spec = spec._replace(level=whole_number(value, range(min(LEVELS), max(LEVELS) + 1)))
        else:
            spec = spec._replace(bids=False)
    if spec.level and (any(budget) or spec.clock):
        raise ValueError("a level has its own budget, so it takes no time, nodes, depth or tc")
    if spec.clock and any(budget):
        raise ValueError("a player on a clock shares out its own time, so it takes no time, nodes or depth")
    return spec._replace(budget=budget if any(budget) else None)


def _option(name: str, value: str) -> tuple[str, str]:
    name, value = " ".join(name.split()), value.strip()
    if not (name and value) or "\n" in value or "\r" in value:
        raise ValueError("an engine's option needs a name and a value on one line, as in option.Hash=64")
    return name, value


def with_distinct_names(specs: Sequence[PlayerSpec]) -> list[PlayerSpec]:
    given, taken, distinct = {spec.name for spec in specs}, set[str](), []
    for spec in specs:
        name, number = spec.name, 1
        while name in taken or (number > 1 and name in given):
            number += 1
            name = f"{spec.name}-{number}"
        taken.add(name)
        distinct.append(spec._replace(name=name))
    return distinct
