"""A state as JSON, the same for `replay`, for bots and for the Python interface.
The engine's view of a position as plain values, the same for `analyse --json` and the Python interface.
"""

from collections.abc import Sequence
from typing import Any

from kifu.core.engine.analysis import PositionAnalysis
from kifu.core.engine.searcher import SearchResult
from kifu.core.game import AnyGame, Json
from kifu.notation.syntax.results import format_result


def state_as_json(game: AnyGame, state: Any) -> dict[str, Json]:
    turn, outcome, scores = game.turn(state), game.outcome(state), game.scores(state)
    return {
        "seat": None if turn.seat is None else turn.seat + 1,
        "mover": None if turn.seat is None else turn.mover + 1,
        "round": turn.round,
        "awaits": turn.awaits,
        "finished": outcome is not None,
        "result": format_result(outcome.winners if outcome else (), game.seats),
        "scores": None if scores is None else list(scores),
        **game.view(state),
    }


def analysis_as_json(appraisal: PositionAnalysis) -> dict[str, Any]:
    rolls = [{"action": str(roll), "odds": odds, "shares": _shares(shares)} for roll, odds, shares in appraisal.rolls]
    return {**_value(appraisal), "lines": [_line(found) for found in appraisal.lines], "rolls": rolls}


def _line(found: SearchResult) -> dict[str, Any]:
    return {"action": str(found.line[0]), **_value(found), "line": [str(action) for action in found.line]}


def _value(found: SearchResult | PositionAnalysis) -> dict[str, Any]:
    margin = None if found.margin is None else round(found.margin, 2) + 0
    return {"margin": margin, "shares": _shares(found.shares), "exact": found.exact}


def _shares(shares: Sequence[float]) -> list[float]:
    return [round(share, 4) for share in shares]
