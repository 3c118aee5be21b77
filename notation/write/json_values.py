"""States and analyses as plain JSON values. The commands, the bot protocol and the Python interface share them."""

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


def analysis_as_json(analysis: PositionAnalysis) -> dict[str, Any]:
    rolls = [{"action": str(roll), "odds": odds, "shares": _shares(shares)} for roll, odds, shares in analysis.rolls]
    return {**_value(analysis), "lines": [_line(result) for result in analysis.lines], "rolls": rolls}


def _line(result: SearchResult) -> dict[str, Any]:
    return {"action": str(result.line[0]), **_value(result), "line": [str(action) for action in result.line]}


def _value(result: SearchResult | PositionAnalysis) -> dict[str, Any]:
    margin = None if result.margin is None else round(result.margin, 2) + 0
    return {"margin": margin, "shares": _shares(result.shares), "exact": result.exact}


def _shares(shares: Sequence[float]) -> list[float]:
    return [round(share, 4) for share in shares]
