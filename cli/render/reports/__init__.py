"""The reports of `stats` and `balance`."""
