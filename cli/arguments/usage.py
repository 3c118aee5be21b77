"""Help that ends with examples.
What a shell does on other systems. On Windows click would do it to every word, even to the `*` of `--result`.
"""

import inspect
import os
import sys
from glob import glob

import click


class KifuCommand(click.Command):
    """The epilog is example command lines, which must not be wrapped."""

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Examples"):
            for line in inspect.cleandoc(self.epilog or "").splitlines():
                formatter.write(f"  {line}\n")


def with_variables(words: list[str]) -> list[str]:
    if sys.platform != "win32":
        return words
    return [os.path.expandvars(os.path.expanduser(word)) for word in words]


def matching_files(_context: object, _parameter: object, names: tuple[str, ...]) -> tuple[str, ...]:
    """A callback for a parameter that takes many files."""
    if sys.platform != "win32":
        return names
    return tuple(path for name in names for path in _matches(name))


def _matches(name: str) -> list[str]:
    if os.path.exists(name):
        return [name]
    return sorted(glob(name, recursive=True)) or [name]
