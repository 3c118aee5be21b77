"""What happened in one written action, as its game tells it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from kifu.core.actions import Action, Square
from kifu.core.game import AnyGame
from kifu.core.narration import Die, Event, Narrator
from kifu.notation.referee.walker import Played


class Throw(NamedTuple):
    seat: int
    dice: tuple[Die, ...]


class Marks(NamedTuple):
    """What a board points out besides the last action."""

    hops: Sequence[tuple[Square, Square]] = ()  # of a turn in which several pieces have moved, in order
    pushes: Sequence[tuple[Square, Square]] = ()
    captures: Sequence[Square] = ()


def state_to_show(game: AnyGame, played: Played, stop: int) -> int:
    """The index of the state that is drawn for the word whose actions end at `stop`.

    What follows from an implied skip is told with the word before it, so the board must show it there too.
    """
    if stop == len(played.actions) or played.moves[stop] is not None:
        return stop
    before, after = played.states[stop : stop + 2]
    narrator = game.board(before).narrator
    has_effects = narrator is not None and len(narrator.events(before, played.actions[stop], after)) > 1
    return stop + 1 if has_effects or game.turn(after).opens or stop + 1 == len(played.actions) else stop


def effects_of(narrator: Narrator, played: Played, start: int, stop: int) -> list[Event]:
    """What follows from the actions that one word stands for, and from an implied skip after them."""
    if stop < len(played.actions) and played.moves[stop] is None:
        stop += 1
    steps = (narrator.events(played.states[at], played.actions[at], played.states[at + 1]) for at in range(start, stop))
    return [effect for _, *effects in steps for effect in effects]


def events_of(narrator: Narrator, played: Played, start: int, stop: int) -> list[Event]:
    """Of the actions that one word stands for. Where the record leaves a deed unwritten, only its effects are told."""
    effects = effects_of(narrator, played, start, stop)
    if stop - start > 1:
        return effects
    return [narrator.events(played.states[start], played.actions[start], played.states[stop])[0], *effects]


def marks_of(game: AnyGame, narrator: Narrator | None, played: Played, start: int, stop: int) -> Marks:
    """A game that does not tell its steps gets an arrow for each move of a turn that has several."""
    if narrator:
        effects = effects_of(narrator, played, start, stop)
        pushes = [effect.pushed for effect in effects if effect.pushed]
        return Marks(pushes=pushes, captures=[effect.captured for effect in effects if effect.captured])
    actions = [action for _, action in _turn_so_far(game, played, stop)]
    hops = [(action.squares[0], action.squares[-1]) for action in actions if len(action.squares) > 1]
    return Marks(hops if len(actions) > 1 else ())


def sentence(event: Event, labels: Sequence[str]) -> str:
    return f"{event.words}." if event.seat is None else f"{labels[event.seat]} {event.words}."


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
            events = events_of(narrator, played, played.moves.index(move), after)
            sentences += [sentence(event, labels) for event in events]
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
