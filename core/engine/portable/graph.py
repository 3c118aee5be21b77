"""The positions that one search has met, with everything that it knows about them.

The graph is also the transposition table: a state has one node, however it was reached. Nothing is assumed about
repetitions, because a state holds all that the rules depend on. So a proof rests on finished games alone, and a
position whose value depends on a cycle is never solved.
"""

import math
import random
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from kifu.core.abilities import Auctions, Dice
from kifu.core.actions import Action
from kifu.core.engine.searcher import Limits
from kifu.core.game import AnyGame, score_lead

Shares = tuple[float, ...]
Ordering = Callable[[Any], Sequence[Action]]  # returns the legal actions of a decision, best first

WIN = 1e9  # the bonus for a won game, larger than any lead in points
_ACTIONS_PER_NODE = 8  # generating this many actions counts as one node
_MAX_SIZE = 400_000  # counted as nodes are; beyond this, new positions are searched but not stored
_TOLERANCE = 1e-12  # shares that differ by less are equal but for rounding


class Certainty(IntEnum):
    ESTIMATE = 0
    SETTLED = 1  # more search would change nothing, but a third seat's free choice or an untried bid could
    EXACT = 2


class Value(NamedTuple):
    """The value of a position."""

    shares: Shares
    score: float  # with two seats, the first maximises this and the second minimises it
    certainty: Certainty = Certainty.ESTIMATE
    margin: float | None = None

    def for_seat(self, seat: int) -> float:
        """Returns the number that this seat maximises."""
        if len(self.shares) > 2:
            return self.shares[seat]
        return -self.score if seat else self.score


def shrink_to_even(shares: Shares, weight: float) -> Shares:
    """Moves shares towards equality. A weight of 1 leaves them unchanged, and 0 makes them equal."""
    even = 1 / len(shares)
    return tuple(even + weight * (share - even) for share in shares)


def average(values: Sequence[Value], odds: Sequence[float]) -> Value:
    """Returns the value of a position that leads to each of these values with the given probability."""
    certainty = min(value.certainty for value in values)
    if all(value.shares == values[0].shares for value in values):  # A sum would make a sure win 0.999999.
        return values[0]._replace(certainty=certainty)
    by_seat = zip(*(value.shares for value in values), strict=True)
    shares = tuple(sum(share * odd for share, odd in zip(column, odds, strict=True)) for column in by_seat)
    return Value(shares, shares[0], certainty)


class Rules:
    """Calls a game's rules, and counts the work in nodes: one for each action played and for every few generated."""

    def __init__(self, game: AnyGame, seed: int) -> None:
        self.game, self.rng = game, random.Random(seed)
        self.auctions = game if isinstance(game, Auctions) else None
        self.nodes = 0

    def plausible_offers(self, state: Any) -> list[Action]:
        """Returns a few sensible bids during an auction, and otherwise nothing."""
        return list(dict.fromkeys(self.auctions.plausible_offers(state))) if self.auctions else []

    def odds(self, state: Any) -> tuple[list[Action], list[float]]:
        """Returns the rolls that can come up, and their probabilities."""
        assert isinstance(self.game, Dice), "a game with dice is a kifu.plugin.Dice"
        possible = [(roll, odd) for roll, odd in self.game.odds(state) if odd]
        return [roll for roll, _ in possible], [odd for _, odd in possible]

    def random_steps(self, state: Any, nodes: int) -> Iterator[tuple[int | None, Action, int, Any]]:
        """Plays at random until the game ends or the nodes are used up.

        Each step is the seat that decided (None for a roll), its action, the number of choices, and the next state.
        """
        game, rng, node_limit = self.game, self.rng, self.nodes + nodes
        while self.nodes < node_limit and (turn := game.turn(state)).seat is not None:
            actions: Sequence[Action]
            if turn.dice:
                actions, odds = self.odds(state)
                action = rng.choices(actions, odds)[0]
            else:
                actions = self.plausible_offers(state) or game.legal(state)
                action = rng.choice(actions)
            self.nodes += 1 + len(actions) // _ACTIONS_PER_NODE
            state = game.play(state, action)
            yield None if turn.dice else turn.seat, action, len(actions), state


class TableEntry(NamedTuple):
    """The result of the last depth-first search of a node. The true score lies between the two bounds."""

    turns: int
    steps: int
    value: Value
    lower: float
    upper: float


class Node:
    """A position. `actions`, `children` and `odds` are parallel, and are empty until the node is expanded."""

    # Most nodes keep most of these defaults, so they stand here and cost nothing.
    actions: Sequence[Action] = ()
    odds: Sequence[float] = ()
    children: "list[Node | None]"
    has_all_actions = True  # false in an auction, where most bids are left out
    best: int | None = None  # the index of the best action so far
    solution: Value | None = None  # a value that more search cannot change
    distance = 0  # the number of actions in the solution's principal variation
    estimate: Value | None = None  # the static evaluation
    entry: TableEntry | None = None
    visits = 0  # the playouts that passed through here
    totals: Sequence[float] = ()  # the sum of their shares

    def __init__(self, state: Any, seat: int, mover: int, dice: bool) -> None:
        self.state, self.seat, self.mover, self.dice = state, seat, mover, dice

    def solve(self, solution: Value, best: int, child: "Node") -> Value:
        self.solution, self.best, self.distance = solution, best, child.distance + 1
        return solution


class Graph(Rules):
    """The nodes of one search. With `margins`, a larger lead is better even when the winner is the same."""

    def __init__(
        self, game: AnyGame, state: Any, limits: Limits, seed: int, ordering: Ordering | None, *, margins: bool
    ) -> None:
        super().__init__(game, seed)
        self.limits, self.ordering, self.margins = limits, ordering, margins
        self._table: dict[Any, Node] = {}
        self._size = self._lookups = 0
        self.root = self._new_node(state)  # It stays out of the table, because it may be limited to one action.

    @property
    def is_exhausted(self) -> bool:
        return self.limits.is_exhausted(self.nodes)

    @property
    def transposition_rate(self) -> float:
        """The fraction of the actions played that led to a known position."""
        return 1 - len(self._table) / self._lookups if self._lookups else 0.0

    def _new_node(self, state: Any) -> Node:
        game, turn = self.game, self.game.turn(state)
        node = Node(state, turn.seat or 0, turn.mover, turn.dice)
        if turn.seat is None and (outcome := game.outcome(state)):
            shares = outcome.shares(game.seats)
            if self.margins:
                lead = score_lead(game, state, 0)
                node.solution = Value(shares, lead + WIN * (shares[0] - shares[1]), Certainty.EXACT, lead)
            else:
                node.solution = Value(shares, shares[0], Certainty.EXACT)
        return node

    def expand(self, node: Node, only: Action | None = None) -> None:
        """Generates a node's actions, unless it has them. They are shuffled, so that the seed breaks ties."""
        if node.actions:
            return
        if only:
            node.actions = [only]
        elif node.dice:
            node.actions, node.odds = self.odds(node.state)
        elif offers := self.plausible_offers(node.state):
            node.actions, node.has_all_actions = offers, False
        elif self.ordering and node is not self.root:
            node.actions = self.ordering(node.state)
        else:
            node.actions = actions = list(self.game.legal(node.state))
            self.rng.shuffle(actions)
        node.children = [None] * len(node.actions)
        self.nodes += len(node.actions) // _ACTIONS_PER_NODE
        self._size += len(node.actions) // _ACTIONS_PER_NODE

    def child(self, node: Node, index: int) -> Node:
        """Returns the node after one of an expanded node's actions."""
        if child := node.children[index]:
            return child
        self.nodes += 1
        self._lookups += 1
        state = self.game.play(node.state, node.actions[index])
        if not (child := self._table.get(state)):
            child = self._new_node(state)
            if self._size > _MAX_SIZE and node is not self.root:
                return child
            self._table[state] = child
            self._size += 1
        node.children[index] = child
        return child

    def is_best_possible(self, value: Value | None, seat: int) -> bool:
        """Returns whether a value is a proven win that no other action could improve on."""
        return value is not None and value.shares[seat] == 1 and value.certainty is Certainty.EXACT and not self.margins

    def settle(self, node: Node) -> Value | None:
        """Solves an expanded node if its solved children decide it, and returns its solution."""
        solved = [
            (index, child, child.solution) for index, child in enumerate(node.children) if child and child.solution
        ]
        if not node.dice and (wins := [item for item in solved if self.is_best_possible(item[2], node.seat)]):
            index, child, solution = min(wins, key=lambda item: item[1].distance)
            return node.solve(solution, index, child)
        if len(solved) < len(node.children):
            return None
        solutions = [solution for _, _, solution in solved]
        if node.dice:
            index, child, _ = max(solved, key=lambda item: item[1].distance)
            return node.solve(average(solutions, node.odds), index, child)
        highest = max(solution.for_seat(node.seat) for solution in solutions)
        tied = [item for item in solved if item[2].for_seat(node.seat) >= highest - _TOLERANCE]
        index, child, solution = tied[0]
        if not solution.shares[node.seat]:  # A long defence gives the opponents more chances to go wrong.
            index, child, solution = max(tied, key=lambda item: item[1].distance)
        certainty = min(solution.certainty for solution in solutions)
        if any(math.dist(other.shares, solution.shares) > len(other.shares) * _TOLERANCE for _, _, other in tied):
            # The seat is a kingmaker: its choice matters only to the others.
            solution, certainty = average([item[2] for item in tied], [1 / len(tied)] * len(tied)), Certainty.SETTLED
        if not node.has_all_actions:
            certainty = Certainty.SETTLED
        return node.solve(solution._replace(certainty=certainty), index, child)

    def find_win_in_turn(self, start: Node, nodes: int) -> None:
        """Solves a decision if its seat can win before anyone else acts. `nodes` limits all but the first action.

        The search is breadth first, because a turn may go round in circles and only the shortest win makes progress.
        """
        queue: deque[tuple[Node, ...]] = deque([(start,)])
        seen, node_limit = {start}, None
        while queue and (node_limit is None or (self.nodes < node_limit and not self.limits.is_exhausted(0))):
            path = queue.popleft()
            self.expand(path[-1])
            for index in range(len(path[-1].actions)):
                child = self.child(path[-1], index)
                if self.is_best_possible(child.solution, start.seat):
                    for node in reversed(path):
                        self.settle(node)
                    return
                if child.seat == start.seat and not (child.dice or child.solution or child in seen):
                    seen.add(child)
                    queue.append((*path, child))
            node_limit = node_limit or self.nodes + nodes

    def principal_variation(self, max_length: int) -> tuple[Action, ...]:
        """Returns the best actions from the root on, up to the next roll."""
        line: list[Action] = []
        node: Node | None = self.root
        while node and node.best is not None and not node.dice and len(line) < max_length:
            line.append(node.actions[node.best])
            node = node.children[node.best]
        return tuple(line)
