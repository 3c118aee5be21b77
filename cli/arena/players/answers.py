"""What a bot says of its decision. A figure that makes no sense is left out, and costs no game."""

import json
import re
from collections.abc import Sequence
from typing import Any

from kifu.notation.write.annotations import Evaluation

_WIDEST_MARGIN = 9999
_DEEPEST = 9999


def json_object(line: str) -> dict[str, Any]:
    """Empty if the line holds none."""
    try:
        found = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def read_json_answer(line: str, seats: int) -> tuple[str, Evaluation]:
    """An action, or an object that has one."""
    answer = json_object(line) if line.startswith("{") else {}
    if not isinstance(answer.get("action"), str):
        return line.strip('"'), Evaluation()
    depth, margin, shares = answer.get("depth"), answer.get("margin"), answer.get("shares")
    are_shares = isinstance(shares, list) and len(shares) == seats and all(_is_within(each, 0, 1) for each in shares)
    return answer["action"], Evaluation(
        depth if type(depth) is int and _is_within(depth, 0, _DEEPEST) else None,
        margin if _is_within(margin, -_WIDEST_MARGIN, _WIDEST_MARGIN) else None,
        shares if are_shares else None,
    )


def read_ugi_infos(lines: Sequence[str], seat: int) -> Evaluation:
    """From the last line that scores the best action."""
    for line in reversed(lines):
        info = " ".join(line.split()).partition(" string ")[0]
        score = re.match(r"info .*?\bscore (cp|mate) ([-+]?[0-9]{1,6})\b", info)
        if not score or re.search(r" multipv (?!1\b)", info):
            continue
        found = re.search(r" depth ([0-9]{1,4})\b", info)
        depth = int(found[1]) if found else None
        if score[1] == "cp":
            lead = int(score[2]) / 100
            return Evaluation(depth, -lead if seat else lead)
        winner = seat if int(score[2]) > 0 else 1 - seat
        return Evaluation(depth, None, (0, 1) if winner else (1, 0))
    return Evaluation()


def _is_within(value: Any, low: float, high: float) -> bool:
    return type(value) in (int, float) and low <= value <= high
