"""OpenSpiel's turn-based games of perfect information, as kifu games. It needs `pip install open_spiel`.

OpenSpiel's connect_four is called SpielConnectFour here, and its parameter x_in_row is the option SpielXInRow:

kifu --plugin samples/open_spiel.py analyse --game SpielConnectFour --set SpielRows=4 --set SpielColumns=4

An action is written with OpenSpiel's number for it, as in move3. The board lists what the legal ones mean.
"""

import random
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, ClassVar

import pyspiel

from kifu.plugin import Action, Board, Dice, Game, Outcome, Turn, Word, choice, number


@dataclass(frozen=True)
class State:
    """An OpenSpiel state that is never changed. Two are equal if the same actions, in any order, gave one picture."""

    spiel: Any = field(compare=False)
    picture: str
    actions: tuple[tuple[int, int], ...] = ()  # each player with its action, sorted
    mover: int = 0
    turns: int = 0
    opens: bool = True


@cache
def word(action: int) -> Action:
    return Word(f"move{action}")


def camel_case(name: str) -> str:
    return "Spiel" + name.title().replace("_", "")


def winners(spiel: Any) -> tuple[int, ...]:
    returns = spiel.returns()
    return tuple(seat for seat, value in enumerate(returns) if value == max(returns))


class OpenSpielGame(Game[State]):
    short_name: ClassVar[str]
    defaults: ClassVar[Mapping[str, Any]]  # OpenSpiel's parameters

    def __init__(self, given: Mapping[str, str], seats: int) -> None:
        super().__init__(given, seats)
        parameters: dict[str, Any] = {"players": seats} if "players" in self.defaults else {}
        for name, default in self.defaults.items():
            if text := self.options.get(camel_case(name)):
                parameters[name] = text == "yes" if isinstance(default, bool) else int(text)
        self.spiel = pyspiel.load_game(self.short_name, parameters)

    def start(self) -> State:
        spiel = self.spiel.new_initial_state()
        return State(spiel, str(spiel), mover=max(0, spiel.current_player()))

    def turn(self, state: State) -> Turn:
        seat, dice = None if state.spiel.is_terminal() else state.mover, state.spiel.is_chance_node()
        return Turn(seat, state.turns // self.seats + 1, state.mover, state.opens, "roll" if dice else "move", dice)

    def legal(self, state: State) -> list[Action]:
        return list(map(word, state.spiel.legal_actions()))

    def play(self, state: State, action: Action) -> State:
        action_number = int(str(action).removeprefix("move"))
        after = state.spiel.child(action_number)
        actions = tuple(sorted([*state.actions, (state.spiel.current_player(), action_number)]))
        mover = after.current_player() if after.is_player_node() else state.mover
        opens = mover != state.mover or after.is_terminal()
        return State(after, str(after), actions, mover, state.turns + opens, opens)

    def outcome(self, state: State) -> Outcome | None:
        if not state.spiel.is_terminal():
            return None
        return Outcome(winners(state.spiel), f"The returns are {state.spiel.returns()}.")

    def playout(self, state: State, rng: random.Random) -> tuple[int, ...]:
        spiel = state.spiel.clone()
        while actions := spiel.legal_actions():
            if spiel.is_chance_node():
                actions = rng.choices(*zip(*spiel.chance_outcomes(), strict=True))
            spiel.apply_action(actions[int(rng.random() * len(actions))])  # faster than rng.choice
        return winners(spiel)

    def board(self, state: State) -> Board:
        meanings = [f"{word(action)}={state.spiel.action_to_string(action)}" for action in state.spiel.legal_actions()]
        return Board(notes=[*state.picture.splitlines(), *textwrap.wrap("  ".join(meanings), 78)])


class OpenSpielDiceGame(OpenSpielGame, Dice[State]):
    def odds(self, state: State) -> list[tuple[Action, float]]:
        return [(word(action), probability) for action, probability in state.spiel.chance_outcomes()]

    def roll(self, state: State, throw: Callable[[int], int]) -> Action:
        rolls, odds = zip(*self.odds(state), strict=True)
        seed = "".join(str(throw(die)) for die in range(12))  # Chance in OpenSpiel need not be a die.
        roll: Action = random.Random(seed).choices(rolls, odds)[0]
        return roll


def wrap(kind: Any) -> type[OpenSpielGame]:
    """Returns the class for one of OpenSpiel's game types. Its whole-number and yes-or-no parameters become options."""
    defaults, schema = kind.parameter_specification, []
    for name, default in defaults.items():
        if isinstance(default, bool):
            schema.append(choice(camel_case(name), *(("yes", "no") if default else ("no", "yes"))))
        elif isinstance(default, int) and default >= 0 and name != "players":
            schema.append(number(camel_case(name), default, 0, max(default, 10_000)))
    seats = range(2, min(kind.max_num_players, 6) + 1) if "players" in defaults else range(2, 3)
    members = {"name": camel_case(kind.short_name), "short_name": kind.short_name, "defaults": defaults}
    base = OpenSpielGame if kind.chance_mode == kind.ChanceMode.DETERMINISTIC else OpenSpielDiceGame
    members["__doc__"] = f"The rules are those of {kind.long_name} in OpenSpiel."
    return type(members["name"], (base,), {**members, "schema": schema, "seat_counts": seats, "__module__": __name__})


def is_supported(kind: Any) -> bool:
    return bool(
        kind.default_loadable
        and kind.short_name != "quoridor"  # OpenSpiel warns of known issues whenever it is loaded.
        and kind.dynamics == kind.Dynamics.SEQUENTIAL
        and kind.information == kind.Information.PERFECT_INFORMATION
        and kind.chance_mode != kind.ChanceMode.SAMPLED_STOCHASTIC
        and kind.utility in (kind.Utility.ZERO_SUM, kind.Utility.CONSTANT_SUM)
        and kind.min_num_players <= 2 <= kind.max_num_players
    )


# kifu finds a plug-in's games among its global names.
globals().update({camel_case(kind.short_name): wrap(kind) for kind in pyspiel.registered_games() if is_supported(kind)})
