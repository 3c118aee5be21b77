"""Runs of games, and the players in them. Nothing here uses click or prints."""
