"""What a tournament makes of its games as they come in."""

import sys
from collections.abc import Sequence

from kifu.cli import terminal
from kifu.cli.matches.games import GameReport
from kifu.cli.matches.repeats import SeenGames
from kifu.cli.render.text import standings as ranking
from kifu.cli.render.text.style import Styler, format_number
from kifu.core.events.ratings import BOUND, Sprt
from kifu.core.events.results import Rotations
from kifu.core.events.standings import Standings
from kifu.core.messages import counted, printable

# After so many repeated pairs in a row, the bots are taken to have no new game left to play.
_REPEATED_PAIRS_TO_GIVE_UP = 200


class Scoreboard:
    def __init__(self, names: Sequence[str], sprt: tuple[float, float] | None, *, streams: bool) -> None:
        self.first, self.streams = names[0], streams
        self.standings, self.repeats = Standings(), SeenGames()
        self.sprt = Sprt(*sprt) if sprt else None
        self.games = self.forfeits = self._repeated_pairs = 0
        self._pairs: Rotations[tuple[float | None, bool]] = Rotations()  # points, and whether it is a repeat
        self._told: set[tuple[str | None, str | None]] = set()

    def take(self, report: GameReport) -> None:
        result = report.result
        if self.streams and report.text:
            terminal.write_data(report.text)
        self.games += 1
        is_repeat = bool(result.winners) and self.repeats.add_game(result, report.identity)
        self.standings.add(result, is_repeat=is_repeat)
        if result.forfeit is not None:
            self.forfeits += 1
            if report.remark and (kind := (result.players[result.forfeit], result.termination)) not in self._told:
                self._told.add(kind)
                terminal.report(report.remark)
        if self.sprt and self.first in result.players:
            points = result.share(result.players.index(self.first)) if result.winners else None
            pair = self._pairs.add(result, (points, is_repeat))
            if any(repeated for _, repeated in pair):
                self._repeated_pairs += 1
            elif pair and all(share is not None for share, _ in pair):
                self._repeated_pairs = 0
                self.sprt.add(sum(share or 0 for share, _ in pair))

    def is_settled(self) -> bool:
        if self.sprt is None:
            return False
        return self.sprt.accepted is not None or self._repeated_pairs >= _REPEATED_PAIRS_TO_GIVE_UP

    def status(self) -> str:
        leaders = sorted(self.standings.entrants.values(), key=lambda entrant: -entrant.points)[:3]
        return printable(", ".join(f"{entrant.name[:20]} {format_number(entrant.points)}" for entrant in leaders))

    def summary(self) -> str:
        standings, paint = self.standings, Styler(sys.stderr)
        text = ranking.as_table(standings.ranked(), paint, by_rating=standings.by_rating, tie_breaks=False)
        if repeats := self.repeats.count:
            text += (
                f"note: {repeats:,} of {counted(self.games, 'game')} repeated an earlier one. Only distinct games "
                "count as evidence; to get more of them, use --random-plies or --openings.\n"
            )
        if sprt := self.sprt:
            verdict = "undecided" if sprt.accepted is None else f"accepts ELO{sprt.accepted}"
            text += f"SPRT {sprt.elos[0]:g},{sprt.elos[1]:g} for {printable(self.first)}: {verdict} after "
            text += f"{counted(sum(sprt.pairs), 'pair')} {sprt.pairs}; LLR {sprt.ratio:.2f}, bounds ±{BOUND:.2f}\n"
        return text
