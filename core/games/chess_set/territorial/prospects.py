"""Which pieces of a given board one side can still place, if no piece that is yet to come got in the way."""

from collections.abc import Iterator, Mapping
from itertools import combinations

from kifu.core.games.chess_set.base import EMPTY, KINDS, Position
from kifu.core.games.chess_set.bitboards import ALL, FIRST_STEPS

Squares = dict[str, int]  # by kind of piece
UNNAMED_KINDS = "RBNP"
_GROUPS = ["".join(group) for size in (1, 2, 3) for group in combinations(UNNAMED_KINDS, size)]
_NOT_A, _NOT_H = 0xFEFEFEFEFEFEFEFE, 0x7F7F7F7F7F7F7F7F
# A line's shift, and the squares on which a step up it, and a step down it, may land.
_LINES = {"R": ((1, _NOT_A, _NOT_H), (8, ALL, ALL)), "B": ((9, _NOT_A, _NOT_H), (7, _NOT_H, _NOT_A))}
_SLIDES = {**_LINES, "Q": _LINES["R"] + _LINES["B"]}


def by_kind(cells: str) -> tuple[Squares, Squares]:
    white, black = dict.fromkeys(KINDS + "X", 0), dict.fromkeys(KINDS + "X", 0)
    for index, letter in enumerate(cells):
        if letter != EMPTY:
            (white if letter in white else black)[letter.upper()] |= 1 << index
    return white, black


def candidates(goal: Squares, state: Position, side: int) -> Squares:
    """Where each kind may still go. An X may be any kind of which the hand holds more than the board names."""
    empty, hand = state.empty, state.hands[side]
    wanted = {kind: goal[kind] & empty for kind in KINDS}
    for kind in UNNAMED_KINDS:
        if hand.count(kind) > wanted[kind].bit_count():
            wanted[kind] |= goal["X"] & empty
    return wanted


def waves(placed: Squares, wanted: Squares, empty: int) -> Iterator[Squares]:
    """The placements that have an anchor now, then those that these would anchor, and so on."""
    wanted = {kind: squares for kind, squares in wanted.items() if squares}
    wave, known = placed, 0
    while wave and wanted:
        anchors = union(wave) & ~known
        known |= anchors
        following = {}
        for kind, squares in list(wanted.items()):
            reached = _pawn_squares(wave, empty) if kind == "P" else _reach(kind, anchors, empty)
            if reached & squares:
                following[kind] = reached & squares
                wanted[kind] = squares & ~reached
                if not wanted[kind]:
                    del wanted[kind]
        wave = following
        yield wave


def possible(placed: Squares, wanted: Squares, empty: int) -> Squares:
    """Lines only close as the board fills, so a placement that is not among these can never be made."""
    found = dict.fromkeys(KINDS, 0)
    for wave in waves(placed, wanted, empty):
        for kind, squares in wave.items():
            found[kind] |= squares
    return found


def short_of_pieces(found: Squares, hand: str) -> int:
    """Squares that only certain kinds can fill, where the hand holds too few of those kinds."""
    for group in _GROUPS:
        ours = others = supply = 0
        for kind in UNNAMED_KINDS:
            if kind in group:
                ours |= found[kind]
                supply += hand.count(kind)
            else:
                others |= found[kind]
        if (ours & ~others).bit_count() > supply:
            return ours & ~others
    return 0


def union(by_piece: Mapping[str, int]) -> int:
    squares = 0
    for some in by_piece.values():
        squares |= some
    return squares


def _pawn_squares(pieces: Squares, empty: int) -> int:
    squares = 0
    for kind, sources in pieces.items():
        if sources and kind != "P":
            squares |= _reach(kind, sources, empty)
    return squares


def _reach(kind: str, sources: int, empty: int) -> int:
    """The empty squares that a high piece would reach from any of `sources`."""
    if kind not in _SLIDES:
        return FIRST_STEPS[kind](sources) & empty
    squares = 0
    for shift, above, below in _SLIDES[kind]:
        front, room = sources, empty & above
        while front := front << shift & room:
            squares |= front
        front, room = sources, empty & below
        while front := front >> shift & room:
            squares |= front
    return squares
