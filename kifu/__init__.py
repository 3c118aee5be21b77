"""Referee and scorekeeper for games that have none. These names are public; every submodule is internal."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kifu.notation.api import (
        Finding,
        Game,
        IllegalAction,
        Line,
        Record,
        Verdict,
        analyse,
        check,
        parse,
        read,
        write,
    )

__all__ = [
    "Finding",
    "Game",
    "IllegalAction",
    "Line",
    "Record",
    "Verdict",
    "analyse",
    "check",
    "parse",
    "read",
    "write",
]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that the command line does not pay for it.
    if name in __all__:
        from kifu.notation import api

        return getattr(api, name)
    raise AttributeError(f"module 'kifu' has no attribute {name!r}")
