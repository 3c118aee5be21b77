"""The compiled search for Igel Ärgern and Urigel. Tests compare it with the rules in core/games."""
