"""Urigel with an eleventh card: a finished seat that holds Thrift returns two chips a turn.

kifu --plugin samples/thrift.py balance --game UrigelThrift
"""

from collections.abc import Collection

from kifu.plugin import Urigel


class UrigelThrift(Urigel):
    """There is an eleventh card, Thrift. A finished seat that holds it returns two chips a turn."""

    name = "UrigelThrift"
    extra_cards = ("Thrift",)

    def chips_returned(self, cards: Collection[str]) -> int:
        return 2 if "Thrift" in cards else super().chips_returned(cards)
