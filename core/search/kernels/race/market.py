"""What a card is worth to a seat, which is what it adds to that seat's winning chance here and now.

These come after a glance at the position, whose `odds`, `to_go` and `sharpness` they read.
"""

import math
from typing import Any

import numba

from kifu.core.search.kernels.jit import INT, helper, kernel
from kifu.core.search.kernels.race.evaluation import STANDARD_RACE
from kifu.core.search.kernels.race.layout import NOBODY, STATES, WORK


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
