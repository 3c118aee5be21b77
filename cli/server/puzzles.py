"""The puzzles screen: finds endings in the folder's games or by self-play, and answers each try from the proof."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

from flask import Blueprint, abort, current_app
from werkzeug.exceptions import NotFound

from kifu.cli.matches.engine_loader import load_engine
from kifu.cli.render.text.captions import seat_names
from kifu.cli.render.text.commentary import describe_forced_result
from kifu.cli.server.folder import Folder, validate_text
from kifu.cli.server.jobs import Job
from kifu.cli.server.lines import Recent, line_json
from kifu.cli.server.positions import Json, position_json, read_attempt
from kifu.cli.server.screens import body_field, render_page, services
from kifu.cli.session.game_session import explain_illegal
from kifu.core.actions import Action
from kifu.core.engine.puzzles import Puzzle, find_puzzles, has_puzzles, puzzle_at, self_play_puzzles
from kifu.core.game import AnyGame, Illegal
from kifu.core.games.registry import loaded_games, make_game
from kifu.core.messages import N_, Message, Text, _, printable, render, sentences
from kifu.notation.pipeline import SplitText
from kifu.notation.validate.game import NO_DEFAULTS, ValidatedGame
from kifu.notation.validate.header import game_with_rules
from kifu.notation.write.puzzles import SOLUTION_TAG, puzzle_task

blueprint = Blueprint("puzzles", __name__)

_SEARCHING = N_("Looking for a puzzle. Games searched: {count}")
_SCRIPT_MESSAGES = {
    "noneInFolder": N_("Your games hold no more puzzles, because only a close ending makes one."),
    "noneInSelfPlay": N_("The search was given up, because these rules seldom lead to a new puzzle."),
    "stopped": N_("The search was stopped."),
    "solved": N_("Solved at the first try: {solved} of {total}"),
    "solution": N_("Solution"),
    "yourTry": N_("Your try"),
}


class OpenPuzzle(NamedTuple):
    game: AnyGame
    puzzle: Puzzle


def _open_puzzles() -> Recent[OpenPuzzle]:
    puzzles: Recent[OpenPuzzle] = current_app.extensions.setdefault("kifu.puzzles", Recent())
    return puzzles


def _games_with_puzzles() -> dict[str, AnyGame]:
    games = (make_game(game_class, {}, game_class.seat_counts[0]) for game_class in loaded_games())
    return {game.name: game for game in games if has_puzzles(game)}


@blueprint.get("/puzzles")
def page() -> str:
    return render_page("puzzles.html", _SCRIPT_MESSAGES, games=list(_games_with_puzzles()))


@blueprint.post("/api/puzzles/folder")
def search_folder() -> Json:
    """Starts a search of the saved games, the newest first, after the first `skip` of them.

    The job's result has the `puzzles` of the next game that has any, and the `skip` for the search after it.
    """
    folder, store, skip = services().folder, _open_puzzles(), body_field("skip", int, 0)
    if not 0 <= skip < 1_000_000_000:
        abort(400)

    def search(job: Job) -> Json:
        count = skip
        for count, (name, text) in enumerate(islice(_saved_games(folder), skip, None), skip + 1):
            job.report(0, 0, Message(_SEARCHING, count=count - 1))
            validated = validate_text(text)
            if (game := validated.game) and (puzzles := _puzzles_of(validated)):
                source = _("This ending is from {path}.", path=name)
                return {"puzzles": [_present(store, game, puzzle, source) for puzzle in puzzles], "skip": count}
        return {"puzzles": [], "skip": count}

    # Of the games that have puzzles, only the default one has an engine that may still be compiling.
    return services().jobs.start(search, engine=game_with_rules(NO_DEFAULTS), long=True).to_json()


def _saved_games(folder: Folder) -> Iterator[tuple[str, SplitText]]:
    for entry in folder.files():
        with suppress(OSError, NotFound):  # the first screen shows which files cannot be read
            yield from ((entry.name, text) for text in folder.game_texts(entry.name))


def _puzzles_of(validated: ValidatedGame) -> Sequence[Puzzle]:
    """Returns the puzzles in a game. A record that `kifu puzzles` wrote is proved again, since anybody can edit it."""
    game, replay = validated.game, validated.replay
    if not (game and validated.valid and has_puzzles(game)):
        return []
    load_engine(game)
    if SOLUTION_TAG in validated.header.values:
        return [puzzle] if (puzzle := puzzle_at(game, validated.state, replay.actions)) else []
    # The solution of a game in progress would be a hint that nobody has asked for.
    return find_puzzles(game, replay.states, replay.actions) if validated.decided else []


@blueprint.post("/api/puzzles/self-play")
def search_self_play() -> Json:
    """Starts self-play of a `game`. The job's result has one new puzzle in `puzzles`, or none."""
    game = _games_with_puzzles().get(body_field("game", str)) or abort(404)
    work = partial(_play_until_puzzle, _open_puzzles(), game, body_field("seed", int))
    return services().jobs.start(work, engine=game, long=True).to_json()


def _play_until_puzzle(store: Recent[OpenPuzzle], game: AnyGame, seed: int, job: Job) -> Json:
    job.report(0, 0, Message(_SEARCHING, count=0))
    for count, puzzle in enumerate(self_play_puzzles(game, seed), 1):
        if puzzle:
            return {"puzzles": [_present(store, game, puzzle, _("This ending is from a game of the engine."))]}
        job.report(0, 0, Message(_SEARCHING, count=count))
    return {"puzzles": []}


def _present(store: Recent[OpenPuzzle], game: AnyGame, puzzle: Puzzle, source: str) -> Json:
    """Keeps a puzzle for the tries to come, and describes it without its solution."""
    key = secrets.token_hex(8)
    store.add(key, OpenPuzzle(game, puzzle))
    missed = _("In the game, the winning move was missed.") if puzzle.was_missed else None
    return {
        "key": key,
        "task": printable(puzzle_task(game, puzzle)),
        "source": printable(render(sentences(source, missed))),
        "position": position_json(game, puzzle.state, last=puzzle.history[-1] if puzzle.history else None),
    }


@blueprint.post("/api/puzzles/<key>/try")
def try_move(key: str) -> Json:
    """Answers an `attempt` with best play after it, or with the `refusal` if it is illegal."""
    game, puzzle = _open_puzzles().find(key)
    action = None
    try:
        action = read_attempt(game, body_field("attempt", dict))
        action = game.resolve(puzzle.state, action)[0]
        game.play(puzzle.state, action)
    except Illegal as error:
        return {"refusal": printable(render(explain_illegal(error, action), seat_names(game)))}
    is_right = action == puzzle.solution[0]
    heading = _("Right: {action} wins.", action=action) if is_right else _("{action} does not win.", action=action)
    return _answer_json(game, puzzle, action, heading)


@blueprint.get("/api/puzzles/<key>/solution")
def solution(key: str) -> Json:
    game, puzzle = _open_puzzles().find(key)
    return _answer_json(game, puzzle, puzzle.solution[0], _("Only {action} wins.", action=puzzle.solution[0]))


def _answer_json(game: AnyGame, puzzle: Puzzle, action: Action, heading: str) -> Json:
    proof, is_right = puzzle.proofs[action], action == puzzle.solution[0]
    reply: Text | None = None
    if not is_right and len(proof.line) > 1:
        reply = _("Next comes {action}.", action=proof.line[1])
    ending = describe_forced_result(proof, seat_names(game))
    return {
        "right": is_right,
        "text": printable(render(sentences(heading, reply, ending))),
        "line": line_json(game, puzzle.state, proof.line, ()),
    }
