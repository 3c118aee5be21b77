"""The report of `stats` on one set of rules."""

from collections import Counter
from typing import Any

from kifu.cli.views.reports.sections import Section, Table, amount, estimate_json, percent, shares_json
from kifu.cli.views.text import captions
from kifu.cli.views.text.captions import seat_labels
from kifu.core.abilities import Auctions
from kifu.core.game import Json
from kifu.core.stats.estimates import Estimate
from kifu.core.stats.statistics import Statistics
from kifu.core.wording import counted

_TRADE_SHARES = {
    "auction_turns": "Turns that are auctions",
    "resold": "Sales that are resales",
    "first_finisher_loses": "The first to finish loses",
}
_TRADE_MEANS = {"sales": "Sales a game", "resales": "Resales a game"}


def as_json(stats: Statistics) -> dict[str, Json]:
    measures = stats.measures
    row = shares_json(stats.shares) | {"length": estimate_json(measures["length"].mean())}
    if isinstance(stats.game, Auctions):
        row |= {key: estimate_json(measures[key].share()) for key in _TRADE_SHARES}
        row |= {key: estimate_json(measures[key].mean()) for key in _TRADE_MEANS}
        row["prices"] = {card: estimate_json(price) for card, price in _prices(stats).items()}
    return row | {"squares": [dict(sorted(squares.items())) for squares in stats.squares]}


def as_section(stats: Statistics) -> Section:
    game, shares, measures, labels = stats.game, stats.shares, stats.measures, seat_labels(stats.game, [])
    rows = [[f"{label}'s share", percent(share)] for label, share in zip(labels, shares.by_seat(), strict=False)]
    rows.append(["Draws and shared wins", f"{shares.draws:,}"])
    rows += [[f"{labels[0]}'s margin", amount(shares.margin())]] if shares.margins else []
    rows += [["Fair komi", amount(komi)]] if (komi := shares.fair_komi()) else []
    if len(stats.lengths) == 1:
        rows.append(["Turns", str(min(stats.lengths))])
    elif stats.lengths:
        rows.append(
            [
                "Turns",
                f"{amount(measures['length'].mean())}; {min(stats.lengths)} at least, {max(stats.lengths)} at most",
            ]
        )
    tables: list[Table] = [(["Measure", "Value (95% interval)"], rows)]
    if isinstance(game, Auctions) and stats.lengths:
        rows += [[words, percent(measures[key].share())] for key, words in _TRADE_SHARES.items()]
        rows += [[words, amount(measures[key].mean())] for key, words in _TRADE_MEANS.items()]
        sold = [[card, f"{measures['price', card].count:.0f}", amount(price)] for card, price in _prices(stats).items()]
        tables.append((["Card", "Sales", "Price paid"], sold))
    left_out = {"forfeit": shares.forfeits, "unfinished game": shares.unfinished}
    notes = [f"{counted(count, what)} left out." for what, count in left_out.items() if count]
    maps = _maps(stats) if stats.lengths else {}

    def plotted() -> list[Any]:
        from kifu.cli.views.reports import plots

        made = [
            plots.intervals(
                "Share of the wins, %", list(zip(labels, shares.by_seat(), strict=False)), 1 / game.seats, 100
            )
        ]
        made += [plots.histogram(f"{labels[0]}'s margin", shares.margins)] if shares.margins else []
        made += [plots.histogram("Turns", stats.lengths)] if len(stats.lengths) > 1 else []
        if paid := [(card, price) for card, price in _prices(stats).items() if price]:
            made.append(plots.intervals("Price paid, in chips", paid, 0))
        return made + [plots.heat_map(title, *grid) for title, grid in maps.items()]

    grids = [
        ([title, *columns], [[name, *map(round, row)] for name, row in grid.items()])
        for title, (columns, grid) in maps.items()
    ]
    seats = f", {game.seats} seats" * (len(game.seat_counts) > 1)
    return Section(f"{captions.rules(game)}{seats}: {counted(shares.games, 'game')}", tables, notes, plotted, grids)


def _prices(stats: Statistics) -> dict[str, Estimate | None]:
    cards = stats.game.cards if isinstance(stats.game, Auctions) else ()
    return {card: stats.measures["price", card].mean() for card in cards}


def _maps(stats: Statistics) -> dict[str, tuple[str, dict[str, list[float]]]]:
    """How often a square is moved to, in a hundred games: for each side, or in a race for all seats together."""
    game, games = stats.game, stats.lengths.total()
    view: Any = game.view(game.start())
    columns, rows = (
        "abcdefghijkl"[: view.get("columns", 8)],
        "123456"[: view["lanes"]] if "lanes" in view else "87654321",
    )
    counts = dict(zip(game.sides, stats.squares, strict=False)) or {"Arrivals": sum(stats.squares, Counter[str]())}
    return {
        f"{who} in 100 games": (
            columns,
            {row: [100 * seen[column + row] / games for column in columns] for row in rows},
        )
        for who, seen in counts.items()
    }
