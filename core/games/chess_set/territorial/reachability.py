"""Decides whether some legal game of Territorial leads to a given board, which is called the goal.

`find_obstacle` looks for a simple proof that none does, without a search. `ProofSearch` looks for an order of
placements. Both rest on an optimistic estimate of the pieces that a side can still place, which assumes that no later
piece blocks a line. A piece that fails even this estimate is *stranded*.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import combinations
from operator import or_

from kifu.core.abilities import Undecided
from kifu.core.actions import PASS, Action, PlacePiece
from kifu.core.game import Game, Illegal
from kifu.core.games.chess_set.base import EMPTY, FULL_SET, KINDS, SIDE_TERMS, Position
from kifu.core.games.chess_set.bitboards import ALL, FIRST_STEPS, NOT_FILE_A, NOT_FILE_H, SQUARES, indices, squares_in
from kifu.core.messages import N_, ListOf, Message, Plural

SquaresByKind = dict[str, int]  # a bitboard for each kind of piece
AllowedKinds = Callable[[str, int], Sequence[str]]  # returns the kinds that a side may place next from a hand

_UNNAMED_KINDS = "RBNP"  # what an X in a diagram can be
_KIND_SUBSETS = ["".join(group) for size in (1, 2, 3) for group in combinations(_UNNAMED_KINDS, size)]
# A line's shift, and the squares on which a step up it, and a step down it, may land.
_LINES = {
    "R": ((1, NOT_FILE_A, NOT_FILE_H), (8, ALL, ALL)),
    "B": ((9, NOT_FILE_A, NOT_FILE_H), (7, NOT_FILE_H, NOT_FILE_A)),
}
_SLIDES = {**_LINES, "Q": _LINES["R"] + _LINES["B"]}
_FIRST_NODE_LIMIT = 100
_GROWTH = 1.05  # of the node limit, from one attempt of the search to the next
_MAX_PLIES = 64  # only a variant that takes pieces off could go on longer


def _squares_by_kind(cells: str) -> tuple[SquaresByKind, SquaresByKind]:
    white, black = dict.fromkeys(KINDS + "X", 0), dict.fromkeys(KINDS + "X", 0)
    for index, letter in enumerate(cells):
        if letter != EMPTY:
            (white if letter in white else black)[letter.upper()] |= 1 << index
    return white, black


def _candidate_squares(goal: SquaresByKind, state: Position, side: int) -> SquaresByKind:
    """Returns where each kind may still go. An X may be any kind of which the hand holds more than the goal names."""
    empty, hand = state.empty, state.hands[side]
    wanted = {kind: goal[kind] & empty for kind in KINDS}
    for kind in _UNNAMED_KINDS:
        if hand.count(kind) > wanted[kind].bit_count():
            wanted[kind] |= goal["X"] & empty
    return wanted


def _placement_waves(placed: SquaresByKind, wanted: SquaresByKind, empty: int) -> Iterator[SquaresByKind]:
    """Yields the placements that have an anchor now, then those that these would anchor, and so on."""
    wanted = {kind: squares for kind, squares in wanted.items() if squares}
    wave, known = placed, 0
    while wave and wanted:
        anchors = _union(wave) & ~known
        known |= anchors
        following = {}
        for kind, squares in list(wanted.items()):
            reached = _pawn_squares(wave, empty) if kind == "P" else _reach(kind, anchors, empty)
            if reached & squares:
                following[kind] = reached & squares
                wanted[kind] = squares & ~reached
                if not wanted[kind]:
                    del wanted[kind]
        wave = following
        yield wave


def _possible_placements(placed: SquaresByKind, wanted: SquaresByKind, empty: int) -> SquaresByKind:
    """Returns the placements of all waves. Lines only close as the board fills, so no other can ever be made."""
    found = dict.fromkeys(KINDS, 0)
    for wave in _placement_waves(placed, wanted, empty):
        for kind, squares in wave.items():
            found[kind] |= squares
    return found


def _unfillable_squares(found: SquaresByKind, hand: str) -> int:
    """Returns squares that only certain kinds can fill, if the hand holds too few of those kinds, or else 0."""
    for group in _KIND_SUBSETS:
        ours = others = supply = 0
        for kind in _UNNAMED_KINDS:
            if kind in group:
                ours |= found[kind]
                supply += hand.count(kind)
            else:
                others |= found[kind]
        if (ours & ~others).bit_count() > supply:
            return ours & ~others
    return 0


def _union(bitboards: SquaresByKind) -> int:
    return reduce(or_, bitboards.values(), 0)


def _pawn_squares(pieces: SquaresByKind, empty: int) -> int:
    squares = 0
    for kind, sources in pieces.items():
        if sources and kind != "P":
            squares |= _reach(kind, sources, empty)
    return squares


def _reach(kind: str, sources: int, empty: int) -> int:
    """Returns the empty squares that a high piece would reach from any of `sources`."""
    if kind not in _SLIDES:
        return FIRST_STEPS[kind](sources) & empty
    squares = 0
    for shift, above, below in _SLIDES[kind]:
        front, room = sources, empty & above
        while front := front << shift & room:
            squares |= front
        front, room = sources, empty & below
        while front := front >> shift & room:
            squares |= front
    return squares


def find_obstacle(goal: Position, allowed: AllowedKinds) -> Message | None:
    """Returns a reason why no game leads to the goal, or None if there is no simple one."""
    kinds = _squares_by_kind(goal.cells)
    return (
        _find_unanchored_pieces(goal, kinds)
        or _find_late_queen(goal, allowed)
        or _find_illegal_pass(goal, kinds, allowed)
    )


def _passing_side(goal: Position) -> int | None:
    """Returns the side that has passed, if any. A side that cannot place never can again, so it has fewer pieces."""
    lead = goal.pieces[0].bit_count() - goal.pieces[1].bit_count()
    return None if lead in (0, 1) else int(lead > 0)


def _has_room(kind: str, goal: Position, side: int, named: SquaresByKind) -> bool:
    """Returns whether one more piece of a kind is sure to have a square. `named` has the pieces of known kind."""
    if kind != "P":
        return bool(FIRST_STEPS[kind](goal.pieces[side]) & goal.empty)
    return any(steps(named[high]) & goal.empty for high, steps in FIRST_STEPS.items())


def _find_unanchored_pieces(goal: Position, kinds: tuple[SquaresByKind, SquaresByKind]) -> Message | None:
    hand = FULL_SET.replace("K", "")
    # Every piece but the white king comes after both kings.
    kings = Position(EMPTY * 64, (kinds[0]["K"], kinds[1]["K"]), (hand, hand), 2)
    for side, own in enumerate(kinds):
        found = _possible_placements({"K": own["K"]}, _candidate_squares(own, kings, side), kings.empty)
        if stranded := goal.pieces[side] & kings.empty & ~_union(found):
            text = Plural(
                "{player}'s piece on {squares} cannot have been placed, because it has no anchor.",
                "{player}'s pieces on {squares} cannot have been placed, because they have no anchor.",
            )
            squares = squares_in(stranded)
            return Message(text, count=len(squares), player=SIDE_TERMS[side], squares=ListOf(squares))
        if own["X"] and (crowded := _unfillable_squares(found, hand)):
            shortage = N_("{player}'s set has too few pieces of the kinds that could stand on {squares}.")
            return Message(shortage, player=SIDE_TERMS[side], squares=ListOf(squares_in(crowded)))
    return None


def _find_late_queen(goal: Position, allowed: AllowedKinds) -> Message | None:
    for side, hand in enumerate(goal.hands):
        # The last piece placed was no queen. Which other kind it was makes no difference to the rule.
        if "Q" in hand and goal.pieces[side].bit_count() > 1 and "P" not in allowed(hand + "P", side):
            text = N_("{player} may not keep the queen so long, but it is not on the board.")
            return Message(text, player=SIDE_TERMS[side])
    return None


def _find_illegal_pass(
    goal: Position, kinds: tuple[SquaresByKind, SquaresByKind], allowed: AllowedKinds
) -> Message | None:
    side = _passing_side(goal)
    if side is None or _may_be_stuck(goal, side, kinds[side], allowed):
        return None
    white, black = (squares.bit_count() for squares in goal.pieces)
    text = N_(
        "The piece counts are {white} for White and {black} for Black, so {player} must have passed. "
        "But {player} could still place a piece."
    )
    return Message(text, white=white, black=black, player=SIDE_TERMS[side])


def _may_be_stuck(goal: Position, side: int, own: SquaresByKind, allowed: AllowedKinds) -> bool:
    """Returns whether a side may have no placement in the goal, for some choice of what its Xs are."""
    hand = goal.hands[side]
    if "K" in hand:
        return False  # nothing can come between the two kings
    if "X" not in hand:
        return not any(_has_room(kind, goal, side, own) for kind in allowed(hand, side))
    if "Q" in hand:
        return not _has_room("Q", goal, side, own)
    spare = {kind: FULL_SET.count(kind) - own[kind].bit_count() for kind in _UNNAMED_KINDS}
    held = [kind for kind in _UNNAMED_KINDS if spare[kind] and not _has_room(kind, goal, side, own)]
    if held != ["P"]:
        return sum(spare[kind] for kind in held) >= len(hand)
    # Only pawns are left, so every high piece is on the board, and attacks no empty square.
    enclosed = {kind: own["X"] & (ALL ^ FIRST_STEPS[kind](goal.empty)) for kind in "RBN"}
    enough_of_each = all(squares.bit_count() >= spare[kind] for kind, squares in enclosed.items())
    return enough_of_each and _union(enclosed).bit_count() >= sum(spare[kind] for kind in enclosed)


class _OutOfNodes(Exception):
    """One attempt of the search has used up its nodes."""


class ProofSearch:
    """A depth-first search for an order of placements that leads to the goal.

    It makes each placement through the game's own rules, and backtracks as soon as a piece is stranded. It restarts
    with a growing node limit, and then first tries the squares that were stranded most often. It remembers the
    positions that it has refuted, so with enough nodes it is exhaustive.
    """

    def __init__(self, game: Game[Position], goal: Position) -> None:
        self._game = game
        self._goal = goal
        self._kinds = _squares_by_kind(goal.cells)
        self._passing_side = _passing_side(goal)
        self._kept_pawns = self._fewest_pawns_kept()
        self._refuted: set[tuple[str, int]] = set()
        self._failures = [0.0] * 64
        self._random = random.Random(0)
        self._nodes_left = 0

    def run(self, nodes: int) -> list[Action] | None:
        """Returns the actions, or None if the usual rules allow no order. Raises Undecided."""
        spent, attempt = 0, float(_FIRST_NODE_LIMIT)
        while spent < nodes:
            self._nodes_left = min(int(attempt), nodes - spent)
            spent += self._nodes_left
            try:
                return self._search(self._game.start())
            except _OutOfNodes:
                attempt *= _GROWTH
                worst = max(self._failures) or 1
                self._failures = [failures / worst * 3 for failures in self._failures]
        text = Plural("The search ran out of its {count:,} node.", "The search ran out of its {count:,} nodes.")
        raise Undecided(Message(text, count=nodes))

    def _search(self, state: Position) -> list[Action] | None:
        if state.pieces == self._goal.pieces:
            return [] if self._is_goal(state) else None
        key = state.cells, state.side
        if key in self._refuted or state.ply > _MAX_PLIES:
            return None
        if not self._nodes_left:
            raise _OutOfNodes
        self._nodes_left -= 1
        for action in self._actions(state):
            try:
                following = self._game.play(state, action)
            except Illegal:
                continue
            if (rest := self._search(following)) is not None:
                return [action, *rest]
        self._refuted.add(key)
        return None

    def _is_goal(self, state: Position) -> bool:
        """Compares the letters as well as the squares, because a variant's placement may change other pieces."""
        pairs = zip(state.cells, self._goal.cells, strict=True)
        return all(found == wanted or (wanted in "Xx" and found not in "KQkq") for found, wanted in pairs)

    def _actions(self, state: Position) -> Iterator[Action]:
        side = state.side
        if not self._goal.pieces[side] & state.empty:
            yield PASS
            # If the pass failed because some squares were still open, the other side should fill those sooner.
            openings = {square for action in self._game.legal(state) for square in action.squares}
            self._count_failure(sum(1 << square.row * 8 + square.column for square in openings))
            return
        if "K" in state.hands[side]:
            yield from (PlacePiece("K", SQUARES[index]) for index in indices(self._kinds[side]["K"]))
            return
        placed = _squares_by_kind(state.cells)
        if self._is_hopeless(state, 1 - side, placed[1 - side]) or self._is_hopeless(state, side, placed[side]):
            return
        wanted = self._candidates(state, side)
        ready = next(_placement_waves(placed[side], wanted, state.empty), {})
        ranked = [(self._urgency(kind, index), kind, index) for kind in KINDS for index in indices(ready.get(kind, 0))]
        for _urgency, kind, index in sorted(ranked, reverse=True):
            yield PlacePiece(kind, SQUARES[index])

    def _urgency(self, kind: str, index: int) -> float:
        """Returns how early to try a placement.

        The queen may have a deadline, and making an X a pawn saves a high piece for a harder square.
        """
        is_unnamed_pawn = kind == "P" and self._goal.cells[index] in "Xx"
        return self._failures[index] + self._random.random() + is_unnamed_pawn + (kind == "Q")

    def _is_hopeless(self, state: Position, side: int, placed: SquaresByKind) -> bool:
        if side == self._passing_side and not self._may_get_stuck(state.hands[side], side, placed):
            return True
        goal, empty = self._kinds[side], state.empty
        found = _possible_placements(placed, self._candidates(state, side), empty)
        stranded = self._goal.pieces[side] & empty & ~_union(found)
        if not stranded and goal["X"] & empty:
            kept = self._kept_pawns if side == self._passing_side else 0
            stranded = _unfillable_squares(found, state.hands[side].replace("P", "", kept))
        self._count_failure(stranded)
        return bool(stranded)

    def _count_failure(self, squares: int) -> None:
        for index in indices(squares):
            self._failures[index] += 1 / squares.bit_count()

    def _candidates(self, state: Position, side: int) -> SquaresByKind:
        wanted = _candidate_squares(self._kinds[side], state, side)
        if side == self._passing_side and self._kept_pawns:
            # A side that passes with a pawn in hand has no high piece that attacks an empty square.
            for kind in "RBN":
                wanted[kind] &= ~FIRST_STEPS[kind](self._goal.empty)
        return wanted

    def _may_get_stuck(self, hand: str, side: int, placed: SquaresByKind) -> bool:
        """Returns whether the passing side still holds enough pieces that may have no square in the goal."""
        left = self._goal.hands[side]
        if "Q" in left or "X" not in left:
            return True
        held = sum(hand.count(kind) for kind in _UNNAMED_KINDS if not _has_room(kind, self._goal, side, placed))
        return held >= len(left)

    def _fewest_pawns_kept(self) -> int:
        """Returns a lower bound on the pawns that the passing side still holds in the goal."""
        side = self._passing_side
        if side is None or "Q" in self._goal.hands[side]:
            return 0
        named = self._kinds[side]
        kept = [kind for kind in "RBN" if not _has_room(kind, self._goal, side, named)]
        high_pieces = sum(FULL_SET.count(kind) - named[kind].bit_count() for kind in kept)
        return max(0, len(self._goal.hands[side]) - high_pieces)
