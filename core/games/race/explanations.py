"""Why an action in a race was a fault: what ends the turn covered, trapped or behind, and what was overpaid."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kifu.core.abilities import in_words, spelt
from kifu.core.actions import PASS, Action, Bid, Reserve
from kifu.core.game import Game
from kifu.core.games.race.course import Auction, Course, Phase, Race
from kifu.core.messages import counted

_HOME, _TRAPPED, _COVERED = "home on", "trapped in the pit on", "covered on"


class Plight(NamedTuple):
    """Of one hedgehog."""

    seat: int
    kind: str
    square: int


def why_worse(
    game: Game[Race], course: Course, state: Race, played: Sequence[Action], better: Sequence[Action]
) -> str | None:
    if state.auction:
        return _price(state.auction, played[0], better[0])
    if state.phase is Phase.CARD:
        return None
    (played, end), (better, other) = _turn(game, state, played), _turn(game, state, better)
    mover, ours, theirs = state.mover, _plights(course, end), _plights(course, other)
    it_leaves = "leaves" if len(played) == 1 else f"leads to {spelt(played[1:])}, which leaves"
    for kind in (_HOME, _TRAPPED, _COVERED):
        for plight in _surplus(ours, theirs, kind):
            if (plight.seat == mover) != (kind == _HOME):
                return f"{it_leaves} {_describe(course, plight)}"
        for plight in _surplus(theirs, ours, kind):
            if (plight.seat == mover) == (kind == _HOME):
                return f"misses {spelt(better)}, which would leave {_describe(course, plight)}"
    for seat in sorted(range(game.seats), key=lambda seat: seat != mover):
        ahead = _progress(course, end, seat) - _progress(course, other, seat)
        if ahead and (ahead < 0) == (seat == mover):
            steps = (
                f"{in_words(abs(ahead))} step{'' if abs(ahead) == 1 else 's'} further {'on' if ahead > 0 else 'back'}"
            )
            return f"{it_leaves} seat {seat + 1} {steps} than {spelt(better)} does"
    return None


def _price(auction: Auction, played: Action, better: Action) -> str | None:
    card = auction.card
    if isinstance(played, Bid):
        dear = not isinstance(better, Bid) or better.number < played.number
        return f"bids {counted(played.number, 'chip')} for {card}, which is {'too dear' if dear else 'too low'}"
    if isinstance(played, Reserve) and isinstance(better, Reserve):
        verdict = "too cheap" if played.number < better.number else "too dear to sell"
        return f"asks {counted(played.number, 'chip')} for {card}, which is {verdict}"
    if played == PASS and auction.bidder is not None and len(auction.waiting) == 1:
        return f"lets seat {auction.bidder + 1} have {card} for {counted(auction.bid, 'chip')}"
    return f"passes up {card} at {counted(auction.lowest_bid, 'chip')}" if played == PASS else None


def _turn(game: Game[Race], state: Race, line: Sequence[Action]) -> tuple[Sequence[Action], Race]:
    """As much of the line as belongs to this turn, and where it ends."""
    end = state
    for length, action in enumerate(line):
        if end.turns != state.turns:
            return line[:length], end
        end = game.play(end, action)
    return line, end


def _plights(course: Course, state: Race) -> Counter[Plight]:
    plights = Counter[Plight]()
    for index, stack in enumerate(state.stacks):
        for height, seat in enumerate(stack):
            if index >= course.goal:
                plights[Plight(seat, _HOME, index)] += 1
                continue
            if course.straggler(state.stacks, index) is not None and "Urhedgehog" not in state.powers[seat]:
                plights[Plight(seat, _TRAPPED, index)] += 1
            if height < len(stack) - 1:
                plights[Plight(seat, _COVERED, index)] += 1
    return plights


def _surplus(plights: Counter[Plight], others: Counter[Plight], kind: str) -> Iterator[Plight]:
    """Those of this kind that the others lack, for each seat that has more of the kind in all."""
    totals, other_totals = (
        Counter(plight.seat for plight in each.elements() if plight.kind == kind) for each in (plights, others)
    )
    return (each for each in plights - others if each.kind == kind and totals[each.seat] > other_totals[each.seat])


def _describe(course: Course, plight: Plight) -> str:
    return f"a hedgehog of seat {plight.seat + 1} {plight.kind} {course.squares[plight.square]}"


def _progress(course: Course, state: Race, seat: int) -> int:
    return sum(square.column * stack.count(seat) for square, stack in zip(course.squares, state.stacks, strict=True))
