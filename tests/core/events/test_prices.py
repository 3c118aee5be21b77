from types import SimpleNamespace

import numpy as np

from kifu.core.events.estimates import Estimate
from kifu.core.events.statistics import fair_prices


def test_fair_prices_cover_known_ones():
    rng, truth, covered = np.random.default_rng(1), {"Tube": 4, "Turbo": 17}, 0

    def shares(odds):
        share = rng.binomial(500, 1 / (1 + np.exp(-odds))) / 500
        return SimpleNamespace(
            games=500, sample_size=SimpleNamespace(independent=500), by_seat=lambda: [Estimate(share, 0, 1)]
        )

    for _ in range(100):
        dealt = {(card, chips): shares(0.2 + 0.06 * (truth[card] - chips)) for card in truth for chips in (0, 20)}
        prices = fair_prices(shares(0.2), dealt)
        covered += sum(price.low < truth[card] < price.high < price.low + 15 for card, price in prices.items())
    assert 180 <= covered <= 198
    assert fair_prices(shares(0), {("Tube", 0): shares(0), ("Tube", 9): shares(1)}) == {"Tube": None}
