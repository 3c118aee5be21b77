"""`kifu replay`: shows games turn by turn as text or JSON, steps through one with the keyboard, or draws them."""

import os
import re
import sys
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from kifu.cli import terminal
from kifu.cli.arguments.inputs import Entry, Inputs
from kifu.cli.arguments.options import ParsedType, at_most_one, input_options, json_option, record_option
from kifu.cli.arguments.outputs import open_page_output, page_option
from kifu.cli.arguments.positions import END, parse_at, past_the_end_message
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.errors import ERROR
from kifu.cli.printing import write_page, write_picture
from kifu.cli.render.html.viewer import PageGame
from kifu.cli.render.svg.board import Picture
from kifu.cli.render.text import captions
from kifu.cli.render.text.replay import ReplayView, describe_turn, find_board_marks, find_dice_roll
from kifu.cli.render.text.style import Styler, enable_escape_codes
from kifu.core.game import Json
from kifu.core.messages import N_, _
from kifu.notation.open.streams import wait_for_input
from kifu.notation.validate.game import ValidatedGame
from kifu.notation.write.formats import dump_json
from kifu.notation.write.json_values import state_as_json


@click.command(
    "replay",
    cls=KifuCommand,
    help=N_("Show games turn by turn, with their comments.\n\nAn invalid record is shown up to its first error."),
    epilog="""
        kifu replay club.kifu | less
        kifu replay --record 3 --step club.kifu
        kifu replay --at 12 --svg position.svg club.kifu
        kifu annotate club.kifu | kifu replay --html club.html
        kifu replay --json club.kifu | jq -c '[.action, .state.scores]'
    """,
)
@record_option
@click.option("--at", type=ParsedType("n|end", parse_at), help=N_("Show only the position after N written actions."))
@click.option("--step", is_flag=True, help=N_("Step through one game with the arrow keys."))
@page_option("svg", N_("Draw one position in this SVG file. The default is the last position."))
@page_option("html", N_("Write a web page on which a reader can step through the games."))
@json_option
@input_options
def command(
    inputs: Inputs, only: int | None, at: int | None, step: bool, svg: str | None, html: str | None, as_json: bool
) -> None:
    at_most_one(step=step, json=as_json, svg=svg, html=html)
    at_most_one(at=at is not None, html=html)
    inputs.takes_positions = True
    games = _replay_views(inputs, only or (1 if step else None), END if svg and at is None else at)
    with open_page_output(svg or html, inputs.files) as write:
        if write and html:
            write_page(write, (_page_game(entry, validated) for entry, validated in inputs.games(only)))
        elif write:
            write_picture(write, (_picture(entry, view, count or 0) for entry, view, count in games))
        else:
            for number, (entry, view, count) in enumerate(games):
                if step:
                    _step_through(view, count or 0)
                elif not as_json:
                    text = "".join(view.format_game()) if count is None else view.format_position(count)
                    terminal.write_out(f"\n{text}" if number else text)
                elif view.validated.valid:
                    for index in range(1, view.stops[-1] + 1) if count is None else [view.stops[count]]:
                        terminal.write_out(dump_json(_action_as_json(entry, view, index)) + "\n")


def _replay_views(inputs: Inputs, only: int | None, at: int | None) -> Iterator[tuple[Entry, ReplayView, int | None]]:
    """Yields each game that can be shown, with the number of written actions that `at` stands for."""
    for entry, validated in inputs.games(only):
        if validated.game:
            view = ReplayView(entry.file, validated, validated.game, Styler(sys.stdout))
            if at is None or at <= view.move_count:
                yield entry, view, view.move_count if at == END else at
            elif validated.valid:
                inputs.fail(ERROR, past_the_end_message(entry, view, at))


def _action_as_json(entry: Entry, view: ReplayView, index: int) -> dict[str, Json]:
    """Describes the state with this index, and the action that leads to it."""
    game, replay = view.game, view.replay
    move = replay.moves[index - 1] if index else None
    seat = game.turn(replay.states[index - 1]).seat if index else None
    implied = index > 0 and move is None
    at = bisect_right(view.stops, index - 1)
    if implied:
        at -= 1
    # One written move may stand for several actions. Its glyphs and comments go with the last of them.
    notes = move if move and replay.moves[index : index + 1] != [move] else None
    comments = notes.comments if notes else []
    return {
        "file": entry.file,
        "record": entry.number,
        "at": view.move_count if index == view.stops[-1] else at,
        "seat": None if seat is None else seat + 1,
        "action": str(replay.actions[index - 1]) if index else None,
        "implied": implied,
        "glyphs": notes.glyphs if notes else [],
        "comments": comments if index else replay.line.comments,
        "state": state_as_json(game, replay.states[index]),
    }


_KEY_HELP = N_("← → action   ↑ ↓ turn   Home End   q quit")
# What terminals send for each key: ANSI sequences, the codes of Windows (\xe0), and the letters of vi.
_KEYS = {
    "forward": ("\x1b[C", "\x1bOC", "\xe0M", "l", " ", "\r", "\n"),
    "back": ("\x1b[D", "\x1bOD", "\xe0K", "h", "\x7f", "\b"),
    "next turn": ("\x1b[B", "\x1bOB", "\xe0P", "j"),
    "previous turn": ("\x1b[A", "\x1bOA", "\xe0H", "k"),
    "start": ("\x1b[H", "\x1bOH", "\x1b[1~", "\xe0G", "g"),
    "end": ("\x1b[F", "\x1bOF", "\x1b[4~", "\xe0O", "G"),
    "quit": ("q", "Q", "\x1b", "\x04"),
}
_KEY_NAMES = {key: name for name, keys in _KEYS.items() for key in keys}


def _step_through(view: ReplayView, start: int) -> None:
    if not sys.stdout.isatty():
        raise click.UsageError(_("--step needs a terminal. Without one, use --at N."))
    turn_ends = [0, *(span.stop for span in view.turns())]
    at = start
    with _full_screen() as clear_screen, _keyboard() as read_keys:
        while True:
            terminal.write_out(f"{clear_screen}{view.format_position(at)}\n{at}/{view.move_count}   {_(_KEY_HELP)}\n")
            # A held key delivers several presses in one read.
            for key in re.findall("\x1b[\\[O][0-9]*.|\xe0.|.", read_keys() or "q", re.DOTALL):
                if _KEY_NAMES.get(key) == "quit":
                    return
                at = {
                    "forward": min(at + 1, view.move_count),
                    "back": max(at - 1, 0),
                    "next turn": next((end for end in turn_ends if end > at), at),
                    "previous turn": next((end for end in reversed(turn_ends) if end < at), at),
                    "start": 0,
                    "end": view.move_count,
                }.get(_KEY_NAMES.get(key, ""), at)


@contextmanager
def _full_screen() -> Iterator[str]:
    """Switches to the alternate screen, and yields the text that clears it. A terminal without one just scrolls."""
    if not enable_escape_codes(sys.stdout):
        yield "\n"
        return
    terminal.write_out("\x1b[?1049h\x1b[?25l")  # this also hides the cursor
    try:
        yield "\x1b[H\x1b[2J"
    finally:
        terminal.write_out("\x1b[?25h\x1b[?1049l")


@contextmanager
def _keyboard() -> Iterator[Callable[[], str]]:
    """Yields a function that waits for keys and returns them."""
    if sys.platform == "win32":
        yield lambda: click.getchar().replace("\0", "\xe0")  # the keypad's arrows have another first character
        return
    import termios
    import tty

    # click.getchar would drop the keys that are pressed while a frame is drawn.
    with open("/dev/tty", "rb", buffering=0) as keyboard:
        saved_settings = termios.tcgetattr(keyboard)

        def read_keys() -> str:
            wait_for_input(keyboard)
            return os.read(keyboard.fileno(), 256).decode(errors="ignore")

        try:
            tty.setcbreak(keyboard.fileno())
            yield read_keys
        finally:
            termios.tcsetattr(keyboard, termios.TCSADRAIN, saved_settings)


def _picture(entry: Entry, view: ReplayView, count: int) -> Picture:
    game, replay, stop = view.game, view.replay, view.stops[count]
    state, errors = view.state(count), captions.error_notices(entry.file, view.validated)
    picture = Picture(game, state, view.players, view.caption(count), view.focus(count), notices=errors)
    if not view.has_board:
        return picture._replace(state=None, notices=errors or [captions.RESULT_ONLY])
    if not picture.focus:
        return picture
    narrator, span = game.board(state).narrator, view.action_indices(count)
    picture = picture._replace(marks=find_board_marks(game, narrator, replay, span.start, span.stop))
    if not narrator:
        return picture
    events = describe_turn(game, narrator, replay, stop, captions.seat_labels(game, view.players))
    return picture._replace(roll=find_dice_roll(game, narrator, replay, stop), events=events)


def _page_game(entry: Entry, validated: ValidatedGame) -> PageGame:
    header, warnings = validated.header, captions.error_notices(entry.file, validated)
    verdict, has_board = _("The record is invalid."), False
    if validated.game:
        has_board = bool(validated.replay.actions) or "FEN" in header.tags
        if has_board or validated.reported:
            verdict = ReplayView(entry.file, validated, validated.game, Styler(sys.stdout)).verdict()
        elif validated.valid:
            verdict = _("No result yet")
    if validated.valid and not has_board:
        warnings = [captions.RESULT_ONLY if validated.reported else captions.NO_MOVES]
    result = validated.result if validated.valid else _("invalid")
    closing = validated.record.closing_comments
    return PageGame(
        validated.game, header.players, header.values, validated.replay, verdict, result, closing, warnings, has_board
    )
