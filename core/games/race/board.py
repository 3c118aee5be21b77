"""What a race shows."""

from functools import lru_cache

from kifu.core.board import Board, Cell, Panel, Piece, Track
from kifu.core.games.race.course import Course, Stack
from kifu.core.games.race.narration import RaceNarrator
from kifu.core.games.race.state import Phase, Race


def race_board(course: Course, state: Race) -> Board:
    cells = {course.squares[index]: _cell(stack) for index, stack in enumerate(state.stacks) if stack}
    at_goal = course.at_goal(state.stacks, len(state.spares))
    panels = [Panel([f"{home} home"], spare_die=spare) for home, spare in zip(at_goal, state.spares, strict=True)]
    pits = frozenset(course.squares[index] for index in course.pits)
    die = state.die if state.phase in (Phase.LANE_CHANGE, Phase.ADVANCE) else 0
    return Board(course.columns, course.lanes, cells, panels, track=Track(pits, die), narrator=RaceNarrator(course))


@lru_cache(maxsize=1024)
def _cell(stack: Stack) -> Cell:
    return Cell(tuple(map(Piece, stack)))
