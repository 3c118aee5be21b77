"""What a record's tags say: the game and its rules, the players, and what they claim.
Rules given outside a record, as `Option=value`.
Which seat a record blames for a forfeit.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from kifu.core.abilities import Auctions, PositionSetup
from kifu.core.game import MOST_SEATS, AnyGame, Illegal
from kifu.core.games.registry import (
    BUILT_IN_GAMES,
    DEFAULT_GAME,
    UnknownGame,
    all_games,
    find_game,
    loaded_games,
    make_game,
)
from kifu.core.messages import counted, listed, quoted, suggestion
from kifu.core.options import BadOption, number, whole_number
from kifu.notation.findings import Finding
from kifu.notation.record import Record, Tag
from kifu.notation.syntax.normalization import normalize_text
from kifu.notation.syntax.positions import BadPosition, read_fen
from kifu.notation.syntax.results import (
    FULL_POINT_BYE,
    UNFINISHED,
    Bye,
    ClaimedResult,
    bye_of,
    is_bye_word,
    may_mean_absence,
    read_claim,
    read_scores,
    shares_in,
    termination_for_bye,
)
from kifu.notation.syntax.tags import OPTIONS, PLAYERS, SEATS, canonical_tag_name, why_a_note
from kifu.notation.syntax.typed_results import Table, standard_tags

_MAX_REMARKS = 20  # each costs another reading of the tags
_USUAL_RESULTS = ("1-0", "0-1", "1/2-1/2", UNFINISHED)


class DefaultRules(NamedTuple):
    """The rules for a record whose own tags do not say. `options` may hold Seats."""

    game: type[AnyGame] | None = None
    options: Mapping[str, str] = {}


def player_tags(kind: type[AnyGame] | AnyGame, seats: int) -> tuple[str, ...]:
    return kind.sides or PLAYERS[:seats]


def is_usual_start(fen: str) -> bool:
    return normalize_text(fen).lower() == "startpos"


class Header:
    """`game` is None if the tags leave the rules or the start in doubt."""

    def __init__(self, record: Record, defaults: DefaultRules) -> None:
        self._record = record
        self._read(defaults, set())
        faults: list[Finding] = []
        remarks: set[Tag] = set()
        while len(remarks) < _MAX_REMARKS and (fault := self._fault_of_possible_remark(remarks)):
            tag, finding = fault
            remarks.add(tag)
            faults.append(finding._replace(code="misspelt-tag", message=f"this tag has no effect: {finding.message}"))
            self._read(defaults, remarks)
        self.findings += faults

    def _read(self, defaults: DefaultRules, remarks: set[Tag]) -> None:
        self.findings: list[Finding] = []
        self.tags: dict[str, Tag] = {}  # by canonical name, in order
        self.overridden: list[str] = []  # the defaults that this record's tags contradict
        self.kind: type[AnyGame] | None = None
        self.game: AnyGame | None = None
        self.start: Any = None
        self._players: list[str | None] = []
        self.bye: Bye | None = None
        self.claim = ClaimedResult()
        self.claimed_scores: tuple[float, ...] | None = None
        self._collect(remarks)
        try:
            self.kind = kind = self._kind(defaults)
            game = self._game(kind, defaults)
            self.start = self._start(game)
        except _Fatal:
            return
        self.game = game
        names = [self.tags[tag].value.strip() if tag in self.tags else "" for tag in player_tags(game, game.seats)]
        self._players = [None if name in ("", "?") else name for name in names]
        self._claims(game)

    def _fault_of_possible_remark(self, remarks: set[Tag]) -> tuple[Tag, Finding] | None:
        errors = {(each.line, each.column): each for each in self.findings if each.severity == "error"}
        for tag in self._record.tags if errors else ():
            error = errors.get(self._record.source.locate(tag.at))
            if error and tag not in remarks and self._may_be_remark(tag):
                return tag, error
        return None

    def _may_be_remark(self, tag: Tag) -> bool:
        """Such a tag never spoils its record: [Game: "3"], or a Japanese tag in a record that can do without it."""
        record = self._record
        has_outcome = bool(record.main.moves or (record.closing and record.closing.text != UNFINISHED))
        return _has_colon(tag) or (has_outcome and not tag.name.isascii() and canonical_tag_name(tag.name) is not None)

    @property
    def values(self) -> dict[str, str]:
        return {name: tag.value for name, tag in self.tags.items()}

    @property
    def termination(self) -> str | None:
        text = self.tags["Termination"].value.strip() if "Termination" in self.tags else ""
        return None if text.lower() in ("", "normal") else text

    @property
    def players(self) -> list[str | None]:
        """A name a seat, or None where the record gives none."""
        return list(self._players)

    def read_claim(self, text: str, seats: int) -> ClaimedResult:
        """A result as it may stand in this record. Raises ValueError."""
        if self.bye and sorted(shares_in(text)) == ["0", "1/2"]:
            return ClaimedResult((0, 1))
        claim = read_claim(text, seats)
        if claim.all_forfeit and self._record.main.moves:
            raise ValueError(f"{quoted(text)} is a double forfeit, which only a record without actions can have")
        if claim.unscored and self._record.main.moves:
            raise ValueError(f"{quoted(text)} is an arbiter's decision, which only a record without actions can have")
        return claim

    def report(self, code: str, name: str, message: str) -> None:
        """At that tag, or at the record's start if the value came from elsewhere."""
        tag = self.tags.get(name) or Tag(name, "", self._record.at)
        self.findings.append(self._record.source.finding(code, tag.at, message, tag.width))

    def _fatal(self, code: str, name: str, message: str) -> "_Fatal":
        self.report(code, name, message)
        return _Fatal()

    def _collect(self, remarks: set[Tag]) -> None:
        unknown: dict[str, str] = {}
        for tag in self._record.tags:
            known = None if tag in remarks else canonical_tag_name(tag.name)
            name = known or unknown.setdefault(tag.name.lower(), tag.name)
            first = self.tags.setdefault(name, tag)
            if first is tag:
                continue
            if known and _doubt(first) != _doubt(tag):
                self._settle(name, *sorted((first, tag), key=_doubt))
            else:
                self._repeated(first, tag)
        if "FEN" in self.tags and is_usual_start(self.tags["FEN"].value):
            del self.tags["FEN"]

    def _settle(self, name: str, plainer: Tag, other: Tag) -> None:
        """One tag under two names, such as Game and Variant. If they differ, the plainer counts and both are kept."""
        if self.tags[name] is other:
            del self.tags[name]
        if other.value != plainer.value and not (name == "Game" and _same_game(other.value, plainer.value)):
            self.tags.setdefault(other.name, other)
            message = (
                f"{other.name} says {quoted(other.value)}, but {plainer.name} counts, with {quoted(plainer.value)}"
            )
            self.findings.append(self._record.source.finding("contradiction", other.at, message, other.width))
        self.tags[name] = plainer

    def _repeated(self, first: Tag, second: Tag) -> None:
        if first.value != second.value:
            source = self._record.source
            earlier = f"{first.name} on line {source.locate(first.at)[0]} says {quoted(first.value)}"
            message = f"{second.name} is given twice: here it is {quoted(second.value)}, but {earlier}"
            self.findings.append(source.finding("bad-tag", second.at, message, second.width))

    def _kind(self, defaults: DefaultRules) -> type[AnyGame]:
        if "Game" not in self.tags:
            return defaults.game or DEFAULT_GAME
        try:
            kind = find_game(self.tags["Game"].value)
        except UnknownGame as error:
            raise self._fatal("unknown-game", "Game", str(error)) from None
        if defaults.game not in (None, kind):
            self.overridden.append("Game")
        return kind

    def _game(self, kind: type[AnyGame], defaults: DefaultRules) -> AnyGame:
        own = {option.name: option for option in kind.schema}
        if kind not in BUILT_IN_GAMES:
            names = {name.lower(): name for name in (*own, *kind.sides)}
            self._rename({name: names.get(name.lower().rstrip(":="), name) for name in self.tags})
        has_numbered_players = any(name in self.tags for name in PLAYERS[:2])
        if not kind.sides and (self._record.is_row or not has_numbered_players):  # one sheet may serve for any game
            self._rename({"White": PLAYERS[0], "Black": PLAYERS[1]})
        written = {}
        for name, tag in self.tags.items():
            if name in own and (why := why_a_note(own[name], tag.value)):
                self.report("misspelt-tag", name, f"the tag {name} has no effect: {why}")
            elif name in own:
                written[name] = normalize_text(tag.value)
            elif name in OPTIONS:
                self.report("misspelt-tag", name, f"{name} is not an option of {kind.name}, and is ignored")
            elif option := _one_edit_from_option(name, kind):
                hint = f"; did you mean {option}?" if option in (*own, SEATS) else f" in {kind.name}"
                self.report("misspelt-tag", name, f"the tag {name} has no effect{hint}")
        given = {name: value for name, value in defaults.options.items() if name in own}
        try:
            game = make_game(kind, given | written, self._seats(kind, defaults))
        except BadOption as error:
            raise self._fatal("bad-tag", error.option, str(error)) from None
        self.overridden += [
            name for name in given if name in written and not own[name].agree(given[name], written[name])
        ]
        return game

    def _seats(self, kind: type[AnyGame], defaults: DefaultRules) -> int:
        numbered = [name for name in PLAYERS if name in self.tags]
        highest = int(numbered[-1][-1]) if numbered else 0
        default = int(defaults.options.get(SEATS, 0))
        seats = min(max(highest, default, kind.seat_counts[0]), kind.seat_counts[-1])
        if SEATS in self.tags:
            try:
                seats = whole_number(normalize_text(self.tags[SEATS].value), kind.seat_counts)
            except ValueError as error:
                raise self._fatal("bad-tag", SEATS, f"{SEATS}: {error}") from None
        if highest > seats:
            message = f"there is no {numbered[-1]} in a game of {counted(seats, 'seat')}"
            raise self._fatal("bad-tag", numbered[-1], message)
        if default not in (0, seats):
            self.overridden.append(SEATS)
        if numbered and kind.sides:
            self._rename(dict(zip(PLAYERS, kind.sides, strict=False)))
        return seats

    def _rename(self, new_names: Mapping[str, str]) -> None:
        tags, self.tags = self.tags, {}
        for name, tag in tags.items():
            name = new_names.get(name, name)
            if self.tags.setdefault(name, tag) is not tag:
                self._repeated(self.tags[name], tag)

    def _start(self, game: AnyGame) -> Any:
        if "FEN" not in self.tags:
            return game.start()
        if not isinstance(game, PositionSetup):
            raise self._fatal("bad-tag", "FEN", f"a record of {game.name} cannot start from a FEN")
        try:
            return game.set_up(read_fen(self.tags["FEN"].value), to_play=True)
        except (BadPosition, Illegal) as error:
            raise self._fatal("bad-position", "FEN", str(error)) from None

    def _claims(self, game: AnyGame) -> None:
        typed = self.tags["Result"].value if "Result" in self.tags else None
        try:
            self._standardise_result(game)
            if not self._record.main.moves:
                self.bye = bye_of(self.players, self.termination)
            if result := self.tags.get("Result"):
                self.claim = self.read_claim(result.value, game.seats)
            if self.bye:
                self._value_bye(self.bye, typed)
        except ValueError as error:
            self.report("bad-tag", "Result", str(error))
        try:
            if score := self.tags.get("Score"):
                self.claimed_scores = read_scores(score.value, game.seats)
        except ValueError as error:
            self.report("bad-tag", "Score", str(error))

    def _value_bye(self, bye: Bye, typed_result: str | None) -> None:
        """BYE in the opponent's place is worth a point, unless the record says otherwise."""
        closing = self._record.closing
        if self.claim.decides or (closing and closing.text != UNFINISHED):
            return
        is_implied = bye.points is None and not self.termination and any(map(is_bye_word, self._players))
        if is_implied:
            self.bye = bye._replace(points=1.0)
        if may_mean_absence(typed_result) or (is_implied and any(map(may_mean_absence, self._players))):
            message = (
                "休み counts as a bye with a point; write 不戦勝 if that is meant, or the result 欠席 for no point"
            )
            self.report("no-opponent", "Result", message)

    def _standardise_result(self, game: AnyGame) -> None:
        """Replaces a typed result, such as the winner's name, with the usual tags. Raises ValueError."""
        result = self.tags.get("Result")
        if result is None or result.value in _USUAL_RESULTS:
            return
        standard = standard_tags(result.value.strip(), self._table(game))
        if "Score" in standard and game.scores(self.start) is None:
            raise ValueError(f"{quoted(result.value)} looks like scores, but {game.name} has no score")
        if "Score" in standard and "Score" in self.tags:
            score = self.tags["Score"].value
            if read_scores(score, game.seats) != read_scores(standard.pop("Score"), game.seats):
                raise ValueError(f"the result gives the scores {quoted(result.value)}, but Score says {quoted(score)}")
        if "Termination" in standard and self.termination:
            stated = termination_for_bye(self.termination)
            if stated and standard["Termination"] == FULL_POINT_BYE:  # a bare "bye" gives way to "half-point bye"
                standard["Termination"] = stated
            elif stated not in (FULL_POINT_BYE, standard["Termination"]):
                raise ValueError(f"the result {quoted(result.value)} contradicts {quoted(self.termination)}")
        for name, value in standard.items():
            self.tags[name] = result._replace(name=name, value=value)

    def _table(self, game: AnyGame) -> Table:
        seat_tags = player_tags(game, game.seats)
        written = [name for name in self.tags if name in seat_tags]
        by_colour = seat_tags[0] in self.tags and canonical_tag_name(self.tags[seat_tags[0]].name) == "White"
        return Table(
            self._players,
            sides=game.sides or (("White", "Black") if by_colour else ()),
            in_seat_order=written == sorted(written, key=seat_tags.index),
            by_colour=by_colour,
            best_score_wins=not isinstance(game, Auctions),
        )


class _Fatal(Exception):
    pass


def _has_colon(tag: Tag) -> bool:
    return tag.name.endswith((":", "="))


def _doubt(tag: Tag) -> tuple[bool, bool]:
    """How far its name is from the proper one, letter case apart."""
    return _has_colon(tag), tag.name.lower().rstrip(":=") != (canonical_tag_name(tag.name) or "").lower()


def _same_game(first: str, second: str) -> bool:
    try:
        return find_game(first) is find_game(second)
    except UnknownGame:
        return False


@lru_cache(maxsize=256)
def _one_edit_from_option(name: str, kind: type[AnyGame]) -> str | None:
    if canonical_tag_name(name):
        return None
    options = (*(option.name for option in kind.schema), *OPTIONS, SEATS)
    return next((option for option in options if _one_edit(name.lower().rstrip(":="), option.lower())), None)


def _one_edit(first: str, second: str) -> bool:
    """One letter changed, added or dropped, or two neighbours swapped."""
    same = next(
        (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b), min(len(first), len(second))
    )
    a, b = first[same:], second[same:]
    return a[1:] == b[1:] or a[1:] == b or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])


def setting_names(games: Sequence[type[AnyGame]]) -> list[str]:
    return [*dict.fromkeys(option.name for kind in games for option in kind.schema), SEATS]


def read_setting(text: str) -> tuple[str, str]:
    """The option's proper name, and its value. Raises ValueError unless some game takes them."""
    try:
        return _read_setting(text, loaded_games())
    except ValueError:
        return _read_setting(text, all_games())


def _read_setting(text: str, games: Sequence[type[AnyGame]]) -> tuple[str, str]:
    written, equals, value = (part.strip() for part in normalize_text(text).partition("="))
    name = next((name for name in setting_names(games) if name.lower() == written.lower()), None)
    if not name:
        raise ValueError(f"there is no option {quoted(written)}; {suggestion(written, setting_names(games))}")
    if not equals:
        raise ValueError(f"{name} needs a value, as in {name}=...")
    if name == SEATS:
        options = [number(SEATS, 2, 2, MOST_SEATS)]
    else:
        options = [option for kind in games for option in kind.schema if option.name == name]
    faults = []
    for option in options:
        try:
            return name, option.canonical(value)
        except ValueError as error:
            faults.append(error)
    raise BadOption(name, str(faults[0]))


def game_from(defaults: DefaultRules) -> AnyGame:
    """The game that these settings describe in full. Raises BadOption."""
    kind, options = defaults.game or DEFAULT_GAME, dict(defaults.options)
    try:
        seats = whole_number(options.pop(SEATS, str(kind.seat_counts[0])), kind.seat_counts)
    except ValueError as error:
        raise BadOption(SEATS, f"{error}, which is what {kind.name} takes") from None
    own = [option.name for option in kind.schema]
    for name in options:
        if name not in own:
            raise BadOption(name, f"not an option of {kind.name}, which has {listed(own) or 'none'}")
    return make_game(kind, options, seats)


_AT_THE_BOARD = ("time forfeit", "rules infraction", "engine failure")
_TERMINATIONS = (
    "forfeit",
    "forfait",
    "no-show",
    "no show",
    "default",
    "walkover",
    "kampflos",
    "不戦勝",
    "不戦敗",
    *_AT_THE_BOARD,
)


def tagged_forfeit(header: Header, seats: int) -> int | None:
    written = normalize_text(header.tags["Forfeit"].value) if "Forfeit" in header.tags else ""
    return next((seat for seat in range(seats) if written == str(seat + 1)), None)


def ends_in_forfeit(header: Header) -> bool:
    return (header.termination or "").lower() in _TERMINATIONS


def forfeits_at_the_board(header: Header) -> bool:
    """The game had begun, though its moves may not be written down."""
    return (header.termination or "").lower() in _AT_THE_BOARD
