"""Exit statuses. Where several apply, the highest is given."""

OK = 0
INVALID = 1
TROUBLE = 2
GATE_FAILED = 3
INTERRUPTED = 130


class Trouble(Exception):
    """Ends the command with its message, and the status TROUBLE."""
