"""The options of the commands that play a run of games, and how such a run is shown."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

import click

from kifu.cli import terminal
from kifu.cli.arguments.options import Handler, ParsedType, at_most_one, jobs_option
from kifu.cli.matches.games import GameReport, Plan
from kifu.cli.matches.runner import RunListener, Runner, RunSettings
from kifu.cli.matches.specs import parse_duration
from kifu.cli.progress import progress
from kifu.core.messages import printable

max_turns_option = click.option(
    "--max-turns",
    type=click.IntRange(1, 10_000),
    default=2000,
    metavar="N",
    help="Then the result is *. Default: 2000.",
)


def takes_run_settings(handler: Handler) -> Handler:
    @jobs_option
    @click.option("--cluster", metavar="ADDRESS", help="Play on this Dask scheduler.")
    @click.option("--out", type=click.Path(dir_okay=False, readable=False), help="Append the records to this file.")
    @click.option("--resume", is_flag=True, help="Play only the games that --out lacks.")
    @click.option(
        "--grace",
        type=ParsedType("time", parse_duration),
        default="1s",
        help="How late a bot may be with a decision, or on a clock in a whole game. Default: 1s.",
    )
    @wraps(handler)
    def with_settings(jobs: int, cluster: str | None, out: str | None, resume: bool, grace: float, **rest: Any) -> None:
        at_most_one(jobs=jobs > 1, cluster=cluster)
        if resume and not out:
            raise click.UsageError("--resume needs --out, the file to go on with")
        if out and _is_redirected_to(out):
            raise click.UsageError(printable(f"--out already writes to {out}, so do not redirect the output there too"))
        handler(run_settings=RunSettings(jobs, cluster, out, resume, grace), **rest)

    return with_settings


def _is_redirected_to(path: str) -> bool:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):  # the file is new, or the stream is no file
            status = os.fstat(stream.fileno())
            # Some network drives report 0 as the inode of every file.
            if os.path.isfile(path) and status.st_ino and os.path.samestat(status, os.stat(path)):
                return True
    return False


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
    with progress("games", None if open_ended else len(plan.schedule)) as update:
        listener = RunListener(
            on_game=take,
            is_settled=is_settled,
            on_progress=lambda games: update(advance=games, description=status()),
            on_notice=lambda text: terminal.write_err(printable(text) + "\n"),
            wants_summaries=studies,
        )
        Runner(plan, settings, listener).play()
