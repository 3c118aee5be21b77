"""The bulk validator: a fast path for large files of plain Chess Territorial records.

A regular expression finds records that have one tag a line, bare moves and a result. Compiled code plays the moves.
Everything else is decided by a cached verdict: the first record with each `VerdictKey` goes through `validate_record`,
and later ones are accepted only if that found nothing to report. Any other record takes the ordinary path.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from operator import itemgetter
from re import Match
from typing import Any, NamedTuple

from kifu.core.actions import Action
from kifu.core.engine.compiled.territorial.memory import MAX_PLIES
from kifu.core.engine.compiled.territorial.replay import CompiledReplay, WordMeaning, WordTrie
from kifu.core.engine.variants import has_compiled_rules
from kifu.core.games.chess_set.territorial.game import Territorial
from kifu.core.games.registry import make_game
from kifu.notation.findings import Source
from kifu.notation.parse.text import parse_actions, parse_text
from kifu.notation.player_names import name_key
from kifu.notation.record import Line, Mark, Record, Tag
from kifu.notation.split.text import BulkText, RecordText, split_records
from kifu.notation.syntax.grammar import compile_pattern, is_action
from kifu.notation.syntax.results import read_scores
from kifu.notation.syntax.tags import ABSENCE_TAGS, EVENT_TAGS, SEATS, SEED_TAGS, canonical_tag_name
from kifu.notation.validate.game import ValidatedGame, validate_record
from kifu.notation.validate.header import DefaultRules, read_header
from kifu.notation.validate.moves import Replay, is_in_step

# The verdict depends on these tags, so a cached verdict applies only to records with the same values.
_VERDICT_TAGS = {"Game", SEATS, "Result", "Termination", *(option.name for option in Territorial.schema)}
# These tags are checked in each record or do not affect the verdict. Unknown tags do not affect it either.
_OTHER_TAGS = {
    *Territorial.sides,
    "Score",
    "Event",
    "Site",
    "Date",
    "Round",
    "Board",
    "Run",
    "Seed",
    *SEED_TAGS,
    *ABSENCE_TAGS,
    *EVENT_TAGS,
}
_USUAL_RESULTS = ("1-0", "0-1", "1/2-1/2", "*")
_GAME_NAMES = {name.lower() for name in (Territorial.name, *Territorial.aliases)}

# These patterns only select candidates. The grammar still parses the record that gives the cached verdict.
# A value must have no escape and no undecodable byte, so that it can be used as it is written.
_NAME, _VALUE = "[A-Za-z0-9]++", r'[^"\\\r\n\udc00-\udcff]*+'
TAG = re.compile(rf'\[({_NAME}) "({_VALUE})"\]')
# Only the next record's first tag shows that no stray text follows, which would belong to this one.
RECORD = compile_pattern(
    rf'\s{{0,40}}+(?m:^)(?P<tags>(?:\[{_NAME} "{_VALUE}"\]\r?\n){{1,40}}+)'
    r"(?P<actions>[^\[{(;\udc00-\udcff]{0,2000}\s)(?P<result><RESULT>)[ \t]*+\r?\n"
    rf'(?=\s*+\[{_NAME} ")'
)


class TagLayout:
    """The names of a record's tags, in order. `players` and `rules` pick values from the list of all the values."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self.places = {canonical_tag_name(name) or name: place for place, name in enumerate(names)}
        # An absent tag has the empty value that comes after the last.
        self.players = itemgetter(*(self.places.get(side, -1) for side in Territorial.sides))
        self._rule_places = [place for name, place in self.places.items() if name in _VERDICT_TAGS]
        self.rules = itemgetter(*self._rule_places, -1, -1)
        self.score = self.places.get("Score")

    def game(self, rules: tuple[str, ...], defaults: DefaultRules) -> Territorial | None:
        """Returns the game that these values describe, if the compiled code can play it."""
        places = zip(self._rule_places, rules, strict=False)
        record = Record(tags=tuple(Tag(self.names[place], value) for place, value in places))
        # Any other name might start a search for plug-ins, which is left to the ordinary path.
        named = [tag.value.lower() for tag in record.tags if canonical_tag_name(tag.name) == "Game"]
        if not _GAME_NAMES.issuperset(named) or defaults.game not in (None, Territorial):
            return None
        # A result such as "Mira" or "41-38" depends on the players or the score, which differ from record to record.
        if any(canonical_tag_name(tag.name) == "Result" and tag.value not in _USUAL_RESULTS for tag in record.tags):
            return None
        game = read_header(record, defaults).game
        return game if isinstance(game, Territorial) and has_compiled_rules(game) else None


def split_tags(tags: str) -> tuple[TagLayout | None, list[str]]:
    parts = (tags + '"').split('"')
    return _layout("".join(parts[::2])), parts[1::2]


@lru_cache(maxsize=256)
def _layout(without_values: str) -> TagLayout | None:
    names = re.findall(r"\w+", without_values)
    is_repeated = len({canonical_tag_name(name) or name.lower() for name in names}) < len(names)
    return (
        TagLayout(names)
        if not is_repeated and (_VERDICT_TAGS | _OTHER_TAGS | {None}).issuperset(map(canonical_tag_name, names))
        else None
    )


def suitable_share(text: str, defaults: DefaultRules) -> float:
    """Returns the share of a text that the bulk validator could try. This needs no compiling."""
    size = 0
    for match in RECORD.finditer(text):
        layout, values = split_tags(match["tags"])
        if layout and layout.game(layout.rules(values), defaults):
            size += len(match[0])
    return size / len(text)


_GAME = make_game(Territorial, {})  # no option changes how a word is read
_TURNS = [_GAME.turn(_GAME.start()._replace(ply=ply)) for ply in range(MAX_PLIES)]


@lru_cache(maxsize=1 << 14)
def meaning_of(word: bytes) -> WordMeaning | None:
    """Reads one action, one round number, or a round number joined to its action. Anything else gives None."""
    record = parse_actions(word.decode())
    line = record.main
    marks = [*line.marks, *(mark for move in line.moves for mark in move.marks)]
    if record.findings or record.closing or line.comments or len(line.moves) > 1 or (line.moves and line.marks):
        return None
    action = None
    for move in line.moves:
        action = _GAME.parse(move.word)
        if action is None or move.has_notes or not is_action(move.word):
            return None
    if not marks:
        return WordMeaning(action, None)
    plies = [ply for ply, turn in enumerate(_TURNS) if all(is_in_step(mark.text, turn) for mark in marks)]
    return WordMeaning(action, plies[0]) if len(plies) == 1 else None


def actions_of(text: str) -> list[Action]:
    """Returns the actions of a record that the bulk validator has accepted."""
    return [meaning.action for meaning in map(meaning_of, text.encode().split()) if meaning and meaning.action]


Scores = tuple[float, float]


class VerdictKey(NamedTuple):
    """Everything on which the verdict depends, in a record whose moves are legal and finish the game."""

    layout: TagLayout
    rules: tuple[str, ...]  # the values of the tags in _VERDICT_TAGS
    result: str
    leader: int | None
    similar_names: tuple[str, str] | None  # the players, if they may be one person


class BulkVerdict(NamedTuple):
    """A record that the bulk validator has accepted."""

    match: Match[str]  # of RECORD
    cached: ValidatedGame  # the verdict on the first record with the same key
    scores: Scores


_MAX_CHARACTERS = 1 << 17  # for one call, which keeps every record far within the size limits
_MAX_CACHED_VERDICTS = 1000


class BulkValidator:
    def __init__(self, defaults: DefaultRules) -> None:
        self._defaults = defaults
        self._vocabulary = WordTrie(meaning_of)
        self._compiled_replay = lru_cache(maxsize=256)(self._new_compiled_replay)
        self._cached_verdicts: dict[VerdictKey, ValidatedGame | None] = {}

    def validate(self, text: str, at: int) -> tuple[list[BulkVerdict], int]:
        """Accepts records from `at` on, until one needs the ordinary path. Returns their verdicts and their end."""
        verdicts, limit = [], at + _MAX_CHARACTERS
        while (match := RECORD.match(text, at, limit)) and (verdict := self._verdict(match)):
            verdicts.append(verdict)
            at = match.end()
        return verdicts, at

    def _verdict(self, match: Match[str]) -> BulkVerdict | None:
        tags, actions, result = match.groups()
        layout, values = split_tags(tags)
        if not layout:
            return None
        rules = layout.rules(values)
        replay = self._compiled_replay(layout, rules)
        scores = replay.scores(actions.encode()) if replay else None
        if not scores or (layout.score is not None and _read_score_tag(values[layout.score]) != scores):
            return None
        white, black = players = layout.players(values)
        leader = None if scores[0] == scores[1] else int(scores[0] < scores[1])
        key = VerdictKey(layout, rules, result, leader, players if name_key(white) == name_key(black) else None)
        try:
            cached = self._cached_verdicts[key]
        except KeyError:
            if len(self._cached_verdicts) >= _MAX_CACHED_VERDICTS:
                self._cached_verdicts.clear()
            cached = self._cached_verdicts[key] = self._clean_verdict(match[0], scores)
        return BulkVerdict(match, cached, scores) if cached else None

    def _new_compiled_replay(self, layout: TagLayout, rules: tuple[str, ...]) -> CompiledReplay | None:
        game = layout.game(rules, self._defaults)
        return CompiledReplay(game, self._vocabulary) if game else None

    def _clean_verdict(self, text: str, scores: Scores) -> ValidatedGame | None:
        """Validates a record in the ordinary way. Returns None if there is anything to report about it."""
        record_text, *others = split_records([text])
        assert isinstance(record_text, RecordText)
        validated = validate_record(parse_text(record_text), self._defaults)
        is_clean = not (others or validated.findings or validated.header.overridden_defaults)
        return validated if is_clean and validated.finished and validated.scores == scores else None


@lru_cache(maxsize=1 << 14)
def _read_score_tag(value: str) -> tuple[float, ...] | None:
    try:
        return read_scores(value, 2)
    except ValueError:
        return None


def unpack_games(bulk_text: BulkText, defaults: DefaultRules) -> Iterator[tuple[RecordText, ValidatedGame]]:
    """Yields the text of each accepted record, and the verdict that `validate_record` would have given."""
    whole, start = bulk_text.source, 0
    line, column = whole.line, whole.column
    for verdict in bulk_text.verdicts:
        match, length = verdict.match, len(verdict.match[0])
        source = Source(match[0], whole.normalized[start : start + length], line, column)
        text = RecordText(source, bulk_text.offset + start, (), match.start("tags") - match.start(), length)
        yield text, _validated_game(text, verdict, defaults)
        start, line, column = start + length, source.line_of(length), 1


def _validated_game(text: RecordText, verdict: BulkVerdict, defaults: DefaultRules) -> ValidatedGame:
    """Most commands read only the tags and the result, so the moves are parsed and played only on demand."""
    match, cached, scores = verdict
    tags = tuple([Tag(tag[1], tag[2], tag.start(), len(tag[0])) for tag in TAG.finditer(text.source.text)])
    # The header depends only on whether there are any moves, so those of the cached verdict will do.
    header = read_header(Record(text.source, text.body, tags, cached.record.main), defaults)
    game = header.game
    assert game is not None
    actions = _LazyTuple(lambda: actions_of(match["actions"]))
    states = _LazyTuple(lambda: accumulate(actions, game.play, initial=header.start))
    main = Line(_LazyTuple(lambda: parse_text(text).main.moves))
    record = Record(text.source, text.body, tags, main, Mark(match["result"], match.start("result") - match.start()))
    replay = Replay(main, states, actions, main.moves)
    return ValidatedGame(record, header, replay, True, cached.winners, cached.forfeits, scores)


class _LazyTuple(Sequence[Any]):
    """An immutable sequence whose items are computed when it is first read."""

    __slots__ = ("_compute", "_computed")

    def __init__(self, compute: Callable[[], Iterable[Any]]) -> None:
        self._compute = compute
        self._computed: tuple[Any, ...] | None = None

    def _items(self) -> tuple[Any, ...]:
        if self._computed is None:
            self._computed = tuple(self._compute())
        return self._computed

    def __getitem__(self, index: Any) -> Any:
        return self._items()[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items())

    def __len__(self) -> int:
        return len(self._items())

    def __eq__(self, other: object) -> bool:
        return self._items() == other

    def __hash__(self) -> int:
        return hash(self._items())
