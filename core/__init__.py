"""Rules, search and league. Nothing here parses, prints or starts a process."""
