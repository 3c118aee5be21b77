"""The blank sheets of a round, as records or as the rows of a spreadsheet."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kifu.cli.arguments.flags import require_game
from kifu.cli.commands.pair.field import Field
from kifu.core.game import AnyGame
from kifu.core.league.round_robin import Pairing
from kifu.notation.referee.checked import Checked
from kifu.notation.referee.header import Defaults, player_tags
from kifu.notation.syntax.byes import BYE, HALF_POINT_BYE, NO_OPPONENT
from kifu.notation.syntax.tags import ABSENCES, SEATS, SEEDS
from kifu.notation.write.canonical import canonical, record_of
from kifu.notation.write.forms import Joiner, written

_RESULTS = {BYE: "1-0", HALF_POINT_BYE: "1/2-1/2"}


def game_for(game: AnyGame, players: int) -> AnyGame:
    """At a table that may be short of players."""
    return require_game(Defaults(type(game), {**game.options, SEATS: str(max(2, players))}))


class Sheets(NamedTuple):
    game: AnyGame
    event: str
    pairings: Sequence[Pairing]
    field: Field | None  # of a Swiss, whose sheets carry what the next round must know

    def as_text(self, form: str) -> str:
        joiner, texts = Joiner(form), []
        for pairing, remembered in zip(self.pairings, self._remembered(), strict=True):
            game = game_for(self.game, len(pairing.players))
            tags = self._event_tag() | self._table_tags(pairing)
            if pairing.termination:
                tags |= {"Result": _RESULTS.get(pairing.termination, "0-0"), "Termination": pairing.termination}
            else:
                tags["Result"] = "*"
            texts.append(joiner.next(written(canonical(Checked(record_of(game, [], tags | remembered))), form)))
        return "".join(texts)

    def as_rows(self) -> Iterator[list[str]]:
        """With the header. A bye's result is in words, since a spreadsheet would make a date of 1-0."""
        seats = player_tags(self.game, self.game.seats)
        shared = {"Game": self.game.name, **self.game.options, **self._event_tag()}
        remembered = list(self._remembered())
        headings = ["Round", "Board", *seats, "Result", *shared]
        for tags in (SEEDS, ABSENCES):
            if any(tag in each for each in remembered for tag in tags):
                headings += tags[: len(seats)]
        yield headings
        for pairing, own in zip(self.pairings, remembered, strict=True):
            cells = shared | self._table_tags(pairing) | own
            if pairing.termination:
                cells |= {seats[1]: NO_OPPONENT, "Result": pairing.termination}
            yield [cells.get(heading, "") for heading in headings]

    def _event_tag(self) -> dict[str, str]:
        return {"Event": self.event} if self.event else {}

    def _table_tags(self, pairing: Pairing) -> dict[str, str]:
        tags = {"Round": str(pairing.round)}
        if pairing.board:
            tags["Board"] = str(pairing.board)
        return tags | dict(zip(player_tags(self.game, self.game.seats), pairing.players, strict=False))

    def _remembered(self) -> Iterator[dict[str, str]]:
        seeds = {name: seed for seed, name in enumerate(self.field.seeded, 1)} if self.field else {}
        absences = self.field.absences if self.field else {}
        for pairing in self.pairings:
            tags = {}
            for seat, name in enumerate(pairing.players):
                to_come = sorted(number for number in absences.get(name, ()) if number > pairing.round)
                if name in seeds:
                    tags[SEEDS[seat]] = str(seeds[name])
                if to_come:
                    tags[ABSENCES[seat]] = " ".join(map(str, to_come))
            yield tags
