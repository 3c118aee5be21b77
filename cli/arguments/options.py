"""The options that several commands share, and decorators that turn groups of them into one argument."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

import click

from kifu.cli.arguments.inputs import Inputs
from kifu.cli.arguments.usage import expand_wildcards
from kifu.core.game import AnyGame
from kifu.core.games.registry import BUILT_IN_GAMES, find_game
from kifu.core.messages import N_, ListOf, _, printable
from kifu.notation.open.decoding import find_encoding
from kifu.notation.validate.header import DefaultRules, game_with_rules, read_setting, setting_names

Handler = Callable[..., None]


class ParsedType(click.ParamType):  # type: ignore[type-arg, unused-ignore]  # generic only in recent versions of Click
    """A parameter type whose values are parsed by a function. The text of its ValueError is shown to the user."""

    def __init__(self, name: str, parse: Callable[[str], object], completions: tuple[str, ...] = ()) -> None:
        self.name = name
        self.parse = parse
        self.completions = completions

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> object:
        try:
            return self.parse(value) if isinstance(value, str) else value
        except ValueError as error:
            self.fail(printable(str(error)), param, ctx)

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[Any]:
        from click.shell_completion import CompletionItem

        return [CompletionItem(word) for word in self.completions if word.lower().startswith(incomplete.lower())]


SETTING_COMPLETIONS = tuple(f"{name}=" for name in setting_names(BUILT_IN_GAMES))
SETTING = ParsedType("option=value", read_setting, SETTING_COMPLETIONS)
encoding_option = click.option(
    "--encoding",
    type=ParsedType("name", find_encoding),
    help=N_("Read the files in this encoding, such as shift-jis. By default, kifu detects it."),
)
json_option = click.option("--json", "as_json", is_flag=True, help=N_("Print JSON, with one object on each line."))
jobs_option = click.option(
    "--jobs", "-j", type=click.IntRange(1, 256), default=1, metavar="N", help=N_("Use N processes. The default is 1.")
)
seed_option = click.option(
    "--seed",
    type=int,
    default=1,
    metavar="N",
    help=N_("Seed the random choices. The same seed gives the same choices. The default is 1."),
)
record_option = click.option(
    "--record",
    "only",
    type=click.IntRange(min=1),
    metavar="N",
    help=N_("Use only the Nth record, counted from 1 across all the files."),
)


def csv_option(help_text: str) -> Callable[[Handler], Handler]:
    """Adds --csv and --bom, and passes them on as `as_csv`: a CsvOutput, or None."""

    def decorate(handler: Handler) -> Handler:
        @click.option("--csv", "wants_csv", is_flag=True, help=help_text)
        @click.option(
            "--bom", is_flag=True, help=N_("Begin the CSV with the byte order mark that Excel needs for Japanese text.")
        )
        @wraps(handler)
        def with_csv(wants_csv: bool, bom: bool, **options: Any) -> None:
            from kifu.cli.printing import CsvOutput  # most commands have no use for it

            if bom and not wants_csv:
                raise click.UsageError(_("--bom works only with --csv."))
            handler(as_csv=CsvOutput(bom=bom) if wants_csv else None, **options)

        return with_csv

    return decorate


def require_game(defaults: DefaultRules, flag: str = "--set") -> AnyGame:
    """Returns the game with these rules. If they are wrong, the usage error blames `flag`."""
    try:
        return game_with_rules(defaults)
    except ValueError as error:
        raise click.BadParameter(printable(str(error)), param_hint=f"'{flag}'") from None


def rule_options(handler: Handler) -> Handler:
    """Adds --game and --set, and passes them on as `defaults`."""

    @click.option(
        "--game",
        type=ParsedType("name", find_game, tuple(game_class.name for game_class in BUILT_IN_GAMES)),
        help=N_(
            "Use this game where no Game tag names one: Territorial, Urigel, Igel, ChessNim, CheGo, or a plug-in's. "
            "The default is Territorial."
        ),
    )
    @click.option(
        "--set",
        "settings",
        type=SETTING,
        multiple=True,
        help=N_("Set a rule option where no tag sets it, as in Seats=3. Repeat --set for more options."),
    )
    @wraps(handler)
    def with_defaults(game: type[AnyGame] | None, settings: tuple[tuple[str, str], ...], **options: Any) -> None:
        defaults = DefaultRules(game, dict(settings))
        if game:
            require_game(defaults)
        handler(defaults=defaults, **options)

    return with_defaults


def input_options(handler: Handler) -> Handler:
    """Adds FILES and the options for reading them, passes them on as `inputs`, and exits with its status."""

    @click.argument("files", nargs=-1, type=click.Path(readable=False, allow_dash=True), callback=expand_wildcards)
    @encoding_option
    @rule_options
    @wraps(handler)
    def with_inputs(files: tuple[str, ...], encoding: str | None, defaults: DefaultRules, **options: Any) -> None:
        inputs = Inputs(files, defaults, encoding)
        with suppress(BrokenPipeError):  # the exit status still reports the errors that were found so far
            handler(inputs=inputs, **options)
        click.get_current_context().exit(inputs.status)

    return with_inputs


def at_most_one(**flags: object) -> None:
    """Raises a usage error if more than one of these options was given."""
    given = [f"--{name.replace('_', '-')}" for name, value in flags.items() if value not in (None, False, ())]
    if len(given) > 1:
        raise click.UsageError(_("{options} cannot be used together.", options=ListOf(given)))
