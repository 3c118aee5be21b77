from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import click

from kifu.cli import terminal
from kifu.cli.arguments.engine_options import scale_option, takes_budget
from kifu.cli.arguments.inputs import Entry, Inputs
from kifu.cli.arguments.options import jobs_option, json_option, reads_records, record_option
from kifu.cli.arguments.outputs import AS_RECORDS_OR_REPORT, out_option
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.errors import INVALID
from kifu.cli.matches.engine_loader import load_engine, warn_if_generic_search
from kifu.cli.matches.workers import parallel_map
from kifu.cli.progress import progress
from kifu.cli.render.text.captions import seat_labels
from kifu.cli.render.text.commentary import Commentary, summary
from kifu.core.actions import Action
from kifu.core.engine.review import (
    Comparison,
    DecisionReview,
    Performance,
    RollReview,
    compare_with_best,
    first_proven_index,
    review_game_actions,
)
from kifu.core.engine.searcher import Budget, SearchResult
from kifu.core.engine.win_probability import Scale
from kifu.core.game import Json
from kifu.core.games.registry import Rules
from kifu.core.messages import printable
from kifu.notation.findings import is_too_long
from kifu.notation.validate.game import ValidatedGame
from kifu.notation.write.editor import GameEditor
from kifu.notation.write.formats import RecordJoiner, dump_json, write_record

_Question = tuple[Rules, Any, Action]
_Waiting = deque[tuple[Entry, ValidatedGame, GameEditor | None]]


@click.command(
    "annotate",
    cls=KifuCommand,
    epilog="""
        kifu annotate club.kifu --out annotated.kifu
        kifu annotate --time 1s --jobs 2 --record 3 club.kifu | kifu replay --html game.html
        kifu annotate --nodes 100000 --scale engine --json club.kifu | jq '.players[].accuracy'
    """,
)
@takes_budget("200ms")
@scale_option
@jobs_option
@record_option
@json_option
@out_option(**AS_RECORDS_OR_REPORT)
@reads_records
def command(
    inputs: Inputs,
    budget: Budget | None,
    scale: Scale,
    jobs: int,
    only: int | None,
    as_json: bool,
    form: str | None = None,
) -> None:
    """Write records back with the engine's view: winning chances, faults and why, better lines and luck.

    The author's notes are kept. A second run replaces only the engine's.
    """
    waiting: _Waiting = deque()
    comparisons: list[Comparison] = []
    joiner, players, stories = (
        RecordJoiner(form),
        defaultdict[str, Performance](Performance),
        deque[list[str]](maxlen=2),
    )
    with progress("actions", None) as update:
        questions = _questions(inputs, only, waiting, update)
        for answer in parallel_map(partial(_answer, budget or Budget(0.2), scale), questions, jobs):
            if answer:
                comparisons.append(answer)
                update(advance=1)
                continue
            entry, checked, draft = waiting.popleft()
            if draft:
                notes = review_game_actions(draft.game, draft.states, draft.actions, comparisons)
                commentary = Commentary(draft, notes, scale)
                commentary.write()
                stories.append(commentary.story())
                for seat, label in enumerate(seat_labels(draft.game, [])):
                    players[draft.players[seat] or label].add(notes, seat)
            if not as_json:
                terminal.write_data(_text(inputs, checked, draft, joiner))
            elif draft:
                terminal.write_out(dump_json(_as_json(entry, checked, draft, notes, scale)) + "\n")
            comparisons = []
    lines = stories[0] if len(stories) == 1 else []
    lines += [f"{name}: {summary(performance)}" for name, performance in players.items()]
    terminal.write_err("".join(f"{printable(line)}\n" for line in lines))


def _questions(
    inputs: Inputs, only: int | None, waiting: _Waiting, update: Callable[..., None]
) -> Iterator[_Question | None]:
    """One for each action, and None at the end of each record."""
    total = 0
    for entry, checked in inputs.games(only):
        draft = GameEditor(checked) if checked.valid else None
        waiting.append((entry, checked, draft))
        if draft and draft.actions:
            warn_if_generic_search(type(draft.game))
            total += len(draft.actions)
            update(total=total)
            for index, action in enumerate(draft.actions):
                yield Rules.of(draft.game), draft.states[index], action
        yield None


def _answer(budget: Budget, scale: Scale, question: _Question | None) -> Comparison | None:
    if question is None:
        return None
    rules, state, action = question
    game = rules.game()
    load_engine(game)
    return compare_with_best(game, state, action, budget, scale)


def _text(inputs: Inputs, checked: ValidatedGame, draft: GameEditor | None, joiner: RecordJoiner) -> str:
    if draft:
        if not is_too_long(text := write_record(draft.canonical_record(), joiner.output_format(checked.record))):
            return joiner.next(text)
        inputs.fail(INVALID, f"the record on line {checked.line} would grow past 4 MiB, and is left as it is")
    return joiner.unchanged(checked.record) or ""


def _as_json(
    entry: Entry, checked: ValidatedGame, draft: GameEditor, notes: Sequence[DecisionReview | RollReview], scale: Scale
) -> dict[str, Json]:
    decisions: list[Json] = []
    rolls: list[Json] = []
    for number, (action, note) in enumerate(zip(draft.actions, notes, strict=True), 1):
        common: dict[str, Json] = {"number": number, "seat": note.seat + 1, "action": str(action)}
        if isinstance(note, RollReview):
            rolls.append(common | {"luck": note.gains, "shares": note.after.shares})
            continue
        verdict: dict[str, Json] = {"best": str(note.best), "glyph": note.glyph, "drop": note.drop}
        decisions.append(
            common
            | verdict
            | _value_json(note.after)
            | {"points": note.points, "why": str(note.explanation) if note.explanation else None}
        )
    forced = first_proven_index(notes)
    return {
        "file": entry.file,
        "record": entry.number,
        "line": checked.line,
        "game": draft.game.name,
        "result": checked.result,
        "scale": scale.value,
        "start": _value_json(notes[0].before) if notes else None,
        "decisions": decisions,
        "rolls": rolls,
        "forced_from": None if forced is None else forced + 1,
        "players": [_player_json(name, Performance().add(notes, seat)) for seat, name in enumerate(draft.players)],
    }


def _value_json(value: SearchResult) -> dict[str, Json]:
    return {"exact": value.exact, "margin": value.margin, "shares": value.shares}


def _player_json(name: str | None, performance: Performance) -> Json:
    accuracy, luck = performance.accuracy, performance.luck
    return {
        "player": name,
        "accuracy": None if accuracy is None else round(accuracy, 1),
        "faults": performance.glyph_counts,
        "drop": round(performance.total_drop, 4),
        "luck": None if luck is None else round(luck, 4),
    }
