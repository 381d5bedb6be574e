import numpy as np
import pytest
from layered_site import CORNER, SIDES, STRATA, contacts, drilled, spread

import support
from rockhead.algorithms.models.kernels import KERNELS
from rockhead.algorithms.models.strata_fit import Strata
from rockhead.algorithms.models.strata_machine import Samples
from rockhead.algorithms.products.strata_trials import Score
from rockhead.algorithms.progress import SILENT


def fit(holes, columns, names=STRATA):
    return Strata(names, columns, "Gauss").fit(holes, 1, SILENT)


def tops(model, xy):
    return model.stratum_tops(support.boreholes(xy, 50.0, 0).locations)


def dipping(xy):
    east = (xy - CORNER)[:, 0]
    return np.column_stack([2 + east / 45, 8 + east / 6])


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_rvm_alone_finds_dipping_strata(kernel):
    xy = spread(15)
    _, columns = drilled(xy, dipping(xy))
    samples = Samples.of(xy[:10], columns.subset(np.arange(10)), 1)
    machine = samples.fit(kernel, samples.search(kernel, SILENT)[0], SILENT)
    score = Score.of(columns.subset(np.arange(10, 15)), machine.contacts(xy[10:], SILENT))
    assert score.omega() > 0.95
    assert score.delta().max() < 1


def test_a_stratum_pinches_out_and_one_never_logged_has_no_thickness():
    xy = spread(30)
    fill = np.maximum((xy - CORNER)[:, 0] - 45, 0) / 10
    depths = np.column_stack([fill, fill, np.full(30, 12.0)])
    model = fit(*drilled(xy, depths), ("fill", "peat", "clay", "rock")).model
    found = tops(model, CORNER + np.array([[12, 25], [80, 25]]))
    assert found[1, 0] < 0.05
    assert found[1, 1] == pytest.approx(3.5, abs=0.5)
    assert (found[1] == found[2]).all()


@pytest.mark.parametrize("seed", range(6))
def test_rough_logs_give_ordered_tops_that_keep_to_them(seed):
    generator = np.random.default_rng(seed)
    count = (4, 4, 5, 8, 12, 20)[seed]
    xy = spread(count, seed)
    xy[:, 1] = xy[0, 1] if seed % 2 else xy[:, 1]  # along one line
    depths = np.cumsum(generator.uniform(1, 9, (count, 2)) * (generator.random((count, 2)) > 0.25), axis=1)
    holes, columns = drilled(xy, depths, np.append(30, generator.uniform(1, 25, count - 1)))
    model = fit(holes, columns).model
    places = CORNER + generator.uniform(-3, 4, (500, 2)) * SIDES
    found = tops(model, places)
    assert (found[0] == 0).all()
    assert (np.diff(found, axis=0) >= 0).all()
    assert tops(model, places[:7]) == pytest.approx(found[:, :7], abs=0.01)
    error = tops(model, xy)[1:].T - columns.depth
    assert np.abs(error[columns.reached]).max() < 0.05
    assert error.min() > -0.05


def test_sites_of_bare_rock_or_one_flat_column():
    for depths in ([0, 0], [0, 5], [5, 5], [3, 8]):
        model = fit(*drilled(spread(4), np.tile(depths, (4, 1)))).model
        at = support.boreholes(CORNER[None] + 20, 50.0, 0).locations
        # Four holes leave a wide spread, which the ground cuts off, so the mean is deeper than the median.
        assert model.predict(at).quantiles([0.5]).item() == pytest.approx(depths[1], abs=0.5)
        assert model.stratum_tops(at)[1:, 0] == pytest.approx(depths, abs=1.5)


def test_held_out_contacts_are_close_but_not_the_logs():
    xy = spread(25)
    holes, columns = drilled(xy, contacts(xy))
    delta = Score.of(columns, fit(holes, columns).held_out_contacts).delta()
    assert (delta > 0.03).all()
    assert (delta < 0.6 * columns.depth.std(axis=0)).all()


def test_the_rvm_does_not_spread_a_rare_stratum_over_the_site():
    xy = spread(20)
    fill, rock = contacts(xy).T
    depths = np.column_stack([fill, fill + (np.arange(20) == 0), rock])
    machine = Samples.of(xy, drilled(xy, depths)[1], 1).fit("spline", np.array([3, 0.4]), SILENT)
    found = machine.contacts(spread(50, 1), SILENT)
    assert np.mean(found[:, 1] - found[:, 0]) < 0.5


def test_a_filled_shaft_leaves_the_ground_around_it_alone():
    xy = spread(20)
    depths = dipping(xy)
    depths[12] = 90
    around = xy[12] + np.outer([-8, -5, 5, 8], [1, 0])
    result = fit(*drilled(xy, depths, 100.0))
    assert np.flatnonzero(~result.sound).tolist() == [12]
    error = tops(result.model, around)[1:].T - dipping(around)
    assert np.abs(error).max() < 1.5
