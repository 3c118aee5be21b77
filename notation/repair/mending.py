"""The way in: what `repair` makes of one record, and how far that can be believed."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from kifu.core.search.budget import Budget, Limits
from kifu.core.wording import counted, listed
from kifu.notation.read.reading import parse, split_text
from kifu.notation.record import Mark, Record
from kifu.notation.referee.checked import Checked
from kifu.notation.referee.header import Defaults
from kifu.notation.repair.corrections import Correction, corrected, correction, offset_of
from kifu.notation.repair.guesses import Guesses
from kifu.notation.repair.review import Review
from kifu.notation.repair.search import Search
from kifu.notation.repair.sheet import Sheet
from kifu.notation.repair.slips import EXCUSES, STRETCH, WRONG_CLAIM, Edit, Slip
from kifu.notation.repair.stories import OutOfTime, Story
from kifu.notation.write.forms import form_of, written


class Doubt(NamedTuple):
    code: str
    message: str


class Mended(NamedTuple):
    record: Record
    corrections: list[Correction]
    doubts: list[Doubt]


class Unmendable(Exception):
    """Says why, and how far the search got."""


def mend(checked: Checked, defaults: Defaults, seconds: float) -> Mended:
    """For an invalid record. Raises Unmendable."""
    record = checked.record
    root = Story(Guesses(_sheet(checked)), (), Limits(Budget(seconds)))
    search = Search(root)
    review = Review(_whole_story(record, root, search), search)
    doubts = []
    try:
        review.run()
    except OutOfTime:
        doubts.append(Doubt("out-of-time", "time ran out before all other edits were tried, so some may fit as well"))
    story = review.story
    corrections = {
        edit: correction(record, story, edit, review.alternatives.get(edit, ()))
        for edit in story.edits
        if edit.slip not in EXCUSES
    }
    _require_likelier_than_a_wrong_claim(story, corrections)
    doubts += _doubts(review, corrections)
    mended = corrected(record, story, corrections, [doubt.message for doubt in doubts])
    mended.closing = record.closing or Mark(Checked(mended, defaults).result)
    _require_valid(mended, defaults, list(corrections.values()))
    return Mended(mended, list(corrections.values()), doubts)


def _sheet(checked: Checked) -> Sheet:
    record, header, game = checked.record, checked.header, checked.game
    if not record.readable:
        raise Unmendable("its text cannot all be read; mend that by hand first")
    if game is None or not record.main.moves:
        raise Unmendable("the fault is in its tags or its result, and only actions are mended")
    if any(each.severity == "error" and not each.code.startswith("wrong-") for each in header.findings):
        raise Unmendable("the fault is in its tags, and only actions are mended")
    try:
        closing = header.read_claim(record.closing.text, game.seats) if record.closing else header.claim
    except ValueError as error:
        raise Unmendable(f"the fault is in its closing result: {error}") from None
    if closing.decides and header.claim.decides and closing.winners != header.claim.winners:
        raise Unmendable("its Result tag and its closing result disagree; settle that by hand first")
    return Sheet(checked, header.claim.winners or closing.winners)


def _whole_story(record: Record, root: Story, search: Search) -> Story:
    why = "no plausible edits fit"
    try:
        if story := search.run():
            return story
    except OutOfTime:
        why = "time ran out"
    story = Story(root.guesses, search.furthest.edits, root.limits)
    if story.is_whole:
        return story
    sheet = story.sheet
    made = [correction(record, story, edit) for edit in story.edits if edit.slip not in EXCUSES]
    how = _how(made)
    if story.fault == sheet.last:
        raise Unmendable(f"{why}; {how} every action is legal, so check the claimed result and score")
    line, column = record.source.locate(offset_of(record, sheet.token(story.fault)))
    far = f"{sheet.words_before[story.fault]:,} of {counted(sheet.words_before[-1], 'action')} hold"
    raise Unmendable(f"{why}; {how} {far}, up to line {line}, column {column}; check the sheet there, and the tags")


def _summary(corrections: Sequence[Correction]) -> str:
    edits = "; ".join(f"line {each.line}: {each}" for each in corrections)
    return f"{counted(len(corrections), 'edit')} ({edits})"


def _require_likelier_than_a_wrong_claim(story: Story, corrections: dict[Edit, Correction]) -> None:
    for edit, made in corrections.items():
        rest = story.without(edit)
        if edit.cost > WRONG_CLAIM and rest.fault == rest.sheet.last and rest.sheet.game.outcome(rest.states[-1]):
            others = [other for other in corrections.values() if other is not made]
            verdict = "the game is legal to its end, and the claimed result or score is the likeliest slip"
            raise Unmendable(f"{_how(others)} {verdict}; to make it true would take {_summary([made])}")


def _how(corrections: Sequence[Correction]) -> str:
    return f"with {_summary(corrections)}" if corrections else "as written"


def _doubts(review: Review, corrections: dict[Edit, Correction]) -> Iterator[Doubt]:
    story, sheet = review.story, review.story.sheet
    for edit, made in corrections.items():
        if story.without(edit).fault == sheet.last:
            fault = "serves only to give the claimed result or score, and the claim itself may be the slip"
            yield Doubt("claim", f"the edit in round {made.round} {fault}")
        elif any(other.slip in EXCUSES for other in review.alternatives.get(edit, ())):
            fault = "serves only to fit a round number or a bar, which may itself be the slip"
            yield Doubt("marks", f"the edit in round {made.round} {fault}")
    for edit in story.edits:
        round_ = sheet.game.turn(story.states[edit.slot]).round
        if edit.slip is Slip.RESIGNED:
            yield Doubt("early-result", "the mended game is not over, so its result counts as a resignation")
        elif edit.slip in EXCUSES:
            yield Doubt("marks", f"a round number or a bar in round {round_} is still out of step")
    words, game = sheet.words_before, sheet.game
    if not game.outcome(story.states[-1]) and any(words[-1] - words[edit.slot] < STRETCH for edit in corrections):
        yield Doubt("untested", "the record stops soon after its last edit, so little play bears that edit out")
    close = {
        corrections[edit].round
        for pair in pairwise(corrections)
        if words[pair[1].slot] - words[pair[0].slot] < STRETCH
        for edit in pair
    }
    if close:
        rounds = f"round {min(close)}" if len(close) == 1 else f"rounds {listed(sorted(close))}"
        yield Doubt("crowded", f"the edits in {rounds} lie close together, and another set of edits may fit as well")


def _require_valid(mended: Record, defaults: Defaults, corrections: Sequence[Correction]) -> None:
    """The referee has the last word, on the very text that will be written."""
    record_text = next(split_text(written(mended, form_of(mended))))
    errors = Checked(parse(record_text), defaults).errors
    if errors and not corrections:
        raise Unmendable("its main line is legal, and only that is mended; the fault is in a variation or a tag")
    if errors:
        left = f"a fault remains in a variation or a tag: {errors[0].message}"
        raise Unmendable(f"with {_summary(corrections)} the main line is legal, but {left}")
