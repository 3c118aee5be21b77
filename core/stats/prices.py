"""A card's fair price: the chips at which being dealt it leaves seat 1's share as it is without a deal."""

from collections.abc import Mapping

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from kifu.core.stats.estimates import Estimate, Z
from kifu.core.stats.statistics import Shares


def fair_prices(undealt: Shares, dealt: Mapping[tuple[str, int], Shares]) -> dict[str, Estimate | None]:
    """By logistic regression, with a chip costing the same whatever the card. None if chips show no clear cost."""
    cards = list(dict.fromkeys(card for card, _ in dealt))
    design = np.array(
        [[1, 0, *[0] * len(cards)], *([1, -chips / 10, *(card == each for each in cards)] for card, chips in dealt)]
    )
    rows = [undealt, *dealt.values()]
    games = np.array([row.sample_size.independent for row in rows], float)
    shares = np.array([row.by_seat()[0].mean if row.games else 0 for row in rows])
    ridge = 1e-3  # keeps a row of all wins finite

    def loss(fit: np.ndarray) -> tuple[float, np.ndarray]:
        odds = design @ fit
        value = ridge * fit @ fit / 2 - games @ (shares * log_expit(odds) + (1 - shares) * log_expit(-odds))
        return value, ridge * fit + design.T @ (games * (expit(odds) - shares))

    fit = minimize(loss, np.zeros(design.shape[1]), jac=True, method="BFGS").x
    expected = expit(design @ fit)
    covariance = np.linalg.inv(design.T * games * expected * (1 - expected) @ design + ridge * np.eye(len(fit)))
    if fit[1] <= Z * np.sqrt(covariance[1, 1]):
        return dict.fromkeys(cards)
    prices: dict[str, Estimate | None] = {}
    for index, card in enumerate(cards, 2):
        # Fieller's interval for a ratio: the prices at which the card's gain, less their cost, could be nothing.
        both, spread = fit[[index, 1]], covariance[np.ix_([index, 1], [index, 1])]
        (c, b), (_, a) = np.outer(both, both) - Z**2 * spread
        reach = np.sqrt(b * b - a * c)
        prices[card] = Estimate(*(float(10 * each) for each in (both[0] / both[1], (b - reach) / a, (b + reach) / a)))
    return prices
