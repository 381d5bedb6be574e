"""What held-out predictions say about a model, on holes whose truth is known."""

import numpy as np
import pytest
from scipy.stats import binomtest

import support
from rockhead.algorithms.models.distribution import Distribution
from rockhead.algorithms.products.held_out import held_out_at, plausible_shares
from rockhead.algorithms.products.report.trust import too_shallow


def drilled(bias, seed, count=4000):
    """Holes are planned deeper where rock is deeper. The model puts rock `bias` too shallow, with SD 3."""
    random = np.random.default_rng(seed)
    mean = random.uniform(20, 60, count)
    rock, planned = random.normal(mean, 3), random.normal(mean, 5)
    holes = support.boreholes(
        random.uniform(0, 1000, (count, 2)), 0, np.minimum(rock, planned), rock <= planned
    )
    return held_out_at(holes, Distribution.normal(mean - bias, 3), np.arange(count) % 5)


@pytest.mark.parametrize("seed", range(5))
def test_short_holes_pass_a_right_model_as_often_as_they_should(seed):
    held = drilled(0, seed)
    passed, expected = held.short_holes_passing(0.5)
    assert passed > 200 and passed == pytest.approx(expected, rel=0.1)
    assert not too_shallow(held)
    # The holes that reached rock are the shallow ones, until the short holes are counted too.
    assert held.at_rock.share_deeper(np.array([0.5])) < 0.4
    np.testing.assert_allclose(held.share_deeper(np.array([0.1, 0.5, 0.9])), [0.9, 0.5, 0.1], atol=0.035)


def test_short_holes_expose_a_shallow_model_whose_errors_look_unbiased():
    held = drilled(1.3, 0)
    assert abs(held.at_rock.residual.mean()) < 0.2
    assert too_shallow(held)


def test_distance_is_to_the_nearest_hole_outside_the_fold():
    holes = support.boreholes([[0, 0], [3, 0], [50, 0], [60, 0]], 0, 5)
    held = held_out_at(holes, Distribution.normal(holes.depth, 1), np.array([0, 0, 1, -1]))
    assert held.distance.tolist() == [50, 47, 10]


@pytest.mark.parametrize(("hits", "count"), [(0, 5), (5, 5), (4, 5), (172, 194)])
def test_plausible_shares_are_exact(hits, count):
    assert plausible_shares(hits / count, count) == pytest.approx(binomtest(hits, count).proportion_ci())
