"""Reviews a played game: finds its blunders, mistakes and inaccuracies, and measures the luck of its rolls.

Every position gets one value. The graph, the glyphs and the accuracy are all read from that one series, so they cannot
contradict each other. A decision's drop is the mover's win probability before it minus that after it, and is never
negative. The series is made in two steps.

1. `compare_with_best` compares each played action with the best one, searching both equally. Each action is independent
of the others, so this step runs in parallel.

2. `review` goes through the game from the end, so that a result proved late also corrects earlier values. If no better
action than the played one is known, a position has the value of the next one. Otherwise it has the value of the best
action, adjusted so that the glyph is no worse than step 1 found and most of a confirmed drop remains. A proof overrules
both adjustments.
"""

import math
from collections.abc import Generator, Iterable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from kifu.core.abilities import Dice, MistakeExplanations
from kifu.core.actions import Action
from kifu.core.engine.analysis import analyse_roll
from kifu.core.engine.pool import SearchPool
from kifu.core.engine.searcher import Budget, SearchResult, margin_for_seat, shares_from_margin
from kifu.core.engine.win_probability import Scale, convert_to_scale, engine_spread, fitted_name
from kifu.core.game import AnyGame, play_actions
from kifu.core.messages import Text

# The smallest drop in win probability for a blunder, a mistake and an inaccuracy.
GLYPH_THRESHOLDS = {"??": 0.15, "?": 0.10, "?!": 0.05}

# These are fractions of the budget for one decision.
_BEST_ACTION_BUDGET = 1 / 2  # for finding the best action
_PROOF_BUDGET = 4 / 3  # for doing that again if the search reached the end of the game without proving the result
_COMPARISON_BUDGET, _RECHECK_BUDGET = 1 / 6, 1 / 2  # for each of the two compared actions
_LINE_BUDGET = 0.02  # for each action that is added to a principal variation

_RECHECK_RANGE = 0.03, 0.2  # drops in this range are near a threshold
_AVERAGED_DEPTHS = 4  # a margin swings with who moves last in the search, so this many depths are averaged
_MIN_LINE_LENGTH = 4  # in actions
_DIGITS = 4  # shares are rounded before any drop is computed, so that the printed figures add up
_KEPT_FRACTION = 0.6  # this fraction of a confirmed drop remains, unless a proof contradicts it
_THRESHOLD_GAP = 0.006  # a capped drop stays this far below a threshold, so that rounding to per cent cannot reach it


class Comparison(NamedTuple):
    """The result of step 1 for one action."""

    before: SearchResult  # the value of the best action, or of the average roll
    after: SearchResult  # the value of the played action
    drop: float  # the mover's loss of win probability according to these two searches


def compare_with_best(
    game: AnyGame, steps: Iterable[tuple[Any, Action]], budget: Budget, scale: Scale, threads: int = 1
) -> Generator[Comparison, None, None]:
    """Yields a comparison for each step, which is a state and the action that was played in it."""
    with SearchPool(game, threads) as pool:
        yield from pool.map(lambda step: _compare_step(pool, *step, budget, scale), steps)


def _compare_step(pool: SearchPool, state: Any, action: Action, budget: Budget, scale: Scale) -> Comparison:
    """Compares a decision with the best action, or a roll with the average roll.

    One search finds the best action, and then each of the two actions gets a search of its own. These are repeated with
    three times the budget if the glyph is in doubt.
    """
    game = pool.game
    if game.turn(state).dice:
        return _compare_roll(game, state, action, scale)
    unrestricted = _search(pool, state, budget.scaled(_BEST_ACTION_BUDGET))
    if not unrestricted[-1].exact and game.outcome(play_actions(game, state, unrestricted[-1].line)):
        unrestricted = _search(pool, state, budget.scaled(_PROOF_BUDGET))
    comparison = _compare_actions(pool, state, action, unrestricted, budget.scaled(_COMPARISON_BUDGET), scale)
    if _needs_recheck(comparison):
        comparison = _compare_actions(pool, state, action, unrestricted, budget.scaled(_RECHECK_BUDGET), scale)
    if comparison.drop < min(GLYPH_THRESHOLDS.values()):
        return comparison
    line_budget = budget.scaled(_LINE_BUDGET)
    return comparison._replace(
        before=_extend_line(pool, state, comparison.before, line_budget),
        after=_extend_line(pool, state, comparison.after, line_budget),
    )


def _compare_roll(game: AnyGame, state: Any, roll: Action, scale: Scale) -> Comparison:
    analysis = analyse_roll(game, state, scale)
    rolled = next(outcome for outcome in analysis.rolls if outcome.roll == roll)
    before, after = (SearchResult((roll,), shares, None, False, 0, 0) for shares in (analysis.shares, rolled.shares))
    return Comparison(before, after, 0)


def _compare_actions(
    pool: SearchPool, state: Any, action: Action, unrestricted: Sequence[SearchResult], budget: Budget, scale: Scale
) -> Comparison:
    """Searches the played action and the unrestricted search's choice, and compares them at the same depth."""
    game = pool.game
    seat, solved = game.turn(state).seat or 0, unrestricted[-1].exact
    first_choice = unrestricted[-1].line[0]
    searches = {first_choice: unrestricted}
    if first_choice != action:
        if not solved:
            searches[first_choice] = _search(pool, state, budget, first_choice)
        searches[action] = _search(pool, state, budget, action)
    depth = min((search[-1].depth for search in searches.values() if not search[-1].exact), default=0)
    values = {candidate: _smooth_result(game, state, search, depth) for candidate, search in searches.items()}
    played = values[action]
    best = unrestricted[-1] if solved else max(values.values(), key=lambda value: _sort_key(value, seat))
    if _sort_key(played, seat) >= _sort_key(best, seat) and played.exact >= solved:
        best = played
    best = best._replace(exact=solved)  # one solved action does not solve the position
    comparable = [best, played]
    if best.exact != played.exact:  # a proven narrow lead would look far larger than an estimated one
        comparable = [_as_estimate(game, state, value, value.margin) for value in comparable]
    best_share, played_share = (convert_to_scale(game, state, value, scale).shares[seat] for value in comparable)
    drop = best_share - played_share
    return Comparison(convert_to_scale(game, state, best, scale), convert_to_scale(game, state, played, scale), drop)


def _search(pool: SearchPool, state: Any, budget: Budget, only: Action | None = None) -> list[SearchResult]:
    """Runs a search and returns the last result of each depth. The final result comes last."""
    by_depth: dict[int, SearchResult] = {}
    for result in pool.search(state, budget, only):
        by_depth.pop(result.depth, None)
        by_depth[result.depth] = result
    return list(by_depth.values())


def _smooth_result(game: AnyGame, state: Any, search: Sequence[SearchResult], depth: int) -> SearchResult:
    """Returns a search's result at a depth, with the margin averaged over the last few depths unless it is proven."""
    if search[-1].exact:
        return search[-1]
    results = [result for result in search if result.depth <= depth] or search[:1]
    if results[-1].margin is None:
        return results[-1]
    return _as_estimate(game, state, results[-1], fmean(result.margin or 0 for result in results[-_AVERAGED_DEPTHS:]))


def _as_estimate(game: AnyGame, state: Any, result: SearchResult, margin: float | None) -> SearchResult:
    """Returns the result with this margin, and with the win probabilities that it has as an estimate."""
    if margin is None:
        return result
    return result._replace(
        margin=margin, shares=shares_from_margin(margin, engine_spread(fitted_name(game), game.turn(state).round))
    )


def _sort_key(result: SearchResult, seat: int) -> tuple[float, float]:
    return result.shares[seat], margin_for_seat(result, seat)


def _needs_recheck(comparison: Comparison) -> bool:
    """Returns whether the glyph is in doubt: the drop is near a threshold, or only one of the values is proven."""
    if comparison.before.exact or comparison.after.exact:
        return comparison.before.exact != comparison.after.exact
    return _RECHECK_RANGE[0] <= comparison.drop <= _RECHECK_RANGE[1]


def _extend_line(pool: SearchPool, state: Any, result: SearchResult, budget: Budget) -> SearchResult:
    """Extends a principal variation to a useful length and to the end of a turn. It stops at a roll."""
    game = pool.game
    line, end = list(result.line), play_actions(game, state, result.line)
    turn = game.turn(end)
    while turn.seat is not None and not turn.dice and (len(line) < _MIN_LINE_LENGTH or not turn.opens):
        line.append(_search(pool, end, budget)[-1].line[0])
        end = game.play(end, line[-1])
        turn = game.turn(end)
    return result._replace(line=tuple(line))


class DecisionReview(NamedTuple):
    """The review of one action that a player chose."""

    seat: int
    before: SearchResult  # its principal variation starts with the best action
    after: SearchResult
    forced: bool  # whether it was the only legal action
    explanation: Text | None = None  # the game's explanation of a marked decision

    @property
    def best(self) -> Action:
        return self.before.line[0]

    @property
    def drop(self) -> float:
        """The win probability that the mover lost."""
        return round(self.before.shares[self.seat] - self.after.shares[self.seat], _DIGITS)

    @property
    def points(self) -> float | None:
        """The points that the mover lost, like centipawn loss in chess. It is None in a game without a margin."""
        if self.before.margin is None or self.after.margin is None:
            return None
        return max(0, round(margin_for_seat(self.before, self.seat) - margin_for_seat(self.after, self.seat), 2))

    @property
    def glyph(self) -> str | None:
        return next((glyph for glyph, threshold in GLYPH_THRESHOLDS.items() if self.drop >= threshold), None)


class RollReview(NamedTuple):
    """The review of one roll."""

    seat: int
    before: SearchResult
    after: SearchResult

    @property
    def gains(self) -> tuple[float, ...]:
        """Each seat's win probability after this roll minus that before it."""
        return tuple(
            round(after - before, _DIGITS) for before, after in zip(self.before.shares, self.after.shares, strict=True)
        )


def review_game_actions(
    game: AnyGame, states: Sequence[Any], actions: Sequence[Action], comparisons: Sequence[Comparison]
) -> list[DecisionReview | RollReview]:
    """Returns a note for each action. Each note's `after` is the next one's `before`.

    `states` has one more item than `actions`, because it includes the last position.
    """
    if not actions:
        return []
    if isinstance(game, Dice):
        comparisons = [
            Comparison(_only_wins_exact(old.before), _only_wins_exact(old.after), old.drop) for old in comparisons
        ]
    notes: list[DecisionReview | RollReview] = []
    after = _round_result(_final_value(game, states[-1], comparisons[-1].after))
    for index in reversed(range(len(actions))):
        state, action, comparison = states[index], actions[index], comparisons[index]
        turn = game.turn(state)
        seat, previous = turn.seat or 0, comparisons[index - 1].after if index else None
        if turn.dice:
            # The search of the previous decision is deeper than the static evaluation of the rolls.
            follows_decision = previous is not None and not game.turn(states[index - 1]).dice
            before = previous if previous and follows_decision else comparison.before
            notes.append(RollReview(seat, _round_result(before), after))
        else:
            if previous and previous.exact and len(previous.line) > 1 and not comparison.before.exact:
                # The previous decision's proof covers this position too.
                comparison = comparison._replace(before=previous._replace(line=previous.line[1:]))
            notes.append(_review_decision(game, state, action, comparison, after))
        after = notes[-1].before
    return notes[::-1]


def _only_wins_exact(value: SearchResult) -> SearchResult:
    """In a review, `exact` means that the result is forced. Exact odds in a game with dice do not force it."""
    return value._replace(exact=value.exact and max(value.shares) == 1)


def _final_value(game: AnyGame, state: Any, result: SearchResult) -> SearchResult:
    """Returns the value of the last position: the real result if the game is over, and otherwise the search's."""
    outcome = game.outcome(state)
    if outcome is None:
        return result
    scores = game.scores(state)
    margin = scores[0] - scores[1] if scores and result.margin is not None else None
    return result._replace(shares=outcome.shares(game.seats), margin=margin)


def _review_decision(
    game: AnyGame, state: Any, action: Action, comparison: Comparison, after: SearchResult
) -> DecisionReview:
    """Reviews a decision, given the final value of the position after it."""
    seat = game.turn(state).seat or 0
    comparison = comparison._replace(before=_raise_best_value(comparison, after, seat))
    best = comparison.before
    forced = len(game.legal(state)) == 1
    if best.line[0] == action or not _is_better(best, after, seat):
        # No better action is known, so this position has the value of the next one.
        won = after.margin is None and after.shares[seat] == 1
        exact = after.exact and (best.exact or forced or won)
        return DecisionReview(seat, after._replace(line=(action,), exact=exact), after, forced)
    decision = DecisionReview(
        seat, _round_result(_reconcile_margin(_cap_best_value(comparison, after, seat))), after, forced
    )
    if decision.glyph and isinstance(game, MistakeExplanations):
        return decision._replace(explanation=game.why_worse(state, comparison.after.line, best.line))
    return decision


def _raise_best_value(comparison: Comparison, after: SearchResult, seat: int) -> SearchResult:
    """Returns the best action's value, raised so that most of a confirmed drop remains.

    If the played action turned out better than its search said, the best action was probably underrated too.
    """
    best, played = comparison.before, comparison.after
    if best.exact or played.exact or after.exact or comparison.drop < GLYPH_THRESHOLDS["?!"]:
        return best
    shares = tuple(
        share + _KEPT_FRACTION * (best_share - played_share)
        for share, best_share, played_share in zip(after.shares, best.shares, played.shares, strict=True)
    )
    if shares[seat] <= best.shares[seat] or min(shares) <= 0:
        return best
    if after.margin is None or best.margin is None or played.margin is None:
        return best._replace(shares=shares)
    return best._replace(shares=shares, margin=after.margin + _KEPT_FRACTION * (best.margin - played.margin))


def _is_better(best: SearchResult, after: SearchResult, seat: int) -> bool:
    if best.margin is None or after.margin is None or _changes_result(best, after):
        return best.shares[seat] > after.shares[seat]
    return margin_for_seat(best, seat) > margin_for_seat(after, seat)


def _changes_result(best: SearchResult, after: SearchResult) -> bool:
    """Returns whether the best action has a proven result that the played action no longer has."""
    return best.exact and leading_seats(best) != leading_seats(after)


def _cap_best_value(comparison: Comparison, after: SearchResult, seat: int) -> SearchResult:
    """Returns the best action's value, lowered if it would give a worse glyph than the comparison found.

    The two values come from different searches, and a lead counts for more as the end nears. The mover is not to blame
    for either effect. A proven change of the result is never reduced.
    """
    best = comparison.before
    gap = best.shares[seat] - after.shares[seat]
    if gap <= 0:
        return best._replace(shares=after.shares)
    max_gap = min(
        (threshold - _THRESHOLD_GAP for threshold in GLYPH_THRESHOLDS.values() if threshold > comparison.drop),
        default=1,
    )
    if gap <= max_gap or _changes_result(best, after):
        return best

    def interpolate(low: float, high: float) -> float:
        return low + (high - low) * max_gap / gap

    shares = tuple(map(interpolate, after.shares, best.shares))
    if best.exact or best.margin is None or after.margin is None:
        return best._replace(shares=shares)
    return best._replace(shares=shares, margin=interpolate(after.margin, best.margin))


def _reconcile_margin(value: SearchResult) -> SearchResult:
    """Sets an estimated margin to 0 if an adjustment left it favouring one seat and the probabilities the other."""
    if not value.exact and (value.margin or 0) * (value.shares[0] - 0.5) < 0:
        return value._replace(margin=0.0)
    return value


def _round_result(value: SearchResult) -> SearchResult:
    margin = None if value.margin is None else round(value.margin, 2) + 0
    return value._replace(shares=tuple(round(share, _DIGITS) for share in value.shares), margin=margin)


def leading_seats(value: SearchResult) -> list[int]:
    """Returns the seats with the highest win probability. If the value is exact, they win with best play."""
    return [seat for seat, share in enumerate(value.shares) if share == max(value.shares)]


class Performance:
    """The totals of one player's decisions and luck, in one game or many. Forced decisions do not count."""

    def __init__(self) -> None:
        self.decisions = 0
        self.glyph_counts = dict.fromkeys(GLYPH_THRESHOLDS, 0)
        self.total_drop = 0.0  # the sum of all drops
        self.luck: float | None = None
        self._accuracy_sum = 0.0

    @property
    def accuracy(self) -> float | None:
        """The average score of the decisions. Each scores 100, halved for every 5 percentage points that it drops."""
        return self._accuracy_sum / self.decisions if self.decisions else None

    def add(self, notes: Sequence[DecisionReview | RollReview], seat: int) -> "Performance":
        """Adds one game in which the player had this seat. Luck is summed over everybody's rolls."""
        for note in notes:
            if isinstance(note, RollReview):
                self.luck = (self.luck or 0) + note.gains[seat]
            elif note.seat == seat and not note.forced:
                self.decisions += 1
                self.total_drop += note.drop
                self._accuracy_sum += 100 * math.pow(0.5, note.drop / 0.05)
                if note.glyph:
                    self.glyph_counts[note.glyph] += 1
        return self


def first_proven_index(notes: Sequence[DecisionReview | RollReview]) -> int | None:
    """Returns the index of the first action after which the result is proven and stays the same, or None."""
    start = None
    for index in reversed(range(len(notes))):
        value = notes[index].after
        if not value.exact or leading_seats(value) != leading_seats(notes[-1].after):
            break
        start = index
    return start
