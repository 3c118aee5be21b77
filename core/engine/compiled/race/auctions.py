"""What a card is worth to a seat, which is what it adds to that seat's winning chance here and now.

These come after a glance at the position, whose `odds`, `to_go` and `sharpness` they read.
What to do in an auction. It expects a seat to bid what keeps the others out, if the card is worth that to it.
"""

import math
from typing import Any

import numba

from kifu.core.engine.compiled.jit import INT, helper, kernel
from kifu.core.engine.compiled.race.evaluation import STANDARD_RACE
from kifu.core.engine.compiled.race.search import glance, noise
from kifu.core.engine.compiled.race.state import ANY_OFFER, BITS, NAMING, NOBODY, RESERVING, STATES, WORK, WORKS, unpack


@helper
def _chip(work: Any) -> float:
    """What one takes off a seat's log-odds."""
    return float(work.sharpness * work.chip / work.seats)


@helper
def _worth(work: Any, seat: int) -> float:
    return float(work.prices[work.card] * work.to_go[seat] / STANDARD_RACE)


@helper
def _factor(odds: float) -> float:
    return math.exp(max(-99.0, min(99.0, odds)))


@helper
def _limit(work: Any, state: Any, seat: int) -> int:
    """The most that this seat gains by paying, or 0."""
    worth, owner, chip, rivals = _worth(work, seat), work.owner, _chip(work), 1 - work.unsold[seat]
    if owner != NOBODY and rivals > 1e-9:
        # The seller loses the card but sheds chips too, and that counts as far as it is the seat to beat.
        weight, held = min(1.0, max(1e-9, work.unsold[owner] / rivals)), state.chips[owner]
        gain, loss = _factor(chip * worth), _factor(-chip * _worth(work, owner))
        # The buyer's odds stay the same where gain / x = weight * loss * x + 1 - weight, for x = exp(chip * price).
        rest = 1 - weight
        even = math.log(2 * gain / (rest + math.sqrt(rest * rest + 4 * weight * loss * gain))) / chip
        if even > held:
            even = worth - math.log(weight * loss * math.exp(chip * held) + 1 - weight) / chip
        worth = even if work.to_go[owner] else min(even, held - 1.0)  # more would hand a finished seller the game
    return int(max(0, min(work.max_bid, math.ceil(worth) - 1)))


@kernel(INT, WORK, STATES)
def set_limits(work: Any, states: Any) -> int:
    """For the card on sale. Returns the highest."""
    highest = 0
    for seat in range(work.seats):
        work.limits[seat] = 0 if seat == work.owner else _limit(work, states[0], seat)
        highest = max(highest, int(work.limits[seat]))
    return highest


@helper
def _chips_after(work: Any, state: Any, seat: int, buyer: int, price: int) -> int:
    if seat == buyer:
        return int(state.chips[seat] + price)
    return int(max(0, state.chips[seat] - price) if seat == work.owner else state.chips[seat])


@kernel(numba.void, WORK, STATES, INT, INT)
def weigh_sale(work: Any, states: Any, buyer: int, price: int) -> None:
    """Puts each seat's chance in `work.sold`. With NOBODY and 0, the card stays where it is."""
    state, fewest, highest, total = states[0], 1 << 30, -1e300, 0.0
    for seat in range(work.seats):
        chips = _chips_after(work, state, seat, buyer, price)
        gain = float(state.chips[seat] - chips)
        if buyer != NOBODY:
            gain += _worth(work, seat) * (int(seat == buyer) - int(seat == work.owner))
        work.odds_after[seat] = work.odds[seat] + _chip(work) * gain
        highest = max(highest, work.odds_after[seat])
        fewest = fewest if work.to_go[seat] else min(fewest, chips)
    # A finished seat wins at once with no chip, and else if this turn's return takes its last.
    winning = work.chip_return if fewest else 0
    for seat in range(work.seats):
        if fewest <= winning:
            work.sold[seat] = not work.to_go[seat] and _chips_after(work, state, seat, buyer, price) <= winning
        else:
            work.sold[seat] = math.exp(work.odds_after[seat] - highest)
        total += work.sold[seat]
    for seat in range(work.seats):
        work.sold[seat] /= total


_CARDS = len(BITS)
_NOISE = 1e-9  # enough to break a tie


@helper
def _rivals_limit(work: Any, first: int, seat: int, bidder: int) -> int:
    """The highest among the others who wait, from the `first` on. In open bidding the `bidder` can come back too."""
    limit = work.limits[bidder] if work.open_bidding and bidder != NOBODY and bidder != seat else 0
    for at in range(first, work.total_waiting):
        if work.waiting[at] != seat:
            limit = max(limit, work.limits[work.waiting[at]])
    return int(limit)


@kernel(numba.void, WORK, STATES, INT, INT, INT)
def run_course(work: Any, states: Any, first: int, least: int, bidder: int) -> None:
    """Puts the chances at the auction's end in `work.sold`. `bidder` has bid one less than the `least` that is due."""
    buyer, price, keenest = bidder, least - 1, first
    for at in range(first, work.total_waiting):
        if work.limits[work.waiting[at]] > work.limits[work.waiting[keenest]]:
            keenest = at
    if first < work.total_waiting and work.limits[work.waiting[keenest]] >= least:
        buyer = int(work.waiting[keenest])
        if work.open_bidding and bidder != NOBODY and work.limits[bidder] > work.limits[buyer]:
            buyer = bidder
        price = max(least, _rivals_limit(work, first if work.open_bidding else keenest, buyer, bidder))
    weigh_sale(work, states, buyer, 0 if buyer == NOBODY else price)


@helper
def _put_up(work: Any, state: Any, card: int) -> None:
    """The state's mover is the seat after the one that names the card."""
    work.card, work.owner, work.total_waiting = card, NOBODY, 0
    for step in range(work.seats):
        seat = (state.mover + step) % work.seats
        if state.powers[seat] >> card & 1:
            work.owner = seat
        else:
            work.waiting[work.total_waiting] = seat
            work.total_waiting += 1


@helper
def _reserves(work: Any, most: int) -> tuple[int, int]:
    """One that keeps the card, and the `most` that anyone would pay."""
    return int(min(most + 1, work.max_bid)), max(most, 1)


@helper
def _weigh_card(work: Any, states: Any, card: int) -> None:
    _put_up(work, states[0], card)
    most, reserve = set_limits(work, states), 1
    if work.owner != NOBODY:
        dear, cheap = _reserves(work, most)
        run_course(work, states, 0, dear, NOBODY)
        if_dear = work.sold[work.owner]
        run_course(work, states, 0, cheap, NOBODY)
        reserve = cheap if work.sold[work.owner] > if_dear else dear
    run_course(work, states, 0, reserve, NOBODY)


@helper
def _list_offers(work: Any, most: int) -> int:
    """The few that are worth weighing, in the moves of ply 0."""
    offers, total = work.moves[0], 0
    if work.stage == NAMING:
        for card in range(_CARDS):
            offers[total] = card
            total += work.cards >> card & 1
        return total
    if work.stage == RESERVING:
        offers[0], offers[1] = _reserves(work, most)
        return 1 + int(offers[0] != offers[1])
    seat = int(work.waiting[0])
    keeping_out = max(int(work.least), _rivals_limit(work, 1, seat, work.bidder))
    if work.open_bidding:  # one leap, where single steps would fill the record
        offers[0], offers[1] = 0, min(keeping_out, work.limits[seat])
        return 1 + int(offers[1] >= work.least)
    offers[0], offers[1], offers[2] = 0, work.least, keeping_out
    return 1 + int(work.least <= work.max_bid) + int(keeping_out > work.least)


@kernel(INT, WORKS, STATES, INT, INT, INT)
def choose_offer(works: Any, states: Any, seat: int, only: int, seed: int) -> int:
    """For the packed auction. The best offer's chances go to `work.shares[0]`, and the number weighed to `nodes`."""
    work = works[0]
    unpack(work, states)
    glance(work, states, 0)
    weigh_sale(work, states, NOBODY, 0)
    for each in range(work.seats):
        work.unsold[each] = work.sold[each]
    work.nodes = _list_offers(work, 0 if work.stage == NAMING else set_limits(work, states))
    if only != ANY_OFFER:
        work.moves[0, 0], work.nodes = only, 1
    best, best_offer = -1.0, 0
    for index in range(work.nodes):
        offer = int(work.moves[0, index])
        if work.stage == NAMING:
            _weigh_card(work, states, offer)
        elif work.stage == RESERVING:
            run_course(work, states, 0, offer, NOBODY)
        elif offer:
            run_course(work, states, 1, offer + 1, int(work.waiting[0]))
        else:
            run_course(work, states, 1, work.least, work.bidder)
        worth = work.sold[seat] * (1 + _NOISE * noise(seed, offer))
        if worth > best:
            best, best_offer = worth, offer
            for each in range(work.seats):
                work.shares[0, each] = work.sold[each]
    return best_offer
