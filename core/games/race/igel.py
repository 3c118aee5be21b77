"""Igel Ärgern, by Doris Matthäus and Frank Nestel."""

from typing import ClassVar

from kifu.core.game import Outcome
from kifu.core.games.race.base import RaceGame
from kifu.core.games.race.course import COLUMNS, HEDGEHOGS_HOME, PITS, Phase, Race
from kifu.core.games.race.powers import canonical_powers, powers_in
from kifu.core.games.race.refusals import hedgehogs_in_words
from kifu.core.messages import listed
from kifu.core.options import Option, number


class Igel(RaceGame):
    name: ClassVar[str] = "Igel"
    aliases: ClassVar[tuple[str, ...]] = ("Igel Ärgern", "Igel Aergern", "Hedgehogs in a Hurry")
    schema: ClassVar[tuple[Option, ...]] = (
        number("Lanes", 6, 3, 6),
        COLUMNS,
        PITS,
        Option("Rules", "none", canonical_powers),
        HEDGEHOGS_HOME,
    )

    def start(self) -> Race:
        powers = frozenset(powers_in(self.settings["Rules"]))
        return Race(self.empty_course(), (powers,) * self.seats, (0,) * self.seats, (0,) * self.seats)

    def after_goal(self, state: Race) -> Race | None:
        winners = self._finished(state)
        return state.but(phase=Phase.OVER, winners=winners) if winners else None

    def outcome(self, state: Race) -> Outcome | None:
        if not state.winners:
            return None
        seats = listed(f"seat {seat + 1}" for seat in state.winners)
        return Outcome(state.winners, f"{seats} got {hedgehogs_in_words(self.to_finish)} home")
