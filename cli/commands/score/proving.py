"""`score --prove`: a legal game for each position, or why there is none."""

from collections.abc import Iterable

from kifu.cli.arguments.inputs import Inputs
from kifu.cli.commands.score.doubting import orientation_error, tell_doubts
from kifu.cli.commands.score.scoring import Scored
from kifu.cli.console import terminal
from kifu.cli.status import GATE_FAILED, INVALID
from kifu.core.examining import UNREACHABLE, Examinable, Undecided, Unreachable
from kifu.notation.referee.checked import Checked
from kifu.notation.write.canonical import canonical, record_of
from kifu.notation.write.forms import JSONL, TEXT, Joiner, written

_REMARK = "One way to reach the position, found by a search. The real game may have gone otherwise."


def write_proofs(inputs: Inputs, positions: Iterable[Scored], nodes: int, *, as_json: bool) -> None:
    form = JSONL if as_json else TEXT
    joiner = Joiner(form)
    for scored in positions:
        game = scored.game
        if not isinstance(game, Examinable):
            inputs.fail(INVALID, f"{scored.place}: a position of {game.name} cannot be proved")
            continue
        if scored.reported:
            inputs.fail(INVALID, f"{scored.place}: this record has only a result, and no position to prove")
            continue
        if scored.turned:  # the record would name a winner
            inputs.fail(INVALID, orientation_error(scored))
            continue
        tell_doubts(scored, [doubt for doubt in scored.doubts if doubt.code != UNREACHABLE])
        try:
            record = record_of(game, game.prove(scored.state, nodes), {})
        except Unreachable as proof:
            inputs.fail(INVALID, f"{scored.place}: {proof}")
        except Undecided as reason:
            inputs.fail(GATE_FAILED, f"{scored.place}: undecided: {reason}; the position may or may not be reachable")
        else:
            record.main.comments = [_REMARK]
            terminal.show_data(joiner.next(written(canonical(Checked(record)), form)))
