"""The bridge: a written record, judged by the rules.
A game that was played to its end under the rules just now, and so need not be played again to be judged.
Scoresheets that can be read, but say two things that cannot both be true.
"""

import unicodedata
from collections.abc import Iterator
from typing import Any

from kifu.core.abilities import Auctions, ImpliedSkips
from kifu.core.actions import SKIP, Action
from kifu.core.game import AnyGame, Outcome, seat_name, share_of_win
from kifu.core.messages import quoted
from kifu.notation.findings import Finding
from kifu.notation.parse.syntax_errors import with_hint
from kifu.notation.record import Record
from kifu.notation.syntax.results import ClaimedResult, format_scores, is_no_opponent, mentions_bye
from kifu.notation.validate.header import DefaultRules, Header, ends_in_forfeit, player_tags, tagged_forfeit
from kifu.notation.validate.moves import MoveValidator, Replay, with_names

NO_DEFAULTS = DefaultRules()


class ValidatedGame:
    """A record and the referee's verdict. After an error, `played` is the part before it."""

    def __init__(self, record: Record, defaults: DefaultRules = NO_DEFAULTS) -> None:
        self.record = record
        self.header = header = Header(record, defaults)
        self.game = game = header.game
        self.played = Replay(record.main, header.start)
        self.outcome: Outcome | None = None
        self.winners: tuple[int, ...] = ()  # the ones that count; none while unfinished
        self.forfeits: tuple[int, ...] = ()  # the seats that the result itself blames, as +/- and 0-0 do
        self.scores: tuple[float, ...] | None = None
        self.reported = False
        self.findings: list[Finding] = []
        if game is not None:
            self._judge(game)
        self.findings += [with_hint(finding, game) for finding in record.findings] + header.findings
        self.findings.sort(key=lambda finding: (finding.line, finding.column))

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def valid(self) -> bool:
        return not self.errors

    @property
    def finished(self) -> bool:
        return self.outcome is not None

    @property
    def decided(self) -> bool:
        """Whether it has a result. After a double forfeit it has, though nobody won."""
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
    def state(self) -> Any:
        return self.played.states[-1]

    @property
    def result(self) -> str:
        return ClaimedResult(self.winners, self.forfeits).spelt(self.game.seats if self.game else 0)

    @property
    def line(self) -> int:
        return self.record.source.line_of(self.record.at)

    def _judge(self, game: AnyGame) -> None:
        record = self.record
        walker = MoveValidator(game, self.header.players, record.source)
        self.played = walker.play(record.main, self.header.start)
        self.findings = walker.findings
        claim = self._claim(game) if self.played.complete and record.readable else None
        if claim and claim.winners and isinstance(game, ImpliedSkips) and game.implies_skip(self.state, None):
            after = game.play(self.state, SKIP)
            if game.outcome(after):
                self.played.add(SKIP, None, after)
        self.outcome = game.outcome(self.state)
        self.scores = game.scores(self.state)
        self.winners = self.outcome.winners if self.outcome else ()
        if claim is not None:
            if self.outcome:
                self._judge_finished(self.outcome, claim, game)
            else:
                self._judge_unfinished(claim)
            self._judge_scores(game)
            for name, message in contradictions(self, game):
                self.header.report("contradiction", name, message)

    def _claim(self, game: AnyGame) -> ClaimedResult | None:
        """What the record claims, or None if its claims are themselves at fault."""
        tagged, closing = self.header.claim, self.record.closing
        try:
            closed = self.header.read_claim(closing.text, game.seats) if closing else ClaimedResult()
        except ValueError as error:
            self._at_end("wrong-result", str(error))
            return None
        if tagged.decides and closed.decides and tagged.winners != closed.winners:
            both = f"{closed.spelt(game.seats)}, but its Result tag says {tagged.spelt(game.seats)}"
            self._at_end("wrong-result", f"the record closes with {both}")
            return None
        claim = ClaimedResult(tagged.winners or closed.winners, tagged.forfeits or closed.forfeits)
        bye = self.header.bye
        if bye and bye.points and bye.seat is not None and not claim.decides:
            return ClaimedResult((bye.seat,) if bye.points == 1 else (0, 1))
        return claim

    def _judge_finished(self, outcome: Outcome, claim: ClaimedResult, game: AnyGame) -> None:
        if claim.winners == outcome.winners:
            return
        score = f" (score {format_scores(self.scores)})" if self.scores else ""
        truth = f"{self.result}: {with_names(outcome.reason, self.header.players)}{score}"
        if claim.decides:
            message = f"the record says {claim.spelt(game.seats)}, but the moves give {truth}"
            if self.header.claim.decides:
                self.header.report("wrong-result", "Result", message)
            else:
                self._at_end("wrong-result", message)
        elif self.record.closing:
            self._at_end("missing-result", f"the record says *, but the game is over, {truth}")
        elif "Result" in self.header.tags and self.header.tags["Result"].value.strip() == "*":
            self.header.report("missing-result", "Result", f"the record says *, but the game is over, {truth}")

    def _judge_unfinished(self, claim: ClaimedResult) -> None:
        record = self.record
        closed = record.closing is not None or record.is_known_whole
        if not claim.decides:
            if not closed:
                self._at_end(
                    "unfinished", "the game is not over and the record just stops; close it with * if that is meant"
                )
            return
        explained = self.header.termination or self.header.bye or claim.forfeits
        if not closed and not explained:
            message = "the Result tag claims a result, but the actions stop before the end of the game"
            self._at_end("truncated", f"{message}; if nothing is missing, close the record with that result")
            return
        self.winners, self.forfeits = claim
        self.reported = not record.main.moves
        if not self.reported and not explained:
            message = f"the game is not over, so {self.result} counts as a resignation; a Termination tag can say why"
            self._at_end("early-result", message)

    def _judge_scores(self, game: AnyGame) -> None:
        claimed = self.header.claimed_scores
        if claimed and self.scores is None:
            self.header.report("bad-tag", "Score", f"{game.name} has no score")
        elif self.reported:
            self.scores = claimed
        elif claimed and self.scores and claimed != self.scores:
            message = (
                f"the record says {format_scores(claimed)}, but the last position scores {format_scores(self.scores)}"
            )
            self.header.report("wrong-score", "Score", message)

    def _at_end(self, code: str, message: str) -> None:
        record = self.record
        if record.closing:
            at, width = record.closing.at, len(record.closing.text)
        elif record.main.moves:
            at, width = record.main.moves[-1].at, len(record.main.moves[-1].word)
        else:
            at, width = (record.tags[-1].at, record.tags[-1].width) if record.tags else (record.at, 1)
        self.findings.append(record.source.finding(code, at, message, width))


class Witnessed(ValidatedGame):
    def __init__(self, tags_only: Record, states: list[Any], actions: list[Action]) -> None:
        self._states, self._actions = states, actions
        super().__init__(tags_only)

    def _judge(self, game: AnyGame) -> None:
        self.header.bye = None  # whatever the players are called, there were moves
        played = self.played
        played.states, played.actions, played.moves = self._states, self._actions, [None] * len(self._actions)
        self.outcome, self.scores = game.outcome(self.state), game.scores(self.state)
        assert self.outcome, "a game that stopped early has claims to be judged"
        self.winners = self.outcome.winners


Fault = tuple[str, str]  # the tag to point at, and the message


def contradictions(checked: "ValidatedGame", game: AnyGame) -> Iterator[Fault]:
    header = checked.header
    if "Run" not in header.tags:  # a bot may well play itself
        yield from _of_names(checked, game)
    if "Forfeit" in header.tags and header.tags["Forfeit"].value.strip():
        yield from _of_forfeit(checked, game)
    if header.termination:
        yield from _of_termination(checked, game, header.termination)
    if header.bye:
        yield from _of_bye(checked)
    elif checked.reported and checked.winners and checked.early_end == "reported":
        yield from _of_score(checked, game)


def _of_names(checked: "ValidatedGame", game: AnyGame) -> Iterator[Fault]:
    seated: dict[str, str] = {}
    for tag, name in zip(player_tags(game, game.seats), checked.header.players, strict=True):
        if not name or checked.header.bye:
            continue
        first = seated.setdefault(unicodedata.normalize("NFC", name), tag)
        if first != tag:
            yield tag, f"{quoted(name)} is both {first} and {tag}"
        elif not checked.played.actions and is_no_opponent(name):
            yield tag, f"a bye has one player and this table has more, so {quoted(name)} counts as a name"


def _of_forfeit(checked: "ValidatedGame", game: AnyGame) -> Iterator[Fault]:
    if checked.forfeits and not checked.winners:
        return
    seat = tagged_forfeit(checked.header, game.seats)
    if seat is None:
        written = quoted(checked.header.tags["Forfeit"].value)
        yield "Forfeit", f"{written} names no seat and has no effect; write a number from 1 to {game.seats}"
    elif seat in checked.winners:
        yield "Forfeit", f"{seat_name(game, seat)} forfeits, but scores in the result {checked.result}"
    elif checked.finished:
        yield "Forfeit", f"{seat_name(game, seat)} forfeits, but the game was played to its end"
    elif not checked.winners:
        yield "Forfeit", f"{seat_name(game, seat)} forfeits, but the record has no result"


def _of_termination(checked: "ValidatedGame", game: AnyGame, termination: str) -> Iterator[Fault]:
    said, words = f"the game ended by {quoted(termination)}", termination.lower()
    if mentions_bye(termination) and not checked.header.bye:
        fault = "actions" if checked.played.actions else "more than one player"
        yield "Termination", f"this is called a bye, but it has {fault}"
    elif words == "double forfeit" and checked.winners:
        yield "Termination", f"{said}, but the result is {checked.result}"
    elif len(checked.winners) == game.seats and (words == "resignation" or ends_in_forfeit(checked.header)):
        yield "Termination", f"{said}, but nobody loses in the result {checked.result}"


def _of_bye(checked: "ValidatedGame") -> Iterator[Fault]:
    bye = checked.header.bye
    if not (bye and bye.seat is not None and checked.decided):
        return
    points = share_of_win(bye.seat, checked.winners)
    if bye.points not in (None, points):
        yield "Result", f"Termination makes this bye worth {bye.points:g}, but {checked.result} counts, with {points:g}"
    elif bye.points is None and checked.winners and not points:
        yield "Result", f"{checked.result} gives the point to the empty seat; a bye without a point is written 0-0"


def _of_score(checked: "ValidatedGame", game: AnyGame) -> Iterator[Fault]:
    scores = checked.scores
    # Where there are chips to pay back, the best score need not win.
    if not scores or isinstance(game, Auctions):
        return
    if checked.winners != tuple(seat for seat, score in enumerate(scores) if score == max(scores)):
        yield "Score", f"the score {format_scores(scores)} does not give the result {checked.result}, which counts"
