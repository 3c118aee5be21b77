"""The option of the commands that show winning chances."""

import click

from kifu.core.search.scales import Scale

scale_option = click.option(
    "--scale",
    type=click.Choice([scale.value for scale in Scale], case_sensitive=False),
    default=Scale.HUMAN.value,
    callback=lambda _context, _option, name: Scale(name),
    help="Winning chances between fallible players, or between engines. Default: human.",
)
