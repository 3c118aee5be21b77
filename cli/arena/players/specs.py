"""Players and budgets as they are written on a command line."""

import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from kifu.core.abilities import Dice
from kifu.core.game import AnyGame
from kifu.core.league.levels import LEVELS
from kifu.core.options import whole_number
from kifu.core.search.budget import Budget
from kifu.core.wording import quoted, suggestion
from kifu.notation.read.json_parsing import tag_fault

BUILT_IN = ("random", "greedy", "search")
SEARCHING = ("greedy", "search")
OUTSIDE = ("ugi", "json")
HUMAN = "human"


class Spec(NamedTuple):
    name: str
    kind: str
    budget: Budget | None = None
    bids: bool = True
    command: tuple[str, ...] = ()
    level: int | None = None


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


def read_spec(text: str, kinds: Sequence[str] = (*BUILT_IN, *OUTSIDE)) -> Spec:
    named = re.fullmatch(r"([^:=]*)=(.*)", text, re.DOTALL)
    name, body = (named[1].strip(), named[2]) if named else (" ".join(text.split()), text)
    kind, colon, rest = body.partition(":")
    kind = kind.strip().lower()
    if kind not in kinds:
        raise ValueError(f"there is no player {quoted(kind)} here; {suggestion(kind, kinds)}")
    if name in ("", "?") or tag_fault("Player", name):
        raise ValueError(f"{quoted(name)} will not do as a name")
    if kind in OUTSIDE:
        try:
            command = tuple(shlex.split(rest))
        except ValueError as error:
            raise ValueError(f"the command {quoted(rest)} cannot be split: {str(error).lower()}") from None
        if not command:
            raise ValueError(f"{kind} needs a command, as in {kind}:./bot")
        return Spec(name, kind, command=command)
    if colon and kind != "search":
        raise ValueError(f"{kind} takes no settings")
    return _with_settings(Spec(name, kind), rest) if colon else Spec(name, kind)


def _with_settings(spec: Spec, text: str) -> Spec:
    budget = Budget()
    for key, _, value in (part.strip().partition("=") for part in text.split(",")):
        if key == "time":
            budget = budget._replace(seconds=read_time(value))
        elif key == "nodes":
            budget = budget._replace(nodes=whole_number(value, range(1, 10**9)))
        elif key == "depth":
            budget = budget._replace(depth=whole_number(value, range(1, 100)))
        elif key == "level":
            spec = spec._replace(level=whole_number(value, range(min(LEVELS), max(LEVELS) + 1)))
        elif key == "bids" and value == "never":
            spec = spec._replace(bids=False)
        else:
            raise ValueError(f"search takes level=3, time=50ms, nodes=20000, depth=4 or bids=never, not {quoted(text)}")
    if spec.level and any(budget):
        raise ValueError("a level has its own budget, so it takes no time, nodes or depth")
    return spec._replace(budget=budget if any(budget) else None)


def with_distinct_names(specs: Sequence[Spec]) -> list[Spec]:
    given, taken, distinct = {spec.name for spec in specs}, set[str](), []
    for spec in specs:
        name, number = spec.name, 1
        while name in taken or (number > 1 and name in given):
            number += 1
            name = f"{spec.name}-{number}"
        taken.add(name)
        distinct.append(spec._replace(name=name))
    return distinct
