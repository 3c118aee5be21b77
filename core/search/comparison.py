"""One action on its own: a decision against the best one, searched alike, or a roll against the average."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from kifu.core.actions import Action
from kifu.core.game import AnyGame, after
from kifu.core.search.appraisal import before_roll
from kifu.core.search.budget import Budget, Limits
from kifu.core.search.fitted import spread
from kifu.core.search.registry import searcher_for
from kifu.core.search.scales import Scale, on_scale
from kifu.core.search.searcher import NO_NOISE, Analysis, lead_of, two_shares
from kifu.core.search.thinking import conclude

FAULTS = {"??": 0.15, "?": 0.10, "?!": 0.05}  # the least drop in winning chance for each
# Parts of the budget. A look is two searches: of the best action, and of the one that was played.
_FOR_THE_BEST, _FIRST_LOOK, _SECOND_LOOK = 1 / 2, 1 / 6, 1 / 2
_FOR_A_PROOF = 4 / 3  # where the search has seen the end, but not proven it
_DOUBTFUL = 0.03, 0.2  # drops that are near a threshold
_STEADYING = 4  # so many of the last depths are averaged, since a value swings with who has the last word
_LINE = 4  # a line has at least so many actions, unless the dice come first
_FOR_A_LINE = 0.02  # of the budget, for each action that is added to it


class Comparison(NamedTuple):
    before: Analysis  # of the best action, or of the average roll
    after: Analysis  # of the one that came
    drop: float  # of the mover's winning chance, as far as these two searches bear it out


def compare(game: AnyGame, state: Any, action: Action, budget: Budget, scale: Scale) -> Comparison:
    """Finds the best action, weighs the played one against it, and does that again for longer if in doubt."""
    if game.turn(state).dice:
        return _roll(game, state, action, scale)
    open_search = _search(game, state, budget.scaled(_FOR_THE_BEST))
    if not open_search[-1].exact and game.outcome(after(game, state, open_search[-1].line)):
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
    before, now = (Analysis((roll,), shares, None, False, 0, 0) for shares in (appraisal.shares, rolled.shares))
    return Comparison(before, now, 0)


def _weigh(
    game: AnyGame,
    state: Any,
    action: Action,
    open_search: Sequence[Analysis],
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


def _search(game: AnyGame, state: Any, budget: Budget, only: Action | None = None) -> list[Analysis]:
    """The last analysis of each depth, ending with the last of all."""
    limits, by_depth = Limits(budget), dict[int, Analysis]()

    def noted() -> Iterator[Analysis]:
        for analysis in searcher_for(game).deepen(state, limits, NO_NOISE, only):
            by_depth.pop(analysis.depth, None)
            by_depth[analysis.depth] = analysis
            yield analysis

    conclude(noted(), limits)
    return list(by_depth.values())


def _steadied(game: AnyGame, state: Any, search: Sequence[Analysis], depth: int) -> Analysis:
    if search[-1].exact:
        return search[-1]
    views = [view for view in search if view.depth <= depth] or search[:1]
    if views[-1].margin is None:
        return views[-1]
    return _estimated(game, state, views[-1], fmean(view.margin or 0 for view in views[-_STEADYING:]))


def _estimated(game: AnyGame, state: Any, view: Analysis, margin: float | None) -> Analysis:
    if margin is None:
        return view
    return view._replace(margin=margin, shares=two_shares(margin, spread(game.name, game.turn(state).round)))


def _rank(analysis: Analysis, seat: int) -> tuple[float, float]:
    return analysis.shares[seat], lead_of(analysis, seat)


def _in_doubt(found: Comparison) -> bool:
    if found.before.exact or found.after.exact:
        return found.before.exact != found.after.exact
    return _DOUBTFUL[0] <= found.drop <= _DOUBTFUL[1]


def _extended(game: AnyGame, state: Any, analysis: Analysis, effort: Budget) -> Analysis:
    line, end = list(analysis.line), after(game, state, analysis.line)
    turn = game.turn(end)
    while turn.seat is not None and not turn.dice and (len(line) < _LINE or not turn.opens):
        line.append(_search(game, end, effort)[-1].line[0])
        end = game.play(end, line[-1])
        turn = game.turn(end)
    return analysis._replace(line=tuple(line))
