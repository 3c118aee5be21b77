"""Walking through a game with the keyboard.
Replayed games as a picture or a page.
"""

import os
import re
import sys
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from kifu.cli import terminal
from kifu.cli.arguments.inputs import Entry, Inputs
from kifu.cli.arguments.options import ParsedType, at_most_one, json_option, reads_records, record_option
from kifu.cli.arguments.outputs import output, output_option
from kifu.cli.arguments.positions import END, past_the_end, read_at
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.errors import ERROR
from kifu.cli.printing import write_page, write_picture
from kifu.cli.render.html.viewer import PageGame
from kifu.cli.render.svg.board import Picture
from kifu.cli.render.text import captions as notices
from kifu.cli.render.text.captions import seat_labels
from kifu.cli.render.text.replay import ReplayView, describe_turn, find_board_marks, find_dice_roll
from kifu.cli.render.text.style import Styler, Writer
from kifu.core.game import Json
from kifu.notation.open.streams import wait_for_input
from kifu.notation.validate.game import ValidatedGame
from kifu.notation.write.formats import dump_json
from kifu.notation.write.json_values import state_as_json


@click.command(
    "replay",
    cls=KifuCommand,
    epilog="""
        kifu replay club.kifu | less
        kifu replay --record 3 --step club.kifu
        kifu replay --at 12 --svg position.svg club.kifu
        kifu annotate club.kifu | kifu replay --html club.html
        kifu replay --json club.kifu | jq -c '[.action, .state.scores]'
    """,
)
@record_option
@click.option("--at", type=ParsedType("n|end", read_at), help="Only the position after N written actions.")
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
            if html:
                write_games(write, inputs.games(only))
            else:
                write_position(write, games)
        else:
            for number, (entry, frames, count) in enumerate(games):
                if step:
                    step_through(frames, count or 0)
                elif not as_json:
                    text = "".join(frames.format_game()) if count is None else frames.format_position(count)
                    terminal.write_out(f"\n{text}" if number else text)
                elif frames.validated.valid:
                    for index in range(1, frames.stops[-1] + 1) if count is None else [frames.stops[count]]:
                        terminal.write_out(dump_json(_as_json(entry, frames, index)) + "\n")


def _games(inputs: Inputs, only: int | None, at: int | None) -> Iterator[tuple[Entry, ReplayView, int | None]]:
    """Each game that can be shown, with the number of written actions that `at` stands for."""
    for entry, checked in inputs.games(only):
        if checked.game:
            frames = ReplayView(entry.file, checked, checked.game, Styler(sys.stdout))
            if at is None or at <= frames.move_count:
                yield entry, frames, frames.move_count if at == END else at
            elif checked.valid:
                inputs.fail(ERROR, past_the_end(entry, frames, at))


def _as_json(entry: Entry, frames: ReplayView, index: int) -> dict[str, Json]:
    """The action that leads to the state with this index."""
    game, played = frames.game, frames.replay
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
        "at": frames.move_count if index == frames.stops[-1] else at,
        "seat": None if seat is None else seat + 1,
        "action": str(played.actions[index - 1]) if index else None,
        "implied": implied,
        "glyphs": notes.glyphs if notes else [],
        "comments": comments if index else played.line.comments,
        "state": state_as_json(game, played.states[index]),
    }


_HELP = "← → action   ↑ ↓ turn   Home End   q quit"
_KEYS = {
    "forward": ("\x1b[C", "\x1bOC", "\xe0M", "l", " ", "\r", "\n"),
    "back": ("\x1b[D", "\x1bOD", "\xe0K", "h", "\x7f"),
    "next turn": ("\x1b[B", "\x1bOB", "\xe0P", "j"),
    "last turn": ("\x1b[A", "\x1bOA", "\xe0H", "k"),
    "start": ("\x1b[H", "\x1bOH", "\x1b[1~", "\xe0G", "g"),
    "end": ("\x1b[F", "\x1bOF", "\x1b[4~", "\xe0O", "G"),
    "quit": ("q", "Q", "\x1b", "\x04"),
}
_MEANINGS = {key: meaning for meaning, keys in _KEYS.items() for key in keys}


def step_through(frames: ReplayView, start: int) -> None:
    if not sys.stdout.isatty():
        raise click.UsageError("--step needs a terminal; without one, use --at N")
    turn_ends = [0, *(span.stop for span in frames.turns())]
    at = start
    with _full_screen() as read_keys:
        while True:
            terminal.write_out(f"\x1b[H\x1b[2J{frames.format_position(at)}\n{at}/{frames.move_count}   {_HELP}\n")
            # A held key delivers several presses in one read.
            for key in re.findall("\x1b[\\[O][0-9]*.|\xe0.|.", read_keys() or "q", re.DOTALL):
                if _MEANINGS.get(key) == "quit":
                    return
                at = {
                    "forward": min(at + 1, frames.move_count),
                    "back": max(at - 1, 0),
                    "next turn": next((end for end in turn_ends if end > at), at),
                    "last turn": next((end for end in reversed(turn_ends) if end < at), at),
                    "start": 0,
                    "end": frames.move_count,
                }.get(_MEANINGS.get(key, ""), at)


@contextmanager
def _full_screen() -> Iterator[Callable[[], str]]:
    terminal.write_out("\x1b[?1049h\x1b[?25l")  # the alternate screen, without a cursor
    try:
        if sys.platform == "win32":
            yield click.getchar
            return
        import termios
        import tty

        # click.getchar would drop the keys that are pressed while a frame is drawn.
        with open("/dev/tty", "rb", buffering=0) as keyboard:
            usual = termios.tcgetattr(keyboard)

            def read_keys() -> str:
                wait_for_input(keyboard)
                return os.read(keyboard.fileno(), 256).decode(errors="ignore")

            try:
                tty.setcbreak(keyboard.fileno())
                yield read_keys
            finally:
                termios.tcsetattr(keyboard, termios.TCSADRAIN, usual)
    finally:
        terminal.write_out("\x1b[?25h\x1b[?1049l")


def write_position(write: Writer, games: Iterator[tuple[Entry, ReplayView, int | None]]) -> None:
    write_picture(write, (_picture(entry, frames, count or 0) for entry, frames, count in games))


def write_games(write: Writer, games: Iterator[tuple[Entry, ValidatedGame]]) -> None:
    write_page(write, (_page_game(entry, checked) for entry, checked in games))


def _picture(entry: Entry, frames: ReplayView, count: int) -> Picture:
    game, played, stop = frames.game, frames.replay, frames.stops[count]
    state, errors = frames.state(count), notices.error_notices(entry.file, frames.validated)
    picture = Picture(game, state, frames.players, frames.caption(count), frames.focus(count), notices=errors)
    if not frames.has_board:
        return picture._replace(state=None, notices=errors or [notices.RESULT_ONLY])
    if not picture.focus:
        return picture
    narrator, span = game.board(state).narrator, frames.action_indices(count)
    picture = picture._replace(marks=find_board_marks(game, narrator, played, span.start, span.stop))
    if not narrator:
        return picture
    story = describe_turn(game, narrator, played, stop, seat_labels(game, frames.players))
    return picture._replace(roll=find_dice_roll(game, narrator, played, stop), events=story)


def _page_game(entry: Entry, checked: ValidatedGame) -> PageGame:
    header, warnings = checked.header, notices.error_notices(entry.file, checked)
    verdict, has_board = "The record is invalid.", False
    if checked.game:
        has_board = bool(checked.replay.actions) or "FEN" in header.tags
        if has_board or checked.reported:
            verdict = ReplayView(entry.file, checked, checked.game, Styler(sys.stdout)).verdict()
        elif checked.valid:
            verdict = "No result yet"
    if checked.valid and not has_board:
        warnings = [notices.RESULT_ONLY if checked.reported else notices.NO_MOVES]
    result = checked.result if checked.valid else "invalid"
    closing = checked.record.closing_comments
    return PageGame(
        checked.game, header.players, header.values, checked.replay, verdict, result, closing, warnings, has_board
    )
