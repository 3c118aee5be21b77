"""A report's parts, which go to a terminal or to a page."""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from kifu.cli.console.tables import table
from kifu.cli.console.terminal import Paint
from kifu.cli.views.html.templates import rendered
from kifu.core.game import Json
from kifu.core.stats.estimates import Estimate
from kifu.core.stats.statistics import Shares
from kifu.core.wording import safe

Table = tuple[Sequence[str], Sequence[Sequence[object]]]


class Section(NamedTuple):
    title: str
    tables: Sequence[Table]
    notes: Sequence[str]
    plots: Callable[[], Sequence[Any]]  # made only for a page, since matplotlib is slow to load
    maps: Sequence[Table] = ()  # for a terminal, in place of plots


def as_text(sections: Sequence[Section]) -> str:
    paint, texts = Paint(sys.stdout), []
    for section in sections:
        tables = [table(heads, rows, paint, left=range(len(heads))) for heads, rows in section.tables]
        tables += [table(heads, rows, paint) for heads, rows in section.maps]
        notes = "".join(f"{safe(note)}\n" for note in section.notes)
        texts.append(paint(safe(section.title), bold=True) + "\n" + "\n".join(tables) + notes)
    return "\n".join(texts)


def as_report(title: str, sections: Sequence[Section]) -> Iterator[str]:
    return rendered(
        "report.html", title=title, sections=[each._asdict() | {"plots": each.plots()} for each in sections]
    )


def percent(share: Estimate | None) -> str:
    return f"{share.mean:.1%} ({100 * share.low:.1f}–{100 * share.high:.1f})" if share else "-"


def amount(estimate: Estimate | None) -> str:
    if estimate is None:
        return "-"
    return ("{:.1f}" if estimate.low == estimate.high else "{:.1f} ({:.1f} to {:.1f})").format(*estimate)


def estimate_json(estimate: Estimate | None) -> Json:
    return estimate and {key: round(value, 4) for key, value in estimate._asdict().items()}


def shares_json(shares: Shares) -> dict[str, Json]:
    game, seats, komi = shares.game, shares.by_seat(), shares.fair_komi()
    columns = {key: [round(each[at], 4) for each in seats] or None for at, key in enumerate(("shares", "low", "high"))}
    return {
        "game": game.name,
        "options": game.options,
        "seats": game.seats,
        "games": shares.games,
        **columns,
        "draws": shares.draws,
        "forfeits": shares.forfeits,
        "unfinished": shares.unfinished,
        "margin": estimate_json(shares.margin()),
        **(dict(zip(("fair_komi", "fair_komi_low", "fair_komi_high"), komi, strict=True)) if komi else {}),
    }
