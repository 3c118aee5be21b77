"""What `score` scores: records, and positions that came without their games.
Doubts, in words.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import click

from kifu.cli import terminal
from kifu.cli.arguments.inputs import Inputs
from kifu.cli.arguments.options import require_game
from kifu.core.abilities import UNREACHABLE, Layout, PositionSetup, PositionWarning, Reachability, ScoreBreakdown
from kifu.core.game import AnyGame, Illegal
from kifu.core.games.registry import make_game
from kifu.core.messages import printable
from kifu.notation.findings import Source
from kifu.notation.record import Record
from kifu.notation.split.positions import PositionText, fen_text
from kifu.notation.syntax.normalization import normalize_symbols
from kifu.notation.syntax.positions import write_fen
from kifu.notation.syntax.results import ClaimedResult, format_scores
from kifu.notation.validate.game import ValidatedGame, validate_record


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
    doubts: Sequence[PositionWarning] = ()
    turned: Layout | None = None  # the other way round, if nobody has said which is meant; then there are no winners

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def is_impossible(self) -> bool:
        """A final board that no legal game leads to was miscopied or misplayed, so it has no winner."""
        return self.finished and any(doubt.code == UNREACHABLE for doubt in self.doubts)

    @property
    def claim(self) -> ClaimedResult:
        return ClaimedResult(self.winners, self.forfeits)

    @property
    def result(self) -> str:
        return self.claim.spelt(self.game.seats)

    def under(self, changes: Mapping[str, str]) -> "Scored":
        """The same position, scored by other rules. A result that did not come from the score stands."""
        own = {name: value for name, value in changes.items() if any(name == each.name for each in self.game.schema)}
        if not own or self.reported or not isinstance(self.game, ScoreBreakdown):
            return self
        game = make_game(type(self.game), {**self.game.options, **own}, self.game.seats)
        scores = game.scores(self.state) or ()
        best = tuple(seat for seat, score in enumerate(scores) if score == max(scores))
        is_decided_by_score = self.finished and not (self.turned or self.is_impossible)
        return self._replace(game=game, scores=scores, winners=best if is_decided_by_score else self.winners)


class LeftOut(NamedTuple):
    """An invalid record or position. Its errors have been reported."""

    file: str
    checked: ValidatedGame


def scores_of(game: AnyGame, layout: Layout) -> tuple[float, ...]:
    assert isinstance(game, PositionSetup)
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
    return _position(inputs, "--fen", 1, fen_text(Source(fen, normalize_symbols(fen))))


def position_game(inputs: Inputs) -> AnyGame:
    game = require_game(inputs.defaults)
    if not isinstance(game, PositionSetup):
        raise click.UsageError(f"{game.name} is read from records only, not from positions")
    return game


def _position(inputs: Inputs, file: str, number: int, record_text: PositionText) -> Iterator[Scored | LeftOut]:
    game, source = position_game(inputs), record_text.source
    findings, scored = list(record_text.findings), None
    try:
        if record_text.layout:
            scored = scored_position(file, number, source.line, game, record_text.layout)
    except Illegal as refusal:
        findings.append(source.finding(refusal.code, 0, str(refusal.reason), len(source.text)))
    inputs.report(file, source, findings, [])
    if scored is None:
        record = Record(source, findings=tuple(findings))
        yield LeftOut(file, validate_record(record, inputs.defaults))
    elif not record_text.is_oriented and (turned := next((each.turned for each in scored.doubts if each.turned), None)):
        yield scored._replace(winners=(), turned=turned)
    else:
        yield scored


def scored_position(
    file: str, number: int, line: int, game: AnyGame, layout: Layout, nodes: int | None = None
) -> Scored:
    """Raises Illegal."""
    assert isinstance(game, PositionSetup)
    state = game.set_up(layout, to_play=False)
    outcome = game.outcome(state)
    winners = outcome.winners if outcome else ()
    doubts = game.doubts(state, nodes) if isinstance(game, Reachability) else ()
    scored = Scored(file, number, line, game, state, bool(outcome), winners, game.scores(state), doubts=doubts)
    return scored._replace(winners=()) if scored.is_impossible else scored


def message_of(doubt: PositionWarning, game: AnyGame) -> str:
    """With the other score, by the rules of `game`, where there is one."""
    if not doubt.turned:
        return str(doubt.message)
    return f"{doubt.message}, and the score is {format_scores(scores_of(game, doubt.turned))}"


def both_scores(scored: Scored) -> str:
    """The verdict on a diagram whose orientation is unknown."""
    assert scored.turned
    as_typed, turned = format_scores(scored.scores or ()), format_scores(scores_of(scored.game, scored.turned))
    return f"No result: the score is {as_typed} as typed, but {turned} if the board is turned"


def impossible_verdict(scored: Scored) -> str:
    return f"No result: the score is {format_scores(scored.scores or ())}, but no legal game leads to this board"


def impossible_error(scored: Scored) -> str:
    return (
        f"{scored.place}: no legal game leads to this board, so it has no winner. "
        "Compare it with the real board, and give any house rules with --set."
    )


def orientation_error(scored: Scored) -> str:
    assert scored.turned
    return (
        f"{scored.place}: this diagram has no rank numbers and looks turned. {both_scores(scored)}. "
        "If its bottom left square is dark on the real board, number its rows from 8 at the top to 1 at the bottom. "
        f"If that square is light, use this FEN: kifu score --fen {write_fen(scored.turned)}"
    )


def doubt_line(doubt: PositionWarning, game: AnyGame) -> str:
    return printable(f"doubt[{doubt.code}]: {message_of(doubt, game)}") + "\n"


def tell_doubts(scored: Scored, doubts: Iterable[PositionWarning]) -> None:
    """For when standard output has no place for them."""
    for doubt in doubts:
        terminal.write_err(f"{printable(scored.place)}: {doubt_line(doubt, scored.game)}")
