import csv
import math

import hillside
import pytest
from ags_text import ags3, ags4, by_depth, geol, loca
from qgis.core import QgsDistanceArea, QgsPointXY, QgsProcessingException

HOLES = "hole_id,WKT\nA,POINT (0 0)\nB,POINT (9 0)\nC,POINT (0 9)\n"
INTERVALS = """hole_id,top,base,description,grade,code
A,6,9,Strong GRANITE,II,GR
A,0,2,GRAVEL of granite,,FILL
A,2,3,Strong GRANITE,III,GR
A,3,6,"Weak, highly decomposed GRANITE",III/IV,HDG
B,0,"4,5",Soft CLAY,,ALL
B,4.5 m,5,Strong GRANITE,I,GR
"""


def picks(run, **parameters):
    layer = run("pickrockhead", OUTPUT="memory:", **parameters)["OUTPUT"]
    return {pick[parameters.get("ID_FIELD", "hole_id")]: pick for pick in layer.getFeatures()}


def imported(run, path, crs="EPSG:27700"):
    results = run("importags", INPUT=path, CRS=crs, OUTPUT_BOREHOLES="memory:", OUTPUT_INTERVALS="memory:")
    return {"INPUT": results["OUTPUT_BOREHOLES"], "INTERVALS": results["OUTPUT_INTERVALS"]}


@pytest.fixture
def tables(tmp_path):
    paths = {"INPUT": tmp_path / "holes.csv", "INTERVALS": tmp_path / "intervals.csv"}
    paths["INPUT"].write_text(HOLES)
    paths["INTERVALS"].write_text(INTERVALS)
    return paths


@pytest.mark.parametrize(
    "rule",
    [
        {},
        {"PRESET": 1},
        {"PRESET": 2, "ROCK_CODES": "gr, basalt"},
        {"PRESET": 3},
        {"ROCK_FIELD": "description"},
        {"ROCK_EXPRESSION": "\"grade\" IN ('I', 'II', 'III')"},
    ],
)
def test_each_rule_skips_the_corestone(run, tables, rule):
    found = picks(run, **tables, **rule)
    assert [(found[hole]["depth"], found[hole]["reached_rock"]) for hole in "AB"] == [(6, 1), (4.5, 0)]
    assert "at 2 to 3; rows were not in order" in found["A"]["reason"]
    assert (found["C"]["reason"], found["C"].attributeMap()["depth"]) == ("No log", None)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ({"ROCK_EXPRESSION": "grade IN ("}, "Mend the expression"),
        ({"ROCK_EXPRESSION": '"grad" = 1'}, "no column 'grad'"),
        ({"ROCK_EXPRESSION": '"code"'}, "not true or false"),
        ({"ROCK_EXPRESSION": "true", "PRESET": 3}, "twice"),
        ({"ROCK_CODES": "SST"}, "choose among 'ALL', 'FILL'"),
        ({"PRESET": 1, "ROCK_FIELD": "code"}, "no weathering grades"),
        ({"TOP_FIELD": "base", "BASE_FIELD": "top"}, "swapped"),
        ({"INTERVAL_ID_FIELD": "code"}, "id columns that match"),
    ],
)
def test_mistakes_are_named(run, tables, mistake, words):
    with pytest.raises(QgsProcessingException, match=words):
        picks(run, **tables, **mistake)


STRATA = geol(("A", 0, 20, "Firm CLAY"), ("A", 20, 30, "Strong GRANITE"))
INCLINED = [
    ags3(loca(("A", 400000, 500000, 50, 30, 90), more=("HOLE_INCL", "HOLE_ORNT")), STRATA),
    ags4(
        loca(("A", 400000, 500000, 50)),
        STRATA,
        by_depth("HORN", ["HORN_INCL", "HORN_ORNT"], ("A", 0, 30, 30, 90)),
    ),
]


@pytest.mark.parametrize("text", INCLINED, ids=["AGS3", "AGS4"])
def test_an_inclined_pick_moves_by_default_and_only_once(run, tmp_path, text):
    (tmp_path / "a.ags").write_text(text)
    logs = imported(run, tmp_path / "a.ags")
    for _ in range(2):
        logs["INPUT"] = run("pickrockhead", **logs, OUTPUT="memory:")["OUTPUT"]
        pick = next(logs["INPUT"].getFeatures())
        assert (*pick.geometry().asPoint(), pick["depth"]) == pytest.approx((400017.32, 500000, 10), abs=0.01)
        assert pick["ground_level"] - pick["depth"] == pytest.approx(40)


@pytest.mark.parametrize("collars", [{}, {"GROUND_FIELD": "ground_level"}])
def test_a_moved_pick_keeps_its_level_on_a_slope(run, tmp_path, collars):
    def slope(x, _y):
        return 100 + 0.2 * (x - hillside.WEST)

    xy = hillside.scattered(12, margin=200)
    holes = [(number, x, y, slope(x, y), 90 if number else 30, 90) for number, (x, y) in enumerate(xy)]
    logs = [(number, *row[1:]) for number in range(12) for row in STRATA[3]]
    (tmp_path / "a.ags").write_text(ags3(loca(*holes, more=("HOLE_INCL", "HOLE_ORNT")), geol(*logs)))
    picked = run("pickrockhead", **imported(run, tmp_path / "a.ags", "EPSG:26916"), OUTPUT="memory:")[
        "OUTPUT"
    ]
    site = {"INPUT": picked, "DEM": hillside.write_dem(tmp_path / "dem.tif", surface=slope)}
    run("kriging", **site, DEPTH_FIELD="depth", **collars, OUTPUT_MODEL=tmp_path / "a.rockhead")
    predicted = run("predictpoints", **site, MODEL=tmp_path / "a.rockhead", OUTPUT="memory:")["OUTPUT"]
    pick = next(predicted.getFeatures())
    # It is 10 m below its collar, and 17.3 m up a slope of 1 in 5.
    assert (pick["rock_level"], pick["rock_depth"]) == pytest.approx((slope(*xy[0]) - 10, 13.46), abs=0.1)


def test_the_inclination_survives_a_shapefile(run, tmp_path):
    (tmp_path / "a.ags").write_text(INCLINED[0])
    outputs = {"OUTPUT_BOREHOLES": tmp_path / "holes.shp", "OUTPUT_INTERVALS": tmp_path / "intervals.csv"}
    run("importags", INPUT=tmp_path / "a.ags", CRS="EPSG:27700", **outputs)
    assert (
        picks(run, INPUT=outputs["OUTPUT_BOREHOLES"], INTERVALS=outputs["OUTPUT_INTERVALS"])["A"]["depth"]
        == 10
    )


def test_a_pick_follows_a_bent_hole(run, tmp_path):
    survey = by_depth("HORN", ["HORN_INCL", "HORN_ORNT"], ("A", 10, 30, 30, 0), ("A", 0, 10, 90, ""))
    (tmp_path / "a.ags").write_text(ags4(loca(("A", 400000, 500000, 50)), STRATA, survey))
    pick = picks(run, **imported(run, tmp_path / "a.ags"))["A"]
    assert (*pick.geometry().asPoint(), pick["depth"]) == pytest.approx((400000, 500008.66, 15), abs=0.01)


def test_a_move_in_feet_is_true_on_a_layer_in_degrees(run, tmp_path):
    (tmp_path / "a.ags").write_text(INCLINED[0].replace("400000", "-3").replace("500000", "56"))
    pick = picks(run, **imported(run, tmp_path / "a.ags", "EPSG:4326"), BOREHOLE_UNITS=1)["A"]
    ruler = QgsDistanceArea()
    ruler.setEllipsoid("WGS84")
    metres = ruler.measureLine(QgsPointXY(-3, 56), pick.geometry().asPoint())
    assert (metres, pick["depth"]) == pytest.approx((20 * 0.3048 * math.cos(math.radians(30)), 10), abs=0.01)


@pytest.mark.parametrize(
    ("file", "site", "rule", "agreeing"),
    [
        ("ASD012162 AGS", "hk-kaitak-sports-park", {"PRESET": 1, "MIN_THICKNESS": 5, "ROCK_PERCENT": 85}, 70),
        ("66D657CD (2)", "uk-forth-south", {"PRESET": 3, "MIN_THICKNESS": 0}, 326),
        ("1-CO102748.002_NorthKelvinsideLogs", "uk-kelvinside", {"PRESET": 3, "MIN_THICKNESS": 0.5}, 24),
    ],
)
def test_real_logs_agree_with_picks_by_other_rules(run, shared, file, site, rule, agreeing):
    found = picks(run, **imported(run, shared / "ags" / f"{file}.ags"), **rule)
    same = 0
    for other in csv.DictReader((shared / "sites" / site / "boreholes.csv").read_text().splitlines()):
        pick = found[other["hole_id"].split(":")[-1]]
        theirs = pytest.approx((float(other["depth"]), int(other["reached_rock"])), abs=0.05)
        same += (pick["depth"], pick["reached_rock"]) == theirs
    assert same >= agreeing


def test_real_spreadsheets_serve_as_holes_and_intervals(run, shared):
    found = picks(
        run,
        INPUT=shared / "tables" / "borehole_example_1_points.csv",
        INTERVALS=shared / "tables" / "borehole_example_1_stratigraphy.csv",
        ID_FIELD="ID",
        INTERVAL_ID_FIELD="ID",
        TOP_FIELD="Depth from",
        BASE_FIELD="Depth to",
        MIN_THICKNESS=1,
    )
    assert all(pick["depth"] > 0 for pick in found.values())
    assert (len(found), sum(pick["reached_rock"] for pick in found.values())) == (25, 1)
