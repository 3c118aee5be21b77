"""The story of a played game: one value for each position, and every verdict read off that series."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from kifu.core.actions import Action
from kifu.core.game import AnyGame
from kifu.core.reasons import Reasons
from kifu.core.search.comparison import FAULTS, Comparison
from kifu.core.search.searcher import Analysis, lead_of

_DIGITS = 4  # shares are rounded before anything is read off them, so that the printed figures add up
_KEPT = 0.6  # of the drop that a comparison confirmed, against anything short of a proof
_CLEARLY_BELOW = 0.006  # a threshold, so that the drop does not reach it in whole per cent either


class Decision(NamedTuple):
    seat: int
    before: Analysis  # its line is the best one
    after: Analysis
    forced: bool
    why: str | None = None  # of a fault, in words that follow "It"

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
    before: Analysis
    after: Analysis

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


def _last_value(game: AnyGame, state: Any, found: Analysis) -> Analysis:
    outcome = game.outcome(state)
    if outcome is None:
        return found
    scores = game.scores(state)
    margin = scores[0] - scores[1] if scores and found.margin is not None else None
    return found._replace(shares=outcome.shares(game.seats), margin=margin)


def _decision(game: AnyGame, state: Any, action: Action, found: Comparison, after: Analysis) -> Decision:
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
    if decision.glyph and isinstance(game, Reasons):
        return decision._replace(why=game.why_worse(state, found.after.line, best.line))
    return decision


def _lifted(found: Comparison, after: Analysis, seat: int) -> Analysis:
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


def _is_better(best: Analysis, after: Analysis, seat: int) -> bool:
    if best.margin is None or after.margin is None or _changes_result(best, after):
        return best.shares[seat] > after.shares[seat]
    return lead_of(best, seat) > lead_of(after, seat)


def _changes_result(best: Analysis, after: Analysis) -> bool:
    return best.exact and favourites(best) != favourites(after)


def _borne_out(found: Comparison, after: Analysis, seat: int) -> Analysis:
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


def _agreeing(value: Analysis) -> Analysis:
    """An estimate that was moved across even must not leave the lead with one seat and the odds with the other."""
    if not value.exact and (value.margin or 0) * (value.shares[0] - 0.5) < 0:
        return value._replace(margin=0.0)
    return value


def _rounded(value: Analysis) -> Analysis:
    margin = None if value.margin is None else round(value.margin, 2) + 0
    return value._replace(shares=tuple(round(share, _DIGITS) for share in value.shares), margin=margin)


def favourites(value: Analysis) -> list[int]:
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
