import csv

import hillside
import numpy as np
import pytest
import rasterio
import shapely
from layered_site import CORNER, SIDES, STRATA, contacts, logs, spread, write_tables
from qgis.core import QgsProcessingException, QgsProcessingFeedback, QgsRasterLayer

import support
from rockhead.algorithms.products.model_file import load_model

XY = spread(10)
DEPTHS = contacts(XY)


def write_dem(folder, **settings):
    return hillside.write_dem(
        folder / "dem.tif", 2, bounds=(*(CORNER - 20), *(CORNER + SIDES + 20)), **settings
    )


def tops_at(model, xy):
    return load_model(model).model.stratum_tops(support.boreholes(xy, hillside.ground(*xy.T), 0).locations)


def rows_of(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def fitted(qgis_app, tmp_path_factory):
    folder = tmp_path_factory.mktemp("strata")
    outputs = {f"OUTPUT_{name.upper()}": folder / f"{name}.tif" for name in ("tops", "volume", "level", "sd")}
    outputs |= {"OUTPUT_MODEL": folder / "site.rockhead", "OUTPUT_REPORT": folder / "report.html"}
    names = ("fill", "<b>$clay, soft$", "limestone")
    tables = write_tables(folder, XY, logs(DEPTHS), names) | {"STRATA": 'fill, "<b>$clay, soft$", limestone'}
    support.run_algorithm("strata", **tables, **outputs, DEM=write_dem(folder))
    return folder


def test_tops_run_from_the_ground_to_the_rockhead_map(fitted):
    tops, ground = hillside.read(fitted / "tops.tif", None), hillside.read(fitted / "dem.tif")
    assert tops[0] == pytest.approx(ground, abs=1e-3)
    assert (np.diff(tops, axis=0) <= 0).all()
    assert tops[-1] == pytest.approx(hillside.read(fitted / "level.tif"), abs=1e-3)
    truth = contacts(hillside.cell_centres(fitted / "tops.tif")).T.reshape(tops[1:].shape)
    assert np.abs(ground - tops[1:] - truth)[:, 10:-10, 10:-10].mean() < 1
    assert (hillside.read(fitted / "sd.tif") > 0).all()


def test_the_volume_agrees_with_the_tops_and_opens_with_its_palette(fitted):
    with rasterio.open(fitted / "volume.tif") as file:
        volume, levels = file.read(), np.array([float(name.split()[1]) for name in file.descriptions])
    tops = hillside.read(fitted / "tops.tif", None)
    assert np.mean(volume == (levels[:, None, None, None] <= tops).sum(axis=1)) > 0.9999
    assert set(np.unique(volume)) == {0, 1, 2, 3}
    layer = QgsRasterLayer(str(fitted / "volume.tif"))
    assert [each.label for each in layer.renderer().classes()] == ["fill", "<b>$clay, soft$", "limestone"]


def test_the_report_has_every_kernel_and_hole_and_names_stay_text(fitted):
    html = (fitted / "report.html").read_text(encoding="utf-8")
    for words in ("RVM alone, Gauss", "RVM alone, Cauchy", "RVM alone, spline", "Inverse distance", "BH9"):
        assert words in html
    assert html.count("<img") == 3
    assert "<b>$clay" not in html


def test_the_saved_model_gives_the_same_tops(run, fitted, tmp_path):
    model = {"MODEL": fitted / "site.rockhead", "DEM": fitted / "dem.tif"}
    run("applymodel", **model, OUTPUT_TOPS=tmp_path / "tops.tif")
    assert (hillside.read(tmp_path / "tops.tif", None) == hillside.read(fitted / "tops.tif", None)).all()
    holes = f"delimitedtext://{(fitted / 'holes.csv').as_uri()}?xField=x&yField=y&crs=EPSG:26916"
    run("predictpoints", **model, INPUT=holes, GROUND_FIELD="collar", OUTPUT=tmp_path / "points.csv")
    rows = rows_of(tmp_path / "points.csv")
    for field, depth in zip(("top_b_clay_soft", "top_limestone"), DEPTHS.T, strict=True):
        assert [float(row["collar"]) - float(row[field]) for row in rows] == pytest.approx(depth, abs=0.05)


def test_feet_case_and_row_order_change_nothing(run, tmp_path):
    models = [tmp_path / "metres.rockhead", tmp_path / "feet.rockhead"]
    run("strata", **write_tables(tmp_path, XY[:4], logs(DEPTHS[:4])), OUTPUT_MODEL=models[0])
    backwards = [log[::-1] for log in logs(DEPTHS[3::-1])]
    tables = write_tables(tmp_path, XY[3::-1], backwards, ("FILL", " Clay ", "limestone"), 0.3048)
    run("strata", **tables, BOREHOLE_UNITS=1, OUTPUT_MODEL=models[1])
    assert tops_at(models[1], XY) == pytest.approx(tops_at(models[0], XY), abs=0.01)


def test_an_inclined_hole_puts_each_contact_where_it_met_it(run, tmp_path):
    hole_logs = [*logs([[6, 24]]), *logs(DEPTHS[1:5])]
    tables = write_tables(tmp_path, XY[:5], hole_logs, inclination=[30, 90, 90, 90, 90], bearing=[90] * 5)
    run("strata", **tables, DEM=write_dem(tmp_path), OUTPUT_MODEL=tmp_path / "site.rockhead")
    xy = XY[0] + np.outer([6, 24], [0.75**0.5, 0])
    site = load_model(tmp_path / "site.rockhead")
    at = support.boreholes(xy, hillside.ground(*xy.T), 0, surroundings=site.holes.surroundings).locations
    levels = at.ground - site.model.stratum_tops(at)[1:].diagonal()
    assert levels == pytest.approx(hillside.ground(*XY[0]) - np.array([3, 12]), abs=0.05)


def test_odd_logs_are_reported(run, tmp_path):
    hole_logs = logs(DEPTHS[:8])
    hole_logs[:4] = [[], [(0, 3, 3)], [(0, 3, 0)], [(0, 3, 1), (3, 4, 2), (4, 15, 1), (15, 30, 2)]]
    feedback, tables = QgsProcessingFeedback(), write_tables(tmp_path, XY[:8], hole_logs, (*STRATA, "peat"))
    run("strata", feedback, **tables, OUTPUT_BOREHOLES=tmp_path / "checked.csv")
    rows = rows_of(tmp_path / "checked.csv")
    assert [row["status"] for row in rows[:5]] == ["left out", "left out", "lower bound", "flagged", "used"]
    assert [row["reason"] for row in rows[:2]] == ["no log", "no listed stratum"]
    assert float(rows[3]["used_depth"]) == 15
    assert "'peat' (3.0 m)" in feedback.textLog()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"STRATA": "fill"}, "2 to 30 names"),
        ({"STRATA": "fill,Fill,limestone"}, "twice"),
        ({"STRATA": "fill,clay,granite"}, "'granite', is not in column"),
        ({"STRATA": "limestone,clay,fill"}, "from the top down"),
        ({"STRATA": "clay,fill,limestone"}, "other way up"),
        ({"STRATUM_FIELD": "code"}, "no column 'code'"),
        ({"DEM": None}, "need a DEM"),
        ({"VOLUME_STEP": 0.001}, "limit is 500"),
        ({"VOLUME_TOP": 0, "VOLUME_BASE": 10}, "must run down"),
    ],
)
def test_refusals(run, tmp_path, change, message):
    parameters = write_tables(tmp_path, XY, logs(DEPTHS)) | {"DEM": write_dem(tmp_path)} | change
    with pytest.raises(QgsProcessingException, match=message):
        run("strata", **parameters, OUTPUT_VOLUME=tmp_path / "volume.tif")
    assert not (tmp_path / "volume.tif").exists()


def test_the_saved_model_draws_a_section_and_suggests_holes(run, fitted, tmp_path):
    model = {"MODEL": fitted / "site.rockhead", "DEM": fitted / "dem.tif"}
    line = hillside.write_polygons(tmp_path / "line.geojson", [("A", shapely.LineString(XY[:2]))])
    run("section", **model, ALIGNMENT=line, OUTPUT=tmp_path / "section.csv")
    start = rows_of(tmp_path / "section.csv")[0]
    assert float(start["top_b_clay_soft"]) == pytest.approx(hillside.ground(*XY[0]) - DEPTHS[0, 0], abs=0.05)
    area = hillside.write_polygons(
        tmp_path / "area.geojson", [("A", shapely.box(*CORNER, *(CORNER + SIDES)))]
    )
    run("suggestholes", **model, AREA=area, COUNT=3, OUTPUT=tmp_path / "next.csv")
    assert len(rows_of(tmp_path / "next.csv")) == 3


def test_four_holes_on_a_line_with_one_in_rock_have_a_report(run, tmp_path):
    xy = CORNER + np.outer([0, 20, 50, 70], [1, 0.5])
    tables = write_tables(tmp_path, xy, logs(contacts(xy), [30, 1, 6, 7]))
    results = run("strata", **tables, OUTPUT_REPORT=tmp_path / "report.html")
    assert results["MAE"] > 0
    assert "Only one hole reached rock" in (tmp_path / "report.html").read_text(encoding="utf-8")
