"""The file of `--svg` or `--html`."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import click

from kifu.cli import terminal
from kifu.cli.options import Handler

Writer = Callable[[Iterable[str]], None]


def output_option(form: str, help_text: str) -> Callable[[Handler], Handler]:
    return click.option(f"--{form}", type=click.Path(dir_okay=False, readable=False, allow_dash=True), help=help_text)


@contextmanager
def output(path: str | None, spared: Sequence[str | None]) -> Iterator[Writer | None]:
    """Opens the file before any work is done. If nothing is written, an old file stays. `spared` are the inputs."""
    if path in (None, "-"):
        yield (lambda texts: terminal.show_data("".join(texts))) if path else None
        return
    from kifu.cli.replacing import Abandon, replacing  # most runs write no file

    assert path
    if path.lower().endswith(".kifu") or os.path.realpath(path) in map(os.path.realpath, filter(None, spared)):
        raise click.UsageError(terminal.safe(f"{path} is for records, and a picture or page would overwrite them"))
    with replacing(path) as file:
        yield lambda texts: file.writelines(text.encode(errors="replace") for text in texts)
        if not file.tell():
            raise Abandon
