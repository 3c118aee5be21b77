"""Feeds the output of `kifu balance --prices --json`, on standard input, back into the engine's bidding.

Each seat count's measurement is noisy, so a card's corrections are pooled in proportion to the seats, which is how
prices scale. The price that the engine had counts as a prior.
"""

import json
import sys

from benchmarks.tuning.training import save
from kifu.core.search.fitted import fitted, price_of

PRIOR_DOUBT = 2  # chips a seat, as a standard deviation


def corrected(card: str, rows: list[dict]) -> list[float]:
    total, weight = 0.0, PRIOR_DOUBT**-2
    for row in rows:
        if measured := row["fair_prices"][card]:
            precision = (3.92 * row["seats"] / (measured["high"] - measured["low"])) ** 2
            total += precision * (measured["mean"] - price_of(card, row["seats"])) / row["seats"]
            weight += precision
    return [round(price_of(card, seats) + seats * total / weight, 1) for seats in range(2, 7)]


if __name__ == "__main__":
    measurements = [json.loads(line) for line in sys.stdin]
    save("prices", {card: corrected(card, measurements) for card in fitted("prices")})
