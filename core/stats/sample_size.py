"""Games that occur more than once, and how much less they prove than different games would."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from kifu.core.abilities import Dice, Positions, Symmetric
from kifu.core.actions import Action
from kifu.core.game import AnyGame
from kifu.core.games.registry import BUILT_IN_GAMES

_NEGLIGIBLE = 1e-15  # a game this unlikely does not occur twice by chance
_SIGNIFICANCE = 1e-3  # shared out among all possible games, in proportion to their probabilities


class Fingerprint(NamedTuple):
    digest: bytes  # equal for games with the same moves, and for their mirror images
    probability: float  # that chance alone produces these moves


def fingerprint_of(game: AnyGame, states: Sequence[Any], actions: Sequence[Action]) -> Fingerprint:
    cells = game.layout(states[0]).cells if isinstance(game, Positions) else ""
    if isinstance(game, Symmetric) and type(game) in BUILT_IN_GAMES:  # a variant may break those that it inherits
        images = {
            (cells and symmetry.cells(cells), *map(str, map(symmetry.action, actions)))
            for symmetry in game.symmetries()
        }
    else:
        images = {(cells, *map(str, actions))}
    digest = hashlib.blake2b(repr(min(images)).encode(), digest_size=16).digest()
    return Fingerprint(digest, min(1.0, len(images) * _probability(game, states, actions)))


def _probability(game: AnyGame, states: Sequence[Any], actions: Sequence[Action]) -> float:
    """The probability of the game's rolls. If it has none, that of its moves in random play."""
    steps = list(zip(states, actions, strict=False))
    rolls = [step for step in steps if game.turn(step[0]).dice] if isinstance(game, Dice) else []
    probability = 1.0
    for state, action in rolls or steps:
        if rolls and isinstance(game, Dice):
            probability *= dict(game.odds(state)).get(action, 0.0)
        else:
            probability /= max(1, len(game.legal(state)))
        if probability < _NEGLIGIBLE:
            return 0.0
    return probability


class SampleSize:
    """Counts distinct games, and the games that are independent evidence.

    A small game played at random repeats itself, and each repeat is a new sample. A game that occurs more often than
    chance explains was copied, or was played by bots that do not vary. All its surplus copies are one observation.
    """

    def __init__(self) -> None:
        self.games = self.distinct = 0
        self._occurrences: Counter[int] = Counter()
        self._copies: Counter[int] = Counter()
        self._squared_sizes = 0  # summed over the observations

    def add(self, fingerprint: Fingerprint | None, played: int) -> None:
        """A game without a fingerprint is different from every other. `played` includes the games that were cut off."""
        self.games += 1
        self._squared_sizes += 1
        if fingerprint is None:
            self.distinct += 1
            return
        key = int.from_bytes(fingerprint.digest[:8])
        self._occurrences[key] += 1
        if self._occurrences[key] == 1:
            self.distinct += 1
        elif not _is_chance(self._occurrences[key], played, fingerprint.probability):
            self._copies[key] += 1
            self._squared_sizes += 2 * self._copies[key]

    @property
    def independent(self) -> float:
        """Kish's effective sample size: the number of independent games that would give as precise a mean."""
        return self.games**2 / self._squared_sizes if self.distinct > 1 else self.distinct


def _is_chance(occurrences: int, played: int, probability: float) -> bool:
    from scipy.special import bdtrc

    return bool(bdtrc(occurrences - 1, played, probability) > _SIGNIFICANCE * probability)
