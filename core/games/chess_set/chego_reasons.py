"""Why an action in CheGo was a fault: the reply that it allows, or the points that it leaves."""

from collections.abc import Sequence

from kifu.core.actions import Action
from kifu.core.game import Game, after, lead
from kifu.core.games.chess_set.base import SIDES, Position
from kifu.core.wording import counted


def why_worse(game: Game[Position], state: Position, played: Sequence[Action], better: Sequence[Action]) -> str | None:
    def gain(before: Position, action: Action) -> int:
        return int(lead(game, game.play(before, action), before.side) - lead(game, before, before.side))

    own, missed = gain(state, played[0]), gain(state, better[0])
    if len(played) > 1 and len(better) > 1:
        allowed, anyway = (gain(after(game, state, line[:1]), line[1]) for line in (played, better))
        if allowed - anyway > max(0, missed - own):
            swing = f"which swings the score by {counted(allowed, 'point')}"
            return f"lets {SIDES[1 - state.side]} answer {played[1]}, {swing}" if allowed > 0 else None
    if missed > max(0, own):
        return f"swings the score by {counted(own, 'point')}, where {better[0]} swings it by {missed}"
    return None
