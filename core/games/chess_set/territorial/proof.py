"""The search for an order of placements that leads to a board.

It goes depth first, makes each placement through the game's own rules, and leaves a position as soon as some piece
has no prospect of an anchor. It starts again now and then, with the pieces that were stranded most going first. It
remembers the positions that it has refuted, so given time it is exhaustive.
"""

import random
from collections.abc import Iterator

from kifu.core.actions import PASS, Action, PlacePiece
from kifu.core.examining import Undecided
from kifu.core.game import Game, Illegal
from kifu.core.games.chess_set.base import FULL_SET, KINDS, Position
from kifu.core.games.chess_set.bitboards import FIRST_STEPS, SQUARES, indices
from kifu.core.games.chess_set.territorial import prospects
from kifu.core.games.chess_set.territorial.obstacles import has_room, passing_side
from kifu.core.games.chess_set.territorial.prospects import UNNAMED_KINDS, Squares
from kifu.core.wording import counted

_FIRST_ATTEMPT = 100  # nodes
_GROWTH = 1.05
_LONGEST = 64  # plies; only a variant that takes pieces off could go on longer


class _OutOfNodes(Exception):
    pass


class ProofSearch:
    def __init__(self, game: Game[Position], goal: Position) -> None:
        self._game = game
        self._goal = goal
        self._kinds = prospects.by_kind(goal.cells)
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
        placed = prospects.by_kind(state.cells)
        if self._is_hopeless(state, 1 - side, placed[1 - side]) or self._is_hopeless(state, side, placed[side]):
            return
        wanted = self._candidates(state, side)
        ready = next(prospects.waves(placed[side], wanted, state.empty), {})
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
        found = prospects.possible(placed, self._candidates(state, side), empty)
        stranded = self._goal.pieces[side] & empty & ~prospects.union(found)
        if not stranded and goal["X"] & empty:
            kept = self._kept_pawns if side == self._passer else 0
            stranded = prospects.short_of_pieces(found, state.hands[side].replace("P", "", kept))
        self._blame(stranded)
        return bool(stranded)

    def _blame(self, squares: int) -> None:
        for index in indices(squares):
            self._trouble[index] += 1 / squares.bit_count()

    def _candidates(self, state: Position, side: int) -> Squares:
        wanted = prospects.candidates(self._kinds[side], state, side)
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
