"""The board in the browser: a local web server whose pages show the same games as the command line."""
