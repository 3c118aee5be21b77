"""The option of the commands that show winning chances.
The options of the commands that search or play.
"""

from collections.abc import Callable, Sequence
from functools import partial, wraps
from typing import Any

import click

from kifu.cli.arguments.options import Handler, ParsedType, at_most_one
from kifu.cli.matches.specs import BUILT_IN_KINDS, OUTSIDE_KINDS, parse_player_spec, parse_search_time
from kifu.core.engine.searcher import Budget
from kifu.core.engine.win_probability import Scale

scale_option = click.option(
    "--scale",
    type=click.Choice([scale.value for scale in Scale], case_sensitive=False),
    default=Scale.HUMAN.value,
    callback=lambda _context, _option, name: Scale(name),
    help="Winning chances between fallible players, or between engines. Default: human.",
)


def spec_type(kinds: Sequence[str]) -> ParsedType:
    return ParsedType("spec", partial(parse_player_spec, kinds=kinds), tuple(kinds))


def players_option(help_text: str, *more_kinds: str, required: bool = False) -> Callable[[Handler], Handler]:
    kind = spec_type((*more_kinds, *BUILT_IN_KINDS, *OUTSIDE_KINDS))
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
            "--time",
            type=ParsedType("time", parse_search_time),
            help=f"For one decision, as in 50ms. Default: {default}.",
        )
        @click.option("--nodes", type=click.IntRange(min=1), metavar="N", help="Instead of a time; it repeats exactly.")
        @wraps(handler)
        def with_budget(time: float | None, nodes: int | None, **options: Any) -> None:
            at_most_one(time=time, nodes=nodes)
            handler(budget=Budget(time, nodes) if time or nodes else None, **options)

        return with_budget

    return decorate
