"""Draws progress bars on standard error, if that is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING

from kifu.core.messages import _

if TYPE_CHECKING:
    from rich.progress import Progress


@contextmanager
def progress(unit: str, total: int | None) -> Iterator[Callable[..., None]]:
    """Yields a function that takes the fields of rich's `Progress.update`, such as `advance` and `total`."""
    if not sys.stderr.isatty():
        yield lambda **fields: None
        return
    with _progress_display() as bars:
        task = bars.add_task("", total=total, unit=unit)
        bars.start()
        yield lambda **fields: bars.update(task, **fields)


def compiler_progress() -> AbstractContextManager[object]:
    """Draws a bar only if the engine has to be compiled during the block."""
    return _progress_display() if sys.stderr.isatty() else nullcontext()


@contextmanager
def _progress_display() -> Iterator["Progress"]:
    """Yields a display that is not started yet. It starts itself, with an extra bar, when the compiler runs."""
    from rich import progress as rich
    from rich.console import Console

    from kifu.cli.matches.engine_loader import compile_progress_callbacks

    columns = rich.BarColumn(), rich.MofNCompleteColumn(), "{task.fields[unit]}", rich.TimeRemainingColumn()
    bars = rich.Progress(
        *columns,
        rich.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        refresh_per_second=4,
    )
    compiler = bars.add_task("", start=False, visible=False, unit=_("parts compiled"))

    def show_compiler_progress(ready: int, parts: int) -> None:
        bars.start()
        bars.start_task(compiler)
        bars.update(compiler, completed=ready, total=parts, visible=ready < parts, refresh=True)

    compile_progress_callbacks.append(show_compiler_progress)
    try:
        yield bars
    finally:
        compile_progress_callbacks.remove(show_compiler_progress)
        if bars.live.is_started:
            bars.stop()
