"""Boards, findings and tables for a terminal."""
