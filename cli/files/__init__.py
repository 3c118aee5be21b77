"""Finding the user's files, and changing them safely."""
