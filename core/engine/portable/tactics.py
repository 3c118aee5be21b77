"""Looks for forced wins two turns ahead, in a two-seat game without dice whose random games are long.

In a game like chess, a budget pays for only a few random games, and their results say next to nothing about the first
action. The same nodes are enough to find a mate in two, and to avoid one. So the playouts only suggest an action, and
this search accepts it or chooses another.

A defender who could go round in circles within a turn must still end that turn. The graph cannot prove this, so the
results here choose the action, and count as proofs only where the graph can settle them.
"""

from collections import deque
from collections.abc import Iterator
from itertools import pairwise

from kifu.core.actions import Action
from kifu.core.engine.portable.graph import Graph, Node

_MAX_DECISIONS_PER_TURN = 60  # a turn may branch into millions of positions

_Path = tuple[Node, ...]  # the positions of one turn, from its start to its end


class _Stopped(Exception):
    """Unwinds the search when its nodes or its time are used up."""


class Tactics:
    """The search for forced wins in one graph. Each run continues from what the last one found."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.is_unfinished = False
        self._choice: _Path = ()
        self._is_choice_safe = False
        self._node_limit = 0
        self._wins: dict[tuple[Node, int], _Path] = {}  # the results of `_find_win`
        self._killers: set[tuple[int, Action]] = set()  # actions that won or defended elsewhere, and are tried first

    def run(self, nodes: int) -> Node | None:
        """Checks the root's best action for this many more nodes, and replaces it if another is better.

        Returns the node after the chosen action, or None if there is no choice yet.
        """
        self._node_limit, self.is_unfinished = self.graph.nodes + nodes, False
        try:
            self._choose()
        except _Stopped:
            self.is_unfinished = True
        seat, choice = self.graph.root.seat, self._choice
        if not choice or any(node.solution and not node.solution.shares[seat] for node in choice):
            return None
        for node, child in pairwise(choice):
            if not node.solution:
                node.best = node.children.index(child)
        return choice[1]

    def _choose(self) -> None:
        root = self.graph.root
        suggested, opponent = None if root.best is None else root.children[root.best], 1 - root.seat
        paths = sorted(self._turns(root), key=lambda path: path[1] is not suggested)
        for path in paths:
            if self._is_won(path[-1], opponent, 1):
                self._settle(path)
                continue
            if not self._is_choice_safe:
                self._choice = path
            if win := self._find_win(root, 2):
                self._choice = win
                return
            if not self._is_won(path[-1], opponent, 2):
                self._choice, self._is_choice_safe = path, True
                return
            self._settle(path)

    def _is_won(self, node: Node, seat: int, turns: int) -> bool:
        """Returns whether a seat can force a win within this many turns of its own."""
        if node.solution or not turns:
            return self.graph.is_best_possible(node.solution, seat)
        if node.seat == seat:
            return bool(self._find_win(node, turns))
        for path in self._turns(node):
            is_cut_short = path[-1].seat == node.seat and not path[-1].solution
            if is_cut_short or not self._is_won(path[-1], seat, turns):
                self._add_killer(path)
                return False
            self._settle(path)
        return True

    def _find_win(self, node: Node, turns: int) -> _Path:
        """Returns a turn with which the seat to move wins within this many turns, or an empty path."""
        if (node, turns) not in self._wins:
            win = next((path for path in self._turns(node) if self._is_won(path[-1], node.seat, turns - 1)), ())
            self._wins[node, turns] = win
            if win:
                self._add_killer(win)
                self._settle(win)
        return self._wins[node, turns]

    def _turns(self, start: Node) -> Iterator[_Path]:
        """Yields the ways to finish a turn, the shortest first. Past the limit, the rest are yielded unfinished."""
        graph, seat = self.graph, start.seat
        queue: deque[_Path] = deque([(start,)])
        seen, decisions = {start}, 1
        while queue:
            if graph.nodes >= self._node_limit or graph.is_exhausted:
                raise _Stopped
            path = queue.popleft()
            graph.expand(node := path[-1])
            is_killer = [(seat, action) in self._killers for action in node.actions]
            for index in sorted(range(len(is_killer)), key=is_killer.__getitem__, reverse=True):
                if (child := graph.child(node, index)) in seen:
                    continue
                seen.add(child)
                if child.seat == seat and not child.solution and decisions < _MAX_DECISIONS_PER_TURN:
                    decisions += 1
                    queue.append((*path, child))
                else:
                    yield (*path, child)

    def _add_killer(self, path: _Path) -> None:
        start = path[0]
        self._killers.add((start.seat, start.actions[start.children.index(path[1])]))

    def _settle(self, path: _Path) -> None:
        for node in reversed(path[:-1]):
            if not node.solution:
                self.graph.settle(node)
