"""Estimates the values in the graph by Monte Carlo tree search, for a game that has no static evaluation.

Each simulation selects a path from the root, plays a random game from its end, and backs the result up. Solved nodes
are not visited again, as in MCTS-Solver. An action with few visits borrows from the simulations in which its seat
played it later on, which is known as RAVE.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from operator import add

from kifu.core.actions import Action
from kifu.core.engine.portable.graph import Graph, Node, Shares
from kifu.core.game import share_of_win

_MAX_PLAYOUT_NODES = 1_000  # a longer random game counts as a draw
_NODES_PER_FAST_PLAYOUT = 10  # what one call of `Game.playout` counts as
_TURN_SEARCH_NODES = 400  # for finding a win later in the same turn
_CHECK_INTERVAL = 1.15  # the best action is checked whenever the nodes have grown by this factor
_LONG_PLAYOUT = 100  # actions
_EXPLORATION = 2.0
_MAX_RAVE_VISITS = 20  # the borrowed results weigh as much as this many visits at most
_PRIOR_VISITS = 100  # imaginary draws in every reported value, so that chance alone earns no action a glyph

_Decision = tuple[int | None, Action]  # the seat is None for a roll


class Playouts:
    """The Monte Carlo search of one graph."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.seats = graph, graph.game.seats
        self._next_check = 0.0
        self._games = self._actions = 0  # of the random games, apart from those of `Game.playout`
        self._safe: set[Node] = set()  # the root's children that have passed `_check_choice`
        self._checked = {graph.root}  # the nodes that were searched for a win in their turn
        # For each node and action, how often its seat played that action there or later, and the sum of its shares.
        self._rave: defaultdict[Node, dict[Action, tuple[int, float]]] = defaultdict(dict)

    @property
    def are_long(self) -> bool:
        """Whether the random games so far were too long to say much about their first actions."""
        return self._actions > _LONG_PLAYOUT * self._games

    def run(self, nodes: int) -> None:
        """Runs simulations for this many more nodes, or until the root is solved."""
        graph, node_limit = self.graph, self.graph.nodes + nodes
        while graph.nodes < node_limit and not (graph.root.solution or graph.is_exhausted):
            self._simulate()
            if graph.nodes >= self._next_check:
                self._check_choice()
        self._check_choice()

    def _check_choice(self) -> None:
        """Makes sure that the best way to play this turn does not lose at once, trying one way after another."""
        graph, root = self.graph, self.graph.root
        self._next_check = graph.nodes * _CHECK_INTERVAL
        while not root.solution:
            path = [root]
            while path[-1].seat == root.seat and not (path[-1].solution or path[-1].dice or path[-1] in path[:-1]):
                graph.expand(path[-1])
                if graph.settle(path[-1]):
                    break
                path.append(graph.child(path[-1], self._best_index(path[-1])))
            self._check_for_win(path[-1])
            for node in reversed(path[:-1]):
                graph.settle(node)
            if len(path) == 1:
                return
            if not path[-1].solution:
                self._safe.add(path[1])
            if not path[-1].solution or path[-1].solution.shares[root.seat] or graph.is_exhausted:
                return

    def choose_line(self) -> Shares:
        """Marks the best actions from the root on, and returns the shares after the first."""
        node, seen = self.graph.root, set[Node]()
        while node.actions and not (node.solution or node.dice or node in seen) and (node.visits > 1 or not seen):
            seen.add(node)
            node.best = self._best_index(node, prefer_safe=node is self.graph.root)
            node = self.graph.child(node, node.best)
        assert self.graph.root.best is not None
        return self.reported_shares(self.graph.child(self.graph.root, self.graph.root.best))

    def reported_shares(self, node: Node) -> Shares:
        """Returns a node's shares, moved towards equality as far as the evidence is weak."""
        if node.solution:
            return node.solution.shares
        totals = node.totals or [0.0] * self.seats
        return tuple((total + _PRIOR_VISITS / self.seats) / (node.visits + _PRIOR_VISITS) for total in totals)

    def _best_index(self, node: Node, *, prefer_safe: bool = False) -> int:
        """Returns the action with the highest lower confidence bound. An untried one is better than a proven loss."""

        def lower_bound(index: int) -> float:
            child = node.children[index]
            if child and child.solution:
                return child.solution.shares[node.seat] or -math.inf
            bound = self._mean_share(node, index) - 1 / math.sqrt(child.visits + 1 if child else 1)
            return bound - 2 if prefer_safe and child not in self._safe else bound

        return max(range(len(node.actions)), key=lower_bound)

    def _mean_share(self, node: Node, index: int) -> float:
        """Returns an action's average result for the seat that decides, blended with its RAVE results."""
        rave = self._rave.get(node)
        count, total = rave.get(node.actions[index], (0, 0.0)) if rave else (0, 0.0)
        prior, weight = (total + 2 / self.seats) / (count + 2), min(count, _MAX_RAVE_VISITS) + 1
        child = node.children[index]
        if not (child and child.visits):
            return prior
        return (child.totals[node.seat] + weight * prior) / (child.visits + weight)

    def _simulate(self) -> None:
        graph, node = self.graph, self.graph.root
        path, decisions = [node], list[_Decision]()
        while not node.solution and (node.visits or node is graph.root):
            graph.nodes += 1
            graph.expand(node)
            if 2 * node.visits >= len(node.actions):  # Trying every action is not worth it for a node with few visits.
                self._check_for_win(node)
            if node.solution or (all(child and child.solution for child in node.children) and graph.settle(node)):
                break
            index = self._select(node)
            decisions.append((None if node.dice else node.seat, node.actions[index]))
            node = graph.child(node, index)
            if node in path:  # The game has gone round in a circle.
                break
            path.append(node)
        shares = node.solution.shares if node.solution else self._play_out(node, decisions)
        self._back_up(path, decisions, shares)

    def _check_for_win(self, node: Node) -> None:
        if not (node in self._checked or node.dice or node.solution):
            self._checked.add(node)
            self.graph.find_win_in_turn(node, _TURN_SEARCH_NODES)

    def _select(self, node: Node) -> int:
        """Returns the action to follow: a random roll, or the unsolved one with the highest upper confidence bound."""
        if node.dice:
            return self.graph.rng.choices(range(len(node.actions)), node.odds)[0]
        # With many actions there is less exploration, so the search stays with an action for as long as it wins.
        exploration = _EXPLORATION * math.sqrt(node.visits) / len(node.actions)
        bounds = {
            index: self._mean_share(node, index) + exploration / (child.visits + 1 if child else 1)
            for index, child in enumerate(node.children)
            if not (child and child.solution)
        }
        return max(bounds, key=bounds.__getitem__)

    def _play_out(self, node: Node, decisions: list[_Decision]) -> Shares:
        """Returns the result of one random game, and appends its actions to `decisions`."""
        graph, state = self.graph, node.state
        winners = graph.game.playout(state, graph.rng)
        if winners is not None:
            graph.nodes += _NODES_PER_FAST_PLAYOUT
            decisions.clear()  # RAVE needs the whole game.
            return tuple(share_of_win(seat, winners) for seat in range(self.seats))
        self._games += 1
        for seat, action, _, after in graph.random_steps(node.state, _MAX_PLAYOUT_NODES):
            decisions.append((seat, action))
            state = after
            self._actions += 1
            if graph.limits.seconds_left == 0:
                break
        outcome = graph.game.outcome(state)
        return outcome.shares(self.seats) if outcome else (1 / self.seats,) * self.seats

    def _back_up(self, path: Sequence[Node], decisions: Sequence[_Decision], shares: Shares) -> None:
        child = None
        for depth, node in reversed(list(enumerate(path))):
            if child and child.solution and not node.solution:
                self.graph.settle(node)
            if node.solution:
                shares = node.solution.shares
            elif child and not node.dice:
                for action in {action for seat, action in decisions[depth:] if seat == node.seat}:
                    count, total = self._rave[node].get(action, (0, 0.0))
                    self._rave[node][action] = count + 1, total + shares[node.seat]
                shares = _better_solution(node, child) or shares
            node.visits += 1
            node.totals = list(map(add, node.totals, shares)) if node.totals else shares
            child = node


def _better_solution(node: Node, visited: Node) -> Shares | None:
    """Returns the shares of a solved action that the seat would prefer to the visited one, if there is any."""
    solved = [child.solution.shares for child in node.children if child and child.solution]
    best = max(solved, key=lambda shares: shares[node.seat], default=None)
    return best if best and best[node.seat] > visited.totals[node.seat] / visited.visits else None
