"""Games in which two sides place the pieces of a chess set, and nothing moves."""
