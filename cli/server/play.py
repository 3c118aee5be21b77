"""Playing a game, alone or at a table: the form for a new game, the game's page, and the steps that it sends."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from flask import Blueprint, abort, request, url_for

from kifu.cli.errors import CommandError
from kifu.cli.matches.specs import HUMAN, PlayerSpec
from kifu.cli.render.text import captions
from kifu.cli.render.text.captions import seat_names
from kifu.cli.render.text.replay import find_board_marks, find_dice_roll
from kifu.cli.render.text.rules import join_statements
from kifu.cli.server.jobs import Job
from kifu.cli.server.open_games import OpenGame
from kifu.cli.server.positions import (
    Json,
    board_json,
    card_json,
    cards_in_play,
    position_json,
    read_attempt,
)
from kifu.cli.server.safety import HIDDEN_REASON, identity
from kifu.cli.server.screens import body_field, render_page, require_type, services
from kifu.cli.session.game_session import Actor, GameSession, PlayedAction, Refusal, StepResult
from kifu.cli.session.seating import ENGINE, PERSON, at_level, new_game, player_named
from kifu.core.abilities import Auctions, Dice
from kifu.core.actions import PASS, Bid, NameCard
from kifu.core.engine.players import LEVELS
from kifu.core.game import AnyGame, Illegal
from kifu.core.games.loaded import find_loaded_game
from kifu.core.games.pie import options_of
from kifu.core.games.registry import make_game
from kifu.core.games.rulebook import describe_pie, rulebook_for
from kifu.core.messages import N_, Text, _, pgettext, printable, quoted, render
from kifu.core.options import BadOption
from kifu.notation.parse.json_lines import tag_error
from kifu.notation.syntax.tags import SEATS
from kifu.notation.validate.moves import Replay

blueprint = Blueprint("play", __name__)

_LOG_LENGTH = 80  # actions
_LONGEST_NAME = 40
_SCRIPT_MESSAGES = {"resign": N_("Resign")}


def display_names(players: Sequence[str | None]) -> list[str | None]:
    """Returns the names to show for those in a record. A person who gave no name, or a bot's twin, has None."""
    names = [_display_name(name) for name in players]
    return [name if names.count(name) == 1 else None for name in names]


def _display_name(name: str | None) -> str | None:
    player = player_named(name)
    if player.kind == ENGINE.kind:
        return _("Level {level} engine", level=player.level) if player.level else _("Engine")
    return None if re.fullmatch(rf"{HUMAN}(-\d)?", name or "") else name


# A new game


@blueprint.get("/new/<path:game_name>")
def new_game_page(game_name: str) -> str:
    game_class = _find_game(game_name)
    game = make_game(game_class, {}, game_class.seat_counts[0])
    rules = rules_values(game)
    return render_page(
        "new_game.html",
        data={"game": game.name},
        game=game,
        sides=seat_names(game) if game.sides else [],
        levels=list(LEVELS),
        has_dice=isinstance(game, Dice),
        options=[*(option for option in rules["rulebook"].options if option.name != SEATS), *describe_pie(game)],
        **rules,
    )


@blueprint.post("/api/games")
def create_game() -> Json:
    """Takes the `game`, its `options`, `manual_dice`, and `players`: each has a `name` or a `level` (0 is best)."""
    game_class = _find_game(body_field("game", str))
    players = [read_player(require_type(player, dict)) for player in body_field("players", list)]
    game = read_game(game_class, len(players))
    manual_dice = body_field("manual_dice", bool, False)
    name = services().games.create(new_game(game, players, manual_dice=manual_dice))
    return {"name": name, "url": url_for("play.game_page", name=name)}


def _find_game(name: str) -> type[AnyGame]:
    return find_loaded_game(name) or abort(404)


def read_game(game_class: type[AnyGame], seats: int) -> AnyGame:
    """Returns the game with the request's `options`, which may have been typed in full-width characters."""
    given = body_field("options", dict, {})
    if seats not in game_class.seat_counts or given.keys() - {option.name for option in options_of(game_class)}:
        abort(400)
    options = {name: unicodedata.normalize("NFKC", require_type(value, str)) for name, value in given.items()}
    try:
        return make_game(game_class, options, seats)
    except BadOption as error:
        raise CommandError(str(error)) from None


def read_player(player: Json) -> PlayerSpec:
    if "level" in player:
        level = require_type(player["level"], int)
        return at_level(ENGINE, level) if level in (0, *LEVELS) else abort(400)
    name = " ".join(require_type(player.get("name", ""), str).split()) or PERSON.name
    # A person with the name of a bot would be replaced by that bot.
    if (
        len(name) > _LONGEST_NAME
        or printable(name) != name
        or tag_error("Player", name)
        or player_named(name) != PERSON
    ):
        raise CommandError(_("{name} cannot be a player's name.", name=quoted(name)))
    return PERSON._replace(name=name)


def rules_values(game: AnyGame) -> Json:
    """Returns what rules.html needs."""
    rulebook = rulebook_for(game)
    example = board_json(game, game.board(rulebook.example.state)) if rulebook.example.steps else None
    return {"rulebook": rulebook, "example": example, "paragraph": join_statements}


# A game in progress


@blueprint.get("/game/<name>")
def game_page(name: str) -> str:
    game = services().games.open(name)
    data = {"api": url_for("play.game_state", name=name), "state": _state_json(game)}
    values = {"name": name, "game": game.session.game, **rules_values(game.session.game)}
    own_seat = identity().seat
    values["own_seat"] = None if own_seat is None else player_names(game)[own_seat]
    return render_page("game.html", _SCRIPT_MESSAGES, data, has_bank=isinstance(game.session.game, Auctions), **values)


@blueprint.get("/api/games/<name>")
def game_state(name: str) -> Json:
    """Returns the game, or only what the engine is doing if the browser has the revision `since` already."""
    return _state_json(services().games.open(name), request.args.get("since"))


@blueprint.post("/api/games/<name>/advance")
def advance(name: str) -> Json:
    """Lets kifu make its own next action, if one is due. Answers like `game_state`."""
    game = services().games.open(name)
    game.advance()
    return _state_json(game, request.args.get("since"))


@blueprint.post("/api/games/<name>/<any(play, roll, undo, redo, resign, save):step>")
def take_step(name: str, step: str) -> Json:
    """Changes the game, if it is still at the `revision` that the browser shows. Returns it, and any `refusal`."""
    game, seat = services().games.open(name), identity().seat
    attempt = body_field("attempt", dict, {})

    def change(session: GameSession) -> StepResult:
        match step:
            case "play":
                try:
                    return session.play(read_attempt(session.game, attempt), seat=seat)
                except Illegal as error:
                    return StepResult(refusal=Refusal(error.code, error.reason))
            case "roll" if seat not in (None, session.position.turn.seat):
                return StepResult(refusal=Refusal("not-your-turn", _("That roll is not yours to make.")))
            case "roll":
                return session.roll()
            case "undo":
                return session.undo()
            case "redo":
                return session.redo()
            case "resign":
                resigning = _resigning_seat(game)
                return abort(400) if resigning is None else session.resign(resigning)
        return StepResult(save_failure=session.save())

    result = game.step(body_field("revision", str), change)
    game.advance()
    state, names = _state_json(game), player_names(game)
    refusal = result.refusal and _show(result.refusal.reason, names)
    return state | {"refusal": refusal, "note": result.note and _show(result.note, names)}


@blueprint.post("/api/games/<name>/hint")
def start_hint(name: str) -> Json:
    """Starts a search. The job's result has the `action`, a sentence and the `revision` that it is for."""
    game = services().games.open(name)
    with game.lock:
        session, position, revision = game.session, game.session.position, game.revision

    def search(job: Job) -> Json | None:
        job.on_stop(session.stop_search)
        if not (hint := session.hint(position)):
            return None
        chance = captions.format_chance(hint.chance, hint.is_proven)
        text = _("Hint: {action}, with a winning chance of {chance}.", action=hint.action, chance=chance)
        return {"action": str(hint.action), "text": printable(text), "revision": revision}

    return services().jobs.start(search, engine=session.game).to_json()


def player_names(game: OpenGame) -> list[str]:
    return seat_names(game.session.game, display_names(game.session.position.validated.header.players))


def _show(text: Text, names: Sequence[str]) -> str:
    return printable(render(text, names))


def _resigning_seat(game: OpenGame) -> int | None:
    """Returns the seat that the Resign button stands for: a guest's own, the only person's, or else the one to act."""
    position = game.session.position
    people = [seat for seat in range(game.session.game.seats) if game.is_person(seat)]
    if position.actor is None:
        return None
    if identity().seat is not None:
        return identity().seat
    return people[0] if len(people) == 1 else position.turn.seat if position.turn.seat in people else None


def _state_json(game: OpenGame, since: str | None = None) -> Json:
    with game.lock:
        job = game.job
        failure = game.save_failure.reason if game.save_failure else job and job.error
        if failure and not identity().is_host:  # the reason may name a path
            failure = _(HIDDEN_REASON)
        activity = {
            "revision": game.revision,
            "thinking": game.moves_by_itself and not failure,
            "job": job.to_json() if job and identity().is_host else None,
            "failure": failure and printable(render(failure)),
        }
        return activity if since == game.revision else activity | _game_json(game)


def _game_json(open_game: OpenGame) -> Json:
    session = open_game.session
    game, position, history = session.game, session.position, session.history()
    validated, replay, count = position.validated, position.validated.replay, len(position.actions)
    players, names = display_names(validated.header.players), player_names(open_game)
    board = game.board(position.state)
    may_act = bool(position.actor) and not open_game.moves_by_itself and identity().seat in (None, position.turn.seat)
    roll = find_dice_roll(game, board.narrator, replay, count) if board.narrator and not position.turn.opens else None
    view = position_json(
        game,
        position.state,
        players,
        last=position.actions[-1] if count else None,
        marks=find_board_marks(game, board.narrator, replay, count - 1, count) if count else None,
        legal=None if may_act and position.actor is Actor.PERSON else (),
        dice=roll.dice if roll else (),
    )
    if validated.decided:
        view |= {"status": captions.format_record_verdict(game, validated, players), "seat": None}
    resigning = _resigning_seat(open_game)
    shared_cards = board.market.bank if board.market else list(cards_in_play(game))
    on_sale = _card_on_sale(history) if view["sale"] else None
    return {
        "position": view,
        "over": validated.decided,
        "roll": may_act and position.actor is Actor.DICE,
        "hint": may_act and not position.turn.dice,
        "undo": any(played.actor is Actor.PERSON for played in history)
        and (bool(position.actor) or validated.finished),
        "redo": session.can_redo,
        "resign": None if resigning is None else _ask_to_resign(game, names[resigning]),
        "log": _log_json(open_game, history, names),
        "cards": [card_json(game, card) for card in shared_cards],
        "on_sale": on_sale and card_json(game, on_sale),
        "sales": _sales_json(game, replay, names),
    }


def _ask_to_resign(game: AnyGame, player: str) -> str:
    if game.seats == 2:
        return _("Does {player} really resign?", player=player)
    return _("Does {player} really resign? That ends the game, and all the other players win.", player=player)


def _card_on_sale(history: Sequence[PlayedAction]) -> str | None:
    return next((played.action.card for played in reversed(history) if isinstance(played.action, NameCard)), None)


def _log_json(game: OpenGame, history: Sequence[PlayedAction], names: Sequence[str]) -> list[Json]:
    """Describes the latest actions. Those since a person last tapped are `new`."""
    states, log, is_new = game.session.position.validated.replay.states, [], True
    for index in reversed(range(len(history))[-_LOG_LENGTH:]):
        played, turn = history[index], game.session.game.turn(states[index])
        effects = [_show(effect, names) for effect in played.effects]
        log.append({"text": _show(played.description, names), "effects": effects, "opens": turn.opens, "new": is_new})
        if played.actor is Actor.PERSON or (played.actor is Actor.DICE and game.is_person(turn.seat or 0)):
            is_new = False
    return log[::-1]


def _sales_json(game: AnyGame, replay: Replay, names: Sequence[str]) -> list[list[Any]]:
    """Returns a row for each sale so far: the buyer, the card, the seller and the price."""
    if not isinstance(game, Auctions):
        return []

    def holder(state: Any, card: str) -> str:
        panels = zip(names, game.board(state).panels, strict=True)
        return next((name for name, panel in panels if card in (panel.cards or ())), pgettext("auction", "Bank"))

    rows = []
    for before, action, after in zip(replay.states, replay.actions, replay.states[1:], strict=False):
        if isinstance(action, Bid) or action == PASS:
            for card, price, _resold in game.trade([before, after], [action]).sales:
                rows.append([holder(after, card), card, holder(before, card), price])
    return rows
