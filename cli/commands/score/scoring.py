"""What `score` scores: records, and positions that came without their games."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import click

from kifu.cli.arguments.flags import require_game
from kifu.cli.arguments.inputs import Inputs
from kifu.core.abilities import Itemised, Layout, Positions
from kifu.core.examining import UNREACHABLE, Doubt, Examinable
from kifu.core.game import AnyGame, Illegal
from kifu.core.games.registry import make_game
from kifu.notation.findings import Source
from kifu.notation.read.position_splitting import PositionText, fen_text
from kifu.notation.record import Record
from kifu.notation.referee.checked import Checked
from kifu.notation.syntax.folding import fold
from kifu.notation.syntax.results import Claim


class Scored(NamedTuple):
    file: str
    number: int
    line: int
    game: AnyGame
    state: Any
    finished: bool
    winners: tuple[int, ...]
    scores: tuple[float, ...] | None
    players: Sequence[str | None] = ()
    tags: Mapping[str, str] = {}
    why: str | None = None  # it stopped early
    reported: bool = False
    forfeits: tuple[int, ...] = ()
    doubts: Sequence[Doubt] = ()
    turned: Layout | None = None  # the other way round, if nobody has said which is meant; then there are no winners

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def is_impossible(self) -> bool:
        """A final board that no legal game leads to was miscopied or misplayed, so it has no winner."""
        return self.finished and any(doubt.code == UNREACHABLE for doubt in self.doubts)

    @property
    def claim(self) -> Claim:
        return Claim(self.winners, self.forfeits)

    @property
    def result(self) -> str:
        return self.claim.spelt(self.game.seats)

    def under(self, changes: Mapping[str, str]) -> "Scored":
        """The same position, scored by other rules. A result that did not come from the score stands."""
        own = {name: value for name, value in changes.items() if any(name == each.name for each in self.game.schema)}
        if not own or self.reported or not isinstance(self.game, Itemised):
            return self
        game = make_game(type(self.game), {**self.game.options, **own}, self.game.seats)
        scores = game.scores(self.state) or ()
        best = tuple(seat for seat, score in enumerate(scores) if score == max(scores))
        is_decided_by_score = self.finished and not (self.turned or self.is_impossible)
        return self._replace(game=game, scores=scores, winners=best if is_decided_by_score else self.winners)


class LeftOut(NamedTuple):
    """An invalid record or position. Its errors have been reported."""

    file: str
    checked: Checked


def scores_of(game: AnyGame, layout: Layout) -> tuple[float, ...]:
    assert isinstance(game, Positions)
    return game.scores(game.set_up(layout, to_play=False)) or ()


def from_files(inputs: Inputs, only: int | None) -> Iterator[Scored | LeftOut]:
    """Every record and position, or just the `only`th of all the input."""
    inputs.takes_positions = True
    for entry in inputs.game_entries(only):
        if isinstance(entry.record_text, PositionText):
            yield from _position(inputs, entry.file, entry.number, entry.record_text)
        elif (checked := inputs.check(entry)).valid and checked.game:
            yield Scored(
                entry.file,
                entry.number,
                checked.line,
                checked.game,
                checked.state,
                checked.finished,
                checked.winners,
                checked.scores,
                players=checked.header.players,
                tags=checked.header.values,
                why=checked.early_end,
                reported=checked.reported,
                forfeits=checked.forfeits,
            )
        else:
            yield LeftOut(entry.file, checked)


def from_fen(inputs: Inputs, fen: str) -> Iterator[Scored | LeftOut]:
    return _position(inputs, "--fen", 1, fen_text(Source(fen, fold(fen))))


def position_game(inputs: Inputs) -> AnyGame:
    game = require_game(inputs.defaults)
    if not isinstance(game, Positions):
        raise click.UsageError(f"{game.name} is read from records only, not from positions")
    return game


def _position(inputs: Inputs, file: str, number: int, record_text: PositionText) -> Iterator[Scored | LeftOut]:
    game, source = position_game(inputs), record_text.source
    findings, scored = list(record_text.findings), None
    try:
        if record_text.layout:
            scored = scored_position(file, number, source.line, game, record_text.layout)
    except Illegal as refusal:
        findings.append(source.finding(refusal.code, 0, refusal.reason, len(source.text)))
    inputs.report(file, source, findings, [])
    if scored is None:
        record = Record(source)
        record.findings = findings
        yield LeftOut(file, Checked(record, inputs.defaults))
    elif not record_text.is_oriented and (turned := next((each.turned for each in scored.doubts if each.turned), None)):
        yield scored._replace(winners=(), turned=turned)
    else:
        yield scored


def scored_position(
    file: str, number: int, line: int, game: AnyGame, layout: Layout, nodes: int | None = None
) -> Scored:
    """Raises Illegal."""
    assert isinstance(game, Positions)
    state = game.set_up(layout, to_play=False)
    outcome = game.outcome(state)
    winners = outcome.winners if outcome else ()
    doubts = game.doubts(state, nodes) if isinstance(game, Examinable) else ()
    scored = Scored(file, number, line, game, state, bool(outcome), winners, game.scores(state), doubts=doubts)
    return scored._replace(winners=()) if scored.is_impossible else scored
