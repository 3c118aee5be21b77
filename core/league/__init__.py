"""Games between players, who meets whom, and what the results say."""
