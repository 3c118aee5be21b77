"""The options of the commands that play many bot games, and the progress bar of such a run."""

import os
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from kifu.cli import terminal
from kifu.cli.arguments.options import Handler, ParsedType, at_most_one, jobs_option
from kifu.cli.files.folders import descriptors_writing_to
from kifu.cli.matches.games import GameReport, Plan
from kifu.cli.matches.runner import RunListener, Runner, RunSettings
from kifu.cli.matches.specs import parse_duration
from kifu.cli.progress import progress
from kifu.core.messages import N_, _, printable

max_turns_option = click.option(
    "--max-turns",
    type=click.IntRange(1, 10_000),
    default=2000,
    metavar="N",
    help=N_("Stop a game after N turns, with the result *. The default is 2,000."),
)


def run_settings_options(handler: Handler) -> Handler:
    """Adds --jobs, --cluster, --out, --resume and --grace, and passes them on as `run_settings`."""

    @jobs_option
    @click.option("--cluster", metavar="ADDRESS", help=N_("Play the games on the workers of this Dask scheduler."))
    @click.option("--out", type=click.Path(dir_okay=False, readable=False), help=N_("Append the records to this file."))
    @click.option("--resume", is_flag=True, help=N_("Continue a run: play only the games that --out lacks."))
    @click.option(
        "--grace",
        type=ParsedType("time", parse_duration),
        default="1s",
        help=N_("Let a bot be this late with a decision, or with --tc in a whole game. The default is 1s."),
    )
    @wraps(handler)
    def with_settings(jobs: int, cluster: str | None, out: str | None, resume: bool, grace: float, **rest: Any) -> None:
        at_most_one(jobs=jobs > 1, cluster=cluster)
        if resume and not out:
            raise click.UsageError(_("--resume needs --out, which names the file to continue."))
        if out and os.path.isfile(out) and descriptors_writing_to(os.stat(out)):
            raise click.UsageError(
                printable(_("--out already writes to {path}, so do not redirect the output there too.", path=out))
            )
        handler(run_settings=RunSettings(jobs, cluster, out, resume, grace), **rest)

    return with_settings


def play_run(
    plan: Plan,
    settings: RunSettings,
    take: Callable[[GameReport], None],
    is_settled: Callable[[], bool] = lambda: False,
    status: Callable[[], str] = lambda: "",
    *,
    studies: bool = False,
    open_ended: bool = False,
) -> None:
    """Plays the games and passes each to `take`, until they are all played or `is_settled` returns true.

    `status` gives the text beside the bar. `studies` asks for a summary of each game. An `open_ended` bar has no total.
    """
    with progress(_("games"), None if open_ended else len(plan.schedule)) as update:
        listener = RunListener(
            on_game=take,
            is_settled=is_settled,
            on_progress=lambda games: update(advance=games, description=status()),
            on_notice=terminal.say,
            wants_summaries=studies,
        )
        Runner(plan, settings, listener).play()
