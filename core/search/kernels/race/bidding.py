"""What to do in an auction. It expects a seat to bid what keeps the others out, if the card is worth that to it."""

from typing import Any

import numba

from kifu.core.search.kernels.jit import INT, helper, kernel
from kifu.core.search.kernels.race.expectimax import glance
from kifu.core.search.kernels.race.layout import ANY_OFFER, BITS, NAMING, NOBODY, RESERVING, STATES, WORK, WORKS
from kifu.core.search.kernels.race.loading import unpack
from kifu.core.search.kernels.race.market import set_limits, weigh_sale
from kifu.core.search.kernels.race.ranking import noise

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
