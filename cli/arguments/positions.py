"""The position that a command starts from: in a file, a FEN or the usual start, and after any further actions."""

import sys
from collections.abc import Iterator, Sequence
from functools import wraps
from typing import Any, NamedTuple

import click

from kifu.cli.arguments.inputs import Entry, Inputs
from kifu.cli.arguments.options import Handler, ParsedType, record_option, require_game
from kifu.cli.errors import ERROR, INVALID
from kifu.cli.render.text.replay import ReplayView
from kifu.cli.render.text.style import Styler
from kifu.core.abilities import PositionSetup
from kifu.core.actions import Action
from kifu.core.game import AnyGame, Illegal
from kifu.core.messages import counted
from kifu.notation.parse.text import parse_actions
from kifu.notation.syntax.positions import BadPosition
from kifu.notation.validate.header import is_usual_start
from kifu.notation.validate.moves import replay_line, start_position

END = -1


class PositionOptions(NamedTuple):
    """What the command line says of the position, besides the files."""

    record: int | None
    at: int | None
    fen: str | None
    after: str | None

    @property
    def is_given(self) -> bool:
        return any(part is not None for part in self)

    @property
    def needs_record(self) -> bool:
        return self.record is not None or self.at is not None


class StartPosition(NamedTuple):
    game: AnyGame
    state: Any
    fen: str | None = None
    actions: Sequence[Action] = ()  # from the FEN, or from the usual start
    players: Sequence[str | None] = ()
    entry: Entry | None = None


def read_at(text: str) -> int:
    if text.lower() == "end":
        return END
    if not (text.isascii() and text.isdigit()):
        raise ValueError(f"{text!r} is neither a number of actions nor end")
    return int(text)


def past_the_end(entry: Entry, frames: ReplayView, at: int) -> str:
    fault = f"{entry.file}:{frames.validated.line}: --at {at} is past the end"
    return f"{fault}; the record has {counted(frames.move_count, 'action')}"


def position_options(handler: Handler) -> Handler:
    """Adds --record, --at, --fen and --after, and passes them on as `place`."""

    @record_option
    @click.option("--at", type=ParsedType("n|end", read_at), help="Start after N written actions of the record.")
    @click.option("--fen", metavar="TEXT", help="Start from this Territorial position.")
    @click.option("--after", metavar="ACTIONS", help="Play these actions first.")
    @wraps(handler)
    def with_place(only: int | None, at: int | None, fen: str | None, after: str | None, **options: Any) -> None:
        handler(place=PositionOptions(only, at, fen, after), **options)

    return with_place


def start_positions(inputs: Inputs, place: PositionOptions, *, reads_pipe: bool = True) -> Iterator[StartPosition]:
    """One for each record that is meant, or else just one. Faults are reported to `inputs`."""
    if place.fen is not None and inputs.files:
        raise click.UsageError("give files or --fen, not both")
    is_described = place.after is not None or place.fen is not None or any(inputs.defaults)
    from_records = bool(inputs.files) or (reads_pipe and not is_described and not inputs.at_terminal)
    if place.at is not None and not from_records:
        raise click.UsageError("--at needs a record: name its file, or - for standard input")
    for start in _recorded(inputs, place) if from_records else _described(inputs, place.fen):
        record = parse_actions(place.after or "", start.game)
        played, findings = replay_line(start.game, record.main, start.state, record.source)
        findings += record.findings
        inputs.report("--after", record.source, findings, [])
        if not any(finding.severity == "error" for finding in findings):
            yield start._replace(state=played.states[-1], actions=[*start.actions, *played.actions])


def _recorded(inputs: Inputs, place: PositionOptions) -> Iterator[StartPosition]:
    inputs.takes_positions, is_empty = True, True
    for entry, checked in inputs.games(place.record):
        is_empty = False
        if not (checked.valid and checked.game):
            continue
        frames = ReplayView(entry.file, checked, checked.game, Styler(sys.stdout))
        at = frames.move_count if place.at is None or place.at == END else place.at
        if at > frames.move_count:
            inputs.fail(ERROR, past_the_end(entry, frames, at))
            continue
        played, header, index = checked.replay, checked.header, frames.stops[at]
        fen = header.values.get("FEN")
        yield StartPosition(checked.game, played.states[index], fen, played.actions[:index], header.players, entry)
    if is_empty and not (inputs.files or place.needs_record or inputs.status):  # nothing was piped in after all
        yield from _described(inputs, None)


def _described(inputs: Inputs, fen: str | None) -> Iterator[StartPosition]:
    game = require_game(inputs.defaults)
    if fen is not None and is_usual_start(fen):
        fen = None
    if fen is not None and not isinstance(game, PositionSetup):
        raise click.UsageError(f"{game.name} is read from records only, not from positions")
    try:
        state = start_position(game, fen)
    except (BadPosition, Illegal) as error:
        inputs.fail(INVALID, f"--fen: error[bad-position]: {error}")
    else:
        yield StartPosition(game, state, fen and " ".join(fen.split()))
