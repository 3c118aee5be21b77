"""The scripts that fit core/search/weights to self-play. Each goes on from the weights that are there."""
