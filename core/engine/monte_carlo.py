"""Monte Carlo tree search for any game, with any number of seats, dice and turns of several actions.

It uses only the `Game` interface, and plays ChessNim and the plug-ins that do not suit alpha-beta. Each simulation
selects a path down the tree, expands the leaf, evaluates it and backs the value up. A leaf is evaluated by a random
playout, or by `RaceEvaluation` in a variant of a race.

As in MCTS-Solver, a node whose value is known is marked as solved and is not searched again. Values from playouts stay
near even until there are many of them, so `annotate` marks little but proven tactics in these games.
"""

import math
import random
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from kifu.core.abilities import Auctions, Dice
from kifu.core.actions import Action
from kifu.core.engine.searcher import Budget, Limits, SearchResult
from kifu.core.engine.win_probability import card_price
from kifu.core.game import AnyGame, Outcome, score_lead, share_of_win
from kifu.core.games.race import auctions
from kifu.core.games.race.base import RaceGame
from kifu.core.games.race.course import HEDGEHOGS, RaceState
from kifu.core.games.race.urigel import Urigel

Shares = tuple[float, ...]
Evaluation = Callable[[Any], Shares]

_ACTIONS_PER_NODE = 8  # generating this many actions counts as one node
_MAX_PLAYOUT_NODES = 400
_MAX_DEPTH = 40
_BASE_NODES = 100  # the tree has no single depth, so depth d means this many nodes times 2 ** d
_QUICK_SEARCH_NODES = 1_000  # for a static evaluation by playouts, and for finding a win in the root's turn
_TURN_SEARCH_NODES = 150  # for finding a win later in the same turn, below the root
_MAX_TREE_SIZE = 500_000  # untried actions count too; beyond this the tree stops growing, and playouts go on
_PRIOR_VISITS = 100  # imaginary drawn playouts in every reported value, so that chance alone earns no action a glyph
_UNPROVEN_WEIGHT = 0.98  # keeps a value that is not proven away from 0 and 1
_EXPLORATION_WITH_PLAYOUTS, _EXPLORATION_WITH_EVALUATION = 1.0, 0.2  # the constant in the confidence bounds

# The weights of RaceEvaluation are rules of thumb, and are not fitted.
_COVERED_PENALTY = 0.7  # extra steps for each hedgehog on top of this one
_PIT_PENALTY = 0.6  # extra steps in a pit, for each column that the last hedgehog is behind
_SPARE_WEIGHT = 0.3  # the weight of the hedgehog that need not finish
_TURNS_PER_STEP = 1.5
_SPREAD = 4.0  # times the square root of the turns left, this is the lead that makes the odds e to 1


class NodeCounter:
    """Calls the rules and counts the work in nodes: one for each action played, and one for every few generated."""

    def __init__(self, game: AnyGame, limits: Limits, seed: int) -> None:
        self.game, self.limits, self.rng = game, limits, random.Random(seed)
        self.nodes = 0

    @property
    def is_exhausted(self) -> bool:
        return self.limits.is_exhausted(self.nodes)

    def play(self, state: Any, action: Action) -> Any:
        self.nodes += 1
        return self.game.play(state, action)

    def plausible_offers(self, state: Any) -> list[Action]:
        """Returns a few sensible bids during an auction, and otherwise nothing."""
        return list(dict.fromkeys(self.game.plausible_offers(state))) if isinstance(self.game, Auctions) else []

    def choices(self, state: Any) -> Sequence[Action]:
        """Returns the actions to search. In an auction these are only a few of the possible bids."""
        actions = self.plausible_offers(state) or self.game.legal(state)
        self.nodes += len(actions) // _ACTIONS_PER_NODE
        return actions

    def odds(self, state: Any) -> Sequence[tuple[Action, float]]:
        assert isinstance(self.game, Dice), "a game with dice is a kifu.plugin.Dice"
        return self.game.odds(state)

    def play_randomly(self, state: Any, nodes: int) -> Any:
        """Plays random actions until the game ends or the nodes are used up, and returns the state that it reached."""
        node_limit = self.nodes + nodes
        while (turn := self.game.turn(state)).seat is not None and self.nodes < node_limit and not self.is_exhausted:
            if turn.dice:
                rolls, odds = zip(*self.odds(state), strict=True)
                state = self.play(state, self.rng.choices(rolls, odds)[0])
            else:
                state = self.play(state, self.rng.choice(self.choices(state)))
        return state

    def playout(self, state: Any) -> Shares:
        """Returns the result of one random game. If that is cut short, the leader in points gets part of a win."""
        game, last_state = self.game, self.play_randomly(state, _MAX_PLAYOUT_NODES)
        if outcome := game.outcome(last_state):
            return outcome.shares(game.seats)
        return _shrink_to_even(_shares_by_score(game, last_state), weight=0.5)


def _shares_by_score(game: AnyGame, state: Any) -> Shares:
    """Returns the shares if the highest score won now. In a game without a score they are equal."""
    scores = game.scores(state) or (0,) * game.seats
    ahead = [seat for seat, score in enumerate(scores) if score == max(scores)]
    return tuple(share_of_win(seat, ahead) for seat in range(game.seats))


def _shrink_to_even(shares: Shares, weight: float) -> Shares:
    """Moves shares towards equality. A weight of 1 leaves them unchanged, and 0 makes them equal."""
    even = 1 / len(shares)
    return tuple(even + weight * (share - even) for share in shares)


class RaceEvaluation:
    """A static evaluation for variants of the races, from the turns that each seat needs to finish.

    A race is too long for playouts, and its score stays 0 for most of the game.
    """

    def __init__(self, game: RaceGame) -> None:
        self.game = game
        self._whole_race = 3 * (game.course.columns - 1)  # the steps for which the cards' prices hold

    def __call__(self, state: RaceState) -> Shares:
        """Returns each seat's win probability. The highest bid of a running auction counts as a sale."""
        if state.auction:
            state = auctions.settle_auction(state, state.auction)
        turns_left = [self._turns_left(state, seat, steps) for seat, steps in enumerate(self._steps_left(state))]
        fewest = min(turns_left)
        spread = _SPREAD * math.sqrt(max(fewest, 0) + 1)
        weights = [math.exp(max(-5, (fewest - turns) / spread)) for turns in turns_left]
        return tuple(weight / sum(weights) for weight in weights)

    def _steps_left(self, state: RaceState) -> list[float]:
        course = self.game.course
        filled = [(index, stack) for index, stack in enumerate(state.stacks) if stack]
        rear_column = filled[0][0] // course.lanes if filled else 0
        by_seat: list[list[float]] = [[] for _ in range(self.game.seats)]
        for index, stack in filled:
            column = index // course.lanes
            steps = course.columns - 1 - column + (_PIT_PENALTY * (column - rear_column) if index in course.pits else 0)
            for above, seat in enumerate(reversed(stack)):
                by_seat[seat].append(steps + _COVERED_PENALTY * above if steps else 0)
        return [self._total_steps(sorted(steps)) for steps in by_seat]

    def _total_steps(self, steps: list[float]) -> float:
        """Adds up a seat's sorted distances. Hedgehogs that are not yet placed have the whole course before them."""
        all_steps = steps + [self.game.course.columns - 1.0] * (HEDGEHOGS - len(steps))
        needed, spare = all_steps[: self.game.to_finish], all_steps[self.game.to_finish :]
        return sum(needed) + _SPARE_WEIGHT * min(spare, default=0) if any(needed) else 0

    def _turns_left(self, state: RaceState, seat: int, steps: float) -> float:
        game, turns = self.game, _TURNS_PER_STEP * steps
        if not isinstance(game, Urigel):
            return turns
        cards = state.powers[seat]
        card_value = math.fsum(card_price(card, game.seats) for card in cards) * min(1, steps / self._whole_race)
        return max(turns - card_value, turns / 4) + state.chips[seat] / max(1, game.chips_returned(cards))


class MonteCarloSearch:
    """The `Searcher`. If a static evaluation is given, it replaces the playouts."""

    def __init__(self, game: AnyGame, evaluation: Evaluation | None = None) -> None:
        self.game, self.evaluation = game, evaluation

    def deepen(self, state: Any, limits: Limits, seed: int, only: Action | None = None) -> Iterator[SearchResult]:
        counter = NodeCounter(self.game, limits, seed)
        tree = _Tree(counter, self.evaluation, state, only)
        for depth in limits.depths(_MAX_DEPTH):
            if depth > 1:
                tree.grow(_BASE_NODES << depth)
            line, shares, exact = tree.best_line()
            yield SearchResult(line, shares, None, exact, depth, counter.nodes)
            if tree.root.solution or counter.is_exhausted:
                return

    def static_evaluation(self, state: Any) -> Shares:
        if outcome := self.game.outcome(state):
            return outcome.shares(self.game.seats)
        if self.evaluation:
            return self.evaluation(state)
        tree = _Tree(NodeCounter(self.game, Limits(Budget(nodes=_QUICK_SEARCH_NODES)), 0), None, state, None)
        tree.grow(_QUICK_SEARCH_NODES)
        return tree.reported_shares(tree.root)


class _Solution(NamedTuple):
    """The value of a solved node, which more simulations cannot change."""

    shares: Shares
    exact: bool  # false if dice, a third seat's free choice or an untried bid could change the result
    line: tuple[Action, ...] = ()


class _Node:
    """A state in the tree, with the sum of the shares of all simulations that passed through it."""

    __slots__ = ("children", "dice", "has_all_actions", "seat", "solution", "state", "totals", "untried", "visits")

    def __init__(self, game: AnyGame, state: Any) -> None:
        turn, outcome = game.turn(state), game.outcome(state)
        self.state, self.seat, self.dice = state, turn.seat or 0, turn.dice
        self.solution = _Solution(outcome.shares(game.seats), True) if outcome else None
        self.children: dict[Action, _Node] = {}
        self.untried: dict[Action, float] = {}  # with the seat's static evaluation, the best last
        self.has_all_actions = True  # false in an auction, where most bids are left out
        self.visits, self.totals = 0, [0.0] * game.seats

    def share(self, seat: int) -> float:
        return self.solution.shares[seat] if self.solution else self.totals[seat] / self.visits

    def add(self, shares: Shares) -> None:
        self.visits += 1
        self.totals = [total + share for total, share in zip(self.totals, shares, strict=True)]


class _Tree:
    """The tree of one search."""

    def __init__(self, counter: NodeCounter, evaluation: Evaluation | None, state: Any, only: Action | None) -> None:
        self.counter, self.game, self.evaluation = counter, counter.game, evaluation
        self.exploration = _EXPLORATION_WITH_EVALUATION if evaluation else _EXPLORATION_WITH_PLAYOUTS
        self.size = 0
        self.killer_moves: set[Action] = set()  # these won somewhere in the tree, so they are tried first
        self.root = _Node(self.game, state)
        self._expand(self.root, min(_QUICK_SEARCH_NODES, counter.limits.nodes // 2), only)

    def grow(self, nodes: int) -> None:
        """Runs simulations until the search has used this many nodes in all, or the root is solved."""
        while not (self.root.solution or self.counter.is_exhausted) and self.counter.nodes < nodes:
            self._simulate()

    def best_line(self) -> tuple[tuple[Action, ...], Shares, bool]:
        """Returns the principal variation, the shares, and whether they are proven."""
        root = self.root
        if root.solution:
            return root.solution.line, self.reported_shares(root), root.solution.exact
        if root.untried and all(child.solution and not child.share(root.seat) for child in root.children.values()):
            # Every searched action loses, and this one might not.
            untried_action = next(reversed(root.untried))
            after = self.game.play(root.state, untried_action)
            return (untried_action,), _shrink_to_even(self._static_evaluation(after), _UNPROVEN_WEIGHT), False
        best = self._best_action(root)
        assert best is not None
        line, node = [best], root.children[best]
        while not (node.solution or node.dice) and node.visits > 1 and (action := self._best_action(node)):
            line.append(action)
            node = node.children[action]
        return tuple(line), _shrink_to_even(self.reported_shares(root.children[best]), _UNPROVEN_WEIGHT), False

    def reported_shares(self, node: _Node) -> Shares:
        """Returns a node's shares for reporting, moved towards equality as far as the evidence is weak."""
        if solution := node.solution:
            return solution.shares if solution.exact else _shrink_to_even(solution.shares, _UNPROVEN_WEIGHT)
        prior_visits = 0 if self.evaluation else _PRIOR_VISITS
        return tuple((total + prior_visits / self.game.seats) / (node.visits + prior_visits) for total in node.totals)

    def _best_action(self, node: _Node) -> Action | None:
        """Returns the action with the highest lower confidence bound, which avoids proven losses."""

        def lower_bound(action: Action) -> float:
            child = node.children[action]
            if child.solution:
                return child.share(node.seat) or -math.inf
            return child.share(node.seat) - self.exploration / math.sqrt(child.visits + 1)

        return max(node.children, key=lower_bound, default=None)

    def _simulate(self) -> None:
        """Runs one simulation: selection, expansion, evaluation and backpropagation."""
        path = [self.root]
        while not path[-1].solution and (path[-1].children or path[-1].untried):
            path.append(self._select_child(path[-1]))
            if not path[-1].visits:
                break
        self.counter.nodes += 1
        leaf = path[-1]
        if not leaf.solution and self.size < _MAX_TREE_SIZE:
            self._expand(leaf, _TURN_SEARCH_NODES)
        shares = leaf.solution.shares if leaf.solution else self._evaluate_leaf(leaf.state)
        leaf.add(shares)
        for node, child in zip(reversed(path[:-1]), reversed(path[1:]), strict=True):
            if child.solution:
                node.solution = self._solve(node)
            shares = node.solution.shares if node.solution else self._shares_to_back_up(node, child, shares)
            node.add(shares)

    def _shares_to_back_up(self, node: _Node, child: _Node, shares: Shares) -> Shares:
        """Returns the shares to back up. A seat would not choose a child that is known to be worse than another."""
        if node.dice:
            return shares
        siblings = node.children.values()
        known = [sibling for sibling in siblings if sibling.solution or (child.solution and sibling.visits)]
        best = max([child, *known], key=lambda sibling: sibling.share(node.seat))
        return shares if best is child else tuple(best.share(seat) for seat in range(self.game.seats))

    def _select_child(self, node: _Node) -> _Node:
        """Returns the child to visit: a random roll, or the action with the highest upper confidence bound."""
        children = node.children
        if node.dice:
            rolls, odds = zip(*self.counter.odds(node.state), strict=True)
            roll = self.counter.rng.choices(rolls, odds)[0]
            return children.get(roll) or self._add_child(node, roll)
        # With many actions there is less exploration, so the search stays with an action for as long as it wins.
        exploration_term = self.exploration * math.sqrt(node.visits) / (len(children) + len(node.untried))

        def upper_bound(child: _Node) -> float:
            return child.share(node.seat) + exploration_term / (child.visits + 1)

        best = max((child for child in children.values() if not child.solution), key=upper_bound, default=None)
        untried_action = next(reversed(node.untried), None)
        if best and (untried_action is None or upper_bound(best) > node.untried[untried_action] + exploration_term):
            return best
        assert untried_action is not None, "a node without open actions is solved"
        return self._add_child(node, untried_action)

    def _add_child(self, node: _Node, action: Action) -> _Node:
        del node.untried[action]
        node.children[action] = _Node(self.game, self.counter.play(node.state, action))
        return node.children[action]

    def _expand(self, node: _Node, turn_search_nodes: int, only: Action | None = None) -> None:
        """Generates and orders a node's actions, and solves the node if its seat can win before anyone else acts."""
        counter, seat = self.counter, node.seat
        actions = [only] if only else list(counter.choices(node.state))
        counter.rng.shuffle(actions)
        node.has_all_actions = bool(only) or not counter.plausible_offers(node.state)
        if node.dice:
            self._set_untried(node, dict.fromkeys(actions, 0.0))
            return
        priors, successors = {}, []
        for action in sorted(actions, key=lambda action: action not in self.killer_moves):
            after = counter.play(node.state, action)
            if (outcome := self.game.outcome(after)) and outcome.winners == (seat,):
                self._mark_won(node, outcome, (action,))
                return
            priors[action] = self._ordering_key(after, outcome, seat)
            successors.append((after, action))
        self._set_untried(node, {action: priors[action][0] for action in sorted(actions, key=priors.__getitem__)})
        self._find_win_in_turn(node, successors, counter.nodes + turn_search_nodes)

    def _set_untried(self, node: _Node, actions: dict[Action, float]) -> None:
        node.untried = actions
        self.size += len(actions)

    def _find_win_in_turn(self, node: _Node, successors: Sequence[tuple[Any, Action]], node_limit: int) -> None:
        """Looks for a win later in the same turn.

        The search is breadth first, because a turn may go round in circles and only the shortest win makes progress.
        """
        counter, seen = self.counter, {node.state}
        queue: deque[tuple[Any, tuple[Action, ...]]] = deque((state, (action,)) for state, action in successors)
        while queue and counter.nodes < node_limit and not counter.is_exhausted:
            state, line = queue.popleft()
            turn = self.game.turn(state)
            if turn.seat != node.seat or turn.opens or turn.dice or state in seen:
                continue
            seen.add(state)
            for action in counter.choices(state):
                after = counter.play(state, action)
                if (outcome := self.game.outcome(after)) and outcome.winners == (node.seat,):
                    self._mark_won(node, outcome, (*line, action))
                    return
                queue.append((after, (*line, action)))

    def _mark_won(self, node: _Node, outcome: Outcome, line: tuple[Action, ...]) -> None:
        node.solution = _Solution(outcome.shares(self.game.seats), True, line)
        self.killer_moves.add(line[0])

    def _solve(self, node: _Node) -> _Solution | None:
        """Returns a node's solution if its solved children decide it, and otherwise None."""
        solutions = {action: child.solution for action, child in node.children.items() if child.solution}
        is_complete = not node.untried and len(solutions) == len(node.children)
        if node.dice:
            if not is_complete:
                return None
            rolls = [(roll, solutions[roll], odds) for roll, odds in self.counter.odds(node.state)]
            return _average_solutions(rolls, exact=True)
        for action, solution in solutions.items():
            if solution.exact and solution.shares[node.seat] == 1:
                return solution._replace(line=(action, *solution.line))
        if not is_complete:
            return None
        best_share = max(solution.shares[node.seat] for solution in solutions.values())
        best = [action for action, solution in solutions.items() if solution.shares[node.seat] == best_share]
        best.sort(key=lambda action: -len(solutions[action].line))  # a long line gives opponents more chances to err
        exact = node.has_all_actions and all(solution.exact for solution in solutions.values())
        return _average_solutions([(action, solutions[action], 1 / len(best)) for action in best], exact=exact)

    def _evaluate_leaf(self, state: Any) -> Shares:
        """Returns the value of a leaf, from a playout or from the static evaluation."""
        if not self.evaluation:
            return self.counter.playout(state)
        # Static evaluations are comparable only between turns, so the current turn is finished greedily.
        while (turn := self.game.turn(state)).seat is not None and not (
            turn.opens or turn.dice or self.counter.is_exhausted
        ):
            options = [self.counter.play(state, action) for action in self.counter.choices(state)]
            state = max(options, key=lambda after: self._static_evaluation(after)[turn.seat or 0])
        return self._static_evaluation(state)

    def _static_evaluation(self, state: Any) -> Shares:
        seats = self.game.seats
        if outcome := self.game.outcome(state):
            return outcome.shares(seats)
        return self.evaluation(state) if self.evaluation else (1 / seats,) * seats

    def _ordering_key(self, state: Any, outcome: Outcome | None, seat: int) -> tuple[float, float]:
        """Returns an action's key for move ordering: its static evaluation, with the lead in points to break ties."""
        if outcome:
            return outcome.shares(self.game.seats)[seat], 0
        return self.evaluation(state)[seat] if self.evaluation else 1 / self.game.seats, score_lead(
            self.game, state, seat
        )


def _average_solutions(outcomes: Sequence[tuple[Action, _Solution, float]], *, exact: bool) -> _Solution:
    """Returns the solution of a node that leads to each of these solutions with the given probability."""
    action, first, _ = outcomes[0]
    if all(solution.shares == first.shares for _, solution, _ in outcomes):
        exact = exact and all(solution.exact for _, solution, _ in outcomes)
        return _Solution(first.shares, exact, (action, *first.line))
    seats = range(len(first.shares))
    shares = tuple(sum(odds * solution.shares[seat] for _, solution, odds in outcomes) for seat in seats)
    return _Solution(shares, False, (action,))
