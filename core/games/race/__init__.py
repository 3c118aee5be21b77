"""The hedgehog races: Igel Ärgern and Urigel. Comments number the rules as docs/rules.md does."""
