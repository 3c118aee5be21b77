"""Describes a game move by move, for the terminal, pictures and pages.

This module explains glyphs, then finds what happened in a move, and ends with `ReplayView`, which shows a whole game.

A move is one word of a record. It usually stands for one action, but shorthand stands for several, and an implied
skip is an action with no move. `start` and `stop` are indices into a replay's actions, as in a slice.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from textwrap import indent
from typing import Any, NamedTuple

from kifu.cli.render.text import captions
from kifu.cli.render.text.board import draw_board
from kifu.cli.render.text.captions import format_chance, seat_labels
from kifu.cli.render.text.style import Styler
from kifu.core.actions import Action, Square
from kifu.core.board import Die, Event, Narrator
from kifu.core.game import AnyGame
from kifu.core.messages import N_, _, printable, render
from kifu.notation.record import GLYPHS, OTHER_GLYPHS, Line
from kifu.notation.syntax.results import format_scores
from kifu.notation.validate.game import ValidatedGame
from kifu.notation.validate.moves import Replay
from kifu.notation.write.annotations import is_engine_comment, readable_comment

_NO_GLYPH = 0
_JUDGEMENTS = {number: symbol for symbol, number in GLYPHS.items()}
_MISSING_FROM_MANY_FONTS = ("⩲", "⩱")
# A glyph with several spellings is shown with the first.
_SYMBOLS = {
    number: symbol for symbol, number in reversed(OTHER_GLYPHS.items()) if symbol not in _MISSING_FROM_MANY_FONTS
}
_GLYPH_MEANINGS = {
    7: N_("The move is forced."),
    8: N_("There is no other reasonable move."),
    9: N_("This is the worst move."),
    10: N_("The position is equal."),
    11: N_("The position is equal and quiet."),
    12: N_("The position is equal and active."),
    13: N_("The position is unclear."),
}
# Each even glyph is about the first player, and the odd glyph after it says the same about the second.
_GLYPH_MEANINGS_FOR_A_SIDE = {
    14: N_("{side} has a slight advantage."),
    16: N_("{side} has a clear advantage."),
    18: N_("{side} has a decisive advantage."),
    20: N_("{side} has a crushing advantage."),
    22: N_("{side} is in zugzwang."),
    24: N_("{side} has a slight advantage in space."),
    26: N_("{side} has a clear advantage in space."),
    28: N_("{side} has a decisive advantage in space."),
    30: N_("{side} has a slight lead in development."),
    32: N_("{side} has a clear lead in development."),
    34: N_("{side} has a decisive lead in development."),
    36: N_("{side} has the initiative."),
    38: N_("{side} has a lasting initiative."),
    40: N_("{side} has the attack."),
    42: N_("{side} has too little compensation."),
    44: N_("{side} has enough compensation."),
    46: N_("{side} has more than enough compensation."),
    130: N_("{side} has slight counterplay."),
    132: N_("{side} has counterplay."),
    134: N_("{side} has decisive counterplay."),
    136: N_("{side} is short of time."),
    138: N_("{side} is very short of time."),
}


def add_glyph_symbols(move: str, glyphs: Sequence[int]) -> str:
    """Returns a move with the symbols of its glyphs, as in `R@e6!? ±`."""
    judgements = " ".join(_JUDGEMENTS[glyph] for glyph in glyphs if glyph in _JUDGEMENTS)
    symbols = [_SYMBOLS[glyph] for glyph in glyphs if glyph in _SYMBOLS and glyph not in _JUDGEMENTS]
    return " ".join([move + judgements, *symbols])


def explain_glyphs(game: AnyGame, glyphs: Sequence[int]) -> Iterator[str]:
    """Yields a sentence for each glyph, except for `!`, `?` and their combinations, which everyone knows."""
    for glyph in glyphs:
        seat = glyph % 2
        if glyph in _GLYPH_MEANINGS:
            yield _(_GLYPH_MEANINGS[glyph])
        elif glyph - seat in _GLYPH_MEANINGS_FOR_A_SIDE and seat < game.seats:
            yield _(_GLYPH_MEANINGS_FOR_A_SIDE[glyph - seat], side=seat_labels(game)[seat])
        elif glyph != _NO_GLYPH and glyph not in _JUDGEMENTS:
            yield _("The move is marked with PGN annotation number {number}.", number=glyph)


class DiceRoll(NamedTuple):
    seat: int
    dice: tuple[Die, ...]


class BoardMarks(NamedTuple):
    """The arrows and crosses that a picture draws besides the last action."""

    hops: Sequence[tuple[Square, Square]] = ()  # the moves so far, in a turn that has several
    pushes: Sequence[tuple[Square, Square]] = ()
    captures: Sequence[Square] = ()


def shown_state_index(game: AnyGame, replay: Replay, stop: int) -> int:
    """Returns the index of the state to draw for the move that ends at `stop`.

    The effects of an implied skip are described with the move before it, so the board must show them there too.
    """
    if stop == len(replay.actions) or replay.moves[stop] is not None:
        return stop
    before, after = replay.states[stop : stop + 2]
    narrator = game.board(before).narrator
    has_effects = narrator is not None and len(narrator.events(before, replay.actions[stop], after)) > 1
    return stop + 1 if has_effects or game.turn(after).opens or stop + 1 == len(replay.actions) else stop


def _find_effects(narrator: Narrator, replay: Replay, start: int, stop: int) -> list[Event]:
    """Returns the events that follow from one move, and from an implied skip after it."""
    if stop < len(replay.actions) and replay.moves[stop] is None:
        stop += 1
    steps = (
        narrator.events(replay.states[index], replay.actions[index], replay.states[index + 1])
        for index in range(start, stop)
    )
    return [effect for events in steps for effect in events[1:]]


def find_events(narrator: Narrator, replay: Replay, start: int, stop: int) -> list[Event]:
    """Returns the events of one move. Shorthand leaves out who did what, so it has only its effects."""
    effects = _find_effects(narrator, replay, start, stop)
    if stop - start > 1:
        return effects
    return [narrator.events(replay.states[start], replay.actions[start], replay.states[stop])[0], *effects]


def find_board_marks(game: AnyGame, narrator: Narrator | None, replay: Replay, start: int, stop: int) -> BoardMarks:
    """Returns the marks for one move. Without a narrator, each move of a turn that has several gets an arrow."""
    if narrator:
        effects = _find_effects(narrator, replay, start, stop)
        pushes = [effect.pushed for effect in effects if effect.pushed]
        return BoardMarks(pushes=pushes, captures=[effect.captured for effect in effects if effect.captured])
    actions = [action for _state, action in _turn_so_far(game, replay, stop)]
    hops = [(action.squares[0], action.squares[-1]) for action in actions if len(action.squares) > 1]
    return BoardMarks(hops if len(actions) > 1 else ())


def event_template(event: Event, seats: int) -> str:
    """Returns an event's sentence with {0}, {1} and so on in place of the seats."""
    return printable(render(event.words, [f"{{{seat}}}" for seat in range(seats)]))


def _describe_event(event: Event, labels: Sequence[str]) -> str:
    # The labels go in afterwards, because `render` would cut a long name short.
    names = {f"{{{seat}}}": label for seat, label in enumerate(labels)}
    return re.sub(r"\{\d\}", lambda match: names.get(match[0], match[0]), event_template(event, len(labels)))


def find_dice_roll(game: AnyGame, narrator: Narrator, replay: Replay, stop: int) -> DiceRoll | None:
    """Returns the dice on the table after `stop` actions, if there are any."""
    turn = _turn_so_far(game, replay, stop)
    dice = tuple(narrator.dice(turn))
    return DiceRoll(game.turn(turn[0][0]).mover, dice) if dice else None


def describe_turn(game: AnyGame, narrator: Narrator, replay: Replay, stop: int, labels: Sequence[str]) -> list[str]:
    """Returns a sentence for each event of the current turn, after `stop` actions of the main line."""
    turn_start, sentences = stop - len(_turn_so_far(game, replay, stop)), []
    for move, after in replay.written():
        if turn_start < after <= stop:
            events = find_events(narrator, replay, replay.moves.index(move), after)
            sentences += [_describe_event(event, labels) for event in events]
    return sentences


def _turn_so_far(game: AnyGame, replay: Replay, stop: int) -> list[tuple[Any, Action]]:
    """Returns the turn's actions, each with the state before it. The turn may have begun in a parent line."""
    turn = []
    place: tuple[Replay, int] | None = (replay, stop)
    while place:
        line, count = place
        for index in reversed(range(count)):
            turn.append((line.states[index], line.actions[index]))
            if game.turn(line.states[index]).opens:
                return turn[::-1]
        place = line.parent
    return turn[::-1]


class ReplayView:
    """Shows a game's main line. A `count` is a number of moves, and `stops[count]` indexes the state after them."""

    def __init__(self, file: str, validated: ValidatedGame, game: AnyGame, style: Styler) -> None:
        self.validated, self.game, self.style = validated, game, style
        self.replay, self.players = validated.replay, validated.header.players
        written = self.replay.written()
        self.moves = [move for move, _stop in written]
        self.stops = [0, *(stop for _move, stop in written)]
        self.stops[-1] = len(self.replay.actions)  # includes a final implied skip
        self.title = style(captions.format_title(f"{file}:{validated.line}", game, self.players), bold=True) + "\n"

    @property
    def move_count(self) -> int:
        return len(self.moves)

    @property
    def has_board(self) -> bool:
        """Is false for a record that has only a result and no starting position."""
        return not self.validated.reported or "FEN" in self.validated.header.tags

    def state(self, count: int) -> Any:
        """Returns the state to draw after `count` moves."""
        return self.replay.states[shown_state_index(self.game, self.replay, self.stops[count]) if count else 0]

    def action_indices(self, count: int) -> range:
        """Returns the indices of the actions that the last of `count` moves stands for."""
        indices = [index for index in range(self.stops[count - 1], self.stops[count]) if self.replay.moves[index]]
        return range(indices[0], indices[-1] + 1)

    def turns(self) -> Iterator[range]:
        """Yields the indices of the moves of each turn."""
        for _turn, numbers in groupby(range(self.move_count), self._round_and_mover):
            span = list(numbers)
            yield range(span[0], span[-1] + 1)

    def format_game(self) -> Iterator[str]:
        """Yields the text of the whole game, with a board after each turn."""
        yield self.title + self._format_comments(self.replay.line.comments)
        if "FEN" in self.validated.header.tags:
            yield self._draw_board(0)
        for span in self.turns():
            yield "\n" + self._describe_moves(span) + self._draw_board(span.stop)
        yield "\n" + self._format_ending()

    def format_position(self, count: int) -> str:
        """Returns the board after `count` moves, with the moves and comments of that turn."""
        if count:
            start = count - 1
            while start and self._round_and_mover(start - 1) == self._round_and_mover(count - 1):
                start -= 1
            description = self._describe_moves(range(start, count))
        else:
            description = self._format_comments(self.replay.line.comments)
        return (
            self.title
            + self._draw_board(count)
            + description
            + (self._format_ending() if count == self.move_count else self._format_next_turn(count))
        )

    def _round_and_mover(self, number: int) -> tuple[int, int]:
        index = self.stops[number]
        if self.replay.moves[index] is None:  # an implied skip
            index += 1
        turn = self.game.turn(self.replay.states[index])
        return turn.round, turn.mover

    def _describe_moves(self, span: range) -> str:
        words, notes, labels = [], "", seat_labels(self.game, self.players)
        narrator = self.game.board(self.replay.states[0]).narrator
        for number in span:
            move, indices = self.moves[number], self.action_indices(number + 1)
            words.append(
                add_glyph_symbols(
                    printable(" ".join(str(self.replay.actions[index]) for index in indices)), move.glyphs
                )
            )
            effects = _find_effects(narrator, self.replay, indices.start, indices.stop) if narrator else []
            notes += "".join(f"  {_describe_event(effect, labels)}\n" for effect in effects)
            variations = [_("Variation: {moves}", moves=self._format_variation(line)) for line in move.variations]
            notes += self._format_comments([*explain_glyphs(self.game, move.glyphs), *move.comments, *variations])
        number, mover = self._round_and_mover(span[0])
        moves = self.style(" ".join(words), bold=True)
        return _("Round {number}, {player}: {moves}", number=number, player=labels[mover], moves=moves) + "\n" + notes

    def _format_variation(self, line: Line) -> str:
        words = [f"{{{text}}}" for text in line.comments if not is_engine_comment(text)]
        for move in line.moves:
            words += [*(mark.text for mark in move.marks), add_glyph_symbols(move.word, move.glyphs)]
            notes = [
                *explain_glyphs(self.game, move.glyphs),
                *(readable_comment(text, format_chance) for text in move.comments),
            ]
            words += [f"{{{note}}}" for note in notes]
            words += [f"({self._format_variation(other)})" for other in move.variations]
        return " ".join(words)

    def _format_comments(self, notes: Sequence[str]) -> str:
        texts = (printable(readable_comment(note, format_chance)) for note in notes if note)
        return "".join(self.style(indent(text, "  ; "), fg="green") + "\n" for text in texts)

    def _draw_board(self, count: int) -> str:
        if not self.has_board:
            return ""
        state, over = self.state(count), self.validated.finished and count == self.move_count
        return draw_board(self.game, state, self.players, self.style, focus=self.focus(count), territory=over)

    def _format_next_turn(self, count: int) -> str:
        state = self.state(count)
        turn, scores = self.game.turn(state), self.game.scores(state)
        caption = captions.format_turn(self.game, self.players, turn)
        return caption + "; " + _("score {score}", score=format_scores(scores)) + "\n" if scores else caption + "\n"

    def verdict(self) -> str:
        if not self.validated.valid:
            return _("The record is invalid. This is as far as it can be played.")
        return captions.format_record_verdict(self.game, self.validated)

    def caption(self, count: int) -> str:
        """Returns the line under a picture: whose turn it is, or the verdict at the end."""
        return self.verdict() if count == self.move_count else self._format_next_turn(count).strip()

    def focus(self, count: int) -> Action | None:
        """Returns the action to highlight. A finished game has none, because its board shows the score."""
        if not count or (self.validated.finished and count == self.move_count):
            return None
        return self.replay.actions[self.action_indices(count)[-1]]

    def _format_ending(self) -> str:
        return (
            self.style(self.verdict(), bold=True) + "\n" + self._format_comments(self.validated.record.closing_comments)
        )
