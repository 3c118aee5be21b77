"""Who takes which seat, in a new game and in one that goes on.
The bots at the table. The engine sits down only when its turn comes, so a person can begin meanwhile.
"""

import re
import time
from collections.abc import Sequence
from typing import Any

import click

from kifu.cli.arguments.positions import StartPosition
from kifu.cli.matches.engine_loader import BackgroundCompiler
from kifu.cli.matches.roster import Roster
from kifu.cli.matches.specs import (
    BUILT_IN_KINDS,
    HUMAN,
    SEARCHING_KINDS,
    PlayerSpec,
    parse_player_spec,
    with_distinct_names,
)
from kifu.cli.matches.timekeeper import Timekeeper
from kifu.core.actions import Action
from kifu.core.engine.players import LEVELS, Player
from kifu.core.messages import counted
from kifu.core.seeds import derive_seed
from kifu.notation.validate.game import validate_record
from kifu.notation.validate.header import player_tags
from kifu.notation.write.canonical import record_of
from kifu.notation.write.editor import GameEditor

_PERSON, _ENGINE = PlayerSpec(HUMAN, HUMAN), PlayerSpec("search", "search")


def new_game(
    start: StartPosition, specs: Sequence[PlayerSpec], level: int | None, *, manual: bool, own_seat: int = 0
) -> GameEditor:
    """Without `specs`, the person takes `own_seat`."""
    game = start.game
    table = [*specs, *[_PERSON if manual and not level else _ENGINE] * (game.seats - len(specs))]
    if not specs:
        table[own_seat] = _PERSON
    names = (spec.name for spec in with_distinct_names([_at_level(spec, spec.level or level) for spec in table]))
    tags = {"Date": time.strftime("%Y.%m.%d"), **dict(zip(player_tags(game, game.seats), names, strict=False))}
    if start.fen:
        tags["FEN"] = start.fen
    return GameEditor(validate_record(record_of(game, start.actions, tags)))


def take_seats(draft: GameEditor, specs: Sequence[PlayerSpec], level: int | None) -> list[PlayerSpec]:
    """A seat that no -p fills goes by its name in the record, which therefore follows a change of level."""
    names = draft.players
    if len(specs) > len(names):
        raise click.UsageError(f"this game has {counted(len(names), 'seat')}, not {len(specs)}")
    recorded = [_named(name or "") for name in names]
    given = [_at_level(spec, spec.level or level) for spec in specs]
    table = with_distinct_names([*given, *(_at_level(spec, level) for spec in recorded[len(specs) :])])
    if level and not any(spec.level == level for spec in table):
        raise click.UsageError("--level is for a seat that search takes, and there is none; add -p search")
    for seat, (spec, before) in enumerate(zip(table, recorded, strict=True)):
        if spec.kind == before.kind == _ENGINE.kind and spec.level != before.level:
            draft.replace_player(seat, spec.name)
    return table


def _named(name: str) -> PlayerSpec:
    """That can be a built-in player, never a program."""
    kind, _, settings = re.sub("-[2-6]$", "", name).partition(":")
    if kind not in BUILT_IN_KINDS:
        return _PERSON
    level = re.search(r"\blevel=([0-9])\b", settings)
    return _at_level(PlayerSpec(kind, kind), int(level[1]) if level and int(level[1]) in LEVELS else None)


def _at_level(spec: PlayerSpec, level: int | None) -> PlayerSpec:
    if not level or spec.kind != _ENGINE.kind or spec.budget or spec.clock:
        return spec
    levelled = parse_player_spec(f"search:level={level}")._replace(bids=spec.bids)
    return levelled if spec.name.partition(":")[0] == _ENGINE.name else levelled._replace(name=spec.name)


class Opponents:
    def __init__(
        self, specs: Sequence[PlayerSpec], roster: Roster, warming: BackgroundCompiler, seed: int, fen: str | None
    ) -> None:
        """Raises Trouble if a program cannot start."""
        self.roster, self.warming, self.seed, self.fen = roster, warming, seed, fen
        self._timekeeper = Timekeeper(specs)
        self._specs = {seat: spec for seat, spec in enumerate(specs) if spec.kind != HUMAN}
        self._players = {
            seat: self._player(seat) for seat, spec in self._specs.items() if spec.kind not in SEARCHING_KINDS
        }

    def have(self, seat: int) -> bool:
        return seat in self._specs

    def get_ready(self) -> None:
        if len(self._players) < len(self._specs):
            self.warming.begin()

    def choose(self, seat: int, state: Any, history: Sequence[Action]) -> Action:
        if seat not in self._players:
            self.warming.finish()
            self._players[seat] = self._player(seat)
        return self._players[seat].choose(state, history)

    def _player(self, seat: int) -> Player:
        seed = derive_seed(self.seed, seat)
        return self.roster.player(self._specs[seat], self.warming.game, seed, self.fen, self._timekeeper)
