"""The compiled engine for Chess Territorial. It repeats the rules of core/games, and tests compare the two.

Read board.py first, then evaluation.py, move_ordering.py, search.py and solver.py. searcher.py connects them to the
rest of kifu.
"""
