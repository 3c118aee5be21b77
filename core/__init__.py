"""The rules of the games. Nothing here parses, prints or touches a file."""
