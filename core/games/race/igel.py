"""Igel Ärgern, by Doris Matthäus and Frank Nestel."""

from typing import ClassVar

from kifu.core.game import Outcome
from kifu.core.games.race.base import RaceGame
from kifu.core.games.race.course import COLUMNS, HEDGEHOGS_HOME, PITS, Phase, RaceState
from kifu.core.games.race.powers import canonical_powers, parse_powers
from kifu.core.messages import ListOf, Message, Plural, Seat
from kifu.core.options import Option, number


class Igel(RaceGame):
    """The race in which every seat has the same powers, and the first to finish wins."""

    name: ClassVar[str] = "Igel"
    aliases = ("Igel Ärgern", "Igel Aergern", "Hedgehogs in a Hurry", "イーゲル・エルガーン", "イーゲル")
    schema: ClassVar[tuple[Option, ...]] = (
        number("Lanes", 6, 3, 6),
        COLUMNS,
        PITS,
        Option("Rules", "none", canonical_powers),
        HEDGEHOGS_HOME,
    )

    def start(self) -> RaceState:
        powers = frozenset(parse_powers(self.settings["Rules"]))
        return RaceState(self.empty_stacks(), (powers,) * self.seats, (0,) * self.seats, (0,) * self.seats)

    def after_reaching_goal(self, state: RaceState) -> RaceState | None:
        winners = self.finished_seats(state)
        return state.replace(phase=Phase.OVER, winners=winners) if winners else None

    def outcome(self, state: RaceState) -> Outcome | None:
        if not state.winners:
            return None
        template = Plural("{players} got {count} hedgehog home.", "{players} got {count} hedgehogs home.")
        players = ListOf([Seat(seat) for seat in state.winners])
        return Outcome(state.winners, Message(template, players=players, count=self.to_finish))
