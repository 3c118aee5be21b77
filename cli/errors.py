"""Exit statuses. Where several apply, the highest is given."""

OK = 0
INVALID = 1
ERROR = 2
GATE_FAILED = 3
INTERRUPTED = 130


class CommandError(Exception):
    """Ends the command with its message, and the status TROUBLE."""
