"""What every method promises, on planted surfaces."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from rockhead.algorithms.errors import Cancelled
from rockhead.algorithms.geodata.boreholes import COVARIATE_PREFIX, Locations, NoSurroundings
from rockhead.algorithms.models.kriging import Kriging
from rockhead.algorithms.models.nxgboost import NXGBoost
from rockhead.algorithms.models.rvm import RVM
from rockhead.algorithms.models.scores import covered
from rockhead.algorithms.progress import SILENT, Progress
from support import boreholes

ORIGIN = np.array([500_000.0, 7_000_000.0])  # where float32 steps by half a metre
METHODS = [Kriging(), NXGBoost(), RVM()]
every_method = pytest.mark.parametrize("method", METHODS, ids=lambda method: type(method).__name__)


def ground(xy):
    return 50 + 4 * np.sin((xy[:, 1] - ORIGIN[1]) / 200)


def true_depth(xy):
    x, y = (xy - ORIGIN).T
    return 8 + 20 * np.exp(-(((x - 400 - 0.2 * y) / 150) ** 2))


def scattered(count, seed):
    return ORIGIN + np.random.default_rng(seed).random((count, 2)) * 1000


def places(xy):
    return Locations(xy, ground(xy), NoSurroundings())


def valley(count=150, noise=0.7, seed=1):
    xy = scattered(count, seed)
    return boreholes(xy, ground(xy), true_depth(xy) + np.random.default_rng(seed).normal(0, noise, count))


@pytest.fixture(scope="module", params=METHODS, ids=lambda method: type(method).__name__)
def site(request):
    """A buried valley whose every fifth hole stops short, and whose last is in a shaft."""
    holes = valley()
    holes.reached[::5] = False
    holes.depth[::5] *= np.linspace(0.2, 1.15, 30)
    holes.depth[-1] += 45
    return holes, request.param.fit(holes, 0, SILENT)


def test_it_recovers_the_valley_with_intervals_that_hold(site):
    fresh = valley(600, seed=2)
    predicted = site[1].model.predict(fresh.locations)
    assert np.abs(predicted.mean() - true_depth(fresh.xy)).mean() < 0.9
    assert 0.83 < covered(predicted, fresh.depth, 0.9).mean() < 0.97
    assert (predicted.table >= 0).all()
    assert (np.diff(predicted.table, axis=0) >= 0).all()


def test_it_keeps_to_the_logs(site):
    holes, fit = site
    predicted = fit.model.predict(holes.locations)
    assert predicted.mean()[holes.reached] == pytest.approx(holes.depth[holes.reached], abs=0.01)
    assert (predicted.quantiles([0.05])[0] >= holes.depth - 0.1)[~holes.reached].all()


def test_rock_stays_at_its_level_under_new_fill(site):
    holes, fit = site
    filled = replace(holes.locations, ground=holes.ground + 3)
    assert fit.model.predict(filled).mean()[holes.reached] == pytest.approx(
        holes.depth[holes.reached] + 3, abs=0.01
    )


def test_an_outlier_is_flagged_and_leaves_its_surroundings_alone(site):
    holes, fit = site
    assert fit.outliers[-1]
    assert fit.outliers.sum() <= 3
    around = holes.xy[-1] + [[5, 0], [0, -5], [-20, 0], [0, 20]]
    assert fit.model.predict(places(around)).mean() == pytest.approx(true_depth(around), abs=2)


def test_uncertainty_grows_away_from_the_holes(site):
    holes, fit = site
    sd = [
        fit.model.predict(places(xy)).sd().mean()
        for xy in (holes.xy, scattered(300, 3), scattered(300, 3) + 1500)
    ]
    assert sd[0] < sd[1] < sd[2] / 1.5


def test_an_answer_does_not_depend_on_what_else_is_asked(site):
    model, xy = site[1].model, np.vstack([scattered(5000, 4), scattered(50, 5) * 1.01])
    rows = np.random.default_rng(0).permutation(len(xy))[:97]
    together, apart = model.predict(places(xy)).subset(rows), model.predict(places(xy[rows]))
    assert apart.mean() == pytest.approx(together.mean(), abs=5e-4)
    assert apart.sd() == pytest.approx(together.sd(), abs=5e-4)
    assert len(model.predict(places(xy[:0]))) == 0


def test_the_surface_has_no_steps(site):
    holes, fit = site
    line = ORIGIN + np.linspace([-300, 100], [1300, 900], 40_000)
    clear = np.linalg.norm(line[:, None] - holes.xy, axis=2).min(axis=1) > 10
    assert np.abs(np.diff(fit.model.predict(places(line)).mean()))[clear[1:]].max() < 0.015


def test_held_out_errors_are_those_of_new_holes(site):
    holes, fit = site
    usual = holes.reached & ~fit.outliers
    assert 0.6 < np.abs(fit.held_out.mean() - holes.depth)[usual].mean() < 1.6


@every_method
def test_short_holes_take_away_the_shallow_bias(method):
    holes = valley()
    stop = np.random.default_rng(7).uniform(10, 30, len(holes))
    stopped = replace(holes, depth=np.minimum(holes.depth, stop), reached=holes.depth <= stop)
    deep = places((xy := scattered(500, 8))[true_depth(xy) > 22])

    def shortfall(training):
        return np.mean(true_depth(deep.xy) - method.fit(training, 0, SILENT).model.predict(deep).mean())

    assert abs(shortfall(stopped)) < 0.8 * shortfall(stopped.subset(stopped.reached))


@dataclass(frozen=True)
class Stripes:
    """A covariate that changes far faster than the holes can follow."""

    names = (COVARIATE_PREFIX + "stripes",)

    def sample(self, xy):
        return np.sin(xy[:, :1] / 7).astype(np.float32)


@pytest.mark.parametrize(
    ("method", "effect"),
    [(Kriging(), lambda v: 5 * v), (NXGBoost(), lambda v: 9 * v**2), (RVM(), lambda v: 9 * v**2)],
)
def test_it_learns_from_a_covariate(method, effect):
    def planted(xy):
        return boreholes(xy, 50.0, 10 + effect(Stripes().sample(xy)[:, 0]), surroundings=Stripes())

    fresh = planted(scattered(300, 2))
    predicted = method.fit(planted(scattered(200, 1)), 0, SILENT).model.predict(fresh.locations)
    assert np.abs(predicted.mean() - fresh.depth).mean() < 0.35 * fresh.depth.std()


FIVE = scattered(5, 9)
AWKWARD = {
    "five holes": boreholes(FIVE, 50.0, [4, 9, 6, 12, 7]),
    "one reached rock": boreholes(FIVE, 50.0, [4, 3, 6, 2, 7], [0, 0, 0, 0, 1]),
    "on a line": boreholes(ORIGIN + np.outer(np.arange(12), [30, 0]), 50.0, np.linspace(4, 10, 12)),
    "at one depth": boreholes(scattered(20, 9), 50.0, 7.0),
    "at the surface": boreholes(scattered(8, 9), 50.0, 0.0),
    "at one spot": boreholes(np.tile(ORIGIN, (6, 1)), 50.0, [4, 9, 6, 12, 7, 7]),
    "a metre apart": boreholes(ORIGIN + np.outer(np.arange(8), [1, 0.2]), 50.0, [4, 9, 6, 12, 7, 7, 5, 6]),
}


@every_method
@pytest.mark.parametrize("layout", AWKWARD)
def test_an_awkward_site_gives_a_cautious_map(method, layout):
    holes = AWKWARD[layout]
    fit = method.fit(holes, 0, SILENT)
    predicted = fit.model.predict(Locations(scattered(50, 10), np.full(50, 50.0), NoSurroundings()))
    assert np.isfinite(fit.held_out.table).all()
    assert (holes.depth.min() - 1 < predicted.mean()).all()
    assert (predicted.mean() < holes.depth.max() + 6).all()
    assert np.median(predicted.sd()) > 0.05 + holes.depth.std() / 2
    assert (predicted.sd() < 15).all()


@every_method
def test_a_seed_gives_one_result_and_a_fit_can_be_cancelled(method):
    first, second = (
        method.fit(valley(30), 5, SILENT).model.predict(places(scattered(20, 3))) for _ in range(2)
    )
    np.testing.assert_array_equal(first.table, second.table)
    with pytest.raises(Cancelled):
        method.fit(valley(30), 5, Progress(cancelled=lambda: True))
