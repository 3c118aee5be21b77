"""What a drawing points out."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple


class Marks(NamedTuple):
    focus: Sequence[str]  # the squares of the action in question, in its order
    offers: set[str]  # where legal actions lead
    items: Sequence[Mapping[str, Any]]  # each seat's itemised score, if territory is to be shown
