"""Ratings on the Elo scale, for any number of seats.

A seat's expected share of the win is proportional to 10 ** ((its player's rating + the seat's effect) / 400). The fit
maximises the likelihood of the shares under a normal prior, which keeps a perfect score finite.
"""

import math
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.sparse.csgraph import connected_components

from kifu.core.game import share_of
from kifu.core.stats.estimates import Z
from kifu.core.stats.results import Rated, Rating

PRIOR_ELO = 500  # the prior's standard deviation, for ratings and for seat effects
_ELO = 400 / math.log(10)
_PRECISION = (_ELO / PRIOR_ELO) ** 2
_BENEFIT_OF_DOUBT = 4  # rotations' worth of belief that games are independent, against what the results show


def rate(rotations: Mapping[tuple[Rated, ...], int], players: int) -> list[Rating]:
    """`rotations` counts how often each set of games that belong together occurred."""
    model = _Model(rotations, players)
    options = {"maxiter": 2000, "ftol": 1e-14, "gtol": 1e-7}
    fit = minimize(model.loss, np.zeros(model.design.shape[1]), jac=True, method="L-BFGS-B", options=options).x
    seated = model.by_game @ model.design[:, :players]
    _, groups = connected_components(seated.T @ seated, directed=False)
    together = groups[:, None] == groups
    contrasts = np.zeros((len(fit), players))
    contrasts[:players] = np.eye(players) - together / together.sum(0)
    values, errors = _ELO * fit @ contrasts, _ELO * np.sqrt(model.variances(fit, contrasts))
    return [
        Rating(float(value), float(value - Z * error), float(value + Z * error), int(group))
        for value, error, group in zip(values, errors, groups, strict=True)
    ]


class _Model:
    """A row of the design is one seat in one game."""

    def __init__(self, rotations: Mapping[tuple[Rated, ...], int], players: int) -> None:
        effects: dict[tuple[Hashable, int], int] = {}
        rows, games = [], 0
        for number, rotation in enumerate(rotations):
            for game in rotation:
                for seat, player in enumerate(game.players):
                    effect = effects.setdefault((game.rules, seat), players + len(effects))
                    rows.append((player, effect, games, number, share_of(seat, game.winners)))
                games += 1
        *columns, self.shares = np.array(rows).T
        player, effect, self.game, rotation_of = (column.astype(int) for column in columns)
        width = players + len(effects)
        self.design = _indicator(player, width) + _indicator(effect, width)
        self.by_game, self.by_rotation = _indicator(self.game, games).T, _indicator(rotation_of, len(rotations)).T
        self.repeats = np.array(list(rotations.values()), float)
        self.weights = self.repeats[rotation_of]
        self.players = players

    def expected(self, fit: Any) -> Any:
        odds = np.exp(np.clip(self.design @ fit, -50, 50))
        return odds / (self.by_game @ odds)[self.game]

    def loss(self, fit: Any) -> tuple[float, Any]:
        expected = self.expected(fit)
        loss = _PRECISION * fit @ fit / 2 - self.weights @ (self.shares * np.log(expected))
        return loss, _PRECISION * fit + self.design.T @ (self.weights * (expected - self.shares))

    def variances(self, fit: Any, contrasts: Any) -> Any:
        """The model's own, scaled by how much whole rotations really scatter (a sandwich estimate)."""
        expected, design = self.expected(fit), self.design
        centred = design - self.by_game.T @ (self.by_game @ sparse.diags_array(expected) @ design)
        information = (centred.T @ sparse.diags_array(self.weights * expected) @ centred).toarray()
        inverse = np.linalg.inv(information + _PRECISION * np.eye(len(fit)))
        influence = inverse @ contrasts
        surprises = self.by_rotation @ sparse.diags_array(self.shares - expected) @ design
        scatter = (surprises.T @ sparse.diags_array(self.repeats) @ surprises).toarray()
        modelled, seen = (np.sum(influence * (matrix @ influence), axis=0) for matrix in (information, scatter))
        count = self.repeats.sum()
        # A fit hugs its own data, by as much as it has parameters.
        seen *= count / max(count - np.trace((inverse @ information)[: self.players, : self.players]), 1)
        evidence = self.repeats @ (self.by_rotation @ design[:, : self.players] > 0) - 1
        blend = evidence.clip(0) / (evidence.clip(0) + _BENEFIT_OF_DOUBT)
        # Where results are all one way they show no scatter, and the model's curvature is all there is to go by.
        wins = np.minimum(self.weights * self.shares @ design, self.weights * (1 - self.shares) @ design)
        blend *= wins[: self.players] / (wins[: self.players] + 0.5)
        return blend * seen + (1 - blend) * modelled + _PRECISION * np.sum(influence**2, axis=0)


def _indicator(columns: Any, width: int) -> Any:
    return sparse.csr_array((np.ones(len(columns)), (np.arange(len(columns)), columns)), (len(columns), width))
