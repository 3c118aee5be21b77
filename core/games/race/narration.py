"""A race in words, and the dice of a turn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kifu.core.actions import SKIP, Action, Keep, Lift, PlaceHedgehog, Roll, Step, Use
from kifu.core.games.race.course import Course
from kifu.core.games.race.state import Phase, Race
from kifu.core.narration import Die, Event
from kifu.core.wording import listed


@dataclass(frozen=True)
class RaceNarrator:
    course: Course

    def events(self, before: Race, action: Action, after: Race) -> list[Event]:
        events = [Event(before.mover, self._deed(before, action))]
        if isinstance(action, Step) and "Jostle" in before.powers[before.mover]:
            events += self._pushes(before, action, after)
        for idle in after.idle:
            is_new = idle not in before.idle or isinstance(action, Use)
            if idle.phase is Phase.ADVANCE and is_new:
                events.append(Event(idle.mover, f"has nothing to move forward in lane {idle.die}"))
        return events

    def dice(self, turn: Sequence[tuple[Race, Action]]) -> list[Die]:
        dice: list[Die] = []
        for state, action in turn:
            match action:
                case Keep(face):
                    dice = [Die(face, spare=True)]
                case Roll(faces):
                    dice = [Die(face) for face in faces]
                    if spare := state.spares[state.mover]:
                        dice.append(Die(spare, spare=True))
                case Use(face):
                    dice = _with_chosen(dice, face)
        return dice

    def _deed(self, state: Race, action: Action) -> str:
        match action:
            case PlaceHedgehog(square):
                return f"puts a hedgehog on {square}"
            case Keep(face):
                return f"rolls a {face} to keep as a spare"
            case Roll(faces):
                return f"rolls {listed(f'a {face}' for face in faces)}"
            case Use(face):
                return f"uses the {face}"
            case Lift(square):
                return f"lifts a hedgehog to the top of {square}"
            case Step():
                return self._step(state, action)
        return "stays in lane" if action == SKIP else f"plays {action}"

    def _step(self, state: Race, step: Step) -> str:
        owner = state.stacks[self.course.indices[step.origin]][-1]
        moved = "a hedgehog" if owner == state.mover else f"a hedgehog of seat {owner + 1}"
        if step.sandwich:
            moved = f"a sandwich of {step.sandwich}"
        if step.sideways:
            way = "sideways"
        elif step.target.column < step.origin.column:
            way = "back"
        elif self.course.indices[step.target] >= self.course.goal:
            way = "home"
        else:
            way = "forward"
        return f"moves {moved} {way}, {step.origin} to {step.target}"

    def _pushes(self, before: Race, step: Step, after: Race) -> Iterator[Event]:
        """A square's occupants were pushed on if it now holds nothing but the hedgehogs that arrived."""
        course, arriving = self.course, step.sandwich or 1
        origin = course.indices[step.origin]
        for index in range(course.indices[step.target], course.goal, course.lanes):
            occupants = before.stacks[index]
            if index == origin:  # after a step back
                occupants = occupants[: -(step.sandwich or 1)]
            if not occupants or len(after.stacks[index]) != arriving:
                return
            start, end = course.squares[index], course.squares[index + course.lanes]
            arriving = len(occupants)
            if arriving == 1:
                words = f"pushes a hedgehog of seat {occupants[0] + 1} from {start} to {end} with Jostle"
            else:
                words = f"pushes {arriving} hedgehogs from {start} to {end} with Jostle"
            yield Event(before.mover, words, pushed=(start, end))


def _with_chosen(dice: Sequence[Die], face: int) -> list[Die]:
    dice = [die._replace(chosen=False, spent=die.spent or die.chosen) for die in dice]
    for place, die in enumerate(dice):
        if die.face == face and not die.spent:
            dice[place] = die._replace(chosen=True)
            break
    return dice
