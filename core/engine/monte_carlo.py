"""Playing on at random from a position, to see who tends to win from there.
Who is ahead in a variant of a race. A race is too long for playouts, and its score stays 0 for most of it.
Monte Carlo tree search over the plain rules, for any seats, dice and turns. What is proven is backed up as such.
"""

import math
import random
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from kifu.core.abilities import Auctions, Dice
from kifu.core.actions import Action
from kifu.core.engine.searcher import Budget, Limits, SearchResult
from kifu.core.engine.win_probability import price_of
from kifu.core.game import AnyGame, Outcome, lead, share_of_win
from kifu.core.games.race import auctions
from kifu.core.games.race.base import RaceGame
from kifu.core.games.race.course import HEDGEHOGS, Race
from kifu.core.games.race.urigel import Urigel

Shares = tuple[float, ...]
_LISTED_FOR_A_NODE = 8
_LONGEST = 400  # nodes in one playout


class Explorer:
    """The rules, with a count of the work done: a node for each action played, and one for every few listed."""

    def __init__(self, game: AnyGame, limits: Limits, seed: int) -> None:
        self.game, self.limits, self.rng = game, limits, random.Random(seed)
        self.nodes = 0

    @property
    def spent(self) -> bool:
        return self.limits.spent(self.nodes)

    def play(self, state: Any, action: Action) -> Any:
        self.nodes += 1
        return self.game.play(state, action)

    def modest_offers(self, state: Any) -> list[Action]:
        return list(dict.fromkeys(self.game.modest_offers(state))) if isinstance(self.game, Auctions) else []

    def choices(self, state: Any) -> Sequence[Action]:
        """Of a thousand possible bids, only a few."""
        actions = self.modest_offers(state) or self.game.legal(state)
        self.nodes += len(actions) // _LISTED_FOR_A_NODE
        return actions

    def odds(self, state: Any) -> Sequence[tuple[Action, float]]:
        assert isinstance(self.game, Dice), "a game with dice is a kifu.plugin.Dice"
        return self.game.odds(state)

    def wander(self, state: Any, nodes: int) -> Any:
        """Where random play has got to at the end of the game, or after so many nodes."""
        last = self.nodes + nodes
        while (turn := self.game.turn(state)).seat is not None and self.nodes < last and not self.spent:
            if turn.dice:
                rolls, odds = zip(*self.odds(state), strict=True)
                state = self.play(state, self.rng.choices(rolls, odds)[0])
            else:
                state = self.play(state, self.rng.choice(self.choices(state)))
        return state

    def playout(self, state: Any) -> Shares:
        game, end = self.game, self.wander(state, _LONGEST)
        outcome = game.outcome(end)
        return outcome.shares(game.seats) if outcome else nearer_even(_leaders(game, end), trust=0.5)


def _leaders(game: AnyGame, state: Any) -> Shares:
    """The shares if the highest score won now. Without a score, all are level."""
    scores = game.scores(state) or (0,) * game.seats
    ahead = [seat for seat, score in enumerate(scores) if score == max(scores)]
    return tuple(share_of_win(seat, ahead) for seat in range(game.seats))


def nearer_even(shares: Shares, trust: float) -> Shares:
    even = 1 / len(shares)
    return tuple(even + trust * (share - even) for share in shares)


# Rules of thumb, not fitted. All but the last two are in steps.
_COVERED = 0.7  # for each hedgehog on top
_WAITING = 0.6  # in a pit, for each column that the last hedgehog is behind
_SPARE = 0.3  # the weight of the hedgehog that need not finish
_TURNS_A_STEP = 1.5
_SPREAD = 4.0  # times the root of the turns that are left, the lead that makes the odds e to 1


class RaceEstimate:
    def __init__(self, game: RaceGame) -> None:
        self.game = game
        self._whole_race = 3 * (game.course.columns - 1)  # as prices are measured

    def __call__(self, state: Race) -> Shares:
        """A standing bid is taken for a sale."""
        if state.auction:
            state = auctions.settled(state, state.auction)
        left = [self._turns_left(state, seat, steps) for seat, steps in enumerate(self._steps_left(state))]
        least = min(left)
        spread = _SPREAD * math.sqrt(max(least, 0) + 1)
        weights = [math.exp(max(-5, (least - turns) / spread)) for turns in left]
        return tuple(weight / sum(weights) for weight in weights)

    def _steps_left(self, state: Race) -> list[float]:
        course = self.game.course
        filled = [(at, stack) for at, stack in enumerate(state.stacks) if stack]
        last = filled[0][0] // course.lanes if filled else 0
        by_seat: list[list[float]] = [[] for _ in range(self.game.seats)]
        for at, stack in filled:
            column = at // course.lanes
            steps = course.columns - 1 - column + (_WAITING * (column - last) if at in course.pits else 0)
            for above, seat in enumerate(reversed(stack)):
                by_seat[seat].append(steps + _COVERED * above if steps else 0)
        return [self._total(sorted(steps)) for steps in by_seat]

    def _total(self, steps: list[float]) -> float:
        everyone = steps + [self.game.course.columns - 1.0] * (HEDGEHOGS - len(steps))
        needed, spare = everyone[: self.game.to_finish], everyone[self.game.to_finish :]
        return sum(needed) + _SPARE * min(spare, default=0) if any(needed) else 0

    def _turns_left(self, state: Race, seat: int, steps: float) -> float:
        game, turns = self.game, _TURNS_A_STEP * steps
        if not isinstance(game, Urigel):
            return turns
        cards = state.powers[seat]
        worth = math.fsum(price_of(card, game.seats) for card in cards) * min(1, steps / self._whole_race)
        return max(turns - worth, turns / 4) + state.chips[seat] / max(1, game.chips_returned(cards))


Estimate = Callable[[Any], Shares]

_DEEPEST = 40
_NODES_A_DEPTH = 100  # doubled for each depth, since the tree has no one depth of its own
_NODES_FOR_A_GLANCE = 1_000
_NODES_FOR_A_CHAIN = 150  # in looking for a win later in the same turn, below the root
_MOST_BRANCHES = 500_000  # untried ones included; then the tree stops growing, and playouts go on
_DOUBT = 100  # even playouts that count beside the real ones, so that chance alone earns no action a glyph
_GREATEST_TRUST = 0.98  # in what is not proven
_EXPLORING_BY_PLAYOUTS, _EXPLORING_BY_ESTIMATES = 1.0, 0.2


class MonteCarloSearch:
    """An `estimate` of the shares in an unfinished game takes the place of playouts."""

    def __init__(self, game: AnyGame, estimate: Estimate | None = None) -> None:
        self.game, self.estimate = game, estimate

    def deepen(self, state: Any, limits: Limits, seed: int, only: Action | None = None) -> Iterator[SearchResult]:
        explorer = Explorer(self.game, limits, seed)
        tree = _Tree(explorer, self.estimate, state, only)
        for depth in limits.depths(_DEEPEST):
            if depth > 1:
                tree.grow(_NODES_A_DEPTH << depth)
            line, shares, exact = tree.verdict()
            yield SearchResult(line, shares, None, exact, depth, explorer.nodes)
            if tree.root.end or explorer.spent:
                return

    def assess(self, state: Any) -> Shares:
        if outcome := self.game.outcome(state):
            return outcome.shares(self.game.seats)
        if self.estimate:
            return self.estimate(state)
        tree = _Tree(Explorer(self.game, Limits(Budget(nodes=_NODES_FOR_A_GLANCE)), 0), None, state, None)
        tree.grow(_NODES_FOR_A_GLANCE)
        return tree.claim(tree.root)


class _End(NamedTuple):
    """What a branch comes to, once there is nothing more to learn of it."""

    shares: Shares
    exact: bool  # no dice, no third seat's whim and no untried bid can change it
    line: tuple[Action, ...] = ()


class _Branch:
    __slots__ = ("children", "dice", "end", "is_whole", "seat", "state", "totals", "untried", "visits")

    def __init__(self, game: AnyGame, state: Any) -> None:
        turn, outcome = game.turn(state), game.outcome(state)
        self.state, self.seat, self.dice = state, turn.seat or 0, turn.dice
        self.end = _End(outcome.shares(game.seats), True) if outcome else None
        self.children: dict[Action, _Branch] = {}
        self.untried: dict[Action, float] = {}  # with the seat's share at a glance, the most promising last
        self.is_whole = True  # every action that counts is a child or untried
        self.visits, self.totals = 0, [0.0] * game.seats

    def share(self, seat: int) -> float:
        return self.end.shares[seat] if self.end else self.totals[seat] / self.visits

    def add(self, shares: Shares) -> None:
        self.visits += 1
        self.totals = [total + share for total, share in zip(self.totals, shares, strict=True)]


class _Tree:
    def __init__(self, explorer: Explorer, estimate: Estimate | None, state: Any, only: Action | None) -> None:
        self.explorer, self.game, self.estimate = explorer, explorer.game, estimate
        self.exploring = _EXPLORING_BY_ESTIMATES if estimate else _EXPLORING_BY_PLAYOUTS
        self.branches = 0
        self.winning: set[Action] = set()  # each has won somewhere, so it is tried first elsewhere
        self.root = _Branch(self.game, state)
        self._open(self.root, min(_NODES_FOR_A_GLANCE, explorer.limits.nodes // 2), only)

    def grow(self, nodes: int) -> None:
        while not (self.root.end or self.explorer.spent) and self.explorer.nodes < nodes:
            self._simulate()

    def verdict(self) -> tuple[tuple[Action, ...], Shares, bool]:
        root = self.root
        if root.end:
            return root.end.line, self.claim(root), root.end.exact
        if root.untried and all(child.end and not child.share(root.seat) for child in root.children.values()):
            # All that were tried lose, and this one may not.
            hope = next(reversed(root.untried))
            after = self.game.play(root.state, hope)
            return (hope,), nearer_even(self._glance(after), _GREATEST_TRUST), False
        best = self._favourite(root)
        assert best is not None
        line, branch = [best], root.children[best]
        while not (branch.end or branch.dice) and branch.visits > 1 and (action := self._favourite(branch)):
            line.append(action)
            branch = branch.children[action]
        return tuple(line), nearer_even(self.claim(root.children[best]), _GREATEST_TRUST), False

    def claim(self, branch: _Branch) -> Shares:
        """The shares, as far as the evidence goes."""
        if branch.end:
            return branch.end.shares if branch.end.exact else nearer_even(branch.end.shares, _GREATEST_TRUST)
        doubt = 0 if self.estimate else _DOUBT
        return tuple((total + doubt / self.game.seats) / (branch.visits + doubt) for total in branch.totals)

    def _favourite(self, branch: _Branch) -> Action | None:
        def assured(action: Action) -> float:
            child = branch.children[action]
            if child.end:
                return child.share(branch.seat) or -math.inf
            return child.share(branch.seat) - self.exploring / math.sqrt(child.visits + 1)

        return max(branch.children, key=assured, default=None)

    def _simulate(self) -> None:
        path = [self.root]
        while not path[-1].end and (path[-1].children or path[-1].untried):
            path.append(self._descend(path[-1]))
            if not path[-1].visits:
                break
        self.explorer.nodes += 1
        leaf = path[-1]
        if not leaf.end and self.branches < _MOST_BRANCHES:
            self._open(leaf, _NODES_FOR_A_CHAIN)
        shares = leaf.end.shares if leaf.end else self._sample(leaf.state)
        leaf.add(shares)
        for branch, child in zip(reversed(path[:-1]), reversed(path[1:]), strict=True):
            if child.end:
                branch.end = self._settled(branch)
            shares = branch.end.shares if branch.end else self._counted_for(branch, child, shares)
            branch.add(shares)

    def _counted_for(self, branch: _Branch, child: _Branch, shares: Shares) -> Shares:
        """A seat would not take an action that is known to be worse than another."""
        if branch.dice:
            return shares
        known = [each for each in branch.children.values() if each.end or (child.end and each.visits)]
        best = max([child, *known], key=lambda each: each.share(branch.seat))
        return shares if best is child else tuple(best.share(seat) for seat in range(self.game.seats))

    def _descend(self, branch: _Branch) -> _Branch:
        children = branch.children
        if branch.dice:
            rolls, odds = zip(*self.explorer.odds(branch.state), strict=True)
            roll = self.explorer.rng.choices(rolls, odds)[0]
            return children.get(roll) or self._sprout(branch, roll)
        # The more actions there are, the less is the urge to try them all: it stays with one for as long as that wins.
        urge = self.exploring * math.sqrt(branch.visits) / (len(children) + len(branch.untried))

        def appeal(child: _Branch) -> float:
            return child.share(branch.seat) + urge / (child.visits + 1)

        best = max((child for child in children.values() if not child.end), key=appeal, default=None)
        fresh = next(reversed(branch.untried), None)
        if best and (fresh is None or appeal(best) > branch.untried[fresh] + urge):
            return best
        assert fresh is not None, "or the branch would be settled"
        return self._sprout(branch, fresh)

    def _sprout(self, branch: _Branch, action: Action) -> _Branch:
        del branch.untried[action]
        branch.children[action] = _Branch(self.game, self.explorer.play(branch.state, action))
        return branch.children[action]

    def _open(self, branch: _Branch, nodes_for_a_chain: int, only: Action | None = None) -> None:
        """Lists the actions, and settles the branch if its seat can win before anyone else acts."""
        explorer, seat = self.explorer, branch.seat
        actions = [only] if only else list(explorer.choices(branch.state))
        explorer.rng.shuffle(actions)
        branch.is_whole = bool(only) or not explorer.modest_offers(branch.state)
        if branch.dice:
            self._offer(branch, dict.fromkeys(actions, 0.0))
            return
        promise, onward = {}, []
        for action in sorted(actions, key=lambda action: action not in self.winning):
            after = explorer.play(branch.state, action)
            if (outcome := self.game.outcome(after)) and outcome.winners == (seat,):
                self._win(branch, outcome, (action,))
                return
            promise[action] = self._promise(after, outcome, seat)
            onward.append((after, action))
        self._offer(branch, {action: promise[action][0] for action in sorted(actions, key=promise.__getitem__)})
        self._follow_chains(branch, onward, explorer.nodes + nodes_for_a_chain)

    def _offer(self, branch: _Branch, actions: dict[Action, float]) -> None:
        branch.untried = actions
        self.branches += len(actions)

    def _follow_chains(self, branch: _Branch, first: Sequence[tuple[Any, Action]], last_node: int) -> None:
        """Breadth first, since a turn may go round in circles, and the shortest win is sure to come nearer."""
        explorer, seen = self.explorer, {branch.state}
        queue: deque[tuple[Any, tuple[Action, ...]]] = deque((state, (action,)) for state, action in first)
        while queue and explorer.nodes < last_node and not explorer.spent:
            state, line = queue.popleft()
            turn = self.game.turn(state)
            if turn.seat != branch.seat or turn.opens or turn.dice or state in seen:
                continue
            seen.add(state)
            for action in explorer.choices(state):
                after = explorer.play(state, action)
                if (outcome := self.game.outcome(after)) and outcome.winners == (branch.seat,):
                    self._win(branch, outcome, (*line, action))
                    return
                queue.append((after, (*line, action)))

    def _win(self, branch: _Branch, outcome: Outcome, line: tuple[Action, ...]) -> None:
        branch.end = _End(outcome.shares(self.game.seats), True, line)
        self.winning.add(line[0])

    def _settled(self, branch: _Branch) -> _End | None:
        ends = {action: child.end for action, child in branch.children.items() if child.end}
        is_complete = not branch.untried and len(ends) == len(branch.children)
        if branch.dice:
            if not is_complete:
                return None
            return _blend([(roll, ends[roll], odds) for roll, odds in self.explorer.odds(branch.state)], exact=True)
        for action, end in ends.items():
            if end.exact and end.shares[branch.seat] == 1:
                return end._replace(line=(action, *end.line))
        if not is_complete:
            return None
        most = max(end.shares[branch.seat] for end in ends.values())
        best = [action for action, end in ends.items() if end.shares[branch.seat] == most]
        best.sort(key=lambda action: -len(ends[action].line))  # the others then have the most room to err
        exact = branch.is_whole and all(end.exact for end in ends.values())
        return _blend([(action, ends[action], 1 / len(best)) for action in best], exact=exact)

    def _sample(self, state: Any) -> Shares:
        if not self.estimate:
            return self.explorer.playout(state)
        # Estimates compare well only between turns, so this one is finished greedily.
        while (turn := self.game.turn(state)).seat is not None and not (turn.opens or turn.dice or self.explorer.spent):
            options = [self.explorer.play(state, action) for action in self.explorer.choices(state)]
            state = max(options, key=lambda after: self._glance(after)[turn.seat or 0])
        return self._glance(state)

    def _glance(self, state: Any) -> Shares:
        seats = self.game.seats
        if outcome := self.game.outcome(state):
            return outcome.shares(seats)
        return self.estimate(state) if self.estimate else (1 / seats,) * seats

    def _promise(self, state: Any, outcome: Outcome | None, seat: int) -> tuple[float, float]:
        """For an order among actions, in which the score breaks ties."""
        if outcome:
            return outcome.shares(self.game.seats)[seat], 0
        return self.estimate(state)[seat] if self.estimate else 1 / self.game.seats, lead(self.game, state, seat)


def _blend(ways: Sequence[tuple[Action, _End, float]], *, exact: bool) -> _End:
    """The end of a branch that may go each of these ways, with these odds."""
    action, first, _ = ways[0]
    if all(end.shares == first.shares for _, end, _ in ways):
        return _End(first.shares, exact and all(end.exact for _, end, _ in ways), (action, *first.line))
    seats = range(len(first.shares))
    return _End(tuple(sum(odds * end.shares[seat] for _, end, odds in ways) for seat in seats), False, (action,))
