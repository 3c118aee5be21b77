"""The games that `balance --prices` adds to a row, and the prices that they give."""

from typing import Any

from kifu.cli.views.reports.comparison import Row
from kifu.cli.views.reports.sections import Section, amount
from kifu.core.abilities import Auctions
from kifu.core.game import AnyGame, Json
from kifu.core.games.registry import make_game
from kifu.core.stats.estimates import Estimate

# A card is dealt with its least chips, for two to six seats, and with so many more a seat. These lie around the fair
# prices. They are part of a stored run's Run tag, so they have to stay when the engine's own prices change.
_SPAN = 10
_LEAST_CHIPS = {
    "Turbo": (9, 5, 0, 0, 0),
    "Urhedgehog": (16, 15, 14, 13, 13),
    "Anarcho": (0, 4, 14, 23, 33),
}


def can_be_priced(game: AnyGame) -> bool:
    """Pricing deals cards, and so would overwrite a deal of the game's own."""
    return isinstance(game, Auctions) and game.options.keys().isdisjoint(game.dealing(game.cards[0], 0))


class Pricing:
    def __init__(self, undealt: Row) -> None:
        game = undealt.game
        assert isinstance(game, Auctions)
        self.undealt = undealt
        self.dealt: dict[tuple[str, int], Row] = {}
        for card in game.cards:
            least = _LEAST_CHIPS[card][game.seats - 2] if card in _LEAST_CHIPS else 0
            for chips in (least, least + _SPAN * game.seats):
                options = {**game.options, **game.dealing(card, chips)}
                self.dealt[card, chips] = Row(make_game(type(game), options, game.seats), options, undealt.player)

    def rows(self) -> list[Row]:
        """Every price is measured against the undealt game, so that gets four rows' worth."""
        return [self.undealt] * 4 + list(self.dealt.values())

    def prices(self) -> dict[str, Estimate | None]:
        from kifu.core.stats.prices import fair_prices

        return fair_prices(self.undealt.shares, {deal: row.shares for deal, row in self.dealt.items()})

    def as_json(self) -> dict[str, Json]:
        prices: Json = {
            card: price and {key: round(value, 1) for key, value in price._asdict().items()}
            for card, price in self.prices().items()
        }
        return self.undealt.as_json() | {"fair_prices": prices}

    def as_section(self, label: str) -> Section:
        prices = self.prices()
        notes = ["A price below 0 is extrapolated: that card is a burden even as a gift."]
        if not all(prices.values()):
            notes = ["These games are too few to show what a chip costs; give more --games."]

        def plotted() -> list[Any]:
            from kifu.cli.views.reports import plots

            known = [(card, price) for card, price in prices.items() if price]
            return [plots.intervals("Fair price, in chips", known, 0)] if known else []

        rows = [[card, amount(price)] for card, price in prices.items()]
        return Section(f"Fair prices: {label}", [(["Card", "Chips"], rows)], notes, plotted)
