"""What the event code has to say about its input. The caller decides how to show it."""

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

from kifu.core.messages import Text


class Notice(NamedTuple):
    severity: Literal["error", "warning", "note"]
    text: Text
    place: str = ""  # "file:line", if the notice is about one record


Notify: TypeAlias = Callable[[Notice], None]
