"""Matches between bots: the runner, its workers and the protocols. Nothing here uses click or the terminal."""
