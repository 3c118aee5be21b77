"""Drives the kernel a turn deeper each time, over ever fewer candidates."""

import random
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

from kifu.core.actions import PASS, Action
from kifu.core.games.race.machine import RaceGame
from kifu.core.games.race.powers import POWERS
from kifu.core.games.race.state import Phase, Race
from kifu.core.games.race.urigel.game import Urigel
from kifu.core.search.budget import Limits
from kifu.core.search.kernels.race.bidding import Market, Standing
from kifu.core.search.kernels.race.encoding import decode, encode, is_backward, new_work
from kifu.core.search.kernels.race.evaluation import STANDARD_RACE
from kifu.core.search.kernels.race.expectimax import expect, glance, list_moves, weigh
from kifu.core.search.kernels.race.layout import DEEPEST, PLIES, STATE_LAYOUT
from kifu.core.search.searcher import NO_NOISE, Analysis

_FIELDS = struct.Struct(f"{STATE_LAYOUT.itemsize // 4}i")
_CANDIDATES = (6, 4, 3, 2)  # that go on after depth 1, 2, ...
_SET_UP_DEPTH = 3  # a placement changes little, and each depth costs so little that all would be tried
_GROWTH = 4  # a depth costs at least this many times all before it
# Going back can stall a race for a thousand rounds at no cost in winning chance, so it is given one, which grows.
_PATIENT_ROUNDS, _IMPATIENCE = 30, 0.003
_NOISE = 0.0005  # of winning chance; it is what makes games with the same dice differ
_AUCTION_NOISE = 1e-9  # enough to break a tie


class RaceSearch:
    def __init__(self, game: RaceGame) -> None:
        self.game, self.work = game, new_work(game)
        self._fields: Any = np.zeros((PLIES, STATE_LAYOUT.itemsize // 4), np.int32)
        self.states: Any = self._fields.view(STATE_LAYOUT)[:, 0].view(np.recarray)
        self._moves, self._results = self.work.moves[0], self.work.results[:, : game.seats]
        self._last_market: Market | None = None
        self.assess(game.start())  # numba's first call is slow

    def deepen(self, state: Race, limits: Limits, seed: int, only: Action | None = None) -> Iterator[Analysis]:
        if state.phase is Phase.PASS:
            yield Analysis((PASS,), self.assess(state), None, False, 1, 1)
        elif isinstance(self.game, Urigel) and (state.auction or state.phase is Phase.CARD):
            market, seat = self._market(self.game, state), self.game.turn(state).seat or 0
            ends = {action: market.after(state, action) for action in ([only] if only else market.sensible(state))}
            rng, noise = random.Random(seed), 0 if seed == NO_NOISE else _AUCTION_NOISE
            best = max(ends, key=lambda action: ends[action][seat] * (1 + noise * rng.random()))
            yield Analysis((best,), ends[best], None, False, 1, len(ends))
        else:
            yield from self._deepen_moves(state, limits, seed, only)

    def assess(self, state: Race) -> tuple[float, ...]:
        if state.auction or state.phase is Phase.CARD:
            state = self.game.end_turn(state.but(auction=None))
        while state.phase is Phase.PASS:
            state = self.game.play(state, PASS)
        self.load(state)
        expect(self.work, self.states, 0, 0)
        return tuple(self.work.shares[0, : self.game.seats].tolist())

    def load(self, state: Race) -> None:
        _FIELDS.pack_into(self._fields, 0, *encode(self.game, state))

    def _deepen_moves(self, state: Race, limits: Limits, seed: int, only: Action | None) -> Iterator[Analysis]:
        work, mover = self.work, state.mover
        self.load(state)
        work["stop"], work["nodes"], work["node_limit"] = 0, 0, limits.nodes  # far faster than by attribute
        limits.watch(lambda: setattr(work, "stop", 1))
        moves = self._moves[: list_moves(work, self.states, 0)].tolist()
        moves = [move for move in moves if only is None or decode(move) == only]
        bonus, penalty = dict.fromkeys(moves, 0.0), dict[int, float]()
        if seed != NO_NOISE:
            rng, overtime = random.Random(seed), max(0, state.turns // self.game.seats - _PATIENT_ROUNDS)
            bonus = {move: _NOISE * rng.random() for move in moves}
            penalty = {move: _IMPATIENCE * overtime for move in moves if is_backward(move)}
        for depth in limits.depths(_SET_UP_DEPTH if state.phase is Phase.SET_UP else DEEPEST):
            self._moves[: len(moves)] = moves
            weigh(work, self.states, len(moves), depth - 1)
            if depth > 1 and work["stop"]:
                return
            shares, nodes = dict(zip(moves, self._results[: len(moves)].tolist(), strict=True)), int(work["nodes"])
            # The noise fades where the game is decided, or it would pass over a win in one.
            chances = {move: shares[move][mover] for move in moves}
            worth = {
                move: own + 4 * own * (1 - own) * bonus[move] - penalty.get(move, 0) for move, own in chances.items()
            }
            moves = sorted(moves, key=worth.__getitem__, reverse=True)[: _CANDIDATES[min(depth, len(_CANDIDATES)) - 1]]
            yield Analysis((decode(moves[0]),), tuple(shares[moves[0]]), None, False, depth, nodes)
            out_of_time = limits.seconds_left is not None and limits.seconds_left < (_GROWTH - 1) * limits.elapsed
            if out_of_time or limits.spent(_GROWTH * nodes) or worth[moves[0]] == 1:
                return

    def _market(self, game: Urigel, state: Race) -> Market:
        """The same for every decision of one auction."""
        if self._last_market is None or self._last_market.state[:5] != state[:5]:
            work, seats = self.work, game.seats
            self.load(state.but(turns=state.turns + 1))
            glance(work, self.states, 0)
            prices = dict(zip(POWERS, work["prices"].tolist(), strict=True))
            race_left = [steps / STANDARD_RACE for steps in work["to_go"].tolist()[:seats]]
            chip = float(work["sharpness"] * work["chip"] / seats)
            self._last_market = Market(game, state, Standing(work["odds"].tolist()[:seats], chip, prices, race_left))
        return self._last_market
