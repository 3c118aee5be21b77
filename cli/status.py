"""Exit statuses. Where several apply, the highest is given."""

OK = 0
INVALID = 1
TROUBLE = 2
INTERRUPTED = 130
