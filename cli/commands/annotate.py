"""`kifu annotate`: compares each action of a game with the engine's choice, and writes the record back with comments.

The actions of all the records form one stream of tasks, so that threads or processes can share even a single game.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import Any

import click

from kifu.cli import terminal
from kifu.cli.arguments.engine_options import budget_options, scale_option, threads_option
from kifu.cli.arguments.inputs import Entry, Inputs
from kifu.cli.arguments.options import input_options, jobs_option, json_option, record_option
from kifu.cli.arguments.outputs import AS_RECORDS_OR_REPORT, out_option
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.errors import INVALID
from kifu.cli.matches.engine_loader import load_engine
from kifu.cli.matches.workers import parallel_map
from kifu.cli.progress import progress
from kifu.cli.render.text.captions import seat_labels
from kifu.cli.render.text.commentary import Commentary, format_performance
from kifu.core.actions import Action
from kifu.core.engine.review import (
    Comparison,
    Performance,
    RollReview,
    compare_with_best,
    first_proven_index,
)
from kifu.core.engine.searcher import Budget, SearchResult
from kifu.core.engine.turning_points import TurningPoint
from kifu.core.engine.win_probability import Scale
from kifu.core.game import Json
from kifu.core.games.registry import Rules
from kifu.core.messages import N_, _, printable
from kifu.notation.findings import is_too_long
from kifu.notation.validate.game import ValidatedGame
from kifu.notation.write.editor import GameEditor
from kifu.notation.write.formats import RecordJoiner, dump_json, write_record

_Task = tuple[Rules, Any, Action]  # a state, and the action that was played in it
_PendingRecords = deque[tuple[Entry, ValidatedGame, GameEditor | None]]


@click.command(
    "annotate",
    cls=KifuCommand,
    help=N_(
        "Add the engine's comments to records.\n\n"
        "They begin with the three decisions that mattered most. In a game against the engine, these are the person's. "
        "Then come winning chances, mistakes and their reasons, better lines, and luck. "
        "The author's comments are kept. A second run replaces only the engine's."
    ),
    epilog="""
        kifu annotate club.kifu --out annotated.kifu
        kifu annotate --time 1s --record 3 club.kifu | kifu replay --html game.html
        kifu annotate --nodes 100000 --scale engine --json club.kifu | jq '.players[].accuracy'
    """,
)
@budget_options(N_("The default is 200ms."))
@threads_option
@scale_option
@jobs_option
@record_option
@json_option
@out_option(**AS_RECORDS_OR_REPORT)
@input_options
def command(
    inputs: Inputs,
    budget: Budget | None,
    threads: int,
    scale: Scale,
    jobs: int,
    only: int | None,
    as_json: bool,
    form: str | None = None,
) -> None:
    pending: _PendingRecords = deque()
    comparisons: list[Comparison] = []
    performances = defaultdict[str, Performance](Performance)
    joiner, reviewed_games, highlights = RecordJoiner(form), 0, []
    with progress(_("actions"), None) as update:
        tasks = _make_tasks(inputs, only, pending, update)
        for comparison in _run_tasks(tasks, budget or Budget(0.2), scale, threads, jobs):
            if comparison:
                comparisons.append(comparison)
                update(advance=1)
                continue
            entry, validated, editor = pending.popleft()
            commentary = Commentary(editor, comparisons, scale) if editor else None
            if commentary:
                reviewed_games += 1
                highlights = [commentary.describe_turning_point(point) for point in commentary.turning_points]
                highlights += commentary.describe_forced_end()
                for seat, label in enumerate(seat_labels(commentary.editor.game, [])):
                    performances[commentary.editor.players[seat] or label].add(commentary.reviews, seat)
            if not as_json:
                terminal.write_data(_record_text(inputs, validated, commentary, joiner))
            elif commentary:
                terminal.write_out(dump_json(_review_as_json(entry, validated, commentary, scale)) + "\n")
            comparisons = []
    lines = highlights if reviewed_games == 1 else []
    lines += [format_performance(name, performance) for name, performance in performances.items()]
    terminal.write_err("".join(f"{printable(line)}\n" for line in lines))


def _make_tasks(
    inputs: Inputs, only: int | None, pending: _PendingRecords, update_progress: Callable[..., None]
) -> Iterator[_Task | None]:
    """Yields a task for each action, and None at the end of each record. Each record is also added to `pending`."""
    total = 0
    for entry, validated in inputs.games(only):
        editor = GameEditor(validated) if validated.valid else None
        pending.append((entry, validated, editor))
        if editor and editor.actions:
            total += len(editor.actions)
            update_progress(total=total)
            for index, action in enumerate(editor.actions):
                yield Rules.of(editor.game), editor.states[index], action
        yield None


def _run_tasks(
    tasks: Iterable[_Task | None], budget: Budget, scale: Scale, threads: int, jobs: int
) -> Iterator[Comparison | None]:
    """Yields each task's comparison, and None for None. With several processes, each has one thread."""
    if jobs > 1:
        yield from parallel_map(partial(_run_task, budget, scale), tasks, jobs)
        return
    for rules, group in groupby(tasks, lambda task: task[0] if task else None):
        if rules:
            load_engine(game := rules.game())
            yield from compare_with_best(game, [task[1:] for task in group if task], budget, scale, threads)
        else:
            yield from (None for _end in group)


def _run_task(budget: Budget, scale: Scale, task: _Task | None) -> Comparison | None:
    if task is None:
        return None
    rules, state, action = task
    load_engine(game := rules.game())
    (comparison,) = compare_with_best(game, [(state, action)], budget, scale)
    return comparison


def _record_text(inputs: Inputs, validated: ValidatedGame, commentary: Commentary | None, joiner: RecordJoiner) -> str:
    """Returns the annotated record, or the record as it was written if it is invalid or would be too long."""
    if commentary:
        text = write_record(commentary.annotated_record(), joiner.output_format(validated.record))
        if not is_too_long(text):
            return joiner.next(text)
        message = _("The record on line {line} would grow past 4 MiB, so it is left as it is.", line=validated.line)
        inputs.fail(INVALID, message)
    return joiner.unchanged(validated.record) or ""


def _review_as_json(entry: Entry, validated: ValidatedGame, commentary: Commentary, scale: Scale) -> dict[str, Json]:
    editor, reviews = commentary.editor, commentary.reviews
    decisions: list[Json] = []
    rolls: list[Json] = []
    for number, (action, review) in enumerate(zip(editor.actions, reviews, strict=True), 1):
        common: dict[str, Json] = {"number": number, "seat": review.seat + 1, "action": str(action)}
        if isinstance(review, RollReview):
            rolls.append(common | {"luck": review.gains, "shares": review.after.shares})
            continue
        why = str(review.explanation) if review.explanation else None
        verdict: dict[str, Json] = {"best": str(review.best), "glyph": review.glyph, "drop": review.drop}
        decisions.append({**common, **verdict, **_value_json(review.after), "points": review.points, "why": why})
    forced = first_proven_index(reviews)
    return {
        "file": entry.file,
        "record": entry.number,
        "turning_points": [_turning_point_json(commentary, point) for point in commentary.turning_points],
        "line": validated.line,
        "game": editor.game.name,
        "result": validated.result,
        "scale": scale.value,
        "start": _value_json(reviews[0].before) if reviews else None,
        "decisions": decisions,
        "rolls": rolls,
        "forced_from": None if forced is None else forced + 1,
        "players": [_player_json(name, Performance().add(reviews, seat)) for seat, name in enumerate(editor.players)],
    }


def _turning_point_json(commentary: Commentary, point: TurningPoint) -> Json:
    return {
        "number": point.index_in_game + 1,
        "seat": point.review.seat + 1,
        "action": str(point.played_line[0]),
        "best": str(point.review.best),
        "drop": point.review.drop,
        "why": commentary.reason(point),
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
