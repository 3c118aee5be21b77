"""Schedules the games of a run of bots.

A table is a set of players under one set of rules. A rotation is the games in which they take each seat in turn, with
the same opening and dice. In each cycle every table plays one rotation, so a run that is cut short is still balanced.
"""

import random
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from kifu.core.games.registry import Rules
from kifu.core.seeds import derive_seed


class Table(NamedTuple):
    """The players who meet, as indexes into the run's list of players, and their rules."""

    rules: Rules
    players: tuple[int, ...]

    @property
    def rotation_size(self) -> int:
        """Returns the number of games in a rotation. A player that meets only itself has no seats to swap."""
        return len(self.players) if len(set(self.players)) > 1 else 1


class ScheduledGame(NamedTuple):
    table: int  # an index into Schedule.tables
    cycle: int  # the cycle, from 0
    trial: int  # a study pairs the games that have the same trial number
    dice_seed_key: int  # the key from which the dice and the random opening are seeded
    player_seed_key: str  # the key from which the players are seeded
    seating: tuple[int, ...]  # the player in each seat
    round: str  # the Round tag: "7.2" is the second game of the seventh rotation
    ends_rotation: bool


class SchedulePosition(NamedTuple):
    table: int
    trial: int
    number: int  # a number for this game alone, which grows as the run goes on


def make_tables(rules: Rules, players: int, *, gauntlet: bool) -> list[Table]:
    """Returns a table for each combination of players. In a gauntlet, the first player is at every table."""
    groups = combinations(range(players), rules.seats)
    return [Table(rules, group) for group in groups if not gauntlet or 0 in group]


class Schedule:
    """The games of a run in order, with `games` games at each table.

    If `paired` is set, the games of one trial share their dice and their players' seeds, so that tables can be
    compared. The tables whose indexes are in `apart` get trials of their own.
    """

    def __init__(
        self, tables: Sequence[Table], games: int, seed: int, *, paired: bool = False, apart: Collection[int] = ()
    ) -> None:
        self.tables, self.games, self.seed, self.paired = tables, games, seed, paired
        # A table that is listed again is there for more games, not for the same ones again.
        self._first_trials = []
        copies = Counter[Table]()
        for index, table in enumerate(tables):
            self._first_trials.append((len(tables) + index if index in apart else copies[table]) * games)
            copies[table] += 1

    def __len__(self) -> int:
        return len(self.tables) * self.games

    def __iter__(self) -> Iterator[ScheduledGame]:
        for cycle in range(self.games):
            for index, table in enumerate(self.tables):
                if (game_count := min(table.rotation_size, self.games - cycle * table.rotation_size)) > 0:
                    yield from self._rotation(index, cycle, game_count)

    def position_of(self, round_tag: str) -> SchedulePosition | None:
        """Returns the position of the game that has this Round tag, or None if the schedule has no such game."""
        rotation, _, game = round_tag.partition(".")
        if not all(part.isascii() and part.isdigit() and len(part) < 12 for part in (rotation, game or "1")):
            return None
        cycle, table = divmod(int(rotation) - 1, len(self.tables))
        size, shift = self.tables[table].rotation_size, int(game or 1) - 1
        number = cycle * size + shift
        if not (0 <= shift < size and 0 <= number < self.games):
            return None
        return SchedulePosition(table, self._first_trials[table] + cycle, number * len(self.tables) + table)

    def _rotation(self, index: int, cycle: int, game_count: int) -> Iterator[ScheduledGame]:
        table, rotation = self.tables[index], cycle * len(self.tables) + index
        first, *others = table.players
        if len(others) > 1:  # otherwise each player would always have the same neighbours
            random.Random(derive_seed(self.seed, "order", rotation)).shuffle(others)
        order = (first, *others)
        trial = self._first_trials[index] + cycle
        dice_seed_key = trial if self.paired else rotation
        for shift in range(game_count):
            suffix = f".{shift + 1}" if table.rotation_size > 1 else ""
            yield ScheduledGame(
                table=index,
                cycle=cycle,
                trial=trial,
                dice_seed_key=dice_seed_key,
                player_seed_key=f"{dice_seed_key + 1}{suffix}",
                seating=order[shift:] + order[:shift],
                round=f"{rotation + 1}{suffix}",
                ends_rotation=shift == game_count - 1,
            )
