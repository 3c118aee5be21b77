"""Reconstructs a knockout from its games, checks that they fit together, and pairs the next round.

At tables of two the bracket is fixed: the winners of boards 1 and 2 meet at board 1 of the next round, and so on. At
larger tables the best of each table go on, and are dealt to the next tables by their places and then their seeds.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from kifu.core.events.results import KnockoutRound, Result
from kifu.core.events.round_robin import Pairing
from kifu.core.messages import N_, ListOf, Message, Text

THIRD_PLACE = KnockoutRound(0, for_third_place=True)
_ROUND_NAMES = (N_("Final"), N_("Semi-final"), N_("Quarter-final"))


def round_name(knockout_round: KnockoutRound) -> Message:
    """Returns the name of a round for people."""
    depth, for_third_place, replay = knockout_round
    if for_third_place:
        name = Message(N_("Third place"))
    elif depth < len(_ROUND_NAMES):
        name = Message(_ROUND_NAMES[depth])
    else:
        name = Message(N_("Round of {players}"), players=2 << depth)
    if replay > 1:
        return Message(N_("{round}, replay {number}"), round=name, number=replay)
    return Message(N_("{round}, replay"), round=name) if replay else name


class BracketError(ValueError):
    """The games do not make a bracket. `place` is that of the game at fault."""

    def __init__(self, message: Text, place: str) -> None:
        super().__init__(message)
        self.message, self.place = message, place


class KnockoutGame(NamedTuple):
    """A game, a bye or a withdrawal in a knockout."""

    place: str
    round: KnockoutRound
    result: Result
    board: int | None = None
    seeds: Sequence[int | None] = ()  # by seat
    awaits_result: bool = False
    advances: Sequence[str] = ()  # the players who go on by the organiser's decision
    qualifiers: int = 1  # how many of the table go on

    @property
    def players(self) -> list[str]:
        return [name for name in self.result.players if name]

    @property
    def absent(self) -> list[str]:
        """The players who did not come, and so cannot go on."""
        if self.result.is_bye:
            return [] if self.result.winners else self.players
        return [name for name in self.players if name not in self.result.present]

    def error(self, text: str, **arguments: object) -> BracketError:
        return BracketError(Message(text, round=round_name(self.round), **arguments), self.place)


@dataclass(eq=False)
class Match:
    """One table of one round, with its replays."""

    games: list[KnockoutGame]  # with the replays last
    board: int = 0
    qualified: list[str] = field(default_factory=list)  # the best first
    undecided: list[str] = field(default_factory=list)  # those who await a result or a replay
    awaited: KnockoutGame | None = None  # the game whose result is missing
    places: dict[str, int] = field(default_factory=dict)  # in the first game, from 0

    @property
    def players(self) -> list[str]:
        return list(dict.fromkeys(name for game in self.games for name in game.players))

    @property
    def withdrawn(self) -> list[str]:
        return [name for game in self.games if game.result.withdraws for name in game.players]

    @property
    def open_places(self) -> int:
        return self.games[0].qualifiers - len(self.qualified)

    def decide(self, in_next_round: Collection[str]) -> None:
        """Works out who goes on. A next round that was paired by hand may show who went on after a draw."""
        self.undecided = list(
            dict.fromkeys(name for game in self.games if not game.round.replay for name in game.players)
        )
        for replay, group in groupby(self.games, lambda game: game.round.replay):
            games = list(group)
            if not self.undecided and all(game.awaits_result and not game.advances for game in games):
                continue  # The replay was paired, but the organiser then decided without it.
            if self.awaited or not self.undecided:
                raise games[0].error(N_("{round}: this game is a replay, but the game before it was not drawn."))
            if {name for game in games for name in game.players} != set(self.undecided):
                raise games[0].error(N_("{round}: this game should be between {names}."), names=ListOf(self.undecided))
            self._apply(games, is_replay=replay > 0)
        chosen = [name for name in self.undecided if name in in_next_round]
        if not self.awaited and len(chosen) == self.open_places:
            self.qualified, self.undecided = self.qualified + chosen, []

    def _apply(self, games: Sequence[KnockoutGame], *, is_replay: bool) -> None:
        """Applies one game, or the games of a match that have the same Round."""
        last = next((game for game in reversed(games) if game.advances), games[-1])
        self.awaited = None if last.advances else next((game for game in games if game.awaits_result), None)
        if self.awaited:
            return
        places = _places_in(games)
        if not is_replay:
            self.places = places
        absent = set(places).difference(name for game in games for name in game.players if name not in game.absent)
        if last.advances and absent == set(places):  # The organiser may let one of two absent players go on.
            absent = set()
        contenders = sorted((name for name in places if name not in absent), key=places.__getitem__)
        self.undecided = []
        for _place, group in groupby(contenders, places.__getitem__):
            level = list(group)
            if len(level) > self.open_places:
                self.undecided = level if self.open_places else []
                break
            self.qualified += level
        if last.advances:
            self._apply_decision(last)
        elif any(last.result.players[seat] in self.undecided for seat in last.result.unplaced_seats()):
            text = N_(
                "{round}: the best {number} go on, but the result does not show who they are. "
                "Write the names under FinishingOrder, from first to last."
            )
            raise last.error(text, number=last.qualifiers)

    def _apply_decision(self, game: KnockoutGame) -> None:
        chosen = [name for name in game.advances if name not in self.qualified]
        for name in chosen:
            if name not in self.undecided:
                raise game.error(N_("{round}: Advances names {name}, who is out according to the result."), name=name)
        if self.undecided and len(chosen) != self.open_places:
            text = N_("{round}: Advances must name {number} of {names}.")
            raise game.error(text, number=self.open_places, names=ListOf(self.undecided))
        self.qualified, self.undecided = self.qualified + chosen, []


def _places_in(games: Sequence[KnockoutGame]) -> dict[str, int]:
    """Returns each player's place from 0. Several games are added up."""
    if len(games) == 1:
        result = games[0].result
        return {name: place for name, place in zip(result.players, result.places(), strict=True) if name}
    totals: defaultdict[str, float] = defaultdict(float)
    for game in games:
        for name in game.players:
            totals[name] += game.result.share(game.result.players.index(name))
    return {name: sum(other > total for other in totals.values()) for name, total in totals.items()}


class BracketPlace(NamedTuple):
    """How far a player has come. A lower value is a better place."""

    depth: int  # of the last round that the player reached
    order: int = 0  # the place in the final, or the outcome of the third-place game
    is_settled: bool = True  # False while the player has games to come


class Bracket:
    """The knockout so far. There must be at least one game. Raises BracketError."""

    def __init__(self, games: Sequence[KnockoutGame]) -> None:
        self.has_tables_of_two = all(len(game.players) <= 2 for game in games)
        self.seeds = {
            name: seed
            for game in games
            for name, seed in zip(game.result.players, game.seeds, strict=False)
            if name and seed
        }
        games_by_round = defaultdict(list)
        for game in sorted(games, key=lambda game: (-game.round.depth, game.round.replay, game.board or 0)):
            games_by_round[game.round._replace(replay=0)].append(game)
        matches = {key: _group_into_matches(round_games) for key, round_games in games_by_round.items()}
        self.third_place = next(iter(third_place := matches.pop(THIRD_PLACE, [])), None)
        if len(third_place) > 1:
            raise third_place[1].games[0].error(N_("{round}: this round has too many tables."))
        if self.third_place and not matches:
            raise self.third_place.games[0].error(N_("{round}: the round before this one is missing."))
        self.rounds = {key.depth: round_matches for key, round_matches in matches.items()}  # the earliest first
        self.first_depth, self.last_depth = max(self.rounds), min(self.rounds)
        for depth, round_matches in self.rounds.items():
            self._number_boards(depth, round_matches)
            in_next_round = {name for match in self.rounds.get(depth - 1, ()) for name in match.players}
            for match in round_matches:
                match.decide(in_next_round)
            if depth < self.first_depth:
                self._check_players(depth)
        if self.third_place:
            self._check_third_place(self.third_place)

    @property
    def matches(self) -> list[Match]:
        return [*(match for matches in self.rounds.values() for match in matches), *filter(None, [self.third_place])]

    @property
    def players(self) -> list[str]:
        """Everybody in the bracket, in the order of seeding."""
        return sorted(dict.fromkeys(name for match in self.matches for name in match.players), key=self._seed)

    @property
    def awaited(self) -> list[KnockoutGame]:
        return [match.awaited for match in self.matches if match.awaited]

    @property
    def winner(self) -> str | None:
        return next((name for match in self.rounds.get(0, ()) for name in match.qualified), None)

    def places(self) -> dict[str, BracketPlace]:
        """Players who went out in the same round share a place, unless a third-place game separates them."""
        places = {}
        for depth, matches in self.rounds.items():
            for match in matches:
                for name in match.players:
                    if name in match.undecided:
                        places[name] = BracketPlace(depth, -1, is_settled=False)
                    elif not depth and match.withdrawn == match.players:  # behind all who played in the final
                        places[name] = BracketPlace(0, 1 + len(self.players))
                    elif name not in match.qualified:
                        places[name] = BracketPlace(depth, 0 if depth else 1 + match.places.get(name, 0))
                    else:
                        places[name] = BracketPlace(max(depth - 1, 0), -1, is_settled=not depth)
        if playoff := self.third_place:
            for name in playoff.players:
                places[name] = BracketPlace(1, -2 if name in playoff.qualified else -1, not playoff.undecided)
        return places

    def layout(self) -> dict[int, list[Match | None]]:
        """Returns the tables of every round by depth, with None for those that are not paired.

        At tables of two, a table is placed beside the one that its winner went on to, even if that was paired by hand.
        """
        if not self.has_tables_of_two:
            return {depth: [*self.rounds.get(depth, [None])] for depth in range(self.first_depth, -1, -1)}
        slots: dict[int, list[Match | None]] = {}
        for depth in range(self.first_depth + 1):
            column: list[Match | None] = [None] * (1 << depth)
            later = enumerate(slots.get(depth - 1, ()))
            next_slot = {name: slot for slot, match in later if match for name in match.players}
            for match in sorted(
                self.rounds.get(depth, ()), key=lambda match: next_slot.keys().isdisjoint(match.players)
            ):
                beside = [
                    2 * next_slot[name] + side for name in match.qualified if name in next_slot for side in (0, 1)
                ]
                wanted = sorted(beside, key=lambda slot: slot != match.board - 1) or [match.board - 1]
                column[next(slot for slot in (*wanted, *range(len(column))) if not column[slot])] = match
            slots[depth] = column
        return dict(reversed(slots.items()))

    def next_tables(self, seats: int, leaving: Collection[str], *, third_place: bool) -> list[Pairing]:
        """Returns the replays if any are due, and otherwise the next round. It is empty if the knockout is over.

        No game may be awaiting its result. The players who are `leaving` keep their seats in a fixed bracket.
        """
        if replays := [_replay(match) for match in self.matches if match.undecided]:
            return replays
        self._check_last_round_is_whole()
        matches, depth = self.rounds[self.last_depth], self.last_depth - 1
        if depth < 0:
            tables = []
        elif self.has_tables_of_two:
            tables = self._next_pairs(matches, depth)
        else:
            places = {name: place for match in matches for place, name in enumerate(match.qualified)}
            names = sorted(places, key=lambda name: (places[name], self._seed(name)))
            tables = _deal([name for name in names if name not in leaving], seats, depth)
            tables += [Pairing(KnockoutRound(depth), None, [name]) for name in names if name in leaving]
        losers = self._beaten_semi_finalists()
        if third_place and not self.third_place and len(losers) > 1:
            tables.append(Pairing(THIRD_PLACE, 2, self._allocate_colours(losers)))
        return tables

    def _seed(self, name: str) -> float:
        return self.seeds.get(name, math.inf)

    def _beaten_semi_finalists(self) -> list[str]:
        """Returns those who lost a semi-final and have not withdrawn."""
        return [
            name
            for match in self.rounds.get(1, ())
            for name in match.players
            if name not in (*match.qualified, *match.undecided, *match.withdrawn)
        ]

    def _next_pairs(self, matches: Iterable[Match], depth: int) -> list[Pairing]:
        boards = defaultdict(list)
        for match in matches:
            for name in match.qualified:
                boards[(match.board + 1) // 2].append(name)
        return [Pairing(KnockoutRound(depth), board, self._allocate_colours(names)) for board, names in boards.items()]

    def _allocate_colours(self, names: Iterable[str]) -> list[str]:
        """White goes to the player who has had it less in the knockout, and otherwise to the higher seed."""
        difference = Counter[str | None]()
        for match in self.matches:
            for game in match.games:
                if len(game.result.present) == 2 and not game.result.is_bye:
                    difference.update(dict(zip(game.result.players, (1, -1), strict=False)))
        return sorted(names, key=lambda name: (difference[name], self._seed(name)))

    def _number_boards(self, depth: int, matches: Sequence[Match]) -> None:
        """Keeps the Board numbers if they are places in the bracket, and otherwise numbers the tables in order."""
        most = 1 << depth if self.has_tables_of_two or not depth else len(matches)
        tables = [match for match in matches if self.has_tables_of_two or match.withdrawn != match.players]
        if len(tables) > most:
            raise tables[most].games[0].error(N_("{round}: this round has too many tables."))
        boards = [match.games[0].board or 0 for match in matches]
        are_usable = len(set(boards)) == len(boards) and 0 < min(boards) <= max(boards) <= most
        for number, (match, board) in enumerate(zip(matches, boards, strict=True), 1):
            match.board = board if are_usable else number

    def _check_players(self, depth: int) -> None:
        """Checks that a round has exactly those who went on. The latest round may still lack some of them."""
        if depth + 1 not in self.rounds:
            raise self.rounds[depth][0].games[0].error(N_("{round}: the round before this one is missing."))
        earlier = {name: match for match in self.rounds[depth + 1] for name in match.players}
        # In a first round that was typed by hand, the byes may have no rows.
        may_have_byes = depth + 1 == self.first_depth and not self.seeds
        unwritten_byes = (2 << depth) - len(self.rounds[depth + 1]) if may_have_byes else 0
        for match in self.rounds[depth]:
            for name in match.players:
                if name in earlier and name not in earlier[name].qualified:
                    text = N_("{round}: {name} plays here, but did not go on from the game at {place}.")
                    raise match.games[0].error(text, name=name, place=earlier[name].games[-1].place)
                unwritten_byes -= name not in earlier
                if unwritten_byes < 0:
                    text = N_("{round}: {name} plays here, but was not in the round before.")
                    raise match.games[0].error(text, name=name)
        if depth > self.last_depth or not depth:
            self._check_nobody_is_missing(depth)

    def _check_nobody_is_missing(self, depth: int) -> None:
        present = {name for match in self.rounds[depth] for name in match.players}
        for match in self.rounds[depth + 1]:
            if match.undecided:
                raise match.games[-1].error(N_("{round}: this game is not decided, but the next round has begun."))
            for name in match.qualified:
                if name not in present:
                    text = N_("{round}: {name} went on from this game, but is missing from the next round.")
                    raise match.games[-1].error(text, name=name)

    def _check_last_round_is_whole(self) -> None:
        matches = self.rounds[self.last_depth]
        if self.last_depth < self.first_depth:
            self._check_nobody_is_missing(self.last_depth)
        has_gap = self.seeds and max(self.seeds.values()) > len(self.players)
        is_short = self.has_tables_of_two and len(self.rounds) == 1 and len(matches) < 1 << self.last_depth
        if self.last_depth and (is_short or has_gap):
            text = N_("{round}: a table is missing from the knockout. A player with a bye needs a row too.")
            raise self.rounds[self.first_depth][0].games[0].error(text)

    def _check_third_place(self, match: Match) -> None:
        match.decide(())
        match.board = 2
        for name in match.players:
            if name not in self._beaten_semi_finalists():
                raise match.games[0].error(N_("{round}: {name} plays here, but did not lose a semi-final."), name=name)


def _group_into_matches(games: Iterable[KnockoutGame]) -> list[Match]:
    """Groups the games of one round, which are given with the replays last."""
    matches: list[Match] = []
    match_of: dict[str, Match] = {}
    byes_by_board: dict[int | None, Match] = {}  # A withdrawal and the opponent's bye are two sheets of one board.
    for game in games:
        match = next((match_of[name] for name in game.players if name in match_of), None)
        if game.round.replay and not match:
            raise game.error(N_("{round}: this game is a replay, but the game before it was not drawn."))
        if match and not game.round.replay and set(game.players) != set(match.players):
            name = next(name for name in game.players if name in match.players)
            text = N_("{round}: {name} plays both here and at {place}.")
            raise game.error(text, name=name, place=match.games[0].place)
        if not match and game.result.is_bye and game.board:
            other = byes_by_board.get(game.board)
            match = other if other and (other.withdrawn or game.result.withdraws) else None
        if not match:
            matches.append(match := Match([]))
        match.games.append(game)
        match_of |= dict.fromkeys(game.players, match)
        if game.result.is_bye:
            byes_by_board[game.board] = match
    return matches


def _replay(match: Match) -> Pairing:
    """Each player moves up one seat, so that two players change colours."""
    last = match.games[-1]
    first, *others = [name for name in last.players if name in match.undecided]
    next_round = last.round._replace(replay=last.round.replay + 1)
    return Pairing(next_round, match.board, [*others, first], qualifiers=match.open_places)


def first_round(players: Sequence[str], seats: int) -> list[Pairing]:
    """Seats the players, who are given in the order of seeding. A table of one is a bye for a top seed."""
    depth = 0
    while seats ** (depth + 1) < len(players):
        depth += 1
    if seats > 2:
        return _deal(players, seats, depth)
    seeds = [0]
    for _round in range(depth + 1):  # Each seed meets the weakest that is left, so 1 and 2 meet only in the final.
        seeds = [seed for top in seeds for seed in (top, 2 * len(seeds) - 1 - top)]
    tables = zip(seeds[::2], seeds[1::2], strict=True)
    return [
        Pairing(KnockoutRound(depth), board, [players[seed] for seed in table if seed < len(players)])
        for board, table in enumerate(tables, 1)
    ]


def _deal(players: Sequence[str], seats: int, depth: int) -> list[Pairing]:
    """Deals the players to tables back and forth. As many go on as the next round has room for, but at most half."""
    if not players:
        return []
    count = min(len(players), max(2, math.ceil(len(players) / seats))) if depth else 1
    tables: list[list[str]] = [[] for _table in range(count)]
    for name, table in zip(players, _back_and_forth(tables), strict=False):
        table.append(name)
    qualifiers = max(1, min(seats**depth // count, seats // 2, min(map(len, tables)) - 1))
    return [Pairing(KnockoutRound(depth), board, table, qualifiers=qualifiers) for board, table in enumerate(tables, 1)]


def _back_and_forth(tables: Sequence[list[str]]) -> Iterator[list[str]]:
    while True:
        yield from tables
        yield from reversed(tables)
