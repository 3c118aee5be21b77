"""Urigel with an eleventh card: a seat that holds Leap may advance a hedgehog by two columns.

kifu --plugin samples/leap.py balance --game UrigelLeap
"""

from collections.abc import Collection

from kifu.plugin import Urigel


class UrigelLeap(Urigel):
    """There is an eleventh card, Leap. Its holder may advance a hedgehog by two columns, over any stack or pit."""

    name = "UrigelLeap"
    extra_cards = ("Leap",)

    def longest_advance(self, cards: Collection[str]) -> int:
        return 2 if "Leap" in cards else 1
