"""Help that ends with examples."""

import inspect

import click


class Examples(click.Command):
    """The epilog is example command lines, which must not be wrapped."""

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Examples"):
            for line in inspect.cleandoc(self.epilog or "").splitlines():
                formatter.write(f"  {line}\n")
