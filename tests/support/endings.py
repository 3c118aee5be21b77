"""A game for the tests of the review and the puzzles."""

# White can win with exactly one move in round 15, and plays another.
MISSED_WIN = """[Game "Territorial"]
[White "Aiko"]
[Black "search:level=3"]
[Result "0-1"]
[Score "33-36"]

1. K@h4 K@h5 2. B@g5 P@g4 3. Q@e3 B@d1 4. P@c3 Q@f1 5. P@c5 B@d3
6. B@b6 P@a4 7. P@c7 R@d7 8. P@d8 R@d5 9. P@e1 P@f5 10. R@g7 P@f7
11. P@h6 P@g2 12. P@h7 P@f2 13. N@f8 P@c4 14. R@g3 P@b3 15. P@e5 N@e4
16. N@e2 N@h3 0-1
"""
WINNING_MOVE, PLAYED_MOVE = "N@f6", "P@e5"
