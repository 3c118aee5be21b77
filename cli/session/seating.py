"""Decides who takes each seat: in a new game, and in a saved game that goes on.

A record remembers its bots only by their names. A seat called `search:level=3`, `search`, `greedy` or `random` is
played by that built-in player, and any other seat by a person. So a record can never start a program.
"""

import re
import time
from collections.abc import Sequence

from kifu.cli.matches.specs import BUILT_IN_KINDS, HUMAN, PlayerSpec, with_distinct_names
from kifu.core.abilities import Dice
from kifu.core.actions import Action
from kifu.core.engine.players import LEVELS
from kifu.core.game import AnyGame
from kifu.core.messages import _, ngettext
from kifu.notation.validate.game import ValidatedGame, validate_record
from kifu.notation.validate.header import player_tags
from kifu.notation.write.canonical import record_of
from kifu.notation.write.editor import GameEditor

PERSON, ENGINE = PlayerSpec(HUMAN, HUMAN), PlayerSpec("search", "search")


def new_game(
    game: AnyGame,
    specs: Sequence[PlayerSpec],
    fen: str | None = None,
    actions: Sequence[Action] = (),
    *,
    manual_dice: bool = False,
) -> GameEditor:
    """Returns a game of today between these players, which starts after `actions`."""
    names = (spec.name for spec in with_distinct_names(specs))
    players = dict(zip(player_tags(game, game.seats), names, strict=False))
    tags = {"Date": time.strftime("%Y.%m.%d"), **players}
    if manual_dice and isinstance(game, Dice):
        tags["Dice"] = "manual"
    if fen:
        tags["FEN"] = fen
    return GameEditor(validate_record(record_of(game, actions, tags)))


def has_real_dice(saved: ValidatedGame) -> bool:
    """Returns whether a saved game was begun with `manual_dice`."""
    return saved.header.values.get("Dice") == "manual"


def take_seats(editor: GameEditor, specs: Sequence[PlayerSpec] = (), level: int | None = None) -> list[PlayerSpec]:
    """Returns a player for each seat: first `specs`, and then those that the record names. Raises ValueError.

    If the engine's level changes, its seat is renamed, so that the game goes on at the new level next time.
    """
    seats = editor.game.seats
    if len(specs) > seats:
        raise ValueError(
            ngettext(
                "This game has {count} seat, not {given}.",
                "This game has {count} seats, not {given}.",
                seats,
                given=len(specs),
            )
        )
    recorded = [player_named(name) for name in editor.players]
    given = [at_level(spec, spec.level or level) for spec in specs]
    seated = with_distinct_names([*given, *(at_level(spec, level) for spec in recorded[len(specs) :])])
    if level and not any(spec.level == level for spec in seated):
        raise ValueError(_("--level is for a seat that the engine takes, and there is none. Add -p search."))
    for seat, (spec, earlier) in enumerate(zip(seated, recorded, strict=True)):
        if spec.kind == earlier.kind == ENGINE.kind and spec.level != earlier.level:
            editor.replace_player(seat, spec.name)
    return seated


def player_named(name: str | None) -> PlayerSpec:
    """Returns the player that a name in a record stands for."""
    kind, _colon, settings = re.sub("-[2-6]$", "", name or "").partition(":")  # a repeated name ends in -2, -3, ...
    if kind not in BUILT_IN_KINDS:
        return PERSON
    level = re.search(r"\blevel=([0-9])\b", settings)
    return at_level(PlayerSpec(kind, kind), int(level[1]) if level and int(level[1]) in LEVELS else None)


def recorded_level(names: Sequence[str | None], seat: int) -> int | None:
    """Returns the engine's level in this seat of a record. For a person's seat, it is the level that they faced."""
    players = [player_named(name) for name in names]
    if seat < len(players) and players[seat] != PERSON:
        return players[seat].level
    return next((player.level for player in players if player.level), None)


def at_level(spec: PlayerSpec, level: int | None) -> PlayerSpec:
    """Returns the engine at this level. Any other player, or an engine with its own budget, stays as it is."""
    if not level or spec.kind != ENGINE.kind or spec.budget or spec.clock:
        return spec
    has_own_name = spec.name.partition(":")[0] != ENGINE.name
    return spec._replace(name=spec.name if has_own_name else f"search:level={level}", level=level)
