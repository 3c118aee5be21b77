"""A review in words, and written into the record."""

from collections.abc import Sequence

from kifu.cli.views.text.captions import seat_labels
from kifu.core.actions import PASS, Bid, Reserve
from kifu.core.search.review import Decision, Luck, Performance, forced_from, turning_points
from kifu.core.search.searcher import Analysis
from kifu.core.wording import counted, listed
from kifu.notation.referee.walker import round_number
from kifu.notation.write import annotations
from kifu.notation.write.draft import Draft, line_of

_FAULTS = {"??": "blunder", "?": "mistake", "?!": "slip"}
_NOTABLE_LUCK = 0.05


class Commentary:
    def __init__(self, draft: Draft, notes: Sequence[Decision | Luck]) -> None:
        self.draft, self.notes = draft, notes
        self.labels = seat_labels(draft.game, draft.players)

    def write(self) -> None:
        main, forced = self.draft.record.main, forced_from(self.notes)
        annotations.remove_engine_notes(main)
        for index, (move, note) in enumerate(zip(main.moves, self.notes, strict=True)):
            if isinstance(note, Decision):
                text = self._verdict(note) if note.glyph else self._points_lost(note)
                if index == forced:
                    text += f" From here the result is forced: {self._ending(note.played)}."
                better = line_of(note.best.line[:8]) if note.glyph else None
                annotations.add_view(move, note.played, note.glyph, text.strip(), better)
            elif abs(gain := note.gains[note.seat]) >= _NOTABLE_LUCK:
                text = f"{'A lucky' if gain > 0 else 'An unlucky'} roll: {100 * gain:+.0f} points of winning chance."
                move.comments = [*move.comments, annotations.comment("luck", text)]
        players = [
            f"{label}: {summary(Performance().add(self.notes, seat))}." for seat, label in enumerate(self.labels)
        ]
        main.comments += [annotations.comment("summary", text) for text in [*players, *self.story()] if self.notes]

    def story(self) -> list[str]:
        lines = []
        for index in turning_points(self.notes):
            note = self.notes[index]
            assert isinstance(note, Decision)
            lines.append(
                f"Turning point: {self._place(index)}{note.glyph} by {self.labels[note.seat]}. {self._fall(note)}"
            )
        if (start := forced_from(self.notes)) is not None and isinstance(note := self.notes[start], Decision):
            lines.append(f"The result was forced from {self._place(start)} at the latest: {self._ending(note.played)}.")
        return lines

    def _place(self, index: int) -> str:
        return f"{round_number(self.draft.game.turn(self.draft.states[index]))} {self.draft.actions[index]}"

    def _verdict(self, note: Decision) -> str:
        played, best = note.played.line[0], note.best.line[0]
        why = ""
        if isinstance(played, Bid):
            why = ", too dear" if not isinstance(best, Bid) or best.number < played.number else ", too easily outbid"
        elif isinstance(played, Reserve) and isinstance(best, Reserve):
            why = ", too cheap" if played.number < best.number else ", too dear to sell"
        elif played == PASS and isinstance(best, Bid):
            why = ", as the card was worth buying"
        return f"A {_FAULTS[note.glyph or '']}{why}. {self._fall(note)}"

    def _fall(self, note: Decision) -> str:
        before, after = note.best.shares[note.seat], note.played.shares[note.seat]
        return f"The winning chance falls from {before:.0%} to {after:.0%}; better is {note.best.line[0]}."

    def _points_lost(self, note: Decision) -> str:
        best, played = note.best, note.played
        if not (best.exact and played.exact and (lost := abs((best.margin or 0) - (played.margin or 0)))):
            return ""
        return f"{best.line[0]} was {counted(int(lost), 'point')} better."

    def _ending(self, view: Analysis) -> str:
        if view.shares[0] == view.shares[1]:
            return "a draw with best play"
        margin = f" by {abs(view.margin):g}" if view.margin else ""
        return f"{self.labels[view.shares.index(1)]} wins{margin} with best play"


def summary(performance: Performance) -> str:
    if performance.accuracy is None:
        return "no choices to judge"
    faults = listed(counted(count, _FAULTS[sign]) for sign, count in performance.faults.items() if count)
    text = f"accuracy {performance.accuracy:.0f}%, {faults or 'no faults'}"
    if performance.luck is not None:
        text += f"; in points of winning chance, the dice gave {100 * performance.luck:+.0f}"
        text += f" and choices cost {100 * performance.lost:.0f}"
    return text
