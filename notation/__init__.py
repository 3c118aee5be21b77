"""Bytes to records and back, and the bridge that plays a record against the rules."""
