"""Builds the errors with which a race refuses an action, above all one that comes at the wrong time."""

from kifu.core.actions import PASS, Action, Keep, Lift, Roll, Step, Use
from kifu.core.game import Cause, Illegal
from kifu.core.games.race.course import Course, Phase, RaceState
from kifu.core.messages import N_, Message, Plural, Seat, sentences

_WAITING_FOR = {
    Phase.SET_UP: N_("The game is waiting for {player} to place a hedgehog."),
    Phase.SPARE: N_("The game is waiting for {player} to roll a spare die (keep=)."),
    Phase.ROLL: N_("The game is waiting for {player} to roll."),
    Phase.DIE: N_("The game is waiting for {player} to choose a die (use=)."),
    Phase.LANE_CHANGE: N_("The game is waiting for {player} to change lanes or skip."),
    Phase.ADVANCE: N_("The game is waiting for {player} to advance a hedgehog."),
    Phase.PASS: N_("The game is waiting for {player} to pass."),
    Phase.CARD: N_("The game is waiting for {player} to name a card (auction=)."),
    Phase.RESERVE: N_("The game is waiting for {player} to set a reserve for {card} (reserve=)."),
    Phase.BID: N_("The game is waiting for {player} to bid for {card} or pass."),
}
_MISSING_POWER = {
    "Fizzy": N_("A lift needs Fizzy, and {player} does not have Fizzy."),
    "Turbo": N_("Rolling 2 dice needs Turbo, and {player} does not have Turbo."),
    "Memory": N_("A spare die needs Memory, and {player} does not have Memory."),
    "Sandwich": N_("Moving several hedgehogs needs Sandwich, and {player} does not have Sandwich."),
    "Tube": N_("The outer lanes are neighbours only with Tube, and {player} does not have Tube."),
    "Backwards": N_("Going back needs Backwards, and {player} does not have Backwards."),
}
_AUCTION_BEGAN = Cause(Message(N_("The auction began on line {line}.")), lambda state: state.auction is not None)
GAME_ENDED = Cause(Message(N_("The game ended on line {line}.")), lambda state: bool(state.winners))
RACING_ACTIONS = (Roll, Keep, Use, Step, Lift)


def refusal(code: str, template: str | Plural, cause: Cause | None = None, /, **arguments: object) -> Illegal:
    """Returns the error with this code whose reason is the given message."""
    return Illegal(code, Message(template, **arguments), cause)


def purchase_of(power: str, seat: int) -> Cause:
    """Returns the cause that points to the auction in which this seat got the power."""
    event = Message(N_("{player} bought {card} on line {line}."), player=Seat(seat), card=power)
    return Cause(event, lambda state: power in state.powers[seat])


def missing_power(state: RaceState, seat: int, power: str, code: str = "no-power") -> Illegal:
    """Returns the error for a seat that uses a power which it does not have."""
    cause = next((purchase_of(power, holder) for holder, held in enumerate(state.powers) if power in held), None)
    return refusal(code, _MISSING_POWER[power], cause, player=Seat(seat))


def waiting_for(state: RaceState) -> Message:
    """Returns the sentence that says who has to do what next."""
    return Message(_WAITING_FOR[state.phase], player=Seat(state.actor), card=state.auction and state.auction.card)


def unexpected_action(course: Course, to_finish: int, state: RaceState, action: Action) -> Illegal:
    """Returns the error for an action of a kind that the race is not waiting for."""
    phase, mover, powers = state.phase, state.mover, state.powers[state.mover]
    if phase is Phase.PASS and isinstance(action, RACING_ACTIONS):
        finished = Cause(
            Message(N_("{player} finished on line {line}."), player=Seat(mover)),
            lambda earlier: course.count_home(earlier.stacks, len(earlier.chips))[mover] >= to_finish,
        )
        template = Plural(
            "{player} has {count} hedgehog in the goal, and so passes every turn.",
            "{player} has {count} hedgehogs in the goal, and so passes every turn.",
        )
        return refusal("must-pass", template, finished, player=Seat(mover), count=to_finish)
    if isinstance(action, Keep) and phase is Phase.ROLL and "Memory" not in powers:
        return missing_power(state, mover, "Memory")
    if action == PASS and phase in (Phase.SET_UP, Phase.SPARE, Phase.ROLL, Phase.DIE, Phase.LANE_CHANGE):
        reason = Message(N_("{player} may not pass."), player=Seat(mover))
        return Illegal("cannot-pass", sentences(reason, waiting_for(state)))
    # The validator looks for `action` among the arguments of the outermost message, so this is not `sentences`.
    return refusal(
        "unexpected-action",
        # Translators: {explanation} is a whole sentence.
        N_('"{action}" cannot come now. {explanation}'),
        _cause_of_phase(state),
        action=action,
        explanation=waiting_for(state),
    )


def _cause_of_phase(state: RaceState) -> Cause | None:
    """Returns the earlier event that made the race wait for something other than a roll or a step."""
    if state.auction:
        return purchase_of(state.auction.card, state.actor) if state.phase is Phase.RESERVE else _AUCTION_BEGAN
    if state.phase is Phase.DIE and "Turbo" in state.powers[state.mover]:
        return purchase_of("Turbo", state.mover)
    return purchase_of("Memory", state.mover) if state.phase in (Phase.SPARE, Phase.DIE) else None
