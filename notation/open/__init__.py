"""The first stage: a file or a pipe becomes text of a known type."""
