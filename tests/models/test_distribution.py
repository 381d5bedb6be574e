import numpy as np
import pytest
from scipy.stats import norm

from rockhead.algorithms.models.distribution import Distribution
from rockhead.algorithms.models.scores import scores


def test_a_normal_distribution_has_its_moments_and_quantiles():
    predicted = Distribution.normal(np.array([20.0, 50.0]), np.array([2.0, 5.0]))
    assert predicted.mean() == pytest.approx([20, 50], abs=1e-4)
    assert predicted.sd() == pytest.approx([2, 5], rel=0.005)
    assert predicted.quantiles([0.05])[0] == pytest.approx(norm.ppf(0.05, [20, 50], [2, 5]), abs=1e-4)


def test_probability_inverts_quantiles_of_any_shape():
    predicted = Distribution(np.random.default_rng(0).random((29, 50), np.float32).cumsum(axis=0))
    for probability in (0.01, 0.3, 0.5, 0.95):
        depth = predicted.quantiles([probability])[0]
        assert predicted.probability_within(depth) == pytest.approx(probability, abs=1e-4)


def test_rock_is_never_above_ground_and_an_unknown_depth_has_no_probability():
    predicted = Distribution.normal(np.ones(4), 5.0)
    probability = predicted.probability_within(np.array([-1, 0, 1000, np.nan]))
    np.testing.assert_equal(probability, [0, 0, 1, np.nan])


def test_a_bare_estimate_scores_its_absolute_error():
    result = scores(Distribution.normal(np.array([1.0, 5.0]), 0), np.array([2.0, 8.0]))
    assert result["CRPS"] == pytest.approx(result["MAE"], rel=1e-5)
    assert result["MAE"] == pytest.approx(2, rel=1e-5)
