"""The third stage: the text of one record becomes a `Record`."""
