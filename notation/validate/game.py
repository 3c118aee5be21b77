"""Validates a record: reads its tags, plays its moves, and compares the result that it claims with the true one."""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from kifu.core.abilities import Auctions, after_implied_skip
from kifu.core.actions import SKIP, Action
from kifu.core.game import AnyGame, Outcome, leaders, seat_argument, share_of_win
from kifu.core.messages import Text, _, quoted, render, sentences
from kifu.notation.findings import Finding
from kifu.notation.parse.syntax_errors import add_typo_hint
from kifu.notation.record import Record
from kifu.notation.syntax.results import ClaimedResult, format_scores, is_no_opponent, mentions_bye
from kifu.notation.validate.header import (
    DefaultRules,
    Header,
    ends_in_forfeit,
    finding_at_tag,
    player_tags,
    read_header,
    read_result,
    tagged_forfeit,
)
from kifu.notation.validate.moves import Replay, replay_line

NO_DEFAULTS = DefaultRules()


class ValidatedGame(NamedTuple):
    """A record and the verdict on it. If it has an illegal move, `replay` is the part before that move."""

    record: Record
    header: Header
    replay: Replay
    finished: bool = False  # the game was played until the rules ended it
    winners: tuple[int, ...] = ()  # empty if the game has no result
    forfeits: tuple[int, ...] = ()  # the seats that forfeit according to a result such as +/- or 0-0
    scores: tuple[float, ...] | None = None
    reported: bool = False  # the record has a result but no moves
    findings: tuple[Finding, ...] = ()

    @property
    def game(self) -> AnyGame | None:
        return self.header.game

    @property
    def state(self) -> Any:
        """The last state that was reached."""
        return self.replay.states[-1]

    @property
    def outcome(self) -> Outcome | None:
        return self.game.outcome(self.state) if self.game and self.finished else None

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def valid(self) -> bool:
        return not self.errors

    @property
    def decided(self) -> bool:
        """Whether the game has a result. A double forfeit is a result, although nobody wins."""
        return bool(self.winners or self.forfeits)

    @property
    def early_end(self) -> str | None:
        """Why the game stopped before the rules ended it, if it did."""
        if self.finished:
            return None
        if not self.header.termination and (self.header.bye or set(self.forfeits) - set(self.winners)):
            return "bye" if self.header.bye else "forfeit"
        return self.header.termination or ("reported" if self.reported else "resignation" if self.winners else None)

    @property
    def result(self) -> str:
        return ClaimedResult(self.winners, self.forfeits).format(self.game.seats if self.game else 0)

    @property
    def line(self) -> int:
        """The number of the line in its file on which the record begins."""
        return self.record.source.line_of(self.record.at)


def validate_record(record: Record, defaults: DefaultRules = NO_DEFAULTS) -> ValidatedGame:
    """Returns the verdict on a record. Whatever is wrong with it becomes a finding, and nothing is raised."""
    header = read_header(record, defaults)
    if header.game is None:
        return _with_findings(ValidatedGame(record, header, Replay(record.main, (header.start,))), ())
    replay, findings = replay_line(header.game, record.main, header.start, record.source, header.players)
    return _validate_result(record, header, header.game, replay, list(findings))


def validate_played(record: Record, states: Sequence[Any], actions: Sequence[Action]) -> ValidatedGame:
    """Like `validate_record`, for a game that has just been played. Its main line is not played again.

    The record has valid tags, and one move for each action.
    """
    header, moves = read_header(record, NO_DEFAULTS), record.main.moves
    game = header.game
    assert game is not None
    assert len(moves) == len(actions) == len(states) - 1
    variations = {
        move: tuple(replay_line(game, line, state, record.source)[0] for line in move.variations)
        for move, state in zip(moves, states, strict=False)
        if move.variations
    }
    return _validate_result(
        record, header, game, Replay(record.main, tuple(states), tuple(actions), moves, variations), []
    )


def _validate_result(
    record: Record, header: Header, game: AnyGame, replay: Replay, findings: list[Finding]
) -> ValidatedGame:
    claim = None
    if replay.complete and record.readable:
        try:
            claim = _claimed_result(record, header, game.seats)
        except ValueError as error:
            findings.append(_finding_at_end(record, "wrong-result", str(error)))
    if claim and claim.winners:
        replay = _with_final_skip(game, replay)
    outcome, scores = game.outcome(replay.states[-1]), game.scores(replay.states[-1])
    validated = ValidatedGame(
        record, header, replay, outcome is not None, outcome.winners if outcome else (), (), scores
    )
    if claim is None:
        return _with_findings(validated, findings)
    if outcome is None:
        validated = _accept_early_result(validated, claim, findings)
    elif claim.winners != outcome.winners:
        findings += _result_mismatch(validated, outcome, claim, game.seats)
    if header.claimed_scores:
        findings += _score_mismatch(validated, game, header.claimed_scores)
    if validated.reported and scores is not None:
        validated = validated._replace(scores=header.claimed_scores)
    for name, message in _contradictions(validated, game):
        findings.append(finding_at_tag(record, header.tags.get(name), "contradiction", message))
    return _with_findings(validated, findings)


def _with_findings(validated: ValidatedGame, findings: Sequence[Finding]) -> ValidatedGame:
    """Adds these findings and those of the parser and the header, in the order of their places."""
    if not (findings or validated.record.findings or validated.header.findings):
        return validated
    from_parser = [add_typo_hint(finding, validated.game) for finding in validated.record.findings]
    merged = sorted(
        [*findings, *from_parser, *validated.header.findings], key=lambda finding: (finding.line, finding.column)
    )
    return validated._replace(findings=tuple(merged))


def _claimed_result(record: Record, header: Header, seats: int) -> ClaimedResult:
    """Combines the Result tag with the closing result. Raises ValueError if they cannot be read or they disagree."""
    tagged, bye = header.claim, header.bye
    closing = read_result(record, record.closing.text, seats, bye) if record.closing else ClaimedResult()
    if tagged.is_decided and closing.is_decided and tagged.winners != closing.winners:
        raise ValueError(
            _(
                "The record closes with {closing}, but its Result tag says {tag}.",
                closing=closing.format(seats),
                tag=tagged.format(seats),
            )
        )
    claim = ClaimedResult(tagged.winners or closing.winners, tagged.forfeits or closing.forfeits)
    if bye and bye.points and bye.seat is not None and not claim.is_decided:
        return ClaimedResult((bye.seat,) if bye.points == 1 else (0, 1))
    return claim


def _with_final_skip(game: AnyGame, replay: Replay) -> Replay:
    """Plays an unwritten skip after the last move, if that ends the game."""
    state = after_implied_skip(game, replay.states[-1])
    if state is replay.states[-1] or not game.outcome(state):
        return replay
    return replay._replace(states=(*replay.states, state), actions=(*replay.actions, SKIP), moves=(*replay.moves, None))


def _result_mismatch(validated: ValidatedGame, outcome: Outcome, claim: ClaimedResult, seats: int) -> Iterator[Finding]:
    """Reports that a finished game does not claim the result that its moves give."""
    record, header, tag = validated.record, validated.header, validated.header.tags.get("Result")
    if claim.is_decided:
        code, is_at_tag = "wrong-result", header.claim.is_decided
        mismatch = _(
            "The record says {claim}, but the moves give {result}.", claim=claim.format(seats), result=validated.result
        )
    elif record.closing or (tag and tag.value.strip() == "*"):
        code, is_at_tag = "missing-result", not record.closing
        mismatch = _("The record says *, but the game is over with the result {result}.", result=validated.result)
    else:
        return
    score = _("The score is {score}.", score=format_scores(validated.scores)) if validated.scores else None
    message = render(sentences(mismatch, outcome.reason, score), header.players, with_seats=True)
    yield finding_at_tag(record, tag, code, message) if is_at_tag else _finding_at_end(record, code, message)


def _accept_early_result(validated: ValidatedGame, claim: ClaimedResult, findings: list[Finding]) -> ValidatedGame:
    """Gives an unfinished game the result that it claims, unless the record may have been cut off."""
    record, header = validated.record, validated.header
    is_whole = record.closing is not None or record.is_known_whole
    if not claim.is_decided:
        if not is_whole:
            message = _("The game is not over and the record just stops. Close it with * if that is meant.")
            findings.append(_finding_at_end(record, "unfinished", message))
        return validated
    is_explained = header.termination or header.bye or claim.forfeits
    if not is_whole and not is_explained:
        message = _(
            "The Result tag claims a result, but the actions stop before the end of the game. "
            "If nothing is missing, close the record with that result."
        )
        findings.append(_finding_at_end(record, "truncated", message))
        return validated
    validated = validated._replace(winners=claim.winners, forfeits=claim.forfeits, reported=not record.main.moves)
    if not validated.reported and not is_explained:
        message = _(
            "The game is not over, so {result} counts as a resignation. A Termination tag can say why.",
            result=validated.result,
        )
        findings.append(_finding_at_end(record, "early-result", message))
    return validated


def _score_mismatch(validated: ValidatedGame, game: AnyGame, claimed: tuple[float, ...]) -> Iterator[Finding]:
    record, tag, scores = validated.record, validated.header.tags.get("Score"), validated.scores
    if scores is None:
        yield finding_at_tag(record, tag, "bad-tag", _("{game} has no score.", game=game.name))
    elif claimed != scores and not validated.reported:
        message = _(
            "The record says {claim}, but the last position scores {score}.",
            claim=format_scores(claimed),
            score=format_scores(scores),
        )
        yield finding_at_tag(record, tag, "wrong-score", message)


def _finding_at_end(record: Record, code: str, message: Text) -> Finding:
    if record.closing:
        return record.source.finding(code, record.closing.at, message, len(record.closing.text))
    if moves := record.main.moves:
        return record.source.finding(code, moves[-1].at, message, len(moves[-1].word))
    return finding_at_tag(record, record.tags[-1] if record.tags else None, code, message)


def _contradictions(validated: ValidatedGame, game: AnyGame) -> Iterator[tuple[str, str]]:
    """Yields a tag's name and a message wherever a record says two things that cannot both be true."""
    header = validated.header
    if "Run" not in header.tags and not header.bye:  # in a bot match, a bot may play itself
        yield from _contradictions_in_names(validated, game)
    if "Forfeit" in header.tags and (message := _contradiction_in_forfeit(validated, game)):
        yield "Forfeit", message
    if header.termination and (message := _contradiction_in_termination(validated, game, header.termination)):
        yield "Termination", message
    if header.bye and (message := _contradiction_in_bye(validated)):
        yield "Result", message
    if validated.reported and (message := _contradiction_in_score(validated, game)):
        yield "Score", message


def _contradictions_in_names(validated: ValidatedGame, game: AnyGame) -> Iterator[tuple[str, str]]:
    first_tags: dict[str, str] = {}
    for tag, name in zip(player_tags(game, game.seats), validated.header.players, strict=True):
        if not name:
            continue
        first_tag = first_tags.setdefault(unicodedata.normalize("NFC", name), tag)
        if first_tag != tag:
            yield tag, _("{name} is both {first} and {second}.", name=quoted(name), first=first_tag, second=tag)
        elif not validated.replay.actions and is_no_opponent(name):
            yield tag, _("A bye has one player and this table has more, so {name} counts as a name.", name=quoted(name))


def _contradiction_in_forfeit(validated: ValidatedGame, game: AnyGame) -> str | None:
    value = validated.header.tags["Forfeit"].value
    if not value.strip() or (validated.forfeits and not validated.winners):
        return None
    seat = tagged_forfeit(validated.header, game.seats)
    if seat is None:
        return _(
            "{value} names no seat and has no effect. Write a number from 1 to {seats}.",
            value=quoted(value),
            seats=game.seats,
        )
    player = seat_argument(game, seat)
    if seat in validated.winners:
        return _("{player} forfeits, but scores in the result {result}.", player=player, result=validated.result)
    if validated.finished:
        return _("{player} forfeits, but the game was played to its end.", player=player)
    return None if validated.winners else _("{player} forfeits, but the record has no result.", player=player)


def _contradiction_in_termination(validated: ValidatedGame, game: AnyGame, termination: str) -> str | None:
    if mentions_bye(termination) and not validated.header.bye:
        if validated.replay.actions:
            return _("This is called a bye, but it has actions.")
        return _("This is called a bye, but it has more than one player.")
    if termination.lower() == "double forfeit" and validated.winners:
        return _(
            "The game ended by {reason}, but the result is {result}.",
            reason=quoted(termination),
            result=validated.result,
        )
    has_loser = termination.lower() == "resignation" or ends_in_forfeit(validated.header)
    if has_loser and len(validated.winners) == game.seats:
        return _(
            "The game ended by {reason}, but nobody loses in the result {result}.",
            reason=quoted(termination),
            result=validated.result,
        )
    return None


def _contradiction_in_bye(validated: ValidatedGame) -> str | None:
    bye = validated.header.bye
    if not (bye and bye.seat is not None and validated.decided):
        return None
    points = share_of_win(bye.seat, validated.winners)
    if bye.points not in (None, points):
        return _(
            "Termination makes this bye worth {stated:g}, but {result} counts, with {points:g}.",
            stated=bye.points,
            result=validated.result,
            points=points,
        )
    if bye.points is None and validated.winners and not points:
        return _(
            "{result} gives the point to the empty seat. A bye without a point is written 0-0.", result=validated.result
        )
    return None


def _contradiction_in_score(validated: ValidatedGame, game: AnyGame) -> str | None:
    scores = validated.scores
    if not (scores and validated.winners and validated.early_end == "reported"):
        return None
    if validated.winners == leaders(scores) or isinstance(game, Auctions):  # with chips, the best score may lose
        return None
    return _(
        "The score {score} does not give the result {result}, which counts.",
        score=format_scores(scores),
        result=validated.result,
    )
