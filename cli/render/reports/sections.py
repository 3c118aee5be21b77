"""Lays out the sections of a report as text or as a page, and formats estimates for them."""

import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from kifu.cli.render.html.templates import render_template
from kifu.cli.render.text.style import Styler, display_width, format_table, wrap_paragraph
from kifu.core.events.estimates import Estimate
from kifu.core.events.statistics import Shares
from kifu.core.game import Json
from kifu.core.messages import _

Table = tuple[Sequence[str], Sequence[Sequence[object]]]
_GAP = 2  # between columns
_PAGE_WIDTH = 100  # characters of a table that fit across A4 or Letter
_WIDEST_KEY = 30  # characters; on a page, a longer name wraps


class Section(NamedTuple):
    title: str
    tables: Sequence[Table]
    notes: Sequence[str]
    plots: Callable[[], Sequence[Any]]  # made only for a page
    maps: Sequence[Table] = ()  # for a terminal, in place of plots
    answers: Sequence[tuple[str, str]] = ()  # what each is about, if that needs saying, and its sentences
    keys: int = 1  # the number of columns that name the rows of a table


def as_text(sections: Sequence[Section]) -> str:
    style, width, texts = Styler(sys.stdout), shutil.get_terminal_size().columns, []
    for section in sections:
        answers = "".join(
            wrap_paragraph(subject) + wrap_paragraph(sentences, "  " if subject else "")
            for subject, sentences in section.answers
        )
        parts = [part for whole in section.tables for part in _fit_table(whole, section.keys, width)]
        blocks = [answers, *(format_table(heads, rows, style, left=range(len(heads))) for heads, rows in parts)]
        blocks += [format_table(heads, rows, style) for heads, rows in section.maps]
        blocks.append("".join(map(wrap_paragraph, section.notes)))
        title = style(wrap_paragraph(section.title).rstrip(), bold=True)
        texts.append(title + "\n" + "\n".join(filter(None, blocks)))
    return "\n".join(texts)


def _fit_table(whole: Table, keys: int, width: int) -> list[Table]:
    """Splits a table that is too wide into parts, and transposes it if that takes fewer lines."""
    upright = list(split_table(whole, keys, width))
    if len(upright) == 1:
        return upright
    heads, rows = whole
    names, *columns = zip(heads, *rows, strict=True)
    transposed = list(split_table((names, columns), 1, width))
    return min(upright, transposed, key=lambda parts: sum(len(rows) + 2 for _heads, rows in parts))


def split_table(whole: Table, keys: int, width: int, widest_key: int = sys.maxsize) -> Iterator[Table]:
    """Yields parts that are at most `width` characters wide. Each repeats the first `keys` columns."""
    heads, rows = whole
    widths = [max(display_width(str(cell)) for cell in column) + _GAP for column in zip(heads, *rows, strict=True)]
    widths[:keys] = [min(each, widest_key) for each in widths[:keys]]
    parts: list[list[int]] = []
    for column in range(keys, len(heads)):
        if not parts or sum(widths[each] for each in (*parts[-1], column)) - _GAP > width:
            parts.append(list(range(keys)))
        parts[-1].append(column)
    for part in parts:
        yield [heads[column] for column in part], [[row[column] for column in part] for row in rows]


def render_report_page(title: str, sections: Sequence[Section]) -> Iterator[str]:
    return render_template("report.html", title=title, sections=[_for_page(section) for section in sections])


def _for_page(section: Section) -> dict[str, Any]:
    tables = [part for whole in section.tables for part in split_table(whole, section.keys, _PAGE_WIDTH, _WIDEST_KEY)]
    return section._asdict() | {"tables": tables, "plots": section.plots()}


def percent(share: Estimate | None) -> str:
    return f"{share.mean:.1%} ({100 * share.low:.1f}–{100 * share.high:.1f})" if share else "-"


def signed_points(difference: Estimate | None) -> str:
    if difference is None:
        return "-"
    mean, low, high = (f"{100 * value:+z.1f}" for value in difference)
    return _("{mean} ({low} to {high})", mean=mean, low=low, high=high)


def amount(estimate: Estimate | None, decimals: int = 1) -> str:
    if estimate is None:
        return "-"
    mean, low, high = (f"{end:.{decimals}f}" for end in estimate)
    return mean if estimate.low == estimate.high else _("{mean} ({low} to {high})", mean=mean, low=low, high=high)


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
