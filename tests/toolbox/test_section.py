import hillside
import numpy as np
import pytest
import shapely
from hillside import DEGREES, FEET, NORTH, UTM, WEST, write_dem
from planted import Warnings, columns, kriged_site, layer
from qgis.core import QgsProcessingException, QgsProcessingFeedback

from rockhead.algorithms.geodata.crs import transform
from rockhead.ui import design_styles

X, Y = WEST + 800, NORTH - 1500
ENDS = np.array([[X, Y], [X + 1405, Y]])


def tunnel(ends=ENDS, level=200.0):
    return shapely.LineString(np.column_stack([ends, [level, level]]))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return kriged_site(tmp_path_factory.mktemp("site"))


@pytest.fixture
def section(run, site):
    def results(*shapes, kind="LineStringZ", code=26916, **parameters):
        found = run("section", **{**site, "ALIGNMENT": layer(kind, *shapes, code=code), **parameters})
        return found | columns(found["OUTPUT"]) if found else found

    return results


def test_a_section_recovers_the_ground_the_rock_and_the_faces(section):
    found = section(tunnel(), TUNNEL_DIAMETER=8)
    assert found["chainage"] == pytest.approx([*range(0, 1401, 10), 1405])
    ground = hillside.ground(*found["xy"].T)
    rock = ground - hillside.depth(*found["xy"].T)
    assert found["ground"] == pytest.approx(ground, abs=0.01)
    assert found["rock_level"] == pytest.approx(rock, abs=1.5)
    lengths = [found[f"{face}_LENGTH"] for face in ("ROCK", "MIXED", "SOIL")]
    assert sum(lengths) == pytest.approx(1405)
    assert lengths[0] == pytest.approx(1405 * np.mean(rock > 204), abs=40)
    assert lengths[2] == pytest.approx(1405 * np.mean(rock < 196), abs=40)
    assert section(tunnel(), TUNNEL_DIAMETER=8, STEP=900)["MIXED_LENGTH"] == lengths[1]
    design_styles.section(found["OUTPUT"])
    assert found["OUTPUT"].renderer().type() == "categorizedSymbol"


@pytest.mark.parametrize(("code", "crs"), [(4269, DEGREES), (3435, FEET)])
def test_the_lines_crs_changes_nothing(section, code, crs):
    plain = section(tunnel(), TUNNEL_DIAMETER=8)
    moved = section(tunnel(transform(ENDS, UTM, crs)), code=code, TUNNEL_DIAMETER=8)
    for name in ("chainage", "rock_level", "p_mixed"):
        assert moved[name] == pytest.approx(plain[name], abs=1e-3)


def test_z_and_the_diameter_follow_a_dem_in_feet(section, tmp_path):
    plain, foot = section(tunnel(), TUNNEL_DIAMETER=8), 0.3048
    dem = {"DEM": write_dem(tmp_path / "feet.tif", unit=foot), "DEM_UNITS": 1}
    feet = section(
        tunnel(level=200 / foot), TUNNEL_DIAMETER=8 / foot, STEP=10 / foot, CHAINAGE_UNITS=1, **dem
    )
    for name in ("chainage", "rock_level", "rock_cover", "axis_level", "ROCK_LENGTH"):
        assert feet[name] * foot == pytest.approx(plain[name], abs=0.02)
    mixed = section(tunnel(), TUNNEL_DIAMETER=8, ALIGNMENT_UNITS=0, **dem)
    assert mixed["p_rock"] == pytest.approx(plain["p_rock"], abs=1e-3)


def test_a_curve_is_followed(section):
    arc = f"CircularStringZ({X} {Y} 190, {X + 500} {Y + 500} 195, {X + 1000} {Y} 200)"
    found = section(arc, kind="CircularStringZ")
    assert found["chainage"][-1] == pytest.approx(500 * np.pi, abs=0.05)
    assert np.hypot(*(found["xy"] - [X + 500, Y]).T) == pytest.approx(500, abs=0.05)
    assert found["axis_level"] == pytest.approx(190 + found["chainage"] / (50 * np.pi), abs=0.01)


@pytest.mark.parametrize(("suffix", "mark"), [("png", b"\x89PNG"), ("SVG", b"<svg"), ("pdf", b"/Count 2")])
def test_several_lines_one_leaving_the_dem(section, tmp_path, suffix, mark):
    plot, log = tmp_path / f"plot.{suffix}", Warnings()
    lines = tunnel(), None, tunnel(ENDS + [1400, 0]), tunnel(ENDS + [9000, 0])  # noqa: RUF005
    found = section(*lines, NAME_FIELD="name", TUNNEL_DIAMETER=8, OUTPUT_PLOT=plot, feedback=log)
    assert found["line"][found["chainage"] == 0].tolist() == ["A", "C", "D"]
    off = found["reason"] == "off the DEM"
    assert off[found["xy"][:, 0] > WEST + 3000].all()
    assert not off[found["xy"][:, 0] < WEST + 3000].any()
    assert np.isnan([found[name][off] for name in ("ground", "rock_level", "p_soil")]).all()
    assert "Line D: 1,405 m is off the DEM" in log.text
    assert mark in plot.read_bytes()


def test_a_tunnel_in_the_air_is_marked(section):
    log = Warnings()
    assert set(section(tunnel(level=650), TUNNEL_DIAMETER=8, feedback=log)["reason"]) == {
        "the tunnel is above ground"
    }
    assert "unit and datum" in log.text


@pytest.mark.parametrize(
    ("shape", "parameters", "words"),
    [
        (shapely.LineString(ENDS), {"kind": "LineString", "TUNNEL_DIAMETER": 8}, "has no Z"),
        (tunnel(ENDS + 9000), {}, "wholly off the DEM"),
        (tunnel(ENDS[[0, 0]]), {}, "has no line"),
        (tunnel(), {"STEP": 0}, "more than 0"),
        (tunnel(), {"STEP": 1e-4}, "longer step"),
    ],
)
def test_refusals(section, shape, parameters, words):
    with pytest.raises(QgsProcessingException, match=words):
        section(shape, **parameters)


def test_a_cancel_keeps_the_earlier_plot(section, tmp_path):
    plot, feedback = tmp_path / "plot.png", QgsProcessingFeedback()
    plot.write_text("earlier")
    feedback.progressChanged.connect(lambda percent: percent >= 60 and feedback.cancel())
    section(tunnel(), OUTPUT_PLOT=plot, feedback=feedback)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
