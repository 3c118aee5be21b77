"""The engine: searches, analysis and the built-in players."""
