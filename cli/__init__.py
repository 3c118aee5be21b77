"""The command line and the browser board. The rules of the games are all in `core`."""
