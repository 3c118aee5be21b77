"""Replayed games as a picture or a page."""

import sys
from collections.abc import Iterator

from kifu.cli.arguments.inputs import Entry
from kifu.cli.console.terminal import Paint, Writer
from kifu.cli.views.html.page import PageGame, write_page
from kifu.cli.views.svg.picture import Picture, write_picture
from kifu.cli.views.text import notices
from kifu.cli.views.text.captions import seat_labels
from kifu.cli.views.text.frames import Frames
from kifu.cli.views.text.story import marks_of, throw_of, turn_in_words
from kifu.notation.referee.checked import Checked


def write_position(write: Writer, games: Iterator[tuple[Entry, Frames, int | None]]) -> None:
    write_picture(write, (_picture(entry, frames, count or 0) for entry, frames, count in games))


def write_games(write: Writer, games: Iterator[tuple[Entry, Checked]]) -> None:
    write_page(write, (_page_game(entry, checked) for entry, checked in games))


def _picture(entry: Entry, frames: Frames, count: int) -> Picture:
    game, played, stop = frames.game, frames.played, frames.stops[count]
    state, errors = frames.state(count), notices.errors_in(entry.file, frames.checked)
    picture = Picture(game, state, frames.players, frames.caption(count), frames.focus(count), notices=errors)
    if not frames.has_board:
        return picture._replace(state=None, notices=errors or [notices.RESULT_ONLY])
    if not picture.focus:
        return picture
    narrator, span = game.board(state).narrator, frames.span(count)
    picture = picture._replace(marks=marks_of(game, narrator, played, span.start, span.stop))
    if not narrator:
        return picture
    story = turn_in_words(game, narrator, played, stop, seat_labels(game, frames.players))
    return picture._replace(throw=throw_of(game, narrator, played, stop), story=story)


def _page_game(entry: Entry, checked: Checked) -> PageGame:
    header, warnings = checked.header, notices.errors_in(entry.file, checked)
    verdict, has_board = "The record is invalid.", False
    if checked.game:
        has_board = bool(checked.played.actions) or "FEN" in header.tags
        if has_board or checked.reported:
            verdict = Frames(entry.file, checked, checked.game, Paint(sys.stdout)).verdict()
        elif checked.valid:
            verdict = "No result yet"
    if checked.valid and not has_board:
        warnings = [notices.RESULT_ONLY if checked.reported else notices.NO_MOVES]
    result = checked.result if checked.valid else "invalid"
    closing = checked.record.closing_comments
    return PageGame(
        checked.game, header.players, header.values, checked.played, verdict, result, closing, warnings, has_board
    )
