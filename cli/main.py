"""The `kifu` command: loads the subcommand that was named, and turns each way of ending into an exit status."""

import gc
import os
import sys
from collections.abc import Sequence
from copy import copy
from importlib import import_module
from typing import Any, NoReturn

# Imports create many objects and no garbage. Collecting meanwhile would take a tenth of a short run.
gc.disable()

import click  # noqa: E402

from kifu.cli import terminal  # noqa: E402
from kifu.cli.arguments.click_messages import translate_click  # noqa: E402
from kifu.cli.arguments.usage import KifuCommand, expand_variables  # noqa: E402
from kifu.cli.errors import ERROR, INTERRUPTED, OK, CommandError  # noqa: E402
from kifu.core import languages  # noqa: E402
from kifu.core.messages import N_, _, describe_os_error, printable, quoted, render, sentences, suggest  # noqa: E402

gc.enable()

# In the order of the help. A command is defined in the module of its name in `cli.commands`, or else in this one.
COMMANDS = (
    "rules",
    "validate",
    "score",
    "replay",
    "moves",
    "fmt",
    "repair",
    "filter",
    "annotate",
    "analyse",
    "analyze",
    "puzzles",
    "play",
    "serve",
    "engine",
    "tournament",
    "pair",
    "standings",
    "stats",
    "balance",
    "completion",
)
_ALIASES = {"analyze": "analyse"}


class _LazyGroup(KifuCommand, click.Group):
    """Imports only the command that runs."""

    def main(self, args: Sequence[str] | None = None, *more: Any, **settings: Any) -> Any:
        """Chooses the language first, so that it also applies to the help and to errors in the command line."""
        words = list(sys.argv[1:] if args is None else args)
        chosen = self.make_context(self.name, list(words), resilient_parsing=True).params["language"]
        before = languages.current_language().code
        languages.set_process_language(chosen or languages.preferred_language())
        translate_click()
        try:
            return super().main(words, *more, **settings)
        finally:
            languages.set_process_language(before)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.commands or cmd_name not in COMMANDS:
            return self.commands.get(cmd_name)
        gc.disable()
        command: click.Command = import_module(f"kifu.cli.commands.{_ALIASES.get(cmd_name, cmd_name)}").command
        gc.freeze()
        gc.set_threshold(20_000)  # one record is a few thousand objects, and they are freed without the collector
        gc.enable()
        if cmd_name in _ALIASES:
            command = copy(command)
            command.name, command.hidden = cmd_name, True
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if name not in COMMANDS and not name.startswith("-") and not ctx.resilient_parsing:
            message = sentences(_("There is no command {name}.", name=quoted(name)), suggest(name, COMMANDS))
            ctx.fail(printable(render(message)))
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        # Click would exit with status 1 for all of these, but that status means an invalid record.
        try:
            return self._invoke_reporting_plugin_errors(ctx)
        except (KeyboardInterrupt, click.Abort):
            _exit_without_flushing(INTERRUPTED)
        except BrokenPipeError:
            _exit_without_flushing(OK)
        except CommandError as error:
            terminal.report(error.message)
            sys.exit(ERROR)
        except OSError as error:
            reason = describe_os_error(error)
            if error.filename:
                terminal.report(f"{error.filename}: {reason}")
            else:
                terminal.report(_("The output cannot be written: {reason}", reason=reason))
            _exit_without_flushing(ERROR)

    def _invoke_reporting_plugin_errors(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:
            plugins = sys.modules.get("kifu.core.games.plugins")  # if it was never loaded, no plug-in has run
            if plugin_error := plugins and plugins.as_plugin_error(error):
                raise CommandError(str(plugin_error)) from None
            raise


def _exit_without_flushing(status: int) -> NoReturn:
    terminal.discard(sys.stdout)
    sys.exit(status)


@click.group(
    "kifu",
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    help=N_("Referee, analyst and tournament director for Chess Territorial, Urigel, Igel Ärgern, ChessNim and CheGo."),
    epilog="""
        kifu validate club.kifu
        kifu score
        kifu replay --step club.kifu
        kifu score --help
    """,
)
@click.version_option(package_name="kifu", message="%(prog)s %(version)s", help=N_("Show the version and exit."))
@click.option(
    "--plugin",
    "plugin_files",
    type=click.Path(readable=False),
    multiple=True,
    metavar="FILE",
    help=N_("Add the games that this Python file defines. Repeat the option for more files."),
)
@click.option(
    "--lang",
    "language",
    type=click.Choice(languages.available_languages(), case_sensitive=False),
    help=N_("The language of the messages. By default KIFU_LANG decides, or else your locale."),
)
def kifu(plugin_files: tuple[str, ...], language: str | None) -> None:
    if plugin_files:
        from kifu.core.games import plugins

        plugins.load_and_export(plugin_files)


@kifu.command(
    cls=KifuCommand,
    help=N_("Print the script that makes the Tab key complete kifu's commands."),
    epilog="""
        eval "$(kifu completion bash)"
        kifu completion fish > ~/.config/fish/completions/kifu.fish
    """,
)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    from click.shell_completion import get_completion_class

    completion_class = get_completion_class(shell)
    assert completion_class is not None
    terminal.write_out(completion_class(kifu, {}, "kifu", "_KIFU_COMPLETE").source())


def main() -> None:
    terminal.prepare()
    # kifu's matrices are small, and the idle threads of OpenBLAS would take time from a search.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    kifu(expand_variables(sys.argv[1:]), prog_name="kifu")


if __name__ == "__main__":
    main()
