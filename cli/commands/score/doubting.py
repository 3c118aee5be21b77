"""Doubts, in words."""

from collections.abc import Iterable

from kifu.cli.commands.score.scoring import Scored, scores_of
from kifu.cli.console import terminal
from kifu.core.examining import Doubt
from kifu.core.game import AnyGame
from kifu.core.wording import safe
from kifu.notation.syntax.positions import write_fen
from kifu.notation.syntax.results import spell_scores


def message_of(doubt: Doubt, game: AnyGame) -> str:
    """With the other score, by the rules of `game`, where there is one."""
    if not doubt.turned:
        return doubt.message
    return f"{doubt.message}, and the score is {spell_scores(scores_of(game, doubt.turned))}"


def both_scores(scored: Scored) -> str:
    """The verdict on a diagram whose orientation is unknown."""
    assert scored.turned
    as_typed, turned = spell_scores(scored.scores or ()), spell_scores(scores_of(scored.game, scored.turned))
    return f"No result: the score is {as_typed} as typed, but {turned} if the board is turned"


def impossible_verdict(scored: Scored) -> str:
    return f"No result: the score is {spell_scores(scored.scores or ())}, but no legal game leads to this board"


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


def doubt_line(doubt: Doubt, game: AnyGame) -> str:
    return safe(f"doubt[{doubt.code}]: {message_of(doubt, game)}") + "\n"


def tell_doubts(scored: Scored, doubts: Iterable[Doubt]) -> None:
    """For when standard output has no place for them."""
    for doubt in doubts:
        terminal.tell(f"{safe(scored.place)}: {doubt_line(doubt, scored.game)}")
