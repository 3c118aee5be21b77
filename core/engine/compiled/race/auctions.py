"""The engine's decisions in Urigel's auctions: naming a card, setting a reserve and bidding.

A card's value to a seat is the highest price at which the evaluation prefers buying it to no sale. From the values the
engine predicts the auction: the seat with the highest value buys, and pays just enough to keep the others out. Each
candidate offer is scored by the win probability after the predicted sale.

The auction's position is `states[0]`. The position after a sale is `states[1]`, and its evaluation `work.shares[1]`.
"""

import math
from typing import Any

import numba

from kifu.core.engine.compiled.jit import INT, copy_record, helper, kernel
from kifu.core.engine.compiled.race.moves import end_if_won, end_turn
from kifu.core.engine.compiled.race.search import copy_shares, evaluate_ply, noise
from kifu.core.engine.compiled.race.state import (
    ANY_OFFER,
    CARDS,
    MEMORY,
    NAMING,
    NOBODY,
    RESERVING,
    SCRATCH,
    STATES,
    WORK,
    WORK_ARRAY,
    unpack,
)

_NOISE = 1e-9  # just enough to break a tie
_TINY = 1e-12  # prevents a division by zero


@kernel(numba.void, WORK, STATES, INT, INT)
def evaluate_sale(work: Any, states: Any, buyer: int, price: int) -> None:
    """Sells the card, ends the turn and evaluates the position. For no sale, the buyer is NOBODY."""
    state = states[1]
    copy_record(state, states[0])
    for seat in range(work.seats):
        if buyer != NOBODY and (seat == buyer or seat == work.owner):
            state.powers[seat] ^= 1 << work.card
            state.chips[seat] = max(0, state.chips[seat] + (price if seat == buyer else -price))
            state.chips_returned[seat] = work.chips_returned_after_sale[work.card, seat]
            state.spares[seat] *= state.powers[seat] & MEMORY != 0
    if not end_if_won(work, state):
        end_turn(work, state)
    evaluate_ply(work, states, 1)


@helper
def _odds(share: float) -> float:
    return (share + _TINY) / (1 - share + _TINY)


@kernel(INT, WORK, STATES)
def compute_values(work: Any, states: Any) -> int:
    """Finds the value of the card on sale to each seat, and returns the highest.

    The log-odds fall almost evenly with the price, so the secant method needs fewer evaluations than bisection.
    """
    highest = 0
    for seat in range(work.seats):
        low, high, price = 0, 1 if seat == work.owner else work.max_value + 1, 1
        last_price, last_gain = 0, 0.0
        while high - low > 1:
            evaluate_sale(work, states, seat, price)
            gain = math.log(_odds(work.shares[1, seat]) / _odds(work.shares[SCRATCH, seat]))
            if gain > 0:
                low = price
            else:
                high = price
            slope = (gain - last_gain) / (price - last_price) if last_price else 0.0
            guess = price - gain / slope if slope < 0 else (3 * low + high) / 4
            last_price, last_gain, price = price, gain, int(max(low + 1, min(guess, high - 1)))
        work.card_values[seat], highest = low, max(highest, low)
    return highest


@helper
def _limit(work: Any, seat: int, holder: int) -> int:
    """Returns the highest bid with which a seat would outbid the holder of the highest bid.

    That lies between their two values, because a bargain for the holder hurts the seat as far as it is its main rival.
    """
    weight = work.shares[SCRATCH, holder] / (1 - work.shares[SCRATCH, seat] + _TINY)
    return int((work.card_values[seat] + weight * work.card_values[holder]) / (1 + weight) + 0.5)


@helper
def _shut_out_bid(work: Any, seat: int, first: int, lowest_bid: int, bidder: int) -> int:
    """Returns the lowest bid that no waiting seat from index `first` on would raise.

    In open bidding the current `bidder` counts too, because it may bid again.
    """
    for index in range(first, work.waiting_count + work.open_bidding):
        rival = int(work.waiting[index]) if index < work.waiting_count else bidder
        if rival != seat and rival != NOBODY:
            lowest_bid = max(lowest_bid, _limit(work, rival, seat))
    return lowest_bid


@kernel(numba.void, WORK, STATES, INT, INT, INT)
def predict_auction(work: Any, states: Any, first: int, lowest_bid: int, bidder: int) -> None:
    """Predicts the rest of the auction, and evaluates its result.

    The waiting seats from index `first` on may still bid. `bidder`, if there is one, has bid `lowest_bid` - 1.
    """
    buyer, price, highest = bidder, lowest_bid - 1, lowest_bid - 1
    for index in range(first, work.waiting_count):
        seat = int(work.waiting[index])
        limit = work.card_values[seat] if bidder == NOBODY else _limit(work, seat, bidder)
        if limit > highest:
            buyer, highest = seat, limit
    if buyer != bidder:
        price = _shut_out_bid(work, buyer, first, lowest_bid, bidder)
    evaluate_sale(work, states, buyer, price)


@kernel(numba.void, WORK, STATES, INT)
def predict_card(work: Any, states: Any, card: int) -> None:
    """Predicts the whole auction of a card, in which its owner sets the reserve that is better for itself."""
    work.card, work.owner, work.waiting_count = card, NOBODY, 0
    for step in range(work.seats):
        seat = (states[0].mover + 1 + step) % work.seats
        if states[0].powers[seat] >> card & 1:
            work.owner = seat
        else:
            work.waiting[work.waiting_count] = seat
            work.waiting_count += 1
    top_value = compute_values(work, states)
    predict_auction(work, states, 0, 1 if work.owner == NOBODY else max(top_value, 1), NOBODY)
    if work.owner != NOBODY and work.shares[1, work.owner] <= work.shares[SCRATCH, work.owner]:
        evaluate_sale(work, states, NOBODY, 0)


@helper
def evaluate_no_sale(work: Any, states: Any) -> None:
    """Puts the win probabilities without a sale in the scratch row, where the predictions compare with them."""
    evaluate_sale(work, states, NOBODY, 0)
    copy_shares(work, 1, SCRATCH)


@helper
def _generate_offers(work: Any, states: Any, seat: int) -> int:
    """Writes the few offers that are worth evaluating to `work.moves[0]`, and returns their number."""
    offers, count = work.moves[0], 0
    if work.stage == NAMING:
        for card in range(CARDS):
            offers[count] = card
            count += work.cards >> card & 1
        return count
    top_value = compute_values(work, states)
    if work.stage == RESERVING:  # one reserve keeps the card, and the other is the highest at which it sells
        offers[0], offers[1] = min(top_value + 1, work.max_bid), max(top_value, 1)
        return 2
    # A seat that will be outbid can still drive the price up to its own value.
    shut_out_bid = _shut_out_bid(work, seat, 1, int(work.lowest_bid), int(work.bidder))
    offers[0], offers[1], offers[2] = 0, shut_out_bid, work.card_values[seat]
    return 1 + int(shut_out_bid <= work.max_bid) + int(work.lowest_bid <= offers[2] < shut_out_bid)


@kernel(INT, WORK_ARRAY, STATES, INT, INT, INT)
def choose_offer(work_array: Any, states: Any, seat: int, only: int, seed: int) -> int:
    """Returns the best offer in the packed auction. Unless `only` is ANY_OFFER, just that offer is evaluated.

    The offer's win probabilities go to `work.shares[0]`.
    """
    work = work_array[0]
    unpack(work, states)
    evaluate_no_sale(work, states)
    count, best_score, best_offer = _generate_offers(work, states, seat), -1.0, 0
    if only != ANY_OFFER:
        work.moves[0, 0], count = only, 1
    for index in range(count):
        offer = int(work.moves[0, index])
        if work.stage == NAMING:
            predict_card(work, states, offer)
        elif work.stage == RESERVING:
            predict_auction(work, states, 0, offer, NOBODY)
        elif offer:
            predict_auction(work, states, 1, offer + 1, seat)
        else:
            predict_auction(work, states, 1, work.lowest_bid, work.bidder)
        score = work.shares[1, seat] * (1 + _NOISE * noise(seed, offer))
        if score > best_score:
            best_score, best_offer = score, offer
            copy_shares(work, 1, 0)
    return best_offer
