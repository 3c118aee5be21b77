"""Scores the last position of a record, or a board that came without its moves. Nothing here reads or prints."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from kifu.core.abilities import UNREACHABLE, Layout, PositionSetup, PositionWarning, Reachability, ScoreBreakdown
from kifu.core.game import AnyGame, leaders
from kifu.core.games.registry import make_game
from kifu.core.messages import Text
from kifu.notation.syntax.results import ClaimedResult
from kifu.notation.validate.game import ValidatedGame

INTERACTIVE_NODES = 5_000  # The search for doubts then takes a second at most, which suits a single typed board.


class ScoredPosition(NamedTuple):
    """A position with its scores, its winners and the doubts about it."""

    game: AnyGame
    state: Any
    finished: bool
    winners: tuple[int, ...]
    scores: tuple[float, ...] | None
    reason: Text | None = None  # why the game ended
    doubts: tuple[PositionWarning, ...] = ()
    # The board looks turned, and nobody has said which way round it is meant. It then has no winners.
    is_ambiguous: bool = False
    # Only a record has the fields below.
    players: Sequence[str | None] = ()
    tags: Mapping[str, str] = {}
    forfeits: tuple[int, ...] = ()
    is_result_only: bool = False

    @property
    def claim(self) -> ClaimedResult:
        return ClaimedResult(self.winners, self.forfeits)

    @property
    def result(self) -> str:
        return self.claim.format(self.game.seats)

    @property
    def is_impossible(self) -> bool:
        """True for a final board that no legal game leads to. It was miscopied or misplayed, so it has no winners."""
        return self.finished and any(doubt.code == UNREACHABLE for doubt in self.doubts)

    @property
    def turned_layout(self) -> Layout | None:
        """The board the other way round, if it looks turned."""
        return next((doubt.turned for doubt in self.doubts if doubt.turned), None)

    @property
    def turned_scores(self) -> tuple[float, ...] | None:
        """The scores of `turned_layout`, if there is one."""
        if (layout := self.turned_layout) and isinstance(self.game, PositionSetup):
            return self.game.scores(self.game.set_up(layout, to_play=False))
        return None


def score_board(game: AnyGame, layout: Layout, *, is_oriented: bool = True, nodes: int | None = None) -> ScoredPosition:
    """Scores a board of a game that is a PositionSetup. Raises Illegal if the layout is no position of that game.

    `is_oriented` says that the way round is certain, as in a FEN. `nodes` limits the search for doubts.
    """
    assert isinstance(game, PositionSetup)
    state = game.set_up(layout, to_play=False)
    outcome = game.outcome(state)
    doubts = tuple(game.doubts(state, nodes)) if isinstance(game, Reachability) else ()
    is_ambiguous = not is_oriented and any(doubt.turned for doubt in doubts)
    scored = ScoredPosition(game, state, bool(outcome), (), game.scores(state), None, doubts, is_ambiguous)
    if outcome and not (is_ambiguous or scored.is_impossible):
        return scored._replace(winners=outcome.winners, reason=outcome.reason)
    return scored


def score_record(validated: ValidatedGame) -> ScoredPosition:
    """Scores the last position of a valid record."""
    assert validated.game is not None
    return ScoredPosition(
        validated.game,
        validated.state,
        validated.finished,
        validated.winners,
        validated.scores,
        reason=validated.outcome.reason if validated.outcome else validated.early_end,
        players=validated.header.players,
        tags=validated.header.values,
        forfeits=validated.forfeits,
        is_result_only=validated.reported,
    )


def applicable_changes(scored: ScoredPosition, changes: Mapping[str, str]) -> dict[str, str]:
    """Returns those of the changed options under which this position can be scored again."""
    if scored.is_result_only or not isinstance(scored.game, ScoreBreakdown):
        return {}
    names = {option.name for option in scored.game.schema}
    return {name: value for name, value in changes.items() if name in names}


def rescore(scored: ScoredPosition, changes: Mapping[str, str]) -> ScoredPosition:
    """Scores the position under changed options. A result that did not come from the score stays as it is."""
    if not (changes := applicable_changes(scored, changes)):
        return scored
    game = make_game(type(scored.game), {**scored.game.options, **changes}, scored.game.seats)
    scores, outcome = game.scores(scored.state) or (), game.outcome(scored.state)
    rescored = scored._replace(game=game, scores=scores)
    if not scored.finished or scored.is_ambiguous or scored.is_impossible:
        return rescored
    # In a variant the best score need not win. There is no outcome if the changed rules would let the game go on.
    return rescored._replace(winners=outcome.winners if outcome else leaders(scores))
