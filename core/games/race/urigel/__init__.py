"""Urigel: its rules, its auctions, and cards that are dealt."""
