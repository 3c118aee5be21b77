"""The options of the commands that search or play."""

from collections.abc import Callable, Sequence
from functools import partial, wraps
from typing import Any

import click

from kifu.cli.arena.players.specs import BUILT_IN, OUTSIDE, read_spec, read_time
from kifu.cli.arguments.flags import Handler, Parsed, at_most_one
from kifu.core.search.budget import Budget


def spec_type(kinds: Sequence[str]) -> Parsed:
    return Parsed("spec", partial(read_spec, kinds=kinds), tuple(kinds))


def players_option(help_text: str, *more_kinds: str, required: bool = False) -> Callable[[Handler], Handler]:
    kind = spec_type((*more_kinds, *BUILT_IN, *OUTSIDE))
    built_in = ", ".join([*more_kinds, "random, greedy, search[:level=N|time=T|nodes=N|tc=T+T]"])
    outside = "ugi:COMMAND, json:COMMAND or py:FILE:FUNCTION"
    specs = f"[NAME=] and {built_in}, {outside}. A program's own settings: 'ugi[nodes=500,option.Hash=64]:COMMAND'."
    return click.option(
        "--player", "-p", "specs", type=kind, multiple=True, required=required, help=f"{help_text} {specs}"
    )


def takes_budget(default: str) -> Callable[[Handler], Handler]:
    """Adds --time and --nodes, and passes them on as `budget`, which is None without either."""

    def decorate(handler: Handler) -> Handler:
        @click.option(
            "--time", type=Parsed("time", read_time), help=f"For one decision, as in 50ms. Default: {default}."
        )
        @click.option("--nodes", type=click.IntRange(min=1), metavar="N", help="Instead of a time; it repeats exactly.")
        @wraps(handler)
        def with_budget(time: float | None, nodes: int | None, **options: Any) -> None:
            at_most_one(time=time, nodes=nodes)
            handler(budget=Budget(time, nodes) if time or nodes else None, **options)

        return with_budget

    return decorate
