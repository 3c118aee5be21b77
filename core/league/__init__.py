"""Games between players, and who meets whom."""
