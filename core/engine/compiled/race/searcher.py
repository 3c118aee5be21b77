"""Drives the kernel a turn deeper each time, over ever fewer candidates."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from kifu.core.actions import PASS, Action
from kifu.core.engine.compiled.race.search import begin, expect, rank
from kifu.core.engine.compiled.race.state import (
    ANY_OFFER,
    AUCTION_STAGES,
    DEEPEST,
    PLIES,
    STATE_LAYOUT,
    Packer,
    decode,
    decode_offer,
    new_work,
    offer_of,
    unpack,
)
from kifu.core.engine.searcher import Glancing, Limits, SearchResult
from kifu.core.games.race.base import RaceGame
from kifu.core.games.race.course import Phase, Race

_CANDIDATES = (6, 4, 3, 2)  # that go on after depth 1, 2, ...
_SET_UP_DEPTH = 3  # a placement changes little, and each depth costs so little that all would be tried
_GROWTH = 4  # a depth costs at least this many times all before it


class RaceSearch(Glancing):
    def __init__(self, game: RaceGame) -> None:
        self.game, self.work = game, new_work(game)
        self.states: Any = np.zeros(PLIES, STATE_LAYOUT).view(np.recarray)
        # Plain views of the same memory, since a record's attributes are slow.
        self._works, self._states = np.asarray(self.work.base), np.asarray(self.states)
        self._stop, self._nodes = self._works["stop"], self._works["nodes"]
        self._packer = Packer(self.work, game.seats)
        self._moves, self._worth = self.work.moves[0].data, self.work.worth.data
        self._shares = self.work.shares[0, : game.seats].data
        self.assess(game.start())  # numba's first call is slow

    def deepen(self, state: Race, limits: Limits, seed: int, only: Action | None = None) -> Iterator[SearchResult]:
        if state.phase in AUCTION_STAGES:
            return iter([self._offer(state, seed, only)])
        if state.phase is Phase.PASS:
            return iter([SearchResult((PASS,), self.assess(state), None, False, 1, 1)])
        return self._deepen_moves(state, limits, seed, only)

    def best_at_a_glance(self, state: Race, seed: int) -> Action:
        if state.phase is Phase.PASS:
            return PASS
        works, states = self._works, self._states
        self._packer.pack(state)
        if state.phase in AUCTION_STAGES:
            return decode_offer(state.phase, self._choose_offer(works, states, state.actor, ANY_OFFER, seed))
        if (total := begin(works, states, 0)) > 1:
            rank(works, states, total, 0, seed)
        return decode(self._moves[0])

    def assess(self, state: Race) -> tuple[float, ...]:
        if state.phase in AUCTION_STAGES:
            state = self.game.end_turn(state.but(auction=None))
        while state.phase is Phase.PASS:
            state = self.game.play(state, PASS)
        self.load(state)
        expect(self._works[0], self._states, 0, 0)
        return tuple(self._shares)

    def load(self, state: Race) -> None:
        self._packer.pack(state)
        unpack(self._works[0], self._states)

    @cached_property
    def _choose_offer(self) -> Callable[..., int]:
        """A race without auctions need not wait for their kernels."""
        from kifu.core.engine.compiled.race.auctions import choose_offer

        return choose_offer

    def _offer(self, state: Race, seed: int, only: Action | None) -> SearchResult:
        self._packer.pack(state)
        allowed = offer_of(only) if only else ANY_OFFER
        offer = self._choose_offer(self._works, self._states, state.actor, allowed, seed)
        weighed = self._nodes.item()
        return SearchResult((decode_offer(state.phase, offer),), tuple(self._shares), None, False, 1, weighed)

    def _deepen_moves(self, state: Race, limits: Limits, seed: int, only: Action | None) -> Iterator[SearchResult]:
        works, states, moves = self._works, self._states, self._moves
        self._packer.pack(state)
        total = begin(works, states, limits.nodes)
        if only:
            moves[0], total = next(move for move in moves[:total] if decode(move) == only), 1
        limits.watch(lambda: self._stop.fill(1))
        for depth in limits.depths(_SET_UP_DEPTH if state.phase is Phase.SET_UP else DEEPEST):
            nodes = rank(works, states, total, depth - 1, seed)
            if depth > 1 and self._stop.item():
                return
            yield SearchResult((decode(moves[0]),), tuple(self._shares), None, False, depth, nodes)
            if self._worth[0] == 1 or _is_next_too_dear(limits, nodes):
                return
            total = min(total, _CANDIDATES[min(depth, len(_CANDIDATES)) - 1])


def _is_next_too_dear(limits: Limits, nodes: int) -> bool:
    out_of_time = limits.seconds_left is not None and limits.seconds_left < (_GROWTH - 1) * limits.elapsed
    return out_of_time or limits.spent(_GROWTH * nodes)
