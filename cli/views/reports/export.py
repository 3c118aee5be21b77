"""The rows of a report for programs: as JSON, or flattened into CSV."""

import math
from collections.abc import Iterator, Mapping, Sequence

from kifu.cli.console import terminal
from kifu.cli.console.csv_rows import CsvOutput
from kifu.cli.views.reports import measures
from kifu.core.game import Json
from kifu.notation.write.json_lines import dump

_ENDS = {"mean": "", "low": "_low", "high": "_high"}
_BY_SEAT = "shares", "low", "high"


def _with_ends(*names: str) -> list[str]:
    return [name + end for name in names for end in _ENDS.values()]


_SHARED_COLUMNS = (
    *("game", "options", "seats", "games", "draws", "forfeits", "unfinished"),
    *_with_ends("share_1", "margin", "fair_komi", *measures.KEYS),
)
STATS_COLUMNS = (*_SHARED_COLUMNS, "distinct", "confounded")
BALANCE_COLUMNS = (*_SHARED_COLUMNS[:3], "player", *_with_ends("difference"), "distinct", *_SHARED_COLUMNS[3:])


def show_rows(rows: Sequence[Mapping[str, Json]], as_csv: CsvOutput | None, columns: Sequence[str]) -> None:
    """In CSV, `columns` keep their places whatever the game; those of further seats and of cards follow."""
    rows = [_without_infinities(row) for row in rows]
    if not as_csv:
        terminal.show("".join(dump(row) + "\n" for row in rows))
        return
    flat = [dict(_cells(row)) for row in rows]
    heads = dict.fromkeys([*columns, *(name for row in flat for name in row)])
    as_csv.show(heads)
    for row in flat:
        as_csv.show(map(row.get, heads))


def _without_infinities(row: Mapping[str, Json]) -> dict[str, Json]:
    """An end of an interval that the games are too few to bound becomes null."""
    cleaned = dict(row)
    for key, value in row.items():
        if isinstance(value, Mapping):
            cleaned[key] = _without_infinities(value)
        elif isinstance(value, float) and math.isinf(value):
            cleaned[key] = None
    return cleaned


def _cells(row: Mapping[str, Json]) -> Iterator[tuple[str, object]]:
    shares = [row[key] for key in _BY_SEAT]
    for seat, ends in enumerate(zip(*(each for each in shares if isinstance(each, list)), strict=True), 1):
        yield from zip(_with_ends(f"share_{seat}"), ends, strict=True)
    for key, value in row.items():
        if key == "options" and isinstance(value, Mapping):
            yield key, ", ".join(f"{name}={setting}" for name, setting in value.items())
        elif key not in (*_BY_SEAT, "squares"):
            yield from _flattened(key, value)


def _flattened(name: str, value: Json) -> Iterator[tuple[str, object]]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _flattened(name + _ENDS.get(key, f"_{key}"), inner)
    elif value is not None:
        yield name, value
