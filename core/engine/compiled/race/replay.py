"""Replays a race's move text in compiled code and returns how it ended, for the bulk validator.

The moves are those of the search. The search leaves out the actions of an auction and the passes of a finished seat,
but a record has them. So auctions, chips and the end of the game are handled here, and the search's code is told that
no seat ever finishes.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numba
import numpy as np

from kifu.core import actions
from kifu.core.actions import Action, Bid, Keep, Lift, NameCard, PlaceHedgehog, Reserve, Roll, Square, Step, Use
from kifu.core.engine.compiled.jit import INT, copy_record, helper, kernel
from kifu.core.engine.compiled.race.moves import apply_roll, generate_moves, keep_spare_die, make_move
from kifu.core.engine.compiled.race.state import (
    LANE_CHANGE,
    MEMORY,
    NOBODY,
    PLACE,
    POWER_BITS,
    ROLL,
    SKIP,
    SPARE,
    STATE_LAYOUT,
    STATES,
    TURBO,
    USE,
    WORK_ARRAY,
    PositionPacker,
    decode_move,
    new_work,
    unpack,
)
from kifu.core.games.race.base import RaceGame
from kifu.core.games.race.course import HEDGEHOGS
from kifu.core.games.race.urigel import AUCTION_FACE, Urigel

# A word of the text is encoded as its kind + _KINDS * its number. _OTHER is never accepted, and also ends the text.
_OTHER, _MOVE, _ROLL, _KEEP, _CARD, _RESERVE, _BID, _PASS, _MARK = range(9)
_KINDS = 16
_NUMBERED_KINDS: dict[type[Action], int] = {Keep: _KEEP, Reserve: _RESERVE, Bid: _BID}
_REFUSED = -1


@helper
def _number(word: int, kind: int) -> int:
    """Returns the number of a word, or 0 if the word is of another kind."""
    return word // _KINDS if word % _KINDS == kind else 0


@helper
def _winners(work: Any, state: Any, to_finish: int) -> int:
    winners = 0
    for seat in range(work.seats):
        if state.home[seat] >= to_finish and not state.chips[seat]:
            winners |= 1 << seat
    return winners


@helper
def _play_auction(work: Any, state: Any, words: Any, at: int) -> int:
    """Plays an auction from the word that names its card. Returns the index of the next word, or _REFUSED."""
    card, at = _number(words[at], _CARD) & work.cards, at + 1
    if not card:
        return _REFUSED
    owner, bidder, lowest_bid, waiting = NOBODY, NOBODY, 1, (1 << work.seats) - 1
    for seat in range(work.seats):
        if state.powers[seat] & card:
            owner, waiting = seat, waiting ^ 1 << seat
            lowest_bid, at = _number(words[at], _RESERVE), at + 1
    if not 1 <= lowest_bid <= work.max_bid:
        return _REFUSED
    seat, price = int(state.mover), 0
    while waiting:
        seat = (seat + 1) % work.seats
        if not waiting >> seat & 1:
            continue
        if words[at] != _PASS:
            price = _number(words[at], _BID)
            if not lowest_bid <= price <= work.max_bid:
                return _REFUSED
            if work.open_bidding and bidder != NOBODY:
                waiting |= 1 << bidder
            bidder, lowest_bid = seat, price + 1
        waiting, at = waiting ^ 1 << seat, at + 1
    if bidder != NOBODY:
        state.powers[bidder] |= card
        state.chips[bidder] += price
        if owner != NOBODY:
            state.powers[owner] ^= card
            state.chips[owner] = max(0, state.chips[owner] - price)
            if card == MEMORY:
                state.spares[owner] = 0
    return at


@helper
def _play_roll(work: Any, state: Any, words: Any, at: int) -> int:
    """Plays a roll, with any spare die before it and any auction after it. Returns the next index, or _REFUSED."""
    if state.phase == SPARE:
        spare, at = _number(words[at], _KEEP), at + 1
        if not 1 <= spare <= work.lanes:
            return _REFUSED
        keep_spare_die(state, spare)
    dice, at = _number(words[at], _ROLL), at + 1
    low, high = dice // 10, dice % 10
    if not high or (low > 0) != (state.powers[state.mover] & TURBO != 0):
        return _REFUSED
    if high > work.lanes:
        if high != AUCTION_FACE or not work.sixes or work.lanes < low < AUCTION_FACE:
            return _REFUSED
        at = _play_auction(work, state, words, at)
    apply_roll(work, state, low, high)
    return at


@helper
def _play_turn(work: Any, state: Any, words: Any, at: int, to_finish: int) -> int:
    """Plays one turn, or as much of it as ends the game. Returns the index of the next word, or _REFUSED."""
    mover = state.mover
    if state.home[mover] >= to_finish:
        at = at + 1 if words[at] == _PASS else _REFUSED
    elif state.phase == SPARE or state.phase == ROLL:
        at = _play_roll(work, state, words, at)
    while at != _REFUSED and state.mover == mover:
        if state.home[mover] >= to_finish or _winners(work, state, to_finish):
            state.legs = state.unused = 0
            apply_roll(work, state, 0, work.lanes + 1)  # a roll above the last lane ends the turn
            break
        move, is_legal = words[at] // _KINDS, False
        for index in range(generate_moves(work, state, 0)):
            is_legal |= words[at] == _MOVE + _KINDS * work.moves[0, index]
        if not is_legal and state.phase != LANE_CHANGE:
            return _REFUSED
        make_move(work, state, move if is_legal else SKIP)  # a record need not write a skip
        at += is_legal
    return at


@kernel(INT, WORK_ARRAY, STATES, numba.int64[::1], INT, INT)
def _play_race(work_array: Any, states: Any, words: Any, to_finish: int, chip_return: int) -> int:
    """Plays in `states[1]`, from the start in `states[0]`. Returns a bit for each winner, or _REFUSED."""
    work, state = work_array[0], states[1]
    copy_record(state, states[0])
    at = turns = winners = 0
    while not winners:
        if words[at] == _MARK or (not state.mover and words[at] == _MARK + _KINDS * (turns // work.seats + 1)):
            at += 1
        at = _play_turn(work, state, words, at, to_finish)
        if at == _REFUSED:
            return _REFUSED
        turns, winners = turns + 1, _winners(work, state, to_finish)
        if not winners:
            for seat in range(work.seats):
                if state.home[seat] >= to_finish:
                    state.chips[seat] = max(0, state.chips[seat] - chip_return)
            winners = _winners(work, state, to_finish)
    return winners if at == len(words) - 1 else _REFUSED


class RaceReplay:
    """Plays whole races under one set of rules.

    `read` returns a word's action, the number of the round that it opens, 0 for a bar, or None for any other word.
    """

    def __init__(self, game: RaceGame, read: Callable[[bytes], Action | int | None]) -> None:
        work, self._states = new_work(game), np.zeros(2, STATE_LAYOUT)
        work.to_finish = HEDGEHOGS + 1
        PositionPacker(work, game).pack(game.start())
        unpack(work, self._states.view(np.recarray))
        self._work_array, self._home = np.asarray(work.base), self._states["home"][1, : game.seats]
        self._rules = game.to_finish, game.chip_return if isinstance(game, Urigel) else 0
        self._encode = lru_cache(maxsize=1 << 12)(lambda word: _encode_word(read(word)))

    def play(self, text: bytes) -> tuple[tuple[float, ...], tuple[int, ...]] | None:
        """Returns the scores and the winners, or None unless the text is a whole legal game."""
        words = np.array([*map(self._encode, text.split()), _OTHER], np.int64)
        winners = _play_race(self._work_array, self._states, words, *self._rules)
        if winners == _REFUSED:
            return None
        return tuple(self._home.tolist()), tuple(seat for seat in range(len(self._home)) if winners >> seat & 1)


def _encode_word(meaning: Action | int | None) -> int:
    match meaning:
        case int():
            return _MARK + _KINDS * meaning
        case Roll(dice) if len(dice) <= 2 and 0 not in dice:
            return _ROLL + _KINDS * int("".join(map(str, dice)))
        case NameCard(card):
            return _CARD + _KINDS * POWER_BITS.get(card, 0)
        case Keep(number) | Reserve(number) | Bid(number) if number.bit_length() < 32:
            return _NUMBERED_KINDS[type(meaning)] + _KINDS * number
        case actions.PASS:
            return _PASS
    move = _encode_move(meaning)
    # The code of an action such as a step to a square outside any course may be that of another move.
    return _MOVE + _KINDS * move if decode_move(move) == meaning else _OTHER


def _encode_move(action: Action | None) -> int:
    def index(square: Square) -> int:
        return 8 * square.column + square.row

    match action:
        case Step(origin, target, sandwich):
            return index(origin) | index(target) << 8 | (sandwich or 1) << 16
        case Lift(square):
            return index(square) | index(square) << 8
        case PlaceHedgehog(square):
            return PLACE | index(square) << 8
        case Use(die):
            return USE | die << 8
    return SKIP
