"""Tests a plug-in's game on seeded random games, for `kifu.plugin.check_game`. It needs no test framework."""

import json
import math
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from kifu.core.abilities import Dice, Symmetric, format_line
from kifu.core.actions import PASS, SKIP, Action
from kifu.core.engine.players import RandomPlayer
from kifu.core.game import AnyGame, Illegal, play_actions, winners_of
from kifu.core.games import plugins
from kifu.core.games.registry import loaded_games
from kifu.core.messages import N_, ListOf, Message, _, sentences
from kifu.core.seeds import SeededDice, derive_seed
from kifu.notation import api
from kifu.notation.syntax.grammar import is_word
from kifu.notation.syntax.results import format_result
from kifu.notation.validate.header import DefaultRules, game_with_rules, read_settings
from kifu.notation.validate.moves import read_word
from kifu.notation.write.canonical import record_of
from kifu.notation.write.formats import FORMATS

_MAX_ACTIONS = 5000  # in one game
_SAMPLED_POSITIONS = 6  # positions of each game, besides its first and last, in which many actions are tried
_FOREIGN_ACTIONS = 300  # actions from other positions, tried in each of those
_TRIAL_ROLLS = 2000  # made in one position of each game, to compare roll() with odds()
_TRIAL_PLAYOUTS = 3  # made twice in each sampled position
_SHARED_KEYS = {"seat", "mover", "round", "awaits", "finished", "result", "scores"}


class _ContractError(Exception):
    """The game breaks a promise of the `Game` interface."""


class _Line(NamedTuple):
    states: list[Any]
    actions: list[Action]  # one fewer


def check_game(game_class: type[AnyGame], options: Mapping[str, object] | None, games: int, seed: int) -> None:
    """Raises PluginError at the first mistake. Every position gets the cheap checks, and a sample gets the rest."""
    if games < 1:
        raise ValueError(_("A check needs at least 1 game."))
    if game_class not in loaded_games():
        plugins.register(game_class)  # Otherwise its records could not be read back.
    game = game_with_rules(DefaultRules(game_class, read_settings(options or {})))
    lines = [_random_line(game, derive_seed(seed, number)) for number in range(games)]
    with _reporting_errors(game, []):
        ended = any(game.outcome(line.states[-1]) for line in lines)
        _require(ended, N_("No random game is over within {limit} actions."), limit=_MAX_ACTIONS)
    rng = random.Random(seed)
    seen_actions = list(dict.fromkeys(action for line in lines for action in line.actions))
    for line in lines:
        last = len(line.actions)
        for index in sorted({0, last, *rng.sample(range(last), min(last, _SAMPLED_POSITIONS))}):
            foreign_actions = [PASS, SKIP, *rng.sample(seen_actions, min(len(seen_actions), _FOREIGN_ACTIONS))]
            with _reporting_errors(game, line.actions[:index]):
                _check_actions(game, line.states[index], foreign_actions)
                _check_view(game, line.states[index])
                _check_board(game, line.states[index])
                _check_search_hooks(game, line.states[index], seed)
        if rolls := [index for index in range(last) if game.turn(line.states[index]).dice]:
            index = rng.choice(rolls)
            with _reporting_errors(game, line.actions[:index]):
                _check_rolls(game, line.states[index], rng.getrandbits(63))
        with _reporting_errors(game, line.actions):
            _check_repeats(game, line)
            _check_symmetries(game, line)
            _check_records(game, line)


def _require(condition: object, template: str, **arguments: object) -> None:
    if not condition:
        raise _ContractError(Message(template, **arguments))


@contextmanager
def _must_accept(template: str, **arguments: object) -> Iterator[None]:
    """Reports a refusal as a mistake: the message, followed by the game's own reason."""
    try:
        yield
    except Illegal as refusal:
        raise _ContractError(sentences(Message(template, **arguments), refusal.reason)) from None


@contextmanager
def _reporting_errors(game: AnyGame, actions: Sequence[Action]) -> Iterator[None]:
    """Turns any error into a PluginError with the actions that lead to it, as `kifu moves --after` takes them."""
    try:
        yield
    except Exception as error:
        mistake = (
            error
            if isinstance(error, _ContractError)
            else plugins.as_plugin_error(error) or f"{type(error).__name__}: {error}"
        )
        place = (
            _("This happened after: {actions}", actions=format_line(actions))
            if actions
            else _("This happened at the start.")
        )
        raise plugins.PluginError(f"{game.name}: {mistake}\n{place}") from error


def _random_line(game: AnyGame, seed: int) -> _Line:
    player, line = RandomPlayer(game, seed), _Line([], [])
    dice = SeededDice(game, seed)
    with _reporting_errors(game, line.actions):
        line.states.append(state := game.start())
        _require(game.turn(state).opens, N_("turn() does not say that the first action opens a turn."))
        while (legal := _checked_legal(game, state)) and len(line.actions) < _MAX_ACTIONS:
            if game.turn(state).dice:
                action = dice.roll(state)
                _require(action in legal, N_("roll() gives {action}, which legal() does not list."), action=action)
            else:
                action = player.choose(state, line.actions)
            _require(legal.count(action) == 1, N_("legal() lists an action twice: {action}."), action=action)
            _check_spelling(game, state, action)
            line.states.append(state := _play_legal(game, state, action))
            line.actions.append(action)
    return line


def _checked_legal(game: AnyGame, state: Any) -> Sequence[Action]:
    """Returns the legal actions, after checking that `legal`, `turn`, `outcome` and `odds` agree."""
    try:
        hash(state)
    except TypeError as error:
        raise _ContractError(_("A state must be immutable and hashable ({error}).", error=error)) from None
    legal, turn, outcome = game.legal(state), game.turn(state), game.outcome(state)
    game.scores(state)  # a plug-in's return value is checked by the call
    seats = range(game.seats)
    if outcome:
        _require(not legal, N_("outcome() says that the game is over, but legal() is not empty."))
        _require(turn.seat is None, N_("outcome() says that the game is over, but the seat of turn() is not None."))
        winners = tuple(seat for seat in seats if seat in outcome.winners)
        text = N_("The winners are {winners}. They must be a tuple of one or more seats, counted from 0 and in order.")
        _require(winners and winners == outcome.winners, text, winners=outcome.winners)
    else:
        _require(legal, N_("legal() is empty, but outcome() is None."))
        text = N_("turn() gives {turn}, but the seats are 0 to {last}.")
        _require(turn.seat in seats and turn.mover in seats, text, turn=turn, last=seats[-1])
        _require(turn.round >= 1, N_("turn() gives the round {round}, but rounds count from 1."), round=turn.round)
    if legal and turn.dice:
        assert isinstance(game, Dice), "the guard of `turn` has checked this"
        odds = dict(game.odds(state))
        _require(odds.keys() == set(legal), N_("odds() and legal() list different rolls."))
        is_distribution = min(odds.values()) > 0 and abs(sum(odds.values()) - 1) < 1e-9
        _require(is_distribution, N_("odds() must be positive and sum to 1."))
    return legal


def _play_legal(game: AnyGame, state: Any, action: Action) -> Any:
    with _must_accept(N_("legal() lists {action}, but play() refuses it."), action=action):
        return game.play(state, action)


def _check_spelling(game: AnyGame, state: Any, action: Action) -> None:
    word = str(action)
    _require(is_word(word), N_('"{word}" cannot be one word of a record.'), word=word)
    with _must_accept(N_("legal() lists {word}, but parse() or resolve() refuses it."), word=word):
        parsed = read_word(game, state, word)
    text = N_("{word} is read back as {parsed}, which does not equal {action}.")
    _require(parsed == action, text, word=word, parsed=repr(parsed), action=repr(action))


def _check_actions(game: AnyGame, state: Any, foreign_actions: Sequence[Action]) -> None:
    """Checks that every legal action is accepted, and that actions from other positions are refused if illegal."""
    legal = game.legal(state)
    _require(len(set(legal)) == len(legal), N_("legal() lists an action twice."))
    for action in legal:
        _check_spelling(game, state, action)
        _play_legal(game, state, action)
    for word in map(str, foreign_actions):
        try:
            game.play(state, action := read_word(game, state, word))
        except Illegal as refusal:
            _require(refusal.code and refusal.reason, N_("The refusal of {word} lacks a code or a reason."), word=word)
        else:
            _require(action in legal, N_("play() accepts {word}, which legal() does not list."), word=word)


def _check_rolls(game: AnyGame, state: Any, seed: int) -> None:
    """Games are played with roll() and searched with odds(), so the two must describe the same dice."""
    assert isinstance(game, Dice)
    dice = SeededDice(game, seed)
    seen = Counter(dice.roll(state) for _trial in range(_TRIAL_ROLLS))
    for roll, odds in game.odds(state):
        expected = odds * _TRIAL_ROLLS
        # Six standard deviations, and a little more for rare rolls, so that sound dice pass.
        is_close = abs(seen[roll] - expected) <= 6 * math.sqrt(expected * abs(1 - odds)) + 4
        text = N_("roll() gives {roll} {share:.1%} of the time, but odds() says {odds:.1%}.")
        _require(is_close, text, roll=roll, share=seen[roll] / _TRIAL_ROLLS, odds=odds)


def _check_view(game: AnyGame, state: Any) -> None:
    view = dict(game.view(state))
    taken = sorted(_SHARED_KEYS & view.keys())
    _require(not taken, N_("view() has keys that every state has already: {keys}."), keys=ListOf(taken))
    try:
        json.dumps(view, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise _ContractError(_("view() is not JSON: {error}.", error=error)) from None


def _check_board(game: AnyGame, state: Any) -> None:
    board = game.board(state)
    _require(len(board.panels) in (0, game.seats), N_("board() must have no panel, or one for each seat."))
    for square, cell in board.cells.items():
        is_inside = 0 <= square.column < board.columns and 0 <= square.row < board.rows
        text = N_("board() has {square}, outside its grid of {columns} by {rows}.")
        _require(is_inside, text, square=square, columns=board.columns, rows=board.rows)
        has_owners = all(0 <= piece.seat < game.seats for piece in cell.pieces)
        _require(has_owners, N_("A piece on {square} belongs to a seat that does not exist."), square=square)


def _check_search_hooks(game: AnyGame, state: Any, seed: int) -> None:
    """Calls `evaluate` and `playout` as the engine does. A plug-in's return values are checked by the calls."""
    if game.outcome(state):
        return
    game.evaluate(state)
    seeds = range(seed, seed + _TRIAL_PLAYOUTS)
    first, second = ([game.playout(state, random.Random(number)) for number in seeds] for _run in range(2))
    _require(first == second, N_("playout() gives different winners for the same seed. Take all chance from rng."))


def _check_repeats(game: AnyGame, line: _Line) -> None:
    text = N_("The same actions lead to another state the second time. A game must keep nothing outside its states.")
    _require(play_actions(game, game.start(), line.actions) == line.states[-1], text)


def _check_symmetries(game: AnyGame, line: _Line) -> None:
    refused = N_("symmetries() has one that these rules lack: a mirror image of this game is refused.")
    differs = N_("symmetries() has one that these rules lack: a mirror image of this game ends differently.")
    for symmetry in game.symmetries() if isinstance(game, Symmetric) else ():
        with _must_accept(refused):
            end = play_actions(game, game.start(), map(symmetry.action, line.actions))
        # Only the winners are compared, because the reason for an outcome may name a square.
        mirrored, original = ((winners_of(game, state), game.scores(state)) for state in (end, line.states[-1]))
        _require(mirrored == original, differs)


def _check_records(game: AnyGame, line: _Line) -> None:
    record = api.Record(record_of(game, line.actions, {}))
    result = format_result(winners_of(game, line.states[-1]), game.seats)
    for output_format in FORMATS:
        written = api.write([record], to=output_format)
        records = list(api.parse(written))
        text = N_("The game's record in the format {format} is not read back as exactly 1 record.")
        _require(len(records) == 1, text, format=output_format)
        verdict = api.check(records[0])
        if verdict.findings:
            error = _("The game's record in the format {format} is read back with a finding.", format=output_format)
            raise _ContractError(sentences(error, verdict.findings[0].message))
        text = N_("The game's record is read back with the result {found}, not {result}.")
        _require(verdict.result == result, text, found=verdict.result, result=result)
        text = N_("The game's record in the format {format} changes when it is rewritten.")
        _require(api.write(records, to=output_format) == written, text, format=output_format)
