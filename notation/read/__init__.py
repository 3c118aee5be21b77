"""Bytes to a written record."""
