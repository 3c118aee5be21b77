"""Keeps the standings and the SPRT of a tournament as its games come in."""

import sys
from collections.abc import Sequence

from kifu.cli import terminal
from kifu.cli.matches.games import GameReport
from kifu.cli.matches.seen_games import SeenGames
from kifu.cli.render.text.standings import Layout, as_table
from kifu.cli.render.text.style import Styler, format_number
from kifu.core.events.results import Result, Rotations
from kifu.core.events.sprt import LLR_BOUND, Sprt
from kifu.core.events.standings import Standings
from kifu.core.messages import Message, Plural, _, printable

# After this many repeated pairs of games in a row, the bots are taken to have no new game left to play.
_MAX_REPEATED_PAIRS = 200


class Scoreboard:
    """Takes games in schedule order. The SPRT tests the first player, and counts only whole pairs of new games."""

    def __init__(self, names: Sequence[str], elo_bounds: tuple[float, float] | None, *, prints_records: bool) -> None:
        self._first_player, self._prints_records = names[0], prints_records
        self.standings = Standings()
        self.sprt = Sprt(*elo_bounds) if elo_bounds else None
        self.games = self.forfeits = self._repeated_pairs = 0
        self._seen_games = SeenGames()
        self._pairs: Rotations[tuple[float | None, bool]] = Rotations()  # the points, and whether it is a repeat
        self._reported_forfeits: set[tuple[str | None, str | None]] = set()  # by player and termination

    def add(self, report: GameReport) -> None:
        result = report.result
        if self._prints_records and report.text:
            terminal.write_data(report.text)
        self.games += 1
        is_repeat = bool(result.winners) and self._seen_games.add_game(result, report.fingerprint)
        self.standings.add(result, is_repeat=is_repeat)
        if result.forfeit is not None:
            self.forfeits += 1
            key = result.players[result.forfeit], result.termination
            if report.remark and key not in self._reported_forfeits:
                self._reported_forfeits.add(key)
                terminal.report(report.remark)
        if self.sprt and self._first_player in result.players:
            self._update_sprt(self.sprt, result, is_repeat)

    def _update_sprt(self, sprt: Sprt, result: Result, is_repeat: bool) -> None:
        points = result.share(result.players.index(self._first_player)) if result.winners else None
        pair = self._pairs.add(result, (points, is_repeat))  # empty until both games are in
        if any(repeated for _points, repeated in pair):
            self._repeated_pairs += 1
        elif pair and all(points is not None for points, _repeated in pair):
            self._repeated_pairs = 0
            sprt.add(sum(points or 0 for points, _repeated in pair))

    def is_settled(self) -> bool:
        """Returns whether the SPRT has reached a verdict, or never will."""
        if self.sprt is None:
            return False
        return self.sprt.accepted is not None or self._repeated_pairs >= _MAX_REPEATED_PAIRS

    def format_leaders(self) -> str:
        leaders = sorted(self.standings.entrants.values(), key=lambda entrant: -entrant.points)[:3]
        return printable(", ".join(f"{entrant.name[:20]} {format_number(entrant.points)}" for entrant in leaders))

    def format_summary(self) -> str:
        standings = self.standings
        text = as_table(standings.ranked(), Styler(sys.stderr), Layout(by_rating=standings.by_rating))
        if self._seen_games.count:
            note = _(
                "{repeats:,} of {games:,} games repeated an earlier one. Only distinct games count as evidence. "
                "To get more of them, use --random-plies or --openings.",
                repeats=self._seen_games.count,
                games=self.games,
            )
            text += _("note: {message}", message=note) + "\n"
        if self.sprt:
            text += self._format_sprt(self.sprt) + "\n"
        return text

    def _format_sprt(self, sprt: Sprt) -> str:
        if sprt.accepted is None:
            verdict = Plural(
                "SPRT {elos} for {player} is undecided after {count:,} pair {pairs} (LLR {llr}, bounds ±{bound}).",
                "SPRT {elos} for {player} is undecided after {count:,} pairs {pairs} (LLR {llr}, bounds ±{bound}).",
            )
        else:
            verdict = Plural(
                "SPRT {elos} for {player} accepts {elo} after {count:,} pair {pairs} (LLR {llr}, bounds ±{bound}).",
                "SPRT {elos} for {player} accepts {elo} after {count:,} pairs {pairs} (LLR {llr}, bounds ±{bound}).",
            )
        return Message(
            verdict,
            elos=f"{sprt.elos[0]:g},{sprt.elos[1]:g}",
            player=printable(self._first_player),
            elo=f"ELO{sprt.accepted}",
            count=sum(sprt.pairs),
            pairs=sprt.pairs,
            llr=f"{sprt.ratio:.2f}",
            bound=f"{LLR_BOUND:.2f}",
        ).render()
