"""Which pieces of a given board one side can still place, if no piece that is yet to come got in the way.
Reasons that need no search why no game of Territorial leads to a board. Each one is a proof.
The search for an order of placements that leads to a board.

It goes depth first, makes each placement through the game's own rules, and leaves a position as soon as some piece
has no prospect of an anchor. It starts again now and then, with the pieces that were stranded most going first. It
remembers the positions that it has refuted, so given time it is exhaustive.
"""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations

from kifu.core.abilities import Undecided
from kifu.core.actions import PASS, Action, PlacePiece
from kifu.core.game import Game, Illegal
from kifu.core.games.chess_set.base import EMPTY, FULL_SET, KINDS, SIDES, Position
from kifu.core.games.chess_set.bitboards import ALL, FIRST_STEPS, SQUARES, indices
from kifu.core.messages import counted, listed

Squares = dict[str, int]  # by kind of piece
UNNAMED_KINDS = "RBNP"
_GROUPS = ["".join(group) for size in (1, 2, 3) for group in combinations(UNNAMED_KINDS, size)]
_NOT_A, _NOT_H = 0xFEFEFEFEFEFEFEFE, 0x7F7F7F7F7F7F7F7F
# A line's shift, and the squares on which a step up it, and a step down it, may land.
_LINES = {"R": ((1, _NOT_A, _NOT_H), (8, ALL, ALL)), "B": ((9, _NOT_A, _NOT_H), (7, _NOT_H, _NOT_A))}
_SLIDES = {**_LINES, "Q": _LINES["R"] + _LINES["B"]}


def by_kind(cells: str) -> tuple[Squares, Squares]:
    white, black = dict.fromkeys(KINDS + "X", 0), dict.fromkeys(KINDS + "X", 0)
    for index, letter in enumerate(cells):
        if letter != EMPTY:
            (white if letter in white else black)[letter.upper()] |= 1 << index
    return white, black


def candidates(goal: Squares, state: Position, side: int) -> Squares:
    """Where each kind may still go. An X may be any kind of which the hand holds more than the board names."""
    empty, hand = state.empty, state.hands[side]
    wanted = {kind: goal[kind] & empty for kind in KINDS}
    for kind in UNNAMED_KINDS:
        if hand.count(kind) > wanted[kind].bit_count():
            wanted[kind] |= goal["X"] & empty
    return wanted


def waves(placed: Squares, wanted: Squares, empty: int) -> Iterator[Squares]:
    """The placements that have an anchor now, then those that these would anchor, and so on."""
    wanted = {kind: squares for kind, squares in wanted.items() if squares}
    wave, known = placed, 0
    while wave and wanted:
        anchors = union(wave) & ~known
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


def possible(placed: Squares, wanted: Squares, empty: int) -> Squares:
    """Lines only close as the board fills, so a placement that is not among these can never be made."""
    found = dict.fromkeys(KINDS, 0)
    for wave in waves(placed, wanted, empty):
        for kind, squares in wave.items():
            found[kind] |= squares
    return found


def short_of_pieces(found: Squares, hand: str) -> int:
    """Squares that only certain kinds can fill, where the hand holds too few of those kinds."""
    for group in _GROUPS:
        ours = others = supply = 0
        for kind in UNNAMED_KINDS:
            if kind in group:
                ours |= found[kind]
                supply += hand.count(kind)
            else:
                others |= found[kind]
        if (ours & ~others).bit_count() > supply:
            return ours & ~others
    return 0


def union(by_piece: Mapping[str, int]) -> int:
    squares = 0
    for some in by_piece.values():
        squares |= some
    return squares


def _pawn_squares(pieces: Squares, empty: int) -> int:
    squares = 0
    for kind, sources in pieces.items():
        if sources and kind != "P":
            squares |= _reach(kind, sources, empty)
    return squares


def _reach(kind: str, sources: int, empty: int) -> int:
    """The empty squares that a high piece would reach from any of `sources`."""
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


Allowed = Callable[[str, int], Sequence[str]]  # the kinds that a side may choose from a hand
_MOST_NAMED = 3


def obstacle(goal: Position, allowed: Allowed) -> str | None:
    kinds = by_kind(goal.cells)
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
        found = possible({"K": own["K"]}, candidates(own, kings, side), kings.empty)
        if stranded := goal.pieces[side] & kings.empty & ~union(found):
            return f"{_described(goal, stranded)} cannot have been placed, for want of an anchor"
        if own["X"] and (crowded := short_of_pieces(found, hand)):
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
    return enough_of_each and union(hemmed).bit_count() >= sum(spare[kind] for kind in hemmed)


def _described(goal: Position, squares: int) -> str:
    pieces = [goal.describe(index) for index in indices(squares)]
    if len(pieces) > _MOST_NAMED + 1:
        pieces[_MOST_NAMED:] = [f"{len(pieces) - _MOST_NAMED} more"]
    return listed(pieces)


_FIRST_ATTEMPT = 100  # nodes
_GROWTH = 1.05
_LONGEST = 64  # plies; only a variant that takes pieces off could go on longer


class _OutOfNodes(Exception):
    pass


class ProofSearch:
    def __init__(self, game: Game[Position], goal: Position) -> None:
        self._game = game
        self._goal = goal
        self._kinds = by_kind(goal.cells)
        self._passer = passing_side(goal)
        self._kept_pawns = self._fewest_pawns_kept()
        self._refuted: set[tuple[str, int]] = set()
        self._trouble = [0.0] * 64
        self._random = random.Random(0)
        self._nodes_left = 0

    def run(self, nodes: int) -> list[Action] | None:
        """None if the usual rules allow no order. Raises Undecided."""
        spent, attempt = 0, float(_FIRST_ATTEMPT)
        while spent < nodes:
            self._nodes_left = min(int(attempt), nodes - spent)
            spent += self._nodes_left
            try:
                return self._finish(self._game.start())
            except _OutOfNodes:
                attempt *= _GROWTH
                worst = max(self._trouble) or 1
                self._trouble = [trouble / worst * 3 for trouble in self._trouble]
        raise Undecided(f"the search ran out of its {counted(nodes, 'node')}")

    def _finish(self, state: Position) -> list[Action] | None:
        if state.pieces == self._goal.pieces:
            return [] if self._is_goal(state) else None
        key = state.cells, state.side
        if key in self._refuted or state.ply > _LONGEST:
            return None
        if not self._nodes_left:
            raise _OutOfNodes
        self._nodes_left -= 1
        for action in self._actions(state):
            try:
                following = self._game.play(state, action)
            except Illegal:
                continue
            if (rest := self._finish(following)) is not None:
                return [action, *rest]
        self._refuted.add(key)
        return None

    def _is_goal(self, state: Position) -> bool:
        """A variant's placement may do more than put a piece down."""
        pairs = zip(state.cells, self._goal.cells, strict=True)
        return all(found == due or (due in "Xx" and found not in "KQkq") for found, due in pairs)

    def _actions(self, state: Position) -> Iterator[Action]:
        side = state.side
        if not self._goal.pieces[side] & state.empty:
            yield PASS
            # If that failed for squares that were still open, the other side should fill them sooner.
            openings = {square for action in self._game.legal(state) for square in action.squares}
            self._blame(sum(1 << square.row * 8 + square.column for square in openings))
            return
        if "K" in state.hands[side]:
            yield from (PlacePiece("K", SQUARES[index]) for index in indices(self._kinds[side]["K"]))
            return
        placed = by_kind(state.cells)
        if self._is_hopeless(state, 1 - side, placed[1 - side]) or self._is_hopeless(state, side, placed[side]):
            return
        wanted = self._candidates(state, side)
        ready = next(waves(placed[side], wanted, state.empty), {})
        ranked = [(self._urgency(kind, index), kind, index) for kind in KINDS for index in indices(ready.get(kind, 0))]
        for _, kind, index in sorted(ranked, reverse=True):
            yield PlacePiece(kind, SQUARES[index])

    def _urgency(self, kind: str, index: int) -> float:
        """The queen may have a deadline, and an X that can be a pawn saves a high piece for a harder square."""
        is_unnamed_pawn = kind == "P" and self._goal.cells[index] in "Xx"
        return self._trouble[index] + self._random.random() + is_unnamed_pawn + (kind == "Q")

    def _is_hopeless(self, state: Position, side: int, placed: Squares) -> bool:
        if side == self._passer and not self._may_get_stuck(state.hands[side], side, placed):
            return True
        goal, empty = self._kinds[side], state.empty
        found = possible(placed, self._candidates(state, side), empty)
        stranded = self._goal.pieces[side] & empty & ~union(found)
        if not stranded and goal["X"] & empty:
            kept = self._kept_pawns if side == self._passer else 0
            stranded = short_of_pieces(found, state.hands[side].replace("P", "", kept))
        self._blame(stranded)
        return bool(stranded)

    def _blame(self, squares: int) -> None:
        for index in indices(squares):
            self._trouble[index] += 1 / squares.bit_count()

    def _candidates(self, state: Position, side: int) -> Squares:
        wanted = candidates(self._kinds[side], state, side)
        if side == self._passer and self._kept_pawns:
            # It would have a square for a pawn, unless all its high pieces are hemmed in.
            for kind in "RBN":
                wanted[kind] &= ~FIRST_STEPS[kind](self._goal.empty)
        return wanted

    def _may_get_stuck(self, hand: str, side: int, placed: Squares) -> bool:
        """Whether it still holds enough pieces that could be the ones that it is left with."""
        left = self._goal.hands[side]
        if "Q" in left or "X" not in left:
            return True
        held = sum(hand.count(kind) for kind in UNNAMED_KINDS if not has_room(kind, self._goal, side, placed))
        return held >= len(left)

    def _fewest_pawns_kept(self) -> int:
        """By a side that passes: what it is left with, less the high pieces for which it may have no room."""
        side = self._passer
        if side is None or "Q" in self._goal.hands[side]:
            return 0
        named = self._kinds[side]
        kept = [kind for kind in "RBN" if not has_room(kind, self._goal, side, named)]
        high_pieces = sum(FULL_SET.count(kind) - named[kind].bit_count() for kind in kept)
        return max(0, len(self._goal.hands[side]) - high_pieces)
