"""Renumberings of the lanes that leave a course as it is."""

from dataclasses import replace

from kifu.core.abilities import Symmetry
from kifu.core.actions import Action, Keep, Lift, PlaceHedgehog, Roll, Square, Step, Use
from kifu.core.games.race.course import Course


def lane_symmetries(course: Course, *, ring: bool) -> list[Symmetry]:
    """`ring`: the first and the last lane are neighbours for everybody, so the lanes may rotate too."""
    lanes = list(range(course.lanes))
    rotations = [lanes[shift:] + lanes[:shift] for shift in (lanes if ring else [0])]
    pits = {course.squares[index] for index in course.pits}
    return [
        _renumbering(order)
        for rotation in rotations
        for order in (rotation, rotation[::-1])
        if {Square(pit.column, order[pit.row]) for pit in pits} == pits
    ]


def _renumbering(order: list[int]) -> Symmetry:
    if order == sorted(order):
        return Symmetry(lambda action: action)

    def square(original: Square) -> Square:
        return Square(original.column, order[original.row])

    def die(face: int) -> int:
        return order[face - 1] + 1 if face <= len(order) else face

    def action(original: Action) -> Action:
        match original:
            case Step():
                return replace(original, origin=square(original.origin), target=square(original.target))
            case PlaceHedgehog() | Lift():
                return type(original)(square(original.square))
            case Keep() | Use():
                return type(original)(die(original.number))
            case Roll():
                return Roll(tuple(sorted(map(die, original.dice))))
        return original

    return Symmetry(action)
