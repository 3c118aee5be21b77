"""Who plays: specs, the built-in engine, and outside programs."""
