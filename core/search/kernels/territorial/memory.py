"""Fills a new working memory with a game's rules, the fixed tables and the fitted weights."""

import io
from functools import cache
from importlib import resources
from typing import Any

import numpy as np

from kifu.core.games.chess_set.territorial.game import Territorial
from kifu.core.search.kernels.territorial.bits import signed
from kifu.core.search.kernels.territorial.layout import LAYOUT
from kifu.core.search.kernels.territorial.squares import ACCESS_WEIGHTS, STATE_WEIGHTS, pattern_rows, views

_CACHE_LINE = 64  # bytes


@cache
def _weights(name: str) -> dict[str, Any]:
    """Arrays, by the fields that they are for."""
    packed = resources.files("kifu.core.search.kernels").joinpath("weights", f"{name}.npz").read_bytes()
    return dict(np.load(io.BytesIO(packed)))


def blank_work(game: Territorial) -> Any:
    """Without weights it judges by the bare score. It starts on a cache line, so that each of its rows does."""
    memory = np.zeros(LAYOUT.itemsize + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    work = memory[start : start + LAYOUT.itemsize].view(LAYOUT).view(np.recarray)[0]
    work.diagonals, work.through_empty = game.diagonals, game.through_empty
    work.queen_before, work.king_squares = game.queen_before, signed(game.king_rule.squares)
    work.king_doubles, work.queen_doubles = (-1 if piece in game.doubling else 0 for piece in "KQ")
    work.state_weights, work.access_weights = STATE_WEIGHTS, ACCESS_WEIGHTS
    work.pattern_rows, work.views = pattern_rows(), views()
    return work


def new_work(game: Territorial) -> Any:
    work = blank_work(game)
    for field, values in (_weights("territorial") | _weights("shortlist")).items():
        work[field] = values
    return work
