"""Puts the engine's review of a game into words, and writes it into the record as comments."""

from collections.abc import Sequence
from copy import copy

from kifu.cli.render.text.captions import format_chance, seat_labels
from kifu.cli.session.seating import PERSON, player_named
from kifu.core.abilities import format_line
from kifu.core.engine.review import (
    Comparison,
    DecisionReview,
    Performance,
    RollReview,
    first_proven_index,
    leading_seats,
    review_game_actions,
)
from kifu.core.engine.searcher import SearchResult
from kifu.core.engine.turning_points import TurningPoint, find_turning_points
from kifu.core.engine.win_probability import Scale
from kifu.core.messages import N_, ListOf, Message, Plural, Text, _, render, sentences
from kifu.notation.record import Line, Move, Record
from kifu.notation.validate.moves import round_number
from kifu.notation.write import annotations
from kifu.notation.write.canonical import line_of
from kifu.notation.write.editor import GameEditor

_JUDGEMENTS = {"??": N_("This is a blunder."), "?": N_("This is a mistake."), "?!": N_("This is an inaccuracy.")}
_GLYPH_COUNTS = {
    "??": Plural("{count} blunder", "{count} blunders"),
    "?": Plural("{count} mistake", "{count} mistakes"),
    "?!": Plural("{count} inaccuracy", "{count} inaccuracies"),
}
_SCALES = {
    Scale.HUMAN: N_("Winning chances are those between fallible players."),
    Scale.ENGINE: N_("Winning chances are those between engines."),
}
# The keys are the mover's proven results before and after a decision.
_LOSS, _DRAW, _WIN = range(3)
_RESULT_CHANGES = {
    (_WIN, _DRAW): N_("With best play, a win has become a draw."),
    (_WIN, _LOSS): N_("With best play, a win has become a loss."),
    (_DRAW, _LOSS): N_("With best play, a draw has become a loss."),
}
_NOTABLE_LUCK = 0.05  # in winning chance
_NOTABLE_POINTS = 2  # a smaller loss is mentioned only if it is proven
_MAX_LINE_LENGTH, _REASON_LENGTH = 8, 4  # actions, in a variation and in a sentence


class Commentary:
    """The review of one game, and the comments on it. Its texts are made when they are asked for, in that language."""

    def __init__(self, editor: GameEditor, comparisons: Sequence[Comparison], scale: Scale) -> None:
        """There is one comparison for each of the editor's actions."""
        game, states = editor.game, editor.states
        self.editor, self._scale = editor, scale
        self.reviews = reviews = review_game_actions(game, states, editor.actions, comparisons)
        # People learn from their own decisions, so the built-in players' count only if no person plays.
        people = [seat for seat, name in enumerate(editor.players) if player_named(name) == PERSON]
        self.turning_points = find_turning_points(game, states, reviews, comparisons, people or range(game.seats))
        self._forced_index = first_proven_index(reviews)
        if self._forced_index == len(reviews) - 1 and game.outcome(states[-1]):
            self._forced_index = None  # nobody needs to be told that a finished game is decided

    @property
    def _labels(self) -> list[str]:
        return seat_labels(self.editor.game, self.editor.players)

    def annotated_record(self) -> Record:
        """Returns the record with these comments in place of the engine's earlier ones. The author's are kept."""
        editor = copy(self.editor)
        main = annotations.without_engine_notes(editor.record.main)
        editor.set_main_line(self._annotate_line(main) if self.reviews else main)
        return editor.canonical_record()

    def describe_turning_point(self, point: TurningPoint) -> str:
        """Names the decision, and says why it is worse and what is better."""
        move = f"{self.format_move(point.index_in_game)}{point.review.glyph}"
        heading = _("Turning point: {move} by {player}.", move=move, player=self._labels[point.review.seat])
        return render(sentences(heading, self._explain(point.review, self.reason(point))))

    def reason(self, point: TurningPoint) -> str:
        """Returns the game's explanation of a turning point, or else the two lines that the engine expects."""
        if point.review.explanation:
            return render(point.review.explanation, self.editor.players)
        line, better_line = (format_line(line[:_REASON_LENGTH]) for line in (point.played_line, point.better_line))
        return _("It leads to {line}, which is worse than {better_line}.", line=line, better_line=better_line)

    def describe_forced_end(self) -> list[str]:
        """Returns a line on when the result became forced, if it did before the end."""
        if (forced := self._forced_index) is None:
            return []
        heading = _("The result was forced from {move} at the latest.", move=self.format_move(forced))
        return [render(sentences(heading, describe_forced_result(self.reviews[forced].after, self._labels)))]

    def describe_players(self) -> list[str]:
        """Returns a line on each player's accuracy."""
        return [
            format_performance(label, Performance().add(self.reviews, seat)) for seat, label in enumerate(self._labels)
        ]

    def describe_action(self, index: int) -> str:
        """Returns the comment on one action, which is empty if there is nothing to say."""
        review = self.reviews[index]
        if isinstance(review, RollReview):
            return _describe_luck(review)
        if review.glyph:
            reason = review.explanation and render(review.explanation, self.editor.players)
            text: Text = sentences(_(_JUDGEMENTS[review.glyph]), self._explain(review, reason))
        else:
            text = _describe_small_loss(review)
        if index == self._forced_index:
            text = sentences(
                text, _("From here the result is forced."), describe_forced_result(review.after, self._labels)
            )
        return render(text)

    def format_move(self, index: int) -> str:
        editor = self.editor
        return f"{round_number(editor.game.turn(editor.states[index]))} {editor.actions[index]}"

    def _annotate_line(self, main: Line) -> Line:
        turning_points = [
            annotations.summary_comment(self.describe_turning_point(point), point.index_in_game + 1)
            for point in self.turning_points
        ]
        summary = map(annotations.summary_comment, [*self.describe_forced_end(), *self.describe_players()])
        start = annotations.evaluation_comment("start", self.reviews[0].before, _(_SCALES[self._scale]))
        moves = tuple(self._annotate_move(index, move) for index, move in enumerate(main.moves))
        return main._replace(moves=moves, comments=(*turning_points, *main.comments, *summary, start))

    def _annotate_move(self, index: int, move: Move) -> Move:
        review, text = self.reviews[index], self.describe_action(index)
        if isinstance(review, RollReview):
            return move.with_comments(annotations.evaluation_comment("luck", review.after, text))
        better = line_of(review.before.line[:_MAX_LINE_LENGTH]) if review.glyph else None
        return annotations.with_evaluation(move, review.after, review.glyph, text, better)

    def _explain(self, review: DecisionReview, reason: Text | None) -> Text:
        """Says what a marked decision cost, why it is worse, and what is better."""
        values, cost, change = (review.before, review.after), None, None
        is_exact = review.before.exact and review.after.exact
        if points := round(review.points or 0, 1):
            exact = Plural("It costs {count:g} point.", "It costs {count:g} points.")
            estimated = Plural("It costs about {count:g} point.", "It costs about {count:g} points.")
            cost = Message(exact if is_exact else estimated, count=points)
        if is_exact:
            change = _RESULT_CHANGES.get((_result(review.seat, review.before), _result(review.seat, review.after)))
        before, after = (format_chance(value.shares[review.seat], value.exact) for value in values)
        return sentences(
            cost,
            reason,
            change and _(change),
            _("The winning chance falls from {before} to {after}.", before=before, after=after),
            _("{action} was better.", action=review.best),
        )


def describe_forced_result(value: SearchResult, labels: Sequence[str]) -> str:
    """Says how the game ends with best play. The value must be exact."""
    winners = [labels[seat] for seat in leading_seats(value)]
    if len(winners) == len(labels):
        return _("It is a draw with best play.")
    if len(winners) > 1:
        return _("{players} share the win with best play.", players=ListOf(winners))
    if value.margin:
        return _("{player} wins by {margin:g} with best play.", player=winners[0], margin=abs(value.margin))
    return _("{player} wins with best play.", player=winners[0])


def _result(seat: int, value: SearchResult) -> int:
    winners = leading_seats(value)
    if seat not in winners:
        return _LOSS
    return _WIN if len(winners) == 1 else _DRAW


def _describe_small_loss(review: DecisionReview) -> Text:
    """Mentions lost points where there is no glyph, as when the game is so nearly decided that the chances stay."""
    if not review.points or not (review.before.exact or review.points >= _NOTABLE_POINTS):
        return ""
    if review.before.exact and review.after.exact:
        text = Plural("{action} was {count:g} point better.", "{action} was {count:g} points better.")
    else:
        text = Plural("{action} was about {count:g} point better.", "{action} was about {count:g} points better.")
    return Message(text, count=round(review.points, 1), action=review.best)


def _describe_luck(review: RollReview) -> str:
    gain = review.gains[review.seat]
    if gain >= _NOTABLE_LUCK:
        return _("This lucky roll adds {points:.0f} points of winning chance.", points=100 * gain)
    if gain <= -_NOTABLE_LUCK:
        return _("This unlucky roll costs {points:.0f} points of winning chance.", points=-100 * gain)
    return ""


def format_performance(player: str, performance: Performance) -> str:
    """Returns a player's accuracy and numbers of errors, and the luck in a game with dice."""
    if performance.accuracy is None:
        return _("{player} had no choices to judge.", player=player)
    counts = [Message(_GLYPH_COUNTS[glyph], count=count) for glyph, count in performance.glyph_counts.items() if count]
    if counts:
        text = N_("{player}: accuracy {accuracy:.0f}%, with {errors}.")
    else:
        text = N_("{player}: accuracy {accuracy:.0f}%, with no errors.")
    accuracy = _(text, player=player, accuracy=performance.accuracy, errors=ListOf(counts))
    if performance.luck is None:
        return accuracy
    luck = _(
        "In points of winning chance, the dice gave {luck:+.0f} and choices cost {cost:.0f}.",
        luck=100 * performance.luck,
        cost=100 * performance.total_drop,
    )
    return render(sentences(accuracy, luck))
