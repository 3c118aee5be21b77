"""The race course, and how hedgehogs stack on it. Nothing here checks whose turn it is."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import TypeAlias

from kifu.core.actions import Square
from kifu.core.options import BadOption, Option, number
from kifu.core.wording import quoted

Stack: TypeAlias = tuple[int, ...]  # seats, bottom first
Stacks: TypeAlias = tuple[Stack, ...]  # column by column


def _canonical_pits(text: str) -> str:
    if text.lower() == "none":
        return "none"
    words = text.lower().replace(",", " ").split()
    for word in words or [""]:
        if not re.fullmatch(r"[a-z][0-9]{1,9}", word):
            raise ValueError(f"{quoted(word)} is not a square; write squares such as d1 g2, or none")
    return _spell_pits(set(map(Square.named, words)))


def _spell_pits(pits: set[Square]) -> str:
    return " ".join(map(str, sorted(pits, key=lambda pit: pit[::-1]))) or "none"


COLUMNS = number("Columns", 9, 5, 12)
PITS = Option("Pits", "d1 g2 e3 f4 c5 h6", _canonical_pits)


class Course:
    def __init__(self, settings: Mapping[str, str], *, pits_given: bool) -> None:
        self.lanes = int(settings["Lanes"])
        self.columns = int(settings["Columns"])
        self.squares = tuple(Square(column, lane) for column in range(self.columns) for lane in range(self.lanes))
        self.indices = {square: index for index, square in enumerate(self.squares)}
        self.goal = len(self.squares) - self.lanes  # the index of the goal column's first square
        inside = set(self.squares[self.lanes : self.goal])
        standard = set(map(Square.named, PITS.default.split())) & inside
        pits = {Square.named(word) for word in settings["Pits"].split() if word != "none"} if pits_given else standard
        if outside := pits - inside:
            span = f"{self.squares[self.lanes]} to {self.squares[self.goal - 1]}"
            raise BadOption("Pits", f"{min(outside)} is not between start and goal; a pit lies within {span}")
        self.pits = frozenset(self.indices[pit] for pit in pits)
        self.special_pits = None if pits == standard else _spell_pits(pits)

    def straggler(self, stacks: Stacks, index: int) -> int | None:
        """If a pit holds this square's stack: the square of a hedgehog in an earlier column."""
        if index in self.pits:
            for behind in range(index - index % self.lanes):
                if stacks[behind]:
                    return behind
        return None

    def at_goal(self, stacks: Stacks, seats: int) -> list[int]:
        return _hedgehogs_by_seat(stacks[self.goal :], seats)

    def moved(self, stacks: Stacks, origin: int, target: int, count: int, powers: frozenset[str]) -> Stacks:
        board = list(stacks)
        moving, board[origin] = board[origin][-count:], board[origin][:-count]
        if "Jostle" in powers:
            while board[target] and target < self.goal and (target not in self.pits or "Urhedgehog" in powers):
                moving, board[target] = board[target], moving
                target += self.lanes
        board[target] += moving
        return tuple(board)


def _hedgehogs_by_seat(stacks: Stacks, seats: int) -> list[int]:
    counts = [0] * seats
    for stack in stacks:
        for seat in stack:
            counts[seat] += 1
    return counts


@lru_cache(maxsize=1024)  # every turn of Urigel asks, and the goal column seldom changes
def seats_home(goal: Stacks, seats: int, needed: int) -> tuple[int, ...]:
    return tuple(seat for seat, home in enumerate(_hedgehogs_by_seat(goal, seats)) if home >= needed)


def with_stack(stacks: Stacks, index: int, stack: Stack) -> Stacks:
    return (*stacks[:index], stack, *stacks[index + 1 :])
