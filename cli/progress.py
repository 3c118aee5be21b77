"""Progress bars on standard error, if that is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress


@contextmanager
def progress(unit: str, total: int | None) -> Iterator[Callable[..., None]]:
    """Yields a function that takes the fields of rich's `Progress.update`, such as `advance` and `total`."""
    if not sys.stderr.isatty():
        yield lambda **fields: None
        return
    with _bars() as bars:
        task = bars.add_task("", total=total, unit=unit)
        bars.start()
        yield lambda **fields: bars.update(task, **fields)


def compiler_progress() -> AbstractContextManager[object]:
    """For work that has no bar of its own. Nothing is drawn unless the engine has to be compiled."""
    return _bars() if sys.stderr.isatty() else nullcontext()


@contextmanager
def _bars() -> Iterator["Progress"]:
    """Not yet started. They include one for the compiler, while that works."""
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
    compiler = bars.add_task("", start=False, visible=False, unit="parts compiled")

    def show(ready: int, parts: int) -> None:
        bars.start()
        bars.start_task(compiler)
        bars.update(compiler, completed=ready, total=parts, visible=ready < parts, refresh=True)

    compile_progress_callbacks.append(show)
    try:
        yield bars
    finally:
        compile_progress_callbacks.remove(show)
        if bars.live.is_started:
            bars.stop()
