from collections import Counter
from itertools import combinations


def meetings(plan):
    return Counter(frozenset(pair) for tables in plan for table in tables for pair in combinations(table, 2))
