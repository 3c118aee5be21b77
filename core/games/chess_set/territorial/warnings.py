"""Warnings about a Territorial board that was copied by hand: it may be turned, lack a piece, or be unreachable."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from kifu.core.abilities import UNREACHABLE, Layout, PositionWarning, Undecided, Unreachable
from kifu.core.actions import Action
from kifu.core.game import Game
from kifu.core.games.chess_set.base import SIDE_TERMS, Position
from kifu.core.games.chess_set.bitboards import CHESS_BOARD, DARK, LIGHT
from kifu.core.games.chess_set.territorial.reachability import AllowedKinds, ProofSearch, find_obstacle
from kifu.core.games.chess_set.territorial.rules import PIECE_COUNTS
from kifu.core.messages import N_, ListOf, Message, sentences

TURNED_BOARD_THRESHOLD = 9  # the gain in claimed squares that suggests a turned board; benchmarks/boards.py fits it
_MAX_MISSING_PIECES = 3
# By default only a sparse board is searched. On a fuller one, the search would cost many times as much as the score.
_SPARSE_BOARD_PIECES = 10
_DEFAULT_NODES = 300


def claimed_squares(state: Position) -> tuple[int, int]:
    """Returns how many empty squares the sides claim, as the board is and with the squares' colours exchanged.

    Diagonal neighbours are left out under any rules, since they share a piece's colour and blur the difference.
    """
    white, black = (CHESS_BOARD.orthogonal_steps(pieces) & state.empty for pieces in state.pieces)
    return (white & LIGHT | black & DARK).bit_count(), (white & DARK | black & LIGHT).bit_count()


def _check_orientation(state: Position) -> PositionWarning | None:
    """Players place their pieces to claim empty squares, and a quarter turn gives those the wrong colour."""
    as_given, if_turned = claimed_squares(state)
    if if_turned - as_given < TURNED_BOARD_THRESHOLD:
        return None
    text = N_(
        "The board is probably turned by a quarter, or typed from rank 1. "
        "Turned back, the sides have {if_turned} empty squares beside their pieces, not {as_given}."
    )
    message = Message(text, if_turned=if_turned, as_given=as_given)
    cells = "".join(state.cells[column::8] for column in range(7, -1, -1))
    return PositionWarning("turned", message, Layout(cells))


def _check_missing_pieces(state: Position) -> PositionWarning | None:
    """A board that lacks only a few pieces is more likely copied wrongly than unfinished."""
    if not 0 < sum(map(len, state.hands)) <= _MAX_MISSING_PIECES:
        return None
    parts = [Message(N_("The board is nearly full."))]
    for player, hand in zip(SIDE_TERMS, state.hands, strict=True):
        if pieces := [Message(PIECE_COUNTS[kind], count=count) for kind, count in Counter(hand).items()]:
            parts.append(Message(N_("{player} is missing {pieces}."), player=player, pieces=ListOf(pieces)))
    return PositionWarning("missing-piece", sentences(*parts))


class PositionExaminer(NamedTuple):
    """Implements the ability `Reachability` for Territorial."""

    game: Game[Position]
    allowed: AllowedKinds
    usual_rules: bool  # false for a variant, which may allow a board that the usual rules exclude

    def find_warnings(self, state: Position, nodes: int | None) -> Iterator[PositionWarning]:
        if warning := _check_orientation(state):
            yield warning
        if (warning := _check_missing_pieces(state)) and not self.game.outcome(state):
            yield warning
        if nodes is None:
            nodes = _DEFAULT_NODES if state.occupied.bit_count() <= _SPARSE_BOARD_PIECES else 0
        try:
            if self.usual_rules:
                self.find_proof_game(state, nodes)
        except Unreachable as proof:
            yield PositionWarning(UNREACHABLE, proof.args[0])
        except Undecided:
            pass

    def find_proof_game(self, state: Position, nodes: int) -> list[Action]:
        unreachable = Message(N_("No legal game leads to this board."))
        if self.usual_rules and (reason := find_obstacle(state, self.allowed)):
            raise Unreachable(sentences(unreachable, reason))
        if not nodes:
            raise Undecided(Message(N_("No search was made.")))
        if (actions := ProofSearch(self.game, state).run(nodes)) is not None:
            return actions
        if not self.usual_rules:
            text = N_("No game was found, but {game} may allow placements that were not tried.")
            raise Undecided(Message(text, game=self.game.name))
        raise Unreachable(sentences(unreachable, Message(N_("Every order of placing these pieces breaks a rule."))))
