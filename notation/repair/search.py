"""A best-first search for the cheapest edits that make a scoresheet legal.

The search starts with no edits, and plays the scoresheet up to its first error. Each edit that gets past that error
gives a new repair candidate. The edit may lie anywhere before the error, because a mistake is often legal in itself.
Candidates wait in a priority queue. Their priority is the cost of their edits minus a reward for each word that they
can play, so a candidate that needs an edit every few words soon falls behind. The first legal candidate is the answer.

`Refinement` then tries to do with fewer or cheaper edits, and collects the alternatives to each edit.

The search is not exhaustive: if there are several mistakes, a cheaper set of edits may exist. Unless the time runs out,
the same input always gives the same output.
"""

import heapq
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count, pairwise
from math import log2
from typing import Any, NamedTuple

from kifu.notation.repair.candidates import Extension, RepairCandidate
from kifu.notation.repair.error_model import CLAIM_KINDS, MAX_EDIT_COST, Edit, sort_edits, total_cost

_REWARD_PER_WORD = 1 / 8
_NEAR, _FAR = 25, 120  # distances before an error, in words
_MAX_CHILDREN = 25  # for each stage of a node's expansion
_MAX_SIBLINGS = 2000
_ALTERNATIVE_MARGIN = 2  # An edit that costs up to this much more than the chosen one is listed as an alternative.


class Node(NamedTuple):
    """A repair candidate in the queue. It leaves out the states of the whole game, to save memory."""

    edits: tuple[Edit, ...]
    error_index: int
    state: Any


class BestFirstSearch:
    def __init__(self, root: RepairCandidate) -> None:
        self._root = root
        self.furthest = Node((), root.error_index, root.states[-1])
        self._queue: list[tuple[float, int, Node, int]] = []  # priority, tie-break, node, stage
        self._tie_breaks = count()
        self._lowest_costs: dict[tuple[int, Any], int] = {}  # by the index of the error and the state there
        self._siblings: dict[Edit, list[Edit]] = {}  # the edits that got past the same error
        # A node is expanded in stages, the quickest first. Before each stage it goes back into the queue with that
        # stage's penalty, so that the slow stages run only if the quick ones lead nowhere.
        self._stages: list[tuple[float, Callable[[RepairCandidate], Iterable[Node]]]] = [
            (0, lambda candidate: self._children(candidate, candidate.word_extensions(0, _NEAR))),
            (1, lambda candidate: self._children(candidate, candidate.turn_extensions())),
            (1, self.replace_earlier_edits),
            (1, lambda candidate: self._children(candidate, candidate.word_extensions(_NEAR, _FAR))),
            (5, lambda candidate: self._children(candidate, candidate.word_extensions(_FAR))),
        ]

    def run(self) -> RepairCandidate | None:
        """Returns a legal candidate, or None if no plausible one was found. Raises OutOfTime."""
        self._push(self._priority(self.furthest), self.furthest, 0)
        while self._queue:
            priority, _tie_break, node, stage = heapq.heappop(self._queue)
            candidate = self._root.with_edits(node.edits)
            if candidate.is_legal:
                return candidate
            _penalty, expand = self._stages[stage]
            self._push_best(expand(candidate))
            if stage + 1 < len(self._stages):
                self._push(priority + self._stages[stage + 1][0], node, stage + 1)
        return None

    def replace_earlier_edits(self, candidate: RepairCandidate) -> Iterator[Node]:
        """Tries each edit's siblings in its place. A choice among edits that all fitted may prove wrong only later."""
        for old_edit in candidate.edits:
            siblings = [edit for edit in self._siblings.get(old_edit, ()) if edit != old_edit]
            if replacements := [*siblings, *candidate.candidate_edits.with_higher_numbers(old_edit)]:
                rest = candidate.without(old_edit)
                for edit, error_index, state in rest.try_edits(replacements):
                    if error_index > candidate.error_index:
                        self._siblings.setdefault(edit, [old_edit, *siblings])
                        yield Node(sort_edits([*rest.edits, edit]), error_index, state)

    def _children(self, candidate: RepairCandidate, extensions: Iterable[Extension]) -> list[Node]:
        """Returns a node for the cheapest edit that leads to each error and state."""
        cheapest: dict[tuple[int, Any], Edit] = {}
        for edit, error_index, state in sorted(extensions, key=lambda found: (-found.error_index, found.edit.cost)):
            cheapest.setdefault((error_index, state), edit)
        siblings = list(cheapest.values())[:_MAX_SIBLINGS]
        for edit in cheapest.values():
            self._siblings.setdefault(edit, siblings)
        return [Node(sort_edits([*candidate.edits, edit]), *error) for error, edit in cheapest.items()]

    def _priority(self, node: Node) -> float:
        return total_cost(node.edits) - _REWARD_PER_WORD * self._root.sheet.words_before[node.error_index]

    def _push(self, priority: float, node: Node, stage: int) -> None:
        heapq.heappush(self._queue, (priority, next(self._tie_breaks), node, stage))

    def _push_best(self, nodes: Iterable[Node]) -> None:
        pushed = 0
        for node in sorted(nodes, key=self._priority):
            error, cost = (node.error_index, node.state), total_cost(node.edits)
            if pushed < _MAX_CHILDREN and cost < self._lowest_costs.get(error, cost + 1):
                self._lowest_costs[error] = cost
                pushed += 1
                # The growing penalty keeps many similar children from delaying a different candidate.
                self._push(self._priority(node) + 2 * log2(pushed), node, 0)
                self.furthest = min(self.furthest, node, key=lambda best: (-best.error_index, total_cost(best.edits)))


class Refinement:
    """Improves a legal candidate and finds the alternatives. `best` is always legal, even if the time runs out."""

    def __init__(self, candidate: RepairCandidate, search: BestFirstSearch) -> None:
        self.best = candidate
        self.alternatives: dict[Edit, list[Edit]] = {}
        self._search = search

    def run(self) -> None:
        """Raises OutOfTime."""
        while shorter := self._find_fewer_edits():
            self.best = shorter
        while cheaper := self._find_cheaper_edit():
            self.best = cheaper
            self.alternatives.clear()

    def _find_fewer_edits(self) -> RepairCandidate | None:
        """Tries to drop an edit, or to replace two by one. A later edit often just makes up for a wrong one."""
        best, sheet = self.best, self.best.sheet
        for edit in best.edits:
            if (rest := best.without(edit)).is_legal:
                return rest
            for node in self._search.replace_earlier_edits(rest):
                if node.error_index > sheet.last_index and total_cost(node.edits) < total_cost(best.edits):
                    return best.with_edits(node.edits)
        for first, second in pairwise(edit for edit in best.edits if edit.cost):
            if (rest := best.without(first, second)).is_legal:
                return rest
            is_claim = second.kind in CLAIM_KINDS  # A wrong edit at any distance can spoil the score.
            if is_claim or sheet.words_before[second.first_index] - sheet.words_before[first.first_index] <= _FAR:
                max_cost = MAX_EDIT_COST if is_claim else first.cost + second.cost
                extensions = chain(rest.word_extensions(0, _FAR, max_cost), rest.turn_extensions(max_cost))
                if solutions := _solutions(rest, extensions):
                    return rest.with_edits([*rest.edits, solutions[0]])
        return None

    def _find_cheaper_edit(self) -> RepairCandidate | None:
        """Takes back each edit in turn and tries all others in its place. Those that fit are its alternatives."""
        for edit in self.best.edits:
            if (rest := self.best.without(edit)).is_legal:
                return rest
            max_cost = MAX_EDIT_COST if edit.kind in CLAIM_KINDS else edit.cost + _ALTERNATIVE_MARGIN
            solutions = _solutions(rest, chain(rest.word_extensions(max_cost=max_cost), rest.turn_extensions(max_cost)))
            if solutions and solutions[0].cost < edit.cost:
                return rest.with_edits([*rest.edits, solutions[0]])
            solutions += _solutions(rest, rest.try_edits(rest.candidate_edits.with_higher_numbers(edit)))
            distinct: dict[object, Edit] = {}  # Edits that give the same game count as one.
            for solution in [edit, *sorted(solutions, key=lambda other: other.cost)]:
                distinct.setdefault(rest.words_with(solution) if solution.changes_actions else solution.kind, solution)
            self.alternatives[edit] = list(distinct.values())[1:]
        return None


def _solutions(candidate: RepairCandidate, extensions: Iterable[Extension]) -> list[Edit]:
    """Returns the edits that make the candidate legal, the cheapest first."""
    edits = (edit for edit, error_index, _state in extensions if error_index > candidate.sheet.last_index)
    return sorted(edits, key=lambda edit: edit.cost)
