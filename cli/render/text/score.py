"""The text of a scored position: the board, the sums, the verdict and the doubts."""

from kifu.cli.render.text import captions
from kifu.cli.render.text.board import draw_board
from kifu.cli.render.text.style import Styler
from kifu.core.abilities import PositionWarning
from kifu.core.messages import _, printable, render, sentences
from kifu.notation.scoring import ScoredPosition
from kifu.notation.syntax.results import format_scores


def format_scored_position(place: str, scored: ScoredPosition, original: ScoredPosition, style: Styler) -> str:
    """Returns the whole report. `original` has the position's own rules, and is `scored` unless they were changed."""
    game, verdict = scored.game, format_score_verdict(scored)
    text = style(captions.format_title(place, game, scored.players), bold=True) + "\n"
    if not scored.is_result_only:
        text += draw_board(game, scored.state, scored.players, style, territory=not scored.is_ambiguous)
        if scored.scores and not scored.is_ambiguous:
            labels = captions.seat_labels(game, scored.players)
            text += captions.format_score_sums(labels, game.board(scored.state).panels)
    text += style(verdict, bold=True) + "\n"
    if scored is not original:
        if (own_verdict := format_score_verdict(original)) == verdict:
            text += _("By its own rules, the result and the score are the same.") + "\n"
        else:
            # Translators: The verdict is one or more whole sentences.
            text += _("By its own rules: {verdict}", verdict=own_verdict) + "\n"
    return text + "".join(style(format_doubt(scored, doubt) + "\n", fg="yellow") for doubt in scored.doubts)


def format_score_verdict(scored: ScoredPosition) -> str:
    """Says who won and what the score is, or why there is no result."""
    score = format_scores(scored.scores or ())
    if scored.is_ambiguous:
        return _(
            "There is no result. The score is {score} as typed, but {turned_score} if the board is turned.",
            score=score,
            turned_score=format_scores(scored.turned_scores or ()),
        )
    if scored.is_impossible:
        return _("There is no result. The score is {score}, but no legal game leads to this board.", score=score)
    return captions.format_verdict(scored.game, scored.players, scored.claim, scored.scores, scored.reason)


def describe_doubt(scored: ScoredPosition, doubt: PositionWarning) -> str:
    """Returns the doubt's message. For a board that looks turned, it adds the other score."""
    if not doubt.turned:
        return render(doubt.message)
    score = format_scores(scored.turned_scores or ())
    return render(sentences(doubt.message, _("The score is then {score}.", score=score)))


def format_doubt(scored: ScoredPosition, doubt: PositionWarning) -> str:
    return printable(f"doubt[{doubt.code}]: {describe_doubt(scored, doubt)}")
