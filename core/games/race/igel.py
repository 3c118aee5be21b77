"""Igel Ärgern, by Doris Matthäus and Frank Nestel."""

from typing import ClassVar

from kifu.core.game import Outcome
from kifu.core.games.race.course import COLUMNS, PITS
from kifu.core.games.race.machine import RaceGame
from kifu.core.games.race.powers import canonical_powers, powers_in
from kifu.core.games.race.state import TO_FINISH, Phase, Race
from kifu.core.options import Option, number
from kifu.core.wording import listed


class Igel(RaceGame):
    name: ClassVar[str] = "Igel"
    aliases: ClassVar[tuple[str, ...]] = ("Igel Ärgern", "Igel Aergern", "Hedgehogs in a Hurry")
    schema: ClassVar[tuple[Option, ...]] = (
        number("Lanes", 6, 3, 6),
        COLUMNS,
        PITS,
        Option("Rules", "none", canonical_powers),
    )

    def start(self) -> Race:
        powers = frozenset(powers_in(self.settings["Rules"]))
        return Race(self.empty_course(), (powers,) * self.seats, (0,) * self.seats, (0,) * self.seats)

    def after_goal(self, state: Race) -> Race | None:
        home = self.course.at_goal(state.stacks, self.seats)
        winners = tuple(seat for seat, count in enumerate(home) if count >= TO_FINISH)
        return state.but(phase=Phase.OVER, winners=winners) if winners else None

    def outcome(self, state: Race) -> Outcome | None:
        if not state.winners:
            return None
        return Outcome(
            state.winners, f"{listed(f'seat {seat + 1}' for seat in state.winners)} got three hedgehogs home"
        )
