"""The order of a run's games. Tables take turns, so that a run cut short is still balanced."""

import random
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from kifu.core.games.registry import Rules
from kifu.core.seeds import derive


class Table(NamedTuple):
    rules: Rules
    players: tuple[int, ...]

    @property
    def rotation_size(self) -> int:
        """A player that meets only itself has no seats to swap."""
        return len(self.players) if len(set(self.players)) > 1 else 1


class Fixture(NamedTuple):
    table: int
    lap: int  # how many rotations this table has had
    rotation: int
    seating: tuple[int, ...]
    round: str  # the rotation from 1, and after a dot the game within it
    ends_rotation: bool


def tables_for(rules: Rules, players: int, *, gauntlet: bool) -> list[Table]:
    """In a gauntlet the first player is at every table."""
    return [Table(rules, each) for each in combinations(range(players), rules.seats) if not (gauntlet and each[0])]


class Schedule:
    def __init__(self, tables: Sequence[Table], games: int, seed: int) -> None:
        self.tables, self.games, self.seed = tables, games, seed

    def __len__(self) -> int:
        return len(self.tables) * self.games

    def __iter__(self) -> Iterator[Fixture]:
        for lap in range(self.games):
            for index, table in enumerate(self.tables):
                if (due := min(table.rotation_size, self.games - lap * table.rotation_size)) > 0:
                    yield from self._rotation(index, lap, due)

    def place_of(self, round_tag: str) -> tuple[int, int] | None:
        """The table of the game with this Round tag, and its own number, which grows as the run goes on."""
        rotation, _, game = round_tag.partition(".")
        if not all(part.isascii() and part.isdigit() and len(part) < 12 for part in (rotation, game or "1")):
            return None
        lap, table = divmod(int(rotation) - 1, len(self.tables))
        size, within = self.tables[table].rotation_size, int(game or 1) - 1
        number = lap * size + within
        return (table, number * len(self.tables) + table) if 0 <= within < size and 0 <= number < self.games else None

    def _rotation(self, index: int, lap: int, due: int) -> Iterator[Fixture]:
        table, rotation = self.tables[index], lap * len(self.tables) + index
        first, *others = table.players
        if len(others) > 1:  # or each would always have the same neighbours
            random.Random(derive(self.seed, "order", rotation)).shuffle(others)
        order = (first, *others)
        for shift in range(due):
            name = f"{rotation + 1}.{shift + 1}" if table.rotation_size > 1 else f"{rotation + 1}"
            yield Fixture(index, lap, rotation, order[shift:] + order[:shift], name, shift == due - 1)
