"""Parses players, times and time controls as they are written on the command line.

A player spec is `[NAME=]KIND[:REST]`, as in `greedy`, `search:nodes=500` or `new=ugi[tc=5+0.1]:./new --quiet`. Specs
come only from the command line: nothing in a record ever starts a program. Bad text raises ValueError.
"""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from typing import NamedTuple

from kifu.core.abilities import Dice
from kifu.core.engine.players import LEVELS
from kifu.core.engine.searcher import Budget, Clock
from kifu.core.game import AnyGame
from kifu.core.messages import ListOf, _, quoted, sentences, suggest
from kifu.core.options import whole_number
from kifu.notation.parse.json_lines import tag_error

# The kinds of player.
BUILT_IN_KINDS = ("random", "greedy", "search")
SEARCHING_KINDS = ("greedy", "search")
OUTSIDE_KINDS = ("ugi", "json", "py")
HUMAN = "human"

# An example of each setting that a kind of player takes.
_EXAMPLE_SETTINGS = {
    "search": ("level=3", "time=50ms", "nodes=20000", "depth=4", "tc=10s+0.1s", "bids=never"),
    "ugi": ("time=50ms", "nodes=20000", "depth=4", "tc=10s+0.1s", "option.Hash=64"),
    "json": ("time=50ms", "nodes=20000", "tc=10s+0.1s"),
    "py": ("time=50ms", "tc=10s+0.1s"),
}
# A program's settings stand in brackets before the colon, because everything after the colon is its command.
_WITH_BRACKETS = re.compile(
    rf"(?P<before>(?:[^:=]*=)?\s*(?:{'|'.join(OUTSIDE_KINDS)}))\[(?P<settings>[^\]]*)\](?P<after>:.*)",
    re.DOTALL | re.IGNORECASE,
)
_SECONDS_PER_UNIT = {"ms": 0.001, "s": 1, "m": 60, "min": 60}
MAX_SECONDS = 1e6  # A much longer timeout would overflow in system calls.


class PlayerSpec(NamedTuple):
    name: str
    kind: str
    budget: Budget | None = None  # for each decision
    bids: bool = True  # whether it takes part in auctions
    command: tuple[str, ...] = ()  # a program and its arguments, or a Python file and a function
    level: int | None = None
    clock: Clock | None = None  # the time control
    options: tuple[tuple[str, str], ...] = ()  # a UGI engine's own options

    @property
    def needs_limit(self) -> bool:
        """Whether the player thinks for as long as it is allowed to, and has no limit of its own."""
        return self.kind in _EXAMPLE_SETTINGS and not (self.budget or self.level or self.clock)


def supports_ugi(game_class: type[AnyGame], seats: int = 2) -> bool:
    """Returns whether a game can be played over UGI, which has two seats and no dice."""
    return not issubclass(game_class, Dice) and seats == 2 and seats in game_class.seat_counts


def parse_duration(text: str) -> float:
    """Returns the seconds of a duration such as 50ms, 2s or 1m."""
    match = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?|\.[0-9]+) ?(ms|s|m|min)", text.strip().lower())
    if not match:
        raise ValueError(_("{text} is not a time with a unit. Write it as 50ms, 2s or 1m.", text=quoted(text)))
    return min(float(match[1]) * _SECONDS_PER_UNIT[match[2]], MAX_SECONDS)


def parse_search_time(text: str) -> float:
    """Returns the seconds of a duration that must not be zero."""
    if not (seconds := parse_duration(text)):
        raise ValueError(_("The time for a search must be more than 0."))
    return seconds


def parse_time_control(text: str) -> Clock:
    """Parses TIME or TIME+INCREMENT. As in cutechess, a bare number is seconds, and 1:30 is minutes and seconds."""
    if re.match(r"\s*[0-9]+\s*/", text):
        raise ValueError(
            _(
                "{text} gives a time for a number of moves, but kifu has only a clock for the whole game. "
                "Write it as 60+1 or 10s+0.1s.",
                text=quoted(text),
            )
        )
    try:
        clock = Clock(*(_parse_clock_time(part.strip()) for part in text.split("+", 1)))
    except ValueError:
        raise ValueError(
            _("{text} is not a time control. Write it as 10s+0.1s, 60+1, 1:30+1 or 1m.", text=quoted(text))
        ) from None
    if not any(clock):
        raise ValueError(_("A time control needs some time or an increment."))
    return clock


def _parse_clock_time(text: str) -> float:
    if match := re.fullmatch(r"([0-9]{1,4}):([0-5]?[0-9](?:\.[0-9]+)?)", text):
        return 60 * int(match[1]) + float(match[2])
    return parse_duration(f"{text}s" if text[-1:].isdigit() else text)


def parse_player_spec(text: str, kinds: Sequence[str] = (*BUILT_IN_KINDS, *OUTSIDE_KINDS)) -> PlayerSpec:
    """Parses a player of one of these kinds. A player without a name is named after its whole spec."""
    brackets = _WITH_BRACKETS.fullmatch(text)
    name, body = " ".join(text.split()), brackets["before"] + brackets["after"] if brackets else text
    if named := re.fullmatch(r"([^:=]*)=(.*)", body, re.DOTALL):
        name, body = named[1].strip(), named[2]
    typed_kind, colon, rest = body.partition(":")
    kind = typed_kind.strip().lower()
    if kind not in kinds:
        if "[" in text.partition(":")[0]:
            raise ValueError(_("Write a player's settings as in search:nodes=500 or ugi[nodes=500]:COMMAND."))
        problem, example = _("There is no player {kind} here.", kind=quoted(typed_kind)), None
        if os.path.isfile(typed_kind):
            example = _("For a bot in a file, write it as in json:./bot or py:bot.py:choose.")
        elif HUMAN in kinds:
            example = _("For a person, write it as in Aiko=human.")
        raise ValueError(sentences(problem, suggest(kind, kinds), example))
    if name in ("", "?") or tag_error("Player", name):
        raise ValueError(_("{name} cannot be a player's name.", name=quoted(name)))
    if kind in OUTSIDE_KINDS:
        spec = PlayerSpec(name, kind, command=_parse_function(rest) if kind == "py" else _parse_command(kind, rest))
        return _with_settings(spec, brackets["settings"]) if brackets else spec
    if colon and kind != "search":
        raise ValueError(_("The player {kind} takes no settings.", kind=kind))
    return _with_settings(PlayerSpec(name, kind), rest) if colon else PlayerSpec(name, kind)


def _parse_command(kind: str, text: str) -> tuple[str, ...]:
    """Splits a command into words as a shell would. No shell ever runs it."""
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if sys.platform == "win32":
        words.escape = ""  # There a backslash separates folders.
    try:
        command = tuple(words)
    except ValueError:
        raise ValueError(
            _("The command {text} cannot be split into words. Check its quotes and backslashes.", text=quoted(text))
        ) from None
    if not command:
        raise ValueError(_("The player {kind} needs a command, as in {kind}:./bot.", kind=kind))
    return command


def _parse_function(text: str) -> tuple[str, str]:
    path, _colon, function = text.strip().rpartition(":")
    if not (path and function.isidentifier()):
        raise ValueError(_("The player py needs a file and a function in it, as in py:bot.py:choose."))
    return os.path.expanduser(path), function


def _with_settings(spec: PlayerSpec, settings: str) -> PlayerSpec:
    budget, examples = Budget(), _EXAMPLE_SETTINGS[spec.kind]
    keys = [example.partition("=")[0] for example in examples]
    for setting in settings.split(","):
        key, _equals, value = setting.strip().partition("=")
        if spec.kind == "ugi" and key.startswith("option."):
            spec = spec._replace(options=(*spec.options, _parse_option(key.removeprefix("option."), value)))
        elif key not in keys or (key == "bids" and value != "never"):
            raise ValueError(
                _(
                    "The player {kind} has no setting {setting}. It takes {examples}.",
                    kind=spec.kind,
                    setting=quoted(setting),
                    examples=ListOf(examples, "or"),
                )
            )
        elif key == "time":
            budget = budget._replace(seconds=parse_search_time(value))
        elif key == "nodes":
            budget = budget._replace(nodes=whole_number(value, range(1, 10**9)))
        elif key == "depth":
            budget = budget._replace(depth=whole_number(value, range(1, 100)))
        elif key == "tc":
            spec = spec._replace(clock=parse_time_control(value))
        elif key == "level":
            spec = spec._replace(level=whole_number(value, range(min(LEVELS), max(LEVELS) + 1)))
        else:
            spec = spec._replace(bids=False)
    if spec.level and (any(budget) or spec.clock):
        raise ValueError(_("A level has its own budget, so it takes no time, nodes, depth or tc."))
    if spec.clock and any(budget):
        raise ValueError(_("A player with a time control manages its own time, so it takes no time, nodes or depth."))
    return spec._replace(budget=budget if any(budget) else None)


def _parse_option(name: str, value: str) -> tuple[str, str]:
    name, value = " ".join(name.split()), value.strip()
    if not (name and value) or re.search("[\r\n\ud800-\udfff]", name + value):  # surrogates are undecodable bytes
        raise ValueError(_("An engine's option needs a name and a value on one line, as in option.Hash=64."))
    return name, value


def with_distinct_names(specs: Sequence[PlayerSpec]) -> list[PlayerSpec]:
    """Adds -2, -3 and so on to repeated names, and skips any such name that another player was given."""
    given_names = {spec.name for spec in specs}
    by_name: dict[str, PlayerSpec] = {}
    for spec in specs:
        name, number = spec.name, 1
        while name in by_name or (number > 1 and name in given_names):
            number += 1
            name = f"{spec.name}-{number}"
        by_name[name] = spec._replace(name=name)
    return list(by_name.values())
