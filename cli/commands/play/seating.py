"""Who takes which seat, in a new game and in one that goes on."""

import re
import time
from collections.abc import Sequence

import click

from kifu.cli.arena.players.specs import BUILT_IN, HUMAN, Spec, read_spec, with_distinct_names
from kifu.cli.arguments.starts import Start
from kifu.core.league.levels import LEVELS
from kifu.core.wording import counted
from kifu.notation.referee.checked import Checked
from kifu.notation.referee.header import player_tags
from kifu.notation.write.canonical import record_of
from kifu.notation.write.draft import Draft

_PERSON, _ENGINE = Spec(HUMAN, HUMAN), Spec("search", "search")


def new_game(start: Start, specs: Sequence[Spec], level: int | None, *, manual: bool, own_seat: int = 0) -> Draft:
    """Without `specs`, the person takes `own_seat`."""
    game = start.game
    table = [*specs, *[_PERSON if manual and not level else _ENGINE] * (game.seats - len(specs))]
    if not specs:
        table[own_seat] = _PERSON
    names = (spec.name for spec in with_distinct_names([_at_level(spec, spec.level or level) for spec in table]))
    tags = {"Date": time.strftime("%Y.%m.%d"), **dict(zip(player_tags(game, game.seats), names, strict=False))}
    if start.fen:
        tags["FEN"] = start.fen
    return Draft(Checked(record_of(game, start.actions, tags)))


def take_seats(draft: Draft, specs: Sequence[Spec], level: int | None) -> list[Spec]:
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
            draft.hand_over(seat, spec.name)
    return table


def _named(name: str) -> Spec:
    """That can be a built-in player, never a program."""
    kind, _, settings = re.sub("-[2-6]$", "", name).partition(":")
    if kind not in BUILT_IN:
        return _PERSON
    level = re.search(r"\blevel=([0-9])\b", settings)
    return _at_level(Spec(kind, kind), int(level[1]) if level and int(level[1]) in LEVELS else None)


def _at_level(spec: Spec, level: int | None) -> Spec:
    if not level or spec.kind != _ENGINE.kind or spec.budget or spec.clock:
        return spec
    levelled = read_spec(f"search:level={level}")._replace(bids=spec.bids)
    return levelled if spec.name.partition(":")[0] == _ENGINE.name else levelled._replace(name=spec.name)
