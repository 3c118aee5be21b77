"""Doubts, in words."""

from collections.abc import Iterable

from kifu.cli.commands.score.scoring import Scored
from kifu.cli.console import terminal
from kifu.core.abilities import Positions
from kifu.core.examining import Doubt
from kifu.core.game import AnyGame
from kifu.core.wording import safe
from kifu.notation.syntax.results import spell_scores


def message_of(doubt: Doubt, game: AnyGame) -> str:
    """With the other score, by the rules of `game`, where there is one."""
    if not (doubt.turned and isinstance(game, Positions)):
        return doubt.message
    scores = game.scores(game.set_up(doubt.turned, to_play=False))
    return f"{doubt.message}, and the score is {spell_scores(scores or ())}"


def doubt_line(doubt: Doubt, game: AnyGame) -> str:
    return safe(f"doubt[{doubt.code}]: {message_of(doubt, game)}") + "\n"


def tell_doubts(scored: Scored, doubts: Iterable[Doubt]) -> None:
    """For when standard output has no place for them."""
    for doubt in doubts:
        terminal.tell(f"{safe(scored.place)}: {doubt_line(doubt, scored.game)}")
