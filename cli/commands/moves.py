from collections.abc import Iterator
from typing import Any

import click

from kifu.cli.arguments.flags import json_option, reads_records, record_option, require_game
from kifu.cli.arguments.inputs import Inputs
from kifu.cli.arguments.usage import Examples
from kifu.cli.commands.score import scoring
from kifu.cli.console import terminal
from kifu.cli.status import INVALID
from kifu.core.game import AnyGame, Illegal
from kifu.core.perft import perft
from kifu.notation.read.parsing import parse_actions
from kifu.notation.referee.header import is_usual_start
from kifu.notation.referee.history import start_of
from kifu.notation.referee.snapshot import snapshot
from kifu.notation.referee.walker import Walker
from kifu.notation.syntax.positions import BadPosition
from kifu.notation.write.json_lines import dump


@click.command(
    "moves",
    cls=Examples,
    epilog="""
        kifu moves --after "K@e1 K@d8"
        kifu moves --game Urigel --set Seats=3
        kifu moves --record 2 club.kifu
        kifu moves --game Territorial --perft 3
    """,
)
@click.option("--after", metavar="ACTIONS", help="Play these actions first.")
@click.option("--fen", metavar="TEXT", help="Start from this Territorial position.")
@click.option("--perft", "depth", type=click.IntRange(min=0), metavar="N", help="Count the sequences of N actions.")
@record_option
@json_option
@reads_records
def command(
    inputs: Inputs, after: str | None, fen: str | None, depth: int | None, only: int | None, as_json: bool
) -> None:
    """List the legal actions after a record, in a position, or from the start of a game.

    With --game, --set, --fen or --after, standard input is read only if it is named, as -.
    """
    if fen is not None and inputs.files:
        raise click.UsageError("give files or --fen, not both")
    described = after is not None or fen is not None or any(inputs.defaults)
    gap = ""
    for game, start in _starts(
        inputs, fen, only, from_records=bool(inputs.files) or not (described or inputs.at_terminal)
    ):
        if (state := _after(inputs, game, start, after or "")) is None:
            continue
        if depth is not None:
            count = perft(game, state, depth)
            terminal.show(f"{dump({'depth': depth, 'perft': count}) if as_json else count}\n")
        elif as_json:
            legal = [str(action) for action in game.legal(state)]
            terminal.show(dump({"game": game.name, "state": snapshot(game, state), "legal": legal}) + "\n")
        else:
            terminal.show(gap + "".join(f"{action}\n" for action in game.legal(state)))
            gap = "\n"


def _starts(inputs: Inputs, fen: str | None, only: int | None, *, from_records: bool) -> Iterator[tuple[AnyGame, Any]]:
    if from_records:
        inputs.takes_positions, seen = True, False
        for _, checked in inputs.games(only):
            seen = True
            if checked.valid and checked.game:
                yield checked.game, checked.state
        if seen or inputs.files or only or inputs.status:
            return
    game = require_game(inputs.defaults) if fen is None or is_usual_start(fen) else scoring.position_game(inputs)
    try:
        yield game, start_of(game, fen)
    except (BadPosition, Illegal) as error:
        inputs.fail(INVALID, f"--fen: error[bad-position]: {error}")


def _after(inputs: Inputs, game: AnyGame, state: Any, actions: str) -> Any:
    """None if they cannot be played."""
    record = parse_actions(actions, game)
    walker = Walker(game, [], record.source)
    played = walker.play(record.main, state)
    findings = walker.findings + record.findings
    inputs.report("--after", record.source, findings, [])
    return None if any(finding.severity == "error" for finding in findings) else played.states[-1]
