"""Finds the position that a command starts from: in a record, a FEN or the usual start, plus any --after actions."""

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
from kifu.core.messages import N_, _, ngettext, quoted
from kifu.notation.parse.text import parse_actions
from kifu.notation.syntax.positions import BadPosition
from kifu.notation.validate.header import DefaultRules, is_usual_start
from kifu.notation.validate.moves import replay_line, start_position

END = -1  # the value of `--at end`


class PositionOptions(NamedTuple):
    """The values of --record, --at, --fen and --after."""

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
    """A position, and how it was reached. `entry` is the record that it comes from, if any."""

    game: AnyGame
    state: Any
    fen: str | None = None
    actions: Sequence[Action] = ()  # from the FEN, or from the usual start
    players: Sequence[str | None] = ()
    entry: Entry | None = None


def parse_at(text: str) -> int:
    if text.lower() == "end":
        return END
    if not (text.isascii() and text.isdigit()):
        raise ValueError(_("{text} is neither a number of actions nor the word end.", text=quoted(text)))
    return int(text)


def past_the_end_message(entry: Entry, view: ReplayView, at: int) -> str:
    """Returns the message for an --at that is greater than the length of the record."""
    return f"{entry.file}:{view.validated.line}: " + ngettext(
        "--at {at} is past the end. The record has {count:,} action.",
        "--at {at} is past the end. The record has {count:,} actions.",
        view.move_count,
        at=at,
    )


def position_options(handler: Handler) -> Handler:
    """Adds --record, --at, --fen and --after, and passes them on as `place`."""

    @record_option
    @click.option(
        "--at",
        type=ParsedType("n|end", parse_at),
        help=N_("Start after N written actions of the record. The default is its end."),
    )
    @click.option("--fen", metavar="TEXT", help=N_("Start from this Territorial position, written as a FEN."))
    @click.option("--after", metavar="ACTIONS", help=N_("Play these actions first, as in 'K@e1 K@d8'."))
    @wraps(handler)
    def with_position(only: int | None, at: int | None, fen: str | None, after: str | None, **options: Any) -> None:
        handler(place=PositionOptions(only, at, fen, after), **options)

    return with_position


def require_files_or_fen(inputs: Inputs, fen: str | None) -> None:
    if fen is not None and inputs.files:
        raise click.UsageError(_("Give either files or --fen, not both."))


def require_game_with_positions(defaults: DefaultRules) -> AnyGame:
    """Like `require_game`, for a game that is to be set up from a FEN or a diagram."""
    game = require_game(defaults)
    if not isinstance(game, PositionSetup):
        raise click.UsageError(_("{game} can be read only from records, not from positions.", game=game.name))
    return game


def start_positions(inputs: Inputs, place: PositionOptions, *, reads_pipe: bool = True) -> Iterator[StartPosition]:
    """Yields a position for each chosen record, or else the one that the options describe. Errors go to `inputs`."""
    require_files_or_fen(inputs, place.fen)
    is_described = place.after is not None or place.fen is not None or any(inputs.defaults)
    from_records = bool(inputs.files) or (reads_pipe and not is_described and not inputs.at_terminal)
    if place.at is not None and not from_records:
        raise click.UsageError(_("--at needs a record. Name its file, or - for standard input."))
    for start in _positions_in_records(inputs, place) if from_records else _position_from_options(inputs, place.fen):
        record = parse_actions(place.after or "", start.game)
        replay, findings = replay_line(start.game, record.main, start.state, record.source)
        findings += record.findings
        inputs.report_findings("--after", record.source, findings, [])
        if not any(finding.severity == "error" for finding in findings):
            yield start._replace(state=replay.states[-1], actions=[*start.actions, *replay.actions])


def _positions_in_records(inputs: Inputs, place: PositionOptions) -> Iterator[StartPosition]:
    inputs.takes_positions, is_empty = True, True
    for entry, validated in inputs.games(place.record):
        is_empty = False
        if not (validated.valid and validated.game):
            continue
        view = ReplayView(entry.file, validated, validated.game, Styler(sys.stdout))
        at = view.move_count if place.at is None or place.at == END else place.at
        if at > view.move_count:
            inputs.fail(ERROR, past_the_end_message(entry, view, at))
            continue
        replay, header, index = validated.replay, validated.header, view.stops[at]
        fen = header.values.get("FEN")
        yield StartPosition(validated.game, replay.states[index], fen, replay.actions[:index], header.players, entry)
    if is_empty and not (inputs.files or place.needs_record or inputs.status):  # nothing was piped in after all
        yield from _position_from_options(inputs, None)


def _position_from_options(inputs: Inputs, fen: str | None) -> Iterator[StartPosition]:
    if fen is not None and is_usual_start(fen):
        fen = None
    game = require_game(inputs.defaults) if fen is None else require_game_with_positions(inputs.defaults)
    try:
        state = start_position(game, fen)
    except (BadPosition, Illegal) as error:
        inputs.fail(INVALID, f"--fen: error[bad-position]: {error}")
    else:
        yield StartPosition(game, state, fen and " ".join(fen.split()))
