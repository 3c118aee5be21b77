"""The way in: what `repair` makes of one record, and how far that can be believed."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from kifu.core.engine.searcher import Budget, Limits
from kifu.core.messages import counted, listed
from kifu.notation.pipeline import parse_record, split_text
from kifu.notation.record import Mark, Record
from kifu.notation.repair.candidates import CandidateEdits, OutOfTime, RepairCandidate
from kifu.notation.repair.corrections import (
    Correction,
    claim_corrections,
    corrected,
    correction,
    offset_of,
    with_claims,
)
from kifu.notation.repair.error_model import EXCUSES, STRETCH, WRONG_CLAIMS, Edit, Sheet, Slip
from kifu.notation.repair.search import Review, Search
from kifu.notation.validate.game import ValidatedGame, validate_record
from kifu.notation.validate.header import DefaultRules, read_result
from kifu.notation.write.formats import format_of, write_record


class RepairWarning(NamedTuple):
    code: str
    message: str


class RepairedRecord(NamedTuple):
    record: Record
    corrections: list[Correction]
    doubts: list[RepairWarning]


class CannotRepair(Exception):
    """Says why, and how far the search got."""


def repair_record(checked: ValidatedGame, defaults: DefaultRules, seconds: float) -> RepairedRecord:
    """For an invalid record. Raises CannotRepair."""
    record = checked.record
    root = RepairCandidate(CandidateEdits(_sheet(checked)), (), Limits(Budget(seconds)))
    search = Search(root)
    review = Review(_whole_story(record, root, search), search)
    doubts = []
    try:
        review.run()
    except OutOfTime:
        doubts.append(
            RepairWarning("out-of-time", "time ran out before all other edits were tried, so some may fit as well")
        )
    story = review.story
    corrections = {
        edit: correction(record, story, edit, review.alternatives.get(edit, ()))
        for edit in story.edits
        if edit.changes_actions
    }
    claim_edit = next((edit for edit in story.edits if edit.slip in WRONG_CLAIMS), None)
    claims = claim_corrections(
        record, checked.header, story, review.alternatives.get(claim_edit, ()) if claim_edit else ()
    )
    doubts += _doubts(review, corrections)
    if claims and corrections:
        doubts.append(
            RepairWarning("claim", "the corrected result or score depends on the edits of the actions being right")
        )
    elif len(claims) > 1:
        doubts.append(
            RepairWarning(
                "claim", "both the result and the score were corrected, so check the actions against the sheet"
            )
        )
    mended = with_claims(corrected(record, story, corrections, [doubt.message for doubt in doubts]), claims)
    mended = mended._replace(closing=mended.closing or Mark(validate_record(mended, defaults).result))
    made = [*corrections.values(), *claims]
    _require_valid(mended, defaults, made)
    return RepairedRecord(mended, made, doubts)


def _sheet(checked: ValidatedGame) -> Sheet:
    record, header, game = checked.record, checked.header, checked.game
    if not record.readable:
        raise CannotRepair("its text cannot all be read; mend that by hand first")
    if game is None or not record.main.moves:
        raise CannotRepair("the fault is in its tags or its result, and has to be mended by hand")
    if any(error.code == "bad-tag" for error in checked.errors):
        raise CannotRepair("the fault is in its tags, and has to be mended by hand")
    try:
        closing = read_result(record, record.closing.text, game.seats, header.bye) if record.closing else header.claim
    except ValueError as error:
        raise CannotRepair(f"the fault is in its closing result: {error}") from None
    disagree = closing.decides and header.claim.decides and closing.winners != header.claim.winners
    sheet = Sheet(checked, header.claim.winners or closing.winners, any_winner=disagree)
    if disagree and not (checked.replay.complete and game.outcome(sheet.after_skip(checked.state))):
        raise CannotRepair("its Result tag and its closing result disagree; settle that by hand first")
    return sheet


def _whole_story(record: Record, root: RepairCandidate, search: Search) -> RepairCandidate:
    why = "no plausible edits fit"
    try:
        if story := search.run():
            return story
    except OutOfTime:
        why = "time ran out"
    story = RepairCandidate(root.guesses, search.furthest.edits, root.limits)
    if story.is_whole:
        return story
    sheet = story.sheet
    made = [correction(record, story, edit) for edit in story.edits if edit.changes_actions]
    how = _how(made)
    if story.fault == sheet.last:
        raise CannotRepair(f"{why}; {how} every action is legal, so check the claimed result and score")
    line, column = record.source.locate(offset_of(record, sheet.token(story.fault)))
    far = f"{sheet.words_before[story.fault]:,} of {counted(sheet.words_before[-1], 'action')} hold"
    raise CannotRepair(f"{why}; {how} {far}, up to line {line}, column {column}; check the sheet there, and the tags")


def _summary(corrections: Sequence[Correction]) -> str:
    edits = "; ".join(f"line {each.line}: {each}" for each in corrections)
    return f"{counted(len(corrections), 'edit')} ({edits})"


def _how(corrections: Sequence[Correction]) -> str:
    return f"with {_summary(corrections)}" if corrections else "as written"


def _doubts(review: Review, corrections: dict[Edit, Correction]) -> Iterator[RepairWarning]:
    story, sheet = review.story, review.story.sheet
    for edit, made in corrections.items():
        if story.without(edit).fault == sheet.last:
            fault = "serves only to give the claimed result or score, and the claim itself may be the slip"
            yield RepairWarning("claim", f"the edit in round {made.round} {fault}")
        elif any(other.slip in EXCUSES for other in review.alternatives.get(edit, ())):
            fault = "serves only to fit a round number or a bar, which may itself be the slip"
            yield RepairWarning("marks", f"the edit in round {made.round} {fault}")
    for edit in story.edits:
        round_ = sheet.game.turn(story.states[edit.slot]).round
        if edit.slip is Slip.RESIGNED:
            yield RepairWarning("early-result", "the mended game is not over, so its result counts as a resignation")
        elif edit.slip in EXCUSES:
            yield RepairWarning("marks", f"a round number or a bar in round {round_} is still out of step")
    words, game = sheet.words_before, sheet.game
    if not game.outcome(story.states[-1]) and any(words[-1] - words[edit.slot] < STRETCH for edit in corrections):
        yield RepairWarning("untested", "the record stops soon after its last edit, so little play bears that edit out")
    close = {
        corrections[edit].round
        for pair in pairwise(corrections)
        if words[pair[1].slot] - words[pair[0].slot] < STRETCH
        for edit in pair
    }
    if close:
        rounds = f"round {min(close)}" if len(close) == 1 else f"rounds {listed(sorted(close))}"
        yield RepairWarning(
            "crowded", f"the edits in {rounds} lie close together, and another set of edits may fit as well"
        )


def _require_valid(mended: Record, defaults: DefaultRules, corrections: Sequence[Correction]) -> None:
    """The referee has the last word, on the very text that will be written."""
    record_text = next(split_text(write_record(mended, format_of(mended))))
    errors = validate_record(parse_record(record_text), defaults).errors
    if errors and not corrections:
        raise CannotRepair("its main line is legal, and only that is mended; the fault is in a variation or a tag")
    if errors:
        left = f"a fault remains in a variation or a tag: {errors[0].message}"
        raise CannotRepair(f"with {_summary(corrections)} the main line is legal, but {left}")
