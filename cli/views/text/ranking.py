"""Standings as people and scripts read them."""

from collections.abc import Sequence

from kifu.cli.console.tables import figure, table
from kifu.cli.console.terminal import Paint
from kifu.core.game import Json
from kifu.core.stats.standings import Entrant
from kifu.notation.syntax.results import plain_number


def as_rows(ranked: Sequence[Entrant]) -> list[dict[str, Json]]:
    groups = list(dict.fromkeys(entrant.rating.group for entrant in ranked if entrant.rating))
    return [_row(rank, entrant, groups) for rank, entrant in enumerate(ranked, 1)]


def _row(rank: int, entrant: Entrant, groups: Sequence[int]) -> dict[str, Json]:
    rating = entrant.rating
    return {
        "rank": rank,
        "player": entrant.name,
        "games": entrant.games,
        "points": plain_number(round(entrant.points, 6)),
        **{key: getattr(entrant, key) for key in ("wins", "draws", "losses", "unfinished", "byes", "forfeits")},
        "buchholz": plain_number(round(entrant.buchholz, 6)),
        "sonneborn_berger": plain_number(round(entrant.sonneborn_berger, 6)),
        "rating": rating and round(rating.value, 1) + 0,
        "low": rating and round(rating.low, 1) + 0,
        "high": rating and round(rating.high, 1) + 0,
        "group": rating and groups.index(rating.group) + 1,
    }


def as_table(ranked: Sequence[Entrant], paint: Paint, *, by_rating: bool, tie_breaks: bool = True) -> str:
    rows = as_rows(ranked)
    apart = any(row["group"] == 2 for row in rows)
    heads = {"rank": "#", "player": "Player", "games": "Games", "points": "Points", "wins": "Won"}
    heads |= {"draws": "Shared", "losses": "Lost"}
    heads |= {key: key.capitalize() for key in ("unfinished", "byes", "forfeits") if any(row[key] for row in rows)}
    heads |= {"buchholz": "Buchholz", "sonneborn_berger": "S-B"} if tie_breaks else {}
    heads |= {"group": "Group"} if apart else {}
    cells = [[*(_cell(row[key]) for key in heads), *_rating(one)] for row, one in zip(rows, ranked, strict=True)]
    text = table([*heads.values(), "Rating", "95% interval"], cells, paint, left=[1])
    if by_rating:
        text += "The order is by rating, since some played far more games than others.\n"
        if any(len(entrant.met) < len(ranked) - 1 for entrant in ranked):
            text += "Players who never met are compared only through their common opponents.\n"
    if apart:
        text += "The groups never met, so ratings compare only within a group.\n"
    return text


def crosstable(ranked: Sequence[Entrant], paint: Paint) -> str:
    def cell(entrant: Entrant, other: Entrant) -> str:
        games = entrant.met[other.name]
        return "x" if entrant is other else f"{figure(entrant.scored[other.name])}/{games}" if games else "."

    rows = [[rank, one.name, *(cell(one, other) for other in ranked)] for rank, one in enumerate(ranked, 1)]
    return table(["#", "Player", *(str(rank + 1) for rank in range(len(ranked)))], rows, paint, left=[1])


def _cell(value: Json) -> Json:
    return figure(value) if isinstance(value, float) else value


def _rating(entrant: Entrant) -> list[Json]:
    if not (rating := entrant.rating):
        return [None, None]
    return [f"{round(rating.value):+}", f"{round(rating.low):+} to {round(rating.high):+}"]
