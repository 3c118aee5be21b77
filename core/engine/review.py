"""One action on its own: a decision against the best one, searched alike, or a roll against the average.
The story of a played game: one value for each position, and every verdict read off that series.
"""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from kifu.core.abilities import MistakeExplanations
from kifu.core.actions import Action
from kifu.core.engine.analysis import before_roll
from kifu.core.engine.registry import searcher_for
from kifu.core.engine.searcher import NO_NOISE, Budget, Limits, SearchResult, lead_of, run_search, two_shares
from kifu.core.engine.win_probability import Scale, on_scale, spread
from kifu.core.game import AnyGame, play_actions
from kifu.core.messages import Text

FAULTS = {"??": 0.15, "?": 0.10, "?!": 0.05}  # the least drop in winning chance for each
# Parts of the budget. A look is two searches: of the best action, and of the one that was played.
_FOR_THE_BEST, _FIRST_LOOK, _SECOND_LOOK = 1 / 2, 1 / 6, 1 / 2
_FOR_A_PROOF = 4 / 3  # where the search has seen the end, but not proven it
_DOUBTFUL = 0.03, 0.2  # drops that are near a threshold
_STEADYING = 4  # so many of the last depths are averaged, since a value swings with who has the last word
_LINE = 4  # a line has at least so many actions, unless the dice come first
_FOR_A_LINE = 0.02  # of the budget, for each action that is added to it


class Comparison(NamedTuple):
    before: SearchResult  # of the best action, or of the average roll
    after: SearchResult  # of the one that came
    drop: float  # of the mover's winning chance, as far as these two searches bear it out


def compare_with_best(game: AnyGame, state: Any, action: Action, budget: Budget, scale: Scale) -> Comparison:
    """Finds the best action, weighs the played one against it, and does that again for longer if in doubt."""
    if game.turn(state).dice:
        return _roll(game, state, action, scale)
    open_search = _search(game, state, budget.scaled(_FOR_THE_BEST))
    if not open_search[-1].exact and game.outcome(play_actions(game, state, open_search[-1].line)):
        open_search = _search(game, state, budget.scaled(_FOR_A_PROOF))
    found = _weigh(game, state, action, open_search, budget.scaled(_FIRST_LOOK), scale)
    if _in_doubt(found):
        found = _weigh(game, state, action, open_search, budget.scaled(_SECOND_LOOK), scale)
    if found.drop < min(FAULTS.values()):
        return found
    effort = budget.scaled(_FOR_A_LINE)
    return found._replace(
        before=_extended(game, state, found.before, effort), after=_extended(game, state, found.after, effort)
    )


def _roll(game: AnyGame, state: Any, roll: Action, scale: Scale) -> Comparison:
    appraisal = before_roll(game, state, scale)
    rolled = next(each for each in appraisal.rolls if each.roll == roll)
    before, now = (SearchResult((roll,), shares, None, False, 0, 0) for shares in (appraisal.shares, rolled.shares))
    return Comparison(before, now, 0)


def _weigh(
    game: AnyGame,
    state: Any,
    action: Action,
    open_search: Sequence[SearchResult],
    effort: Budget,
    scale: Scale,
) -> Comparison:
    seat, solved = game.turn(state).seat or 0, open_search[-1].exact
    rival = open_search[-1].line[0]
    searches = {rival: open_search if solved or rival == action else _search(game, state, effort, rival)}
    if rival != action:
        searches[action] = _search(game, state, effort, action)
    depth = min((search[-1].depth for search in searches.values() if not search[-1].exact), default=0)
    views = {each: _steadied(game, state, search, depth) for each, search in searches.items()}
    played = views[action]
    best = open_search[-1] if solved else max(views.values(), key=lambda view: _rank(view, seat))
    if _rank(played, seat) >= _rank(best, seat) and played.exact >= solved:
        best = played
    best = best._replace(exact=solved)  # one solved action does not solve the position
    alike = [best, played]
    if best.exact != played.exact:  # a proof would make a narrow lead look like far more than an estimate of it
        alike = [_estimated(game, state, view, view.margin) for view in alike]
    high, low = (on_scale(game, state, view, scale).shares[seat] for view in alike)
    return Comparison(on_scale(game, state, best, scale), on_scale(game, state, played, scale), high - low)


def _search(game: AnyGame, state: Any, budget: Budget, only: Action | None = None) -> list[SearchResult]:
    """The last analysis of each depth, ending with the last of all."""
    limits, by_depth = Limits(budget), dict[int, SearchResult]()

    def noted() -> Iterator[SearchResult]:
        for analysis in searcher_for(game).deepen(state, limits, NO_NOISE, only):
            by_depth.pop(analysis.depth, None)
            by_depth[analysis.depth] = analysis
            yield analysis

    run_search(noted(), limits)
    return list(by_depth.values())


def _steadied(game: AnyGame, state: Any, search: Sequence[SearchResult], depth: int) -> SearchResult:
    if search[-1].exact:
        return search[-1]
    views = [view for view in search if view.depth <= depth] or search[:1]
    if views[-1].margin is None:
        return views[-1]
    return _estimated(game, state, views[-1], fmean(view.margin or 0 for view in views[-_STEADYING:]))


def _estimated(game: AnyGame, state: Any, view: SearchResult, margin: float | None) -> SearchResult:
    if margin is None:
        return view
    return view._replace(margin=margin, shares=two_shares(margin, spread(game.name, game.turn(state).round)))


def _rank(analysis: SearchResult, seat: int) -> tuple[float, float]:
    return analysis.shares[seat], lead_of(analysis, seat)


def _in_doubt(found: Comparison) -> bool:
    if found.before.exact or found.after.exact:
        return found.before.exact != found.after.exact
    return _DOUBTFUL[0] <= found.drop <= _DOUBTFUL[1]


def _extended(game: AnyGame, state: Any, analysis: SearchResult, effort: Budget) -> SearchResult:
    line, end = list(analysis.line), play_actions(game, state, analysis.line)
    turn = game.turn(end)
    while turn.seat is not None and not turn.dice and (len(line) < _LINE or not turn.opens):
        line.append(_search(game, end, effort)[-1].line[0])
        end = game.play(end, line[-1])
        turn = game.turn(end)
    return analysis._replace(line=tuple(line))


_DIGITS = 4  # shares are rounded before anything is read off them, so that the printed figures add up
_KEPT = 0.6  # of the drop that a comparison confirmed, against anything short of a proof
_CLEARLY_BELOW = 0.006  # a threshold, so that the drop does not reach it in whole per cent either


class Decision(NamedTuple):
    seat: int
    before: SearchResult  # its line is the best one
    after: SearchResult
    forced: bool
    why: Text | None = None  # of a fault, in words that follow "It"

    @property
    def best(self) -> Action:
        return self.before.line[0]

    @property
    def drop(self) -> float:
        return round(self.before.shares[self.seat] - self.after.shares[self.seat], _DIGITS)

    @property
    def points(self) -> float | None:
        """What it cost, in a game of points."""
        if self.before.margin is None or self.after.margin is None:
            return None
        return max(0, round(lead_of(self.before, self.seat) - lead_of(self.after, self.seat), 2))

    @property
    def glyph(self) -> str | None:
        return next((sign for sign, least in FAULTS.items() if self.drop >= least), None)


class Luck(NamedTuple):
    seat: int
    before: SearchResult
    after: SearchResult

    @property
    def gains(self) -> tuple[float, ...]:
        """Each seat's winning chance after this roll, less that before it."""
        return tuple(round(now - was, _DIGITS) for was, now in zip(self.before.shares, self.after.shares, strict=True))


def review(
    game: AnyGame, states: Sequence[Any], actions: Sequence[Action], comparisons: Sequence[Comparison]
) -> list[Decision | Luck]:
    """A note for each action, whose `after` is the next one's `before`. `states` has the last position too."""
    if not actions:
        return []
    notes: list[Decision | Luck] = []
    after = _rounded(_last_value(game, states[-1], comparisons[-1].after))
    for index in reversed(range(len(actions))):
        state, action, found = states[index], actions[index], comparisons[index]
        turn = game.turn(state)
        seat, earlier = turn.seat or 0, comparisons[index - 1].after if index else None
        if turn.dice:
            searched = earlier is not None and not game.turn(states[index - 1]).dice
            before = earlier if earlier and searched else found.before
            notes.append(Luck(seat, _rounded(before), after))
        else:
            if earlier and earlier.exact and len(earlier.line) > 1 and not found.before.exact:
                found = found._replace(before=earlier._replace(line=earlier.line[1:]))
            notes.append(_decision(game, state, action, found, after))
        after = notes[-1].before
    return notes[::-1]


def _last_value(game: AnyGame, state: Any, found: SearchResult) -> SearchResult:
    outcome = game.outcome(state)
    if outcome is None:
        return found
    scores = game.scores(state)
    margin = scores[0] - scores[1] if scores and found.margin is not None else None
    return found._replace(shares=outcome.shares(game.seats), margin=margin)


def _decision(game: AnyGame, state: Any, action: Action, found: Comparison, after: SearchResult) -> Decision:
    seat = game.turn(state).seat or 0
    found = found._replace(before=_lifted(found, after, seat))
    best = found.before
    forced = len(game.legal(state)) == 1
    if best.line[0] == action or not _is_better(best, after, seat):
        # Nothing better is known, so the position is worth what came of it.
        won = after.margin is None and after.shares[seat] == 1
        exact = after.exact and (best.exact or forced or won)
        return Decision(seat, after._replace(line=(action,), exact=exact), after, forced)
    decision = Decision(seat, _rounded(_agreeing(_borne_out(found, after, seat))), after, forced)
    if decision.glyph and isinstance(game, MistakeExplanations):
        return decision._replace(why=game.why_worse(state, found.after.line, best.line))
    return decision


def _lifted(found: Comparison, after: SearchResult, seat: int) -> SearchResult:
    """The best action's value. If the played one came to look better than it did, the best is likely underrated too."""
    best, played = found.before, found.after
    if best.exact or played.exact or after.exact or found.drop < FAULTS["?!"]:
        return best
    shares = tuple(
        now + _KEPT * (high - low) for now, high, low in zip(after.shares, best.shares, played.shares, strict=True)
    )
    if shares[seat] <= best.shares[seat] or min(shares) <= 0:
        return best
    if after.margin is None or best.margin is None or played.margin is None:
        return best._replace(shares=shares)
    return best._replace(shares=shares, margin=after.margin + _KEPT * (best.margin - played.margin))


def _is_better(best: SearchResult, after: SearchResult, seat: int) -> bool:
    if best.margin is None or after.margin is None or _changes_result(best, after):
        return best.shares[seat] > after.shares[seat]
    return lead_of(best, seat) > lead_of(after, seat)


def _changes_result(best: SearchResult, after: SearchResult) -> bool:
    return best.exact and favourites(best) != favourites(after)


def _borne_out(found: Comparison, after: SearchResult, seat: int) -> SearchResult:
    """The best action's value, held back where it would name a worse fault than the comparison found.

    The two values come from different searches, and a lead counts for more as the end nears. Neither is the mover's
    doing. A proven change of the result is.
    """
    best = found.before
    gap = best.shares[seat] - after.shares[seat]
    if gap <= 0:
        return best._replace(shares=after.shares)
    most = min((least - _CLEARLY_BELOW for least in FAULTS.values() if least > found.drop), default=1)
    if gap <= most or _changes_result(best, after):
        return best

    def between(low: float, high: float) -> float:
        return low + (high - low) * most / gap

    shares = tuple(map(between, after.shares, best.shares))
    if best.exact or best.margin is None or after.margin is None:
        return best._replace(shares=shares)
    return best._replace(shares=shares, margin=between(after.margin, best.margin))


def _agreeing(value: SearchResult) -> SearchResult:
    """An estimate that was moved across even must not leave the lead with one seat and the odds with the other."""
    if not value.exact and (value.margin or 0) * (value.shares[0] - 0.5) < 0:
        return value._replace(margin=0.0)
    return value


def _rounded(value: SearchResult) -> SearchResult:
    margin = None if value.margin is None else round(value.margin, 2) + 0
    return value._replace(shares=tuple(round(share, _DIGITS) for share in value.shares), margin=margin)


def favourites(value: SearchResult) -> list[int]:
    """The seats with the best chance. Where the value is exact, they win with best play."""
    return [seat for seat, share in enumerate(value.shares) if share == max(value.shares)]


class Performance:
    """One player's decisions and luck, in one game or many."""

    def __init__(self) -> None:
        self.decisions = 0
        self.faults = dict.fromkeys(FAULTS, 0)
        self.lost = 0.0  # winning chance, summed
        self.luck: float | None = None
        self._marks = 0.0

    @property
    def accuracy(self) -> float | None:
        """A decision gets 100 marks, halved by every 5 points of winning chance that it drops."""
        return self._marks / self.decisions if self.decisions else None

    def add(self, notes: Sequence[Decision | Luck], seat: int) -> "Performance":
        for note in notes:
            if isinstance(note, Luck):
                self.luck = (self.luck or 0) + note.gains[seat]
            elif note.seat == seat and not note.forced:
                self.decisions += 1
                self.lost += note.drop
                self._marks += 100 * math.pow(0.5, note.drop / 0.05)
                if note.glyph:
                    self.faults[note.glyph] += 1
        return self


def forced_from(notes: Sequence[Decision | Luck]) -> int | None:
    """The index of the first action after which the result is proven, and stays the same to the end."""
    start = None
    for index in reversed(range(len(notes))):
        value = notes[index].after
        if not value.exact or favourites(value) != favourites(notes[-1].after):
            break
        start = index
    return start


def turning_points(notes: Sequence[Decision | Luck]) -> list[int]:
    """The indices of the three worst faults, in order of play."""
    drops = {index: note.drop for index, note in enumerate(notes) if isinstance(note, Decision) and note.glyph}
    return sorted(sorted(drops, key=drops.__getitem__, reverse=True)[:3])
