"""`--until`: playing on until the intervals are narrow."""

import re
from collections.abc import Iterator, Sequence

from kifu.cli.views.reports.comparison import Row
from kifu.core.options import with_decimal_point
from kifu.core.stats.stopping import is_precise, widest_reach
from kifu.core.wording import counted, quoted
from kifu.notation.syntax.folding import plain


def read_reach(text: str) -> float:
    found = re.fullmatch(r"±?([0-9]{0,9}\.?[0-9]{1,9}) ?%", with_decimal_point(plain(text)).strip())
    if not (found and 0 < float(found[1]) <= 50):
        raise ValueError(f"{quoted(text)} is not a percentage above 0 and up to 50; write 1% for ±1 point")
    return float(found[1]) / 100


class Precision:
    """Judged only between laps, so that all rows have as many games, and a resumed run stops where it would have."""

    def __init__(self, rows: Sequence[Row], tables: int, wanted: float | None) -> None:
        self.rows, self.tables, self.wanted = rows, tables, wanted
        self._games, self._reach = 0, 1.0

    def count_game(self) -> None:
        self._games += 1
        if self.wanted and self._games % self.tables == 0:
            self._reach = widest_reach(interval for row in self.rows for interval in row.open_intervals())

    def is_reached(self) -> bool:
        laps, begun = divmod(self._games, self.tables)
        return self.wanted is not None and not begun and is_precise(laps, self._reach, self.wanted)

    def status(self) -> str:
        return f"±{100 * self._reach:.1f} points" if self.wanted else ""

    def remarks(self) -> Iterator[str]:
        if not self.wanted:
            return
        reach = widest_reach(interval for row in self.rows for interval in row.intervals())
        if reach > self.wanted or self._reach > self.wanted:
            games, points = counted(self._games // self.tables, "game"), 100 * max(reach, self._reach)
            yield f"--until {100 * self.wanted:g}% was not reached: after {games} a row, it is ±{points:.1f} points."
            if self._reach <= self.wanted:
                yield "More games would not help, because the players keep repeating the same games."
