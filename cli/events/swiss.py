"""Works out from the earlier rounds of a Swiss who plays in the next round, and under which rules.

kifu keeps no file of its own for an event. The scoresheets carry each player's seed and announced absences.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from kifu.cli.errors import CommandError
from kifu.cli.events.games import EventGame, EventReader, LeftOut, Records, event_name, unreadable_tag
from kifu.cli.events.notices import Notice, Notify
from kifu.core.events.results import Result
from kifu.core.messages import N_, ListOf, Message, Text, _, did_you_mean, quoted, sentences
from kifu.notation.parse.player_list import Entrant, read_rounds
from kifu.notation.player_names import PlayerNames, display_name
from kifu.notation.split.spreadsheet import parse_whole_number
from kifu.notation.syntax.results import HALF_POINT_BYE, WITHDRAWN, ZERO_POINT_BYE
from kifu.notation.syntax.tags import ABSENCE_TAGS, SEATS, SEED_TAGS
from kifu.notation.validate.header import DefaultRules

RESULTS_MISSING = N_("The next round is not paired until every result is in and can be read.")


class EarlierGame(NamedTuple):
    result: Result
    source: EventGame
    seeds: list[int | None]  # by seat
    absences: list[frozenset[int]]  # by seat


def read_earlier_games(reader: EventReader, records: Records, notify: Notify) -> list[EarlierGame]:
    """Returns the games so far. Raises CommandError if any is invalid, is disputed or still lacks its result."""
    games, errors = [], []
    for game in reader.read(records, needs_names=False):
        if game.knockout:
            raise CommandError(_("The knockout has begun at {place}. Use --knockout to go on.", place=game.place))
        if game.awaits_result:
            errors.append(missing_result(game.result, game.place))
        result = game.result._replace(round=game.result.round or parse_whole_number(game.round) or 0)
        seats = len(result.players)
        seeds = [parse_whole_number(game.tags.get(tag, "")) for tag in SEED_TAGS[:seats]]
        absences = [_read_absences(game, tag, errors) for tag in ABSENCE_TAGS[:seats]]
        games.append(EarlierGame(result, game, seeds, absences))
    for error in errors:
        notify(error)
    if errors or reader.left_out[LeftOut.INVALID] or reader.left_out[LeftOut.DISPUTED]:
        raise CommandError(_(RESULTS_MISSING))
    return games


def missing_result(result: Result, place: str) -> Notice:
    players = ListOf([name or "?" for name in result.players])
    return Notice("error", Message(N_("The game between {players} has no result yet."), players=players), place)


def _read_absences(game: EventGame, tag: str, errors: list[Notice]) -> frozenset[int]:
    try:
        return read_rounds(game.tags.get(tag, ""))
    except ValueError as error:
        errors.append(Notice("error", unreadable_tag(tag, error), game.place))
        return frozenset()


class SwissHistory:
    """What the earlier rounds say about the players. A bye may be written ahead of its round."""

    def __init__(self, games: Sequence[EarlierGame]) -> None:
        self.event = event_name([game.source for game in games])
        games = sorted(games, key=lambda game: game.result.round)
        results = [game.result for game in games]
        self.last_round = last = _last_round(results)
        self.next_round = last + 1
        self.results = [result for result in results if result.round <= last]
        self.last_seen: dict[str, int] = {}  # the round of each player's last sheet
        self.withdrawn: set[str] = set()
        self.absences: dict[str, frozenset[int]] = {}
        seeds: dict[str, int] = {}
        for game in games:
            for name, seed, absences in zip(game.result.players, game.seeds, game.absences, strict=True):
                if not name or game.result.round > self.next_round:
                    continue
                self.last_seen[name] = game.result.round
                if game.result.withdraws:
                    self.withdrawn.add(name)
                else:
                    self.withdrawn.discard(name)
                if seed or absences:
                    self.absences[name] = absences
                seeds[name] = seed or seeds.get(name, 0)
        self.seeding = sorted(seeds, key=lambda name: (not seeds[name], seeds[name]))
        self.with_early_bye = {name for name, number in self.last_seen.items() if number > last}
        # A sheet without a round may be of the last one.
        self.active = {name for name, number in self.last_seen.items() if not 0 < number < last} - self.withdrawn
        # Only a round that carries its seeding has a sheet for everybody who stays on.
        self.knows_who_left = any(game.result.round == last and any(game.seeds) for game in games)


def next_rules(earlier: Sequence[Result], given: DefaultRules) -> DefaultRules:
    """Returns the rules of the last round, changed only where `given` says so."""
    # A bye that was typed by hand seldom states any rules.
    results = [result for result in earlier if not result.is_bye] or earlier
    if given.game:
        results = [result for result in results if result.rules.name == given.game.name]
    if not results:
        return given
    last_round = max(result.round for result in results)
    latest = Counter(result.rules for result in results if result.round == last_round)
    usual = max(latest, key=lambda rules: (rules.seats, latest[rules]))
    # Where the players do not divide, every table of a round may be short of seats.
    seats = max(result.rules.seats for result in results if result.rules.name == usual.name)
    return DefaultRules(type(usual.game()), {**dict(usual.options), SEATS: str(seats), **given.options})


def _last_round(results: Sequence[Result]) -> int:
    """Returns the highest round with a game or, if no game has a Round, the most games that anybody has played."""
    highest = max((result.round for result in results if not result.is_bye), default=0)
    games_played = Counter(name for result in results if not result.round for name in result.players if name)
    return highest or max(games_played.values(), default=0)


class Changes(NamedTuple):
    """The players who come or go in this round. Each field is named after its option of `kifu pair`."""

    join: Sequence[str] = ()
    withdraw: Sequence[str] = ()
    bye: Sequence[str] = ()
    absent: Sequence[str] = ()


class Participants:
    """The players of the next round. `entrants` are those who play on; without any, the history says who does."""

    def __init__(
        self, entrants: Sequence[Entrant], changes: Changes, history: SwissHistory, names: PlayerNames
    ) -> None:
        self._history, self._names = history, names
        self.notes: list[Text] = []
        joining = [self._player_called(name) for name in changes.join]
        self.seeding = self._seeding_from_list(entrants, joining) if entrants else self._seeding_from_history(joining)
        self.seeding += [name for name in dict.fromkeys(joining) if name not in self.seeding]
        self.absences = history.absences | {
            entrant.name: entrant.absent for entrant in entrants if entrant.absent is not None
        }
        available = [name for name in self.seeding if name not in history.with_early_bye]
        absent = [name for name in available if history.next_round in self.absences.get(name, ())]
        # This maps each player who has no game to the Termination tag of that player's sheet.
        self.sitting_out = {name: ZERO_POINT_BYE for name in absent if name not in joining} | self._requests(changes)
        self.playing = [name for name in available if name not in self.sitting_out]
        known = history.last_seen.keys()
        self.notes += newcomer_notes(self.seeding, known, known - set(self.playing))

    def _player_called(self, name: str) -> str:
        name = display_name(name)
        return name if name in self._history.last_seen else self._names.player(name)  # bots' names are never merged

    def _seeding_from_list(self, entrants: Sequence[Entrant], joining: Sequence[str]) -> list[str]:
        names, history = [entrant.name for entrant in entrants], self._history
        withdrawn = [name for name in names if name in history.withdrawn and name not in joining]
        unlisted = sorted(history.active.difference(names, joining))
        for name in names:
            if name not in history.last_seen and name not in joining:
                _refuse_misspelling(name, unlisted)
        self._note(N_("Players who have withdrawn are not paired: {names}. Use --join to bring one back."), withdrawn)
        self._note(N_("Players who are not listed are out from now on: {names}. Use --absent for one round."), unlisted)
        return [name for name in names if name not in withdrawn]

    def _seeding_from_history(self, joining: Sequence[str]) -> list[str]:
        history = self._history
        remaining = [name for name in history.seeding if name not in history.withdrawn or name in joining]
        missing = [name for name in remaining if name not in history.active and name not in joining]
        if not history.knows_who_left:
            text = N_("Players who were not in round {round} are still paired: {names}. Use --withdraw to remove one.")
            self._note(text, missing)
            return remaining
        text = N_("Players who were not in round {round} are not paired: {names}. Use --join to bring one back.")
        self._note(text, [name for name in missing if history.last_seen[name] == history.last_round - 1])
        return [name for name in remaining if name not in missing]

    def _requests(self, changes: Changes) -> dict[str, str]:
        """Returns the Termination tag for each player who withdraws or asks to miss this round."""
        requests: dict[str, str] = {}
        by_termination = {WITHDRAWN: changes.withdraw, HALF_POINT_BYE: changes.bye, ZERO_POINT_BYE: changes.absent}
        for termination, names in by_termination.items():
            for name in map(self._player_called, names):
                require_among([name], self.seeding)
                if name in self._history.with_early_bye:
                    number = self._history.next_round
                    raise CommandError(_("{name} already has a sheet for round {round}.", name=name, round=number))
                if requests.setdefault(name, termination) != termination:
                    raise CommandError(_("{name} can have only one of --withdraw, --bye and --absent.", name=name))
        return requests

    def _note(self, text: str, names: Sequence[str]) -> None:
        if names:
            self.notes.append(Message(text, names=ListOf(names), round=self._history.last_round))


def require_among(names: Iterable[str], players: Sequence[str]) -> None:
    for name in names:
        if name not in players:
            error = _("{name} is not among the players.", name=quoted(name))
            raise CommandError(str(sentences(error, did_you_mean(name, players))))


def newcomer_notes(players: Iterable[str], known: Collection[str], others: Collection[str]) -> Iterator[Text]:
    """Points out each player who has no results, and who may be one of the `others` misspelt."""
    for name in players:
        if known and name not in known:
            yield sentences(Message(N_("{name} has no results so far."), name=name), did_you_mean(name, sorted(others)))


def _refuse_misspelling(newcomer: str, unlisted: Iterable[str]) -> None:
    """A misspelt name would be paired without its points and its earlier opponents."""
    for name in unlisted:
        if did_you_mean(newcomer, [name]):
            text = N_(
                "{newcomer} has no results, and {name} is missing from the list. "
                "Correct the spelling, or add --join {newcomer} if this is a new player."
            )
            raise CommandError(_(text, newcomer=quoted(newcomer), name=quoted(name)))
