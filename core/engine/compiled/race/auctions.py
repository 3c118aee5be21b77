"""The engine's decisions in Urigel's auctions: naming a card, setting a reserve and bidding.

For each seat it computes the highest price at which the card still raises that seat's win probability. It then predicts
the auction: the seat with the highest such price buys, and pays just enough to keep the later seats out. Each candidate
offer is scored by the win probability after the predicted sale.

The cards' base prices come from benchmarks/tuning/prices.py. They are the measured fair prices, with a markup from
three seats on. Those for five and six seats are scaled from four.

All functions here read `log_odds`, `steps_left` and `sharpness`, which a static evaluation must have filled in.
"""

import math
from typing import Any

import numba

from kifu.core.engine.compiled.jit import INT, helper, kernel
from kifu.core.engine.compiled.race.evaluation import STANDARD_RACE_STEPS, chip_delay
from kifu.core.engine.compiled.race.search import evaluate_ply, noise
from kifu.core.engine.compiled.race.state import (
    ANY_OFFER,
    CARDS,
    NAMING,
    NOBODY,
    RESERVING,
    STATES,
    WORK,
    WORK_ARRAY,
    unpack,
)

_NOISE = 1e-9  # just enough to break a tie


@helper
def _chip_weight(work: Any) -> float:
    """Returns how much one chip lowers a seat's log-odds."""
    return float(work.sharpness * work.chip / work.seats)


@helper
def _card_value(work: Any, seat: int) -> float:
    """Returns the value in chips of the card on sale, for the distance that this seat has left."""
    return float(work.prices[work.card] * work.steps_left[seat] / STANDARD_RACE_STEPS)


@helper
def _delay_saved(work: Any, state: Any, seat: int) -> float:
    """Returns the chips' worth of time that a seat saves on its present chips by buying or selling the card on sale."""
    before, after = work.chips_returned[seat], work.chips_returned_after_sale[work.card, seat]
    return float(state.chips[seat] * (chip_delay(work, before) - chip_delay(work, after)))


@helper
def _safe_exp(exponent: float) -> float:
    return math.exp(max(-99.0, min(99.0, exponent)))


@helper
def _max_price(work: Any, state: Any, seat: int) -> int:
    """Returns the highest price at which this seat gains by buying, or 0."""
    value, owner, chip = _card_value(work, seat) + _delay_saved(work, state, seat), work.owner, _chip_weight(work)
    rivals_share = 1 - work.shares_if_unsold[seat]
    if owner != NOBODY and rivals_share > 1e-9:
        # The seller loses the card but also gets rid of chips. That matters as far as it is the main rival.
        weight, owner_chips = min(1.0, max(1e-9, work.shares_if_unsold[owner] / rivals_share)), state.chips[owner]
        owners_value = _card_value(work, owner) - _delay_saved(work, state, owner)
        gain, loss = _safe_exp(chip * value), _safe_exp(-chip * owners_value)
        # The buyer's odds stay the same where gain / x = weight * loss * x + 1 - weight, for x = exp(chip * price).
        rest = 1 - weight
        break_even = math.log(2 * gain / (rest + math.sqrt(rest * rest + 4 * weight * loss * gain))) / chip
        if break_even > owner_chips:
            break_even = value - math.log(weight * loss * math.exp(chip * owner_chips) + 1 - weight) / chip
        # A seller who has finished must be left with a chip, or it would win at once.
        value = break_even if work.steps_left[owner] else min(break_even, owner_chips - 1.0)
    price = value / chip_delay(work, work.chips_returned_after_sale[work.card, seat])
    if owner != NOBODY and not work.steps_left[owner] and price > value:
        price = min(price, state.chips[owner] - 1.0)
    return int(max(0, min(work.max_bid, math.ceil(price) - 1)))


@kernel(INT, WORK, STATES)
def compute_max_prices(work: Any, states: Any) -> int:
    """Computes each seat's highest price for the card on sale, and returns the highest of all."""
    highest = 0
    for seat in range(work.seats):
        work.max_prices[seat] = 0 if seat == work.owner else _max_price(work, states[0], seat)
        highest = max(highest, int(work.max_prices[seat]))
    return highest


@helper
def _chips_after(work: Any, state: Any, seat: int, buyer: int, price: int) -> int:
    if seat == buyer:
        return int(state.chips[seat] + price)
    return int(max(0, state.chips[seat] - price) if seat == work.owner else state.chips[seat])


@helper
def _returned_after(work: Any, seat: int, buyer: int) -> int:
    """Returns how many chips a seat returns each turn after the sale."""
    has_traded = buyer != NOBODY and (seat == buyer) | (seat == work.owner)
    return int(work.chips_returned_after_sale[work.card, seat] if has_traded else work.chips_returned[seat])


@kernel(numba.void, WORK, STATES, INT, INT)
def evaluate_sale(work: Any, states: Any, buyer: int, price: int) -> None:
    """Writes the win probabilities after a sale to `work.shares_if_sold`. For no sale, pass NOBODY and 0."""
    state, fewest_chips, highest, total = states[0], 1 << 30, -1e300, 0.0
    is_decided = False
    for seat in range(work.seats):
        chips, returned = _chips_after(work, state, seat, buyer, price), _returned_after(work, seat, buyer)
        gain = state.chips[seat] * chip_delay(work, work.chips_returned[seat]) - chips * chip_delay(work, returned)
        if buyer != NOBODY:
            gain += _card_value(work, seat) * (int(seat == buyer) - int(seat == work.owner))
        work.log_odds_after[seat] = work.log_odds[seat] + _chip_weight(work) * gain
        highest = max(highest, work.log_odds_after[seat])
        fewest_chips = fewest_chips if work.steps_left[seat] else min(fewest_chips, chips)
        is_decided |= not work.steps_left[seat] and chips <= returned
    # A finished seat without chips wins at once. Failing that, one wins if it returns its last chips this turn.
    for seat in range(work.seats):
        if is_decided:
            winning_chips = _returned_after(work, seat, buyer) if fewest_chips else 0
            work.shares_if_sold[seat] = (
                not work.steps_left[seat] and _chips_after(work, state, seat, buyer, price) <= winning_chips
            )
        else:
            work.shares_if_sold[seat] = math.exp(work.log_odds_after[seat] - highest)
        total += work.shares_if_sold[seat]
    for seat in range(work.seats):
        work.shares_if_sold[seat] /= total


@helper
def _rivals_max_price(work: Any, first: int, seat: int, bidder: int) -> int:
    """Returns the highest price among the other waiting seats, from index `first` on.

    In open bidding the current `bidder` counts too, because it may bid again.
    """
    highest = work.max_prices[bidder] if work.open_bidding and bidder != NOBODY and bidder != seat else 0
    for index in range(first, work.waiting_count):
        if work.waiting[index] != seat:
            highest = max(highest, work.max_prices[work.waiting[index]])
    return int(highest)


@kernel(numba.void, WORK, STATES, INT, INT, INT)
def predict_auction(work: Any, states: Any, first: int, lowest_bid: int, bidder: int) -> None:
    """Predicts the rest of the auction, and writes the win probabilities after it to `work.shares_if_sold`.

    The waiting seats from index `first` on may still bid. `bidder`, if there is one, has bid `lowest_bid` - 1.
    """
    buyer, price, top_index = bidder, lowest_bid - 1, first
    for index in range(first, work.waiting_count):
        if work.max_prices[work.waiting[index]] > work.max_prices[work.waiting[top_index]]:
            top_index = index
    if first < work.waiting_count and work.max_prices[work.waiting[top_index]] >= lowest_bid:
        buyer = int(work.waiting[top_index])
        if work.open_bidding and bidder != NOBODY and work.max_prices[bidder] > work.max_prices[buyer]:
            buyer = bidder
        price = max(lowest_bid, _rivals_max_price(work, first if work.open_bidding else top_index, buyer, bidder))
    evaluate_sale(work, states, buyer, 0 if buyer == NOBODY else price)


@helper
def _put_on_sale(work: Any, state: Any, card: int) -> None:
    """Puts a card on sale. The state's mover is the seat after the one that names the card."""
    work.card, work.owner, work.waiting_count = card, NOBODY, 0
    for step in range(work.seats):
        seat = (state.mover + step) % work.seats
        if state.powers[seat] >> card & 1:
            work.owner = seat
        else:
            work.waiting[work.waiting_count] = seat
            work.waiting_count += 1


@helper
def _candidate_reserves(work: Any, top_price: int) -> tuple[int, int]:
    """Returns two reserves: one that keeps the card, and the highest at which it sells."""
    return int(min(top_price + 1, work.max_bid)), max(top_price, 1)


@helper
def _evaluate_card(work: Any, states: Any, card: int) -> None:
    """Predicts the auction of a card, in which its owner sets the reserve that is better for itself."""
    _put_on_sale(work, states[0], card)
    top_price, reserve = compute_max_prices(work, states), 1
    if work.owner != NOBODY:
        keeping, selling = _candidate_reserves(work, top_price)
        predict_auction(work, states, 0, keeping, NOBODY)
        share_if_kept = work.shares_if_sold[work.owner]
        predict_auction(work, states, 0, selling, NOBODY)
        reserve = selling if work.shares_if_sold[work.owner] > share_if_kept else keeping
    predict_auction(work, states, 0, reserve, NOBODY)


@helper
def _generate_offers(work: Any, top_price: int) -> int:
    """Writes the few offers that are worth evaluating to `work.moves[0]`, and returns their number."""
    offers, count = work.moves[0], 0
    if work.stage == NAMING:
        for card in range(CARDS):
            offers[count] = card
            count += work.cards >> card & 1
        return count
    if work.stage == RESERVING:
        offers[0], offers[1] = _candidate_reserves(work, top_price)
        return 1 + int(offers[0] != offers[1])
    seat = int(work.waiting[0])
    shut_out_bid = max(int(work.lowest_bid), _rivals_max_price(work, 1, seat, work.bidder))
    if work.open_bidding:  # jump at once, because raises of 1 would fill the record
        offers[0], offers[1] = 0, min(shut_out_bid, work.max_prices[seat])
        return 1 + int(offers[1] >= work.lowest_bid)
    offers[0], offers[1], offers[2] = 0, work.lowest_bid, shut_out_bid
    return 1 + int(work.lowest_bid <= work.max_bid) + int(shut_out_bid > work.lowest_bid)


@kernel(INT, WORK_ARRAY, STATES, INT, INT, INT)
def choose_offer(work_array: Any, states: Any, seat: int, only: int, seed: int) -> int:
    """Returns the best offer in the packed auction. Unless `only` is ANY_OFFER, just that offer is evaluated.

    The offer's win probabilities go to `work.shares[0]`, and the number of evaluated offers to `work.nodes`.
    """
    work = work_array[0]
    unpack(work, states)
    evaluate_ply(work, states, 0)
    evaluate_sale(work, states, NOBODY, 0)
    for other in range(work.seats):
        work.shares_if_unsold[other] = work.shares_if_sold[other]
    work.nodes = _generate_offers(work, 0 if work.stage == NAMING else compute_max_prices(work, states))
    if only != ANY_OFFER:
        work.moves[0, 0], work.nodes = only, 1
    best_score, best_offer = -1.0, 0
    for index in range(work.nodes):
        offer = int(work.moves[0, index])
        if work.stage == NAMING:
            _evaluate_card(work, states, offer)
        elif work.stage == RESERVING:
            predict_auction(work, states, 0, offer, NOBODY)
        elif offer:
            predict_auction(work, states, 1, offer + 1, int(work.waiting[0]))
        else:
            predict_auction(work, states, 1, work.lowest_bid, work.bidder)
        score = work.shares_if_sold[seat] * (1 + _NOISE * noise(seed, offer))
        if score > best_score:
            best_score, best_offer = score, offer
            for other in range(work.seats):
                work.shares[0, other] = work.shares_if_sold[other]
    return best_offer
