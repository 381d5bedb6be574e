import json
from dataclasses import replace

import numpy as np
import pytest
import xgboost

from rockhead.algorithms.models import tuning
from rockhead.algorithms.models.boosting import Boosting, Examples
from rockhead.algorithms.models.calibration import error_quantiles
from rockhead.algorithms.models.correction import BoostingSettings
from rockhead.algorithms.models.distribution import SCORES
from rockhead.algorithms.models.kriging import Kriging
from rockhead.algorithms.models.nxgboost import NXGBoost
from rockhead.algorithms.models.smogn import oversample, relevance
from rockhead.algorithms.models.trees import Trees
from rockhead.algorithms.models.tuning import minimise
from rockhead.algorithms.progress import SILENT
from support import boreholes


@pytest.mark.parametrize("depth", [1, 3, 6])
def test_trees_with_no_ramp_predict_what_xgboost_does(depth):
    rows = np.random.default_rng(depth).integers(0, 40, (300, 4)).astype(np.float32) / 40
    data = xgboost.DMatrix(rows, np.sin(6 * rows[:, 0]) + (rows[:, 2] > 0.5))
    booster = xgboost.train({"max_depth": depth, "base_score": 0, "gamma": 0.1, "nthread": 1}, data, 10)
    saved = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]
    trees = Trees.summed([Trees.from_xgboost(tree, depth, rows) for tree in saved], np.ones(10))
    assert trees(rows, np.full(4, 1e-3)) == pytest.approx(booster.predict(data), abs=1e-5)


def test_boosting_learns_centre_and_scale_from_holes_that_stop_short():
    random = np.random.default_rng(0)
    side = random.integers(0, 2, 3000)
    target, stop = random.normal(2 * side, 1 + side), random.uniform(0, 6, 3000)
    examples = Examples(side[:, None].astype(float), np.minimum(target, stop), target <= stop, target)
    run = Boosting(examples, None, BoostingSettings(tails=1e3), 0, SILENT)
    assert run.correction(100)(np.array([[0.0], [1.0]])).ravel() == pytest.approx([0, 2, 1, 2], abs=0.2)


@pytest.mark.parametrize("seed", range(4))
def test_trees_leave_a_small_site_of_noise_as_kriging_maps_it(seed):
    generator = np.random.default_rng(seed)
    holes = boreholes(
        generator.random((25, 2)) * 130, generator.normal(35, 1, 25), generator.normal(7, 1.5, 25)
    )
    at = boreholes(generator.random((200, 2)) * 130, generator.normal(35, 1, 200), 0).locations
    boosted, kriged = (method.fit(holes, 0, SILENT).model.predict(at) for method in (NXGBoost(), Kriging()))
    assert boosted.mean() == pytest.approx(kriged.mean(), abs=0.1)


def test_the_published_recipe_follows_flat_rock_under_a_hill():
    random = np.random.default_rng(0)
    xy, ground = random.random((200, 2)) * 1000, random.uniform(10, 60, 200)
    holes = boreholes(xy, ground, ground - (xy[:, 0] > 500) * 5 + random.normal(0, 0.2, 200))
    fit = NXGBoost.published().fit(holes, 0, SILENT)
    assert np.abs(fit.held_out.mean() - holes.depth).mean() < 0.6
    assert max(fit.importance, key=fit.importance.get) == "x"


def test_smogn_and_tuning_each_change_the_fit_and_keep_it_sound(monkeypatch):
    monkeypatch.setattr(tuning, "RANDOM_TRIALS", 3)
    monkeypatch.setattr(tuning, "GUIDED_TRIALS", 0)
    random = np.random.default_rng(0)
    xy = random.random((60, 2)) * 1000
    holes = boreholes(xy, 50.0, 3 + 30 * (xy[:, 0] / 1000) ** 4 + random.random(60))
    plain = NXGBoost(backbone=False, trees=BoostingSettings(rounds=4, learning_rate=0.3))
    methods = (plain, replace(plain, smogn=True), replace(plain, tune=True))
    errors = [np.abs(method.fit(holes, 0, SILENT).held_out.mean() - holes.depth).mean() for method in methods]
    assert len(set(errors)) == 3
    assert max(errors) < 0.6 * holes.depth.std()


def test_smogn_adds_only_deep_rows_keeps_the_real_ones_and_is_seeded():
    random = np.random.default_rng(0)
    depth, features = random.lognormal(2, 0.6, 300), random.random((300, 3))
    level = 5 - depth
    more_features, more_level = oversample(features, level, depth, 1)
    np.testing.assert_array_equal(more_features[:300], features)
    np.testing.assert_array_equal(more_level, oversample(features, level, depth, 1)[1])
    assert len(more_level) > 400
    assert more_level[300:].max() < np.quantile(level, 0.3) < 0
    assert (relevance(depth)[depth <= np.median(depth)] == 0).all()
    assert relevance(depth)[depth.argmax()] == pytest.approx(1)


def test_tuning_nears_the_minimum():
    found = minimise(lambda trial: (trial["a"] - 0.3) ** 2, {"a": (-2, 2)}, 0, SILENT)
    assert found["a"] == pytest.approx(0.3, abs=0.1)


def test_calibration_recovers_the_errors_shape_from_censored_ones():
    random = np.random.default_rng(0)
    error, stop = random.normal(0.5, 2, 20_000), random.uniform(-2, 8, 20_000)
    found = error_quantiles(np.minimum(error, stop), error <= stop, np.zeros(20_000, bool))
    assert found[6:-6] == pytest.approx(0.5 + 2 * SCORES[6:-6], abs=0.12)
