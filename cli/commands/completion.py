import click
from click.shell_completion import get_completion_class

from kifu.cli import terminal
from kifu.cli.arguments.usage import KifuCommand


@click.command(
    "completion",
    cls=KifuCommand,
    epilog="""
        eval "$(kifu completion bash)"
        kifu completion fish > ~/.config/fish/completions/kifu.fish
    """,
)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print the script that makes the Tab key complete kifu's commands."""
    completion = get_completion_class(shell)
    assert completion is not None
    terminal.write_out(completion(ctx.find_root().command, {}, "kifu", "_KIFU_COMPLETE").source())
