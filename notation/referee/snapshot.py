"""A state as JSON, the same for `replay`, for bots and for the Python interface."""

from typing import Any

from kifu.core.game import AnyGame, Json
from kifu.notation.syntax.results import spell_result


def snapshot(game: AnyGame, state: Any) -> dict[str, Json]:
    turn, outcome, scores = game.turn(state), game.outcome(state), game.scores(state)
    return {
        "seat": None if turn.seat is None else turn.seat + 1,
        "mover": None if turn.seat is None else turn.mover + 1,
        "round": turn.round,
        "awaits": turn.awaits,
        "finished": outcome is not None,
        "result": spell_result(outcome.winners if outcome else (), game.seats),
        "scores": None if scores is None else list(scores),
        **game.view(state),
    }
