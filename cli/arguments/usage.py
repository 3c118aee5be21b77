"""Adapts click: help that is translated and ends with examples, and wildcards in file names on Windows."""

import inspect
import os
import sys
from copy import copy
from glob import glob
from typing import Any

import click

from kifu.core.messages import _, render, sentences

_OPTIONS_BEFORE_COMMAND = {"--lang": "ja", "--plugin": "game.py"}  # each with an example value


class TwoPartOption(click.Option):
    """An option that commands share. `help` and `more_help` are whole sentences, and are translated separately."""

    def __init__(self, *args: Any, more_help: str, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.more_help = more_help


class KifuCommand(click.Command):
    """A command whose help is translated when it is printed. Its epilog holds example command lines."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            if example := _OPTIONS_BEFORE_COMMAND.get(error.option_name):
                line = f"kifu {error.option_name} {example} {ctx.info_name}"
                ctx.fail(_("Put {option} before the command, as in: {line}", option=error.option_name, line=line))
            raise

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        translated = self._translated()
        translated.params = [_translate_parameter(parameter) for parameter in self.params]
        click.Command.format_help(translated, ctx, formatter)

    def get_short_help_str(self, limit: int = 45) -> str:
        """Returns the first paragraph of the help. click would cut it at a full stop, which Japanese lacks."""
        return " ".join((self._translated().help or "").partition("\n\n")[0].split())

    def get_help_option(self, ctx: click.Context) -> click.Option | None:
        if option := super().get_help_option(ctx):
            option.help = _("Show this help and exit.")
        return option

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section(_("Examples")):
            for line in inspect.cleandoc(self.epilog or "").splitlines():
                formatter.write(f"  {line}\n")  # click's own method would wrap the line

    def _translated(self) -> click.Command:
        command = copy(self)
        command.help, command.short_help = self.help and _(self.help), self.short_help and _(self.short_help)
        return command


def _translate_parameter(parameter: click.Parameter) -> click.Parameter:
    if not (isinstance(parameter, click.Option) and parameter.help):
        return parameter
    option = copy(parameter)
    more_help = _(parameter.more_help) if isinstance(parameter, TwoPartOption) else None
    option.help = render(sentences(_(parameter.help), more_help))
    return option


# Windows shells leave `~`, variables and wildcards to the program. Click would expand wildcards in every argument,
# even in the `*` of `--result *`, so kifu expands them only in file names.


def expand_variables(words: list[str]) -> list[str]:
    """Returns the command line, with `~` and environment variables expanded on Windows."""
    if sys.platform != "win32":
        return words
    return [os.path.expandvars(os.path.expanduser(word)) for word in words]


def expand_wildcards(_context: object, _parameter: object, names: tuple[str, ...]) -> tuple[str, ...]:
    """Expands wildcards on Windows. This is the click callback of a parameter that takes many files."""
    if sys.platform != "win32":
        return names
    paths = []
    for name in names:
        matches = [] if os.path.exists(name) else sorted(glob(name, recursive=True))
        paths += matches or [name]
    return tuple(paths)
