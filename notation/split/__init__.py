"""The second stage: a stream of text becomes the texts of single records."""
