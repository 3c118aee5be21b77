"""The engine's view of a played game: each decision against the best one, and each roll against the average."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from kifu.core.abilities import Dice
from kifu.core.actions import Action
from kifu.core.game import AnyGame, after
from kifu.core.search.budget import Budget, Limits
from kifu.core.search.registry import searcher_for
from kifu.core.search.searcher import Analysis
from kifu.core.search.thinking import conclude

_FAULTS = {"??": 0.15, "?": 0.10, "?!": 0.05}  # the least drop in winning chance for each
_LINE = 4  # a better line has at least so many actions, unless the dice come first
_FOR_THE_BEST = 0.7  # of the budget; the rest is for the action that was played


class Decision(NamedTuple):
    seat: int
    best: Analysis
    played: Analysis
    forced: bool

    @property
    def drop(self) -> float:
        return self.best.shares[self.seat] - self.played.shares[self.seat]

    @property
    def glyph(self) -> str | None:
        return next((sign for sign, least in _FAULTS.items() if self.drop >= least), None)


class Luck(NamedTuple):
    seat: int
    gains: tuple[float, ...]  # each seat's winning chance after this roll, less that after the average roll


def review(game: AnyGame, state: Any, action: Action, budget: Budget, seed: int) -> Decision | Luck:
    turn, searcher = game.turn(state), searcher_for(game)
    seat = turn.seat or 0
    if turn.dice and isinstance(game, Dice):
        ends = {roll: (odds, searcher.assess(game.play(state, roll))) for roll, odds in game.odds(state)}
        average = [sum(odds * shares[each] for odds, shares in ends.values()) for each in range(game.seats)]
        return Luck(seat, tuple(now - usual for now, usual in zip(ends[action][1], average, strict=True)))

    def think(state: Any, budget: Budget, only: Action | None = None) -> Analysis:
        limits = Limits(budget)
        return conclude(searcher.deepen(state, limits, seed, only), limits)

    clock = Limits(budget)
    best = played = think(state, budget.scaled(_FOR_THE_BEST))
    if best.line[0] != action:
        used = max(clock.elapsed / (budget.seconds or math.inf), best.nodes / clock.nodes)
        rest = budget.scaled(1 - min(used, _FOR_THE_BEST))
        # Two values compare only if both are exact, or both come from the same depth.
        played = think(state, rest._replace(depth=None if best.exact else best.depth), action)
        if best.exact and not played.exact:
            best = think(state, rest._replace(depth=played.depth), best.line[0])
        if _rank(played, seat) >= _rank(best, seat) and played.exact >= best.exact:
            best = played
    decision = Decision(seat, best, played, len(game.legal(state)) == 1)
    if not decision.glyph:
        return decision
    line, end = list(best.line), after(game, state, best.line)
    while (now := game.turn(end)).seat is not None and not now.dice and (len(line) < _LINE or not now.opens):
        line.append(think(end, budget.scaled(0.02)).line[0])
        end = game.play(end, line[-1])
    return decision._replace(best=best._replace(line=tuple(line)))


def _rank(analysis: Analysis, seat: int) -> tuple[float, float]:
    return analysis.shares[seat], (analysis.margin or 0) * (-1 if seat else 1)


class Performance:
    """One player's decisions and luck, in one game or many."""

    def __init__(self) -> None:
        self.decisions = 0
        self.faults = dict.fromkeys(_FAULTS, 0)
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
                self.lost += max(0, note.drop)
                self._marks += 100 * math.pow(0.5, max(0, note.drop) / 0.05)
                if note.glyph:
                    self.faults[note.glyph] += 1
        return self


def forced_from(notes: Sequence[Decision | Luck]) -> int | None:
    """The index of the first action after which the result is proven, and stays the same to the end."""
    start, last = None, notes[-1] if notes else None
    for index in range(len(notes) - 1, -1, -1):
        note = notes[index]
        if not (isinstance(note, Decision) and isinstance(last, Decision) and note.played.exact):
            break
        if note.played.shares != last.played.shares:
            break
        start = index
    return start


def turning_points(notes: Sequence[Decision | Luck]) -> list[int]:
    """The indices of the three worst faults, in order of play."""
    drops = {index: note.drop for index, note in enumerate(notes) if isinstance(note, Decision) and note.glyph}
    return sorted(sorted(drops, key=drops.__getitem__, reverse=True)[:3])
