"""Tic-tac-toe, as a whole game in one short plug-in. Try: kifu --plugin samples/tic_tac_toe.py play --game TicTacToe"""

from kifu.plugin import Action, Board, Cell, Game, Outcome, Piece, Square, Turn, Word

SQUARES = [Square(column, row) for row in range(3) for column in range(3)]
ACTIONS: list[Action] = [Word(str(square)) for square in SQUARES]
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


class TicTacToe(Game[str]):
    """X and O take turns to mark an empty square. Three marks in a row win, and a full board is a draw."""

    name = "TicTacToe"
    sides = ("X", "O")

    def start(self) -> str:
        return "." * 9  # the squares from a1 to c3

    def turn(self, state: str) -> Turn:
        rounds, seat = divmod(9 - state.count("."), 2)
        return Turn(None if self.outcome(state) else seat, rounds + 1, seat, opens=True, awaits="square")

    def legal(self, state: str) -> list[Action]:
        return [] if self.outcome(state) else [ACTIONS[index] for index in range(9) if state[index] == "."]

    def play(self, state: str, action: Action) -> str:
        index, mark = ACTIONS.index(action), "X" if state.count("X") == state.count("O") else "O"
        return state[:index] + mark + state[index + 1 :]

    def outcome(self, state: str) -> Outcome | None:
        for a, b, c in LINES:
            if state[a] == state[b] == state[c] != ".":
                return Outcome((self.sides.index(state[a]),), f"{state[a]} has three in a row.")
        return None if "." in state else Outcome((0, 1), "The board is full.")

    def board(self, state: str) -> Board:
        marks = {square: mark for square, mark in zip(SQUARES, state, strict=True) if mark != "."}
        return Board(3, 3, {square: Cell([Piece(self.sides.index(mark), mark)]) for square, mark in marks.items()})
