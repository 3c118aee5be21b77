"""A review in words, and written into the record."""

from collections.abc import Sequence

from kifu.cli.render.text.captions import format_chance, seat_labels
from kifu.core.engine.review import (
    DecisionReview,
    Performance,
    RollReview,
    first_proven_index,
    leading_seats,
    turning_points,
)
from kifu.core.engine.searcher import SearchResult
from kifu.core.engine.win_probability import Scale
from kifu.core.messages import counted, listed
from kifu.notation.record import Line
from kifu.notation.validate.moves import round_number
from kifu.notation.write import annotations
from kifu.notation.write.canonical import line_of
from kifu.notation.write.editor import GameEditor

_FAULTS = {"??": "blunder", "?": "mistake", "?!": "slip"}
_BETWEEN = {Scale.HUMAN: "fallible players", Scale.ENGINE: "engines"}
_NOTABLE_LUCK = 0.05
_LONGEST_LINE = 8


class Commentary:
    def __init__(self, draft: GameEditor, notes: Sequence[DecisionReview | RollReview], scale: Scale) -> None:
        self.draft, self.notes, self.scale = draft, notes, scale
        self.labels = seat_labels(draft.game, draft.players)
        self.forced = first_proven_index(notes)
        if self.forced == len(notes) - 1 and draft.game.outcome(draft.states[-1]):
            self.forced = None  # that a finished game is decided is no news

    def write(self) -> None:
        main = annotations.without_engine_notes(self.draft.record.main)
        self.draft.set_main_line(self._annotated(main) if self.notes else main)

    def _annotated(self, main: Line) -> Line:
        moves = []
        for index, (move, note) in enumerate(zip(main.moves, self.notes, strict=True)):
            if isinstance(note, RollReview):
                moves.append(move.with_comments(annotations.evaluation_comment("luck", note.after, _fortune(note))))
                continue
            text = self._verdict(note) if note.glyph else _points_lost(note)
            if index == self.forced:
                text += f" From here the result is forced: {self._ending(note.after)}."
            better = line_of(note.before.line[:_LONGEST_LINE]) if note.glyph else None
            moves.append(annotations.with_evaluation(move, note.after, note.glyph, text.strip(), better))
        players = [
            f"{label}: {summary(Performance().add(self.notes, seat))}." for seat, label in enumerate(self.labels)
        ]
        summaries = [annotations.comment("summary", text) for text in [*players, *self.story()]]
        scale = f"Winning chances are those between {_BETWEEN[self.scale]}."
        start = annotations.evaluation_comment("start", self.notes[0].before, scale)
        return main._replace(moves=tuple(moves), comments=(*main.comments, *summaries, start))

    def story(self) -> list[str]:
        lines = []
        for index in turning_points(self.notes):
            note = self.notes[index]
            assert isinstance(note, DecisionReview)
            place = f"{self._place(index)}{note.glyph} by {self.labels[note.seat]}"
            lines.append(f"Turning point: {place}{_cost(note)}. {self._lesson(note)}")
        if self.forced is not None:
            ending = self._ending(self.notes[self.forced].after)
            lines.append(f"The result was forced from {self._place(self.forced)} at the latest: {ending}.")
        return lines

    def _place(self, index: int) -> str:
        return f"{round_number(self.draft.game.turn(self.draft.states[index]))} {self.draft.actions[index]}"

    def _verdict(self, note: DecisionReview) -> str:
        return f"A {_FAULTS[note.glyph or '']}{_cost(note)}. {self._lesson(note)}"

    def _lesson(self, note: DecisionReview) -> str:
        sentences = []
        if note.explanation:
            sentences.append(
                f"It {note.explanation}."
                if isinstance(note.explanation, str)
                else note.explanation.render(self.draft.players)
            )
        if note.before.exact and note.after.exact and leading_seats(note.before) != leading_seats(note.after):
            was, now = (_result_for(note.seat, value) for value in (note.before, note.after))
            sentences.append(f"With best play, {was} has become {now}.")
        before, after = (format_chance(value.shares[note.seat], value.exact) for value in (note.before, note.after))
        sentences.append(f"The winning chance falls from {before} to {after}; better is {note.best}.")
        return " ".join(sentences)

    def _ending(self, value: SearchResult) -> str:
        winners = leading_seats(value)
        if len(winners) == len(self.labels):
            return "a draw with best play"
        if len(winners) > 1:
            return f"{listed(self.labels[seat] for seat in winners)} share the win with best play"
        margin = f" by {abs(value.margin):g}" if value.margin else ""
        return f"{self.labels[winners[0]]} wins{margin} with best play"


def _result_for(seat: int, value: SearchResult) -> str:
    winners = leading_seats(value)
    if seat not in winners:
        return "a loss"
    return "a win" if len(winners) == 1 else "a draw"


def _points(note: DecisionReview) -> str:
    points = round(note.points or 0, 1)
    amount = f"{points:g} point{'' if points == 1 else 's'}"
    return amount if note.before.exact and note.after.exact else f"about {amount}"


def _cost(note: DecisionReview) -> str:
    return f", costing {_points(note)}" if round(note.points or 0, 1) else ""


def _points_lost(note: DecisionReview) -> str:
    """Where the game is all but decided, points are lost with no chance to speak of."""
    return f"{note.best} was {_points(note)} better." if note.points and (note.before.exact or note.points >= 2) else ""


def _fortune(note: RollReview) -> str:
    gain = note.gains[note.seat]
    if abs(gain) < _NOTABLE_LUCK:
        return ""
    return f"{'A lucky' if gain > 0 else 'An unlucky'} roll: {100 * gain:+.0f} points of winning chance."


def summary(performance: Performance) -> str:
    if performance.accuracy is None:
        return "no choices to judge"
    faults = listed(counted(count, _FAULTS[sign]) for sign, count in performance.glyph_counts.items() if count)
    text = f"accuracy {performance.accuracy:.0f}%, {faults or 'no faults'}"
    if performance.luck is not None:
        text += f"; in points of winning chance, the dice gave {100 * performance.luck:+.0f}"
        text += f" and choices cost {100 * performance.total_drop:.0f}"
    return text
