"""The fourth stage: a `Record` is played against the rules and becomes a `ValidatedGame`."""
