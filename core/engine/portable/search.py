"""The search for any game, with two to six seats, dice, and turns of several actions.

A search builds one graph of positions, and each iteration does two things with it:

1. It improves the estimates. With a static evaluation it looks one turn further ahead, and otherwise it doubles the
   number of playouts. If those are long, a search for forced wins checks their choice.
2. It tries to solve the root, by searching to the end of the game. A small game spends most of its nodes on this.

Both steps mark the positions that they solve, and each uses the other's proofs. A solved root ends the search.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from kifu.core.abilities import Dice
from kifu.core.actions import Action
from kifu.core.engine.portable.evaluation import UNPROVEN_WEIGHT, Evaluation, find_evaluation
from kifu.core.engine.portable.graph import WIN, Certainty, Graph, Node, Ordering, Rules, Shares, Value, shrink_to_even
from kifu.core.engine.portable.minimax import Minimax
from kifu.core.engine.portable.playouts import Playouts
from kifu.core.engine.portable.tactics import Tactics
from kifu.core.engine.searcher import NO_NOISE, Budget, Limits, SearchResult, shares_from_margin
from kifu.core.game import AnyGame

_NODES_WITH_EVALUATION, _NODES_WITH_PLAYOUTS = 2_000, 10_000
_NODES_PER_FIRST_ACTION = 25  # so that a game with hundreds of actions still sees the replies to the better ones
_NODES_IF_SOLVABLE = 180_000  # A search ends with its proof, so it seldom uses more than a part of these.
_MAX_DEPTH = 60
_MAX_LINE_LENGTH = 60
_BASE_NODES = 50  # playouts have no depth, so iteration d gives them this many nodes times 2 ** d
_TACTICS_RATIO = 4  # the search for forced wins may use this many times the nodes of the playouts
_QUICK_SEARCH_NODES = 1_000  # for a static evaluation by playouts, and for finding a win in the root's turn
_SIZE_TRIALS = 4
_MAX_SIZE = 10**12  # a game with more ways to finish counts as large at any budget
_MANY_TRANSPOSITIONS = 0.5  # above this rate a game has few positions, however many ways lead through them
# The solver's nodes for each node that is spent on estimates.
_SOLVER_RATIO_IF_SMALL, _SOLVER_RATIO_IF_LARGE = 3, 0.05


@lru_cache(maxsize=32)
def default_nodes(game: AnyGame) -> int:
    """Returns the default budget, which takes a fraction of a second, or a little more if that solves the game."""
    start = game.start()
    is_small = _estimate_size(Rules(game, NO_NOISE), start) <= _MAX_SIZE
    if is_small and solve(game, start, Budget(nodes=_NODES_IF_SOLVABLE // 3)):
        return _NODES_IF_SOLVABLE
    if not find_evaluation(game):
        return _NODES_WITH_PLAYOUTS
    return max(_NODES_WITH_EVALUATION, _NODES_PER_FIRST_ACTION * len(game.legal(start)))


def solve(game: AnyGame, state: Any, budget: Budget) -> Shares | None:
    """Returns each seat's exact share with best play, or None if it cannot be proved within the budget."""
    root = solve_graph(game, state, budget)
    return root.solution.shares if root and root.solution else None


def solve_graph(game: AnyGame, state: Any, budget: Budget) -> Node | None:
    """Returns the root of a graph that proves the exact shares, or None if the budget is too small for one."""
    graph = Graph(game, state, Limits(budget), NO_NOISE, None, margins=False)
    Minimax(graph).prove(graph.limits.nodes)
    solution = graph.root.solution
    return graph.root if solution and solution.certainty is Certainty.EXACT else None


class PortableSearch:
    """The `Searcher`. Its seed breaks ties between equal actions, and drives the playouts.

    `evaluation` replaces the game's own. With `ordering` and `width`, it looks ahead through only the first few actions
    of each position below the root.
    """

    def __init__(
        self,
        game: AnyGame,
        evaluation: Evaluation | None = None,
        ordering: Ordering | None = None,
        width: int | None = None,
    ) -> None:
        self.game, self.ordering, self.width = game, ordering, width
        self.evaluation = evaluation or find_evaluation(game)
        self._spread = self.evaluation.spread if self.evaluation else None

    def deepen(self, state: Any, limits: Limits, seed: int, only: Action | None = None) -> Iterator[SearchResult]:
        graph = self._new_graph(state, limits, seed)
        root, minimax, playouts = graph.root, Minimax(graph, self.evaluation, self.width), Playouts(graph)
        tactics, allows_tactics = Tactics(graph), self.game.seats == 2 and not isinstance(self.game, Dice)
        graph.expand(root, only)
        if not graph.margins:
            graph.find_win_in_turn(root, min(_QUICK_SEARCH_NODES, limits.nodes // 4))
        value = minimax.best_static_value() if self.evaluation and not root.solution else None
        size = 0
        for depth in limits.depths(_MAX_DEPTH):
            nodes_before = graph.nodes
            if self.evaluation:
                deeper = minimax.look_ahead(depth)
                if not deeper and depth > 1:
                    return
                value = deeper or value
            elif depth > 1 and not tactics.is_unfinished:
                playouts.run(_BASE_NODES << depth)
            if depth > 1 and not (root.solution or minimax.is_too_deep or graph.is_exhausted):
                size = size or _estimate_size(graph, state)
                is_small = size <= min(graph.nodes**2, _MAX_SIZE) or graph.transposition_rate > _MANY_TRANSPOSITIONS
                ratio = _SOLVER_RATIO_IF_SMALL if is_small else _SOLVER_RATIO_IF_LARGE
                minimax.prove(int(ratio * (graph.nodes - nodes_before)))
            if not (self.evaluation or root.solution):
                shares = playouts.choose_line()
                if allows_tactics and playouts.are_long:
                    chosen = tactics.run(_TACTICS_RATIO * _BASE_NODES << depth)
                    shares = playouts.reported_shares(chosen) if chosen else playouts.choose_line()
                value = Value(shares, shares[0])
            final = root.solution or value
            assert final
            exact = final.certainty is Certainty.EXACT
            # Beyond its depth, the best actions in the graph are left over from other lines.
            line = graph.principal_variation(depth if self.evaluation and not root.solution else _MAX_LINE_LENGTH)
            # In a game with margins, the winner may be proven before the margin is.
            is_decided = abs(final.score) > WIN / 2 and not minimax.left_out_actions
            shares = final.shares if is_decided else self._shares(state, final)
            yield SearchResult(line, shares, final.margin, exact, depth, graph.nodes)
            if root.solution or graph.is_exhausted:
                return

    def static_evaluation(self, state: Any) -> Shares:
        graph = self._new_graph(state, Limits(Budget(nodes=_QUICK_SEARCH_NODES)), NO_NOISE)
        if self.evaluation:
            minimax = Minimax(graph, self.evaluation)
            end = graph.root if self.game.turn(state).opens else minimax.finish_turn(graph.root)
            return self._shares(state, minimax.static_value(end))
        playouts = Playouts(graph)
        playouts.run(_QUICK_SEARCH_NODES)
        return playouts.reported_shares(graph.root)

    def _new_graph(self, state: Any, limits: Limits, seed: int) -> Graph:
        return Graph(self.game, state, limits, seed, self.ordering, margins=self._spread is not None)

    def _shares(self, state: Any, value: Value) -> Shares:
        """Returns the shares to report. They are 0 or 1 only if they are exact."""
        if value.certainty is Certainty.EXACT:
            return value.shares
        if self._spread and value.margin is not None:
            return shares_from_margin(value.margin, self._spread(state))
        return shrink_to_even(value.shares, UNPROVEN_WEIGHT) if min(value.shares) == 0 else value.shares


def _estimate_size(rules: Rules, state: Any) -> int:
    """Estimates the number of ways to finish a game, as the product of the choices in a random game.

    With pruning, a proof takes a few times the square root of that number of nodes.
    """
    largest = 1
    for _trial in range(_SIZE_TRIALS):  # One random game may end early by chance.
        size = 1
        for _, _, choices, _ in rules.random_steps(state, _QUICK_SEARCH_NODES):
            if (size := size * choices) > _MAX_SIZE:
                return size
        largest = max(largest, size)
    return largest
