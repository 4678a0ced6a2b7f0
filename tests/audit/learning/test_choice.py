import numpy as np
import pytest
from scipy.integrate import quad
from scipy.sparse import csr_array
from scipy.special import expit
from scipy.stats import norm

from rehang.audit.learning.choice import design, fit_choice, log_evidence, log_probabilities


def test_with_much_data_the_chances_are_the_shares():
    """Of ten groups, five pick their first row, three their second, and two none."""
    features, groups = np.tile(np.eye(2), (10, 1)), np.repeat(np.arange(10), 2)
    picked = np.array([[1, 0]] * 5 + [[0, 1]] * 3 + [[0, 0]] * 2, dtype=bool).ravel()
    point = fit_choice(features, np.zeros(20), groups, picked, 1e4)
    of_rows, of_none = log_probabilities(features @ point, groups)
    assert np.exp([*of_rows[:2], of_none[0]]) == pytest.approx([0.5, 0.3, 0.2], abs=0.005)


def test_the_evidence_is_near_the_integral():
    picked, features = np.arange(12) < 9, csr_array(np.full((12, 1), 0.8))

    def density(weight):
        chance = expit(0.8 * weight - 1)
        return chance**9 * (1 - chance) ** 3 * norm.pdf(weight)

    found = log_evidence(features, np.full(12, -1.0), picked, (features @ features.T).toarray())
    assert found == pytest.approx(np.log(quad(density, -10, 10)[0]), abs=0.02)


def test_the_design_matrix():
    found = design(np.array([[0, 2], [1, 2]]), np.array([3.0, 4, 5]), np.array([[6.0], [7]]))
    assert found.toarray().tolist() == [[3, 0, 5, 6], [0, 4, 5, 7]]
