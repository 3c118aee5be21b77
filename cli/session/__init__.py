"""A game in progress. Nothing here uses the terminal."""
