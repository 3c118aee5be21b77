"""The engine's view of a position as plain values, the same for `analyse --json` and the Python interface."""

from collections.abc import Sequence
from typing import Any

from kifu.core.search.appraisal import Appraisal
from kifu.core.search.searcher import Analysis


def plain_appraisal(appraisal: Appraisal) -> dict[str, Any]:
    rolls = [{"action": str(roll), "odds": odds, "shares": _shares(shares)} for roll, odds, shares in appraisal.rolls]
    return {**_value(appraisal), "lines": [_line(found) for found in appraisal.lines], "rolls": rolls}


def _line(found: Analysis) -> dict[str, Any]:
    return {"action": str(found.line[0]), **_value(found), "line": [str(action) for action in found.line]}


def _value(found: Analysis | Appraisal) -> dict[str, Any]:
    margin = None if found.margin is None else round(found.margin, 2) + 0
    return {"margin": margin, "shares": _shares(found.shares), "exact": found.exact}


def _shares(shares: Sequence[float]) -> list[float]:
    return [round(share, 4) for share in shares]
