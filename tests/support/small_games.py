"""Small games whose answers are known, and a plain minimax to check the search against."""

from functools import cache

from kifu.plugin import Dice, Game, Outcome, Turn, Word


class Nim(Game):
    """Take any number from one heap. Whoever takes the last wins, or in misère play loses."""

    name = "Nim"

    def __init__(self, heaps, *, misere=False, seats=2):
        super().__init__({}, seats)
        self.heaps, self.misere = heaps, misere

    def start(self):
        return self.heaps, 0

    def turn(self, state):
        heaps, turns = state
        rounds, seat = divmod(turns, self.seats)
        return Turn(seat if any(heaps) else None, rounds + 1, seat, True, "take")

    def legal(self, state):
        return [Word(f"{heap}-{count + 1}") for heap, size in enumerate(state[0]) for count in range(size)]

    def play(self, state, action):
        heap, count = map(int, action.text.split("-"))
        return tuple(size - count * (index == heap) for index, size in enumerate(state[0])), state[1] + 1

    def outcome(self, state):
        winner = (state[1] - (not self.misere)) % self.seats
        return None if any(state[0]) else Outcome((winner,), "None is left.")


class RandomGame(Game, Dice):
    """A made-up game with transpositions, repeated turns and draws. A state is a level and a place on that level."""

    name = "RandomGame"

    def __init__(self, rng, seats, dice_rate, *, levels=7, places=6):
        super().__init__({}, seats)
        self.moves, self.seat_of, self.winners, self.dice = {}, {}, {}, set()
        for state in ((level, place) for level in range(levels + 1) for place in range(places)):
            self.seat_of[state] = rng.randrange(seats)
            if state[0] == levels or (state[0] > 2 and rng.random() < 0.1):
                self.winners[state] = tuple(sorted(rng.sample(range(seats), rng.choice([1, 1, 2]))))
            elif state[0] and rng.random() < dice_rate:
                self.dice.add(state)
            self.moves[state] = [Word(str(place)) for place in rng.sample(range(places), rng.randint(1, 3))]

    def start(self):
        return 0, 0

    def turn(self, state):
        seat = self.seat_of[state]
        return Turn(None if state in self.winners else seat, 1, seat, True, "place", state in self.dice)

    def legal(self, state):
        return [] if state in self.winners else self.moves[state]

    def play(self, state, action):
        return state[0] + 1, int(action.text)

    def outcome(self, state):
        return Outcome(self.winners[state], "It is over.") if state in self.winners else None

    def odds(self, state):
        return [(roll, 1 / len(self.moves[state])) for roll in self.moves[state]]

    def roll(self, state, throw):
        return self.moves[state][throw(0) % len(self.moves[state])]


def possible_values(game, state):
    """Returns every tuple of shares that best play can give, however the seats break their ties."""

    @cache
    def values(state):
        if outcome := game.outcome(state):
            return {outcome.shares(game.seats)}
        turn, options = game.turn(state), [values(game.play(state, action)) for action in game.legal(state)]
        if turn.dice:
            sums = {(0,) * game.seats}
            for option in options:
                sums = {
                    tuple(round(total + share / len(options), 9) for total, share in zip(totals, shares, strict=True))
                    for totals in sums
                    for shares in option
                }
            return sums
        assured = max(min(shares[turn.seat] for shares in option) for option in options)
        return {shares for option in options for shares in option if shares[turn.seat] >= assured - 1e-7}

    return values(state)
