"""Which records the lane tries: one tag a line, bare actions and a result, in a game that its kernel plays.
What a word among the actions means, as the grammar and the game say.
Clears records by precedent.

The kernel plays a record's actions. All else must be as in an earlier record that the ordinary path has judged and
found nothing in: the same tags, the same values in those that it judges, the same result and the same side ahead.
Cleared records one by one, for a command that wants more than their number.

Each stands in for what the ordinary path would have made of it, and asks that path for whatever the lane does not know.
"""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from operator import itemgetter
from re import Match
from typing import Any

from kifu.core.actions import Action
from kifu.core.engine.compiled.territorial.memory import PLIES
from kifu.core.engine.compiled.territorial.replay import CompiledReplay, Vocabulary, WordMeaning
from kifu.core.engine.registry import has_compiled_search
from kifu.core.game import Outcome
from kifu.core.games.chess_set.territorial.game import Territorial
from kifu.core.games.registry import make_game
from kifu.notation.findings import Source
from kifu.notation.parse.text import parse_actions, parse_text
from kifu.notation.player_names import name_key
from kifu.notation.record import Line, Mark, Record, Tag
from kifu.notation.split.boundaries import Extent
from kifu.notation.split.text import RecordText, split_records
from kifu.notation.syntax.grammar import expanded, is_action
from kifu.notation.syntax.results import read_scores
from kifu.notation.syntax.tags import ABSENCES, SEATS, SEEDS, canonical_tag_name
from kifu.notation.validate.game import ValidatedGame
from kifu.notation.validate.header import DefaultRules, Header
from kifu.notation.validate.moves import MoveValidator, Replay, in_step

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
        self.places = {canonical_tag_name(name) or name: place for place, name in enumerate(names)}
        # An absent tag has the empty value that comes after the last.
        self.players = itemgetter(*(self.places.get(side, -1) for side in Territorial.sides))
        self._judged_places = [place for name, place in self.places.items() if name in _JUDGED]
        self.judged = itemgetter(*self._judged_places, -1, -1)
        self.score = self.places.get("Score")

    def game(self, judged: tuple[str, ...], defaults: DefaultRules) -> Territorial | None:
        record = Record()
        record.tags = [Tag(self.names[place], value) for place, value in zip(self._judged_places, judged, strict=False)]
        # Any other name might start a search for plug-ins, ahead of its turn.
        named = [tag.value.lower() for tag in record.tags if canonical_tag_name(tag.name) == "Game"]
        if not _GAME_NAMES.issuperset(named) or defaults.game not in (None, Territorial):
            return None
        # A result such as "Mira" or "41-38" depends on the players or the score, which differ from record to record.
        if any(canonical_tag_name(tag.name) == "Result" and tag.value not in _USUAL_RESULTS for tag in record.tags):
            return None
        game = Header(record, defaults).game
        return game if isinstance(game, Territorial) and has_compiled_search(game) else None


def form_and_values(tags: str) -> tuple[Form | None, list[str]]:
    parts = (tags + '"').split('"')
    return _form("".join(parts[::2])), parts[1::2]


@lru_cache(maxsize=256)
def _form(without_values: str) -> Form | None:
    names = re.findall(r"\w+", without_values)
    is_repeated = len({canonical_tag_name(name) or name.lower() for name in names}) < len(names)
    return (
        Form(names)
        if not is_repeated and (_JUDGED | _VARYING | {None}).issuperset(map(canonical_tag_name, names))
        else None
    )


def suitable_share(text: str, defaults: DefaultRules) -> float:
    """How much of a text the lane could try, told without the kernel."""
    size = 0
    for found in RECORD.finditer(text):
        form, values = form_and_values(found["tags"])
        if form and form.game(form.judged(values), defaults):
            size += len(found[0])
    return size / len(text)


_GAME = make_game(Territorial, {})  # no option changes how a word is read
_TURNS = [_GAME.turn(_GAME.start()._replace(ply=ply)) for ply in range(PLIES)]


@lru_cache(maxsize=1 << 14)
def meaning_of(word: bytes) -> WordMeaning | None:
    """None unless it is one action, one round number, or a round number that touches its action."""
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
    plies = [ply for ply, turn in enumerate(_TURNS) if all(in_step(mark.text, turn) for mark in marks)]
    return WordMeaning(action, plies[0]) if len(plies) == 1 else None


def actions_of(text: str) -> list[Action]:
    """Of a game that the kernel has taken."""
    return [meaning.action for meaning in map(meaning_of, text.encode().split()) if meaning and meaning.action]


Scores = tuple[float, float]
BulkVerdict = tuple[Match[str], ValidatedGame, Scores]  # a record, its precedent and its own scores

_LONGEST_STRETCH = 1 << 17  # characters, which is far within the limits of one record
_MOST_PRECEDENTS = 1000


class BulkValidator:
    def __init__(self, defaults: DefaultRules) -> None:
        self._defaults = defaults
        self._vocabulary = Vocabulary(meaning_of)
        self._playthrough = lru_cache(maxsize=256)(self._new_playthrough)
        self._precedents: dict[object, ValidatedGame | None] = {}

    def clear(self, text: str, at: int) -> tuple[list[BulkVerdict], int]:
        """The records from `at` on, up to the first that is in doubt, and where they end."""
        cleared, limit = [], at + _LONGEST_STRETCH
        while found := RECORD.match(text, at, limit):
            clearance = self._clear(found)
            if not clearance:
                break
            cleared.append(clearance)
            at = found.end()
        return cleared, at

    def _clear(self, found: Match[str]) -> BulkVerdict | None:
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

    def _new_playthrough(self, form: Form, judged: tuple[str, ...]) -> CompiledReplay | None:
        game = form.game(judged, self._defaults)
        return CompiledReplay(game, self._vocabulary) if game else None

    def _judge(self, text: str, scores: Scores) -> ValidatedGame | None:
        record_text, *others = split_records([text])
        checked = ValidatedGame(parse_text(record_text), self._defaults)
        is_clean = not (others or checked.findings or checked.header.overridden)
        return checked if is_clean and checked.finished and checked.scores == scores else None


@lru_cache(maxsize=1 << 14)
def _scores_in(value: str) -> tuple[float, ...] | None:
    try:
        return read_scores(value, 2)
    except ValueError:
        return None


def one_by_one(stretch: RecordText, defaults: DefaultRules) -> Iterator[tuple[RecordText, ValidatedGame]]:
    whole, start = stretch.source, 0
    line, column = whole.line, whole.column
    for clearance in stretch.clearances:
        found = clearance[0]
        end = start + len(found[0])
        source = Source(found[0], whole.folded[start:end], line, column)
        extent = Extent([], found.start("tags") - found.start(), end - start)
        record_text = RecordText(source, stretch.offset + start, extent)
        yield record_text, _Cleared(record_text, clearance, defaults)
        start, line, column = end, source.line_of(end - start), 1


class _Cleared(ValidatedGame):
    def __init__(self, record_text: RecordText, clearance: BulkVerdict, defaults: DefaultRules) -> None:
        found, precedent, self.scores = clearance
        self.record = _Record(record_text, Mark(found["result"], found.start("result") - found.start()))
        # A header asks only whether there are any actions, so the precedent's will do.
        heading = Record(record_text.source, record_text.body)
        heading.tags, heading.main = self.record.tags, precedent.record.main
        self.header = Header(heading, defaults)
        self.game, self.winners, self.forfeits = self.header.game, precedent.winners, precedent.forfeits
        self.played = _Played(self.record, self.header, found["actions"])
        self.reported = False
        self.findings = []

    @property
    def finished(self) -> bool:
        return True

    @cached_property
    def outcome(self) -> Outcome | None:  # type: ignore[override]
        assert self.game is not None
        return self.game.outcome(self.state)


class _Record(Record):
    def __init__(self, record_text: RecordText, closing: Mark) -> None:
        super().__init__(record_text.source, record_text.body)
        del self.main
        self._text = record_text
        self.tags = [Tag(tag[1], tag[2], tag.start(), len(tag[0])) for tag in TAG.finditer(self.source.text)]
        self.closing = closing

    @cached_property
    def main(self) -> Line:  # type: ignore[override]
        return parse_text(self._text).main


class _Played(Replay):
    def __init__(self, record: Record, header: Header, actions: str) -> None:
        self._record, self._header, self._actions = record, header, actions

    @cached_property
    def actions(self) -> list[Action]:  # type: ignore[override]
        return actions_of(self._actions)

    @cached_property
    def _walked(self) -> Replay:
        record, header = self._record, self._header
        assert header.game is not None
        return MoveValidator(header.game, header.players, record.source).play(record.main, header.start)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._walked, name)
