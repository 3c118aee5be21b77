"""Describes edits for people, and applies them to the record with a comment at each."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kifu.core.game import Json
from kifu.core.messages import Text, _, ngettext, render, sentences
from kifu.notation.record import Line, Mark, Move, Record
from kifu.notation.repair.candidates import RepairCandidate
from kifu.notation.repair.error_model import CLAIM_KINDS, Claims, Edit, EditKind, Token, Word
from kifu.notation.syntax.results import format_result, format_scores
from kifu.notation.syntax.tags import canonical_tag_name
from kifu.notation.validate.header import Header, read_result
from kifu.notation.write.annotations import escape_comment
from kifu.notation.write.formats import write_line

_MAX_SHOWN_ALTERNATIVES = 5


class Correction(NamedTuple):
    """An edit in terms of the record's text. An insertion has the place of whatever follows it."""

    kind: EditKind
    line: int
    column: int
    round: int
    old: str | None  # None for an insertion
    new: str | None  # None for a deletion
    next_word: str | None
    alternatives: Sequence["Correction"] = ()

    def describe(self) -> str:
        old, new = self.old, self.new
        if self.kind is EditKind.WRONG_RESULT:
            return _("The sheet has the result {old} instead of {new}.", old=old, new=new)
        if self.kind is EditKind.WRONG_SCORE:
            return _("The sheet has the score {old} instead of {new}.", old=old, new=new)
        if self.kind is EditKind.DUPLICATE:
            return _('The sheet has "{old}" twice.', old=old)
        if new is None:
            return _('The sheet has "{old}", which was not played.', old=old)
        if old is not None:
            return _('The sheet has "{old}" instead of "{new}".', old=old, new=new)
        if self.next_word:
            return _('The sheet lacks "{new}" before "{word}".', new=new, word=self.next_word)
        return _('The sheet lacks "{new}" at the end.', new=new)

    def describe_with_round(self) -> str:
        # Translators: The description is a whole sentence.
        return _("Round {round}: {description}", round=self.round, description=self.describe())

    def describe_alternatives(self) -> list[str]:
        """Returns a sentence that counts the alternatives, and one for each of the first few."""
        if not (count := len(self.alternatives)):
            return []
        lines = [ngettext("There is {count} other possibility.", "There are {count:,} other possibilities.", count)]
        lines += [other.describe_with_round() for other in self.alternatives[:_MAX_SHOWN_ALTERNATIVES]]
        if (hidden := count - _MAX_SHOWN_ALTERNATIVES) > 0:
            lines.append(ngettext("{count} more is not shown.", "{count:,} more are not shown.", hidden))
        return lines

    def as_json(self) -> dict[str, Json]:
        place = {"line": self.line, "column": self.column, "kind": self.kind.value}
        alternatives = [other.as_json() for other in self.alternatives]
        return {**place, "was": self.old, "now": self.new, "alternatives": alternatives}


def locate_token(record: Record, token: Token) -> int:
    """Returns the token's offset in the record's text."""
    if isinstance(token, Mark):
        return token.at
    if isinstance(token, Word) and token.move:
        return token.move.at
    last = record.main.moves[-1]
    return record.closing.at if record.closing else last.at + len(last.word)


def make_correction(
    record: Record, candidate: RepairCandidate, edit: Edit, alternatives: Sequence[Edit] = ()
) -> Correction:
    """Returns the correction for an edit that changes actions."""
    sheet, index = candidate.sheet, edit.first_index

    def as_typed(token: Token) -> str:
        assert not isinstance(token, Claims)
        is_inserted = isinstance(token, Word) and not token.move
        return token.text if is_inserted else record.source.as_typed(locate_token(record, token), token.text)

    old = " ".join(as_typed(token) for changed, _contents in edit.changes for token in sheet.cells[changed])
    new = " ".join(as_typed(token) for _changed, contents in edit.changes for token in contents)
    later_tokens = map(sheet.token_at, range(index, sheet.last_index, 2))
    next_word = next((as_typed(token) for token in later_tokens if isinstance(token, Word)), None)
    line, column = record.source.locate(locate_token(record, sheet.token_at(index)))
    others = [make_correction(record, candidate, other) for other in alternatives if other.changes_actions]
    return Correction(edit.kind, line, column, candidate.round_at(index), old or None, new or None, next_word, others)


def make_claim_corrections(
    record: Record, header: Header, candidate: RepairCandidate, alternatives: Mapping[Edit, Sequence[Edit]]
) -> list[Correction]:
    """Returns a correction for the result and one for the score, if the candidate's last position contradicts them."""
    sheet, game = candidate.sheet, candidate.sheet.game
    claims = sheet.token_at(sheet.last_index)
    assert isinstance(claims, Claims)
    state = sheet.final_state(candidate.states[-1], claims)
    edits = [other for edit in candidate.edits if edit.kind in CLAIM_KINDS for other in alternatives.get(edit, ())]
    others = [make_correction(record, candidate, edit) for edit in edits if edit.changes_actions]
    corrections = []

    def add(kind: EditKind, offset: int, old: str, new: str) -> None:
        line, column = record.source.locate(offset)
        corrections.append(Correction(kind, line, column, game.turn(state).round, old, new, None, others))

    if outcome := game.outcome(state):
        result, acceptable = format_result(outcome.winners, game.seats), ((), outcome.winners)
        tag, closing = header.tags.get("Result"), record.closing
        if tag and header.claim.winners not in acceptable:
            add(EditKind.WRONG_RESULT, tag.at, tag.value, result)
        elif closing and read_result(record, closing.text, game.seats, header.bye).winners not in acceptable:
            add(EditKind.WRONG_RESULT, closing.at, closing.text, result)
    if (scores := game.scores(state)) and header.claimed_scores not in (None, scores):
        add(EditKind.WRONG_SCORE, header.tags["Score"].at, header.tags["Score"].value, format_scores(scores))
    return corrections


def apply_claim_corrections(record: Record, corrections: Sequence[Correction]) -> Record:
    """Corrects the result and the score. A comment before the first action keeps the old values."""
    tags, closing = record.tags, record.closing
    for correction in corrections:
        assert correction.new is not None
        name = "Result" if correction.kind is EditKind.WRONG_RESULT else "Score"
        tags = tuple(
            tag._replace(value=correction.new) if canonical_tag_name(tag.name) == name else tag for tag in tags
        )
        if name == "Result" and closing:
            closing = closing._replace(text=correction.new)
    main = record.main._replace(comments=(*record.main.comments, *map(_correction_comment, corrections)))
    return record._replace(tags=tags, closing=closing, main=main)


def apply_corrections(
    record: Record, candidate: RepairCandidate, corrections: Mapping[Edit, Correction], doubts: Sequence[str]
) -> Record:
    """Corrects the actions. Annotations stay with their words, and round numbers and bars stay in their places."""
    sheet = candidate.sheet
    changes = {index: contents for edit in corrections for index, contents in edit.changes}
    by_last_index = {edit.changes[-1][0]: correction for edit, correction in corrections.items()}
    has_bars = record.main.has_bars
    line = Line(comments=(*record.main.comments, *(_comment(f"doubt: {doubt}") for doubt in doubts)))
    marks: list[Mark] = []
    needs_bar = False
    for index, old_cell in enumerate(sheet.cells):
        cell, correction = changes.get(index, old_cell), by_last_index.get(index)
        old_move = next((token.move for token in old_cell if isinstance(token, Word)), None)
        # An inserted turn needs a bar before and after it, unless a mark already stands there.
        inserts_turn = has_bars and correction is not None and correction.kind is EditKind.MISSING_TURN
        needs_bar |= inserts_turn
        for place, token in enumerate(cell):
            if isinstance(token, Mark):
                marks.append(token)
            elif isinstance(token, Word):
                move = token.move or (old_move if place == 0 else None) or Move("")
                move = move._replace(word=token.text, marks=tuple(marks) or ((Mark("|"),) if needs_bar else ()))
                line = line._replace(moves=(*line.moves, move))
                marks, needs_bar = [], False
        needs_bar |= inserts_turn
        if correction:
            line = line.with_final_comments(_correction_comment(correction))
            if old_move and not cell:
                line = _keep_annotations(line, old_move, correction.kind)
    return record._replace(main=line)


def _keep_annotations(line: Line, deleted: Move, kind: EditKind) -> Line:
    """Keeps a deleted move's annotations. Its glyphs and variations go into a comment, unless it was a duplicate."""
    line = line.with_final_comments(*deleted.comments)
    if kind is EditKind.DUPLICATE and line.moves:
        *earlier, kept = line.moves
        glyphs = (*kept.glyphs, *(glyph for glyph in deleted.glyphs if glyph not in kept.glyphs))
        kept = kept._replace(glyphs=glyphs, variations=kept.variations + deleted.variations)
        return line._replace(moves=(*earlier, kept))
    if deleted.glyphs or deleted.variations:
        text = write_line(Line((Move(deleted.word, glyphs=deleted.glyphs, variations=deleted.variations),)))
        return line.with_final_comments(_comment(_('The deleted text was "{text}".', text=text)))
    return line


def _correction_comment(correction: Correction) -> str:
    return _comment(sentences(correction.describe(), *correction.describe_alternatives()))


def _comment(text: Text) -> str:
    return escape_comment(f"repair: {render(text)}")
