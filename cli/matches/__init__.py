"""Bot matches: the runner, its workers and the protocols. Nothing here uses click or prints."""
