"""Boards, findings and tables as text."""
