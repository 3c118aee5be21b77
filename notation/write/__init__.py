"""A judged record to text."""
