"""How the actions of the chess-set games are written.
The ways to turn or reflect a chess board.
What the chess-set games share: the position, hands, and the checks that every placement needs.
What a chess-set position shows.
"""

import math
import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import ClassVar, NamedTuple

from kifu.core.abilities import Symmetric, Symmetry
from kifu.core.actions import PASS, PASS_SPELLINGS, Action, PlacePiece, Square, simplified
from kifu.core.board import Board, Cell, Panel, Piece, ScoreTerm, Territory
from kifu.core.game import Cause, Game, Illegal, Json, Outcome, Turn
from kifu.core.games.chess_set.bitboards import ALL, SQUARES, indices, reach
from kifu.core.messages import N_, Message, Plural, quoted
from kifu.core.options import Option

_FIGURINES = str.maketrans("♔♕♖♗♘♙♚♛♜♝♞♟", "kqrbnp" * 2)
EXAMPLES = ("N@f3", "P@e4")
SLIPS = (
    (r"[kqrbnp]\S*[x+#]|[a-h]x|[+#]|o-o|0-0", "nothing moves, captures or checks here; a placement is written N@f3"),
    (r"[a-z]@[a-z][0-9]+$", "the pieces are K, Q, R, B, N and P"),
    (r"[0-9]+$", "a round number is written {0}."),
)


@lru_cache(maxsize=4096)
def parse(word: str) -> Action | None:
    """A bare square is a pawn."""
    text = simplified(word).translate(_FIGURINES)
    if found := re.fullmatch(r"([kqrbnp]?) *@?([a-z][0-9]{1,9})", text):
        return PlacePiece(found[1].upper() or "P", Square.named(found[2]))
    return PASS if text in PASS_SPELLINGS else None


def _symmetry(swap: bool, flip_files: bool, flip_ranks: bool) -> Symmetry:
    def image(square: Square) -> Square:
        column, row = square[::-1] if swap else square
        return Square(7 - column if flip_files else column, 7 - row if flip_ranks else row)

    def action(original: Action) -> Action:
        return PlacePiece(original.piece, image(original.square)) if isinstance(original, PlacePiece) else original

    def cells(original: str) -> str:
        moved = dict(zip(map(image, SQUARES), original, strict=True))
        return "".join(moved[square] for square in SQUARES)

    return Symmetry(action, cells)


_BOTH = (False, True)
EVERY = [_symmetry(swap, files, ranks) for swap in _BOTH for files in _BOTH for ranks in _BOTH]
KEEPING_COLOURS = [_symmetry(swap, flip, flip) for swap in _BOTH for flip in _BOTH]
KEEPING_RANKS = [_symmetry(False, flip, False) for flip in _BOTH]

SIDES = ("White", "Black")
PIECE_NAMES = {"K": "king", "Q": "queen", "R": "rook", "B": "bishop", "N": "knight", "P": "pawn", "X": "piece"}
KINDS = "KQRBNP"
FULL_SET = "KQRRBBNNPPPPPPPP"
EMPTY = "."


class Position(NamedTuple):
    cells: str  # from a1 to h8, capitals for White
    pieces: tuple[int, int]  # each side's squares
    hands: tuple[str, str]  # capitals; a `*` follows a piece in endless supply
    ply: int
    captures: tuple[int, int] = (0, 0)
    passes: int = 0  # in a row, where that matters

    @property
    def side(self) -> int:
        return self.ply & 1

    @property
    def occupied(self) -> int:
        return self.pieces[0] | self.pieces[1]

    @property
    def empty(self) -> int:
        return ALL ^ self.occupied

    def reaches(self, squares: int) -> Iterator[tuple[int, int]]:
        """Each piece on `squares`, with what it reaches."""
        occupied = self.occupied
        return ((index, reach(self.cells[index], index, occupied)) for index in indices(squares))

    def placed(self, piece: str, index: int) -> "Position":
        """After the side to move places a piece. Nothing is checked."""
        side = self.side
        pieces, hands = list(self.pieces), list(self.hands)
        pieces[side] |= 1 << index
        if f"{piece}*" not in hands[side]:
            hands[side] = hands[side].replace(piece, "", 1)
        cells = self.cells[:index] + letter_of(piece, side) + self.cells[index + 1 :]
        return Position(cells, (pieces[0], pieces[1]), (hands[0], hands[1]), self.ply + 1, self.captures)

    def describe(self, index: int) -> str:
        letter = self.cells[index]
        return f"the {piece_name(letter.upper(), letter.islower())} on {SQUARES[index]}"


def piece_name(piece: str, side: int) -> str:
    return f"{SIDES[side].lower()} {PIECE_NAMES[piece]}"


def letter_of(piece: str, side: int) -> str:
    return piece.lower() if side else piece


def kinds_in(hand: str) -> list[str]:
    return [piece for piece in KINDS if piece in hand]


def _canonical_hand(text: str) -> str:
    hand = "".join(text.upper().split())
    if not re.fullmatch(r"(?:[KQRBNP]\*?)+", hand):
        raise ValueError(f"{quoted(text)} is not a hand; write letters from KQRBNP, with * after an endless one")
    return "".join(piece + "*" if piece + "*" in hand else piece * hand.count(piece) for piece in KINDS)


PIECES = Option("Pieces", FULL_SET, _canonical_hand)


class ChessSetGame(Game[Position], Symmetric):
    sides: ClassVar[tuple[str, ...]] = SIDES

    def __init__(self, given: Mapping[str, str], seats: int) -> None:
        super().__init__(given, seats)
        self.hand = self.settings.get(PIECES.name, FULL_SET)

    @abstractmethod
    def is_over(self, state: Position) -> bool: ...

    @abstractmethod
    def place(self, state: Position, piece: str, index: int) -> Position:
        """Applies the game's own rules to a placement on the board. Raises Illegal."""

    @abstractmethod
    def pass_turn(self, state: Position) -> Position: ...

    def start(self) -> Position:
        return Position(EMPTY * 64, (0, 0), (self.hand, self.hand), 0)

    def turn(self, state: Position) -> Turn:
        side, number = state.side, state.ply // 2 + 1
        if self.is_over(state):
            return Turn(None, number, side, True, "nothing")
        return Turn(side, number, side, True, "placement")

    def play(self, state: Position, action: Action) -> Position:
        # Whether the game is over is asked only after a refusal, since a legal action shows that it is not.
        try:
            if isinstance(action, PlacePiece):
                column, row = action.square
                if not (0 <= column < 8 and 0 <= row < 8):
                    raise Illegal("off-board", f"there is no square {action.square}: the board runs from a1 to h8")
                return self.place(state, action.piece, row * 8 + column)
            if action == PASS and not self.is_over(state):
                return self.pass_turn(state)
            waiting = f"the game is waiting for {SIDES[state.side]} to place a piece"
            raise Illegal("unexpected-action", f"{action} is not an action of this game; {waiting}")
        except Illegal:
            if outcome := self.outcome(state):
                ended = Cause("it ended", self.is_over)
                raise Illegal("game-over", f"the game is over: {outcome.reason}", ended) from None
            raise

    def parse(self, word: str) -> Action | None:
        return parse(word)

    def resolve(self, state: Position, written: Action) -> Sequence[Action]:
        return (written,)

    def examples(self) -> Sequence[str]:
        return EXAMPLES

    def typo_hints(self) -> Sequence[tuple[str, str]]:
        return SLIPS

    def outcome(self, state: Position) -> Outcome | None:
        scores = self.scores(state) if self.is_over(state) else None
        if scores is None:
            return None
        return Outcome(tuple(side for side in (0, 1) if scores[side] == max(scores)), self.ending(state))

    @abstractmethod
    def ending(self, state: Position) -> str:
        """Why a finished game is over."""

    def board(self, state: Position) -> Board:
        return chess_board(state.cells, state.hands)

    def view(self, state: Position) -> dict[str, Json]:
        return {"board": [state.cells[row : row + 8] for row in range(56, -1, -8)], "hands": list(state.hands)}

    def symmetries(self) -> Sequence[Symmetry]:
        return KEEPING_RANKS if "P" in self.hand else EVERY

    def require_piece_and_room(self, state: Position, piece: str, index: int) -> None:
        side = state.ply & 1
        if piece not in state.hands[side]:
            name = PIECE_NAMES[piece]
            if piece not in self.hand:
                raise Illegal("not-in-hand", f"this game is played without a {name}")
            spent = Cause("the last one was placed", lambda earlier: piece not in earlier.hands[side])
            raise Illegal("not-in-hand", f"{SIDES[side]} has no {name} left in hand", spent)
        if state.cells[index] != EMPTY:
            filled = Cause("it was placed", lambda earlier: earlier.cells[index] != EMPTY)
            raise Illegal("occupied", f"{SQUARES[index]} is taken by {state.describe(index).split(' on ')[0]}", filled)


_PIECES = {letter: Piece(int(letter.islower()), letter.upper(), letter in "Xx") for letter in "KQRBNPXkqrbnpx"}
_CELLS = {letter: Cell((piece,)) for letter, piece in _PIECES.items()}


def chess_board(letters: str, hands: Sequence[str]) -> Board:
    cells = {square: _CELLS[letter] for square, letter in zip(SQUARES, letters, strict=True) if letter in _CELLS}
    return Board(8, 8, cells, [Panel(hand=_counts(hands[0])), Panel(hand=_counts(hands[1].lower()))])


def empty_squares_term(count: int) -> ScoreTerm:
    label = Message(Plural("{count} empty square", "{count} empty squares"))
    return ScoreTerm(count, label, Message(N_("{count} empty")), Message(N_("Empty squares")))


def score_term(amount: float, label: str | Plural, heading: str) -> ScoreTerm:
    return ScoreTerm(amount, Message(label), Message(label), Message(heading))


def with_score(board: Board, territories: Sequence[Territory], terms: Sequence[Sequence[ScoreTerm]]) -> Board:
    panels = [panel._replace(terms=own) for panel, own in zip(board.panels, terms, strict=True)]
    return board._replace(territories=territories, panels=panels)


def squares_in(bitboard: int) -> list[Square]:
    return [SQUARES[index] for index in indices(bitboard)]


def _counts(hand: str) -> dict[Piece, float]:
    letters = dict.fromkeys(hand.replace("*", ""))
    return {_PIECES[letter]: math.inf if f"{letter}*" in hand else hand.count(letter) for letter in letters}
