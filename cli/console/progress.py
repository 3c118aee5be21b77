"""A progress bar on standard error, if that is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress(unit: str, total: int | None) -> Iterator[Callable[..., None]]:
    """Yields a function that takes the fields of rich's `Progress.update`, such as `advance` and `total`."""
    if not sys.stderr.isatty():
        yield lambda **fields: None
        return
    from rich import progress as bars
    from rich.console import Console

    columns = bars.BarColumn(), bars.MofNCompleteColumn(), unit, bars.TimeRemainingColumn()
    with bars.Progress(
        *columns,
        bars.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda **fields: bar.update(task, **fields)
