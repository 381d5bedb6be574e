import hillside
import numpy as np
import pytest
import shapely
from hillside import DEGREES, NORTH, UTM, WEST, write_dem
from planted import Warnings, columns, kriged_site, layer
from qgis.core import QgsProcessingException
from rasterio import Affine

import support
from rockhead.algorithms.geodata.crs import transform
from rockhead.algorithms.models.kriging import Kriging
from rockhead.algorithms.products.model_file import save_model
from rockhead.algorithms.products.site_model import SiteModel
from rockhead.algorithms.progress import SILENT
from rockhead.ui import design_styles

# The holes stop 600 m from the site's edge, so the western half of this is undrilled.
AREA = shapely.box(WEST + 50, NORTH - 2000, WEST + 1200, NORTH - 1000)
LINE = shapely.LineString([(WEST + 50, NORTH - 1500), (WEST + 2000, NORTH - 1200)])


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return kriged_site(tmp_path_factory.mktemp("site"))


@pytest.fixture
def suggest(run, site):
    def results(area=AREA, **parameters):
        found = run("suggestholes", **{**site, "AREA": layer(area.geom_type, area), "COUNT": 4, **parameters})
        return found | columns(found["OUTPUT"])

    return results


def test_holes_go_first_to_undrilled_ground_and_spread_out(suggest):
    found = suggest()
    assert found["rank"].tolist() == [1, 2, 3, 4]
    assert shapely.contains_xy(AREA, found["xy"]).all()
    assert found["xy"][0, 0] < WEST + 500
    assert np.hypot(*(found["xy"][1:] - found["xy"][0]).T).min() > 100
    assert found["cumulative"][-1] == pytest.approx(1 - (found["SD_AFTER"] / found["SD_BEFORE"]) ** 2)
    assert (found["drill_to"] > found["rock_depth"]).all()
    assert suggest(COUNT=2)["xy"] == pytest.approx(found["xy"][:2])
    design_styles.suggestions(found["OUTPUT"])
    assert found["OUTPUT"].labeling().settings().fieldName == "rank"


def test_a_corridor_with_a_no_go_area(suggest):
    no_go = shapely.Point(suggest(LINE)["xy"][0]).buffer(200)
    points = shapely.points(suggest(LINE, NO_GO=layer("Polygon", no_go))["xy"])
    assert LINE.distance(points).max() <= 5
    assert not no_go.intersects(points).any()


def test_candidates_keep_their_attributes_and_may_run_out(suggest):
    offsets = [[1100, -1500], [200, -1500], [200, -1500], [20, -100]]
    points = shapely.points(transform(np.add(offsets, [WEST, NORTH]), UTM, DEGREES))
    log, candidates = Warnings(), layer("Point", None, *points, code=4269)
    assert suggest(CANDIDATES=candidates, feedback=log)["name"].tolist() == ["C", "B"]
    assert "Only 2 of the 4" in log.text
    assert set(suggest(LINE, CANDIDATES=candidates)["name"]) == {"B", "C", "E"}


def test_the_design_level_and_depths_are_in_the_dems_unit(suggest, tmp_path):
    dem = write_dem(tmp_path / "feet.tif", unit=0.3048)
    metres, feet = suggest(DESIGN_LEVEL=195), suggest(DESIGN_LEVEL=195 / 0.3048, DEM=dem, DEM_UNITS=1)
    assert feet["xy"] == pytest.approx(metres["xy"])
    assert feet["drill_to"] * 0.3048 == pytest.approx(metres["drill_to"], abs=0.01)


def test_a_model_without_a_dem_takes_its_ground_from_the_collars_and_says_so(run, suggest, tmp_path):
    xy, path, log = hillside.scattered(40), tmp_path / "bare.rockhead", Warnings()
    holes = support.boreholes(xy, 12, hillside.depth(*xy.T))
    save_model(SiteModel(Kriging().fit(holes, 0, SILENT).model, UTM, holes, None, (), 1.0, {}), path)
    section = run("section", log, MODEL=path, ALIGNMENT=layer("LineString", LINE), OUTPUT="memory:")
    for found in (suggest(MODEL=path, DEM=None, feedback=log), columns(section["OUTPUT"])):
        assert found["ground"] == pytest.approx(12)
        assert set(found["ground_by"]) == {"collars"}
    assert log.text.count("between borehole collars") == 2


def test_an_area_far_larger_than_the_dem_is_cut_to_it(suggest):
    site, log = shapely.box(*hillside.BOUNDS), Warnings()
    assert suggest(site.buffer(3e5), feedback=log)["SD_AFTER"] == pytest.approx(suggest(site)["SD_AFTER"])
    assert "beyond the DEM" in log.text


def test_a_dem_of_the_whole_world_cuts_nothing(suggest, tmp_path):
    log, cells = Warnings(), np.full((180, 360), 215.0)
    dem = hillside.write_raster(tmp_path / "world.tif", cells, Affine(1, 0, -180, 0, -1, 90), DEGREES)
    assert suggest(DEM=dem, feedback=log)["ground"] == pytest.approx(215)
    assert "left out" not in log.text


def test_refusals(suggest):
    with pytest.raises(QgsProcessingException, match="No place is left"):
        suggest(NO_GO=layer("Polygon", AREA))
    with pytest.raises(QgsProcessingException, match="wholly off the DEM"):
        suggest(shapely.box(WEST - 900, NORTH, WEST - 100, NORTH + 500))
    with pytest.raises(QgsProcessingException, match="no polygon or line"):
        suggest(AREA=layer("Polygon"))
