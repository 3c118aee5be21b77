"""Reads a record's tags: the game and its options, the players, and the result that the record claims.

Options that are given outside a record, as `Option=value`, are read here too.
"""

from collections.abc import Container, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from kifu.core.abilities import Auctions, PositionSetup
from kifu.core.game import MAX_SEATS, AnyGame, Illegal
from kifu.core.games.pie import SWAP, PieGame, class_without_pie, options_of
from kifu.core.games.registry import (
    BUILT_IN_GAMES,
    DEFAULT_GAME,
    UnknownGame,
    all_games,
    find_game,
    loaded_games,
    make_game,
)
from kifu.core.messages import N_, ListOf, Text, _, ngettext, quoted, render, sentences, suggest
from kifu.core.options import BadOption, Option, number, whole_number
from kifu.notation.findings import Finding
from kifu.notation.record import Record, Tag
from kifu.notation.syntax.normalization import normalize_text
from kifu.notation.syntax.positions import BadPosition, read_fen
from kifu.notation.syntax.results import (
    FULL_POINT_BYE,
    UNFINISHED,
    Bye,
    ClaimedResult,
    find_bye,
    is_bye_word,
    may_mean_absence,
    read_claimed_result,
    read_scores,
    split_shares,
    termination_for_bye,
)
from kifu.notation.syntax.tags import OPTION_TAGS, PLAYER_TAGS, SEATS, canonical_tag_name, reason_to_ignore_option
from kifu.notation.syntax.typed_results import ResultContext, standard_tags

_MAX_REMARKS = 20  # the tags are read again for each one
_NO_CLAIM = ClaimedResult()
_USUAL_RESULTS = ("1-0", "0-1", "1/2-1/2", UNFINISHED)
# The values of Termination that mean a forfeit, before the game began and after.
_NO_SHOWS = ("forfeit", "forfait", "no-show", "no show", "default", "walkover", "kampflos", "不戦勝", "不戦敗")
_AT_THE_BOARD = ("time forfeit", "rules infraction", "engine failure")


class DefaultRules(NamedTuple):
    """The game and the options for a record whose tags do not give them. `options` may include Seats."""

    game: type[AnyGame] | None = None
    options: Mapping[str, str] = {}


def player_tags(game: type[AnyGame] | AnyGame, seats: int) -> tuple[str, ...]:
    """Returns the names of the tags that hold the players, in seat order."""
    return game.sides or PLAYER_TAGS[:seats]


def is_usual_start(fen: str) -> bool:
    return normalize_text(fen).lower() == "startpos"


class Header(NamedTuple):
    """What a record's tags say. `game` is None if an error in them leaves the rules or the start position unknown."""

    tags: Mapping[str, Tag]  # by canonical name, in the record's order
    game_class: type[AnyGame] | None
    game: AnyGame | None
    start: Any
    players: tuple[str | None, ...]  # a name for each seat, or None where the record gives none
    bye: Bye | None
    claim: ClaimedResult
    claimed_scores: tuple[float, ...] | None
    overridden_defaults: tuple[str, ...]  # the names of the defaults that the tags contradict
    findings: tuple[Finding, ...]

    @property
    def values(self) -> dict[str, str]:
        return {name: tag.value for name, tag in self.tags.items()}

    @property
    def termination(self) -> str | None:
        """The value of the Termination tag, unless the game ended normally."""
        return _termination(self.tags)


def read_header(record: Record, defaults: DefaultRules) -> Header:
    """Reads the tags. If a tag with an error may be only a remark, it gets a warning and is read as an unknown tag."""
    remarks: dict[Tag, Finding] = {}
    header = _TagReader(record, defaults).read(remarks)
    while header.findings and len(remarks) < _MAX_REMARKS:
        errors = {(error.line, error.column): error for error in header.findings if error.severity == "error"}
        for tag in record.tags if errors else ():
            error = errors.get(record.source.locate(tag.at))
            if error and tag not in remarks and _may_be_remark(record, tag):
                message = render(sentences(_("This tag has no effect."), error.message))
                remarks[tag] = error._replace(code="misspelt-tag", message=message)
                break
        else:
            break
        header = _TagReader(record, defaults).read(remarks)
    return header._replace(findings=(*header.findings, *remarks.values())) if remarks else header


def read_result(record: Record, text: str, seats: int, bye: Bye | None) -> ClaimedResult:
    """Reads the Result tag or the closing result of a record. Raises ValueError if this record cannot have it."""
    if bye and sorted(split_shares(text)) == ["0", "1/2"]:
        return ClaimedResult((0, 1))
    claim = read_claimed_result(text, seats)
    if claim.all_forfeit and record.main.moves:
        raise ValueError(
            _("{result} is a double forfeit, which only a record without actions can have.", result=quoted(text))
        )
    if claim.unscored and record.main.moves:
        raise ValueError(
            _("{result} is an arbiter's decision, which only a record without actions can have.", result=quoted(text))
        )
    return claim


def finding_at_tag(record: Record, tag: Tag | None, code: str, message: Text) -> Finding:
    """Returns a finding at the tag, or at the start of the record if the value did not come from a tag."""
    return record.source.finding(code, tag.at if tag else record.at, message, tag.width if tag else 1)


def _may_be_remark(record: Record, tag: Tag) -> bool:
    """Returns True for a tag with a colon, as in [Game: "3"], and for a Japanese tag that the record does not need."""
    has_outcome = bool(record.main.moves or (record.closing and record.closing.text != UNFINISHED))
    return _has_colon(tag) or (has_outcome and not tag.name.isascii() and canonical_tag_name(tag.name) is not None)


def _termination(tags: Mapping[str, Tag]) -> str | None:
    text = tags["Termination"].value.strip() if "Termination" in tags else ""
    return None if text.lower() in ("", "normal") else text


class _TagReader:
    """Collects the fields of one `Header`."""

    def __init__(self, record: Record, defaults: DefaultRules) -> None:
        self._record, self._defaults = record, defaults
        self.tags: dict[str, Tag] = {}
        self.players: tuple[str | None, ...] = ()
        self.start: Any = None
        self.bye: Bye | None = None
        self.claim = _NO_CLAIM
        self.claimed_scores: tuple[float, ...] | None = None
        self.overridden: list[str] = []
        self.findings: list[Finding] = []

    def read(self, remarks: Container[Tag]) -> Header:
        self._collect(remarks)
        game_class = game = None
        try:
            game_class = self._read_game_class()
            game = self._read_game(game_class)
            self.start = self._read_start(game)
        except _RulesUnknown:
            game = None
        else:
            names = [self.tags[tag].value.strip() if tag in self.tags else "" for tag in player_tags(game, game.seats)]
            self.players = tuple([None if name in ("", "?") else name for name in names])
            self._read_claims(game)
        claims = self.bye, self.claim, self.claimed_scores
        return Header(
            self.tags, game_class, game, self.start, self.players, *claims, tuple(self.overridden), tuple(self.findings)
        )

    def _report(self, code: str, name: str, message: Text) -> None:
        self.findings.append(finding_at_tag(self._record, self.tags.get(name), code, message))

    def _fatal(self, code: str, name: str, message: Text) -> "_RulesUnknown":
        self._report(code, name, message)
        return _RulesUnknown()

    def _collect(self, remarks: Container[Tag]) -> None:
        unknown: dict[str, str] = {}
        for tag in self._record.tags:
            known = None if tag in remarks else canonical_tag_name(tag.name)
            name = known or unknown.setdefault(tag.name.lower(), tag.name)
            first = self.tags.setdefault(name, tag)
            if first is tag:
                continue
            if known and _name_distance(first) != _name_distance(tag):
                self._choose_between(name, *sorted((first, tag), key=_name_distance))
            else:
                self._report_repeated(first, tag)
        if "FEN" in self.tags and is_usual_start(self.tags["FEN"].value):
            del self.tags["FEN"]

    def _choose_between(self, name: str, preferred: Tag, other: Tag) -> None:
        """Handles one tag under two names, such as Game and Variant. If the values differ, both tags are kept."""
        if self.tags[name] is other:
            del self.tags[name]
        if other.value != preferred.value and not (name == "Game" and _same_game(other.value, preferred.value)):
            self.tags.setdefault(other.name, other)
            message = _(
                "{other} says {other_value}, but {tag} counts, with {value}.",
                other=other.name,
                other_value=quoted(other.value),
                tag=preferred.name,
                value=quoted(preferred.value),
            )
            self.findings.append(finding_at_tag(self._record, other, "contradiction", message))
        self.tags[name] = preferred

    def _report_repeated(self, first: Tag, second: Tag) -> None:
        if first.value != second.value:
            message = _(
                "{tag} is given twice: here it is {value}, but {first} on line {line} says {first_value}.",
                tag=second.name,
                value=quoted(second.value),
                first=first.name,
                line=self._record.source.locate(first.at)[0],
                first_value=quoted(first.value),
            )
            self.findings.append(finding_at_tag(self._record, second, "bad-tag", message))

    def _read_game_class(self) -> type[AnyGame]:
        default = self._defaults.game and class_without_pie(self._defaults.game)
        if "Game" not in self.tags:
            return default or DEFAULT_GAME
        try:
            game_class = find_game(self.tags["Game"].value)
        except UnknownGame as error:
            raise self._fatal("unknown-game", "Game", str(error)) from None
        if default not in (None, game_class):
            self.overridden.append("Game")
        return game_class

    def _read_game(self, game_class: type[AnyGame]) -> AnyGame:
        own_options = _options_by_name(game_class)
        if game_class not in BUILT_IN_GAMES:
            names = {name.lower(): name for name in (*own_options, *game_class.sides)}
            self._rename({name: names.get(name.lower().rstrip(":="), name) for name in self.tags})
        # One sheet may serve for any game.
        if not game_class.sides and (self._record.is_row or self.tags.keys().isdisjoint(PLAYER_TAGS[:2])):
            self._rename({"White": PLAYER_TAGS[0], "Black": PLAYER_TAGS[1]})
        written = {}
        for name, tag in self.tags.items():
            if name in own_options and (why := reason_to_ignore_option(own_options[name], tag.value)):
                self._report("misspelt-tag", name, sentences(_("The tag {tag} has no effect.", tag=name), why))
            elif name in own_options:
                written[name] = normalize_text(tag.value)
            elif name in OPTION_TAGS:
                message = _("{tag} is not an option of {game}, and is ignored.", tag=name, game=game_class.name)
                self._report("misspelt-tag", name, message)
            elif option := _similar_option(name, game_class):
                if option in (*own_options, SEATS):
                    message = _("The tag {tag} has no effect. Did you mean {option}?", tag=name, option=option)
                else:
                    message = _("The tag {tag} has no effect in {game}.", tag=name, game=game_class.name)
                self._report("misspelt-tag", name, message)
        given = {name: value for name, value in self._defaults.options.items() if name in own_options}
        try:
            game = make_game(game_class, given | written, self._read_seats(game_class))
        except BadOption as error:
            raise self._fatal("bad-tag", error.option, str(error)) from None
        self.overridden += [
            name
            for name in given
            if name in written and not own_options[name].is_same_value(given[name], written[name])
        ]
        if isinstance(game, PieGame):
            self._number_the_players(game_class.sides)
        return game

    def _number_the_players(self, sides: Sequence[str]) -> None:
        """Under the pie rule, White could be whoever opened or whoever played White after a swap."""
        given = [side for side in sides if side in self.tags]
        by_side = [side for side in given if canonical_tag_name(self.tags[side].name) not in PLAYER_TAGS]
        if by_side and any(move.word.lower() == str(SWAP) for move in self._record.main.moves):
            message = _(
                "After a swap it is not clear who {tag} is. Write Player1 for the player who opened, and Player2 for "
                "the player who swapped. Give Result and Score in that order.",
                tag=by_side[0],
            )
            raise self._fatal("bad-tag", by_side[0], message)
        self._rename(dict(zip(sides, PLAYER_TAGS, strict=False)))

    def _read_seats(self, game_class: type[AnyGame]) -> int:
        numbered = [name for name in PLAYER_TAGS if name in self.tags]
        highest = int(numbered[-1][-1]) if numbered else 0
        default = int(self._defaults.options.get(SEATS, 0))
        seats = min(max(highest, default, game_class.seat_counts[0]), game_class.seat_counts[-1])
        if SEATS in self.tags:
            try:
                seats = whole_number(normalize_text(self.tags[SEATS].value), game_class.seat_counts)
            except ValueError as error:
                raise self._fatal("bad-tag", SEATS, str(BadOption(SEATS, str(error)))) from None
        if highest > seats:
            message = ngettext(
                "There is no {tag} in a game of {count} seat.",
                "There is no {tag} in a game of {count} seats.",
                seats,
                tag=numbered[-1],
            )
            raise self._fatal("bad-tag", numbered[-1], message)
        if default not in (0, seats):
            self.overridden.append(SEATS)
        if numbered and game_class.sides:
            self._rename(dict(zip(PLAYER_TAGS, game_class.sides, strict=False)))
        return seats

    def _rename(self, new_names: Mapping[str, str]) -> None:
        tags, self.tags = self.tags, {}
        for name, tag in tags.items():
            name = new_names.get(name, name)
            if self.tags.setdefault(name, tag) is not tag:
                self._report_repeated(self.tags[name], tag)

    def _read_start(self, game: AnyGame) -> Any:
        if "FEN" not in self.tags:
            return game.start()
        if not isinstance(game, PositionSetup):
            raise self._fatal("bad-tag", "FEN", _("A record of {game} cannot start from a FEN.", game=game.name))
        try:
            return game.set_up(read_fen(self.tags["FEN"].value), to_play=True)
        except (BadPosition, Illegal) as error:
            raise self._fatal("bad-position", "FEN", str(error)) from None

    def _read_claims(self, game: AnyGame) -> None:
        typed = self.tags["Result"].value if "Result" in self.tags else None
        try:
            self._standardise_result(game)
            if not self._record.main.moves:
                self.bye = find_bye(self.players, _termination(self.tags))
            if result := self.tags.get("Result"):
                self.claim = read_result(self._record, result.value, game.seats, self.bye)
            if self.bye:
                self._set_bye_points(self.bye, typed)
        except ValueError as error:
            self._report("bad-tag", "Result", str(error))
        try:
            if score := self.tags.get("Score"):
                self.claimed_scores = read_scores(score.value, game.seats)
        except ValueError as error:
            self._report("bad-tag", "Score", str(error))

    def _set_bye_points(self, bye: Bye, typed_result: str | None) -> None:
        """Gives a point to a player whose opponent is written as BYE, unless the record has another result."""
        closing = self._record.closing
        if self.claim.is_decided or (closing and closing.text != UNFINISHED):
            return
        is_implied = bye.points is None and not _termination(self.tags) and any(map(is_bye_word, self.players))
        if is_implied:
            self.bye = bye._replace(points=1.0)
        if may_mean_absence(typed_result) or (is_implied and any(map(may_mean_absence, self.players))):
            message = _(
                "休み counts as a bye with a point. Write 不戦勝 if that is meant, or the result 欠席 for no point."
            )
            self._report("no-opponent", "Result", message)

    def _standardise_result(self, game: AnyGame) -> None:
        """Replaces a typed result, such as the winner's name, with the usual tags. Raises ValueError."""
        result = self.tags.get("Result")
        if result is None or result.value in _USUAL_RESULTS:
            return
        standard = standard_tags(result.value.strip(), self._table(game))
        if "Score" in standard and game.scores(self.start) is None:
            raise ValueError(
                _("{result} looks like scores, but {game} has no score.", result=quoted(result.value), game=game.name)
            )
        if "Score" in standard and "Score" in self.tags:
            score = self.tags["Score"].value
            if read_scores(score, game.seats) != read_scores(standard.pop("Score"), game.seats):
                raise ValueError(
                    _(
                        "The result gives the scores {result}, but Score says {score}.",
                        result=quoted(result.value),
                        score=quoted(score),
                    )
                )
        if "Termination" in standard and (termination := _termination(self.tags)):
            stated = termination_for_bye(termination)
            if stated and standard["Termination"] == FULL_POINT_BYE:  # a bare "bye" gives way to "half-point bye"
                standard["Termination"] = stated
            elif stated not in (FULL_POINT_BYE, standard["Termination"]):
                raise ValueError(
                    _(
                        "The result {result} contradicts {termination}.",
                        result=quoted(result.value),
                        termination=quoted(termination),
                    )
                )
        for name, value in standard.items():
            self.tags[name] = result._replace(name=name, value=value)

    def _table(self, game: AnyGame) -> ResultContext:
        seat_tags = player_tags(game, game.seats)
        written = [name for name in self.tags if name in seat_tags]
        by_colour = seat_tags[0] in self.tags and canonical_tag_name(self.tags[seat_tags[0]].name) == "White"
        return ResultContext(
            self.players,
            sides=game.sides or (("White", "Black") if by_colour else ()),
            in_seat_order=written == sorted(written, key=seat_tags.index),
            by_colour=by_colour,
            best_score_wins=not isinstance(game, Auctions),
        )


class _RulesUnknown(Exception):
    """The tags have an error, already reported, that leaves the rules or the start position unknown."""


@lru_cache(maxsize=64)
def _options_by_name(game_class: type[AnyGame]) -> Mapping[str, Option]:
    return {option.name: option for option in options_of(game_class)}


def _has_colon(tag: Tag) -> bool:
    return tag.name.endswith((":", "="))


def _name_distance(tag: Tag) -> tuple[bool, bool]:
    """Returns a sort key for how far the name is from its canonical form, ignoring case."""
    return _has_colon(tag), tag.name.lower().rstrip(":=") != (canonical_tag_name(tag.name) or "").lower()


def _same_game(first: str, second: str) -> bool:
    try:
        return find_game(first) is find_game(second)
    except UnknownGame:
        return False


@lru_cache(maxsize=256)
def _similar_option(name: str, game_class: type[AnyGame]) -> str | None:
    if canonical_tag_name(name):
        return None
    options = (*(option.name for option in game_class.schema), *OPTION_TAGS, SEATS)
    return next((option for option in options if _is_one_edit_apart(name.lower().rstrip(":="), option.lower())), None)


def _is_one_edit_apart(first: str, second: str) -> bool:
    """Returns whether the words differ by one changed, added or dropped letter, or by two swapped neighbours."""
    same = next(
        (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b), min(len(first), len(second))
    )
    a, b = first[same:], second[same:]
    return a[1:] == b[1:] or a[1:] == b or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])


def setting_names(games: Sequence[type[AnyGame]]) -> list[str]:
    return [*dict.fromkeys(option.name for game_class in games for option in options_of(game_class)), SEATS]


def read_setting(text: str) -> tuple[str, str]:
    """Reads `Option=value` as a canonical name and value. Raises ValueError unless some game accepts them."""
    try:
        return _read_setting(text, loaded_games())
    except ValueError:  # plug-ins are slow to load, so they are tried last
        return _read_setting(text, all_games())


def read_settings(options: Mapping[str, object]) -> dict[str, str]:
    """Like `read_setting`, for the options that a program gives."""
    return dict(read_setting(f"{name}={value}") for name, value in options.items())


def _read_setting(text: str, games: Sequence[type[AnyGame]]) -> tuple[str, str]:
    written, equals, value = (part.strip() for part in normalize_text(text).partition("="))
    name = next((name for name in setting_names(games) if name.lower() == written.lower()), None)
    if not name:
        error = _("There is no option {name}.", name=quoted(written))
        raise ValueError(render(sentences(error, suggest(written, setting_names(games)))))
    if not equals:
        raise ValueError(_("{option} needs a value, as in {option}=VALUE.", option=name))
    if name == SEATS:
        options = [number(SEATS, 2, 2, MAX_SEATS)]
    else:
        options = [option for game_class in games for option in options_of(game_class) if option.name == name]
    errors = []
    for option in options:
        try:
            return name, option.canonical(value)
        except ValueError as error:
            errors.append(error)
    raise BadOption(name, str(errors[0]))


def game_with_rules(defaults: DefaultRules) -> AnyGame:
    """Returns the game with these options. Raises BadOption."""
    game_class, options = defaults.game or DEFAULT_GAME, dict(defaults.options)
    try:
        seats = whole_number(options.pop(SEATS, str(game_class.seat_counts[0])), game_class.seat_counts)
    except ValueError as error:
        raise BadOption(
            SEATS, render(sentences(str(error), _("{game} takes no other number of seats.", game=game_class.name)))
        ) from None
    own_options = [option.name for option in game_class.schema]
    for name in options:
        if name in _options_by_name(game_class):
            continue
        if not own_options:
            raise BadOption(name, _("{game} has no options.", game=game_class.name))
        message = N_("This is not an option of {game}, which has {options}.")
        raise BadOption(name, _(message, game=game_class.name, options=ListOf(own_options)))
    return make_game(game_class, options, seats)


def tagged_forfeit(header: Header, seats: int) -> int | None:
    """Returns the seat that the Forfeit tag names, if it names one."""
    written = normalize_text(header.tags["Forfeit"].value) if "Forfeit" in header.tags else ""
    return next((seat for seat in range(seats) if written == str(seat + 1)), None)


def ends_in_forfeit(header: Header) -> bool:
    return (header.termination or "").lower() in _NO_SHOWS + _AT_THE_BOARD


def forfeits_at_the_board(header: Header) -> bool:
    """Returns whether the forfeit came after the game had begun, even if its moves were not written down."""
    return (header.termination or "").lower() in _AT_THE_BOARD
