"""The file of `--svg` or `--html`."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import click

from kifu.cli.arguments.flags import Handler
from kifu.cli.console import terminal
from kifu.cli.console.terminal import Writer
from kifu.cli.files.folders import is_named_for_records
from kifu.cli.status import Trouble
from kifu.core.wording import safe
from kifu.notation.read.kinds import PAGE, Foreign, Kind
from kifu.notation.read.reading import Reading, is_like_a_record
from kifu.notation.read.streams import read_path

_PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".svg")


def output_option(form: str, help_text: str) -> Callable[[Handler], Handler]:
    return click.option(f"--{form}", type=click.Path(dir_okay=False, readable=False, allow_dash=True), help=help_text)


@contextmanager
def output(path: str | None, spared: Sequence[str | None]) -> Iterator[Writer | None]:
    """Opens the file before any work is done. If nothing is written, an old file stays. `spared` are the inputs."""
    if path in (None, "-"):
        yield (lambda texts: terminal.show_data("".join(texts))) if path else None
        return
    from kifu.cli.files.guarded import GuardedFile  # most runs write no file

    assert path
    if is_named_for_records(path) or os.path.realpath(path) in map(os.path.realpath, filter(None, spared)):
        raise click.UsageError(safe(f"{path} is for records, and a picture or page would overwrite them"))
    with GuardedFile(path) as file, terminal.outlasting_reader():
        if file.exists and (content := _worth_keeping(path)):
            raise Trouble(f"{path} is {content}, which a picture or page would overwrite; name a new file for it")
        with file.draft() as draft:
            yield lambda texts: draft.writelines(text.encode(errors="replace") for text in texts)


def _worth_keeping(path: str) -> str | None:
    """What the file is, unless it is empty, an earlier page, or other text under a page's name."""
    try:
        reading = Reading(read_path(path))
    except Foreign as foreign:
        return None if foreign.what == PAGE else foreign.what
    if reading.packing:
        return f"packed with {reading.packing.name}"
    if reading.kind is not Kind.RECORDS or any(map(is_like_a_record, reading.record_texts())):
        return f"a file of {reading.kind}"
    if os.path.getsize(path) and not path.lower().endswith(_PAGE_SUFFIXES):
        return "a text of yours"
    return None
