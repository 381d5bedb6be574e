"""A fit's outputs, and predictions at points."""

import json
import zipfile

import hillside
import numpy as np
import pytest
import shapely
from hole_tables import FIELDS, Log, clean_rows, column, layer_of, read_rows, write_csv
from qgis.core import QgsExpression, QgsProcessingException, QgsVectorLayer

import support
from rockhead.ui import borehole_styles


@pytest.fixture(scope="module")
def fitted(qgis_app, tmp_path_factory):
    folder = tmp_path_factory.mktemp("secret-folder")
    rows = [row | {"Status": "mine"} for row in clean_rows(60)] + [{"id": "=1+1"}]
    dem = hillside.write_dem(folder / "dem.tif", 30)
    outputs = {
        "OUTPUT_MODEL": "model.rockhead",
        "OUTPUT_BOREHOLES": "holes.gpkg",
        "OUTPUT_DEPTH": "depth.tif",
    }
    outputs = {name: folder / file for name, file in outputs.items()}
    found = support.run_algorithm("kriging", INPUT=layer_of(folder, rows), DEM=dem, **FIELDS, **outputs)
    return found | {"DEM": dem}


def test_every_row_comes_out_with_the_residuals_that_were_scored(fitted):
    rows = read_rows(fitted["OUTPUT_BOREHOLES"])
    assert [row["id"] for row in rows] == [*(row["id"] for row in clean_rows(60)), "=1+1"]
    assert (rows[0]["in_Status"], rows[-1]["status"], rows[-1]["reason"]) == (
        "mine",
        "left out",
        "no position",
    )
    residual, reached = column(rows, "residual"), column(rows, "reached") == 1
    assert (np.isfinite(residual) == reached).all()
    np.testing.assert_allclose(
        residual[reached], (column(rows, "depth") - column(rows, "held_out"))[reached], atol=1e-3
    )
    assert fitted["RMSE"] == pytest.approx(np.sqrt(np.nanmean(residual**2)), abs=1e-3)
    assert 0.05 < fitted["MAE"] < 3 and fitted["R2"] > 0.6 and 0.6 < fitted["COVERAGE_90"] <= 1


def test_every_row_is_drawn(fitted):
    layer = QgsVectorLayer(fitted["OUTPUT_BOREHOLES"])
    borehole_styles.checked(layer, fitted["MAE"], "m")
    rules = [rule.filterExpression() for rule in layer.renderer().rootRule().children()]
    assert not any(QgsExpression(rule).hasParserError() for rule in rules)
    drawn = [row.id() for rule in rules if "flagged" not in rule for row in layer.getFeatures(rule)]
    assert sorted(drawn) == list(range(1, 62))


def test_no_path_is_passed_on(fitted):
    assert b"secret-folder" not in zipfile.ZipFile(fitted["OUTPUT_MODEL"]).read("model.json")


def test_row_order_does_not_change_the_model_file(run, tmp_path):
    for name, step in (("first", 1), ("second", -1)):
        (tmp_path / name).mkdir()
        layer = layer_of(tmp_path / name, clean_rows()[::step])
        run("kriging", INPUT=layer, **FIELDS, OUTPUT_MODEL=tmp_path / f"{name}.rockhead")
    assert (tmp_path / "first.rockhead").read_bytes() == (tmp_path / "second.rockhead").read_bytes()


def test_results_are_in_the_boreholes_unit_without_a_dem(run, tmp_path):
    feet = [row | {name: row[name] / 0.3048 for name in ("depth", "collar")} for row in clean_rows()]
    layer, model = layer_of(tmp_path, feet), tmp_path / "feet.rockhead"
    in_feet = run("kriging", INPUT=layer, BOREHOLE_UNITS=1, OUTPUT_MODEL=model, **FIELDS)
    in_metres = run("kriging", INPUT=layer_of(tmp_path, clean_rows()), **FIELDS)
    assert in_feet["CRPS"] == pytest.approx(in_metres["CRPS"] / 0.3048)
    rows = read_rows(
        run("predictpoints", MODEL=model, INPUT=layer, GROUND_FIELD="collar", OUTPUT="memory:")["OUTPUT"]
    )
    assert rows[0]["rock_depth"] == pytest.approx(feet[0]["depth"], abs=0.3)


@pytest.mark.parametrize(
    "change", [{}, {"y": hillside.NORTH - 900}, {"depth": 6, "reached": 1}, {"reached": 0}]
)
def test_five_holes_are_enough(run, fitted, tmp_path, change):
    rows = [row | change for row in clean_rows(5)]
    rows[0]["reached"] = 1
    outputs = {"OUTPUT_SD": tmp_path / "sd.tif", "OUTPUT_MODEL": tmp_path / "m.rockhead"}
    run(
        "kriging",
        INPUT=layer_of(tmp_path, rows),
        DEM=fitted["DEM"],
        **FIELDS | {"GROUND_FIELD": None},
        **outputs,
    )
    assert np.median(hillside.read(tmp_path / "sd.tif")) > 0.1


def test_outputs_are_checked_before_the_fit(run, fitted, tmp_path):
    table = write_csv(tmp_path / "holes.csv", clean_rows())
    given = {
        "INPUT": table,
        "X_FIELD": "x",
        "Y_FIELD": "y",
        "CRS": "EPSG:26916",
        "DEM": fitted["DEM"],
        **FIELDS,
    }
    for message, outputs in {
        "also an input": {"OUTPUT_BOREHOLES": table},
        "Cannot write": {"OUTPUT_REPORT": table / "report.html"},
        "design level": {"OUTPUT_PROBABILITY": tmp_path / "p.tif"},
    }.items():
        log = Log()
        with pytest.raises(QgsProcessingException, match=message):
            run("kriging", log, OUTPUT_MODEL=tmp_path / "m.rockhead", **given, **outputs)
        assert "held-out" not in log.text and list(tmp_path.iterdir()) == [table]


X, Y = hillside.WEST, hillside.NORTH


@pytest.mark.parametrize(
    "outcrop",
    [
        shapely.box(X + 500, Y - 1500, X + 1500, Y - 500),
        shapely.LineString([(X + 2000, Y - 100), (X + 2900, Y - 100)]),
        shapely.MultiPoint([(X + 90, Y - 2900), (X + 1000, Y - 1000)]),
    ],
)
def test_rock_is_bare_on_outcrops_except_at_a_hole_that_says_otherwise(run, fitted, tmp_path, outcrop):
    outcrops = hillside.write_polygons(tmp_path / "rock.geojson", [("rock", outcrop), ("none", None)])
    holes, model = clean_rows(60), tmp_path / "m.rockhead"
    outputs = {"OUTPUT_MODEL": model, "OUTPUT_DEPTH": tmp_path / "depth.tif"}
    run("kriging", INPUT=layer_of(tmp_path, holes), DEM=fitted["DEM"], OUTCROPS=outcrops, **FIELDS, **outputs)
    depth, before = (hillside.read(path).ravel() for path in (tmp_path / "depth.tif", fitted["OUTPUT_DEPTH"]))
    distance = shapely.distance(outcrop, shapely.points(hillside.cell_centres(tmp_path / "depth.tif")))
    assert np.median(depth[distance < 20]) < 1
    assert np.median(np.abs(depth - before)[distance > 700]) < 1.5
    x, y = shapely.get_coordinates(outcrop)[0].tolist()
    asked = {"MODEL": model, "DEM": fitted["DEM"], "GROUND_FIELD": "collar", "OUTPUT": "memory:"}
    rows = read_rows(
        run("predictpoints", INPUT=layer_of(tmp_path, [*holes, {"x": x, "y": y}]), **asked)["OUTPUT"]
    )
    assert rows[-1]["rock_depth"] == 0
    assert max(abs(row["rock_depth"] - row["depth"]) for row in rows if row["reached"]) < 0.1


def test_points_keep_their_rows_and_agree_with_the_map(run, fitted, tmp_path):
    x, y = hillside.cell_centres(fitted["OUTPUT_DEPTH"])[4321].tolist()
    asked = {"MODEL": fitted["OUTPUT_MODEL"], "DEM": fitted["DEM"], "OUTPUT": "memory:"}
    first = read_rows(run("predictpoints", INPUT=layer_of(tmp_path, [{"x": x, "y": y}]), **asked)["OUTPUT"])[
        0
    ]
    assert first["rock_depth"] == pytest.approx(hillside.read(fitted["OUTPUT_DEPTH"]).ravel()[4321], abs=1e-3)
    ground = first["rock_level"] + first["rock_depth"]
    piles = [
        {"x": x, "y": y, "top": "", "toe": ground - first["depth_p95"]},
        {"x": hillside.WEST - 100, "y": y, "top": 200, "toe": 150},
        {"x": x, "y": y, "top": ground + 2, "toe": "n/a"},
        {"x": "", "y": "", "top": 200, "toe": 150},
    ]
    asked |= {"GROUND_FIELD": "top", "LEVEL_FIELD": "toe", "QUANTILES": "2.5,50"}
    deep, off, raised, nowhere = read_rows(
        run("predictpoints", INPUT=layer_of(tmp_path, piles), **asked)["OUTPUT"]
    )
    assert deep["probability"] == pytest.approx(0.95, abs=1e-3) and deep["depth_p02_5"] < deep["depth_p50"]
    assert (off["rock_level"], off["probability"], off["reason"]) == (None, None, "off the DEM")
    assert raised["rock_level"] + raised["rock_depth"] == pytest.approx(ground + 2)
    assert (raised["probability"], nowhere["rock_sd"], nowhere["reason"]) == (None, None, "no position")


def test_the_command_line_fits_without_a_dem_and_guesses_no_column(tmp_path):
    environment = support.plugin_environment(tmp_path / "profile")
    table = write_csv(tmp_path / "holes.csv", clean_rows())
    given = {"INPUT": table, "X_FIELD": "x", "Y_FIELD": "y", "CRS": "EPSG:26916", "GROUND_FIELD": "collar"}
    assert "exactly one" in support.qgis_process(environment, "kriging", **given).stderr
    done = support.qgis_process(environment, "kriging", DEPTH_FIELD="depth", **given)
    assert set(json.loads(done.stdout)["results"]) == {"RMSE", "MAE", "R2", "CRPS", "COVERAGE_90"}
