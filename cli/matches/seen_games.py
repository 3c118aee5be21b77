"""Recognises games that were seen before, by their moves."""

import hashlib
from collections.abc import Callable
from functools import lru_cache

from kifu.core.abilities import Symmetry
from kifu.core.actions import Action
from kifu.core.events.estimates import trusted_symmetries
from kifu.core.events.results import Result
from kifu.core.game import AnyGame
from kifu.notation.syntax.positions import read_fen
from kifu.notation.validate.game import ValidatedGame


def moves_and_fingerprint(validated: ValidatedGame) -> tuple[str, bytes | None]:
    """Returns a game's moves, each followed by a space, and its fingerprint, which is None if it has no moves.

    Two games have the same fingerprint if their rules are equal and their moves are equal or mirror images.
    """
    game, tags = validated.game, validated.header.tags
    if game is None:
        return "", None
    rules, symmetries, images_of = _symmetry_table(game)
    images = list(map("".join, zip(*map(images_of, validated.replay.actions), strict=True)))
    if not images:
        return "", None
    moves = images[0]  # the first symmetry is the identity
    if "FEN" in tags:
        cells = read_fen(tags["FEN"].value).cells
        images = [symmetry.cells(cells) + image for symmetry, image in zip(symmetries, images, strict=True)]
    return moves, hashlib.blake2b((rules + min(images)).encode(), digest_size=16).digest()


@lru_cache(maxsize=16)
def _symmetry_table(game: AnyGame) -> tuple[str, list[Symmetry], Callable[[Action], tuple[str, ...]]]:
    """Returns the rules as text, their symmetries, and a function that writes an action under each symmetry."""
    symmetries = list(trusted_symmetries(game))

    # A large file has millions of moves but few different ones, and writing them would double the time of standings.
    @lru_cache(maxsize=1 << 14)
    def images_of(action: Action) -> tuple[str, ...]:
        return tuple(f"{symmetry.action(action)} " for symmetry in symmetries)

    return ascii((game.name, game.seats, sorted(game.options.items()))), symmetries, images_of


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
