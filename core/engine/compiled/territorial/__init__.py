"""The compiled search for Chess Territorial. Tests compare it with the rules in core/games."""
