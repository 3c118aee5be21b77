"""A checked game as a series of boards, each with the actions and notes that led to it."""

from collections.abc import Iterator
from itertools import groupby
from textwrap import indent
from typing import Any

from kifu.cli.console.terminal import Paint
from kifu.cli.views.text import captions
from kifu.cli.views.text.board import draw_board
from kifu.cli.views.text.captions import seat_labels
from kifu.cli.views.text.chances import percent
from kifu.cli.views.text.glyphs import glyph_sentences, with_symbols
from kifu.cli.views.text.story import effects_of, sentence, state_to_show
from kifu.core.actions import Action
from kifu.core.game import AnyGame
from kifu.core.wording import safe
from kifu.notation.record import Line
from kifu.notation.referee.checked import Checked
from kifu.notation.syntax.results import spell_scores
from kifu.notation.write.annotations import is_engines, readable


class Frames:
    """`stops[n]` is the index of the state after n written actions."""

    def __init__(self, file: str, checked: Checked, game: AnyGame, paint: Paint) -> None:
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
            words.append(with_symbols(safe(" ".join(str(self.played.actions[at]) for at in indices)), move.glyphs))
            effects = effects_of(narrator, self.played, indices.start, indices.stop) if narrator else []
            notes += "".join(f"  {safe(sentence(effect, labels))}\n" for effect in effects)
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
        texts = (safe(readable(note, percent)) for note in notes if note)
        return "".join(self.paint(indent(text, "  ; "), fg="green") + "\n" for text in texts)

    def _board(self, count: int) -> str:
        if not self.has_board:
            return ""
        state, over = self.state(count), self.checked.finished and count == self.last
        return draw_board(self.game, state, self.players, self.paint, focus=self.focus(count), territory=over)

    def _next(self, count: int) -> str:
        state = self.state(count)
        turn, scores = self.game.turn(state), self.game.scores(state)
        score = f"; score {spell_scores(scores)}" if scores else ""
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
