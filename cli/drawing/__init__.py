"""Boards and scores as people see them."""
