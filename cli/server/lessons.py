"""The steps of the lessons: a position, what it teaches, and the aim that the learner's move must meet.

The rules decide what is legal. An aim looks only at the result, so every move that achieves it is accepted.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

from kifu.core.actions import Action, Bid, NameCard, PlacePiece, Square, Step
from kifu.core.board import Board
from kifu.core.game import AnyGame
from kifu.core.games.chess_set.territorial.game import Territorial
from kifu.core.games.race.course import HEDGEHOGS, Phase
from kifu.core.games.race.urigel import Urigel
from kifu.core.games.registry import make_game
from kifu.core.messages import N_


class Attempt(NamedTuple):
    """A legal move of the learner, with the boards before and after it."""

    action: Action
    before: Board
    after: Board
    has_won: bool


class LessonStep(NamedTuple):
    """One exercise. Its texts are marked with N_."""

    title: str
    explanation: str
    task: str
    success: str
    opening: str  # the actions that lead to the position
    aim: Callable[[Attempt], bool] = lambda _attempt: True
    miss: str = ""  # the answer to a legal move that misses the aim; without one, the move stands and play goes on
    focus: str = ""  # the squares that the task speaks of
    stacks: Mapping[str, str] = {}  # a race starts from these: each square's seats, from the bottom up
    options: Mapping[str, str] = {}
    roll: str = ""  # what the Roll button rolls


class Lesson(NamedTuple):
    title: str
    game_class: type[AnyGame]
    steps: Sequence[LessonStep]

    def set_up(self, step: LessonStep) -> tuple[AnyGame, Any]:
        """Returns the game of a step, and the state before its opening."""
        game = make_game(self.game_class, step.options, 2)
        if not (step.stacks and isinstance(game, Urigel)):
            return game, game.start()
        stacks = tuple(tuple(int(seat) - 1 for seat in step.stacks.get(str(at), "")) for at in game.course.squares)
        return game, game.start().replace(stacks=stacks, turns=HEDGEHOGS * game.seats, phase=Phase.ROLL)


# Territorial


def _places(kinds: str) -> Callable[[Attempt], bool]:
    return lambda attempt: isinstance(attempt.action, PlacePiece) and attempt.action.piece in kinds


def _claims_three_squares(attempt: Attempt) -> bool:
    def empty_territory(board: Board) -> Collection[Square]:
        return set(board.territories[0].squares) - board.cells.keys()

    return len({*empty_territory(attempt.after)} - {*empty_territory(attempt.before)}) >= 3


def _is_doubled(board: Board, square: str) -> bool:
    return any(Square.named(square) in (territory.doubled or ()) for territory in board.territories)


_TERRITORIAL_STEPS = (
    LessonStep(
        N_("The king"),
        N_("You are White. The players take turns to place a piece, and pieces never move. The king goes first."),
        N_("Place your king anywhere on the edge."),
        N_("Good. All your other pieces will grow from the king."),
        opening="",
    ),
    LessonStep(
        N_("High pieces"),
        N_("Every piece but a pawn is a high piece. It must reach one of your pieces, moving as it does in chess."),
        N_("Pick a queen, rook, bishop or knight, and place it on a dot."),
        N_("Good. It reaches your king. A long line takes you far across the board."),
        opening="K@e1 K@d8",
        aim=_places("QRBN"),
        miss=N_("That is legal, but a pawn is not a high piece. Pick another piece."),
    ),
    LessonStep(
        N_("Pawns"),
        N_("For a pawn it is the other way round: one of your high pieces must reach the pawn's square."),
        N_("Place a pawn."),
        N_("Good. Half of your pieces are pawns, so keep some lines open for them."),
        opening="K@e1 K@d8 R@e4 R@d6",
        aim=_places("P"),
        miss=N_("That is legal, but it is a high piece. Pick the pawn."),
    ),
    LessonStep(
        N_("Territory"),
        N_("You own your pieces' squares and the empty light squares beside them. Black gets the dark ones."),
        N_("Claim 3 or more new empty squares with one piece."),
        N_("Good. The shaded squares are territory, and each is worth a point."),
        opening="K@e1 K@d8 R@e4 R@d6 P@e2 P@g6",
        aim=_claims_three_squares,
        miss=N_("That claims fewer than 3. Look for a dark square with empty light squares around it."),
    ),
    LessonStep(
        N_("Doubling"),
        N_("Territory counts double if a path of your squares joins it to your king. Diagonals do not count."),
        N_("Make your rook on e5 count double."),
        N_("Good. The rook and the squares around it are now worth 2 points each."),
        opening="K@e1 K@d8 R@e5 R@a8",
        aim=lambda attempt: _is_doubled(attempt.after, "e5"),
        miss=N_("The rook still counts once. Close the gap between its territory and the king's."),
        focus="e5",
    ),
    LessonStep(
        N_("The queen"),
        N_("The queen doubles territory just as the king does. Use her for a group that is far from your king."),
        N_("Make your group around b6 count double."),
        N_("Good. The queen is strong late in the game, so Black may not keep her for last."),
        opening="K@h1 K@h8 B@b7 R@h5 R@b6 P@f5 P@b4 P@g8",
        aim=lambda attempt: _is_doubled(attempt.after, "b6"),
        miss=N_("The group still counts once. Place the queen so that her territory touches it."),
        focus="b6",
    ),
    LessonStep(
        N_("Cutting"),
        N_("An empty square is territory only until the other side puts a piece on it. That can break a path."),
        N_("Cut Black's rook on e6 off from the black king."),
        N_("Good. Black's whole group now counts only once. Watch your own paths too."),
        opening="K@e1 K@e8 B@h4 R@e6 R@b1 P@c6",
        aim=lambda attempt: not _is_doubled(attempt.after, "e6"),
        miss=N_("The rook is still joined to the king. Find the one empty square between them."),
        focus="e6",
    ),
    LessonStep(
        N_("The last piece"),
        N_("When all 32 pieces are placed, the higher score wins. This time you are Black, and you are behind."),
        N_("Win the game with your last piece."),
        N_("You have won. Now you know enough for a real game."),
        opening=(
            "K@a5 K@c8 Q@c3 Q@d7 B@d4 P@c6 B@e3 B@a6 P@e1 P@e2 P@a7 P@f5 P@g5 R@f7 R@e7 P@b5 "
            "R@g3 P@e8 P@c1 B@g6 P@a1 P@e6 P@g7 R@a8 P@c5 P@h5 N@h1 N@e5 P@a3 P@c4 N@f3"
        ),
        aim=lambda attempt: attempt.has_won,
        miss=N_("That does not win. Look for a square that cuts White's territory or joins your own."),
    ),
)


# Urigel


def _is_step(attempt: Attempt, test: Callable[[Step], bool]) -> bool:
    return isinstance(attempt.action, Step) and test(attempt.action)


def _has_opponent_on_top(board: Board, square: Square) -> bool:
    return square in board.cells and board.cells[square].pieces[-1].seat == 1


_SET_UP = "@a1 @a2 @a3 @a4 @a5 @a1 @a2 @a3"
_MIDDLE_GAME = {"a1": "2", "b1": "1", "b2": "2", "b3": "1", "b5": "12", "d3": "2", "e5": "1"}
_FEW_CARDS = {"Cards": "Turbo Tube Urhedgehog Backwards"}
_WITH_TUBE = {"Deal": "1:Tube+5"}

_URIGEL_STEPS = (
    LessonStep(
        N_("The start"),
        N_("You are Seat 1, and your hedgehogs show a 1. You need 3 of your 4 in the goal on the right."),
        N_("Put your last hedgehog on one of the lowest stacks in column a."),
        N_("Good. When all hedgehogs stand in column a, the race begins."),
        opening="@a1 @a2 @a3 @a4 @a5 @a1",
    ),
    LessonStep(
        N_("The roll"),
        N_("Each turn begins with a roll. The die chooses a lane, not a distance."),
        N_("Roll the die."),
        N_("Something in lane 3 will have to advance. But first you may change lanes."),
        opening=_SET_UP,
        roll="3:",
    ),
    LessonStep(
        N_("Changing lanes"),
        N_("After the roll, you may move one of your own hedgehogs to the next lane, up or down."),
        N_("Move a hedgehog into lane 3: tap it, and then its new square."),
        N_("Good. Your hedgehog is now on top in the lane that you rolled."),
        opening=f"{_SET_UP} 3:",
        aim=lambda attempt: _is_step(attempt, lambda step: step.target.row == 2),
        miss=N_("That is legal, but then you would have to advance a hedgehog of Seat 2 in lane 3."),
    ),
    LessonStep(
        N_("Advancing"),
        N_("Then one hedgehog in the rolled lane must go one square forward, even if it is not yours."),
        N_("Advance in lane 3."),
        N_("Good. That is a whole turn: roll, change lanes if you like, and advance."),
        opening=f"{_SET_UP} 3: a2-a3",
    ),
    LessonStep(
        N_("Stacks"),
        N_("Hedgehogs on one square form a stack, and only the top one can move. Yours on b5 is stuck."),
        N_("Change lanes to climb on a hedgehog of Seat 2."),
        N_("Good. That hedgehog cannot move until yours has left."),
        stacks=_MIDDLE_GAME,
        opening="4:",
        aim=lambda attempt: _is_step(attempt, lambda step: _has_opponent_on_top(attempt.before, step.target)),
        miss=N_("That is legal, but it covers nobody. Look for a hedgehog of Seat 2 just above or below yours."),
    ),
    LessonStep(
        N_("Pits"),
        N_("A hedgehog in a pit must wait until no hedgehog is left in an earlier column. You have rolled a 3."),
        N_("Advance a hedgehog of Seat 2 into a pit."),
        N_("Good. It is trapped until all the others have caught up."),
        stacks=_MIDDLE_GAME,
        opening="3: skip",
        aim=lambda attempt: _has_opponent_on_top(attempt.after, Square.named("e3")),
        miss=N_("That is legal, but it traps nobody. You may advance the other player's hedgehog too."),
    ),
    LessonStep(
        N_("An auction"),
        N_("You have rolled a 6. Instead of moving, you choose a card to sell. Each card gives its owner a power."),
        N_("Put Tube up for sale."),
        N_("Good. Now each player may bid once, and you bid last."),
        stacks=_MIDDLE_GAME,
        options=_FEW_CARDS,
        opening="6:",
        aim=lambda attempt: attempt.action == NameCard("Tube"),
        miss=N_("In a game you may choose any card. For this lesson, choose Tube."),
    ),
    LessonStep(
        N_("Bidding"),
        N_("Seat 2 has bid 4. The highest bidder takes the card and that many chips. Chips are a debt, not money."),
        N_("Outbid Seat 2."),
        N_("Tube is yours, and so are the chips. The fewer you take, the better."),
        stacks=_MIDDLE_GAME,
        options=_FEW_CARDS,
        opening="6: auction=Tube bid=4",
        aim=lambda attempt: isinstance(attempt.action, Bid),
        miss=N_("You may pass, but then Seat 2 gets the card. Bid more than 4."),
    ),
    LessonStep(
        N_("Using a card"),
        N_("A card works in each of your turns. With Tube, you can change between lane 1 and lane 5."),
        N_("Change lanes from one edge of the course to the other."),
        N_("Good. Seat 2 cannot do that. But anybody who rolls a 6 can put your card up for sale again."),
        stacks=_MIDDLE_GAME,
        options=_WITH_TUBE,
        opening="1:",
        aim=lambda attempt: _is_step(attempt, lambda step: {step.origin.row, step.target.row} == {0, 4}),
        miss=N_("That is legal, but it does not use Tube. Start in lane 1 or lane 5."),
    ),
    LessonStep(
        N_("Paying with time"),
        N_(
            "With 3 hedgehogs home, you return one chip after each turn of any player. You win only when you have none."
        ),
        N_("Bring your third hedgehog home, and then pass until your 5 chips are gone."),
        N_("You have won, but Seat 2 nearly caught up while you waited. That is the price of a card."),
        stacks={"e5": "1", "f1": "2", "f2": "2", "h4": "1", "i2": "21", "i3": "12"},
        options=_WITH_TUBE,
        opening="4: skip",
        aim=lambda attempt: attempt.has_won,
    ),
)

LESSONS = {
    "territorial": Lesson(N_("Learn Territorial"), Territorial, _TERRITORIAL_STEPS),
    "urigel": Lesson(N_("Learn Urigel"), Urigel, _URIGEL_STEPS),
}
