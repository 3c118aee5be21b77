"""What happened in one written action, as its game tells it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from kifu.core.actions import Action
from kifu.core.game import AnyGame
from kifu.core.narration import Die, Event, Narrator
from kifu.notation.referee.walker import Played


class Throw(NamedTuple):
    seat: int
    dice: tuple[Die, ...]


def events_of(narrator: Narrator, played: Played, start: int, stop: int) -> list[Event]:
    """Of the actions that one word stands for. Where the record leaves a deed unwritten, only its effects are told."""
    is_shorthand = stop - start > 1
    while stop < len(played.actions) and played.moves[stop] is None:  # an implied skip
        stop += 1
    events: list[Event] = []
    for at in range(start, stop):
        deed, *effects = narrator.events(played.states[at], played.actions[at], played.states[at + 1])
        if at == start and not is_shorthand:
            events.append(deed)
        events += effects
    return events


def throw_of(game: AnyGame, narrator: Narrator, played: Played, stop: int) -> Throw | None:
    """The dice of the turn that the first `stop` actions end in."""
    turn = _turn_so_far(game, played, stop)
    dice = tuple(narrator.dice(turn))
    return Throw(game.turn(turn[0][0]).mover, dice) if dice else None


def turn_in_words(game: AnyGame, narrator: Narrator, played: Played, stop: int, labels: Sequence[str]) -> list[str]:
    """A sentence for each event of that turn, in a main line."""
    opening, sentences = stop - len(_turn_so_far(game, played, stop)), []
    for move, after in played.written():
        if opening < after <= stop:
            for seat, words in events_of(narrator, played, played.moves.index(move), after):
                sentences.append(f"{words}." if seat is None else f"{labels[seat]} {words}.")
    return sentences


def _turn_so_far(game: AnyGame, played: Played, stop: int) -> list[tuple[Any, Action]]:
    """A variation may begin in the middle of a turn."""
    turn = []
    place: tuple[Played, int] | None = (played, stop)
    while place:
        line, count = place
        for at in reversed(range(count)):
            turn.append((line.states[at], line.actions[at]))
            if game.turn(line.states[at]).opens:
                return turn[::-1]
        place = line.parent
    return turn[::-1]
