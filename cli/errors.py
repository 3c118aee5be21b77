"""The exit statuses, and the error that ends a command. Where several statuses apply, the highest is used."""

from kifu.core.messages import Text

OK = 0
INVALID = 1  # a record breaks the rules, or a check found something
ERROR = 2  # the command line is wrong, or a file cannot be read or written
GATE_FAILED = 3  # a test such as --sprt did not pass
INTERRUPTED = 130


class CommandError(Exception):
    """Ends the command with a message and the status ERROR."""

    def __init__(self, message: Text) -> None:
        super().__init__(message)
        self.message = message
