"""Pairing, standings, ratings and statistics."""
