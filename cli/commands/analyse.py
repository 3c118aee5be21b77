"""`kifu analyse`: shows the best actions in a position, and updates them while the engine thinks."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from kifu.cli import terminal
from kifu.cli.arguments.engine_options import budget_options, scale_option, threads_option
from kifu.cli.arguments.inputs import Inputs
from kifu.cli.arguments.options import input_options, json_option
from kifu.cli.arguments.positions import PositionOptions, StartPosition, position_options, start_positions
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.matches.engine_loader import load_engine
from kifu.cli.progress import compiler_progress
from kifu.cli.render.text.analysis import format_analysis, format_position, position_fen
from kifu.cli.render.text.style import Styler
from kifu.core.engine.analysis import DEFAULT_BUDGET, DEFAULT_LINES, PositionAnalysis, analyse_position
from kifu.core.engine.searcher import Budget
from kifu.core.engine.win_probability import Scale
from kifu.core.messages import N_, _
from kifu.notation.write.formats import dump_json
from kifu.notation.write.json_values import analysis_as_json, state_as_json


@click.command(
    "analyse",
    cls=KifuCommand,
    help=N_(
        "Show the best actions in a position, with their values.\n\n"
        "The position is the end of each record, unless --at is given. Ctrl-C stops early and keeps what was found. "
        "With --game, --set, --fen or --after, standard input is read only if it is named, as -."
    ),
    epilog="""
        kifu analyse --record 2 --at 12 club.kifu
        kifu analyse --after "K@e1 K@d8" --lines 5 --time 1m
        kifu analyse --json --nodes 100000 position.txt | jq -r '.lines[0].action'
    """,
)
@position_options
@click.option(
    "--lines",
    type=click.IntRange(min=1),
    default=DEFAULT_LINES,
    metavar="N",
    help=N_("Show the best N actions. The default is 3."),
)
@budget_options(N_("The default is 3s."))
@threads_option
@scale_option
@json_option
@input_options
def command(
    inputs: Inputs, place: PositionOptions, lines: int, budget: Budget | None, threads: int, scale: Scale, as_json: bool
) -> None:
    style = Styler(sys.stdout)
    for number, start in enumerate(start_positions(inputs, place)):
        game, state, players = start.game, start.state, start.players
        if not as_json:
            source = (start.entry.file, start.entry.number) if start.entry else None
            position = format_position(game, state, players, style, source=source, actions=start.actions)
            terminal.write_out(f"\n{position}" if number else position)
        if not game.outcome(state):
            with compiler_progress():
                load_engine(game)
        analysis = None
        try:
            with _live_display(wanted=sys.stdout.isatty() and not as_json) as redraw:
                for analysis in analyse_position(game, state, lines, budget or DEFAULT_BUDGET, scale, threads):
                    if redraw:
                        redraw(format_analysis(game, state, players, analysis, style))
        finally:  # the latest analysis is printed after Ctrl-C too
            if analysis and as_json:
                terminal.write_out(_json_line(start, analysis))
            elif analysis:
                terminal.write_out(format_analysis(game, state, players, analysis, style))


@contextmanager
def _live_display(*, wanted: bool) -> Iterator[Callable[[str], None] | None]:
    """Yields a function that shows a text in place of the previous one. The last is erased at the end."""
    if not wanted:
        yield None
        return
    from rich.live import Live
    from rich.text import Text

    with Live(transient=True, auto_refresh=False, redirect_stdout=False, redirect_stderr=False) as live:
        yield lambda text: live.update(
            Text.from_ansi(text + _("The engine is thinking. Ctrl-C stops it.")), refresh=True
        )


def _json_line(start: StartPosition, analysis: PositionAnalysis) -> str:
    game, state, entry = start.game, start.state, start.entry
    source = {"file": entry and entry.file, "record": entry and entry.number, "game": game.name}
    position = {"fen": position_fen(game, state), "state": state_as_json(game, state)}
    return dump_json({**source, **position, **analysis_as_json(analysis)}) + "\n"
