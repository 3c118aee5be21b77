"""Pig, as a whole game with dice in one short plug-in. Try: kifu --plugin samples/pig.py play --game Pig"""

from collections.abc import Callable
from typing import NamedTuple

from kifu.plugin import Action, Board, Dice, Game, Outcome, Panel, Turn, Word, number

ROLL, HOLD = Word("roll"), Word("hold")
FACES: list[Action] = [Word(f"die{face}") for face in range(1, 7)]


class State(NamedTuple):
    banked: tuple[int, ...]
    turns: int = 0
    total: int = 0  # of this turn
    rolling: bool = True  # a turn starts with a roll


class Pig(Game[State], Dice[State]):
    """Roll the die as often as you dare, and hold to bank the turn's total. A 1 loses that total and ends the turn.

    The first player to bank the Target wins.
    """

    name = "Pig"
    seat_counts = range(2, 7)
    schema = (number("Target", 100, 2, 1000),)
    long_turns = True

    def start(self) -> State:
        return State((0,) * self.seats)

    def turn(self, state: State) -> Turn:
        rounds, mover = divmod(state.turns, self.seats)
        seat, awaits = None if self.outcome(state) else mover, "die" if state.rolling else "choice"
        return Turn(seat, rounds + 1, mover, opens=not state.total, awaits=awaits, dice=state.rolling)

    def legal(self, state: State) -> list[Action]:
        return [] if self.outcome(state) else FACES if state.rolling else [ROLL, HOLD]

    def play(self, state: State, action: Action) -> State:
        if action == ROLL:
            return state._replace(rolling=True)
        if action in FACES[1:]:
            return state._replace(total=state.total + FACES.index(action) + 1, rolling=False)
        banked = list(state.banked)
        banked[state.turns % self.seats] += state.total if action == HOLD else 0
        return State(tuple(banked), state.turns + 1)

    def outcome(self, state: State) -> Outcome | None:
        if max(state.banked) < int(self.settings["Target"]):
            return None
        return Outcome((state.banked.index(max(state.banked)),), "The target is reached.")

    def scores(self, state: State) -> tuple[int, ...]:
        return state.banked

    def odds(self, state: State) -> list[tuple[Action, float]]:
        return [(face, 1 / 6) for face in FACES]

    def roll(self, state: State, throw: Callable[[int], int]) -> Action:
        return FACES[throw(0) - 1]

    def board(self, state: State) -> Board:
        return Board(panels=[Panel([f"{points} banked"]) for points in state.banked], notes=[f"{state.total} at stake"])
