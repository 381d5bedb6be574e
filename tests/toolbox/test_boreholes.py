"""Boreholes in: what is read, what is flagged, and what stops a run."""

import shutil

import hillside
import numpy as np
import openpyxl
import processing
import pytest
import shapely
from hole_tables import FIELDS, Log, clean_rows, column, csv_layer, layer_of, read_rows, write_csv
from qgis.core import (
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis.PyQt import sip

from rockhead.algorithms.errors import RockheadError
from rockhead.algorithms.geodata.crs import transform
from rockhead.algorithms.toolbox.kriging import Algorithm
from rockhead.algorithms.toolbox.shared.borehole_inputs import read_boreholes
from rockhead.algorithms.toolbox.shared.run import Run

FOOT = 0.3048


@pytest.fixture(scope="module")
def dem(tmp_path_factory):
    return str(hillside.write_dem(tmp_path_factory.mktemp("dem") / "dem.tif"))


@pytest.fixture
def read(run, dem, tmp_path):
    """The checked site from rows or a layer, without a fit."""

    def read(rows, log=None, **parameters):
        layer = layer_of(tmp_path, rows) if isinstance(rows, list) else rows
        context = QgsProcessingContext()
        context.setProject(QgsProject.instance())
        parameters = {"INPUT": layer, "DEM": dem, **FIELDS, **parameters}
        return read_boreholes(Run(Algorithm().create(), parameters, context, log or Log())).site

    return read


def assert_clean(site, rows=None):
    rows = sorted(rows or clean_rows(), key=lambda row: row["x"])
    holes = site.holes
    found = {"x": holes.xy[:, 0], "y": holes.xy[:, 1], "collar": holes.ground, "depth": holes.depth}
    for name, values in (found | {"reached": holes.reached}).items():
        np.testing.assert_array_equal(values, column(rows, name))


def changed(rows=None, **changes):
    return [row | {name: change(row) for name, change in changes.items()} for row in rows or clean_rows()]


def level(row):
    return row["collar"] - row["depth"]


LEVELS = {"DEPTH_FIELD": None, "LEVEL_FIELD": "depth"}
SAME = {
    "reversed": (clean_rows()[::-1], {}),
    "text": (changed(depth=lambda row: f" {row['depth']} m".replace(".", ",")), {}),
    "bounds": (
        changed(depth=lambda row: f"{'' if row['reached'] else '≥ '}{row['depth']}"),
        {"REACHED_FIELD": None},
    ),
    "words": (changed(reached=lambda row: " Yes" if row["reached"] else "n "), {}),
    "only noes": (changed(reached=lambda row: "" if row["reached"] else "no"), {}),
    "only yeses": (changed(reached=lambda row: "Y" if row["reached"] else ""), {}),
    "levels": (changed(depth=level), LEVELS),
    "level bounds": (
        changed(depth=lambda row: f"{'' if row['reached'] else '<'}{level(row)}"),
        LEVELS | {"REACHED_FIELD": None},
    ),
    "feet": (
        changed(depth=lambda row: row["depth"] / FOOT, collar=lambda row: row["collar"] / FOOT),
        {"BOREHOLE_UNITS": 1},
    ),
    "datum": (
        changed(depth=lambda row: level(row) - 100, collar=lambda row: row["collar"] - 100),
        LEVELS | {"COLLAR_OFFSET": 100},
    ),
    "twice": (clean_rows() * 2, {}),
    "blanks": (
        [
            *clean_rows(),
            {},
            *({"x": 401_000, "y": 4_639_000, "depth": blank} for blank in ("", "n/a", "-", -9999)),
        ],
        {},
    ),
}


@pytest.mark.parametrize("case", SAME)
def test_a_messy_table_gives_the_clean_holes(read, case):
    rows, parameters = SAME[case]
    assert_clean(read(rows, **parameters))


def test_longitude_and_latitude(read, tmp_path):
    rows = clean_rows()
    for row in rows:
        row["x"], row["y"] = transform(np.array([[row["x"], row["y"]]]), hillside.UTM, hillside.DEGREES)[
            0
        ].tolist()
    assert_clean(read(layer_of(tmp_path, rows, crs="EPSG:4269")))
    assert_clean(read(layer_of(tmp_path, rows, crs="EPSG:4269"), DEM=None))


@pytest.mark.parametrize("name", ["スキ é.gpkg", "sondages é.shp", "memory:"])
def test_providers_multipoints_and_z(read, tmp_path, name):
    raised = {"INPUT": layer_of(tmp_path, clean_rows()), "Z_VALUE": 999, "OUTPUT": "memory:"}
    several = {"INPUT": processing.run("native:setzvalue", raised)["OUTPUT"]}
    several["OUTPUT"] = name if ":" in name else str(tmp_path / name)
    assert_clean(read(processing.run("native:promotetomulti", several)["OUTPUT"]))


def test_spreadsheets_without_geometry(read, tmp_path):
    placed = {"X_FIELD": "x", "Y_FIELD": "y", "CRS": "EPSG:26916"}
    rows = changed(
        x=lambda row: f"{row['x']:,.2f}",
        depth=lambda row: row["depth"] if row["reached"] else f">{row['depth']}",
    )
    book = openpyxl.Workbook()
    for line in [rows[0].keys(), *(row.values() for row in rows)]:
        book.active.append(list(line))
    book.save(tmp_path / "Bohrlöcher.xlsx")
    assert_clean(read(str(tmp_path / "Bohrlöcher.xlsx"), **placed))
    commas = [{name: str(value).replace(".", ",") for name, value in row.items()} for row in clean_rows()]
    path = str(write_csv(tmp_path / "скважины 1.csv", commas, ";", "utf-8-sig"))
    assert_clean(read(path, **placed))
    with pytest.raises(RockheadError, match="X_FIELD, Y_FIELD and CRS"):
        read(path)


def test_selected_features_only(read, tmp_path):
    layer = QgsProject.instance().addMapLayer(layer_of(tmp_path, clean_rows()))
    layer.selectByExpression("reached = 1")
    site = read(QgsProcessingFeatureSourceDefinition(layer.id(), True))
    QgsProject.instance().removeMapLayer(layer)
    assert_clean(site, [row for row in clean_rows() if row["reached"]])


def test_without_a_collar_the_dem_gives_it(read):
    for site in (read(clean_rows(), GROUND_FIELD=None), read(changed(collar=lambda _: 0))):
        np.testing.assert_allclose(site.holes.ground, hillside.ground(*site.holes.xy.T), atol=0.01)


def test_every_row_is_accounted_for(read):
    rows, log = clean_rows(), Log()
    cases = [
        ({"depth": ""}, "left out", "no depth"),
        ({"depth": -2}, "left out", "negative depth"),
        ({"depth": 9999}, "left out", "impossible depth"),
        ({"x": "", "y": ""}, "left out", "no position"),
        ({"x": 0, "y": 0}, "left out", "no position"),
        ({"x": rows[5]["y"], "y": rows[5]["x"]}, "left out", "swapped"),
        ({"x": hillside.WEST - 50, "collar": ""}, "left out", "off the DEM"),
        ({"x": hillside.WEST - 50}, "flagged", "off the DEM"),
        ({"collar": rows[8]["collar"] - 20}, "flagged", "collar far from the DEM (20.0 m below"),
        ({"collar": 2000}, "flagged", "taken from the DEM"),
        ({"collar": rows[10]["collar"] + 3, "depth": 1}, "flagged", "rock is above the DEM (by 2.0 m"),
        ({"depth": ">5"}, "flagged", "is a bound"),
        (rows[39], "flagged", "duplicate position"),
        (rows[38] | {"id": "again"}, "left out", "duplicate (counted once, as row 39 (BH38))"),
        ({}, "lower bound", "stopped short"),
        ({"id": "BH37"}, "flagged", "duplicate id"),
        ({}, "used", ""),
    ]
    for row, (change, _, _) in zip(rows, cases, strict=False):
        row.update(change)
    rows[12].update(id="beside", depth=30)
    site = read(rows, log)
    for status, reason, case in zip(site.outcomes.status, site.outcomes.reasons, cases, strict=False):
        assert status == case[1] and case[2] in reason, (case, reason)
    assert len(site.outcomes) == 40 and len(site.holes) == 32
    assert site.holes.ground.max() < 300 and not site.holes.reached[site.outcomes.hole[11]]
    assert "8 are left out" in log.text and "median of collar minus DEM is" in log.text


def test_lines_that_qgis_drops_are_used(read):
    rows = clean_rows()
    rows[3]["x"] = f"{rows[3]['x']:,}"
    assert len(read(rows).holes) == 40


def test_the_dialog_preselects_for_each_layer(run, dem, tmp_path):
    project = QgsProject.instance()
    typed = QgsVectorLayer("Point?field=Rockhead level (mOD):string&field=GL:double", "typed", "memory")
    tidy, ground = layer_of(tmp_path, clean_rows()), QgsRasterLayer(dem, "site_dtm")
    project.addMapLayers([typed, tidy, ground])
    algorithm, context = Algorithm().create(), QgsProcessingContext()
    context.setProject(project)
    dialog = algorithm.createCustomParametersWidget(None)
    wrappers = dialog.mainWidget().wrappers
    for layer, expected in (
        (typed, {"LEVEL_FIELD": "Rockhead level (mOD)", "GROUND_FIELD": "GL"}),
        (tidy, FIELDS),
    ):
        wrappers["INPUT"].setParameterValue(layer.id(), context)
        chosen = {name: wrapper.parameterValue() for name, wrapper in wrappers.items() if "FIELD" in name}
        assert {name: heading for name, heading in chosen.items() if heading} == expected
    assert wrappers["DEM"].parameterValue() == ground.id()
    sip.delete(dialog)
    project.removeMapLayers([typed, tidy, ground])


STOPS = {
    "Too few holes: 4 of": (clean_rows(4), {}),
    "No hole in .* reached rock": (changed(reached=lambda _: 0), {}),
    "no hole lies on the DEM": (changed(x=lambda row: row["x"] + 9000), {}),
    "row 1 .* x and y are swapped": (changed(x=lambda row: row["y"], y=lambda row: row["x"]), {}),
    "area of that CRS.* swapped": (changed(x=lambda row: row["y"], y=lambda row: row["x"]), {"DEM": None}),
    "feet against metres": (changed(collar=lambda row: row["collar"] / FOOT), {}),
    "metres against feet": (clean_rows(), {"BOREHOLE_UNITS": 1}),
    r"site datum .* \(about 100.0\)": (changed(collar=lambda row: row["collar"] - 100), {}),
    "'depth', row 1 .* is negative": (changed(depth=lambda row: -row["depth"]), {}),
    "well above the DEM": (changed(depth=lambda row: level(row) / FOOT), LEVELS | {"GROUND_FIELD": None}),
    "exactly one": (clean_rows(), {"LEVEL_FIELD": "collar"}),
    "Nothing gives the ground": (clean_rows(), {"DEM": None, "GROUND_FIELD": None}),
    "has no column 'Tiefe'": (clean_rows(), {"DEPTH_FIELD": "Tiefe"}),
}


@pytest.mark.parametrize("message", STOPS)
def test_what_stops_a_run_writes_nothing(run, dem, tmp_path, message):
    rows, parameters = STOPS[message]
    outputs = {
        "OUTPUT_BOREHOLES": tmp_path / "out" / "holes.gpkg",
        "OUTPUT_MODEL": tmp_path / "out" / "m.rockhead",
    }
    with pytest.raises(QgsProcessingException, match=message):
        run("kriging", INPUT=layer_of(tmp_path, rows), **{"DEM": dem, **FIELDS, **outputs, **parameters})
    assert not (tmp_path / "out").exists()


def test_no_crs(run, dem, tmp_path):
    layer = layer_of(tmp_path, clean_rows())
    layer.setCrs(type(layer.crs())())
    with pytest.raises(QgsProcessingException, match="has no CRS"):
        run("kriging", INPUT=layer, DEM=dem, **FIELDS)


def test_a_site_that_was_really_dug_can_be_accepted(read):
    site = read(changed(collar=lambda row: row["collar"] + 9), COLLAR_TOLERANCE=10)
    assert np.median(site.collar_minus_dem) == pytest.approx(9, abs=0.01)


def test_a_dem_in_a_crs_of_feet_needs_both_units(read, tmp_path):
    dem = str(hillside.write_dem(tmp_path / "feet.tif", 60, hillside.FEET, unit=FOOT))
    with pytest.raises(RockheadError, match="BOREHOLE_UNITS"):
        read(clean_rows(), DEM=dem, DEM_UNITS=1)
    site = read(clean_rows(), DEM=dem, DEM_UNITS=1, BOREHOLE_UNITS=0)
    assert_clean(site)
    assert site.vertical_unit == FOOT


def test_dense_outcrops_are_thinned_and_keep_clear_of_holes(read, tmp_path):
    disc = shapely.Point(hillside.WEST + 1500, hillside.NORTH - 1500).buffer(700, 5000)
    site = read(clean_rows(), OUTCROPS=str(hillside.write_polygons(tmp_path / "rock.geojson", [("a", disc)])))
    points, drilled = site.holes.subset(site.holes.outcrop), site.holes.subset(~site.holes.outcrop)
    assert 4 <= len(points) <= 10 and shapely.dwithin(disc, shapely.points(points.xy), 3).all()
    assert np.hypot(*(points.xy[:, None] - drilled.xy).T).min() > 10
    inside = shapely.contains_xy(disc, *drilled.xy.T).sum()
    assert site.outcomes.causes("flagged")["soil logged on an outcrop"] == inside > 0


@pytest.mark.parametrize(
    ("name", "crs"),
    [
        ("uk-forth-north", 27700),
        ("uk-forth-south", 27700),
        ("uk-kelvinside", 27700),
        ("us-il-kane-600", 26916),
    ],
)
def test_real_collars_pass_unless_in_feet_or_on_another_datum(read, shared, tmp_path, name, crs):
    folder = shutil.copytree(shared / "sites" / name, tmp_path / name)  # QGIS writes beside a raster
    layer = csv_layer(folder / "boreholes.csv", f"EPSG:{crs}")
    given = {
        "DEM": str(folder / "dem.tif"),
        "REACHED_FIELD": "reached_rock",
        "GROUND_FIELD": "ground_level",
        "ID_FIELD": "hole_id",
    }
    assert len(read(layer, **given).holes) > 0.98 * layer.featureCount()
    for mistake in ({"BOREHOLE_UNITS": 1}, {"DEM_UNITS": 1}, {"COLLAR_OFFSET": 20}, {"COLLAR_OFFSET": -100}):
        with pytest.raises(RockheadError, match="The collars in 'ground_level' are a median of"):
            read(layer, **given, **mistake)


def test_real_tables(run, shared):
    piles = {
        "X_FIELD": "easting_coord_x",
        "Y_FIELD": "northing_coord_y",
        "CRS": "EPSG:32651",
        "GROUND_FIELD": "ph_elev",
    }
    path = shared / "tables" / "limestone_layers_phase_all.csv"
    found = run(
        "kriging", INPUT=path, DEPTH_FIELD="sounding_beg_limestone", OUTPUT_BOREHOLES="memory:", **piles
    )
    rows = read_rows(found["OUTPUT_BOREHOLES"])
    assert len(rows) == QgsVectorLayer(str(path)).featureCount()
    assert all((row["status"] == "left out") == (not row["sounding_beg_limestone"]) for row in rows)
    collars = csv_layer(shared / "tables" / "borehole_example_1_points.csv", "EPSG:27700", "X", "Y", ";")
    with pytest.raises(QgsProcessingException, match="depth to rock"):
        run("kriging", INPUT=collars, GROUND_FIELD="Z")
