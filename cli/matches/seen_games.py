"""Recognises games that were seen before, by their moves."""

import hashlib
from collections.abc import Iterable
from functools import lru_cache

from kifu.core.actions import Action
from kifu.core.events.estimates import trusted_symmetries
from kifu.core.events.results import Result
from kifu.core.game import AnyGame
from kifu.notation.syntax.positions import read_fen
from kifu.notation.validate.game import ValidatedGame

_MAX_CACHED_ACTIONS = 4096


def moves_and_fingerprint(validated: ValidatedGame) -> tuple[str, bytes | None]:
    """Returns a game's moves, each followed by a space, and its fingerprint, which is None if it has no moves.

    Two games have the same fingerprint if their rules are equal and their moves are equal or mirror images.
    """
    game, tags = validated.game, validated.header.tags
    if game is None:
        return "", None
    writer = _move_writer(game)
    images = writer.images(validated.replay.actions)
    if not images:
        return "", None
    moves = images[0]  # the first symmetry is the identity
    if "FEN" in tags:
        cells = read_fen(tags["FEN"].value).cells
        images = [symmetry.cells(cells) + image for symmetry, image in zip(writer.symmetries, images, strict=True)]
    return moves, hashlib.blake2b((writer.rules + min(images)).encode(), digest_size=16).digest()


class _MoveWriter:
    """Writes actions under each symmetry of a game. Without its caches, standings would take twice as long."""

    def __init__(self, game: AnyGame) -> None:
        self.rules = ascii((game.name, game.seats, sorted(game.options.items())))
        self.symmetries = trusted_symmetries(game)
        self._write_cached = lru_cache(_MAX_CACHED_ACTIONS)(self._write)
        # The bulk validator reuses its action objects, and an id is much quicker to hash than an action. Each entry
        # keeps its action alive, so that the id cannot pass to another object.
        self._by_id: dict[int, tuple[Action, tuple[str, ...]]] = {}

    def images(self, actions: Iterable[Action]) -> list[str]:
        """Returns the moves as text under each symmetry, or an empty list if there are none."""
        words = [(self._by_id.get(id(action)) or self._remember(action))[1] for action in actions]
        return list(map("".join, zip(*words, strict=True)))

    def _remember(self, action: Action) -> tuple[Action, tuple[str, ...]]:
        if len(self._by_id) >= _MAX_CACHED_ACTIONS:
            self._by_id.clear()
        return self._by_id.setdefault(id(action), (action, self._write_cached(action)))

    def _write(self, action: Action) -> tuple[str, ...]:
        return tuple(f"{symmetry.action(action)} " for symmetry in self.symmetries)


_move_writer = lru_cache(maxsize=16)(_MoveWriter)


class SeenGames:
    """A set of games, each kept as an 8-byte digest. `count` is the number of repeats so far."""

    def __init__(self) -> None:
        self.count = 0
        self._digests: set[int] = set()

    def add(self, key: bytes) -> bool:
        """Adds whatever identifies a game, and returns whether it was seen before."""
        digest = int.from_bytes(hashlib.blake2b(key, digest_size=8).digest())
        is_repeat = digest in self._digests
        self._digests.add(digest)
        self.count += is_repeat
        return is_repeat

    def add_game(self, result: Result, fingerprint: bytes | None) -> bool:
        """Adds a game, and returns whether the same players have played it before, so that it is no new evidence.

        A forfeit is never a repeat. Otherwise a bot that always crashes on its first move would lose only once.
        """
        if not fingerprint or result.forfeit is not None:
            return False
        return self.add(fingerprint + ascii((result.players, result.winners)).encode())
