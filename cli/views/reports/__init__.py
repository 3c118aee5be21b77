"""What `stats` and `balance` find, as tables, JSON and plots."""
