"""Clears records by precedent.

The kernel plays a record's actions. All else must be as in an earlier record that the ordinary path has judged and
found nothing in: the same tags, the same values in those that it judges, the same result and the same side ahead.
"""

from functools import lru_cache
from re import Match

from kifu.core.search.kernels.territorial.playthrough import Playthrough, Vocabulary
from kifu.notation.read.parsing import parse_text
from kifu.notation.read.splitting import split_records
from kifu.notation.referee.checked import Checked
from kifu.notation.referee.express.shapes import RECORD, Form, form_and_values
from kifu.notation.referee.express.words import meaning_of
from kifu.notation.referee.header import Defaults
from kifu.notation.referee.people import name_key
from kifu.notation.syntax.results import read_scores

Scores = tuple[float, float]
Clearance = tuple[Match[str], Checked, Scores]  # a record, its precedent and its own scores

_LONGEST_STRETCH = 1 << 17  # characters, which is far within the limits of one record
_MOST_PRECEDENTS = 1000


class Lane:
    def __init__(self, defaults: Defaults) -> None:
        self._defaults = defaults
        self._vocabulary = Vocabulary(meaning_of)
        self._playthrough = lru_cache(maxsize=256)(self._new_playthrough)
        self._precedents: dict[object, Checked | None] = {}

    def clear(self, text: str, at: int) -> tuple[list[Clearance], int]:
        """The records from `at` on, up to the first that is in doubt, and where they end."""
        cleared, limit = [], at + _LONGEST_STRETCH
        while found := RECORD.match(text, at, limit):
            clearance = self._clear(found)
            if not clearance:
                break
            cleared.append(clearance)
            at = found.end()
        return cleared, at

    def _clear(self, found: Match[str]) -> Clearance | None:
        tags, actions, result = found.groups()
        form, values = form_and_values(tags)
        if not form:
            return None
        playthrough = self._playthrough(form, form.judged(values))
        scores = playthrough.scores(actions.encode()) if playthrough else None
        if not scores or (form.score is not None and _scores_in(values[form.score]) != scores):
            return None
        white, black = players = form.players(values)
        alike = players if name_key(white) == name_key(black) else None
        # A playthrough is made for one form with one set of judged values, and so stands for them.
        case = playthrough, result, alike, scores[0] > scores[1], scores[0] < scores[1]
        try:
            precedent = self._precedents[case]
        except KeyError:
            if len(self._precedents) >= _MOST_PRECEDENTS:
                self._precedents.clear()
            precedent = self._precedents[case] = self._judge(found[0], scores)
        return (found, precedent, scores) if precedent else None

    def _new_playthrough(self, form: Form, judged: tuple[str, ...]) -> Playthrough | None:
        game = form.game(judged, self._defaults)
        return Playthrough(game, self._vocabulary) if game else None

    def _judge(self, text: str, scores: Scores) -> Checked | None:
        record_text, *others = split_records([text])
        checked = Checked(parse_text(record_text), self._defaults)
        is_clean = not (others or checked.findings or checked.header.overridden)
        return checked if is_clean and checked.finished and checked.scores == scores else None


@lru_cache(maxsize=1 << 14)
def _scores_in(value: str) -> tuple[float, ...] | None:
    try:
        return read_scores(value, 2)
    except ValueError:
        return None
