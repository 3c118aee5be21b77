"""Turns validated games into records, and records into text and JSON."""
