"""From fault to fault: a best-first search for a story that holds to the end.

A story grows only by an edit that moves its fault on. That edit may lie anywhere before the fault, also before earlier
edits, which then stay. Stories are ranked by their cost less a reward for each word that they explain, so one that
needs an edit every few words soon gives way to a longer look back.
A whole story, questioned: could fewer or likelier edits do, and what else would fit in place of each?
"""

import heapq
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count, pairwise
from math import log2
from typing import Any, NamedTuple

from kifu.notation.repair.candidates import ANY_COST, RepairCandidate, Trial, in_order
from kifu.notation.repair.error_model import WRONG_CLAIMS, Edit, cost_of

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
    def __init__(self, root: RepairCandidate) -> None:
        self._root = root
        self.furthest = Heir((), root.fault, root.states[-1])
        self._queue: list[tuple[float, int, Heir, int]] = []
        self._order = count()
        self._cheapest: dict[tuple[int, Any], int] = {}
        self._rivals: dict[Edit, list[Edit]] = {}  # the edits that also got further when it was made
        # Each look is dearer than the last, and waits until the stories that rank this much worse have had theirs.
        self._looks: list[tuple[float, Callable[[RepairCandidate], Iterable[Heir]]]] = [
            (0, lambda story: self._heirs(story, story.typo_hints(0, _NEAR))),
            (1, lambda story: self._heirs(story, story.lost_turns())),
            (1, self.second_thoughts),
            (1, lambda story: self._heirs(story, story.typo_hints(_NEAR, _FAR))),
            (5, lambda story: self._heirs(story, story.typo_hints(_FAR))),
        ]

    def run(self) -> RepairCandidate | None:
        """Raises OutOfTime."""
        root = self._root
        self._push(self._rank(self.furthest), self.furthest, 0)
        while self._queue:
            rank, _, heir, look = heapq.heappop(self._queue)
            story = RepairCandidate(root.guesses, heir.edits, root.limits)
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

    def _heirs(self, story: RepairCandidate, trials: Iterable[Trial]) -> list[Heir]:
        distinct: dict[tuple[int, Any], Edit] = {}
        for edit, fault, state in sorted(trials, key=lambda trial: (-trial.fault, trial.edit.cost)):
            distinct.setdefault((fault, state), edit)
        rivals = list(distinct.values())[:_MOST_RIVALS]
        for edit in distinct.values():
            self._rivals.setdefault(edit, rivals)
        return [Heir(in_order([*story.edits, edit]), *place) for place, edit in distinct.items()]

    def second_thoughts(self, story: RepairCandidate) -> Iterator[Heir]:
        """An earlier choice among edits that all seemed to fit may only now turn out wrong."""
        for made in story.edits:
            rivals = [edit for edit in self._rivals.get(made, ()) if edit != made]
            if others := [*rivals, *story.guesses.renumbered(made)]:
                rest = story.without(made)
                for edit, fault, state in rest.trials(others):
                    if fault > story.fault:
                        self._rivals.setdefault(edit, [made, *rivals])
                        yield Heir(in_order([*rest.edits, edit]), fault, state)


_MARGIN = 2  # an edit that costs this much more is still worth naming
_PAIR_REACH = 120  # words


class Review:
    """`story` is whole at every moment, so it stands even if time runs out."""

    def __init__(self, story: RepairCandidate, search: Search) -> None:
        self.story = story
        self._search = search
        self.alternatives: dict[Edit, list[Edit]] = {}

    def run(self) -> None:
        """Raises OutOfTime."""
        while fewer := self._with_fewer():
            self.story = fewer
        while likelier := self._with_likelier():
            self.story = likelier
            self.alternatives.clear()

    def _with_fewer(self) -> RepairCandidate | None:
        """A wrong edit is often followed by one that makes up for it."""
        story = self.story
        for edit in story.edits:
            if (rest := story.without(edit)).is_whole:
                return rest
            for heir in self._search.second_thoughts(rest):
                if heir.fault > story.sheet.last and cost_of(heir.edits) < cost_of(story.edits):
                    return RepairCandidate(story.guesses, heir.edits, story.limits)
        for pair in pairwise(edit for edit in story.edits if edit.cost):
            rest, most = story.without(*pair), cost_of(pair)
            if rest.is_whole:
                return rest
            first, second = (story.sheet.words_before[edit.slot] for edit in pair)
            if is_claim := pair[1].slip in WRONG_CLAIMS:  # a wrong edit anywhere can spoil the score
                most = ANY_COST
            if is_claim or second - first <= _PAIR_REACH:
                trials = chain(rest.typo_hints(0, _PAIR_REACH, most), rest.lost_turns(most))
                if fits := _fits(rest, trials):
                    return rest.plus(fits[0])
        return None

    def _with_likelier(self) -> RepairCandidate | None:
        """Notes the alternatives on its way."""
        story = self.story
        for edit in story.edits:
            rest = story.without(edit)
            most = ANY_COST if edit.slip in WRONG_CLAIMS else edit.cost + _MARGIN
            if rest.is_whole:
                return rest
            fits = _fits(rest, chain(rest.typo_hints(most=most), rest.lost_turns(most)))
            if fits and fits[0].cost < edit.cost:
                return rest.plus(fits[0])
            fits += _fits(rest, rest.trials(story.guesses.renumbered(edit)))
            distinct: dict[object, Edit] = {}
            for fit in [edit, *sorted(fits, key=lambda fit: fit.cost)]:
                distinct.setdefault(rest.words(fit) if fit.changes_actions else fit.slip, fit)
            self.alternatives[edit] = list(distinct.values())[1:]
        return None


def _fits(story: RepairCandidate, trials: Iterable[Trial]) -> list[Edit]:
    """The edits that make the story whole, likeliest first."""
    return sorted((trial.edit for trial in trials if trial.fault > story.sheet.last), key=lambda edit: edit.cost)
