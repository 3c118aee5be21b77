"""The `kifu` command: finds the subcommand, and turns every way of ending into an exit status."""

import gc
import os
import sys
from importlib import import_module
from typing import Any, NoReturn

# Start-up makes many objects and no garbage, and looking for some would take a tenth of a short run.
gc.disable()

import click  # noqa: E402

from kifu.cli import terminal  # noqa: E402
from kifu.cli.arguments.usage import KifuCommand, with_variables  # noqa: E402
from kifu.cli.errors import ERROR, INTERRUPTED, OK, CommandError  # noqa: E402
from kifu.core.messages import printable  # noqa: E402

gc.enable()

COMMANDS = (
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
    "play",
    "engine",
    "tournament",
    "pair",
    "standings",
    "stats",
    "balance",
    "completion",
)


class _Commands(KifuCommand, click.Group):
    """Imports only the command that runs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        gc.disable()
        command: click.Command = import_module(f"kifu.cli.commands.{cmd_name}").command
        gc.freeze()
        gc.set_threshold(20_000)  # one record is a few thousand objects, and they are freed without the collector
        gc.enable()
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            from kifu.core.messages import quoted, suggestion

            ctx.fail(printable(f"there is no command {quoted(args[0])}; {suggestion(args[0], COMMANDS)}"))
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        # Click would make status 1 of these, which here means an invalid record.
        try:
            return self._invoke_blaming_plugins(ctx)
        except (KeyboardInterrupt, click.Abort):
            _leave(INTERRUPTED)
        except BrokenPipeError:
            _leave(OK)
        except CommandError as trouble:
            terminal.report(str(trouble))
            sys.exit(ERROR)
        except OSError as error:
            terminal.report(f"{error.filename or 'cannot write the output'}: {error.strerror or error}")
            _leave(ERROR)

    def _invoke_blaming_plugins(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:
            plugins = sys.modules.get("kifu.core.games.plugins")  # most runs have no need to load it
            if fault := plugins and plugins.as_plugin_error(error):
                raise CommandError(str(fault)) from None
            raise


def _leave(status: int) -> NoReturn:
    terminal.discard(sys.stdout)
    sys.exit(status)


@click.group(
    "kifu",
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="""
        kifu validate club.kifu
        kifu score                      (asks for a real board, rank by rank)
        kifu replay --step club.kifu
        kifu score --help
    """,
)
@click.version_option(package_name="kifu", message="%(prog)s %(version)s")
@click.option(
    "--plugin",
    "plugin_files",
    type=click.Path(readable=False),
    multiple=True,
    metavar="FILE",
    help="Add the games of this Python file. May repeat.",
)
def kifu(plugin_files: tuple[str, ...]) -> None:
    """Referee, analyst and tournament director for Chess Territorial, Urigel, Igel Ärgern, ChessNim and CheGo."""
    if plugin_files:
        from kifu.core.games import plugins

        plugins.load_and_export(plugin_files)


def main() -> None:
    terminal.prepare()
    # Our matrices are small, and the library's idle threads would take time from a search.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    kifu(with_variables(sys.argv[1:]), prog_name="kifu")


if __name__ == "__main__":
    main()
