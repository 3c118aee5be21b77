"""One module a command, or a package if it has helpers of its own; each defines `command`."""
