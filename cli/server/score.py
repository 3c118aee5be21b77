"""Scoring a real board of Territorial: the player taps its pieces onto an empty board, and may save the result.

The browser keeps the entry and sends all of it with each request: `cells` as in a Layout, `options`, and `is_oriented`
once the player has said that the board is the right way round.
"""

import re
import time
from collections.abc import Mapping
from functools import reduce
from typing import cast

from flask import Blueprint, abort

from kifu.cli.errors import CommandError
from kifu.cli.render.text.score import describe_doubt, format_score_verdict
from kifu.cli.server.jobs import Job
from kifu.cli.server.play import read_game, read_player, rules_values
from kifu.cli.server.positions import Json, board_json, piece_json, position_json
from kifu.cli.server.screens import body_field, render_page, services
from kifu.cli.session.seating import PERSON
from kifu.core.abilities import Layout, Undecided, Unreachable
from kifu.core.board import Piece
from kifu.core.game import Illegal
from kifu.core.games.chess_set.base import COLOURED_PIECE_TERMS, EMPTY, FULL_SET, Position
from kifu.core.games.chess_set.territorial.game import Territorial
from kifu.core.messages import N_, Text, _, printable, render, sentences
from kifu.notation.scoring import INTERACTIVE_NODES, ScoredPosition, score_board
from kifu.notation.syntax.positions import CELLS, write_fen
from kifu.notation.validate.game import validate_record
from kifu.notation.validate.header import player_tags
from kifu.notation.write.canonical import record_of
from kifu.notation.write.editor import GameEditor

blueprint = Blueprint("score", __name__)

_UNNAMED = "X"
_NAMING_NODES = 4 * INTERACTIVE_NODES
_PROMPTS = {
    "K": N_("Tap the square of the white king."),
    "Q": N_("Tap the square of the white queen."),
    "X": N_("Tap or drag over White's other pieces."),
    "k": N_("Tap the square of the black king."),
    "q": N_("Tap the square of the black queen."),
    "x": N_("Tap or drag over Black's other pieces."),
}
_SCRIPT_MESSAGES = {
    "erase": N_("Tap or drag over the pieces to remove."),
    "complete": N_("To correct a square, pick a piece and tap the square."),
    "pieceLeft": N_("{piece}, left to place: {count}"),
    "saved": N_("The board is saved in {path}."),
}


@blueprint.get("/score")
def page() -> str:
    game = Territorial({}, 2)
    rules = rules_values(game)
    data = {
        "empty": EMPTY * 64,
        "board": board_json(game, game.board(game.start())),
        "pieces": [_palette_json(game, letter) for letter in "KQXkqxRBNPrbnp"],
    }
    komi_first = sorted(rules["rulebook"].options, key=lambda option: option.name != "Komi")
    return render_page("score.html", _SCRIPT_MESSAGES, data, options=komi_first, **rules)


def _palette_json(game: Territorial, letter: str) -> Json:
    """Describes a piece to pick. A board may have `supply` pieces whose letters are among those that it `counts`."""
    kind, name = letter.upper(), render(COLOURED_PIECE_TERMS[letter])
    kinds = "RBNPX" if kind == _UNNAMED else kind
    return {
        "letter": letter,
        "name": name,
        "icon": piece_json(game, Piece(int(letter.islower()), kind, kind == _UNNAMED), 0)["icon"],
        "prompt": _(_PROMPTS[letter]) if letter in _PROMPTS else _("Tap each square with a {piece}.", piece=name),
        "counts": kinds if letter.isupper() else kinds.lower(),
        "supply": sum(piece in kinds for piece in FULL_SET),
        "is_optional": letter not in _PROMPTS,
    }


@blueprint.post("/api/score/draw")
def draw() -> Json:
    """Draws the pieces as they were entered. They need not be a position yet."""
    game, layout = Territorial({}, 2), _read_layout()
    board = game.board(game.start()._replace(cells=layout.cells))
    return {"board": board_json(game, board._replace(territories=())), "fen": write_fen(layout)}


@blueprint.post("/api/score/check")
def start_check() -> Json:
    """Starts to score the board. The search for doubts can take a second, and no winner is named before it ends."""
    game, layout, is_oriented = _read_game(), _read_layout(), body_field("is_oriented", bool, False)
    return services().jobs.start(lambda _job: _score_json(_score(game, layout, is_oriented))).to_json()


@blueprint.post("/api/score/save")
def start_save() -> Json:
    """Starts to save the board with the names in `players`. The job's result has the file's `name`."""
    game, layout, is_oriented = _read_game(), _read_layout(), body_field("is_oriented", bool, False)
    names = [read_player({"name": name}).name for name in body_field("players", list, [])]
    players = {tag: name for tag, name in zip(player_tags(game, 2), names, strict=False) if name != PERSON.name}
    games = services().games

    def save(job: Job) -> Json:
        editor = _make_record(game, _score(game, layout, is_oriented), players)
        job.report(1, 1)
        return {"name": games.create(editor)}

    return services().jobs.start(save).to_json()


def _read_layout() -> Layout:
    cells = body_field("cells", str)
    return Layout(cells) if re.fullmatch(f"[{CELLS}]{{64}}", cells) else abort(400)


def _read_game() -> Territorial:
    return cast(Territorial, read_game(Territorial, 2))


def _score(game: Territorial, layout: Layout, is_oriented: bool) -> ScoredPosition:
    try:
        return score_board(game, layout, is_oriented=is_oriented, nodes=INTERACTIVE_NODES)
    except Illegal as error:
        raise CommandError(error.reason) from None


def _score_json(scored: ScoredPosition) -> Json:
    """Describes the result. As in `kifu score`, a board that looks turned shows neither territory nor sums."""
    position, obstacle = position_json(scored.game, scored.state, legal=()), _why_not_savable(scored)
    sums = [
        {"name": seat["name"], "icon": seat["icon"], "score": seat["score"], "sum": seat["facts"][0]}
        for seat in position["seats"]
    ]
    return {
        "verdict": format_score_verdict(scored),
        "winners": scored.winners,
        "doubts": [printable(describe_doubt(scored, doubt)) for doubt in scored.doubts],
        "turned": scored.turned_layout.cells if scored.is_ambiguous and scored.turned_layout else None,
        "board": None if scored.is_ambiguous else position["board"],
        "sums": [] if scored.is_ambiguous else sums,
        "obstacle": obstacle and render(obstacle),
    }


def _has_unnamed_pieces(state: Position) -> bool:
    return _UNNAMED in state.cells.upper()


def _why_not_savable(scored: ScoredPosition) -> Text | None:
    if scored.is_ambiguous:
        return _("Is the bottom left square dark on the real board, as it is here? If not, turn the board.")
    if scored.is_impossible:
        return _("Compare this with the real board, and enter any house rules under Options.")
    if _has_unnamed_pieces(scored.state) and not scored.finished:
        return _("An unfinished game can be saved only if every piece is named.")
    return None


def _make_record(game: Territorial, scored: ScoredPosition, players: Mapping[str, str]) -> GameEditor:
    """Returns a record that has the board as its FEN tag, and no moves. Raises CommandError."""
    if obstacle := _why_not_savable(scored):
        raise CommandError(sentences(_("This board cannot be saved."), obstacle))
    state, comments = scored.state, []
    if _has_unnamed_pieces(state):
        # A FEN tag must name every piece. The kinds of these do not change the score, so any legal choice will do.
        text = N_("The board was entered as {fen}. A search chose kinds for the unnamed pieces, so they may be wrong.")
        comments.append(_(text, fen=write_fen(Layout(state.cells))))
        state = _name_pieces(game, state)
    tags = {"Date": time.strftime("%Y.%m.%d"), **players, "FEN": write_fen(game.layout(state))}
    record = record_of(game, (), tags)
    validated = validate_record(record._replace(main=record.main._replace(comments=tuple(comments))))
    if not validated.valid:
        raise CommandError(sentences(_("This board cannot be saved."), validated.errors[0].message))
    return GameEditor(validated)


def _name_pieces(game: Territorial, state: Position) -> Position:
    """Returns the end of a legal game that has pieces on the same squares. Raises CommandError."""
    try:
        return reduce(game.play, game.find_proof_game(state, _NAMING_NODES), game.start())
    except Unreachable as proof:
        raise CommandError(sentences(_("This board cannot be saved."), proof.args[0])) from None
    except Undecided:
        raise CommandError(
            _("kifu found no legal game that leads to this board. To save it, name every piece.")
        ) from None
