import sys
from bisect import bisect_right
from collections.abc import Iterator

import click

from kifu.cli.arguments.flags import Parsed, at_most_one, json_option, reads_records, record_option
from kifu.cli.arguments.inputs import Entry, Inputs
from kifu.cli.arguments.outputs import output, output_option
from kifu.cli.arguments.starts import END, past_the_end, read_at
from kifu.cli.arguments.usage import Examples
from kifu.cli.commands.replay.stepping import step_through
from kifu.cli.console import terminal
from kifu.cli.status import TROUBLE
from kifu.cli.views.text.frames import Frames
from kifu.core.game import Json
from kifu.notation.referee.snapshot import snapshot
from kifu.notation.write.json_lines import dump


@click.command(
    "replay",
    cls=Examples,
    epilog="""
        kifu replay club.kifu | less
        kifu replay --record 3 --step club.kifu
        kifu replay --at 12 --svg position.svg club.kifu
        kifu annotate club.kifu | kifu replay --html club.html
        kifu replay --json club.kifu | jq -c '[.action, .state.scores]'
    """,
)
@record_option
@click.option("--at", type=Parsed("n|end", read_at), help="Only the position after N written actions.")
@click.option("--step", is_flag=True, help="Walk through one game with the arrow keys.")
@output_option("svg", "Draw one position, by default the last.")
@output_option("html", "Write a page to step through, for one game or many.")
@json_option
@reads_records
def command(
    inputs: Inputs, only: int | None, at: int | None, step: bool, svg: str | None, html: str | None, as_json: bool
) -> None:
    """Show games turn by turn, with their comments.

    An invalid record is shown up to its first error.
    """
    at_most_one(step=step, json=as_json, svg=svg, html=html)
    at_most_one(at=at is not None, html=html)
    inputs.takes_positions = True
    games = _games(inputs, only or (1 if step else None), END if svg and at is None else at)
    with output(svg or html, inputs.files) as write:
        if write:
            from kifu.cli.commands.replay import pictures

            if html:
                pictures.write_games(write, inputs.games(only))
            else:
                pictures.write_position(write, games)
        else:
            for number, (entry, frames, count) in enumerate(games):
                if step:
                    step_through(frames, count or 0)
                elif not as_json:
                    text = "".join(frames.whole()) if count is None else frames.at(count)
                    terminal.show(f"\n{text}" if number else text)
                elif frames.checked.valid:
                    for index in range(1, frames.stops[-1] + 1) if count is None else [frames.stops[count]]:
                        terminal.show(dump(_as_json(entry, frames, index)) + "\n")


def _games(inputs: Inputs, only: int | None, at: int | None) -> Iterator[tuple[Entry, Frames, int | None]]:
    """Each game that can be shown, with the number of written actions that `at` stands for."""
    for entry, checked in inputs.games(only):
        if checked.game:
            frames = Frames(entry.file, checked, checked.game, terminal.Paint(sys.stdout))
            if at is None or at <= frames.last:
                yield entry, frames, frames.last if at == END else at
            elif checked.valid:
                inputs.fail(TROUBLE, past_the_end(entry, frames, at))


def _as_json(entry: Entry, frames: Frames, index: int) -> dict[str, Json]:
    """The action that leads to the state with this index."""
    game, played = frames.game, frames.played
    move = played.moves[index - 1] if index else None
    seat = game.turn(played.states[index - 1]).seat if index else None
    implied = index > 0 and move is None
    at = bisect_right(frames.stops, index - 1)
    if implied:
        at -= 1
    notes = move if move and played.moves[index : index + 1] != [move] else None
    comments = notes.comments if notes else []
    return {
        "file": entry.file,
        "record": entry.number,
        "at": frames.last if index == frames.stops[-1] else at,
        "seat": None if seat is None else seat + 1,
        "action": str(played.actions[index - 1]) if index else None,
        "implied": implied,
        "glyphs": notes.glyphs if notes else [],
        "comments": comments if index else played.line.comments,
        "state": snapshot(game, played.states[index]),
    }
