"""The report of `stats` on one set of rules."""

import math
from collections import Counter
from typing import Any

from kifu.cli.render.reports import measures
from kifu.cli.render.reports.sections import Section, Table, estimate_json, percent, shares_json
from kifu.cli.render.text import captions
from kifu.cli.render.text.board import column_letters, rows_from_top
from kifu.cli.render.text.captions import seat_labels
from kifu.core.abilities import Auctions
from kifu.core.actions import Square
from kifu.core.events.estimates import Estimate
from kifu.core.events.statistics import Statistics
from kifu.core.game import Json
from kifu.core.messages import _, ngettext, sentences


def as_json(stats: Statistics) -> dict[str, Json]:
    row = shares_json(stats.shares) | measures.as_json(stats)
    row |= {"distinct": stats.shares.sample_size.distinct, "confounded": stats.shares.is_confounded()}
    if isinstance(stats.game, Auctions):
        row["prices"] = {card: estimate_json(price) for card, price in _prices(stats).items()}
    return row | {
        "squares": [
            {str(square): arrivals[square] for square in sorted(arrivals, key=str)} for arrivals in stats.squares
        ]
    }


def as_section(stats: Statistics) -> Section:
    game, shares, labels = stats.game, stats.shares, seat_labels(stats.game)
    rows = [
        [_("{seat}'s share", seat=label), percent(share)]
        for label, share in zip(labels, shares.by_seat(), strict=False)
    ]
    rows.append([_("Draws and shared wins"), f"{shares.draws:,}"])
    if shares.margins:
        rows.append([_("{seat}'s margin", seat=labels[0]), measures.bounded_amount(shares.margin())])
    if komi := shares.fair_komi():
        rows.append([_("Fair komi"), measures.bounded_amount(komi)])
    cells = measures.as_cells(stats)
    rows += [[_(measures.LABELS[key]), cell] for key, cell in cells.items()]
    if len(stats.lengths) > 1:
        rows.append(
            [_("Fewest and most turns"), _("{fewest} and {most}", fewest=min(stats.lengths), most=max(stats.lengths))]
        )
    tables: list[Table] = [([_("Measure"), _("Value (95% interval)")], rows)]
    if isinstance(game, Auctions) and stats.lengths:
        prices = _prices(stats).items()
        sold = [
            [card, f"{stats.measures['price', card].count:.0f}", measures.bounded_amount(price)]
            for card, price in prices
        ]
        tables.append(([_("Card"), _("Sales"), _("Price paid")], sold))
    notes = list(measures.left_out_notes(shares.forfeits, shares.unfinished))
    if "lead_changes" in cells:
        notes.append(_(measures.LEAD_NOTE))
    maps = _heat_maps(stats)

    def make_plots() -> list[Any]:
        from kifu.cli.render.reports import plots

        wins = list(zip(labels, shares.by_seat(), strict=False))
        figures = [plots.intervals(_("Share of the wins, %"), wins, 1 / game.seats, 100)]
        if shares.margins:
            figures.append(plots.histogram(_("{seat}'s margin", seat=labels[0]), shares.margins))
        if len(stats.lengths) > 1:
            figures.append(plots.histogram(_("Turns"), stats.lengths))
        if paid := [(card, price) for card, price in _prices(stats).items() if price and math.isfinite(price.high)]:
            figures.append(plots.intervals(_("Price paid, in chips"), paid, 0))
        return figures + [plots.heat_map(title, *grid) for title, grid in maps.items()]

    grids = [
        ([title, *columns], [[name, *map(round, row)] for name, row in grid.items()])
        for title, (columns, grid) in maps.items()
    ]
    rules = captions.format_rules(game)
    if len(game.seat_counts) > 1:
        rules = ngettext("{rules}, {count} seat", "{rules}, {count} seats", game.seats, rules=rules)
    title = ngettext("{rules}: {count:,} game", "{rules}: {count:,} games", shares.games, rules=rules)
    verdict = str(sentences(measures.seat_verdict(shares), measures.repetition_note(shares)))
    return Section(title, tables, notes, make_plots, grids, answers=[("", verdict)])


def _prices(stats: Statistics) -> dict[str, Estimate | None]:
    cards = stats.game.cards if isinstance(stats.game, Auctions) else ()
    return {card: stats.average(("price", card)) for card in cards}


def _heat_maps(stats: Statistics) -> dict[str, tuple[str, dict[str, list[float]]]]:
    """Returns the moves to each square per 100 games: for each side, or for all seats if they have no names."""
    game, games = stats.game, stats.lengths.total()
    board = game.board(game.start())
    if not (board.columns and board.rows and any(stats.squares)):
        return {}
    counts = dict(zip(seat_labels(game) if game.sides else (), stats.squares, strict=False)) or {
        "": sum(stats.squares, Counter[Square]())
    }
    maps = {}
    for side, arrivals in counts.items():
        rows = {
            str(row + 1): [100 * arrivals[Square(column, row)] / games for column in range(board.columns)]
            for row in rows_from_top(board)
        }
        maps[_("{side} in 100 games", side=side) if side else _("Arrivals in 100 games")] = (
            column_letters(board.columns),
            rows,
        )
    return maps
