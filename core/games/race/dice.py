"""Chance in a race, made from the throws of an ordinary die."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def drawn(choices: Sequence[T], throws: Iterator[int]) -> T:
    """Each alike. The throws are the digits of a number, which is thrown again if it would favour the first ones."""
    digits = 1
    while 6**digits < len(choices):
        digits += 1
    fair = 6**digits - 6**digits % len(choices)
    while True:
        number = sum((throw - 1) * 6**place for place, throw in enumerate(islice(throws, digits)))
        if number < fair:
            return choices[number % len(choices)]


class RaceDie:
    def __init__(self, sides: Sequence[int]) -> None:
        """Several sides may show the same face."""
        self.sides = sides
        self.faces = tuple(sorted(set(sides)))

    def ways(self, dice: tuple[int, ...]) -> int:
        """In how many ways one die or two come to show this."""
        ways = len(set(dice))
        for face in dice:
            ways *= self.sides.count(face)
        return ways

    def rolled(self, throws: Iterator[int]) -> int:
        if len(self.sides) > len(self.faces):
            return drawn(self.sides, throws)
        while (face := next(throws)) not in self.faces:
            pass
        return face
