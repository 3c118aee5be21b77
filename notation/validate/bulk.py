"""The bulk validator: a fast path for large files of plain records of Chess Territorial and the races.

A regular expression finds records that have one tag a line, bare moves and a result. Compiled code plays the moves.
Everything else is decided by a cached verdict: the first record with each `VerdictKey` goes through `validate_record`,
and later ones are accepted only if that found nothing to report. Any other record takes the ordinary path.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate
from operator import itemgetter
from re import Match
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from kifu.core.abilities import ImpliedSkips
from kifu.core.actions import Action
from kifu.core.engine.variants import has_compiled_rules
from kifu.core.game import AnyGame
from kifu.core.games.chess_set.base import FULL_SET
from kifu.core.games.chess_set.territorial.game import Territorial
from kifu.core.games.loaded import BUILT_IN_GAMES, find_loaded_game
from kifu.core.games.race.base import RaceGame
from kifu.core.games.registry import make_game
from kifu.notation.findings import Source
from kifu.notation.parse.plain import TAG_NAME, TAG_VALUE, parse_tags
from kifu.notation.parse.text import parse_actions, parse_text
from kifu.notation.player_names import name_key
from kifu.notation.record import Line, Mark, Record, Tag
from kifu.notation.split.text import BulkText, RecordText, split_records
from kifu.notation.syntax.grammar import compile_pattern, is_action
from kifu.notation.syntax.results import read_claimed_result, read_scores
from kifu.notation.syntax.tags import EVENT_TAGS, OPTION_TAGS, SEAT_TAGS, SEATS, SHEET_TAGS, canonical_tag_name
from kifu.notation.validate.game import ValidatedGame, validate_record
from kifu.notation.validate.header import DefaultRules, read_header
from kifu.notation.validate.moves import Replay, is_in_step

if TYPE_CHECKING:
    from kifu.core.engine.compiled.territorial.replay import WordMeaning, WordTrie

# The verdict depends on these tags, so a cached verdict applies only to records with the same values.
_VERDICT_TAGS = {"Game", SEATS, "Result", "Termination", *OPTION_TAGS}
# These tags are checked in each record or do not affect the verdict. Unknown tags do not affect it either.
_OTHER_TAGS = {*SEAT_TAGS, "Score", "Run", "Seed", *SHEET_TAGS, *EVENT_TAGS}

# This pattern only selects candidates. The record that gives the cached verdict is still parsed as any other.
# Only the next record's first tag shows that no stray text follows, which would belong to this one.
RECORD = compile_pattern(
    rf'\s{{0,40}}+(?m:^)(?P<tags>(?:\[{TAG_NAME} "{TAG_VALUE}"\]\r?\n){{1,40}}+)'
    r"(?P<actions>[^\[{(;\udc00-\udcff]{0,50000}\s)(?P<result><RESULT>)[ \t]*+\r?\n"
    rf'(?=\s*+\[{TAG_NAME} ")'
)


class TagLayout:
    """The names of a record's tags, in order. `players` and `rules` pick values from the list of all the values."""

    def __init__(self, names: list[str]) -> None:
        self._names = names
        places = {canonical_tag_name(name): place for place, name in enumerate(names)}
        self._player_places = [place for name, place in places.items() if name in SEAT_TAGS]
        self._rule_places = [place for name, place in places.items() if name in _VERDICT_TAGS]
        self.players, self.rules = _tuple_getter(self._player_places), _tuple_getter(self._rule_places)
        self.score = places.get("Score")

    def game(self, rules: tuple[str, ...], defaults: DefaultRules) -> AnyGame | None:
        """Returns the game that these values describe, if the compiled code can play it."""
        values = dict(zip(self._rule_places, rules, strict=True)) | dict.fromkeys(self._player_places, "")
        tags = {canonical_tag_name(self._names[at]): Tag(self._names[at], value) for at, value in values.items()}
        # Any other name might start a search for plug-ins, which is left to the ordinary path.
        if "Game" in tags and find_loaded_game(tags["Game"].value) not in BUILT_IN_GAMES:
            return None
        header = read_header(Record(tags=tuple(tags.values())), defaults)
        if header.game is None or header.overridden_defaults or not has_compiled_rules(header.game):
            return None
        try:
            read_claimed_result(tags["Result"].value if "Result" in tags else "*", header.game.seats)
        except ValueError:  # A result such as "Mira" or "41-38" depends on the players or the score.
            return None
        return header.game


def _tuple_getter(places: list[int]) -> Callable[[list[str]], tuple[str, ...]]:
    return itemgetter(*places) if len(places) > 1 else lambda values: tuple([values[place] for place in places])


def split_tags(tags: str) -> tuple[TagLayout | None, list[str]]:
    parts = tags.split('"')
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


class CompiledReplay(Protocol):
    def play(self, text: bytes) -> tuple[tuple[float, ...], tuple[int, ...]] | None:
        """Returns the scores and the winners, or None unless the text is a whole legal game."""


@lru_cache(maxsize=64)
def _compiled_replay(game: AnyGame) -> CompiledReplay:
    """The modules are imported late, because importing one compiles it."""
    if isinstance(game, RaceGame):
        from kifu.core.engine.compiled.race.replay import RaceReplay

        return RaceReplay(game, lambda word: read_race_word(game, word.decode()))
    from kifu.core.engine.compiled.territorial.replay import TerritorialReplay

    assert isinstance(game, Territorial)
    return TerritorialReplay(game, _territorial_words())


def read_race_word(game: RaceGame, word: str) -> Action | int | None:
    """Reads a word as `RaceReplay` needs it."""
    if word == "|":
        return 0
    if re.fullmatch(r"[1-9][0-9]{0,8}\.", word):
        return int(word[:-1])
    return game.parse(word) if word.isascii() and is_action(word) else None


@cache
def _territorial_words() -> "WordTrie":
    from kifu.core.engine.compiled.territorial.replay import WordTrie

    return WordTrie(_read_territorial_word)


_TERRITORIAL = make_game(Territorial, {})  # no option changes how a word is read
# There may be a pass before each placement of either side.
_TURNS = [_TERRITORIAL.turn(_TERRITORIAL.start()._replace(ply=ply)) for ply in range(4 * len(FULL_SET))]


@lru_cache(maxsize=1 << 14)
def _read_territorial_word(word: bytes) -> "WordMeaning | None":
    """Reads one action, one round number, or a round number joined to its action. Anything else gives None."""
    record = parse_actions(word.decode())
    line = record.main
    marks = line.all_marks
    if record.findings or record.closing or line.comments or len(line.moves) > 1 or (line.moves and line.marks):
        return None
    action = None
    for move in line.moves:
        action = _TERRITORIAL.parse(move.word)
        if action is None or move.has_notes or not is_action(move.word):
            return None
    if not marks:
        return action, None
    plies = [ply for ply, turn in enumerate(_TURNS) if all(is_in_step(mark.text, turn) for mark in marks)]
    return (action, plies[0]) if len(plies) == 1 else None


class VerdictKey(NamedTuple):
    """Everything on which the verdict depends, in a record whose moves are legal and finish the game."""

    layout: TagLayout
    rules: tuple[str, ...]  # the values of the tags in _VERDICT_TAGS
    result: str
    winners: tuple[int, ...]
    similar_names: tuple[str, ...]  # the players, if two of them may be one person


class BulkVerdict(NamedTuple):
    """A record that the bulk validator has accepted."""

    match: Match[str]  # of RECORD
    cached: ValidatedGame  # the verdict on the first record with the same key
    scores: tuple[float, ...]


_MAX_CHARACTERS = 1 << 17  # for one call, which keeps every record far within the size limits
_MAX_CACHED_VERDICTS = 1000


class BulkValidator:
    def __init__(self, defaults: DefaultRules) -> None:
        self._defaults = defaults
        self._replay_for = lru_cache(maxsize=256)(self._new_replay)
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
        replay = self._replay_for(layout, rules)
        if not (ending := replay and replay.play(actions.encode())):
            return None
        scores, winners = ending
        if layout.score is not None and _read_score_tag(values[layout.score], len(scores)) != scores:
            return None
        players = layout.players(values)
        are_distinct = len(set(map(name_key, players))) == len(players)
        key = VerdictKey(layout, rules, result, winners, () if are_distinct else players)
        try:
            cached = self._cached_verdicts[key]
        except KeyError:
            if len(self._cached_verdicts) >= _MAX_CACHED_VERDICTS:
                self._cached_verdicts.clear()
            cached = self._cached_verdicts[key] = self._clean_verdict(match[0], scores, winners)
        return BulkVerdict(match, cached, scores) if cached else None

    def _new_replay(self, layout: TagLayout, rules: tuple[str, ...]) -> CompiledReplay | None:
        game = layout.game(rules, self._defaults)
        return _compiled_replay(game) if game else None

    def _clean_verdict(self, text: str, scores: tuple[float, ...], winners: tuple[int, ...]) -> ValidatedGame | None:
        """Validates a record in the ordinary way. Returns None if there is anything to report about it."""
        record_text, *others = split_records([text])
        assert isinstance(record_text, RecordText)
        validated = validate_record(parse_text(record_text), self._defaults)
        is_clean = not (others or validated.findings or validated.header.overridden_defaults)
        return (
            validated
            if is_clean and validated.finished and (validated.scores, validated.winners) == (scores, winners)
            else None
        )


@lru_cache(maxsize=1 << 14)
def _read_score_tag(value: str, seats: int) -> tuple[float, ...] | None:
    try:
        return read_scores(value, seats)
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
    tags, _end = parse_tags(text.source.text, text.body, text.end)
    # The header depends only on whether there are any moves, so those of the cached verdict will do.
    header = read_header(Record(text.source, text.body, tags, cached.record.main), defaults)
    game = header.game
    assert game is not None
    if isinstance(game, ImpliedSkips):  # Only playing the moves shows all of the actions.
        played = cache(lambda: validate_record(parse_text(text), defaults).replay)
        main = Line(_LazyTuple(lambda: played().line.moves))
        actions, moves = _LazyTuple(lambda: played().actions), _LazyTuple(lambda: played().moves)
        states = _LazyTuple(lambda: played().states)
    else:
        main = Line(moves := _LazyTuple(lambda: parse_text(text).main.moves))
        actions = _LazyTuple(lambda: _territorial_actions(match["actions"]))
        states = _LazyTuple(lambda: accumulate(actions, game.play, initial=header.start))
    record = Record(text.source, text.body, tags, main, Mark(match["result"], match.start("result") - match.start()))
    replay = Replay(main, states, actions, moves)
    return ValidatedGame(record, header, replay, True, cached.winners, cached.forfeits, scores)


def _territorial_actions(text: str) -> list[Action]:
    meanings = filter(None, map(_read_territorial_word, text.encode().split()))
    return [action for action, _ply in meanings if action]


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
