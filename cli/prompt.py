"""Reads typed lines. At a terminal they get history, line editing and Tab completion, and a pipe is read as it is."""

import sys
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from kifu.cli import terminal

if TYPE_CHECKING:
    from prompt_toolkit import PromptSession


class LineReader:
    """Asks for one line after another, and remembers them for the arrow keys until the program ends."""

    def ask(self, prompt: str, completions: Sequence[str] = ()) -> str | None:
        """Returns the line without surrounding space, or None at the end of the input. Ctrl-C raises as usual."""
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            return terminal.ask(prompt, terminal.write_out)
        from prompt_toolkit.completion import WordCompleter

        completer = WordCompleter(list(completions), ignore_case=True, sentence=True)
        try:
            return self._session.prompt(prompt, completer=completer).strip()
        except EOFError:
            return None

    @cached_property
    def _session(self) -> "PromptSession[str]":
        # prompt-toolkit is imported late, because it is slow to load and a pipe does not need it.
        from prompt_toolkit import PromptSession
        from prompt_toolkit.output import create_output
        from prompt_toolkit.output.vt100 import Vt100_Output
        from prompt_toolkit.shortcuts import CompleteStyle

        output = create_output()
        if isinstance(output, Vt100_Output):
            # Only a pop-up menu needs the cursor's position, and asking for it stalls a terminal that does not answer.
            output.enable_cpr = False
        return PromptSession(complete_style=CompleteStyle.READLINE_LIKE, complete_while_typing=False, output=output)
