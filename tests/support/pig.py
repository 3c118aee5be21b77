"""A plug-in for tests: the folk dice game Pig. Roll on or hold; a 1 loses what the turn has gathered."""

from typing import NamedTuple

from kifu.plugin import Board, Dice, Game, Outcome, Panel, Turn, Word, number

ROLLS = [Word(f"die{face}") for face in range(1, 7)]
AGAIN, HOLD = Word("again"), Word("hold")


class Table(NamedTuple):
    banked: tuple
    turns: int = 0
    gathered: int = 0
    rolling: bool = True


class Pig(Game, Dice):
    name = "Pig"
    seat_counts = range(3, 5)
    schema = (number("Target", 20, 2, 100),)
    long_turns = True

    def start(self):
        return Table((0,) * self.seats)

    def turn(self, state):
        mover = state.turns % self.seats
        seat, awaits = None if self.outcome(state) else mover, "die" if state.rolling else "choice"
        return Turn(seat, state.turns // self.seats + 1, mover, not state.gathered, awaits, state.rolling)

    def legal(self, state):
        if self.outcome(state):
            return []
        return ROLLS if state.rolling else [AGAIN, HOLD]

    def play(self, state, action):
        if action == AGAIN:
            return state._replace(rolling=True)
        banked = list(state.banked)
        if action == HOLD:
            banked[state.turns % self.seats] += state.gathered
        elif action != ROLLS[0]:
            return state._replace(gathered=state.gathered + ROLLS.index(action) + 1, rolling=False)
        return Table(tuple(banked), state.turns + 1)

    def outcome(self, state):
        most = max(state.banked)
        if most < int(self.settings["Target"]):
            return None
        return Outcome((state.banked.index(most),), "the target is reached")

    def scores(self, state):
        return state.banked

    def board(self, state):
        return Board(panels=[Panel([f"{n} banked"]) for n in state.banked], notes=[f"{state.gathered} at stake"])

    def odds(self, state):
        return [(roll, 1 / 6) for roll in ROLLS]

    def roll(self, state, throw):
        return ROLLS[throw(0) - 1]
