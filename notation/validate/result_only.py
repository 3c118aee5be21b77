"""A fast path for the records of a large event, which have tags and a result but no moves.

Most of them differ only in their players, round and board. The first record of each kind goes through
`validate_record`. If that finds nothing to report, later ones get the same verdict with their own tags.
"""

from collections.abc import Hashable

from kifu.notation.parse.plain import parse_plain
from kifu.notation.pipeline import SplitText, parse_record
from kifu.notation.player_names import name_key
from kifu.notation.record import Record
from kifu.notation.split.text import RecordText, RowText
from kifu.notation.syntax.results import names_a_player
from kifu.notation.syntax.tags import SEAT_TAGS, SHEET_TAGS
from kifu.notation.validate.game import ValidatedGame, validate_record
from kifu.notation.validate.header import DefaultRules, Header, player_tags

_PLAYER_TAGS = frozenset(SEAT_TAGS)
# The values of these tags do not affect the verdict, as long as the players are different people.
_VARYING_TAGS = _PLAYER_TAGS.union(SHEET_TAGS)
_MAX_CACHED_VERDICTS = 10_000


class ResultOnlyValidator:
    def __init__(self, defaults: DefaultRules) -> None:
        self._defaults = defaults
        self._verdicts: dict[Hashable, ValidatedGame | None] = {}

    def validate(self, text: SplitText) -> ValidatedGame | None:
        """Returns what `validate_record` would, which has no findings. None means that the ordinary path is needed."""
        record = _parse(text)
        if record is None:
            return None
        names = [tag.value.strip() for tag in record.tags if tag.name in _PLAYER_TAGS]
        if "?" in names or not all(map(names_a_player, names)) or len(set(map(name_key, names))) < len(names):
            return None
        tags = tuple([tag.name if tag.name in _VARYING_TAGS else (tag.name, tag.value) for tag in record.tags])
        key = tags, record.closing and record.closing.text, record.is_row
        if key not in self._verdicts and len(self._verdicts) < _MAX_CACHED_VERDICTS:
            self._verdicts[key] = self._reusable_verdict(record)
        if not (verdict := self._verdicts.get(key)):
            return None
        game, own_tags = verdict.header.game, {tag.name: tag for tag in record.tags}
        assert game is not None
        players = tuple([own_tags[name].value.strip() for name in player_tags(game, game.seats)])
        cached = verdict.header  # `_replace` would take several times as long as the constructors
        header = Header(
            own_tags, cached.game_class, game, cached.start, players, None, cached.claim, cached.claimed_scores, (), ()
        )
        return ValidatedGame(record, header, *verdict[2:])

    def _reusable_verdict(self, record: Record) -> ValidatedGame | None:
        verdict = validate_record(record, self._defaults)
        header = verdict.header
        if verdict.findings or header.overridden_defaults or header.bye or not all(header.players):
            return None
        if header.game and not _VARYING_TAGS.isdisjoint(header.game.settings):  # a plug-in's option, such as Board
            return None
        # The validator rewrites a tag that has another name, and a result such as the winner's name.
        return verdict if list(header.tags.items()) == [(tag.name, tag) for tag in record.tags] else None


def _parse(text: SplitText) -> Record | None:
    """Returns the record if it is a row, or is plain and has no moves."""
    if isinstance(text, RowText):
        return None if text.findings else parse_record(text)
    if not isinstance(text, RecordText) or text.asides or text.findings or text.too_large:
        return None
    record = parse_plain(text.source, text.body, text.end)
    return record if record and not (record.main.moves or record.main.marks) else None
