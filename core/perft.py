"""Counting action sequences, to compare one implementation of the rules with another."""

from kifu.core.game import Game, S


def perft(game: Game[S], state: S, depth: int) -> int:
    """The number of legal sequences of exactly `depth` actions."""
    if depth == 0:
        return 1
    total, pending = 0, [(state, depth)]
    while pending:
        state, depth = pending.pop()
        legal = game.legal(state)
        if depth == 1:
            total += len(legal)
        else:
            pending.extend((game.play(state, action), depth - 1) for action in legal)
    return total
