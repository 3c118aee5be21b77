"""Feeds the output of `kifu balance --prices --json`, on standard input, back into the engine's bidding.

Each measurement is noisy, so a card's prices are smoothed by a weighted line through the seat counts.
"""

import json
import sys
from typing import Any

import numpy as np

from benchmarks.tuning.training import save


def smoothed(card: str, rows: list[Any]) -> list[float]:
    prices = [row["fair_prices"][card] for row in rows]
    weights = [1 / (price["high"] - price["low"]) for price in prices]
    line = np.polyfit([row["seats"] for row in rows], [price["mean"] for price in prices], 1, w=weights)
    return np.polyval(line, range(2, 7)).round(1).tolist()


if __name__ == "__main__":
    measurements = [json.loads(line) for line in sys.stdin]
    save("prices", {card: smoothed(card, measurements) for card in measurements[0]["fair_prices"]})
