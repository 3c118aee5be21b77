"""What every game must do, checked over seeded random games. It needs no test framework."""

import json
import math
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from kifu.core.abilities import Dice, Symmetric
from kifu.core.actions import PASS, SKIP, Action
from kifu.core.engine.players import RandomPlayer
from kifu.core.game import AnyGame, Illegal, play_actions
from kifu.core.games import plugins
from kifu.core.games.registry import loaded_games
from kifu.core.seeds import SeededDice, derive_seed
from kifu.notation import api
from kifu.notation.syntax.grammar import is_word
from kifu.notation.syntax.results import format_result
from kifu.notation.validate.header import DefaultRules, game_from, read_setting
from kifu.notation.validate.moves import read_word
from kifu.notation.write.canonical import record_of
from kifu.notation.write.formats import FORMATS

_LONGEST = 5000  # actions in one game
_CLOSE_LOOKS = 6  # positions of each game, besides its first and last, in which many actions are tried
_STRANGERS = 300  # actions from other positions, tried in each of those
_TRIAL_ROLLS = 2000  # made in one position of each game, to compare roll() with odds()
_SHARED_KEYS = {"seat", "mover", "round", "awaits", "finished", "result", "scores"}


class _Breach(Exception):
    pass


class _Line(NamedTuple):
    states: list[Any]
    actions: list[Action]  # one fewer


def check_game(kind: type[AnyGame], options: Mapping[str, object] | None, games: int, seed: int) -> None:
    if games < 1:
        raise ValueError("a check takes at least one game")
    if kind not in loaded_games():
        plugins.register(kind)  # or its records could not be read back
    game = game_from(
        DefaultRules(kind, dict(read_setting(f"{name}={value}") for name, value in (options or {}).items()))
    )
    lines = [_random_line(game, derive_seed(seed, number)) for number in range(games)]
    with _placing(game, []):
        ended = any(game.outcome(line.states[-1]) for line in lines)
        _require(ended, f"no random game is over within {_LONGEST} actions")
    rng = random.Random(seed)
    met = list(dict.fromkeys(action for line in lines for action in line.actions))
    for line in lines:
        last = len(line.actions)
        for at in sorted({0, last, *rng.sample(range(last), min(last, _CLOSE_LOOKS))}):
            with _placing(game, line.actions[:at]):
                _check_actions(game, line.states[at], [PASS, SKIP, *rng.sample(met, min(len(met), _STRANGERS))])
                _check_view(game, line.states[at])
                _check_board(game, line.states[at])
        if rolls := [at for at in range(last) if game.turn(line.states[at]).dice]:
            at = rng.choice(rolls)
            with _placing(game, line.actions[:at]):
                _check_rolls(game, line.states[at], rng.getrandbits(63))
        with _placing(game, line.actions):
            _check_repeats(game, line)
            _check_symmetries(game, line)
            _check_records(game, line)


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise _Breach(fault)


@contextmanager
def _placing(game: AnyGame, actions: Sequence[Action]) -> Iterator[None]:
    """Gives any fault the actions that lead to it, in the form that `kifu moves --after` takes."""
    try:
        yield
    except Exception as error:
        fault = error if isinstance(error, _Breach) else plugins.blame(error) or f"{type(error).__name__}: {error}"
        place = f"after {' '.join(map(str, actions))}" if actions else "from the start"
        raise plugins.PluginError(f"{game.name}: {fault}\n{place}") from error


def _random_line(game: AnyGame, seed: int) -> _Line:
    player, line = RandomPlayer(game, seed), _Line([], [])
    dice = SeededDice(game, seed)
    with _placing(game, line.actions):
        line.states.append(state := game.start())
        _require(game.turn(state).opens, "turn() does not say that the first action opens a turn")
        while (legal := _checked_legal(game, state)) and len(line.actions) < _LONGEST:
            if game.turn(state).dice:
                action = dice.roll(state)
                _require(action in legal, f"roll() gives {action}, which legal() does not list")
            else:
                action = player.choose(state, line.actions)
            _require(legal.count(action) == 1, f"legal() lists an action twice: {action}")
            _check_spelling(game, state, action)
            line.states.append(state := _played(game, state, action))
            line.actions.append(action)
    return line


def _checked_legal(game: AnyGame, state: Any) -> Sequence[Action]:
    """The legal actions, once the cheap checks of a state hold."""
    try:
        hash(state)
    except TypeError as error:
        raise _Breach(f"a state must be immutable and hashable, but it is or holds an {error}") from None
    legal, turn, outcome = game.legal(state), game.turn(state), game.outcome(state)
    game.scores(state)  # a plug-in's return value is checked by the call
    seats = range(game.seats)
    if outcome:
        _require(not legal, "outcome() says that the game is over, but legal() is not empty")
        _require(turn.seat is None, "outcome() says that the game is over, but the seat of turn() is not None")
        winners = tuple(seat for seat in seats if seat in outcome.winners)
        fault = f"the winners are {outcome.winners}, not a tuple of one or more seats, from 0 and in order"
        _require(winners and winners == outcome.winners, fault)
    else:
        _require(legal, "legal() is empty, but outcome() is None")
        _require(turn.seat in seats and turn.mover in seats, f"turn() gives {turn}, but seats are 0 to {seats[-1]}")
        _require(turn.round >= 1, f"turn() gives the round {turn.round}, but rounds count from 1")
    if legal and turn.dice:
        if not isinstance(game, Dice):
            raise _Breach("turn() says that the dice act, but the game is no kifu.plugin.Dice")
        odds = dict(game.odds(state))
        _require(odds.keys() == set(legal), "odds() and legal() list different rolls")
        _require(min(odds.values()) > 0 and abs(sum(odds.values()) - 1) < 1e-9, "odds() must be positive and sum to 1")
    return legal


def _played(game: AnyGame, state: Any, action: Action) -> Any:
    try:
        return game.play(state, action)
    except Illegal as refusal:
        raise _Breach(f"legal() lists {action}, but play() refuses it: {refusal.reason}") from None


def _check_spelling(game: AnyGame, state: Any, action: Action) -> None:
    word = str(action)
    _require(is_word(word), f'"{word}" cannot be one word of a record')
    try:
        read = read_word(game, state, word)
    except Illegal as refusal:
        raise _Breach(f"legal() lists {word}, but parse() or resolve() refuses it: {refusal.reason}") from None
    _require(read == action, f"{word} is read back as {read!r}, which does not equal {action!r}")


def _check_actions(game: AnyGame, state: Any, strangers: Sequence[Action]) -> None:
    legal = game.legal(state)
    _require(len(set(legal)) == len(legal), "legal() lists an action twice")
    for action in legal:
        _check_spelling(game, state, action)
        _played(game, state, action)
    for word in map(str, strangers):
        try:
            game.play(state, action := read_word(game, state, word))
        except Illegal as refusal:
            _require(refusal.code and refusal.reason, f"the refusal of {word} lacks a code or a reason")
        else:
            _require(action in legal, f"play() accepts {word}, which legal() does not list")


def _check_rolls(game: AnyGame, state: Any, seed: int) -> None:
    """Games are played with roll() and searched with odds(), so the two must describe the same dice."""
    assert isinstance(game, Dice)
    dice = SeededDice(game, seed)
    seen = Counter(dice.roll(state) for _ in range(_TRIAL_ROLLS))
    for roll, odds in game.odds(state):
        expected = odds * _TRIAL_ROLLS
        # Six standard deviations, and a little more for rare rolls, so that sound dice pass.
        is_close = abs(seen[roll] - expected) <= 6 * math.sqrt(expected * abs(1 - odds)) + 4
        _require(
            is_close, f"roll() gives {roll} {seen[roll] / _TRIAL_ROLLS:.1%} of the time, but odds() says {odds:.1%}"
        )


def _check_view(game: AnyGame, state: Any) -> None:
    view = dict(game.view(state))
    taken = sorted(_SHARED_KEYS & view.keys())
    _require(not taken, f"view() has keys that every state has already: {', '.join(taken)}")
    try:
        json.dumps(view, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise _Breach(f"view() is not JSON: {error}") from None


def _check_board(game: AnyGame, state: Any) -> None:
    board = game.board(state)
    _require(len(board.panels) in (0, game.seats), "board() must have no panel, or one a seat")
    for square, cell in board.cells.items():
        is_inside = 0 <= square.column < board.columns and 0 <= square.row < board.rows
        _require(is_inside, f"board() has {square}, outside its {board.columns} columns and {board.rows} rows")
        _require(all(0 <= piece.seat < game.seats for piece in cell.pieces), f"a piece on {square} is of no seat")


def _check_repeats(game: AnyGame, line: _Line) -> None:
    fault = "the same actions lead to another state the second time; a game keeps nothing outside its states"
    _require(play_actions(game, game.start(), line.actions) == line.states[-1], fault)


def _check_symmetries(game: AnyGame, line: _Line) -> None:
    fault = "symmetries() has one that these rules lack: a mirror image of this game"
    for symmetry in game.symmetries() if isinstance(game, Symmetric) else ():
        try:
            end = play_actions(game, game.start(), map(symmetry.action, line.actions))
        except Illegal as refusal:
            raise _Breach(f"{fault} is refused, since {refusal.reason}") from None
        ends = [(game.outcome(state), game.scores(state)) for state in (end, line.states[-1])]
        _require(ends[0] == ends[1], f"{fault} ends otherwise")


def _check_records(game: AnyGame, line: _Line) -> None:
    outcome, played = game.outcome(line.states[-1]), api.Record(record_of(game, line.actions, {}))
    for form in FORMATS:
        text = api.write([played], to=form)
        records = list(api.parse(text))
        _require(len(records) == 1, f"its record in the form {form} is read back as {len(records)} records")
        verdict = api.check(records[0])
        for finding in verdict.findings:
            raise _Breach(f"its record in the form {form} is read back with a finding: {finding.message}")
        result = format_result(outcome.winners if outcome else (), game.seats)
        _require(verdict.result == result, f"its record is read back with the result {verdict.result}, not {result}")
        _require(api.write(records, to=form) == text, f"its record in the form {form} changes when it is rewritten")
