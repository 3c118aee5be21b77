"""A player for any game, as a function: kifu tournament -p greedy -p mine=py:samples/player.py:choose"""

import random

import kifu


def choose(game: kifu.Game) -> str:
    """Tries up to 20 actions, and returns the one that puts this seat furthest ahead."""
    seat, legal = game.state["seat"] - 1, game.legal()
    if game.state.get("auction"):
        legal = legal[:3]  # The other actions are bids that cost too much.

    def lead_after(action: str) -> float:
        game.play(action)
        scores = game.state["scores"] or [0] * (seat + 1)
        game.undo()
        return scores[seat] - sum(scores) / len(scores)

    return max(random.sample(legal, min(len(legal), 20)), key=lead_after)
