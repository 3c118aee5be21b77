"""Referee and scorekeeper for games that have none. These names are public; every submodule is internal."""

import os
from typing import TYPE_CHECKING

# In a wheel, cli/, core/ and notation/ are inside this folder. In a checkout they are beside it.
if not os.path.isdir(os.path.join(__path__[0], "core")):
    __path__.append(os.path.dirname(__path__[0]))

if TYPE_CHECKING:
    from kifu.notation.api import (
        Finding,
        Game,
        IllegalAction,
        Line,
        Move,
        Record,
        Verdict,
        analyse,
        check,
        language,
        parse,
        read,
        write,
    )

__all__ = [
    "Finding",
    "Game",
    "IllegalAction",
    "Line",
    "Move",
    "Record",
    "Verdict",
    "analyse",
    "check",
    "language",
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


def __dir__() -> list[str]:
    """Lets `help(kifu)` and Tab completion find the names that are not loaded yet."""
    return __all__
