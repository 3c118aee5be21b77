"""Runs of many games, as `tournament` and `balance` play them."""
