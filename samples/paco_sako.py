"""Paco Ŝako, the peace chess by Felix Albers, as pacoplay.com plays it.

    kifu --plugin samples/paco_sako.py play --game PacoSako

It departs from that site's engine in three ways: a hop into a chain that cannot end is refused, a rook that has been
freed cannot castle, and en passant is no threat to a castling king.
"""

import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from kifu.plugin import Action, Board, Cell, Game, Illegal, Outcome, Piece, Square, Turn, Word

SIDES = ("White", "Black")
NAMES = {"K": "king", "Q": "queen", "R": "rook", "B": "bishop", "N": "knight", "P": "pawn"}
PROMOTIONS = "QRBN"
EMPTY = "."
QUIET_TURNS = 100

# A square is a number, from 0 for a1 to 63 for h8. What differs by side is a pair, White's first.
SQUARES = [Square(at % 8, at // 8) for at in range(64)]
NUMBERS = {square: at for at, square in enumerate(SQUARES)}
FORWARD = (8, -8)
KING_HOMES = (4, 60)
CORNERS = ({0, 7}, {56, 63})


# Actions


@dataclass(frozen=True)
class Hop(Action):
    """One move of a piece or a union. A turn has several hops if it is a chain."""

    origin: Square
    target: Square

    @property
    def squares(self) -> tuple[Square, ...]:
        return self.origin, self.target

    def __str__(self) -> str:
        return f"{self.origin}-{self.target}"


@dataclass(frozen=True)
class Promotion(Action):
    kind: str

    def __str__(self) -> str:
        return f"={self.kind}"


@dataclass(frozen=True)
class WholeTurn(Action):
    """A turn as pacoplay writes it, such as Qd8>Pd5>d4. `resolve` expands it into hops and promotions."""

    text: str

    def __str__(self) -> str:
        return self.text


PASS = Word("pass")
HOP = re.compile(r"([a-z][0-9]{1,2})-?([a-z][0-9]{1,2})")
WHOLE_TURN = re.compile(r"(=[a-z]:?)?(0-0|0-0-0|[kqrbnp]{0,2}[a-h][1-8]([>x][kqrbnp]?[a-h][1-8](=[a-z])?)+)")


# Positions

Layers = tuple[str, str]  # each side's pieces, as 64 letters or dots; a square that is filled in both is a union


class Freed(NamedTuple):
    """A piece that has been pushed out of a union, and must hop next."""

    kind: str
    at: int


class Position(NamedTuple):
    layers: Layers
    castling: frozenset[int]  # the corners of the rooks that still may
    turns: int = 0  # completed
    opens: bool = True  # nothing has been done in this turn
    skipped: int | None = None  # open to en passant
    freed: Freed | None = None  # in the air, and so on neither layer
    promoting: int | None = None
    last_progress: int = 0  # the number of turns that do not count as quiet
    seen: tuple[object, ...] = ()  # the positions that can still recur
    outcome: Outcome | None = None

    @property
    def side(self) -> int:
        return self.turns % 2

    def is_empty(self, at: int) -> bool:
        return self.layers[0][at] == EMPTY and self.layers[1][at] == EMPTY

    def is_union(self, at: int) -> bool:
        return self.layers[0][at] != EMPTY and self.layers[1][at] != EMPTY

    def moving_kind(self, origin: int) -> str:
        return self.freed.kind if self.freed else self.layers[self.side][origin]

    def moves_union(self, origin: int) -> bool:
        """Returns whether a hop from this square moves a whole union."""
        return not self.freed and self.is_union(origin)


def put(layers: Layers, side: int, at: int, kind: str) -> Layers:
    changed = layers[side][:at] + kind + layers[side][at + 1 :]
    return (layers[0], changed) if side else (changed, layers[1])


def move_contents(layers: Layers, origin: int, target: int) -> Layers:
    """Returns the layers after everything on one square has moved to an empty one."""
    for side in (0, 1):
        layers = put(put(layers, side, target, layers[side][origin]), side, origin, EMPTY)
    return layers


def rank(side: int, at: int) -> int:
    """Returns a square's rank from 1 to 8, counted from that side's end of the board."""
    return 8 - at // 8 if side else at // 8 + 1


# Where a piece can go


def rays(steps: Sequence[tuple[int, int]], length: int) -> list[list[list[int]]]:
    """Returns, for each square, the rays that lead away from it."""

    def line(start: Square, across: int, up: int) -> list[int]:
        squares = (
            Square(start.column + across * distance, start.row + up * distance) for distance in range(1, length + 1)
        )
        return [NUMBERS[square] for square in squares if square in NUMBERS]

    return [[line(start, across, up) for across, up in steps] for start in SQUARES]


STRAIGHT = [(1, 0), (0, 1), (-1, 0), (0, -1)]
DIAGONAL = [(1, 1), (-1, 1), (1, -1), (-1, -1)]
LINES = {
    "K": rays(STRAIGHT + DIAGONAL, 1),
    "Q": rays(STRAIGHT + DIAGONAL, 7),
    "R": rays(STRAIGHT, 7),
    "B": rays(DIAGONAL, 7),
    "N": rays([(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)], 1),
}
PAWN_LINES = (rays(DIAGONAL[:2], 1), rays(DIAGONAL[2:], 1))


def reach(layers: Layers, side: int, kind: str, origin: int) -> Iterator[int]:
    """Yields the squares of each ray, up to and including the first occupied one. A pawn reaches its diagonals."""
    white, black = layers
    for line in (PAWN_LINES[side] if kind == "P" else LINES[kind])[origin]:
        for at in line:
            yield at
            if white[at] != EMPTY or black[at] != EMPTY:
                break


def pawn_steps(side: int, origin: int) -> list[int]:
    ahead = origin + FORWARD[side]
    return [ahead, ahead + FORWARD[side]] if rank(side, origin) <= 2 else [ahead]


def targets(position: Position, origin: int) -> Iterator[int]:
    """Yields the squares on which the mover's piece may land, whether or not a chain could go on from there."""
    side, kind = position.side, position.moving_kind(origin)
    may_unite = kind != "K" and not position.moves_union(origin)
    for at in reach(position.layers, side, kind, origin):
        if position.layers[1 - side][at] != EMPTY or (kind == "P" and at == position.skipped):
            if may_unite:
                yield at
        elif kind != "P" and position.layers[side][at] == EMPTY:
            yield at
    if kind == "P":
        for at in pawn_steps(side, origin):
            if not position.is_empty(at):
                break
            yield at
    if kind == "K" and origin == KING_HOMES[side]:
        yield from (at for at in (origin - 2, origin + 2) if not castling_obstacle(position, at))


def corner_for(king_target: int) -> int:
    return king_target + 1 if king_target % 8 == 6 else king_target - 2


def castling_obstacle(position: Position, target: int) -> str | None:
    """Returns why the king cannot castle to this square, or None if it can."""
    home, corner = KING_HOMES[position.side], corner_for(target)
    if corner not in position.castling:
        return f"The king or the rook of {SQUARES[corner]} has moved."
    for at in range(min(home, corner) + 1, max(home, corner)):
        if not position.is_empty(at):
            return f"The square {SQUARES[at]} is not empty."
    path = {home, (home + target) // 2, target}
    threatened = first_threat(position.layers, 1 - position.side, path)
    return None if threatened is None else f"The square {SQUARES[threatened]} is threatened."


def first_threat(layers: Layers, side: int, path: set[int]) -> int | None:
    """Returns a square of the path that this side attacks, directly or through a chain, or None."""
    partners = layers[1 - side]
    lone = [at for at, kind in enumerate(layers[side]) if kind not in (EMPTY, "K") and partners[at] == EMPTY]
    lifted = [(put(layers, side, at, EMPTY), Freed(layers[side][at], at)) for at in lone]
    queue = deque((rest, piece) for rest, piece in lifted if path & reach_at_most(rest, side, piece))
    seen = set(queue)
    while queue:
        now, piece = queue.popleft()
        for at in reach(now, side, piece.kind, piece.at):
            if at in path:
                return at
            if now[side][at] != EMPTY and partners[at] != EMPTY:
                links = [
                    (put(now, side, at, kind), Freed(now[side][at], at))
                    for kind in kinds_after_landing(side, piece.kind, at)
                ]
                queue.extend(link for link in links if link not in seen)
                seen.update(links)
    return None


def reach_at_most(layers: Layers, side: int, first: Freed) -> set[int]:
    """Returns a superset of what a chain can reach, by letting a union keep every piece that enters it.

    This is quick, while the real chains can number millions.
    """
    reached: set[int] = set()
    pending, seen = [first], {first}
    while pending:
        piece = pending.pop()
        for at in reach(layers, side, piece.kind, piece.at):
            reached.add(at)
            if layers[0][at] != EMPTY and layers[1][at] != EMPTY:
                fresh = {
                    Freed(kind, at) for kind in layers[side][at] + kinds_after_landing(side, piece.kind, at)
                } - seen
                pending += fresh
                seen |= fresh
    return reached


def kinds_after_landing(side: int, kind: str, at: int) -> str:
    """Returns the kinds that a piece may be after it has landed on this square."""
    return PROMOTIONS if kind == "P" and rank(side, at) == 8 else kind


# What an action does. Nothing is checked here.


def after_hop(position: Position, origin: int, target: int) -> Position:
    side, kind, layers = position.side, position.moving_kind(origin), position.layers
    castling, skipped, last_progress, freed = position.castling, position.skipped, position.last_progress, None
    if not position.freed:
        castling -= CORNERS[side] if kind == "K" else {origin}
    if position.moves_union(origin) or kind == "K":
        layers = move_contents(layers, origin, target)
        if kind == "K" and abs(target - origin) == 2:
            layers = move_contents(layers, corner_for(target), (origin + target) // 2)
    else:
        if not position.freed:
            layers = put(layers, side, origin, EMPTY)
        if kind == "P" and target == skipped and target % 8 != origin % 8:
            layers, skipped = move_contents(layers, target - FORWARD[side], target), None
        if layers[side][target] != EMPTY:
            freed = Freed(layers[side][target], target)
            castling -= CORNERS[side] & {target}
        elif layers[1 - side][target] != EMPTY:
            last_progress = position.turns + 1
        layers = put(layers, side, target, kind)
    after = Position(layers, castling, position.turns, False, skipped, freed, None, last_progress, position.seen)
    if layers[1 - side][target] == "K":
        return after._replace(outcome=Outcome((side,), f"{SIDES[side]} has united with the king."))
    if kind == "P" and rank(side, target) == 8:
        return after._replace(promoting=target)
    if freed:
        return after
    is_double_step = kind == "P" and rank(side, origin) == 2 and rank(side, target) == 4
    promotes_enemy_pawn = layers[1 - side][target] == "P" and rank(side, target) == 1
    return next_turn(after, origin + FORWARD[side] if is_double_step else None, target if promotes_enemy_pawn else None)


def after_promotion(position: Position, at: int, kind: str) -> Position:
    after = position._replace(layers=put(position.layers, position.side, at, kind), opens=False, promoting=None)
    if position.opens:  # The opponent carried this pawn here in a union. The turn that follows may still be quiet.
        return with_draw_rules(after._replace(last_progress=position.turns))
    after = after._replace(last_progress=position.turns + 1)
    return after if after.freed else next_turn(after, None, None)


def next_turn(position: Position, skipped: int | None, promoting: int | None) -> Position:
    after = position._replace(turns=position.turns + 1, opens=True, skipped=skipped, promoting=promoting)
    return with_draw_rules(after) if promoting is None else after


def with_draw_rules(position: Position) -> Position:
    """Records the position, and ends the game if it is a threefold repetition or there were too many quiet turns."""
    quiet = position.turns - position.last_progress
    key = position.layers, position.side, position.castling, position.skipped
    earlier, outcome = position.seen if quiet else (), None
    if quiet >= QUIET_TURNS:
        outcome = Outcome((0, 1), f"{QUIET_TURNS} turns have brought no new union and no promotion.")
    elif earlier.count(key) == 2:
        outcome = Outcome((0, 1), "The position has occurred for the third time.")
    return position._replace(seen=(*earlier, key), outcome=outcome)


# Which actions are legal


def can_finish(position: Position) -> bool:
    """Returns whether some sequence of hops and promotions completes the turn."""
    queue, seen = deque([position]), set()
    while queue:
        now = queue.popleft()
        if not now.freed:
            return True
        if now in seen:
            continue
        seen.add(now)
        if now.promoting is not None:
            queue.extend(after_promotion(now, now.promoting, kind) for kind in PROMOTIONS)
            continue
        onward = list(targets(now, now.freed.at))
        if not all(may_free(now, at) for at in onward):
            return True
        queue.extend(after_hop(now, now.freed.at, at) for at in onward)
    return False


def may_free(position: Position, target: int) -> bool:
    """Returns whether landing on this square may free a piece, and so continue the chain."""
    return position.layers[position.side][target] != EMPTY or target == position.skipped


def legal_actions(position: Position) -> Iterator[Action]:
    if position.outcome:
        return
    if position.promoting is not None:
        yield from (
            Promotion(kind) for kind in PROMOTIONS if can_finish(after_promotion(position, position.promoting, kind))
        )
        return
    own = (at for at, kind in enumerate(position.layers[position.side]) if kind != EMPTY)
    for origin in [position.freed.at] if position.freed else own:
        for target in targets(position, origin):
            if not may_free(position, target) or can_finish(after_hop(position, origin, target)):
                yield Hop(SQUARES[origin], SQUARES[target])


def play_hop(position: Position, hop: Hop) -> Position:
    for square in hop.squares:
        if square not in NUMBERS:
            raise Illegal("off-board", f"There is no square {square}. The board runs from a1 to h8.")
    origin, target = NUMBERS[hop.origin], NUMBERS[hop.target]
    require_no_promotion(position)
    if position.freed and origin != position.freed.at:
        raise must_chain(position.freed)
    if position.is_empty(origin):
        raise Illegal("empty-square", f"Nothing stands on {hop.origin}.")
    if position.moving_kind(origin) == EMPTY:
        raise Illegal(
            "not-yours", f"{SIDES[position.side]} is to move, and {hop.origin} has {describe_square(position, origin)}."
        )
    if target not in targets(position, origin):
        raise explain_illegal_hop(position, origin, target)
    return after_hop(position, origin, target)


def play_promotion(position: Position, promotion: Promotion) -> Position:
    if position.promoting is None:
        raise Illegal("bad-promotion", f"{SIDES[position.side]} has no pawn to promote.")
    if promotion.kind not in PROMOTIONS:
        raise Illegal("bad-promotion", f"{promotion} is not a promotion. A pawn becomes Q, R, B or N.")
    return after_promotion(position, position.promoting, promotion.kind)


def require_no_promotion(position: Position) -> None:
    if position.promoting is not None:
        pawn = f"the pawn on {SQUARES[position.promoting]}"
        raise Illegal("must-promote", f"{SIDES[position.side]} must first promote {pawn}, with =Q, =R, =B or =N.")


def must_chain(freed: Freed) -> Illegal:
    return Illegal("must-chain", f"The {NAMES[freed.kind]} that was freed on {SQUARES[freed.at]} must hop next.")


def cannot_castle(side: int, reason: str) -> Illegal:
    return Illegal("cannot-castle", f"{SIDES[side]} cannot castle. {reason}")


def explain_illegal_hop(position: Position, origin: int, target: int) -> Illegal:
    """Returns the refusal of a hop to a square that is not among the `targets`."""
    side, kind = position.side, position.moving_kind(origin)
    piece = f"The {'freed ' if position.freed else ''}{NAMES[kind]} on {SQUARES[origin]}"
    if kind == "K" and origin == KING_HOMES[side] and abs(target - origin) == 2:
        return cannot_castle(side, castling_obstacle(position, target) or "")
    if kind == "P" and target in pawn_steps(side, origin):
        blocker = next(at for at in pawn_steps(side, origin) if not position.is_empty(at))
        reason = f"A pawn needs empty squares ahead, and {SQUARES[blocker]} has {describe_square(position, blocker)}."
        return Illegal("occupied" if blocker == target else "bad-move", reason)
    if target not in reach(position.layers, side, kind, origin):
        is_blocked = target in reach((EMPTY * 64, EMPTY * 64), side, kind, origin)
        reason = "A piece is in the way." if is_blocked else f"A {NAMES[kind]} does not move like that."
        return Illegal("bad-move", f"{piece} cannot go to {SQUARES[target]}. {reason}")
    if kind == "P" and position.moves_union(origin):
        return Illegal("bad-move", f"{piece} is in a union, and so only goes straight.")
    if position.is_empty(target):
        return Illegal("bad-move", f"{piece} goes diagonally only onto an enemy or a union, or en passant.")
    if kind == "K":
        rule = "A king goes only to empty squares."
    elif position.moves_union(origin):
        rule = "A union goes only to empty squares."
    else:
        rule = "A piece never lands on a lone piece of its own side."
    return Illegal("occupied", f"{rule} There is {describe_square(position, target)} on {SQUARES[target]}.")


def describe_square(position: Position, at: int) -> str:
    side = 0 if position.layers[0][at] != EMPTY else 1
    return "a union" if position.is_union(at) else f"a lone {SIDES[side].lower()} {NAMES[position.layers[side][at]]}"


def expand_turn(text: str, side: int) -> Iterator[Action]:
    """Yields the actions of a pacoplay word. Its piece letters add nothing, and are ignored."""
    previous = None
    for part in re.findall(r"=[a-z]|0-0-0|0-0|[a-h][1-8]", text.lower()):
        if part.startswith("="):
            yield Promotion(part[1].upper())
        elif part.startswith("0"):
            home = KING_HOMES[side]
            yield Hop(SQUARES[home], SQUARES[home + 2 if part == "0-0" else home - 2])
        else:
            if previous:
                yield Hop(previous, Square.named(part))
            previous = Square.named(part)


class PacoSako(Game[Position]):
    """Pieces move as in chess, but nothing is captured. A piece that lands on an enemy forms a union with it, which
    either side may move. A piece that lands on a union frees its own side's piece there, which hops on in a chain.
    Whoever unites with the king wins. A side with no legal hop draws.
    """

    name = "PacoSako"
    aliases = ("Paco Ŝako",)
    sides = SIDES

    def start(self) -> Position:
        pieces, pawns, rest = "RNBQKBNR", "P" * 8, EMPTY * 48
        return Position((pieces + pawns + rest, rest + pawns + pieces), frozenset(CORNERS[0] | CORNERS[1]))

    def turn(self, state: Position) -> Turn:
        number = state.turns // 2 + 1
        if self.outcome(state):
            return Turn(None, number, state.side, True, "nothing")
        return Turn(state.side, number, state.side, state.opens, "hop" if state.promoting is None else "promotion")

    def legal(self, state: Position) -> Sequence[Action]:
        return list(legal_actions(state))

    def play(self, state: Position, action: Action) -> Position:
        if outcome := self.outcome(state):
            raise Illegal("game-over", f"The game is over. {outcome.reason}")
        if isinstance(action, Hop):
            after = play_hop(state, action)
        elif isinstance(action, Promotion):
            after = play_promotion(state, action)
        else:
            raise Illegal("cannot-pass", f"Nobody passes in Paco Ŝako, so {SIDES[state.side]} must move.")
        if not can_finish(after):
            raise Illegal("stranded", f"{action} leads into a chain that no hop could end.")
        return after

    def outcome(self, state: Position) -> Outcome | None:
        if state.outcome or state.freed or any(legal_actions(state)):
            return state.outcome
        return Outcome((0, 1), f"{SIDES[state.side]} has no legal hop.")

    def parse(self, word: str) -> Action | None:
        text = word.lower()
        if hop := HOP.fullmatch(text):
            return Hop(Square.named(hop[1]), Square.named(hop[2]))
        if re.fullmatch("=[kqrbnp]", text):
            return Promotion(text[1].upper())
        if WHOLE_TURN.fullmatch(text):
            return WholeTurn(word)
        return PASS if text in ("pass", "--") else None

    def resolve(self, state: Position, written: Action) -> Sequence[Action]:
        if not isinstance(written, WholeTurn):
            return [written]
        actions, now = list(expand_turn(written.text, state.side)), state
        for action in actions:
            if now.side != state.side:
                raise Illegal("illegal-action", f"{written} is more than one turn. The turn ends before {action}.")
            # Without this check, castling would be taken for the hop of another piece from the king's square.
            is_castling = "0-0" in written.text and isinstance(action, Hop)
            if is_castling and not now.outcome and now.moving_kind(KING_HOMES[now.side]) != "K":
                raise must_chain(now.freed) if now.freed else cannot_castle(now.side, "The king has moved.")
            now = self.play(now, action)
        return actions

    def examples(self) -> Sequence[str]:
        return "e2-e4", "=Q"

    def board(self, state: Position) -> Board:
        cells = {
            square: Cell([Piece(side, layer[at]) for side, layer in enumerate(state.layers) if layer[at] != EMPTY])
            for at, square in enumerate(SQUARES)
            if not state.is_empty(at)
        }
        notes = []
        if state.promoting is not None:
            notes.append(f"The pawn on {SQUARES[state.promoting]} is to be promoted.")
        if state.freed:
            notes.append(
                f"A {SIDES[state.side].lower()} {NAMES[state.freed.kind]} is freed on {SQUARES[state.freed.at]}."
            )
        return Board(columns=8, rows=8, cells=cells, notes=notes)

    def view(self, state: Position) -> Mapping[str, Any]:
        white, black = ([layer[at : at + 8] for at in range(56, -1, -8)] for layer in state.layers)
        return {
            "white": white,
            "black": black,
            "freed": {"piece": state.freed.kind, "square": str(SQUARES[state.freed.at])} if state.freed else None,
            "promoting": None if state.promoting is None else str(SQUARES[state.promoting]),
            "skipped": None if state.skipped is None else str(SQUARES[state.skipped]),
            "castling": [str(SQUARES[corner]) for corner in sorted(state.castling)],
            "quiet": max(0, state.turns - state.last_progress),
        }
