"""What the chess-set games share: their notation, symmetries, position, basic placement rules and drawing."""

import math
import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import ClassVar, NamedTuple

from kifu.core.abilities import Symmetric, Symmetry
from kifu.core.actions import PASS, PASS_SPELLINGS, Action, PlacePiece, Square, normalize_word
from kifu.core.board import Board, Cell, Panel, Piece, ScoreTerm, Territory
from kifu.core.game import Cause, Game, Illegal, Json, Outcome, Turn, game_over, leaders
from kifu.core.games.chess_set.bitboards import ALL, CHESS_BOARD, Grid, indices, reach
from kifu.core.messages import N_, Message, Plural, Text, _, quoted
from kifu.core.options import Option

SIDES = (N_("White"), N_("Black"))
PIECE_NAMES = {
    "K": N_("king"),
    "Q": N_("queen"),
    "R": N_("rook"),
    "B": N_("bishop"),
    "N": N_("knight"),
    "P": N_("pawn"),
    "X": N_("piece"),  # of unknown kind, in a diagram that is only scored
}
KINDS = "KQRBNP"
FULL_SET = "KQRRBBNNPPPPPPPP"
EMPTY = "."

# Arguments for messages. They are made once, because repairing a record has millions of placements refused.
SIDE_TERMS = tuple(map(Message, SIDES))
PIECE_TERMS = {piece: Message(name) for piece, name in PIECE_NAMES.items()}
COLOURED_PIECE_TERMS = {
    letter_case(piece): Message(template, piece=term)
    for letter_case, template in ((str.upper, N_("white {piece}")), (str.lower, N_("black {piece}")))
    for piece, term in PIECE_TERMS.items()
}

_FIGURINES = str.maketrans("♔♕♖♗♘♙♚♛♜♝♞♟", "kqrbnp" * 2)
_CHESS_MOVE = r"[kqrbnp]\S*[x+#]|[a-h]x|[+#]|o-o|0-0"
_TYPO_HINTS = (
    (_CHESS_MOVE, Message(N_("Nothing moves, captures or checks in this game. A placement is written N@f3."))),
    (r"[a-z]@[a-z][0-9]+$", Message(N_("The pieces are K, Q, R, B, N and P."))),
    (r"[0-9]+$", Message(N_('A round number is written with a full stop, as in "{word}."'))),
)


@lru_cache(maxsize=4096)
def _parse_action(word: str) -> Action | None:
    """Parses a placement such as N@f3 or Nf3, or a pass. A square without a letter is a pawn."""
    text = normalize_word(word).translate(_FIGURINES)
    if match := re.fullmatch(r"([kqrbnp]?) *@?([a-z][0-9]{1,9})", text):
        return PlacePiece(match[1].upper() or "P", Square.named(match[2]))
    return PASS if text in PASS_SPELLINGS else None


def _symmetry(swap: bool, flip_files: bool, flip_ranks: bool, grid: Grid = CHESS_BOARD) -> Symmetry:
    """Returns the symmetry that first swaps files with ranks, if `swap`, and then mirrors the board."""
    last = grid.size - 1

    def image(square: Square) -> Square:
        column, row = square[::-1] if swap else square
        return Square(last - column if flip_files else column, last - row if flip_ranks else row)

    def action(original: Action) -> Action:
        return PlacePiece(original.piece, image(original.square)) if isinstance(original, PlacePiece) else original

    def cells(original: str) -> str:
        moved = dict(zip(map(image, grid.squares), original, strict=True))
        return "".join(moved[square] for square in grid.squares)

    return Symmetry(action, cells)


_BOOLS = (False, True)
_ALL_SYMMETRIES = [_symmetry(swap, files, ranks) for swap in _BOOLS for files in _BOOLS for ranks in _BOOLS]
# These keep every square on its rank, so that pawns still attack the same way.
_RANK_SYMMETRIES = [_symmetry(False, flip, False) for flip in _BOOLS]


@cache
def colour_symmetries(grid: Grid) -> list[Symmetry]:
    """Returns the symmetries that keep the colour of every square on a board of any size."""
    return [_symmetry(swap, flip, flip, grid) for swap in _BOOLS for flip in _BOOLS]


class Position(NamedTuple):
    """The state of a chess-set game. Side 0 is White. An index counts squares from 0 for a1 to 63 for h8.

    A variant of Territorial may have a board of another size. `empty` and `reaches` are for the chess board only.
    """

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
        """Yields the index of each piece on `squares`, with the bitboard that it attacks."""
        occupied = self.occupied
        return ((index, reach(self.cells[index], index, occupied)) for index in indices(squares))

    def placed(self, piece: str, index: int) -> "Position":
        """Returns the position after the side to move places a piece. No rule is checked."""
        cells, (white, black), (white_hand, black_hand), ply, captures, _passes = self
        if ply & 1:
            letter, black, black_hand = piece.lower(), black | 1 << index, without_piece(black_hand, piece)
        else:
            letter, white, white_hand = piece, white | 1 << index, without_piece(white_hand, piece)
        cells = f"{cells[:index]}{letter}{cells[index + 1 :]}"
        fields = cells, (white, black), (white_hand, black_hand), ply + 1, captures, 0
        return tuple.__new__(Position, fields)  # twice as fast as calling the class


def without_piece(hand: str, piece: str) -> str:
    """Returns the hand after this piece is placed from it."""
    return hand if "*" in hand and f"{piece}*" in hand else hand.replace(piece, "", 1)


@lru_cache(maxsize=1024)
def _turn(ply: int, is_over: bool) -> Turn:
    side, number = ply & 1, ply // 2 + 1
    return Turn(None, number, side, True, "nothing") if is_over else Turn(side, number, side, True, "placement")


def letter_of(piece: str, side: int) -> str:
    """Returns the letter as `Position.cells` has it: a capital for White, and lower case for Black."""
    return piece.lower() if side else piece


def kinds_in(hand: str) -> list[str]:
    """Returns each kind of piece in a hand once, from king to pawn."""
    return [piece for piece in KINDS if piece in hand]


def _canonical_hand(text: str) -> str:
    hand = "".join(text.upper().split())
    if not re.fullmatch(r"(?:[KQRBNP]\*?)+", hand):
        error = N_("{value} is not a hand. Write letters from KQRBNP, with * after a piece that never runs out.")
        raise ValueError(_(error, value=quoted(text)))
    return "".join(piece + "*" if piece + "*" in hand else piece * hand.count(piece) for piece in KINDS)


PIECES = Option("Pieces", FULL_SET, _canonical_hand)


class ChessSetGame(Game[Position], Symmetric):
    """A game in which White and Black take turns to place a piece from their hands on a chess board."""

    sides: ClassVar[tuple[str, ...]] = SIDES

    def __init__(self, given: Mapping[str, str], seats: int) -> None:
        super().__init__(given, seats)
        self.hand = self.settings.get(PIECES.name, FULL_SET)
        self.grid = CHESS_BOARD

    @abstractmethod
    def is_over(self, state: Position) -> bool:
        """Returns whether the game has ended."""

    @abstractmethod
    def place(self, state: Position, piece: str, index: int) -> Position:
        """Returns the position after a placement, if the game's own rules allow it. Raises Illegal."""

    @abstractmethod
    def pass_turn(self, state: Position) -> Position:
        """Returns the position after a pass. Raises Illegal."""

    def start(self) -> Position:
        return Position(EMPTY * len(self.grid.squares), (0, 0), (self.hand, self.hand), 0)

    def turn(self, state: Position) -> Turn:
        return _turn(state.ply, self.is_over(state))

    def play(self, state: Position, action: Action) -> Position:
        # Whether the game is over is asked only after a refusal, since a legal action shows that it is not.
        try:
            if isinstance(action, PlacePiece):
                if (index := self.grid.indices.get(action.square)) is None:
                    text = N_("There is no square {square}. The board runs from a1 to {last}.")
                    raise Illegal("off-board", Message(text, square=action.square, last=self.grid.squares[-1]))
                return self.place(state, action.piece, index)
            if action == PASS and not self.is_over(state):
                return self.pass_turn(state)
            text = N_("{action} is not an action of this game. {player} has to place a piece.")
            raise Illegal("unexpected-action", Message(text, action=action, player=SIDE_TERMS[state.side]))
        except Illegal:
            if outcome := self.outcome(state):
                raise game_over(outcome, Cause(Message(N_("It ended on line {line}.")), self.is_over)) from None
            raise

    def parse(self, word: str) -> Action | None:
        return _parse_action(word)

    def resolve(self, state: Position, written: Action) -> Sequence[Action]:
        return (written,)

    def examples(self) -> Sequence[str]:
        return "N@f3", "P@e4"

    def typo_hints(self) -> Sequence[tuple[str, Text]]:
        return _TYPO_HINTS

    def outcome(self, state: Position) -> Outcome | None:
        scores = self.scores(state) if self.is_over(state) else None
        return None if scores is None else Outcome(leaders(scores), self.end_reason(state))

    @abstractmethod
    def end_reason(self, state: Position) -> Message:
        """Returns a sentence on why a finished game is over."""

    def board(self, state: Position) -> Board:
        squares, size = self.grid.squares, self.grid.size
        cells = {squares[index]: _CELLS[letter] for index, letter in enumerate(state.cells) if letter != EMPTY}
        white, black = state.hands
        return Board(size, size, cells, [Panel(hand=_hand_counts(white)), Panel(hand=_hand_counts(black.lower()))])

    def view(self, state: Position) -> dict[str, Json]:
        size = self.grid.size
        rows = [state.cells[start : start + size] for start in range(0, len(state.cells), size)]
        return {"board": rows[::-1], "hands": list(state.hands)}

    def symmetries(self) -> Sequence[Symmetry]:
        return _RANK_SYMMETRIES if "P" in self.hand else _ALL_SYMMETRIES

    def require_piece_and_room(self, state: Position, piece: str, index: int) -> None:
        """Raises Illegal unless the side to move has the piece in hand and the square is empty."""
        side = state.ply & 1
        if piece not in state.hands[side]:
            term = PIECE_TERMS[piece]
            if piece not in self.hand:
                raise Illegal("not-in-hand", Message(N_("This game is played without a {piece}."), piece=term))
            reason = Message(N_("{player} has no {piece} left in hand."), player=SIDE_TERMS[side], piece=term)
            event = Message(N_("The last one was placed on line {line}."))
            raise Illegal("not-in-hand", reason, Cause(event, lambda earlier: piece not in earlier.hands[side]))
        if state.cells[index] != EMPTY:
            occupant = COLOURED_PIECE_TERMS[state.cells[index]]
            reason = Message(N_("{square} is taken by the {piece}."), square=self.grid.squares[index], piece=occupant)
            event = Message(N_("It was placed on line {line}."))
            raise Illegal("occupied", reason, Cause(event, lambda earlier: earlier.cells[index] != EMPTY))


_PIECES = {letter: Piece(int(letter.islower()), letter.upper(), letter in "Xx") for letter in "KQRBNPXkqrbnpx"}
_CELLS = {letter: Cell((piece,)) for letter, piece in _PIECES.items()}


def placement_message(
    template: str | Plural, piece: str, side: int, index: int, grid: Grid = CHESS_BOARD, **arguments: object
) -> Message:
    """Returns a message about a placement, in which {piece} is a term such as "white rook" and {square} its square."""
    return Message(
        template, piece=COLOURED_PIECE_TERMS[letter_of(piece, side)], square=grid.squares[index], **arguments
    )


def empty_squares_term(count: int) -> ScoreTerm:
    label = Message(Plural("{count} empty square", "{count} empty squares"))
    return ScoreTerm(count, label, Message(N_("{count} empty")), Message(N_("Empty squares")))


def score_term(amount: float, label: str | Plural, heading: str) -> ScoreTerm:
    """Returns a part of a score whose label is short enough for a narrow picture too."""
    return ScoreTerm(amount, Message(label), Message(label), Message(heading))


def with_score(board: Board, territories: Sequence[Territory], terms: Sequence[Sequence[ScoreTerm]]) -> Board:
    """Returns the board with each side's territory and the parts of its score added."""
    panels = [panel._replace(terms=own) for panel, own in zip(board.panels, terms, strict=True)]
    return board._replace(territories=territories, panels=panels)


def _hand_counts(hand: str) -> dict[Piece, float]:
    letters = dict.fromkeys(hand.replace("*", ""))
    return {_PIECES[letter]: math.inf if f"{letter}*" in hand else hand.count(letter) for letter in letters}
