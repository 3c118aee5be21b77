"""The options of the commands that search, play or show winning chances."""

from collections.abc import Callable, Sequence
from functools import partial, wraps
from typing import Any

import click

from kifu.cli.arguments.options import Handler, ParsedType, at_most_one
from kifu.cli.arguments.usage import TwoPartOption
from kifu.cli.matches.specs import BUILT_IN_KINDS, OUTSIDE_KINDS, parse_player_spec, parse_search_time
from kifu.core.engine.pool import CORES, MAX_THREADS
from kifu.core.engine.searcher import Budget
from kifu.core.engine.win_probability import Scale
from kifu.core.messages import N_

scale_option = click.option(
    "--scale",
    type=click.Choice([scale.value for scale in Scale], case_sensitive=False),
    default=Scale.HUMAN.value,
    callback=lambda _context, _option, name: Scale(name),
    help=N_("Show winning chances between people, who make mistakes, or between engines. The default is human."),
)
threads_option = click.option(
    "--threads",
    type=click.IntRange(1, MAX_THREADS),
    default=CORES,
    metavar="N",
    help=N_("Let the engine think in N threads. The default is one for each core."),
)

_SPEC_HELP = N_(
    "SPEC is random, greedy, search[:level=N|time=T|nodes=N|tc=T+T], ugi:COMMAND, json:COMMAND or py:FILE:FUNCTION, "
    "and may begin with NAME=. A program's own settings go in brackets: 'ugi[nodes=500,option.Hash=64]:COMMAND'."
)
_SPEC_HELP_WITH_HUMAN = N_(
    "SPEC is human, random, greedy, search[:level=N|time=T|nodes=N|tc=T+T], ugi:COMMAND, json:COMMAND or "
    "py:FILE:FUNCTION, and may begin with NAME=. "
    "A program's own settings go in brackets: 'ugi[nodes=500,option.Hash=64]:COMMAND'."
)


def spec_type(kinds: Sequence[str]) -> ParsedType:
    """Returns the parameter type for a player of one of these kinds."""
    return ParsedType("spec", partial(parse_player_spec, kinds=kinds), tuple(kinds))


def players_option(help_text: str, *human: str, required: bool = False) -> Callable[[Handler], Handler]:
    """Adds --player, passed on as `specs`. `help_text` is whole sentences. Only `play` adds the kind `human`."""
    return click.option(
        "--player",
        "-p",
        "specs",
        cls=TwoPartOption,
        type=spec_type((*human, *BUILT_IN_KINDS, *OUTSIDE_KINDS)),
        multiple=True,
        required=required,
        help=help_text,
        more_help=_SPEC_HELP_WITH_HUMAN if human else _SPEC_HELP,
    )


def budget_options(default_help: str) -> Callable[[Handler], Handler]:
    """Adds --time and --nodes, passed on as `budget` or None. `default_help` is a sentence that states the default."""

    def decorate(handler: Handler) -> Handler:
        @click.option(
            "--time",
            cls=TwoPartOption,
            type=ParsedType("time", parse_search_time),
            help=N_("Think this long about each decision, as in 50ms, 2s or 1m."),
            more_help=default_help,
        )
        @click.option(
            "--nodes",
            type=click.IntRange(min=1),
            metavar="N",
            help=N_("Search N positions for each decision, instead of --time. The results then repeat exactly."),
        )
        @wraps(handler)
        def with_budget(time: float | None, nodes: int | None, **options: Any) -> None:
            at_most_one(time=time, nodes=nodes)
            handler(budget=Budget(time, nodes) if time or nodes else None, **options)

        return with_budget

    return decorate
