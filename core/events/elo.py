"""Fits ratings on the Elo scale, for any number of seats.

The model is Bradley-Terry (Luce's, for more than two seats): a seat's expected share of the win is proportional
to 10 ** ((rating + seat effect) / 400). The seat effect keeps a strong seat from being taken for a strong player.
The fit is the maximum a posteriori estimate under a normal prior, which keeps a perfect score finite.

The 95% confidence intervals treat a rotation as one cluster; benchmarks/simulations.py checks their coverage.
Players whom no chain of games links are in different groups. Each group averages 0, and ratings compare only
within it.
"""

import math
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import get_lapack_funcs
from scipy.optimize import minimize
from scipy.sparse.csgraph import connected_components

from kifu.core.events.estimates import NORMAL_QUANTILE
from kifu.core.events.results import RatedGame, Rating, SeatEffect
from kifu.core.game import share_of_win

PRIOR_ELO = 500  # the prior's standard deviation, for ratings and for seat effects
_ELO_PER_LOGIT = 400 / math.log(10)
_PRIOR_PRECISION = (_ELO_PER_LOGIT / PRIOR_ELO) ** 2
_PRIOR_ROTATIONS = 4  # the weight of the model's variance against the empirical one
_BLOCK_SIZE = 100  # columns of the inverse that are worked on at a time
_MAX_DOUBLE_PRECISION_SIZE = 2500  # with more parameters, single precision halves the inverse's memory


class Ratings:
    """Fits the ratings and seat effects. `rotations` counts how often each cluster of games occurred."""

    def __init__(self, rotations: Mapping[tuple[RatedGame, ...], int], players: int) -> None:
        model = _Model(rotations, players)
        options = {"maxiter": 2000, "ftol": 1e-14, "gtol": 1e-7}
        fit = minimize(model.loss, np.zeros(model.design.shape[1]), jac=True, method="L-BFGS-B", options=options).x
        # A game links its players, and links the seats of its rules. Each counts against the mean of its own group.
        seated = [model.by_game @ model.design[:, :players], model.by_game @ model.design[:, players:]]
        _, groups = connected_components(sparse.block_diag([columns.T @ columns for columns in seated]), directed=False)
        sizes = np.bincount(groups)
        values = _ELO_PER_LOGIT * (fit - (np.bincount(groups, fit) / sizes)[groups])
        margins = NORMAL_QUANTILE * _ELO_PER_LOGIT * np.sqrt(model.variances(fit, groups))
        estimates = np.column_stack([values, values - margins, values + margins])
        self.players = [
            Rating(value, low, high, int(group))
            for (value, low, high), group in zip(estimates[:players].tolist(), groups, strict=False)
        ]
        self.seats: dict[Hashable, list[SeatEffect]] = {}
        for (rules, _), column in model.effects.items():
            seats = sizes[groups[column]]
            self.seats.setdefault(rules, []).append(SeatEffect(*(estimates[column] * seats / (seats - 1)).tolist()))


class _Model:
    """The likelihood of the games. Each row of the design matrix is one seat in one game."""

    def __init__(self, rotations: Mapping[tuple[RatedGame, ...], int], players: int) -> None:
        effects: dict[tuple[Hashable, int], int] = {}
        rows, games = [], 0
        for number, rotation in enumerate(rotations):
            for game in rotation:
                for seat, player in enumerate(game.players):
                    effect = effects.setdefault((game.rules, seat), players + len(effects))
                    rows.append((player, effect, games, number, share_of_win(seat, game.winners)))
                games += 1
        *columns, self.shares = np.array(rows).T
        player, effect, self.game, rotation_of = (column.astype(int) for column in columns)
        width = players + len(effects)
        self.design = _indicator(player, width) + _indicator(effect, width)
        self.by_game, self.by_rotation = _indicator(self.game, games).T, _indicator(rotation_of, len(rotations)).T
        self.repeats = np.array(list(rotations.values()), float)
        self.weights = self.repeats[rotation_of]
        self.players, self.effects = players, effects

    def expected(self, fit: Any) -> Any:
        """Returns each seat's expected share of the win."""
        odds = np.exp(np.clip(self.design @ fit, -50, 50))
        return odds / (self.by_game @ odds)[self.game]

    def loss(self, fit: Any) -> tuple[float, Any]:
        """Returns the negative log posterior and its gradient."""
        expected = self.expected(fit)
        loss = _PRIOR_PRECISION * fit @ fit / 2 - self.weights @ (self.shares * np.log(expected))
        return loss, _PRIOR_PRECISION * fit + self.design.T @ (self.weights * (expected - self.shares))

    def variances(self, fit: Any, groups: Any) -> Any:
        """Returns each parameter's variance: a blend of the model's own and the cluster-robust sandwich estimate."""
        expected, design = self.expected(fit), self.design
        centred = design - self.by_game.T @ (self.by_game @ sparse.diags_array(expected) @ design)
        information = centred.T @ sparse.diags_array(self.weights * expected) @ centred
        score_residuals = self.by_rotation @ sparse.diags_array(self.shares - expected) @ design
        scatter = score_residuals.T @ sparse.diags_array(self.repeats) @ score_residuals
        inverse = _inverse(information + _PRIOR_PRECISION * sparse.eye_array(len(fit)))
        information, scatter = (matrix.astype(inverse.dtype).tocsr() for matrix in (information, scatter))
        parts = []
        for influence in _influences(inverse, groups):
            products = information @ influence, scatter @ influence, influence
            parts.append([np.einsum("ij,ij->j", influence, product) for product in products])
        modelled, empirical, spread = np.hstack(parts).astype(float)
        count = self.repeats.sum()
        # Residuals understate the variance, so correct for the effective degrees of freedom.
        parameters = self.players - _PRIOR_PRECISION * inverse.diagonal()[: self.players].sum(dtype=float)
        empirical *= count / max(count - parameters, 1)
        evidence = self.repeats @ (self.by_rotation @ design > 0) - 1
        blend = evidence.clip(0) / (evidence.clip(0) + _PRIOR_ROTATIONS)
        # Where results are all one way they show no scatter, and the model's curvature is all there is to go by.
        wins = np.minimum(self.weights * self.shares @ design, self.weights * (1 - self.shares) @ design)
        blend *= wins / (wins + 0.5)
        return (blend * empirical + (1 - blend) * modelled + _PRIOR_PRECISION * spread).clip(0)


def _inverse(matrix: Any) -> Any:
    """Inverts a positive definite sparse matrix by Cholesky factorisation, in place because the result is large."""
    size = matrix.shape[0]
    dense = matrix.astype(np.float32 if size > _MAX_DOUBLE_PRECISION_SIZE else np.float64).toarray(order="F")
    factorise, invert = get_lapack_funcs(("potrf", "potri"), [dense])
    factor, failure = factorise(dense, overwrite_a=True)
    assert not failure, "the prior keeps the matrix positive definite"
    inverse, _ = invert(factor, overwrite_c=True)
    for row in range(size):
        inverse[row + 1 :, row] = inverse[row, row + 1 :]
    return inverse


def _influences(inverse: Any, groups: Any) -> Iterator[Any]:
    """Yields the columns of the inverse in blocks, each minus the mean of the columns in its group."""
    sizes = np.bincount(groups)
    averaging = (_indicator(groups, len(sizes)) / sizes).T.tocsr().astype(inverse.dtype)
    rows = inverse.T  # the same, since it is symmetric, but in the order that the product wants
    cached_groups = means = np.empty(0)  # one large group may fill every block
    for start in range(0, len(groups), _BLOCK_SIZE):
        wanted, group_of_row = np.unique(groups[start : start + _BLOCK_SIZE], return_inverse=True)
        if not np.array_equal(wanted, cached_groups):
            cached_groups, means = wanted, averaging[wanted] @ rows
        yield np.ascontiguousarray((rows[start : start + _BLOCK_SIZE] - means[group_of_row]).T)


def _indicator(columns: Any, width: int) -> Any:
    """Returns a sparse matrix that has a single 1 in each row, in the given column."""
    return sparse.csr_array((np.ones(len(columns)), (np.arange(len(columns)), columns)), (len(columns), width))
