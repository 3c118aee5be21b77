"""PGN's numeric annotation glyphs (NAGs) as people read them: as a symbol, and as a sentence.
What happened in one written action, as its game tells it.
A checked game as a series of boards, each with the actions and notes that led to it.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from textwrap import indent
from typing import Any, NamedTuple

from kifu.cli.render.text import captions
from kifu.cli.render.text.board import draw_board
from kifu.cli.render.text.captions import percent, seat_labels
from kifu.cli.render.text.style import Styler
from kifu.core.actions import Action, Square
from kifu.core.board import Die, Event, Narrator
from kifu.core.game import AnyGame, seat_name
from kifu.core.messages import printable
from kifu.notation.record import GLYPHS, OTHER_GLYPHS, Line
from kifu.notation.syntax.results import format_scores
from kifu.notation.validate.game import ValidatedGame
from kifu.notation.validate.moves import Replay
from kifu.notation.write.annotations import is_engines, readable

_NO_GLYPH = 0
_JUDGEMENTS = {number: sign for sign, number in GLYPHS.items()}
_MISSING_FROM_MANY_FONTS = ("⩲", "⩱")
# The first spelling of each.
_SYMBOLS = {number: sign for sign, number in reversed(OTHER_GLYPHS.items()) if sign not in _MISSING_FROM_MANY_FONTS}
_SENTENCES = {
    7: "The move is forced.",
    8: "There is no other reasonable move.",
    9: "This is the worst move.",
    10: "The position is equal.",
    11: "The position is equal and quiet.",
    12: "The position is equal and active.",
    13: "The position is unclear.",
}
# The even number speaks of the first player, and the odd number after it of the second.
_SENTENCES_ABOUT_A_SIDE = {
    14: "{side} has a slight advantage.",
    16: "{side} has a clear advantage.",
    18: "{side} has a decisive advantage.",
    20: "{side} has a crushing advantage.",
    22: "{side} is in zugzwang.",
    24: "{side} has a slight advantage in space.",
    26: "{side} has a clear advantage in space.",
    28: "{side} has a decisive advantage in space.",
    30: "{side} has a slight lead in development.",
    32: "{side} has a clear lead in development.",
    34: "{side} has a decisive lead in development.",
    36: "{side} has the initiative.",
    38: "{side} has a lasting initiative.",
    40: "{side} has the attack.",
    42: "{side} has too little compensation.",
    44: "{side} has enough compensation.",
    46: "{side} has more than enough compensation.",
    130: "{side} has slight counterplay.",
    132: "{side} has counterplay.",
    134: "{side} has decisive counterplay.",
    136: "{side} is short of time.",
    138: "{side} is very short of time.",
}


def with_symbols(move: str, glyphs: Sequence[int]) -> str:
    """The move with the glyphs that have a symbol, as in `R@e6!? ±`."""
    judgements = " ".join(_JUDGEMENTS[glyph] for glyph in glyphs if glyph in _JUDGEMENTS)
    symbols = [_SYMBOLS[glyph] for glyph in glyphs if glyph in _SYMBOLS and glyph not in _JUDGEMENTS]
    return " ".join([move + judgements, *symbols])


def glyph_sentences(game: AnyGame, glyphs: Sequence[int]) -> Iterator[str]:
    """What each glyph means. `!`, `?` and their combinations need no explanation."""
    for glyph in glyphs:
        seat = glyph % 2
        if glyph in _SENTENCES:
            yield _SENTENCES[glyph]
        elif glyph - seat in _SENTENCES_ABOUT_A_SIDE and seat < game.seats:
            yield _SENTENCES_ABOUT_A_SIDE[glyph - seat].format(side=seat_name(game, seat).capitalize())
        elif glyph != _NO_GLYPH and glyph not in _JUDGEMENTS:
            yield f"The move is marked with PGN annotation number {glyph}."


class Throw(NamedTuple):
    seat: int
    dice: tuple[Die, ...]


class Marks(NamedTuple):
    """What a board points out besides the last action."""

    hops: Sequence[tuple[Square, Square]] = ()  # of a turn in which several pieces have moved, in order
    pushes: Sequence[tuple[Square, Square]] = ()
    captures: Sequence[Square] = ()


def state_to_show(game: AnyGame, played: Replay, stop: int) -> int:
    """The index of the state that is drawn for the word whose actions end at `stop`.

    What follows from an implied skip is told with the word before it, so the board must show it there too.
    """
    if stop == len(played.actions) or played.moves[stop] is not None:
        return stop
    before, after = played.states[stop : stop + 2]
    narrator = game.board(before).narrator
    has_effects = narrator is not None and len(narrator.events(before, played.actions[stop], after)) > 1
    return stop + 1 if has_effects or game.turn(after).opens or stop + 1 == len(played.actions) else stop


def effects_of(narrator: Narrator, played: Replay, start: int, stop: int) -> list[Event]:
    """What follows from the actions that one word stands for, and from an implied skip after them."""
    if stop < len(played.actions) and played.moves[stop] is None:
        stop += 1
    steps = (narrator.events(played.states[at], played.actions[at], played.states[at + 1]) for at in range(start, stop))
    return [effect for _, *effects in steps for effect in effects]


def events_of(narrator: Narrator, played: Replay, start: int, stop: int) -> list[Event]:
    """Of the actions that one word stands for. Where the record leaves a deed unwritten, only its effects are told."""
    effects = effects_of(narrator, played, start, stop)
    if stop - start > 1:
        return effects
    return [narrator.events(played.states[start], played.actions[start], played.states[stop])[0], *effects]


def marks_of(game: AnyGame, narrator: Narrator | None, played: Replay, start: int, stop: int) -> Marks:
    """A game that does not tell its steps gets an arrow for each move of a turn that has several."""
    if narrator:
        effects = effects_of(narrator, played, start, stop)
        pushes = [effect.pushed for effect in effects if effect.pushed]
        return Marks(pushes=pushes, captures=[effect.captured for effect in effects if effect.captured])
    actions = [action for _, action in _turn_so_far(game, played, stop)]
    hops = [(action.squares[0], action.squares[-1]) for action in actions if len(action.squares) > 1]
    return Marks(hops if len(actions) > 1 else ())


def sentence(event: Event, labels: Sequence[str]) -> str:
    if not isinstance(event.words, str):
        return event.words.render(labels)
    return f"{event.words}." if event.seat is None else f"{labels[event.seat]} {event.words}."


def throw_of(game: AnyGame, narrator: Narrator, played: Replay, stop: int) -> Throw | None:
    """The dice of the turn that the first `stop` actions end in."""
    turn = _turn_so_far(game, played, stop)
    dice = tuple(narrator.dice(turn))
    return Throw(game.turn(turn[0][0]).mover, dice) if dice else None


def turn_in_words(game: AnyGame, narrator: Narrator, played: Replay, stop: int, labels: Sequence[str]) -> list[str]:
    """A sentence for each event of that turn, in a main line."""
    opening, sentences = stop - len(_turn_so_far(game, played, stop)), []
    for move, after in played.written():
        if opening < after <= stop:
            events = events_of(narrator, played, played.moves.index(move), after)
            sentences += [sentence(event, labels) for event in events]
    return sentences


def _turn_so_far(game: AnyGame, played: Replay, stop: int) -> list[tuple[Any, Action]]:
    """A variation may begin in the middle of a turn."""
    turn = []
    place: tuple[Replay, int] | None = (played, stop)
    while place:
        line, count = place
        for at in reversed(range(count)):
            turn.append((line.states[at], line.actions[at]))
            if game.turn(line.states[at]).opens:
                return turn[::-1]
        place = line.parent
    return turn[::-1]


class ReplayView:
    """`stops[n]` is the index of the state after n written actions."""

    def __init__(self, file: str, checked: ValidatedGame, game: AnyGame, paint: Styler) -> None:
        self.checked, self.game, self.paint = checked, game, paint
        self.played, self.players = checked.played, checked.header.players
        written = self.played.written()
        self.moves = [move for move, _ in written]
        self.stops = [0, *(index for _, index in written)]
        self.stops[-1] = len(self.played.actions)  # with any final implied skip
        self.title = paint(captions.title(f"{file}:{checked.line}", game, self.players), bold=True) + "\n"

    @property
    def last(self) -> int:
        return len(self.moves)

    @property
    def has_board(self) -> bool:
        """A record of only a result has none, unless it starts from a position."""
        return not self.checked.reported or "FEN" in self.checked.header.tags

    def state(self, count: int) -> Any:
        """The state that is drawn after this many written actions."""
        return self.played.states[state_to_show(self.game, self.played, self.stops[count]) if count else 0]

    def span(self, count: int) -> range:
        """The indices of the actions that the written action with this number, from 1, stands for."""
        indices = [at for at in range(self.stops[count - 1], self.stops[count]) if self.played.moves[at]]
        return range(indices[0], indices[-1] + 1)

    def turns(self) -> Iterator[range]:
        """The written actions of each turn."""
        for _, numbers in groupby(range(self.last), self._turn_of):
            span = list(numbers)
            yield range(span[0], span[-1] + 1)

    def whole(self) -> Iterator[str]:
        yield self.title + self._notes(self.played.line.comments)
        if "FEN" in self.checked.header.tags:
            yield self._board(0)
        for span in self.turns():
            yield "\n" + self._story(span) + self._board(span.stop)
        yield "\n" + self._ending()

    def at(self, count: int) -> str:
        if count:
            start = count - 1
            while start and self._turn_of(start - 1) == self._turn_of(count - 1):
                start -= 1
            story = self._story(range(start, count))
        else:
            story = self._notes(self.played.line.comments)
        return self.title + self._board(count) + story + (self._ending() if count == self.last else self._next(count))

    def _turn_of(self, number: int) -> tuple[int, int]:
        index = self.stops[number]
        if self.played.moves[index] is None:  # an implied skip
            index += 1
        turn = self.game.turn(self.played.states[index])
        return turn.round, turn.mover

    def _story(self, span: range) -> str:
        words, notes, labels = [], "", seat_labels(self.game, self.players)
        narrator = self.game.board(self.played.states[0]).narrator
        for number in span:
            move, indices = self.moves[number], self.span(number + 1)
            words.append(with_symbols(printable(" ".join(str(self.played.actions[at]) for at in indices)), move.glyphs))
            effects = effects_of(narrator, self.played, indices.start, indices.stop) if narrator else []
            notes += "".join(f"  {printable(sentence(effect, labels))}\n" for effect in effects)
            variations = [f"instead: {self._variation(line)}" for line in move.variations]
            notes += self._notes([*glyph_sentences(self.game, move.glyphs), *move.comments, *variations])
        number, mover = self._turn_of(span[0])
        return f"Round {number}, {labels[mover]}: {self.paint(' '.join(words), bold=True)}\n{notes}"

    def _variation(self, line: Line) -> str:
        words = [f"{{{text}}}" for text in line.comments if not is_engines(text)]
        for move in line.moves:
            words += [*(mark.text for mark in move.marks), with_symbols(move.word, move.glyphs)]
            notes = [*glyph_sentences(self.game, move.glyphs), *(readable(text, percent) for text in move.comments)]
            words += [f"{{{note}}}" for note in notes]
            words += [f"({self._variation(other)})" for other in move.variations]
        return " ".join(words)

    def _notes(self, notes: list[str]) -> str:
        texts = (printable(readable(note, percent)) for note in notes if note)
        return "".join(self.paint(indent(text, "  ; "), fg="green") + "\n" for text in texts)

    def _board(self, count: int) -> str:
        if not self.has_board:
            return ""
        state, over = self.state(count), self.checked.finished and count == self.last
        return draw_board(self.game, state, self.players, self.paint, focus=self.focus(count), territory=over)

    def _next(self, count: int) -> str:
        state = self.state(count)
        turn, scores = self.game.turn(state), self.game.scores(state)
        score = f"; score {format_scores(scores)}" if scores else ""
        return f"{captions.awaited(self.game, self.players, turn)}{score}\n"

    def verdict(self) -> str:
        if not self.checked.valid:
            return "The record is invalid; this is as far as it can be played."
        return captions.ending(self.game, self.checked)

    def caption(self, count: int) -> str:
        return self.verdict() if count == self.last else self._next(count).strip()

    def focus(self, count: int) -> Action | None:
        """The action to point out, unless the final score has the stage."""
        if not count or (self.checked.finished and count == self.last):
            return None
        return self.played.actions[self.span(count)[-1]]

    def _ending(self) -> str:
        return self.paint(self.verdict(), bold=True) + "\n" + self._notes(self.checked.record.closing_comments)
