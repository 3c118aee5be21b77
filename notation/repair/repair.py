"""Repairs one record: runs the search, applies the edits, and says how far the outcome can be trusted.

Only the main line, the result and the score are edited. A wrong Seats or Rules tag looks like a series of mistakes.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from kifu.core.abilities import after_implied_skip
from kifu.core.engine.searcher import Budget, Limits
from kifu.core.messages import ListOf, Text, _, ngettext, render, sentences
from kifu.notation.pipeline import parse_record, split_text
from kifu.notation.record import Mark, Record
from kifu.notation.repair.candidates import CandidateEdits, OutOfTime, RepairCandidate
from kifu.notation.repair.corrections import (
    Correction,
    apply_claim_corrections,
    apply_corrections,
    locate_token,
    make_claim_corrections,
    make_correction,
)
from kifu.notation.repair.error_model import WARNING_KINDS, WINDOW, Edit, EditKind, Scoresheet
from kifu.notation.repair.search import BestFirstSearch, Refinement
from kifu.notation.validate.game import ValidatedGame, validate_record
from kifu.notation.validate.header import DefaultRules, read_result
from kifu.notation.write.formats import format_of, write_record


class Doubt(NamedTuple):
    """A reason why the repaired record may not be the game that was played."""

    code: str
    message: str


class RepairedRecord(NamedTuple):
    record: Record
    corrections: list[Correction]
    doubts: list[Doubt]


class CannotRepair(Exception):
    """The record stays as it is. The message says why, and how far the search got."""

    def __init__(self, *parts: Text) -> None:
        super().__init__(render(sentences(*parts)))


def repair_record(validated: ValidatedGame, defaults: DefaultRules, seconds: float) -> RepairedRecord:
    """Returns the likeliest legal version of an invalid record. Raises CannotRepair."""
    record = validated.record._replace(main=validated.replay.line)  # with short answers such as a bare 3 written out
    validated = validated._replace(record=record)
    root = RepairCandidate(CandidateEdits(_make_scoresheet(validated)), (), Limits(Budget(seconds)))
    search = BestFirstSearch(root)
    refinement = Refinement(_find_legal_candidate(record, root, search), search)
    doubts = []
    try:
        refinement.run()
    except OutOfTime:
        doubts.append(Doubt("out-of-time", _("The time ran out before all edits were tried, so others may fit too.")))
    best, alternatives = refinement.best, refinement.alternatives
    corrections = {
        edit: make_correction(record, best, edit, alternatives.get(edit, ()))
        for edit in best.edits
        if edit.changes_actions
    }
    claim_corrections = make_claim_corrections(record, validated.header, best, alternatives)
    doubts += _find_doubts(best, alternatives)
    if claim_corrections and corrections:
        doubts.append(Doubt("claim", _("The corrected result or score is right only if the corrected actions are.")))
    elif len(claim_corrections) > 1:
        message = _("Both the result and the score were corrected. Check the actions against the sheet.")
        doubts.append(Doubt("claim", message))

    repaired = apply_corrections(record, best, corrections, [doubt.message for doubt in doubts])
    repaired = apply_claim_corrections(repaired, claim_corrections)
    repaired = repaired._replace(closing=repaired.closing or Mark(validate_record(repaired, defaults).result))
    all_corrections = [*corrections.values(), *claim_corrections]
    _require_valid(repaired, defaults, all_corrections)
    return RepairedRecord(repaired, all_corrections, doubts)


def _make_scoresheet(validated: ValidatedGame) -> Scoresheet:
    record, header, game = validated.record, validated.header, validated.game
    if not record.readable:
        raise CannotRepair(_("Some of the record's text cannot be read. Correct that by hand first."))
    if game is None or not record.main.moves or any(error.code == "bad-tag" for error in validated.errors):
        raise CannotRepair(_("The error is in the record's tags or its result. Correct it by hand."))
    try:
        closing = read_result(record, record.closing.text, game.seats, header.bye) if record.closing else header.claim
    except ValueError as error:
        raise CannotRepair(_("The error is in the record's closing result."), str(error)) from None
    results_differ = closing.is_decided and header.claim.is_decided and closing.winners != header.claim.winners
    sheet = Scoresheet(validated, header.claim.winners or closing.winners, any_winner=results_differ)
    # Only a game that is legal and finished can settle which of two results is right.
    if results_differ and not (validated.replay.complete and game.outcome(after_implied_skip(game, validated.state))):
        raise CannotRepair(_("The Result tag and the closing result disagree. Correct that by hand first."))
    return sheet


def _find_legal_candidate(record: Record, root: RepairCandidate, search: BestFirstSearch) -> RepairCandidate:
    try:
        if found := search.run():
            return found
        reason = _("No plausible edits make the record legal.")
    except OutOfTime:
        reason = _("The time ran out.")
    furthest, sheet = root.with_edits(search.furthest.edits), root.sheet
    if furthest.is_legal:
        return furthest
    if furthest.error_index == sheet.last_index:
        progress = _("The search reached the end of the actions. Check the claimed result and score.")
    else:
        line, column = record.source.locate(locate_token(record, sheet.token_at(furthest.error_index)))
        progress = _(
            "The search stopped at line {line}, column {column}, before action {number:,} of {total:,}. "
            "Check the sheet there, and check the tags.",
            line=line,
            column=column,
            number=min(sheet.words_before[furthest.error_index] + 1, sheet.words_before[-1]),
            total=sheet.words_before[-1],
        )
    corrections = [make_correction(record, furthest, edit) for edit in furthest.edits if edit.changes_actions]
    raise CannotRepair(reason, progress, _describe_assumptions(corrections))


def _describe_assumptions(corrections: Sequence[Correction]) -> Text:
    if not corrections:
        return ""
    heading = ngettext("The search assumed {count} mistake.", "The search assumed {count} mistakes.", len(corrections))
    # Translators: The description is a whole sentence.
    lines = (_("Line {line}: {description}", line=made.line, description=made.describe()) for made in corrections)
    return sentences(heading, *lines)


def _find_doubts(best: RepairCandidate, alternatives: Mapping[Edit, Sequence[Edit]]) -> Iterator[Doubt]:
    sheet = best.sheet
    rounds = {edit: best.round_at(edit.first_index) for edit in best.edits}
    places = {edit: sheet.words_before[edit.first_index] for edit in best.edits if edit.changes_actions}
    for edit in places:
        if best.without(edit).error_index == sheet.last_index:
            message = _(
                "The edit in round {round} is needed only for the claimed result or score, which may itself be wrong.",
                round=rounds[edit],
            )
            yield Doubt("claim", message)
        elif any(other.kind in WARNING_KINDS for other in alternatives.get(edit, ())):
            message = _(
                "The edit in round {round} is needed only for a round number or a bar, which may itself be wrong.",
                round=rounds[edit],
            )
            yield Doubt("marks", message)
    for edit in best.edits:
        if edit.kind is EditKind.RESIGNED:
            yield Doubt("early-result", _("The repaired game is not over, so its result counts as a resignation."))
        elif edit.kind in WARNING_KINDS:
            yield Doubt("marks", _("A round number or a bar in round {round} still does not fit.", round=rounds[edit]))
    is_near_end = any(sheet.words_before[-1] - place < WINDOW for place in places.values())
    if is_near_end and not sheet.game.outcome(best.states[-1]):
        yield Doubt("untested", _("The record stops soon after its last edit, so little confirms that edit."))
    # Alternatives are sought for one edit at a time, so another pair of edits may have been missed.
    close_pairs = [pair for pair in pairwise(places) if places[pair[1]] - places[pair[0]] < WINDOW]
    if crowded := sorted({rounds[edit] for pair in close_pairs for edit in pair}):
        message = ngettext(
            "The edits in round {rounds} are close together, so another combination may fit too.",
            "The edits in rounds {rounds} are close together, so another combination may fit too.",
            len(crowded),
            rounds=ListOf(crowded),
        )
        yield Doubt("crowded", message)


def _require_valid(repaired: Record, defaults: DefaultRules, corrections: Sequence[Correction]) -> None:
    """Validates the very text that will be written, since the search has not looked at variations or tags."""
    record_text = next(split_text(write_record(repaired, format_of(repaired))))
    errors = validate_record(parse_record(record_text), defaults).errors
    if errors and not corrections:
        raise CannotRepair(_("The main line is legal. The error is in a variation or a tag, so correct it by hand."))
    if errors:
        reason = _("The main line can be repaired, but an error remains in a variation or a tag.")
        raise CannotRepair(reason, errors[0].message, _describe_assumptions(corrections))
