import time
from dataclasses import replace

import numpy as np
import pytest

import support
from rockhead.algorithms.errors import Cancelled
from rockhead.algorithms.models.inverse_distance import MOST_NEIGHBOURS, inverse_distance
from rockhead.algorithms.models.rivals import SPACES, InverseDistance, Rival
from rockhead.algorithms.progress import SILENT, Progress


def sloping(count, seed):
    """Rock is a plane, under uneven ground."""
    random = np.random.default_rng(seed)
    xy, ground = random.uniform(0, 1000, (count, 2)), random.uniform(50, 55, count)
    return support.boreholes(xy + np.array([5e5, 7e6]), ground, ground - (45 - xy[:, 0] / 50))


def error(method, holes):
    unseen = sloping(100, 1)
    return np.abs(method.fit(holes, 0, SILENT)(unseen.locations) - unseen.depth).mean()


@pytest.mark.parametrize("learner", SPACES)
def test_each_rival_finds_a_plane(learner):
    assert error(Rival(learner), sloping(300, 0)) < 0.8  # its depths have an SD of 6 m


@pytest.mark.parametrize("method", [Rival("linear"), InverseDistance()])
def test_a_short_hole_is_never_read_as_rock(method):
    holes = sloping(60, 0)
    short = np.arange(60) % 2 == 0
    stopped = replace(holes, depth=np.where(short, 1, holes.depth), reached=~short)
    assert error(method, stopped) == error(method, holes.subset(~short))


def test_smogn_is_seeded_and_changes_the_fit():
    holes = sloping(80, 0)
    plain, first, second = (error(Rival("svm", smogn=smogn), holes) for smogn in (False, True, True))
    assert first == second != plain


def test_tuning_improves_on_the_defaults():
    holes = sloping(60, 0)
    assert error(Rival("svm", tune=True), holes) < 0.6 * error(Rival("svm"), holes)


def test_a_cancel_reaches_a_fit_that_is_under_way():
    start = time.monotonic()
    with pytest.raises(Cancelled):
        Rival("gbrt").fit(sloping(15_000, 0), 0, Progress(cancelled=lambda: time.monotonic() > start + 0.1))


def test_inverse_distance_weighs_by_the_square_and_averages_twins():
    xy, values = np.array([[0.0, 0], [0, 0], [3, 0]]), np.array([1.0, 3, 11])
    np.testing.assert_allclose(inverse_distance(xy, values, np.array([[0.0, 0], [1, 0], [3, 0]])), [2, 3, 11])


def test_inverse_distance_keeps_to_very_many_points():
    holes = sloping(MOST_NEIGHBOURS + 1, 0)
    np.testing.assert_allclose(inverse_distance(holes.xy, holes.depth, holes.xy[:50]), holes.depth[:50])
