"""The report of `stats` on one set of rules."""

import math
from collections import Counter
from typing import Any

from kifu.cli.render.reports import measures
from kifu.cli.render.reports import measures as verdicts
from kifu.cli.render.reports.sections import Section, Table, estimate_json, percent, shares_json
from kifu.cli.render.text import captions
from kifu.cli.render.text.board import column_letters, rows_from_top
from kifu.cli.render.text.captions import seat_labels
from kifu.core.abilities import Auctions
from kifu.core.actions import Square
from kifu.core.events.estimates import Estimate
from kifu.core.events.statistics import Statistics
from kifu.core.game import Json
from kifu.core.messages import counted


def as_json(stats: Statistics) -> dict[str, Json]:
    row = shares_json(stats.shares) | measures.as_json(stats)
    row |= {"distinct": stats.shares.sample_size.distinct, "confounded": stats.shares.is_confounded()}
    if isinstance(stats.game, Auctions):
        row["prices"] = {card: estimate_json(price) for card, price in _prices(stats).items()}
    return row | {
        "squares": [{str(square): seen[square] for square in sorted(seen, key=str)} for seen in stats.squares]
    }


def as_section(stats: Statistics) -> Section:
    game, shares, labels = stats.game, stats.shares, seat_labels(stats.game, [])
    rows = [[f"{label}'s share", percent(share)] for label, share in zip(labels, shares.by_seat(), strict=False)]
    rows.append(["Draws and shared wins", f"{shares.draws:,}"])
    if shares.margins:
        rows.append([f"{labels[0]}'s margin", measures.bounded_amount(shares.margin())])
    if komi := shares.fair_komi():
        rows.append(["Fair komi", measures.bounded_amount(komi)])
    cells = measures.as_cells(stats)
    rows += [[measures.words_for(key), cell] for key, cell in cells.items()]
    if len(stats.lengths) > 1:
        rows.append(["Fewest and most turns", f"{min(stats.lengths)} and {max(stats.lengths)}"])
    tables: list[Table] = [(["Measure", "Value (95% interval)"], rows)]
    if isinstance(game, Auctions) and stats.lengths:
        prices = _prices(stats).items()
        sold = [
            [card, f"{stats.measures['price', card].count:.0f}", measures.bounded_amount(price)]
            for card, price in prices
        ]
        tables.append((["Card", "Sales", "Price paid"], sold))
    left_out = {"forfeit": shares.forfeits, "unfinished game": shares.unfinished}
    notes = [f"{counted(count, what)} left out." for what, count in left_out.items() if count]
    if "lead_changes" in cells:
        notes.append(measures.LEAD)
    maps = _heat_maps(stats)

    def plotted() -> list[Any]:
        from kifu.cli.render.reports import plots

        wins = list(zip(labels, shares.by_seat(), strict=False))
        made = [plots.intervals("Share of the wins, %", wins, 1 / game.seats, 100)]
        if shares.margins:
            made.append(plots.histogram(f"{labels[0]}'s margin", shares.margins))
        if len(stats.lengths) > 1:
            made.append(plots.histogram("Turns", stats.lengths))
        if paid := [(card, price) for card, price in _prices(stats).items() if price and math.isfinite(price.high)]:
            made.append(plots.intervals("Price paid, in chips", paid, 0))
        return made + [plots.heat_map(title, *grid) for title, grid in maps.items()]

    grids = [
        ([title, *columns], [[name, *map(round, row)] for name, row in grid.items()])
        for title, (columns, grid) in maps.items()
    ]
    seats = f", {game.seats} seats" if len(game.seat_counts) > 1 else ""
    title = f"{captions.rules(game)}{seats}: {counted(shares.games, 'game')}"
    return Section(
        title,
        tables,
        notes,
        plotted,
        grids,
        answers=[("", " ".join([verdicts.favour(shares), *verdicts.repetition(shares)]))],
    )


def _prices(stats: Statistics) -> dict[str, Estimate | None]:
    cards = stats.game.cards if isinstance(stats.game, Auctions) else ()
    return {card: stats.average(("price", card)) for card in cards}


def _heat_maps(stats: Statistics) -> dict[str, tuple[str, dict[str, list[float]]]]:
    """How often a square is moved to, in a hundred games: for each side, or for nameless seats together."""
    game, games = stats.game, stats.lengths.total()
    board = game.board(game.start())
    if not (board.columns and board.rows and any(stats.squares)):
        return {}
    counts = dict(zip(game.sides, stats.squares, strict=False)) or {"Arrivals": sum(stats.squares, Counter[Square]())}
    maps = {}
    for who, seen in counts.items():
        rows = {
            str(row + 1): [100 * seen[Square(column, row)] / games for column in range(board.columns)]
            for row in rows_from_top(board)
        }
        maps[f"{who} in 100 games"] = column_letters(board.columns), rows
    return maps
