"""Finds puzzles: endings in which exactly one action wins.

Nothing here rests on an estimate. Every legal action gets a search of its own, and a position is a puzzle only if all
of these searches end in a proof. The budgets are counted in nodes, so the same games always give the same puzzles.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

from kifu.core.abilities import Dice
from kifu.core.actions import Action
from kifu.core.engine.players import RandomPlayer, SearchPlayer, play_match
from kifu.core.engine.registry import has_compiled_search, searcher_for
from kifu.core.engine.searcher import NO_NOISE, Budget, Limits, SearchResult
from kifu.core.game import AnyGame
from kifu.core.seeds import derive_seed

_MAX_ENDING = 7  # actions from the end of a game; a person cannot read much further
_MIN_CHOICES = 3  # with fewer legal actions, guessing is as good as thinking
_GOOD_LENGTH = 3  # a solution of this many actions has a reply to foresee
_COMPILED_PROOF_NODES, _PORTABLE_PROOF_NODES = 1_000_000, 10_000  # for one action
_COMPILED_PLAY_NODES, _PORTABLE_PLAY_NODES = 2_000, 300  # for one decision in self-play
_RANDOM_OPENING = 2  # actions that make the games of self-play differ
_MAX_TURNS = 500
_MAX_FRUITLESS_GAMES = 100  # in a row; under some rules, such as a huge komi, no ending is close


class Puzzle(NamedTuple):
    """A position in which exactly one action wins, and the proof."""

    history: tuple[Action, ...]  # the actions that lead to it
    state: Any
    solution: tuple[Action, ...]  # the winning action, followed by best play
    proofs: Mapping[Action, SearchResult]  # the exact result of every legal action
    played: Action | None = None  # what was played in the game

    @property
    def was_missed(self) -> bool:
        return self.played not in (None, self.solution[0])


def has_puzzles(game: AnyGame) -> bool:
    """Returns whether a win can be proved. With dice it is a matter of luck, and with more seats of alliances."""
    return game.seats == 2 and not isinstance(game, Dice)


def find_puzzles(game: AnyGame, states: Sequence[Any], actions: Sequence[Action]) -> list[Puzzle]:
    """Returns the puzzles in a game's ending: first those that the player missed, and otherwise the longest first.

    A puzzle is left out if another one gives its solution away. `states` has one more item than `actions`.
    """
    found = []
    for index in reversed(range(max(0, len(actions) - _MAX_ENDING), len(states))):
        state = states[index]
        if len(game.legal(state)) < _MIN_CHOICES:
            continue
        if not (best := _solve(game, state)):
            break  # earlier positions are harder still
        if _wins(game, state, best) and (proofs := _prove_only_win(game, state, best)):
            played = actions[index] if index < len(actions) else None
            found.append(Puzzle(tuple(actions[:index]), state, best.line, proofs, played))
    chosen: list[Puzzle] = []
    for puzzle in sorted(found, key=lambda puzzle: (not puzzle.was_missed, len(puzzle.history))):
        if not any(puzzle.solution[0] in other.solution or other.solution[0] in puzzle.solution for other in chosen):
            chosen.append(puzzle)
    return chosen


def puzzle_at(game: AnyGame, state: Any, history: Sequence[Action]) -> Puzzle | None:
    """Returns the puzzle in exactly this position, or None if it is not proved to be one."""
    best = _solve(game, state) if game.legal(state) else None
    proofs = _prove_only_win(game, state, best) if best and _wins(game, state, best) else None
    return Puzzle(tuple(history), state, best.line, proofs) if best and proofs else None


def self_play_puzzles(game: AnyGame, seed: int) -> Iterator[Puzzle | None]:
    """Plays game after game, and yields a new puzzle or None for each. It ends when no more turn up."""
    seen, fruitless = set(), 0
    for number in count():
        states, actions = _play_game(game, derive_seed(seed, number))
        new = [puzzle for puzzle in find_puzzles(game, states, actions) if puzzle.state not in seen]
        if puzzle := next((puzzle for puzzle in new if len(puzzle.solution) >= _GOOD_LENGTH), None):
            seen.add(puzzle.state)
        yield puzzle and puzzle._replace(played=None)
        fruitless = 0 if puzzle else fruitless + 1
        if fruitless == _MAX_FRUITLESS_GAMES:
            return


def _play_game(game: AnyGame, seed: int) -> tuple[list[Any], list[Action]]:
    state, opening = game.start(), list[Action]()
    while len(opening) < _RANDOM_OPENING and game.legal(state):
        opening.append(RandomPlayer(game, seed).choose(state, opening))
        state = game.play(state, opening[-1])
    nodes = _COMPILED_PLAY_NODES if has_compiled_search(game) else _PORTABLE_PLAY_NODES
    player = SearchPlayer(game, searcher_for(game), Budget(nodes=nodes), seed)
    match = play_match(game, game.start(), opening, [player, player], seed, _MAX_TURNS)
    return match.states, match.actions


def _prove_only_win(game: AnyGame, state: Any, win: SearchResult) -> dict[Action, SearchResult] | None:
    """Returns the exact result of every action, or None if a second action wins or one cannot be solved."""
    proofs = {win.line[0]: win}
    for action in game.legal(state):
        if action not in proofs:
            result = _solve(game, state, action)
            if not result or _wins(game, state, result):
                return None
            proofs[action] = result
    return proofs


def _solve(game: AnyGame, state: Any, only: Action | None = None) -> SearchResult | None:
    nodes = _COMPILED_PROOF_NODES if has_compiled_search(game) else _PORTABLE_PROOF_NODES
    *_earlier, result = searcher_for(game).deepen(state, Limits(Budget(nodes=nodes)), NO_NOISE, only)
    return result if result.exact else None


def _wins(game: AnyGame, state: Any, result: SearchResult) -> bool:
    return result.shares[game.turn(state).seat or 0] == 1
