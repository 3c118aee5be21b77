"""The order of a run's games. Tables take turns, so that a run cut short is still balanced."""

import random
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from kifu.core.games.registry import Rules
from kifu.core.seeds import derive_seed


class Table(NamedTuple):
    rules: Rules
    players: tuple[int, ...]

    @property
    def rotation_size(self) -> int:
        """A player that meets only itself has no seats to swap."""
        return len(self.players) if len(set(self.players)) > 1 else 1


class ScheduledGame(NamedTuple):
    table: int
    lap: int  # how many rotations this table has had
    trial: int  # a study pairs the games that have the same trial number
    luck: int  # decides the dice and the random opening
    player_seed_key: str  # decides the players' seeds
    seating: tuple[int, ...]
    round: str  # the rotation from 1, and after a dot the game within it
    ends_rotation: bool


class SchedulePosition(NamedTuple):
    table: int
    trial: int
    number: int  # the game's own, which grows as the run goes on


def make_tables(rules: Rules, players: int, *, gauntlet: bool) -> list[Table]:
    """Returns a table for each combination of players. In a gauntlet, the first player is at every table."""
    return [Table(rules, each) for each in combinations(range(players), rules.seats) if not (gauntlet and each[0])]


class Schedule:
    def __init__(
        self, tables: Sequence[Table], games: int, seed: int, *, paired: bool = False, apart: Collection[int] = ()
    ) -> None:
        """If `paired`, the games of a trial share their dice and their players' seeds, but at the tables `apart`."""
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
        for lap in range(self.games):
            for index, table in enumerate(self.tables):
                if (due := min(table.rotation_size, self.games - lap * table.rotation_size)) > 0:
                    yield from self._rotation(index, lap, due)

    def position_of(self, round_tag: str) -> SchedulePosition | None:
        """Returns the position of the game that has this Round tag, or None if the schedule has no such game."""
        rotation, _, game = round_tag.partition(".")
        if not all(part.isascii() and part.isdigit() and len(part) < 12 for part in (rotation, game or "1")):
            return None
        lap, table = divmod(int(rotation) - 1, len(self.tables))
        size, within = self.tables[table].rotation_size, int(game or 1) - 1
        number = lap * size + within
        if not (0 <= within < size and 0 <= number < self.games):
            return None
        return SchedulePosition(table, self._first_trials[table] + lap, number * len(self.tables) + table)

    def _rotation(self, index: int, lap: int, due: int) -> Iterator[ScheduledGame]:
        table, rotation = self.tables[index], lap * len(self.tables) + index
        first, *others = table.players
        if len(others) > 1:  # or each would always have the same neighbours
            random.Random(derive_seed(self.seed, "order", rotation)).shuffle(others)
        order = (first, *others)
        trial = self._first_trials[index] + lap
        luck = trial if self.paired else rotation
        for shift in range(due):
            within = f".{shift + 1}" if table.rotation_size > 1 else ""
            yield ScheduledGame(
                table=index,
                lap=lap,
                trial=trial,
                luck=luck,
                player_seed_key=f"{luck + 1}{within}",
                seating=order[shift:] + order[:shift],
                round=f"{rotation + 1}{within}",
                ends_rotation=shift == due - 1,
            )
