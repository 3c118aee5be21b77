"""The `Searcher` for Igel Ärgern and Urigel: iterative deepening around the compiled expectimax.

Each iteration searches one turn deeper and keeps fewer of the root moves. With several threads, each searches some of
those moves in its own memory. Auctions are not searched; see auctions.py.
"""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import chain, pairwise
from operator import itemgetter
from typing import Any

import numpy as np

from kifu.core.actions import PASS, Action
from kifu.core.engine.compiled.race.search import evaluate_ply, search_expectimax, search_root, start_search
from kifu.core.engine.compiled.race.state import (
    ANY_OFFER,
    AUCTION_STAGES,
    MAX_DEPTH,
    PLIES,
    STATE_LAYOUT,
    PositionPacker,
    card_names,
    decode_move,
    decode_offer,
    encode_offer,
    new_work,
    unpack,
)
from kifu.core.engine.portable.evaluation import from_shares
from kifu.core.engine.portable.search import PortableSearch
from kifu.core.engine.searcher import GreedySearcher, Limits, SearchResult, run_together
from kifu.core.games.race.auctions import settle_auction
from kifu.core.games.race.base import RaceGame
from kifu.core.games.race.course import HEDGEHOGS, Phase, RaceState

_CANDIDATES = (6, 4, 3, 2)  # how many root moves are kept after depth 1, 2, 3, and 4 or more
_SET_UP_DEPTH = 3  # a placement changes little, and its iterations are so cheap that no budget would stop them
_GROWTH = 4  # each iteration multiplies the total cost by at least this


class RaceSearch(GreedySearcher):
    def __init__(self, game: RaceGame) -> None:
        self.game, self.memory = game, new_work(game)
        self.states: Any = np.zeros(PLIES, STATE_LAYOUT).view(np.recarray)
        # These are plain views of the same memory, because attribute access on a numpy record is slow.
        self._work_array, self._states = np.asarray(self.memory.base), np.asarray(self.states)
        self._stop, self._nodes = self._work_array["stop"], self._work_array["nodes"]
        self._packer, self._cards = PositionPacker(self.memory, game), card_names(game)
        self._moves, self._root_scores = self.memory.moves[0].data, self.memory.root_scores.data
        self._shares = self.memory.shares[0, : game.seats].data
        self._helpers: list[RaceSearch] = []
        self.static_evaluation(game.start())  # numba's first call is slow

    def deepen(self, state: RaceState, limits: Limits, seed: int, only: Action | None = None) -> Iterator[SearchResult]:
        if state.phase in AUCTION_STAGES:
            return iter([self._search_auction(state, seed, only)])
        if state.phase is Phase.PASS:
            return iter([SearchResult((PASS,), self.static_evaluation(state), None, False, 1, 1)])
        return self._deepen_moves(state, limits, seed, only)

    def greedy_action(self, state: RaceState, seed: int) -> Action:
        if state.phase is Phase.PASS:
            return PASS
        work_array, states = self._work_array, self._states
        self._packer.pack(state)
        if state.phase in AUCTION_STAGES:
            offer = self._choose_offer(work_array, states, state.actor, ANY_OFFER, seed)
            return decode_offer(self._cards, state.phase, offer)
        if (move_count := start_search(work_array, states, 0)) > 1:
            search_root(work_array, states, move_count, 0, seed)
        return decode_move(self._moves[0])

    def static_evaluation(self, state: RaceState) -> tuple[float, ...]:
        if state.phase in AUCTION_STAGES:
            state = self.game.end_turn(state.replace(auction=None))
        while state.phase is Phase.PASS:
            state = self.game.play(state, PASS)
        self.load(state)
        search_expectimax(self._work_array[0], self._states, 0, 0)
        return tuple(self._shares)

    def network_shares(self, state: RaceState) -> tuple[float, ...]:
        """Returns the network's estimate without playing any move. The highest bid of an auction counts as a sale."""
        owners = list(chain(*state.stacks))
        if any(owners.count(seat) > HEDGEHOGS for seat in range(self.game.seats)):  # a variant's would not fit
            return (1 / self.game.seats,) * self.game.seats
        if state.phase in AUCTION_STAGES:
            state = (settle_auction(state, state.auction) if state.auction else state).replace(turns=state.turns + 1)
        self.load(state)
        evaluate_ply(self._work_array[0], self._states, 0)
        return tuple(self._shares)

    def load(self, state: RaceState) -> None:
        """Makes a position the root of the compiled search, `states[0]`."""
        self._packer.pack(state)
        unpack(self._work_array[0], self._states)

    @cached_property
    def _choose_offer(self) -> Callable[..., int]:
        """The compiled auction code. It is imported late, so that a race without auctions does not wait for it."""
        from kifu.core.engine.compiled.race.auctions import choose_offer

        return choose_offer

    def _search_auction(self, state: RaceState, seed: int, only: Action | None) -> SearchResult:
        self._packer.pack(state)
        allowed = encode_offer(self._cards, only) if only else ANY_OFFER
        offer = self._choose_offer(self._work_array, self._states, state.actor, allowed, seed)
        nodes = self._nodes.item()
        return SearchResult(
            (decode_offer(self._cards, state.phase, offer),), tuple(self._shares), None, False, 1, nodes
        )

    def _deepen_moves(self, state: RaceState, limits: Limits, seed: int, only: Action | None) -> Iterator[SearchResult]:
        moves = [move for move in self._start(state, limits) if not only or decode_move(move) == only]
        helper_count = min(limits.helper_threads, len(moves) - 1)
        self._helpers += [RaceSearch(self.game) for _ in range(helper_count - len(self._helpers))]
        searchers = [self, *self._helpers[:helper_count]]
        for helper in searchers[1:]:
            helper._start(state, limits)
        for depth in limits.depths(_SET_UP_DEPTH if state.phase is Phase.SET_UP else MAX_DEPTH):
            ranking = _rank_moves(searchers, moves, depth, seed)
            if depth > 1 and any(searcher._stop.item() for searcher in searchers):
                return
            score, move, searcher = ranking[0]
            nodes = sum(searcher._nodes.item() for searcher in searchers)
            yield SearchResult((decode_move(move),), tuple(searcher._shares), None, False, depth, nodes)
            if score == 1 or _next_depth_exceeds(limits, nodes):
                return
            kept = max(_CANDIDATES[min(depth, len(_CANDIDATES)) - 1], len(searchers))
            moves = [move for _, move, _ in ranking[:kept]]

    def _start(self, state: RaceState, limits: Limits) -> list[int]:
        """Makes a position the root of a search within the limits, and returns its moves."""
        self._packer.pack(state)
        move_count = start_search(self._work_array, self._states, limits.nodes)
        limits.on_stop(lambda: self._stop.fill(1))
        return list(self._moves[:move_count])

    def _search_moves(self, moves: list[int], depth: int, seed: int) -> None:
        for index, move in enumerate(moves):
            self._moves[index] = move
        search_root(self._work_array, self._states, len(moves), depth - 1, seed)


def _rank_moves(
    searchers: list[RaceSearch], moves: list[int], depth: int, seed: int
) -> list[tuple[float, int, RaceSearch]]:
    """Divides the moves among the searchers. Returns each move with its score and its searcher, the best first."""
    bounds = [index * len(moves) // len(searchers) for index in range(len(searchers) + 1)]
    parts = {searcher: moves[start:end] for searcher, (start, end) in zip(searchers, pairwise(bounds), strict=True)}
    run_together([partial(searcher._search_moves, part, depth, seed) for searcher, part in parts.items()])
    scored = [
        (searcher._root_scores[index], searcher._moves[index], searcher)
        for searcher, part in parts.items()
        for index in range(len(part))
    ]
    return sorted(scored, key=itemgetter(0), reverse=True)


def portable_with_network(game: RaceGame) -> PortableSearch:
    """Returns a portable search with the races' evaluation, for a variant whose rules the compiled search lacks."""
    return PortableSearch(game, from_shares(RaceSearch(game).network_shares))


def _next_depth_exceeds(limits: Limits, nodes: int) -> bool:
    """Returns whether the next iteration would probably not finish within the limits."""
    out_of_time = limits.seconds_left is not None and limits.seconds_left < (_GROWTH - 1) * limits.elapsed
    return out_of_time or limits.is_exhausted(_GROWTH * nodes)
