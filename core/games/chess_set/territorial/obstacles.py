"""Reasons that need no search why no game of Territorial leads to a board. Each one is a proof."""

from collections.abc import Callable, Sequence

from kifu.core.games.chess_set.base import EMPTY, FULL_SET, SIDES, Position
from kifu.core.games.chess_set.bitboards import ALL, FIRST_STEPS, indices
from kifu.core.games.chess_set.territorial import prospects
from kifu.core.games.chess_set.territorial.prospects import UNNAMED_KINDS, Squares
from kifu.core.wording import counted, listed

Allowed = Callable[[str, int], Sequence[str]]  # the kinds that a side may choose from a hand
_MOST_NAMED = 3


def obstacle(goal: Position, allowed: Allowed) -> str | None:
    kinds = prospects.by_kind(goal.cells)
    return _unanchored(goal, kinds) or _queen_kept(goal, allowed) or _unforced_pass(goal, kinds, allowed)


def passing_side(goal: Position) -> int | None:
    """A side that cannot place never can again, so one has passed only if it has fallen behind."""
    lead = goal.pieces[0].bit_count() - goal.pieces[1].bit_count()
    return None if lead in (0, 1) else int(lead > 0)


def has_room(kind: str, goal: Position, side: int, named: Squares) -> bool:
    """Whether one more piece of a kind is sure to have a square on the board. `named` are the pieces of known kind."""
    if kind != "P":
        return bool(FIRST_STEPS[kind](goal.pieces[side]) & goal.empty)
    return any(steps(named[high]) & goal.empty for high, steps in FIRST_STEPS.items())


def _unanchored(goal: Position, kinds: tuple[Squares, Squares]) -> str | None:
    hand = FULL_SET.replace("K", "")
    # Every piece but the white king comes after both kings.
    kings = Position(EMPTY * 64, (kinds[0]["K"], kinds[1]["K"]), (hand, hand), 2)
    for side, own in enumerate(kinds):
        found = prospects.possible({"K": own["K"]}, prospects.candidates(own, kings, side), kings.empty)
        if stranded := goal.pieces[side] & kings.empty & ~prospects.union(found):
            return f"{_described(goal, stranded)} cannot have been placed, for want of an anchor"
        if own["X"] and (crowded := prospects.short_of_pieces(found, hand)):
            return f"the set has too few pieces of the kinds that could be {_described(goal, crowded)}"
    return None


def _queen_kept(goal: Position, allowed: Allowed) -> str | None:
    for side, hand in enumerate(goal.hands):
        # The last piece placed was no queen. Which other kind it was makes no difference to the rule.
        if "Q" in hand and goal.pieces[side].bit_count() > 1 and "P" not in allowed(hand + "P", side):
            return f"{SIDES[side]} may not keep the queen so long, and it is not on the board"
    return None


def _unforced_pass(goal: Position, kinds: tuple[Squares, Squares], allowed: Allowed) -> str | None:
    side = passing_side(goal)
    if side is None or _may_be_stuck(goal, side, kinds[side], allowed):
        return None
    white, black = (squares.bit_count() for squares in goal.pieces)
    counts = f"White has {counted(white, 'piece')} and Black {black}"
    return f"{counts}, so {SIDES[side]} must have passed, but could still place a piece"


def _may_be_stuck(goal: Position, side: int, own: Squares, allowed: Allowed) -> bool:
    hand = goal.hands[side]
    if "K" in hand:
        return False  # nothing can come between the two kings
    if "X" not in hand:
        return not any(has_room(kind, goal, side, own) for kind in allowed(hand, side))
    if "Q" in hand:
        return not has_room("Q", goal, side, own)
    spare = {kind: FULL_SET.count(kind) - own[kind].bit_count() for kind in UNNAMED_KINDS}
    held = [kind for kind in UNNAMED_KINDS if spare[kind] and not has_room(kind, goal, side, own)]
    if held != ["P"]:
        return sum(spare[kind] for kind in held) >= len(hand)
    # Only pawns are left, so every high piece is on the board, and hemmed in.
    hemmed = {kind: own["X"] & (ALL ^ FIRST_STEPS[kind](goal.empty)) for kind in "RBN"}
    enough_of_each = all(squares.bit_count() >= spare[kind] for kind, squares in hemmed.items())
    return enough_of_each and prospects.union(hemmed).bit_count() >= sum(spare[kind] for kind in hemmed)


def _described(goal: Position, squares: int) -> str:
    pieces = [goal.describe(index) for index in indices(squares)]
    if len(pieces) > _MOST_NAMED + 1:
        pieces[_MOST_NAMED:] = [f"{len(pieces) - _MOST_NAMED} more"]
    return listed(pieces)
