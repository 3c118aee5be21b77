"""Describes a position for the browser, which knows no rules: the board, the seats, and what may be played.

static/board.js shows the result of `board_json`, and static/position.js that of `position_json`.
"""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from kifu.cli.render.svg import shapes
from kifu.cli.render.svg.board import draw_grid, screen_painter
from kifu.cli.render.text import captions
from kifu.cli.render.text.board import column_letters
from kifu.cli.render.text.captions import seat_names
from kifu.cli.render.text.replay import BoardMarks
from kifu.core.actions import (
    PASS,
    SKIP,
    Action,
    Bid,
    Keep,
    Lift,
    NameCard,
    PlaceHedgehog,
    PlacePiece,
    Reserve,
    Roll,
    Square,
    Step,
    Use,
)
from kifu.core.board import Board, Die, Panel, Piece
from kifu.core.game import AnyGame, Illegal
from kifu.core.games.chess_set.base import PIECE_NAMES
from kifu.core.games.rulebook import rulebook_for
from kifu.core.messages import N_, ListOf, Message, Text, _, pgettext, printable, render

Json = dict[str, Any]
Players = Sequence[str | None]

_QUICK_AMOUNTS = 10  # bids and reserves that get a button of their own
_MAX_STEP_BUTTONS = 12


def position_json(
    game: AnyGame,
    state: Any,
    players: Players = (),
    *,
    last: Action | None = None,
    marks: BoardMarks | None = None,
    legal: Sequence[Action] | None = None,
    dice: Sequence[Die] = (),
) -> Json:
    """Describes a state. `last` is highlighted, and `legal` is offered: by default, every legal action."""
    board, turn, names = game.board(state), game.turn(state), seat_names(game, players)
    offered = game.legal(state) if legal is None else legal
    hand = board.panels[turn.seat].hand if turn.seat is not None and board.panels else None
    playable = {action.piece for action in offered if isinstance(action, PlacePiece)}
    pieces = dict(hand or {Piece(turn.seat or 0, letter): math.inf for letter in sorted(playable)})
    return {
        "board": board_json(game, board, players, last.squares if last else (), marks),
        "status": "" if turn.seat is None else captions.format_turn(game, players, turn),
        "seat": turn.seat,
        "seats": [_seat_json(game, state, board, seat, names[seat]) for seat in range(game.seats)],
        "notes": [printable(render(note, names)) for note in board.notes],
        "sale": printable(render(board.market.sale, names)) if board.market else "",
        "dice": [{"icon": die_icon(die.face), **die._asdict()} for die in dice],
        "hand": [piece_json(game, piece, count) for piece, count in pieces.items()] if playable else [],
        "actions": _actions_json(game, board, offered),
        "amount": _amount_json(offered),
    }


def board_json(
    game: AnyGame, board: Board, players: Players = (), focus: Sequence[Square] = (), marks: BoardMarks | None = None
) -> Json | None:
    """Returns the drawing of a board and the place of each square in it, or None if the game has no grid."""
    if not (board.columns and board.rows):
        return None
    painter, names = screen_painter(board, game.seats), seat_names(game, players)
    squares = [Square(column, row) for row in range(board.rows) for column in range(board.columns)]
    corners = [painter.corner(square) for square in squares]
    left = min(x for x, _y in corners) - (24 if board.track else 20)  # room for the coordinates
    width = max(x for x, _y in corners) + painter.cell_width + 3 - left
    top, height = 4, painter.bottom - (10 if board.track else 12)
    drawing, letters = draw_grid(board, painter, focus, marks), column_letters(board.columns)
    if board.panels and board.panels[0].side:  # after a swap under the pie rule
        names = names[::-1]
    owners = {square: names[seat] for seat, owned in enumerate(board.territories) for square in owned.squares}
    return {
        "svg": f'<svg viewBox="{left} {top} {width} {height}" {shapes.FONT} aria-hidden="true">{drawing}</svg>',
        "size": [width, height],
        "cell": [painter.cell_width, painter.cell_height],
        "squares": [
            {
                "name": str(square),
                "x": x - left,
                "y": y - top,
                "label": _describe_square(
                    board, square, f"{letters[square.column]}{square.row + 1}", names, owners.get(square)
                ),
                "shaded": square in owners or square in (board.free or ()),
                "pieces": len(board.cells[square].pieces) if square in board.cells else 0,
            }
            for square, (x, y) in zip(squares, corners, strict=True)
        ],
    }


def thumbnail(game: AnyGame, state: Any) -> str:
    """Returns a square picture of the board without its coordinates, or "" if the game has no grid."""
    board = game.board(state)
    if not (board.columns and board.rows):
        return ""
    painter = screen_painter(board, game.seats)
    left, top = min(painter.corner(Square(0, row)) for row in range(board.rows))
    side = min(board.columns * painter.cell_width, board.rows * painter.cell_height)
    return _icon(f"{left} {top} {side} {side}", draw_grid(board, painter, (), None))


def _describe_square(board: Board, square: Square, name: str, names: Sequence[str], owner: str | None) -> str:
    pieces = [
        _("{piece} ({player})", piece=_piece_name(piece), player=names[piece.seat])
        if piece.letter
        else names[piece.seat]
        for piece in reversed(board.cells[square].pieces if square in board.cells else ())
    ]
    if board.track and square in board.track.pits:
        name = _("{square} (pit)", square=name)
    if len(pieces) > 1:
        return _("{square}, from the top: {pieces}", square=name, pieces=ListOf(pieces))
    if pieces:
        return _("{square}: {piece}", square=name, piece=pieces[0])
    return _("{square}: territory of {player}", square=name, player=owner) if owner else name


def _piece_name(piece: Piece) -> str:
    return _(PIECE_NAMES[piece.letter]) if piece.letter in PIECE_NAMES else printable(piece.letter)


def piece_json(game: AnyGame, piece: Piece, count: float) -> Json:
    """Describes a piece in hand."""
    icon = _icon("2 1 40 40", shapes.BoardPainter(1, 1, game.seats).piece(piece, 0, 0))
    number = "∞" if count == math.inf else str(int(count))
    return {"piece": piece.letter, "name": _piece_name(piece), "count": number, "icon": icon}


def die_icon(face: int) -> str:
    return _icon("-1 -1 22 22", shapes.die(0, 0, face))


def _icon(view_box: str, drawing: str) -> str:
    return f'<svg viewBox="{view_box}" {shapes.FONT} aria-hidden="true">{drawing}</svg>'


def _seat_json(game: AnyGame, state: Any, board: Board, seat: int, name: str) -> Json:
    panel, painter = board.panels[seat] if board.panels else Panel(), screen_painter(board, game.seats)
    facts = [printable(render(fact)) for fact in panel.facts]
    scores = None if panel.facts else game.scores(state)
    view_box = f"{painter.left - 1} -11 46 46" if board.track else f"{painter.left - 2} -4 32 34"
    side = seat_names(game)[seat]
    return {
        "name": name,
        "side": side if game.sides and name != side else "",
        "icon": _icon(view_box, painter.seat_badge(seat if panel.side is None else panel.side, 0)),
        "facts": [captions.format_terms(panel.terms, short=True), *facts] if panel.terms else facts,
        "score": f"{scores[seat]:g}" if scores else "",
        "hand": [piece_json(game, piece, count) for piece, count in (panel.hand or {}).items()],
        "cards": [card_json(game, card) for card in panel.cards or ()],
        "spare": {"icon": die_icon(panel.spare_die), "label": _("Spare die: {face}", face=panel.spare_die)}
        if panel.spare_die
        else None,
    }


def card_json(game: AnyGame, card: str) -> Json:
    return {"name": card, "description": printable(render(cards_in_play(game).get(card, "")))}


@lru_cache(maxsize=32)
def cards_in_play(game: AnyGame) -> dict[str, Text]:
    """Returns a summary of what each card or power does."""
    cards = (card for section in rulebook_for(game).sections for card in section.cards)
    return {card.name: card.effect[0].text for card in cards if card.in_play}


def _actions_json(game: AnyGame, board: Board, legal: Sequence[Action]) -> list[Json]:
    """Describes each action, except the higher bids. One with a `label` gets a button."""
    amounts = [action for action in legal if isinstance(action, Bid | Reserve)]
    others = [action for action in legal if not isinstance(action, Bid | Reserve)]
    has_grid = bool(board.columns and board.rows)
    # On a track, buttons make each step one tap.
    all_have_buttons = not has_grid or (board.track is not None and len(others) <= _MAX_STEP_BUTTONS)
    described = []
    for action in [*amounts[:_QUICK_AMOUNTS], *others]:
        squares = action.squares if has_grid else ()
        entry: Json = {"text": str(action), "name": _label(action)}
        if squares:
            entry["to"] = str(squares[-1])
        if len(squares) > 1:
            entry["from"] = str(squares[0])
            entry["direct"] = isinstance(action, Step) and board.track is not None and not action.sideways
        if isinstance(action, PlacePiece) and squares:
            entry["piece"] = action.piece
        if all_have_buttons or not squares or isinstance(action, Lift):
            entry["label"] = entry["name"]
        if isinstance(action, Roll | Keep | Use):
            entry["icons"] = [die_icon(face) for face in (action.dice if isinstance(action, Roll) else [action.number])]
        if isinstance(action, Bid | Reserve):
            entry["label"] = str(action.number)
        if isinstance(action, NameCard):
            entry["description"] = card_json(game, action.card)["description"]
        described.append(entry)
    return described


def _label(action: Action) -> str:
    match action:
        case Roll(dice):
            return " ".join(map(str, dice))
        case Keep(face) | Use(face):
            return str(face)
        case Bid(amount):
            return _("Bid {amount}", amount=amount)
        case Reserve(amount):
            return _("Set a reserve of {amount}", amount=amount)
        case NameCard(card):
            return card
        case PlaceHedgehog(square):
            return str(square)
        case Lift(square):
            return _("Lift on {square}", square=square)
        case Step(origin, target, sandwich):
            arrows = "↑↓" if action.sideways else "←→"
            return f"{origin} {arrows[target > origin]} {target}" + (f" ×{sandwich}" if sandwich else "")
    if action == PASS:
        return pgettext("button", "Pass")
    return _("Stay in lane") if action == SKIP else printable(str(action))


def _amount_json(legal: Sequence[Action]) -> Json | None:
    """Describes the field in which any bid or reserve can be typed."""
    amounts = [action for action in legal if isinstance(action, Bid | Reserve)]
    if len(amounts) <= _QUICK_AMOUNTS:
        return None
    label = pgettext("button", "Bid") if isinstance(amounts[0], Bid) else _("Set the reserve")
    return {"prefix": str(amounts[0]).rstrip("0123456789"), "label": label}


def read_attempt(game: AnyGame, attempt: Mapping[str, object]) -> Action:
    """Returns the action, legal or not, that position.js reports. Raises Illegal if the game has no such action.

    An attempt has the `text` of an action, or else the square `to` that was tapped, with a `piece` or a square `from`.
    """
    text, piece, origin, target = (str(attempt.get(key) or "")[:200] for key in ("text", "piece", "from", "to"))
    if action := game.parse(text or (f"{origin}-{target}" if origin else f"{piece}@{target}")):
        return action
    raise Illegal("illegal-action", Message(N_("That is not possible here.")))
