"""Single words: the grammar, and how actions, results, positions and tags are written."""
