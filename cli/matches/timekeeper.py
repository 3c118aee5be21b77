"""The clocks of one game."""

from collections.abc import Sequence

from kifu.cli.matches.specs import PlayerSpec
from kifu.core.engine.players import Forfeit
from kifu.core.messages import N_, Message
from kifu.notation.write.annotations import Evaluation, decision_comment


class Timekeeper:
    """Keeps each seat's clock and, if asked, a comment with the time and evaluation of each decision.

    Clocks run in real time, so games with a time control do not repeat. A player may overstep its clock by `grace`
    seconds in the whole game. If the grace were for each decision, it would act as a second increment.
    """

    def __init__(self, specs: Sequence[PlayerSpec], grace: float | None = None, *, takes_notes: bool = False) -> None:
        self.clocks = [spec.clock.at_start() if spec.clock else None for spec in specs]
        self._grace_left = [grace or 0.0] * len(specs)
        self.takes_notes = takes_notes
        self.notes: dict[int, str] = {}  # by the action's index in the game

    def time_left(self, seat: int) -> float | None:
        """Returns the seconds until the seat forfeits, or None if it has no clock."""
        clock = self.clocks[seat]
        return clock.left + self._grace_left[seat] if clock else None

    def record_decision(self, seat: int, action_index: int, seconds: float, evaluation: Evaluation) -> None:
        """Takes the time of a decision off the seat's clock. Raises Forfeit if the flag has fallen."""
        if clock := self.clocks[seat]:
            if seconds > clock.left + self._grace_left[seat]:
                reason = N_("The bot took {seconds:.3f} s with {left:.3f} s on its clock.")
                raise Forfeit("time forfeit", Message(reason, seconds=seconds, left=clock.left))
            self._grace_left[seat] -= max(0.0, seconds - clock.left)
            self.clocks[seat] = clock = clock.after(seconds)
        if self.takes_notes:
            self.notes[action_index] = decision_comment(seconds, clock.left if clock else None, evaluation)
