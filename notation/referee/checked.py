"""The bridge: a written record, judged by the rules."""

from typing import Any

from kifu.core.abilities import ImpliedSkips
from kifu.core.actions import SKIP
from kifu.core.game import AnyGame, Outcome
from kifu.notation.findings import Finding
from kifu.notation.read.syntax_errors import with_hint
from kifu.notation.record import Record
from kifu.notation.referee.contradictions import contradictions
from kifu.notation.referee.header import Defaults, Header
from kifu.notation.referee.walker import Played, Walker, with_names
from kifu.notation.syntax.results import Claim, spell_scores

NO_DEFAULTS = Defaults()


class Checked:
    """A record and the referee's verdict. After an error, `played` is the part before it."""

    def __init__(self, record: Record, defaults: Defaults = NO_DEFAULTS) -> None:
        self.record = record
        self.header = header = Header(record, defaults)
        self.game = game = header.game
        self.played = Played(record.main, header.start)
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
        return Claim(self.winners, self.forfeits).spelt(self.game.seats if self.game else 0)

    @property
    def line(self) -> int:
        return self.record.source.line_of(self.record.at)

    def _judge(self, game: AnyGame) -> None:
        record = self.record
        walker = Walker(game, self.header.players, record.source)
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

    def _claim(self, game: AnyGame) -> Claim | None:
        """What the record claims, or None if its claims are themselves at fault."""
        tagged, closing = self.header.claim, self.record.closing
        try:
            closed = self.header.read_claim(closing.text, game.seats) if closing else Claim()
        except ValueError as error:
            self._at_end("wrong-result", str(error))
            return None
        if tagged.decides and closed.decides and tagged.winners != closed.winners:
            both = f"{closed.spelt(game.seats)}, but its Result tag says {tagged.spelt(game.seats)}"
            self._at_end("wrong-result", f"the record closes with {both}")
            return None
        claim = Claim(tagged.winners or closed.winners, tagged.forfeits or closed.forfeits)
        bye = self.header.bye
        if bye and bye.points and bye.seat is not None and not claim.decides:
            return Claim((bye.seat,) if bye.points == 1 else (0, 1))
        return claim

    def _judge_finished(self, outcome: Outcome, claim: Claim, game: AnyGame) -> None:
        if claim.winners == outcome.winners:
            return
        score = f" (score {spell_scores(self.scores)})" if self.scores else ""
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

    def _judge_unfinished(self, claim: Claim) -> None:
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
                f"the record says {spell_scores(claimed)}, but the last position scores {spell_scores(self.scores)}"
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
