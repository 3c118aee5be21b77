import click

from kifu.cli.arguments.flags import at_most_one, reads_records
from kifu.cli.arguments.inputs import Inputs, shown_name
from kifu.cli.arguments.outputs import AS_RECORDS, out_option
from kifu.cli.arguments.usage import Examples
from kifu.cli.commands.fmt.formatting import formatted, rewrite, would_change
from kifu.cli.console import terminal
from kifu.cli.files.folders import STDIN
from kifu.cli.status import INVALID, TROUBLE, Trouble
from kifu.core.wording import safe
from kifu.notation.write.forms import FORMS, Joiner


@click.command(
    "fmt",
    cls=Examples,
    epilog="""
        kifu fmt scoresheet.kifu
        kifu fmt --write archive/
        kifu fmt --to jsonl club.kifu | jq -r '.moves[0]'
    """,
)
@click.option("--check", is_flag=True, help="Name the files that would change, and exit 1 if there are any.")
@click.option("--write", is_flag=True, help="Rewrite the files in place.")
@click.option(
    "--to", "form", type=click.Choice(FORMS, case_sensitive=False), help="The form to write; else the input's."
)
@out_option(**{name: options | {"check": False, "write": False} for name, options in AS_RECORDS.items()})
@reads_records
def command(inputs: Inputs, check: bool, write: bool, form: str | None) -> None:
    """Write records in canonical form, with Result and Score filled in.

    An invalid record is reported, and kept as it was written.
    """
    at_most_one(check=check, write=write)
    if write and (not inputs.files or STDIN in inputs.files):
        raise click.UsageError("--write needs files; it cannot rewrite standard input")
    if write:
        for path in inputs.paths():
            _rewrite(inputs, path, form)
        return
    if check:
        for path in inputs.paths():
            if would_change(inputs, path, form):
                inputs.fail(INVALID)
                terminal.show(f"{safe(shown_name(path))}\n")
        return
    joiner = Joiner(form)
    for entry in inputs.entries():
        text = formatted(inputs, entry, joiner).text
        if text is None:
            inputs.fail(
                INVALID, f"{entry.file}:{entry.record_text.source.line}: this text cannot be written, and is left out"
            )
        else:
            terminal.show_data(text)


def _rewrite(inputs: Inputs, path: str, form: str | None) -> None:
    try:
        if rewrite(inputs, path, form):
            terminal.tell(f"rewrote {safe(path)}\n")
    except Trouble as refusal:
        inputs.fail(TROUBLE, str(refusal))
    except OSError as error:
        inputs.fail(TROUBLE, f"cannot rewrite {path}: {error.strerror or error}")
