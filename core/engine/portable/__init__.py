"""The search for any game. It uses only the `Game` interface, and `search.py` explains how it works."""
