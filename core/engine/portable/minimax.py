"""Searches the graph depth first, either a number of turns ahead or to the end of the game.

A seat takes the action that is best for itself, and a roll is worth the average of its results. With two seats, that
is alpha-beta between the rolls; a seat may act twice in a row, so it is not negamax. With more seats it is max^n.

The depth is counted in turns, because evaluations are comparable only when every line has given each seat equally many
turns. A turn may be endless, as in Pig, so it is searched for a limited number of actions and then finished greedily.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

from kifu.core.actions import Action
from kifu.core.engine.portable.evaluation import Evaluation
from kifu.core.engine.portable.graph import Certainty, Graph, Node, TableEntry, Value, average

_UNLIMITED = 1_000_000  # turns or actions
_MAX_PLY = 300  # the longest line; each action takes two of Python's 1,000 stack frames
_STEPS_PER_TURN = 2  # at depth d, each turn is searched for d times this many actions
_MAX_EXTRA_ROLLS = 2  # rolls that are due at that limit are still made
_MAX_GREEDY_STEPS = 12


class _Stopped(Exception):
    """Unwinds the search when its nodes or its time are used up, or when a line is too long."""


class Minimax:
    """The depth-first search of one graph. With `width`, an estimate tries only that many actions below the root."""

    def __init__(self, graph: Graph, evaluation: Evaluation | None = None, width: int | None = None) -> None:
        self.graph, self.evaluation, self.width = graph, evaluation, width
        self.is_too_deep = False  # whether a line was too long to follow, as it is in a game with cycles
        self.left_out_actions = False
        self._has_two_seats = graph.game.seats == 2
        self._window = (-math.inf, math.inf) if graph.margins or not self._has_two_seats else (0.0, 1.0)
        self._cutoffs: defaultdict[tuple[int, Action], int] = defaultdict(int)  # the history heuristic
        self._steps = self._node_limit = 0
        self._root_value: Value | None = None

    def prove(self, nodes: int) -> None:
        """Tries to solve the root within this many more nodes. The next call continues from what this one proved."""
        best = self.graph.root.best
        self._run(_UNLIMITED, _UNLIMITED, self.graph.nodes + nodes)
        if not self.graph.root.solution:
            self.graph.root.best = best

    def look_ahead(self, turns: int) -> Value | None:
        """Returns the root's value at this depth. If the search is stopped, only the actions that it finished count."""
        root = self.graph.root
        value = self._run(turns, _STEPS_PER_TURN * turns, self.graph.limits.nodes)
        chosen = None if root.best is None else root.children[root.best]
        if not value and chosen and chosen.solution and not chosen.solution.shares[root.seat]:
            return self.best_static_value()  # The last choice has turned out to lose, and another might not.
        return value

    def best_static_value(self) -> Value:
        """Returns the root's value one action deep, whatever the limits."""
        root = self.graph.root
        values = [self.static_value(self.graph.child(root, index)) for index in range(len(root.actions))]
        root.best = max(range(len(values)), key=lambda index: values[index].for_seat(root.seat))
        return values[root.best]._replace(certainty=Certainty.ESTIMATE)

    def static_value(self, node: Node) -> Value:
        if node.solution:
            return node.solution
        if not node.estimate:
            assert self.evaluation, "only a search with an evaluation has a horizon"
            node.estimate = self.evaluation.value(node.state)
        return node.estimate

    def _run(self, turns: int, steps: int, node_limit: int) -> Value | None:
        self._steps, self._node_limit, self._root_value = steps, node_limit, None
        try:
            return self._search(self.graph.root, turns, steps, 0, *self._window)
        except _Stopped:
            return self._root_value

    def _search(self, node: Node, turns: int, steps: int, ply: int, alpha: float, beta: float) -> Value:
        """Returns a node's value with this many turns to go, and this many actions in the current one.

        A score outside the window is only a bound. Its certainty then says whether that bound is proven.
        """
        graph = self.graph
        if node.solution or not turns:
            return self.static_value(node)
        graph.nodes += 1
        if ply > _MAX_PLY:
            self.is_too_deep = True
            raise _Stopped
        if graph.nodes > self._node_limit or graph.is_exhausted:
            raise _Stopped
        if steps <= 0 and not (node.dice and steps > -_MAX_EXTRA_ROLLS):
            end, self.left_out_actions = self.finish_turn(node), True
            if end.mover == node.mover:
                return self.static_value(end)._replace(certainty=Certainty.ESTIMATE)
            return self._search(end, turns - 1, self._steps, ply + 1, alpha, beta)._replace(
                certainty=Certainty.ESTIMATE
            )
        if entry := node.entry:
            is_deep_enough = entry.value.certainty or (entry.turns == turns and entry.steps >= steps)
            if is_deep_enough and (entry.lower >= beta or entry.upper <= alpha or entry.lower == entry.upper):
                return entry.value
        graph.expand(node)
        if node.dice:
            value, (alpha, beta) = self._roll(node, turns, steps, ply), self._window
        else:
            value = self._decide(node, turns, steps, ply, alpha, beta)
        lower, upper = (
            value.score if value.score > alpha else -math.inf,
            value.score if value.score < beta else math.inf,
        )
        node.entry = TableEntry(turns, steps, value, lower, upper)
        return value

    def _next_depth(self, node: Node, child: Node, turns: int, steps: int) -> tuple[int, int]:
        return (turns, steps - 1) if child.mover == node.mover else (turns - 1, self._steps)

    def _roll(self, node: Node, turns: int, steps: int, ply: int) -> Value:
        values = []
        for index in range(len(node.actions)):
            child = self.graph.child(node, index)
            values.append(self._search(child, *self._next_depth(node, child, turns, steps), ply + 1, *self._window))
        value = average(values, node.odds)
        return (value.certainty and self.graph.settle(node)) or value

    def _decide(self, node: Node, turns: int, steps: int, ply: int, alpha: float, beta: float) -> Value:
        graph, seat, window = self.graph, node.seat, (alpha, beta)
        order = self._order(node, turns)
        certainty = Certainty.EXACT if node.has_all_actions else Certainty.SETTLED
        if len(order) < len(node.actions):
            certainty, self.left_out_actions = Certainty.ESTIMATE, True
        best, best_child, best_index = None, node, 0
        for index in order:
            if best and not turns - 1 and graph.is_exhausted:  # At the horizon, `_search` does not check the limits.
                raise _Stopped
            child = graph.child(node, index)
            value = self._search(child, *self._next_depth(node, child, turns, steps), ply + 1, alpha, beta)
            certainty = min(certainty, value.certainty)
            if best and value.for_seat(seat) <= best.for_seat(seat):
                continue
            best, best_child, best_index = value, child, index
            if node is graph.root and value.shares[seat]:  # An unfinished search does not choose a proven loss.
                node.best, self._root_value = index, value._replace(certainty=Certainty.ESTIMATE)
            if self._has_two_seats:
                alpha, beta = (alpha, min(beta, value.score)) if seat else (max(alpha, value.score), beta)
            if alpha >= beta or graph.is_best_possible(value, seat):
                self._cutoffs[seat, node.actions[index]] += 1
                certainty = value.certainty
                break
        assert best, "a game that is not over has a legal action"
        node.best = best_index
        if certainty and (solution := graph.settle(node)):
            return solution
        if not self._has_two_seats:  # Only `settle` notices a kingmaker.
            certainty = min(certainty, Certainty.SETTLED)
        if certainty is not best.certainty:
            best = best._replace(certainty=certainty)
        if certainty and window[0] < best.score < window[1]:
            node.solve(best, best_index, best_child)
        return best

    def _order(self, node: Node, turns: int) -> Sequence[int]:
        """Returns the indices of the actions to search, the most promising first."""
        graph, seat, is_proof = self.graph, node.seat, self._steps == _UNLIMITED
        order = list(range(len(node.actions)))
        if graph.ordering and node is not graph.root:
            order = order if is_proof else order[: self.width]
        else:
            order.sort(key=lambda index: -self._cutoffs.get((seat, node.actions[index]), 0))
            if self.evaluation and turns > 1:
                order.sort(key=lambda index: -self.static_value(graph.child(node, index)).for_seat(seat))
            elif is_proof:
                for index in order:
                    if graph.is_best_possible(graph.child(node, index).solution, seat):
                        return [index, *(other for other in order if other != index)]
        if node.best in order:
            order.remove(node.best)
            order.insert(0, node.best)
        return order

    def finish_turn(self, node: Node) -> Node:
        """Returns the node after the rest of the turn is played greedily, up to the next roll."""
        graph, mover = self.graph, node.mover
        for _ in range(_MAX_GREEDY_STEPS):
            if node.solution or node.dice or node.mover != mover:
                break
            graph.expand(node)
            seat, children = node.seat, [graph.child(node, index) for index in range(len(node.actions))]
            node = max(children, key=lambda child: (self.static_value(child).for_seat(seat), child.mover != mover))
        return node
