"""Comparing methods on the same folds."""

import sys

import hillside
import numpy as np
import pandas as pd
import pytest
import shapely
from hole_tables import FIELDS, Log, clean_rows, column, csv_layer, layer_of, read_rows
from qgis.core import QgsProcessingException
from report_text import Report
from sklearn import metrics

import support

NXGBOOST, RVM, KRIGING, PUBLISHED, IDW, LINEAR, MLP, SVM, GBRT, XGBOOST, LIGHTGBM = range(11)
TABLES = {"OUTPUT_SCORES": "TEMPORARY_OUTPUT", "OUTPUT_PREDICTIONS": "TEMPORARY_OUTPUT"}


def campaigns():
    return [row | {"campaign": ["<b>", "=1+1", ""][n % 3]} for n, row in enumerate(clean_rows(60))]


def validated(folder, rows, **parameters):
    found = support.run_algorithm("validate", INPUT=layer_of(folder, rows), **FIELDS, **TABLES, **parameters)
    scores = pd.DataFrame(read_rows(found["OUTPUT_SCORES"]))
    return found, scores, read_rows(found["OUTPUT_PREDICTIONS"])


def test_every_method_is_scored_as_its_predictions_say(qgis_app, tmp_path):
    rows, dem = [*campaigns(), {"id": "nowhere"}], hillside.write_dem(tmp_path / "dem.tif", 60)
    options = {
        "METHODS": list(range(11)),
        "FOLD_FIELD": "campaign",
        "OUTPUT_REPORT": tmp_path / "report.html",
    }
    found, scores, predicted = validated(tmp_path, rows, DEM=dem, **options)
    assert [row["id"] for row in predicted] == [row["id"] for row in rows]
    assert [row["fold"] for row in predicted] == [row.get("campaign") or None for row in rows]
    assert scores.groupby("fold").holes.agg(set).to_dict() == {"<b>": {16}, "=1+1": {16}, "all": {32}}
    held = [row for row in predicted if row["fold"] and row["reached"]]
    depth, collar = column(held, "depth"), column(held, "collar")
    together = scores[scores.fold == "all"]
    assert len(together) == 11 and together.crps.is_monotonic_increasing
    assert found["BEST_METHOD"] == together.method[0] and together.method[0] in ("nxgboost", "rvm", "kriging")
    for row in together.itertuples():
        estimate = column(held, f"{row.method}_depth")
        expected = [
            np.sqrt(metrics.mean_squared_error(depth, estimate)),
            metrics.mean_absolute_error(depth, estimate),
            metrics.r2_score(depth, estimate),
            metrics.r2_score(collar - depth, collar - estimate),
            metrics.explained_variance_score(depth, estimate),
        ]
        np.testing.assert_allclose(
            [row.rmse, row.mae, row.r2_depth, row.r2_level, row.ev_depth], expected, atol=1e-3
        )
        if row.method in ("nxgboost", "rvm", "kriging", "published"):
            low, high = (column(held, f"{row.method}_{name}") for name in ("p05", "p95"))
            assert row.cover_90 == np.mean((low <= depth) & (depth <= high)) <= row.cover_95
        else:
            assert np.isnan([row.cover_90, row.cover_95]).all() and f"{row.method}_sd" not in held[0]
            assert row.crps == pytest.approx(row.mae, abs=1e-4)
    assert together.set_index("method").train_rmse[["kriging", "idw"]].max() < 0.05
    report = Report(found["OUTPUT_REPORT"])
    assert report.is_self_contained() and report.row("Fold", 2) == ["<b>", "=1+1"]
    assert "cannot read short holes" in report.text and "level flatters every method" in report.text


def test_held_out_logs_inform_nothing(qgis_app, tmp_path):
    rows = [row | {"campaign": "new" * (row["campaign"] == "<b>")} for row in campaigns()]
    changed = [row | {"depth": row["depth"] + 30 * bool(row["campaign"])} for row in rows]
    options = {"METHODS": [KRIGING, LINEAR, SVM], "FOLD_FIELD": "campaign", "SMOGN": True, "TUNE": True}
    (_, scores, first), (_, _, second) = (
        validated(tmp_path, one, **options) for one in (rows, changed[::-1])
    )
    variants = ["kriging", "linear", "linear_smogn", "svm", "svm_smogn", "svm_tuned", "svm_smogn_tuned"]
    assert (scores.fold == "all").sum() == len(variants)
    for name in variants:
        assert np.isfinite(column(first, f"{name}_depth")).sum() == 20
        np.testing.assert_array_equal(column(first, f"{name}_depth"), column(second[::-1], f"{name}_depth"))


def test_it_agrees_with_the_scores_of_a_fit(run, tmp_path):
    noise = np.random.default_rng(0).uniform(0, 3, 150)
    rows = [
        row | {"depth": round(row["depth"] + add, 2)} for row, add in zip(clean_rows(150), noise, strict=True)
    ]
    fit = run("kriging", INPUT=layer_of(tmp_path, rows), **FIELDS)
    scores = validated(tmp_path, rows, METHODS=[KRIGING])[1].iloc[0]
    assert (scores.rmse, scores.crps) == pytest.approx((fit["RMSE"], fit["CRPS"]), rel=0.1)


@pytest.mark.parametrize(("split", "folds"), [(0, 3), (1, 3), (2, 1)])
def test_splits_leave_outcrops_unscored_and_keep_feet(qgis_app, tmp_path, split, folds):
    disc = shapely.Point(hillside.WEST + 200, hillside.NORTH - 200).buffer(60)
    outcrops = hillside.write_polygons(tmp_path / "rock.geojson", [("a", disc)])
    options = {"METHODS": [IDW], "SPLIT": split, "FOLDS": 3, "BOREHOLE_UNITS": 1, "OUTCROPS": outcrops}
    _, scores, predicted = validated(tmp_path, clean_rows(50), **options)
    residual = column(predicted, "depth") - column(predicted, "idw_depth")
    assert len(scores) == folds + 1 and scores.holes[0] == (8 if split == 2 else 40)
    assert scores.mae[0] == pytest.approx(
        np.nanmean(np.abs(residual[column(predicted, "reached") == 1])), abs=1e-3
    )


def test_five_holes_are_compared_with_a_warning(qgis_app, tmp_path):
    found, *_ = validated(
        tmp_path, clean_rows(5), METHODS=[KRIGING, IDW], OUTPUT_REPORT=tmp_path / "report.html"
    )
    assert "largely chance" in Report(found["OUTPUT_REPORT"]).text


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"SPLIT": 3}, "choose that column as FOLD_FIELD"),
        ({"SPLIT": 1, "FOLD_FIELD": "campaign"}, "Two splits"),
        ({"FOLD_FIELD": "id"}, "60 different values"),
    ],
)
def test_an_unclear_split_is_refused(qgis_app, tmp_path, options, words):
    with pytest.raises(QgsProcessingException, match=words):
        validated(tmp_path, campaigns(), **options)


def test_a_cancel_writes_nothing(run, tmp_path):
    log, folder = Log(), tmp_path / "out"
    log.progressChanged.connect(lambda percent: percent > 30 and log.cancel())
    outputs = {"OUTPUT_SCORES": folder / "scores.csv", "OUTPUT_REPORT": folder / "report.html"}
    folder.mkdir()
    run("validate", log, INPUT=layer_of(tmp_path, clean_rows()), METHODS=[IDW], **FIELDS, **outputs)
    assert log.isCanceled() and not list(folder.iterdir())


def test_inverse_distance_scores_as_it_does_elsewhere(run, shared):
    holes = csv_layer(shared / "sites/us-il-kane-600/boreholes.csv")
    fields = {"DEPTH_FIELD": "depth", "REACHED_FIELD": "reached_rock", "GROUND_FIELD": "ground_level"}
    found = run("validate", INPUT=holes, METHODS=[IDW], FOLD_FIELD="fold", **fields, **TABLES)
    peers = pd.read_csv(shared / "sites/peers.csv").set_index(["site", "split", "peer"])
    expected = peers.rmse["us-il-kane-600", "fold", "idw"]
    assert read_rows(found["OUTPUT_SCORES"])[0]["rmse"] == pytest.approx(expected, rel=0.03)


def test_lightgbm_is_left_out_where_it_is_not_installed(qgis_app, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "lightgbm", None)  # how Python marks a module that cannot be imported
    _, scores, _ = validated(tmp_path, clean_rows(), METHODS=[IDW, LIGHTGBM], feedback=(log := Log()))
    assert set(scores.method) == {"idw"} and "LightGBM is left out" in log.text
