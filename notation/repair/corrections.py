"""Edits as people read them, and the record with them made and marked."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kifu.core.game import Json
from kifu.notation.record import Line, Mark, Move, Record
from kifu.notation.repair.candidates import RepairCandidate
from kifu.notation.repair.error_model import WRONG_CLAIMS, Edit, Ending, Slip, Token, Written
from kifu.notation.syntax.results import format_result, format_scores
from kifu.notation.syntax.tags import canonical_tag_name
from kifu.notation.validate.header import Header, read_result
from kifu.notation.write.annotations import escape_comment
from kifu.notation.write.formats import write_line

_MOST_NAMED = 5


class Correction(NamedTuple):
    slip: Slip
    line: int
    column: int
    round: int
    was: str | None
    now: str | None
    before: str | None  # the next written action
    alternatives: Sequence["Correction"] = ()

    def __str__(self) -> str:
        if self.slip is Slip.WRONG_RESULT:
            return f"the result {self.now} was written {self.was}"
        if self.slip is Slip.WRONG_SCORE:
            return f"the score {self.now} was written {self.was}"
        if self.was is None:
            return f"{self.now} was left out " + (f"before {self.before}" if self.before else "at the end")
        if self.now is None:
            return f"{self.was} was " + ("written twice" if self.slip is Slip.TWICE else "one too many")
        return f"{self.now} was written {self.was}"

    def named_alternatives(self) -> list[str]:
        named = self.alternatives if len(self.alternatives) <= _MOST_NAMED + 1 else self.alternatives[:_MOST_NAMED]
        own_round = None if self.slip in WRONG_CLAIMS else self.round
        names = [str(other) if other.round == own_round else f"in round {other.round}, {other}" for other in named]
        more = len(self.alternatives) - len(names)
        return [*names, f"one of {more:,} more"] if more else names

    def as_json(self) -> dict[str, Json]:
        place = {"line": self.line, "column": self.column, "kind": self.slip.value}
        alternatives = [other.as_json() for other in self.alternatives]
        return {**place, "was": self.was, "now": self.now, "alternatives": alternatives}


def correction(record: Record, story: RepairCandidate, edit: Edit, alternatives: Sequence[Edit] = ()) -> Correction:
    sheet = story.sheet

    def typed(token: Token) -> str:
        assert not isinstance(token, Ending)
        is_new = isinstance(token, Written) and not token.move
        return token.text if is_new else record.source.as_typed(offset_of(record, token), token.text)

    was = " ".join(typed(token) for slot, _ in edit.changes for token in sheet.slots[slot])
    now = " ".join(typed(token) for _, held in edit.changes for token in held)
    later = map(sheet.token, range(edit.slot, sheet.last, 2))
    before = next((typed(token) for token in later if isinstance(token, Written)), None)
    line, column = record.source.locate(offset_of(record, sheet.token(edit.slot)))
    round_ = sheet.game.turn(story.states[edit.slot]).round
    others = [correction(record, story, other) for other in alternatives if other.changes_actions]
    return Correction(edit.slip, line, column, round_, was or None, now or None, before, others)


def claim_corrections(
    record: Record, header: Header, story: RepairCandidate, alternatives: Sequence[Edit]
) -> list[Correction]:
    """One for the result and one for the score, where the last position of a whole story contradicts them."""
    sheet, game = story.sheet, story.sheet.game
    ending = sheet.token(sheet.last)
    assert isinstance(ending, Ending)
    state = sheet.final_state(story.states[-1], ending)
    others = [correction(record, story, other) for other in alternatives if other.changes_actions]

    def made(slip: Slip, at: int, was: str, now: str) -> Correction:
        return Correction(slip, *record.source.locate(at), game.turn(state).round, was, now, None, others)

    corrections = []
    if outcome := game.outcome(state):
        tag, result = header.tags.get("Result"), format_result(outcome.winners, game.seats)
        if tag and header.claim.winners not in ((), outcome.winners):
            corrections.append(made(Slip.WRONG_RESULT, tag.at, tag.value, result))
        elif record.closing and read_result(record, record.closing.text, game.seats, header.bye).winners not in (
            (),
            outcome.winners,
        ):
            corrections.append(made(Slip.WRONG_RESULT, record.closing.at, record.closing.text, result))
    if (scores := game.scores(state)) and header.claimed_scores not in (None, scores):
        tag = header.tags["Score"]
        corrections.append(made(Slip.WRONG_SCORE, tag.at, tag.value, format_scores(scores)))
    return corrections


def with_claims(record: Record, corrections: Sequence[Correction]) -> Record:
    """A comment before the first action keeps what was written."""
    tags, closing = record.tags, record.closing
    for made in corrections:
        assert made.now is not None
        name = "Result" if made.slip is Slip.WRONG_RESULT else "Score"
        tags = tuple(tag._replace(value=made.now) if canonical_tag_name(tag.name) == name else tag for tag in tags)
        if made.slip is Slip.WRONG_RESULT and closing:
            closing = closing._replace(text=made.now)
    main = record.main._replace(comments=(*record.main.comments, *map(_comment_on, corrections)))
    return record._replace(tags=tags, closing=closing, main=main)


def offset_of(record: Record, token: Token) -> int:
    if isinstance(token, Mark):
        return token.at
    if isinstance(token, Written) and token.move:
        return token.move.at
    last = record.main.moves[-1]
    return record.closing.at if record.closing else last.at + len(last.word)


def corrected(
    record: Record, story: RepairCandidate, corrections: Mapping[Edit, Correction], doubts: Sequence[str]
) -> Record:
    """Notes stay with their words, and round numbers and bars in their places."""
    slots = list(story.sheet.slots)
    for edit in corrections:
        for slot, now in edit.changes:
            slots[slot] = now
    made_at = {edit.changes[-1][0]: made for edit, made in corrections.items()}
    has_bars = any(mark.text == "|" for move in record.main.moves for mark in move.marks)
    line = Line(comments=(*record.main.comments, *(_comment(f"doubt: {doubt}") for doubt in doubts)))
    marks: list[Mark] = []
    needs_bar = False
    for slot, held in enumerate(slots):
        made, old = made_at.get(slot), story.sheet.token(slot)
        old_move = old.move if slot % 2 and isinstance(old, Written) else None
        is_turn = has_bars and made is not None and made.slip is Slip.TURN_LEFT_OUT
        needs_bar |= is_turn
        for index, token in enumerate(held):
            if isinstance(token, Mark):
                marks.append(token)
            elif isinstance(token, Written):
                move = token.move or (None if index else old_move) or Move("")
                move = move._replace(word=token.text, marks=tuple(marks) or ((Mark("|"),) if needs_bar else ()))
                line = line._replace(moves=(*line.moves, move))
                marks, needs_bar = [], False
        needs_bar |= is_turn
        if made:
            line = line.with_final_comments(_comment_on(made))
            if old_move and not held:
                line = _with_notes_of(line, old_move, made.slip)
    return record._replace(main=line)


def _comment(text: str) -> str:
    return escape_comment(f"repair: {text}")


def _comment_on(made: Correction) -> str:
    return _comment("; or else ".join([str(made), *made.named_alternatives()]))


def _with_notes_of(line: Line, dropped: Move, slip: Slip) -> Line:
    """Glyphs and variations of an action that was never played would say the wrong thing of another."""
    line = line.with_final_comments(*dropped.comments)
    if slip is Slip.TWICE and line.moves:
        *earlier, twin = line.moves
        glyphs = (*twin.glyphs, *(glyph for glyph in dropped.glyphs if glyph not in twin.glyphs))
        twin = twin._replace(glyphs=glyphs, variations=twin.variations + dropped.variations)
        return line._replace(moves=(*earlier, twin))
    if dropped.glyphs or dropped.variations:
        bare = Move(dropped.word, glyphs=dropped.glyphs, variations=dropped.variations)
        return line.with_final_comments(_comment(f"it stood as {write_line(Line((bare,)))}"))
    return line
