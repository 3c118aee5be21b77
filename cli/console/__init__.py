"""The standard streams."""
