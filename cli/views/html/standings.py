"""The table to post, with the crosstable."""

from collections.abc import Iterator, Mapping, Sequence

from kifu.cli.console.tables import figure
from kifu.cli.views.html.templates import rendered
from kifu.cli.views.text import ranking
from kifu.core.game import seat_name
from kifu.core.stats.results import Result
from kifu.core.stats.standings import Entrant, Standings
from kifu.core.stats.tie_breaks import Rounds

_WIDEST_GRID = 16  # players or rounds; more do not fit across a page
_SHARES = {0.5: "½", 1 / 3: "⅓", 0.25: "¼"}
Crosstable = tuple[list[str], list[list[str]], str]  # headings, each player's cells, and how to read those


def standings_page(
    events: Sequence[str], standings: Standings, ranked: Sequence[Entrant], notes: Sequence[str]
) -> Iterator[str]:
    heads, rows = ranking.columns(ranked)
    ranks = {entrant.name: rank for rank, entrant in enumerate(ranked, 1)}
    last_round = standings.swiss.last_played if standings.swiss else 0
    if standings.swiss and 0 < last_round <= _WIDEST_GRID:
        crosstable = _by_round(standings.swiss, ranks)
    elif len(ranked) <= _WIDEST_GRID:
        crosstable = _grid(ranked)
    else:
        crosstable = _lists(ranked, ranks)
    return rendered(
        "standings.html",
        title=events[0] if len(events) == 1 else "Standings",
        last_round=last_round,
        heads=heads,
        rows=rows,
        crosstable=crosstable,
        notes=[
            *ranking.order_notes(ranked, by_rating=standings.by_rating),
            *(f"{note[0].upper()}{note[1:].removesuffix('.')}." for note in notes),
        ],
    )


def _by_round(rounds: Rounds, ranks: Mapping[str, int]) -> Crosstable:
    numbers = sorted({sheet.round for sheet in rounds})
    cells = [[_round_cell(name, rounds.sheets[name].get(number), ranks) for number in numbers] for name in ranks]
    key = "Each round shows the opponent's place in this table, the player's own seat, and the points. "
    key += "+ and − are a win and a loss without a game."
    return [f"Round {number}" for number in numbers], cells, key


def _round_cell(name: str, sheet: Result | None, ranks: Mapping[str, int]) -> str:
    if sheet is None:
        return ""
    seat = sheet.players.index(name)
    points = _SHARES.get(sheet.share(seat)) or figure(sheet.share(seat))
    if sheet.is_bye:
        return "withdrew" if sheet.withdraws else f"bye {points}"
    others = ",".join(str(ranks.get(other, "?")) for other in sheet.players if other and other != name)
    if seat in sheet.no_shows:
        return f"{others} −"
    if len(sheet.present) == 1:
        return f"{others} +"
    game = sheet.rules.game()
    own_seat = seat_name(game, seat)[0].lower() if game.sides else f"s{seat + 1}"
    return f"{others} {own_seat} {points if sheet.is_decided else '*'}"


def _grid(ranked: Sequence[Entrant]) -> Crosstable:
    cells = [[ranking.against(one, other) for other in ranked] for one in ranked]
    return [str(rank + 1) for rank in range(len(ranked))], cells, "Points and games against each other player."


def _lists(ranked: Sequence[Entrant], ranks: Mapping[str, int]) -> Crosstable:
    cells = []
    for one in ranked:
        met = sorted(ranks[name] for name in one.met)
        cells.append([", ".join(f"{rank}:\u00a0{ranking.against(one, ranked[rank - 1])}" for rank in met)])
    return ["Opponents"], cells, "Each opponent's place in this table, with the points and games against that player."
