"""Hex, as a whole game in one short plug-in. Try: kifu --plugin samples/hex.py play --game Hex"""

from kifu.plugin import Action, Board, Cell, Game, Outcome, Piece, Square, Turn, Word, number

Stones = tuple[frozenset[Square], frozenset[Square]]  # Black's and White's
NEIGHBOURS = [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)]
ACTIONS = {Square(column, row): Word(str(Square(column, row))) for column in range(13) for row in range(13)}


class Hex(Game[Stones]):
    """The players take turns to place a stone. Black wins by joining the first rank to the last, and White the files.

    A stone touches those beside, above and below it, and those to its upper left and lower right.
    """

    name = "Hex"
    sides = ("Black", "White")
    schema = (number("Size", 5, 2, 13),)

    def start(self) -> Stones:
        return frozenset(), frozenset()

    def turn(self, state: Stones) -> Turn:
        seat = len(state[0]) - len(state[1])
        return Turn(None if self.outcome(state) else seat, len(state[1]) + 1, seat, opens=True, awaits="stone")

    def legal(self, state: Stones) -> list[Action]:
        lines, taken = range(int(self.settings["Size"])), state[0] | state[1]
        empty = [(column, row) for column in lines for row in lines if (column, row) not in taken]
        return [] if self.outcome(state) else [ACTIONS[Square(*square)] for square in empty]

    def play(self, state: Stones, action: Action) -> Stones:
        (black, white), stone = state, {Square.named(str(action))}
        return (black | stone, white) if len(black) == len(white) else (black, white | stone)

    def outcome(self, state: Stones) -> Outcome | None:
        seat = 1 - len(state[0]) + len(state[1])  # Only the seat that has just played can have won.
        axis, last = 1 - seat, int(self.settings["Size"]) - 1
        chain: list[tuple[int, int]] = [stone for stone in state[seat] if stone[axis] == 0]
        for column, row in chain:  # The chain grows during the loop.
            around = [(column + across, row + up) for across, up in NEIGHBOURS]
            chain += [square for square in around if square in state[seat] and square not in chain]
        return Outcome((seat,), "The sides are joined.") if any(stone[axis] == last for stone in chain) else None

    def board(self, state: Stones) -> Board:
        size = int(self.settings["Size"])
        return Board(size, size, {stone: Cell([Piece(seat)]) for seat in (0, 1) for stone in state[seat]})
