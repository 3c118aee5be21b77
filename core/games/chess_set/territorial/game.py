"""Chess Territorial, by Kanare Kato.

Each side places its king first and then anchors every piece to those on the board. It scores its pieces and the
adjacent empty squares of its colour. Whatever is connected to its king or queen counts double.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar

from kifu.core.abilities import (
    HasKomi,
    Layout,
    MistakeExplanations,
    PositionSetup,
    PositionWarning,
    Reachability,
    ScoreBreakdown,
    Symmetry,
    Undecided,
)
from kifu.core.actions import PASS, Action, PlacePiece, Square
from kifu.core.board import Board
from kifu.core.game import Illegal, Json
from kifu.core.games.chess_set.base import (
    FULL_SET,
    KINDS,
    PIECE_TERMS,
    SIDE_TERMS,
    ChessSetGame,
    Position,
    colour_symmetries,
    kinds_in,
    placement_message,
)
from kifu.core.games.chess_set.bitboards import CHESS_BOARD, FIRST_STEPS, KING_REACH, Grid, indices
from kifu.core.games.chess_set.territorial.anchors import CHESS_REACH, Anchors, ReachStep
from kifu.core.games.chess_set.territorial.rules import (
    TerritoryBits,
    king_rules,
    position_from,
    territory,
    with_territory,
)
from kifu.core.messages import N_, Message, Text, _, quoted
from kifu.core.options import Option, choice, number, with_decimal_point

if TYPE_CHECKING:
    from kifu.core.games.chess_set.territorial.warnings import PositionExaminer

_QUEEN_RULE_SIDES = {"black": (1,), "none": (), "both": (0, 1), "white": (0,)}
_DOUBLING_PIECES = {"both": "KQ", "king": "K", "queen": "Q", "none": ""}
_BOARD_SIZES = range(4, 13)
_CHESS_ANCHORS = Anchors(CHESS_BOARD, CHESS_REACH)


def _canonical_komi(text: str) -> str:
    points = with_decimal_point(text)
    if not re.fullmatch(r"[-+]?([0-9]{1,9}(\.[05]0*)?|\.50*)", points) or abs(float(points)) > 64:
        raise ValueError(_("{value} is not a multiple of 0.5 from -64 to 64.", value=quoted(text)))
    return f"{float(points) + 0:g}"  # adding 0 turns -0 into 0


class Territorial(
    ChessSetGame,
    PositionSetup[Position],
    ScoreBreakdown[Position],
    Reachability[Position],
    MistakeExplanations[Position],
    HasKomi,
):
    """A variant may override `objection`, `scores`, `board_size`, `piece_set` and `reach`."""

    name: ClassVar[str] = "Territorial"
    aliases: ClassVar[tuple[str, ...]] = ("Chess Territorial", "チェス・テリトリアル", "テリトリアル")
    schema: ClassVar[tuple[Option, ...]] = (
        choice("Adjacency", "orthogonal", "all"),
        choice("Link", "territory", "pieces"),
        choice("KingRule", *king_rules(CHESS_BOARD)),
        choice("QueenRule", *_QUEEN_RULE_SIDES),
        Option("Komi", "0", _canonical_komi),
        number("QueenBefore", 1, 1, 14),
        choice("Doubling", *_DOUBLING_PIECES),
    )
    board_size: int = 8
    piece_set: str = FULL_SET  # each side's pieces

    def __init__(self, given: Mapping[str, str], seats: int) -> None:
        super().__init__(given, seats)
        steps = {piece: self.reach(piece) for piece in CHESS_REACH}
        self._check_hooks(steps)
        self.has_own_reach = steps != CHESS_REACH
        self.hand = "".join(sorted(self.piece_set, key=KINDS.index))
        self._has_chess_geometry = self.board_size == CHESS_BOARD.size and not self.has_own_reach
        if self.board_size != CHESS_BOARD.size:
            self.grid = Grid(self.board_size)
        self._anchors = _CHESS_ANCHORS if self._has_chess_geometry else Anchors(self.grid, steps)
        self.diagonals = self.settings["Adjacency"] == "all"
        self.through_empty = self.settings["Link"] == "territory"
        self.doubling = _DOUBLING_PIECES[self.settings["Doubling"]]
        self.king_rule = king_rules(self.grid)[self.settings["KingRule"]]
        bound, before = _QUEEN_RULE_SIDES[self.settings["QueenRule"]], int(self.settings["QueenBefore"])
        # For each side, how many other pieces it must still hold when it places its queen.
        self.queen_before = tuple(before if side in bound else 0 for side in (0, 1))
        komi = float(self.settings["Komi"])
        self.komi = int(komi) if komi.is_integer() else komi
        self.has_objections = type(self).objection is not Territorial.objection
        self.has_own_scores = type(self).scores is not Territorial.scores
        # The shortcuts in `is_over` and `_can_place` hold only if this is true.
        self._has_usual_placements = self._has_chess_geometry and not self.has_objections and self.hand == FULL_SET

    def _check_hooks(self, steps: Mapping[str, object]) -> None:
        """Raises PluginError if a variant's board size, piece set or reach is not valid."""
        size, pieces = self.board_size, self.piece_set
        if not isinstance(size, int) or size not in _BOARD_SIZES:
            text = N_("{game} needs a board_size from {least} to {most}.")
        elif not (isinstance(pieces, str) and set(pieces) <= set(KINDS) and pieces.count("K") == 1):
            text = N_('{game} needs a piece_set with one K and any of Q, R, B, N and P, such as "KQRNPPPP".')
        elif not all(map(_is_list_of_steps, steps.values())):
            text = N_("{game} needs a reach() that returns a list of steps for K, Q, R, B and N, such as [(1, 1, 2)].")
        else:
            return
        from kifu.core.games.plugin_guards import PluginError  # few commands need it

        raise PluginError(_(text, game=self.name, least=_BOARD_SIZES[0], most=_BOARD_SIZES[-1]))

    def objection(self, state: Position, piece: str, square: Square) -> Text | None:
        """Returns why a placement that the usual rules allow is illegal, or None. A variant overrides this."""
        return None

    def reach(self, piece: str) -> list[ReachStep]:
        """Returns how a piece other than a pawn reaches. A variant overrides this.

        A step (2, 1, 1) is 2 squares across and 1 up, at most 1 time. It counts in every rotation and reflection.
        """
        return list(CHESS_REACH[piece])

    def place(self, state: Position, piece: str, index: int) -> Position:
        side = state.ply & 1
        hand = state.hands[side]
        if "K" in hand and piece != "K":
            text = N_("{player} must place the king first, before any {piece}.")
            raise Illegal("king-first", Message(text, player=SIDE_TERMS[side], piece=PIECE_TERMS[piece]))
        self.require_piece_and_room(state, piece, index)
        if piece == "K":
            if not self.king_rule.squares >> index & 1:
                raise Illegal("king-edge", placement_message(self.king_rule.refusal, piece, side, index, self.grid))
        elif piece != "Q" and self._is_queen_due(hand, side):
            raise Illegal("queen-last", _why_queen_due(piece, side, self.queen_before[side]))
        elif not self._anchors.is_anchored(state.cells, piece, side, index):
            raise Illegal("no-anchor", _why_unanchored(piece, side, index, self.grid))
        if self.has_objections and (objection := self.objection(state, piece, self.grid.squares[index])):
            raise Illegal("variant-rule", objection)
        return state.placed(piece, index)

    def pass_turn(self, state: Position) -> Position:
        if self._can_place(state, state.side):
            text = N_("{player} can still place a piece, and so may not pass.")
            raise Illegal("cannot-pass", Message(text, player=SIDE_TERMS[state.side]))
        return state._replace(ply=state.ply + 1)

    def legal(self, state: Position) -> Sequence[Action]:
        squares = self.grid.squares
        placements = [
            PlacePiece(piece, squares[index])
            for piece in self._allowed_kinds(state.hands[state.side], state.side)
            for index in self._legal_indices(state, piece)
        ]
        return placements or ([] if self.is_over(state) else [PASS])

    def legal_squares(self, state: Position, piece: str) -> int:
        """Returns the bitboard of the squares on which the side to move may place this piece."""
        anchored, squares = self.anchored_squares(state, piece), self.grid.squares
        if not self.has_objections:
            return anchored
        return sum(1 << index for index in indices(anchored) if not self.objection(state, piece, squares[index]))

    def anchored_squares(self, state: Position, piece: str) -> int:
        """Returns what `legal_squares` would if there were no objections."""
        return self._targets(state, piece) if piece in self._allowed_kinds(state.hands[state.side], state.side) else 0

    def is_over(self, state: Position) -> bool:
        hand, (white, black) = state.hands[0], state.pieces
        # The validator asks this at every round number. Nearly always, White can place a pawn beside the king.
        if (
            self._has_usual_placements
            and len(hand) > self.queen_before[0] + 1
            and hand[-1] == "P"
            and KING_REACH[state.cells.find("K")] & ~(white | black)
        ):
            return False
        return not (self._can_place(state, 0) or self._can_place(state, 1))

    def end_reason(self, state: Position) -> Message:
        if any(state.hands):
            return Message(N_("Neither side can place a piece."))
        return Message(N_("All {count} pieces are placed."), count=state.occupied.bit_count())

    def scores(self, state: Position) -> tuple[float, ...]:
        return self._points(state, 0), self._points(state, 1)

    def score_breakdown(self, state: Position) -> Sequence[Mapping[str, Json]]:
        items: list[Mapping[str, Json]] = []
        for side, score in enumerate(self.scores(state)):
            own = self._territory(state, side)
            squares = {key: list(map(str, self.grid.squares_in(bits))) for key, bits in own._asdict().items()}
            bonus = score - self._points(state, side)  # of a variant that scores otherwise
            items.append({**squares, "komi": self.komi if side else 0, **({"bonus": bonus} if bonus else {})})
        return items

    def board(self, state: Position) -> Board:
        territories = self._territory(state, 0), self._territory(state, 1)
        return with_territory(self.grid, super().board(state), territories, self.scores(state), self.komi)

    def why_worse(self, state: Position, played: Sequence[Action], better: Sequence[Action]) -> Message | None:
        from kifu.core.games.chess_set.territorial.explanations import Explainer  # few commands need it

        return Explainer(self, self._territory, self.grid, self.doubling).why_worse(state, played, better)

    def set_up(self, layout: Layout, *, to_play: bool) -> Position:
        if self.grid is not CHESS_BOARD:
            text = N_("A diagram has 8 ranks, but {game} is played on {size}. Give the game's moves instead.")
            raise Illegal("bad-position", Message(text, game=self.name, size=self.grid.size))
        return position_from(layout, self.hand, self.king_rule, to_play=to_play)

    def layout(self, state: Position) -> Layout:
        return Layout(state.cells, state.side)

    def doubts(self, state: Position, nodes: int | None = None) -> Sequence[PositionWarning]:
        return list(self._examiner().find_warnings(state, nodes)) if self.grid is CHESS_BOARD else []

    def find_proof_game(self, state: Position, nodes: int) -> Sequence[Action]:
        if not self._has_chess_geometry or self.hand != FULL_SET:
            raise Undecided(Message(N_("No search was made, because it needs the usual board and pieces.")))
        return self._examiner().find_proof_game(state, nodes)

    def _examiner(self) -> "PositionExaminer":
        from kifu.core.games.chess_set.territorial.warnings import PositionExaminer  # few commands need it

        return PositionExaminer(self, self._allowed_kinds, usual_rules=type(self) is Territorial)

    def symmetries(self) -> Sequence[Symmetry]:
        return colour_symmetries(self.grid)

    def _points(self, state: Position, side: int) -> float:
        return self._territory(state, side).points + (self.komi if side else 0)

    def _legal_indices(self, state: Position, piece: str) -> Iterator[int]:
        """Yields the legal squares for a kind of piece that the side to move may place next."""
        anchored, squares = indices(self._targets(state, piece)), self.grid.squares
        if self.has_objections:
            return (index for index in anchored if not self.objection(state, piece, squares[index]))
        return anchored

    def _territory(self, state: Position, side: int) -> TerritoryBits:
        return territory(
            self.grid, state, side, diagonals=self.diagonals, through_empty=self.through_empty, doubling=self.doubling
        )

    def _allowed_kinds(self, hand: str, side: int) -> list[str]:
        """Returns the kinds that a side may place next, given that the king goes first and the queen may be due."""
        if "K" in hand:
            return ["K"]
        return ["Q"] if self._is_queen_due(hand, side) else kinds_in(hand)

    def _is_queen_due(self, hand: str, side: int) -> bool:
        return "Q" in hand and len(hand) - hand.count("Q") <= self.queen_before[side]

    def _targets(self, state: Position, piece: str) -> int:
        """Returns the squares on which the side to move has an anchor for this piece."""
        if piece == "K":
            return self.king_rule.squares & ~state.occupied
        return self._anchors.anchored_squares(state, piece)

    def _can_place(self, state: Position, side: int) -> bool:
        """Returns whether a side has a placement. One step is enough, as a ray with an empty square begins with one."""
        hand, own = state.hands[side], state.pieces[side]
        if not hand:
            return False
        if not self._has_usual_placements and "X" not in hand:
            to_move = state if side == state.side else state._replace(ply=state.ply + 1)
            return any(
                True for piece in self._allowed_kinds(hand, side) for _index in self._legal_indices(to_move, piece)
            )
        if "K" in hand or "X" in hand:
            return True
        empty = ~(own | state.pieces[1 - side])
        for piece in self._allowed_kinds(hand, side):
            if piece != "P":
                if FIRST_STEPS[piece](own) & empty:
                    return True
                continue
            for index in indices(own):
                steps = FIRST_STEPS.get(state.cells[index].upper())
                if steps and steps(1 << index) & empty:
                    return True
        return False


def _is_list_of_steps(value: object) -> bool:
    def is_step(step: object) -> bool:
        match step:
            case (int(across), int(up), int(count)):
                return bool(across or up) and count > 0
        return False

    return isinstance(value, Sequence) and all(map(is_step, value))


def _why_queen_due(piece: str, side: int, count: int) -> Message:
    if count == 1:
        text = N_("{player} may not keep the queen for last, so the queen must go before the {piece}.")
    else:
        text = N_("{player} may not keep the queen with only {count} other pieces, so it must go before the {piece}.")
    return Message(text, player=SIDE_TERMS[side], piece=PIECE_TERMS[piece], count=count)


def _why_unanchored(piece: str, side: int, index: int, grid: Grid) -> Message:
    if piece == "P":
        text = N_("A {piece} needs a square that one of {player}'s high pieces reaches, and none reaches {square}.")
    else:
        text = N_("A {piece} on {square} would reach none of {player}'s pieces.")
    return placement_message(text, piece, side, index, grid, player=SIDE_TERMS[side])
