"""Reviewing a saved or pasted game: its turning points on the board, every step of it, and a second try.

A review is kept in memory under a hash of its game, so a reload or a change of language needs no new search. The file
is never written to.
"""

import hashlib
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import NamedTuple

from flask import Blueprint, Response, abort, current_app, request, url_for

from kifu.cli.errors import CommandError
from kifu.cli.matches.specs import PlayerSpec
from kifu.cli.render.html.viewer import PageGame, render_viewer
from kifu.cli.render.text import captions
from kifu.cli.render.text.captions import seat_names
from kifu.cli.render.text.commentary import Commentary, format_performance
from kifu.cli.render.text.replay import find_board_marks, find_dice_roll, find_events
from kifu.cli.server.folder import FileEntry, validate_text
from kifu.cli.server.home import describe_file, game_title
from kifu.cli.server.jobs import Job
from kifu.cli.server.lines import Recent, line_json
from kifu.cli.server.play import display_names
from kifu.cli.server.positions import Json, position_json
from kifu.cli.server.screens import body_field, render_page, services
from kifu.cli.session.seating import ENGINE, PERSON, at_level, new_game, player_named, recorded_level
from kifu.core.engine.pool import CORES
from kifu.core.engine.review import Comparison, DecisionReview, Performance, compare_with_best
from kifu.core.engine.searcher import Budget
from kifu.core.engine.turning_points import TurningPoint
from kifu.core.engine.win_probability import Scale
from kifu.core.messages import N_, Message, _, printable, render, sentences
from kifu.notation.pipeline import split_text
from kifu.notation.validate.game import ValidatedGame, validate_record
from kifu.notation.validate.moves import round_number
from kifu.notation.write import annotations
from kifu.notation.write.editor import GameEditor
from kifu.notation.write.formats import write_text

blueprint = Blueprint("review", __name__)

_SECONDS_PER_DECISION = 0.05, 0.2  # the least and the most
_SECONDS_PER_GAME = 20  # a long race gets less time for each decision
_LINE_LENGTH = 6  # actions
_ROWS_PER_PAGE = 20
_SCRIPT_MESSAGES = {
    "won": N_("The squares marked + are better for {player} than after the move that was played."),
    "lost": N_("The squares marked − are worse for {player} than after the better move."),
    "before": N_("This is the position before the decision."),
}


class Review:
    """A game, and as much of its analysis as has been done."""

    def __init__(self, validated: ValidatedGame) -> None:
        self.editor = editor = GameEditor(validated)
        self.game, self.validated = editor.game, editor.validated()
        self.key = hashlib.sha256(write_text(editor.record).encode(errors="replace")).hexdigest()[:16]
        self.commentary: Commentary | None = None
        self._comparisons: list[Comparison] = []  # of the first actions

    @property
    def players(self) -> list[str | None]:
        return display_names(self.editor.players)

    @property
    def names(self) -> list[str]:
        return seat_names(self.game, self.players)

    def analyse(self, job: Job) -> bool:
        """Compares each action with the best one. After a stop, the next call goes on where this one ended."""
        game, states, actions = self.game, self.editor.states, self.editor.actions
        budget = _decision_budget(sum(not game.turn(state).dice for state in states))
        done = self._comparisons

        def report_progress() -> None:
            number = min(len(done) + 1, len(actions))
            note = Message(N_("Reviewing move {number} of {total}."), number=number, total=len(actions))
            job.report(len(done), len(actions), note)

        report_progress()
        steps = list(zip(states, actions, strict=False))[len(done) :]
        with closing(compare_with_best(game, steps, budget, Scale.HUMAN, CORES)) as comparisons:
            for comparison in comparisons:
                done.append(comparison)
                report_progress()
        self.commentary = self.commentary or Commentary(self.editor, done, Scale.HUMAN)
        return True


def _decision_budget(decisions: int) -> Budget:
    least, most = _SECONDS_PER_DECISION
    return Budget(min(most, max(least, _SECONDS_PER_GAME / max(1, decisions))))


def _reviews() -> Recent[Review]:
    reviews: Recent[Review] = current_app.extensions.setdefault("kifu.reviews", Recent())
    return reviews


# Choosing a game


class Row(NamedTuple):
    """A link in a list of games."""

    url: str
    title: str
    detail: str


@blueprint.get("/review")
def choose() -> str:
    start = _first_row()
    return _render_list(map(_file_row, services().folder.files()[start:]), start, None)


@blueprint.get("/review/<name>")
def saved_game(name: str) -> str:
    """Reviews the only game in a file, or the one that `record` numbers. A file of several games gets a list."""
    texts, number = list(services().folder.game_texts(name)), request.args.get("record", 0, type=int)
    if not texts:
        abort(404, _("{path} holds no game.", path=name))
    if not number and len(texts) > 1:
        start = _first_row()
        rows = (
            Row(url_for(".saved_game", name=name, record=number), game_title(game), f"{number} · {game.result}")
            for number, game in enumerate(map(validate_text, texts[start:]), start + 1)
        )
        return _render_list(rows, start, name)
    if not 0 <= number <= len(texts):
        abort(404)
    return _render_review(_open_review(validate_text(texts[number - 1])))


@blueprint.post("/api/reviews")
def paste_game() -> Json:
    """Takes the `text` of one record, and returns the `url` of its review."""
    texts = list(islice((text for text in split_text(body_field("text", str)) if text.is_game), 2))
    if len(texts) != 1:
        raise CommandError(_("Paste the record of exactly one game."))
    return {"url": url_for(".pasted_game", key=_open_review(validate_text(texts[0])).key)}


@blueprint.get("/review/pasted/<key>")
def pasted_game(key: str) -> str:
    return _render_review(_reviews().find(key))


def _first_row() -> int:
    return max(0, request.args.get("from", 0, type=int))


def _file_row(entry: FileEntry) -> Row:
    saved = describe_file(entry)
    detail = f"{entry.name} · {saved.status}" if saved.can_open else saved.status
    return Row(url_for(".saved_game", name=entry.name), saved.title, detail)


def _render_list(rows: Iterator[Row], start: int, name: str | None) -> str:
    shown = list(islice(rows, _ROWS_PER_PAGE + 1))
    more = start + _ROWS_PER_PAGE if len(shown) > _ROWS_PER_PAGE else None
    return render_page("review_list.html", rows=shown[:_ROWS_PER_PAGE], more=more, name=name)


def _open_review(validated: ValidatedGame) -> Review:
    if not validated.valid:
        error = validated.errors[0]
        place = _("The record has an error on line {line}.", line=error.line)
        raise CommandError(render(sentences(place, error.message), validated.header.players))
    if not validated.replay.actions:
        raise CommandError(_("This game has no moves to review."))
    review = Review(validated)
    _reviews().add(review.key, review)
    return _reviews().find(review.key)


def _render_review(review: Review) -> str:
    data = {"api": url_for(".summary", key=review.key), "end": _step_json(review, len(review.editor.actions))}
    return render_page("review.html", _SCRIPT_MESSAGES, data, heading=game_title(review.validated), key=review.key)


# The review


@blueprint.post("/api/reviews/<key>/start")
def start(key: str) -> Json:
    review = _reviews().find(key)
    return services().jobs.start(review.analyse, engine=review.game, long=True).to_json()


@blueprint.get("/api/reviews/<key>")
def summary(key: str) -> Json:
    """Returns the turning points and the first seat's winning chances, or only `ready` before the analysis is done."""
    review = _reviews().find(key)
    if not (commentary := review.commentary):
        return {"ready": False}
    reviews, names = commentary.reviews, review.names
    return {
        "ready": True,
        "decisions": [_decision_json(review, commentary, point) for point in commentary.turning_points],
        "shares": [reviews[0].before.shares, *(step.after.shares for step in reviews)],
        "charts": [_("Winning chance of {player}", player=name) for name in names],
        "players": [format_performance(name, Performance().add(reviews, seat)) for seat, name in enumerate(names)],
    }


def _decision_json(review: Review, commentary: Commentary, point: TurningPoint) -> Json:
    game, players, decision = review.game, review.players, point.review
    state, player = review.editor.states[point.index_in_game], review.names[decision.seat]
    played, better = point.played_line[:_LINE_LENGTH], point.better_line[:_LINE_LENGTH]
    before, after = (
        captions.format_chance(value.shares[decision.seat], value.exact) for value in (decision.before, decision.after)
    )
    played_frames = line_json(game, state, played, players, better)
    return {
        "index": point.index_in_game,
        "seat": decision.seat,
        "player": player,
        "move": printable(f"{commentary.format_move(point.index_in_game)}{decision.glyph}"),
        "cost": _("Winning chance of {player}: {before} → {after}", player=player, before=before, after=after),
        "reason": printable(commentary.reason(point)),
        "position": position_json(game, state, players, legal=()),
        "played": played_frames,
        "better": line_json(game, state, better, players, played),
        "shown": _first_shown(point, played_frames),
    }


def _first_shown(point: TurningPoint, played: list[Json]) -> tuple[str, int]:
    """Returns which line to show first, and how many of its actions: those that the reason names, or up to a loss."""
    reason = point.review.explanation
    arguments = reason.arguments if isinstance(reason, Message) else {}
    if line := str(arguments.get("line", "")).split():
        return "better" if line[0] == str(point.review.best) else "played", len(line)
    reply = point.played_line[1:2]
    named = 2 if reply and any(value in (*reply, *reply[0].squares) for value in arguments.values()) else 1
    return "played", next(
        (length for length, frame in enumerate(played, 1) if length >= named and frame["lost"]), named
    )


@blueprint.get("/api/reviews/<key>/steps/<int:count>")
def step(key: str, count: int) -> Json:
    review = _reviews().find(key)
    return _step_json(review, count) if count <= len(review.editor.actions) else abort(404)


def _step_json(review: Review, count: int) -> Json:
    """Describes the position after `count` actions, with the comments on the last one."""
    game, replay, commentary, names = review.game, review.validated.replay, review.commentary, review.names
    state, turn = replay.states[count], game.turn(replay.states[count])
    described: Json = {"count": count, "can_retry": turn.seat is not None}
    if not count:
        position = position_json(game, state, review.players, legal=())
        return described | {"position": position, "heading": _("Start"), "comments": [], "better": []}
    narrator, action = game.board(state).narrator, replay.actions[count - 1]
    roll = find_dice_roll(game, narrator, replay, count) if narrator else None
    marks = find_board_marks(game, narrator, replay, count - 1, count)
    events = find_events(narrator, replay, count - 1, count) if narrator else []
    comments = [render(event.words, names) for event in events]
    own = replay.line.moves[count - 1].comments
    comments += [annotations.without_commands(text) for text in own if not annotations.is_engine_comment(text)]
    verdict = commentary.reviews[count - 1] if commentary else None
    decision = verdict if isinstance(verdict, DecisionReview) and verdict.glyph else None
    if commentary:
        comments.append(commentary.describe_action(count - 1))
    if count == len(replay.actions):
        comments.append(captions.format_record_verdict(game, review.validated, review.players))
    mover = game.turn(replay.states[count - 1])
    move = f"{round_number(mover)} {action}{decision.glyph if decision else ''}"
    return described | {
        "position": position_json(
            game, state, review.players, last=action, marks=marks, legal=(), dice=roll.dice if roll else ()
        ),
        "heading": printable(f"{move} · {names[mover.seat or 0]}"),
        "comments": [printable(text) for text in comments if text],
        "better": [str(square) for square in decision.best.squares] if decision else [],
    }


@blueprint.post("/api/reviews/<key>/retry")
def retry(key: str) -> Json:
    """Starts a new game after `count` actions. The person takes the seat that acts there."""
    review, count = _reviews().find(key), body_field("count", int)
    game, editor = review.game, review.editor
    if not 0 <= count <= len(editor.actions) or (own_seat := game.turn(editor.states[count]).seat) is None:
        abort(400)
    players = [_player_for_retry(editor.players, seat, own_seat) for seat in range(game.seats)]
    fen = review.validated.header.values.get("FEN")
    name = services().games.create(new_game(game, players, fen, editor.actions[:count]))
    return {"url": url_for("play.game_page", name=name)}


def _player_for_retry(names: list[str | None], seat: int, own_seat: int) -> PlayerSpec:
    """Returns the same built-in player as in the game. The engine stands in for any other opponent."""
    recorded = player_named(names[seat])
    if seat == own_seat:
        return PERSON._replace(name=names[seat] or PERSON.name) if recorded == PERSON else PERSON
    return at_level(ENGINE, recorded_level(names, seat)) if recorded == PERSON else recorded


@blueprint.get("/review/pages/<key>")
def download(key: str) -> Response:
    """Returns the annotated game as the page that `kifu replay --html` writes, which works without the server."""
    review = _reviews().find(key)
    validated = validate_record((review.commentary or abort(404)).annotated_record())
    verdict, header = captions.format_record_verdict(review.game, validated), validated.header
    closing = validated.record.closing_comments
    game = PageGame(review.game, header.players, header.values, validated.replay, verdict, validated.result, closing)
    page = "".join(render_viewer([game])).encode(errors="replace")
    return Response(page, mimetype="text/html", headers={"Content-Disposition": "attachment; filename=review.html"})
