"""Prints rows for other programs, as CSV or as JSON lines. The text itself comes from `cli.render`."""
