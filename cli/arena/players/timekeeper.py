"""One game's clocks, and what each of its decisions took."""

from collections.abc import Sequence

from kifu.cli.arena.players.specs import Spec
from kifu.core.league.match import Forfeit
from kifu.notation.write.annotations import Evaluation, decision_comment


class Timekeeper:
    def __init__(self, specs: Sequence[Spec], grace: float | None = None, *, takes_notes: bool = False) -> None:
        """`specs` are by seat. The grace is for a whole game, or a player could take it anew for every decision."""
        self.clocks = [spec.clock.at_start() if spec.clock else None for spec in specs]
        self._grace_left = [grace or 0.0] * len(specs)
        self.takes_notes = takes_notes
        self.notes: dict[int, str] = {}  # by the action's index in the game

    def time_left(self, seat: int) -> float | None:
        """Until the seat forfeits, if it is on a clock."""
        clock = self.clocks[seat]
        return clock.left + self._grace_left[seat] if clock else None

    def charge(self, seat: int, index: int, seconds: float, evaluation: Evaluation) -> None:
        """Raises Forfeit."""
        if clock := self.clocks[seat]:
            if seconds > clock.left + self._grace_left[seat]:
                raise Forfeit("time forfeit", f"it took {seconds:.3f} s with {clock.left:.3f} s on its clock")
            self._grace_left[seat] -= max(0.0, seconds - clock.left)
            self.clocks[seat] = clock = clock.after(seconds)
        if self.takes_notes:
            self.notes[index] = decision_comment(seconds, clock.left if clock else None, evaluation)
