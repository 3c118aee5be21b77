"""The races' compiled search. The rules in core/games are the authority, and tests hold this to them."""
