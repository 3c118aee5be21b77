"""Why a race refuses a roll, a die, or an action that comes at the wrong time."""

from collections.abc import Sequence

from kifu.core.abilities import in_words
from kifu.core.actions import PASS, SKIP, Action, Keep, Lift, Roll, Square, Step, Use
from kifu.core.game import Cause, Illegal, Outcome, Turn
from kifu.core.games.race.course import Course, Phase, Race
from kifu.core.games.race.steps import Steps, bought, no_power
from kifu.core.messages import counted, listed

_AWAITED = {
    Phase.SET_UP: "place a hedgehog",
    Phase.SPARE: "roll a spare die (keep=)",
    Phase.ROLL: "roll",
    Phase.DIE: "choose a die (use=)",
    Phase.LANE_CHANGE: "change lanes or skip",
    Phase.ADVANCE: "advance a hedgehog",
    Phase.PASS: "pass",
    Phase.CARD: "name a card (auction=)",
    Phase.RESERVE: "name a reserve (reserve=)",
    Phase.BID: "bid or pass",
}
_ORDINALS = "first", "second", "third", "fourth"


def hedgehogs_in_words(count: int) -> str:
    return "a hedgehog" if count == 1 else f"{in_words(count)} hedgehogs"


def game_over(outcome: Outcome) -> Illegal:
    return Illegal("game-over", f"the game is over: {outcome.reason}", Cause("it ended", lambda at: bool(at.winners)))


def not_lowest(state: Race, square: Square, allowed: Sequence[Square]) -> Illegal:
    height = counted(len(state.stacks[square.row]), "hedgehog") if not square.column else ""
    fault = f"{square} already has {height}" if height else f"{square} is not in the start column"
    return Illegal("not-lowest", f"{fault}; a hedgehog starts on a lowest stack: {listed(allowed, 'or')}")


def require_roll(state: Race, dice: tuple[int, ...], due: int, faces: tuple[int, ...]) -> None:
    seat = state.mover
    if len(dice) == 2 and due == 1:
        raise no_power(seat, "Turbo", "two dice take Turbo", state)
    if len(dice) != due:
        rolls = "has Turbo and rolls two dice" if due == 2 else "rolls one die"
        cause = bought(seat, "Turbo") if due == 2 else None
        raise Illegal("bad-roll", f"seat {seat + 1} {rolls}, not {len(dice)}", cause)
    for die in dice:
        if die not in faces:
            raise Illegal("bad-roll", f"on this course a die counts only if it shows {listed(faces, 'or')}, not {die}")


def no_such_die(state: Race, die: int) -> Illegal:
    left = listed(sorted(set(state.dice)), "or")
    return Illegal("no-such-die", f"seat {state.mover + 1} has no {die} to use, only {left}")


def out_of_place(course: Course, to_finish: int, state: Race, turn: Turn, action: Action) -> Illegal:
    """For an action of a kind that the race is not waiting for."""
    phase, mover, powers = state.phase, state.mover, state.powers[state.mover]
    actor = mover if turn.seat is None else turn.seat
    if refusal := _idle_step(course, state, action):
        return refusal
    if phase is Phase.PASS and isinstance(action, Roll | Keep | Use | Step | Lift):
        event = f"the {_ORDINALS[to_finish - 1]} came home"
        finished = Cause(event, lambda at: course.at_goal(at.stacks, len(at.chips))[mover] >= to_finish)
        reason = f"seat {mover + 1} has {hedgehogs_in_words(to_finish)} in the goal, and so passes every turn"
        return Illegal("must-pass", reason, finished)
    if isinstance(action, Keep) and phase is Phase.ROLL and "Memory" not in powers:
        return no_power(mover, "Memory", "a spare die takes Memory", state)
    if isinstance(action, Use) and not powers & {"Turbo", "Memory"} and phase in (Phase.LANE_CHANGE, Phase.ADVANCE):
        return Illegal("no-power", f"only a seat with Turbo or Memory chooses a die, and seat {mover + 1} has neither")
    if phase is Phase.ADVANCE and (isinstance(action, Roll | Keep | Use | Step | Lift) or action in (PASS, SKIP)):
        return _must_advance(course, state, action)
    if action == PASS and phase in (Phase.SET_UP, Phase.SPARE, Phase.ROLL, Phase.DIE, Phase.LANE_CHANGE):
        return Illegal("cannot-pass", f"seat {mover + 1} may not pass, and has to {_AWAITED[phase]}")
    awaited = _AWAITED[phase] + (f" for {state.auction.card}" if state.auction else "")
    reason = f'"{action}" cannot come now: the game is waiting for seat {actor + 1} to {awaited}'
    return Illegal("unexpected-action", reason, _why_awaited(state, actor))


def _must_advance(course: Course, state: Race, action: Action) -> Illegal:
    free = dict.fromkeys(
        step.origin for step in Steps(course, state, state.mover).advances(state.die) if isinstance(step, Step)
    )
    reason = f"seat {state.mover + 1} must now advance a hedgehog in lane {state.die}, from {listed(free, 'or')}"
    if not isinstance(action, Step | Lift):
        return Illegal("must-advance", reason)
    if "ForwardFirst" in state.powers[state.mover]:
        reason += "; with ForwardFirst the lane change comes afterwards"
        return Illegal("must-advance", reason, bought(state.mover, "ForwardFirst"))
    return Illegal("must-advance", f"{reason}; a leg has only one lane change")


def _idle_step(course: Course, state: Race, action: Action) -> Illegal | None:
    """If the race went past the step that this action was meant for: the rule that made it impossible."""
    for phase, mover, die in state.idle:
        steps = Steps(course, state, mover)
        try:
            if isinstance(action, Step) and not action.sideways and phase is Phase.ADVANCE:
                steps.advance(action, die)
            elif isinstance(action, Step) and action.sideways and phase is Phase.LANE_CHANGE:
                steps.change_lane(action)
            elif isinstance(action, Lift) and phase is Phase.LANE_CHANGE:
                steps.lift(action)
        except Illegal as refusal:
            return refusal
    return None


def _why_awaited(state: Race, actor: int) -> Cause | None:
    if auction := state.auction:
        if state.phase is Phase.RESERVE:
            return bought(actor, auction.card)
        return Cause("the auction began", lambda earlier: earlier.auction is not None)
    if state.phase in (Phase.SPARE, Phase.DIE):
        turbo = state.phase is Phase.DIE and "Turbo" in state.powers[actor]
        return bought(actor, "Turbo" if turbo else "Memory")
    return None
