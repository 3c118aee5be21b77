import sys
from bisect import bisect_right

import click

from kifu.cli import terminal
from kifu.cli.frames import Frames
from kifu.cli.inputs import Entry, Inputs
from kifu.cli.options import Parsed, at_most_one, json_option, reads_records, record_option
from kifu.cli.status import TROUBLE
from kifu.cli.stepping import step_through
from kifu.cli.usage import Examples
from kifu.core.game import Json
from kifu.core.words import counted
from kifu.notation.json_writer import dump
from kifu.notation.snapshot import snapshot

END = -1


def _place(text: str) -> int:
    if text.lower() == "end":
        return END
    if not (text.isascii() and text.isdigit()):
        raise ValueError(f"{text!r} is neither a number of actions nor end")
    return int(text)


@click.command(
    "replay",
    cls=Examples,
    epilog="""
        kifu replay club.kifu | less
        kifu replay --record 3 --step club.kifu
        kifu replay --at end club.kifu
        kifu replay --json club.kifu | jq -c '[.action, .state.scores]'
    """,
)
@record_option
@click.option("--at", type=Parsed("n|end", _place), help="Only the position after N written actions.")
@click.option("--step", is_flag=True, help="Walk through one game with the arrow keys.")
@json_option
@reads_records
def command(inputs: Inputs, only: int | None, at: int | None, step: bool, as_json: bool) -> None:
    """Show games turn by turn, with their comments.

    An invalid record is shown up to its first error.
    """
    at_most_one(step=step, json=as_json)
    gap = ""
    for entry, checked in inputs.games(only or (1 if step else None)):
        if not checked.game or (as_json and not checked.valid):
            continue
        frames = Frames(entry.file, checked, checked.game, terminal.Paint(sys.stdout))
        count = frames.last if at == END else at
        if count is not None and count > frames.last:
            if checked.valid:
                fault = f"{entry.file}:{checked.line}: --at {at} is past the end"
                inputs.fail(TROUBLE, f"{fault}; the record has {counted(frames.last, 'action')}")
        elif step:
            step_through(frames, count or 0)
        elif as_json:
            for index in range(1, frames.stops[-1] + 1) if count is None else [frames.stops[count]]:
                terminal.show(dump(_as_json(entry, frames, index)) + "\n")
        else:
            for text in frames.whole() if count is None else [frames.at(count)]:
                terminal.show(gap + text)
                gap = ""
            gap = "\n"


def _as_json(entry: Entry, frames: Frames, index: int) -> dict[str, Json]:
    """The action that leads to the state with this index."""
    game, played = frames.game, frames.played
    move = played.moves[index - 1] if index else None
    seat = game.turn(played.states[index - 1]).seat if index else None
    at = bisect_right(frames.stops, index - 1) - (move is None) if index else 0
    notes = move if move and played.moves[index : index + 1] != [move] else None
    return {
        "file": entry.file,
        "record": entry.number,
        "at": frames.last if index == frames.stops[-1] else at,
        "seat": None if seat is None else seat + 1,
        "action": str(played.actions[index - 1]) if index else None,
        "implied": bool(index) and move is None,
        "glyphs": notes.glyphs if notes else [],
        "comments": notes.comments if notes else [] if index else played.line.comments,
        "state": snapshot(game, played.states[index]),
    }
