"""Which records the lane tries: one tag a line, bare actions and a result, in a game that its kernel plays."""

import re
from functools import lru_cache
from operator import itemgetter

from kifu.core.games.chess_set.territorial.game import Territorial
from kifu.core.search.registry import has_kernel
from kifu.notation.record import Record, Tag
from kifu.notation.referee.header import Defaults, Header
from kifu.notation.syntax.grammar import expanded
from kifu.notation.syntax.tags import ABSENCES, SEATS, SEEDS, proper_name

# The referee judges these, so the lane relies on its verdict only for the very same values.
_JUDGED = {"Game", SEATS, "Result", "Termination", *(option.name for option in Territorial.schema)}
# The lane looks at these in each record, or they are notes, as is any tag that kifu does not know.
_VARYING = {*Territorial.sides, "Score", "Event", "Site", "Date", "Round", "Board", "Run", "Seed", *SEEDS, *ABSENCES}
_USUAL_RESULTS = ("1-0", "0-1", "1/2-1/2", "*")
_GAME_NAMES = {name.lower() for name in (Territorial.name, *Territorial.aliases)}

# These only narrow down what is tried: whether it is a record, the grammar says of its precedent.
# A value must stand as it is meant, with no escape and no undecodable byte.
_NAME, _VALUE = "[A-Za-z0-9]++", r'[^"\\\r\n\udc00-\udcff]*+'
TAG = re.compile(rf'\[({_NAME}) "({_VALUE})"\]')
# Only the next record's first tag shows that no stray text follows, which would belong to this one.
RECORD = expanded(
    rf'\s{{0,40}}+(?m:^)(?P<tags>(?:\[{_NAME} "{_VALUE}"\]\r?\n){{1,40}}+)'
    r"(?P<actions>[^\[{(;\udc00-\udcff]{0,2000}\s)(?P<result><RESULT>)[ \t]*+\r?\n"
    rf'(?=\s*+\[{_NAME} ")'
)


class Form:
    """Tags without their values. `places` has the index of each proper name among the values."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self.places = {proper_name(name) or name: place for place, name in enumerate(names)}
        # An absent tag has the empty value that comes after the last.
        self.players = itemgetter(*(self.places.get(side, -1) for side in Territorial.sides))
        self._judged_places = [place for name, place in self.places.items() if name in _JUDGED]
        self.judged = itemgetter(*self._judged_places, -1, -1)
        self.score = self.places.get("Score")

    def game(self, judged: tuple[str, ...], defaults: Defaults) -> Territorial | None:
        record = Record()
        record.tags = [Tag(self.names[place], value) for place, value in zip(self._judged_places, judged, strict=False)]
        # Any other name might start a search for plug-ins, ahead of its turn.
        named = [tag.value.lower() for tag in record.tags if proper_name(tag.name) == "Game"]
        if not _GAME_NAMES.issuperset(named) or defaults.game not in (None, Territorial):
            return None
        # A result such as "Mira" or "41-38" depends on the players or the score, which differ from record to record.
        if any(proper_name(tag.name) == "Result" and tag.value not in _USUAL_RESULTS for tag in record.tags):
            return None
        game = Header(record, defaults).game
        return game if isinstance(game, Territorial) and has_kernel(game) else None


def form_and_values(tags: str) -> tuple[Form | None, list[str]]:
    parts = (tags + '"').split('"')
    return _form("".join(parts[::2])), parts[1::2]


@lru_cache(maxsize=256)
def _form(without_values: str) -> Form | None:
    names = re.findall(r"\w+", without_values)
    is_repeated = len({proper_name(name) or name.lower() for name in names}) < len(names)
    return (
        Form(names) if not is_repeated and (_JUDGED | _VARYING | {None}).issuperset(map(proper_name, names)) else None
    )


def suitable_share(text: str, defaults: Defaults) -> float:
    """How much of a text the lane could try, told without the kernel."""
    size = 0
    for found in RECORD.finditer(text):
        form, values = form_and_values(found["tags"])
        if form and form.game(form.judged(values), defaults):
            size += len(found[0])
    return size / len(text)
