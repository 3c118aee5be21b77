"""From fault to fault: a best-first search for a story that holds to the end.

A story grows only by an edit that moves its fault on. That edit may lie anywhere before the fault, also before earlier
edits, which then stay. Stories are ranked by their cost less a reward for each word that they explain, so one that
needs an edit every few words soon gives way to a longer look back.
"""

import heapq
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from math import log2
from typing import Any, NamedTuple

from kifu.notation.repair.slips import Edit, cost_of
from kifu.notation.repair.stories import Story, Trial, in_order

_REWARD = 1 / 8  # for a word
_NEAR, _FAR = 25, 120  # words
_MOST_HEIRS = 25
_MOST_RIVALS = 2000


class Heir(NamedTuple):
    """A story that waits its turn, without the states of its play."""

    edits: tuple[Edit, ...]
    fault: int
    state: Any


class Search:
    def __init__(self, root: Story) -> None:
        self._root = root
        self.furthest = Heir((), root.fault, root.states[-1])
        self._queue: list[tuple[float, int, Heir, int]] = []
        self._order = count()
        self._cheapest: dict[tuple[int, Any], int] = {}
        self._rivals: dict[Edit, list[Edit]] = {}  # the edits that also got further when it was made
        # Each look is dearer than the last, and waits until the stories that rank this much worse have had theirs.
        self._looks: list[tuple[float, Callable[[Story], Iterable[Heir]]]] = [
            (0, lambda story: self._heirs(story, story.slips(0, _NEAR))),
            (1, lambda story: self._heirs(story, story.lost_turns())),
            (1, self.second_thoughts),
            (1, lambda story: self._heirs(story, story.slips(_NEAR, _FAR))),
            (5, lambda story: self._heirs(story, story.slips(_FAR))),
        ]

    def run(self) -> Story | None:
        """Raises OutOfTime."""
        root = self._root
        self._push(self._rank(self.furthest), self.furthest, 0)
        while self._queue:
            rank, _, heir, look = heapq.heappop(self._queue)
            story = Story(root.guesses, heir.edits, root.limits)
            if story.is_whole:
                return story
            self._admit(self._looks[look][1](story))
            if look + 1 < len(self._looks):
                self._push(rank + self._looks[look + 1][0], heir, look + 1)
        return None

    def _rank(self, heir: Heir) -> float:
        return cost_of(heir.edits) - _REWARD * self._root.sheet.words_before[heir.fault]

    def _push(self, rank: float, heir: Heir, look: int) -> None:
        heapq.heappush(self._queue, (rank, next(self._order), heir, look))

    def _admit(self, heirs: Iterable[Heir]) -> None:
        admitted = 0
        for heir in sorted(heirs, key=self._rank):
            place, cost = (heir.fault, heir.state), cost_of(heir.edits)
            if admitted < _MOST_HEIRS and cost < self._cheapest.get(place, cost + 1):
                self._cheapest[place] = cost
                admitted += 1
                # A crowd of like stories must not hold up a different one.
                self._push(self._rank(heir) + 2 * log2(admitted), heir, 0)
                self.furthest = min(self.furthest, heir, key=lambda each: (-each.fault, cost_of(each.edits)))

    def _heirs(self, story: Story, trials: Iterable[Trial]) -> list[Heir]:
        distinct: dict[tuple[int, Any], Edit] = {}
        for edit, fault, state in sorted(trials, key=lambda trial: (-trial.fault, trial.edit.cost)):
            distinct.setdefault((fault, state), edit)
        rivals = list(distinct.values())[:_MOST_RIVALS]
        for edit in distinct.values():
            self._rivals.setdefault(edit, rivals)
        return [Heir(in_order([*story.edits, edit]), *place) for place, edit in distinct.items()]

    def second_thoughts(self, story: Story) -> Iterator[Heir]:
        """An earlier choice among edits that all seemed to fit may only now turn out wrong."""
        for made in story.edits:
            rivals = [edit for edit in self._rivals.get(made, ()) if edit != made]
            if others := [*rivals, *story.guesses.renumbered(made)]:
                rest = story.without(made)
                for edit, fault, state in rest.trials(others):
                    if fault > story.fault:
                        self._rivals.setdefault(edit, [made, *rivals])
                        yield Heir(in_order([*rest.edits, edit]), fault, state)
