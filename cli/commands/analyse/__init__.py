import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from kifu.cli.arena.players.built_in import announce_search, warm_up
from kifu.cli.arguments.flags import json_option, reads_records
from kifu.cli.arguments.inputs import Inputs
from kifu.cli.arguments.players import takes_budget
from kifu.cli.arguments.scales import scale_option
from kifu.cli.arguments.starts import Place, Start, chooses_place, starts
from kifu.cli.arguments.usage import Examples
from kifu.cli.commands.analyse.report import fen_of, findings, heading
from kifu.cli.console import terminal
from kifu.cli.console.progress import compiler_progress
from kifu.core.search.appraisal import USUAL_BUDGET, USUAL_LINES, Appraisal, appraise
from kifu.core.search.budget import Budget
from kifu.core.search.scales import Scale
from kifu.notation.referee.snapshot import snapshot
from kifu.notation.write.appraisals import plain_appraisal
from kifu.notation.write.json_lines import dump


@click.command(
    "analyse",
    cls=Examples,
    epilog="""
        kifu analyse --record 2 --at 12 club.kifu
        kifu analyse --after "K@e1 K@d8" --lines 5 --time 1m
        kifu analyse --json --nodes 100000 position.txt | jq -r '.lines[0].action'
    """,
)
@chooses_place
@click.option(
    "--lines", type=click.IntRange(min=1), default=USUAL_LINES, metavar="N", help="The best N actions. Default: 3."
)
@takes_budget("3s")
@scale_option
@json_option
@reads_records
def command(inputs: Inputs, place: Place, lines: int, budget: Budget | None, scale: Scale, as_json: bool) -> None:
    """Show the best actions in a position, with their values and what would follow.

    The position is the end of each record, unless --at says otherwise. Ctrl-C stops early and keeps what was found.
    With --game, --set, --fen or --after, standard input is read only if it is named, as -.
    """
    paint = terminal.Paint(sys.stdout)
    for number, start in enumerate(starts(inputs, place)):
        if not as_json:
            terminal.show(("\n" if number else "") + heading(start, paint))
        if not start.game.outcome(start.state):
            announce_search(type(start.game))
            with compiler_progress():
                warm_up(start.game)
        latest = None
        try:
            with _live(wanted=sys.stdout.isatty() and not as_json) as redraw:
                for latest in appraise(start.game, start.state, lines, budget or USUAL_BUDGET, scale):
                    if redraw:
                        redraw(findings(start, latest, paint))
        finally:
            if latest:
                terminal.show(_as_json(start, latest) if as_json else findings(start, latest, paint))


@contextmanager
def _live(*, wanted: bool) -> Iterator[Callable[[str], None] | None]:
    """Yields a function that shows a text in place of the last. None of them stays."""
    if not wanted:
        yield None
        return
    from rich.live import Live
    from rich.text import Text

    with Live(transient=True, auto_refresh=False, redirect_stdout=False, redirect_stderr=False) as live:
        yield lambda text: live.update(Text.from_ansi(text + "Thinking; Ctrl-C stops."), refresh=True)


def _as_json(start: Start, appraisal: Appraisal) -> str:
    game, state, entry = start.game, start.state, start.entry
    source = {"file": entry and entry.file, "record": entry and entry.number, "game": game.name}
    position = {"fen": fen_of(game, state), "state": snapshot(game, state)}
    return dump({**source, **position, **plain_appraisal(appraisal)}) + "\n"
