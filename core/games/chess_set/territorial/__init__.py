"""Chess Territorial: its rules, its score, and the positions that it can start from."""
