"""Runs an event: reads its games, pairs its rounds and ranks its players. Nothing here prints or uses click."""
