"""A logistic model that picks one row of each group, or none. A group of one row is a yes or no."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from rehang.audit.corpus import Flags, Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def log_probabilities(logits: Floats, groups: Ints) -> tuple[Floats, Floats]:
    """Of each row, and for each group of picking none, whose logit is 0."""
    of_none = -np.log1p(np.bincount(groups, np.exp(np.minimum(logits, 50))))
    return logits + of_none[groups], of_none


def fit_choice(
    features: Floats | csr_array,
    offsets: Floats,
    groups: Ints,
    picked: Flags,
    weights: Floats | float = 1.0,
) -> Floats:
    """The likeliest coefficients under a standard normal prior, so scale the features to suit.

    `offsets` are added to the logits. `weights` has one number for each group.
    """
    from scipy.optimize import minimize

    if not len(groups):
        return np.zeros(features.shape[1])
    of_group = np.broadcast_to(weights, groups.max() + 1)
    of_row, transposed = of_group[groups], features.T

    def loss(point: Floats) -> tuple[float, Floats]:
        logits = offsets + features @ point
        of_rows, of_none = log_probabilities(logits, groups)
        value = point @ point / 2 - of_group @ of_none - of_row[picked] @ logits[picked]
        return value, point + transposed @ (of_row * (np.exp(of_rows) - picked))

    start = np.zeros(features.shape[1])
    return minimize(loss, start, (), "L-BFGS-B", True, options={"maxiter": 200, "ftol": 1e-6}).x


def log_evidence(features: csr_array, offsets: Floats, picked: Flags, gram: Floats) -> float:
    """How likely the yeses and noes are under the prior, by Laplace's approximation.

    `gram` is the product of the features with themselves.
    """
    point = fit_choice(features, offsets, np.arange(len(offsets)), picked)
    logits = offsets + features @ point
    deviation = 0.5 / np.cosh(logits / 2)
    curvature = np.eye(len(offsets)) + gram * np.outer(deviation, deviation)
    fit = logits[picked].sum() - np.logaddexp(0, logits).sum() - point @ point / 2
    return float(fit - np.log(np.diag(np.linalg.cholesky(curvature))).sum())


def design(columns: Ints, spreads: Floats, dense: Floats) -> csr_array:
    """Features for `fit_choice`: each row has the `spreads` of its `columns`, then `dense`."""
    from scipy.sparse import csr_array

    rows, width = dense.shape
    last = np.broadcast_to(len(spreads) + np.arange(width), dense.shape)
    indices, values = np.c_[columns, last], np.c_[spreads[columns], dense]
    starts = np.arange(rows + 1) * indices.shape[1]
    return csr_array((values.ravel(), indices.ravel(), starts), (rows, len(spreads) + width))
