"""The command line: a thin file a command, drawing, and workers. Nothing here knows a rule."""
