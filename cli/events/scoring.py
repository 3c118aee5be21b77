"""Finds an event's points and tie-breaks. The sheets carry them, so that the organiser gives them only once."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from kifu.cli.errors import CommandError
from kifu.cli.events.games import EventGame, unreadable_tag
from kifu.cli.events.notices import Notice, Notify
from kifu.core.events.scoring import PointSystem, Scoring
from kifu.core.messages import N_, Message, _
from kifu.notation.syntax.scoring import read_place_points, read_points, read_tie_breaks
from kifu.notation.syntax.tags import PLACE_POINTS, POINT_SYSTEM, TIEBREAK_ORDER

T = TypeVar("T")
_POINT_READERS = {POINT_SYSTEM: read_points, PLACE_POINTS: read_place_points}


def scoring_of(games: Sequence[EventGame], given: Scoring | None) -> Scoring:
    """Returns the choices that are `given`, and otherwise those of the latest round that has any."""
    points, tie_breaks = given or Scoring()
    if points is None:
        points = _latest_choice(games, _POINT_READERS, "--points")
    if tie_breaks is None:
        tie_breaks = _latest_choice(games, {TIEBREAK_ORDER: read_tie_breaks}, "--tiebreaks")
    return Scoring(points, tie_breaks)


def _latest_choice(games: Sequence[EventGame], readers: Mapping[str, Callable[[str], T]], option: str) -> T | None:
    """Raises CommandError if a tag cannot be read, or if two events or two sheets of one round disagree."""
    tagged = [(game, tag) for game in games for tag in readers if tag in game.tags]
    latest = {game.event: _round_order(game) for game, _tag in sorted(tagged, key=lambda item: _round_order(item[0]))}
    places = {(tag, game.tags[tag]): game.place for game, tag in tagged if _round_order(game) == latest[game.event]}
    choices: dict[T, str] = {}
    for (tag, text), place in places.items():
        try:
            choices.setdefault(readers[tag](text), place)
        except ValueError as error:
            raise CommandError(f"{place}: {unreadable_tag(tag, error)}") from None
    if len(choices) > 1:
        first, second, *_others = choices.values()
        text = N_("{place} and {other} give different rules for the standings. Correct one, or choose with {option}.")
        raise CommandError(_(text, place=first, other=second, option=option))
    return next(iter(choices), None)


def _round_order(game: EventGame) -> tuple[int, ...]:
    return (1, -game.knockout.depth, game.knockout.replay) if game.knockout else (0, game.result.round)


def require_places(games: Iterable[EventGame], points: PointSystem | None, notify: Notify) -> None:
    """Reports each game whose points depend on places that it does not give, and then raises CommandError."""
    if points and (incomplete := [game for game in games if points.lacks_places(game.result)]):
        text = N_("This result shows only who won. Write the names under FinishingOrder, from first to last.")
        for game in incomplete:
            notify(Notice("error", Message(text), game.place))
        raise CommandError(_("Points go by finishing place, so every game needs its finishing order or its scores."))
