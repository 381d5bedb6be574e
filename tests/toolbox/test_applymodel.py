import time

import hillside
import numpy as np
import pytest
import rasterio
import shapely
from hillside import DEGREES, FEET, NORTH, UTM, WEST, cell_centres, opened, read, save_kriging, write_dem
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsRasterLayer,
    QgsRasterRange,
)

from rockhead.algorithms.geodata.crs import transform

KINDS = ("LEVEL", "DEPTH", "SD", "QUANTILES", "LEVEL_QUANTILES", "DISTANCE", "PROBABILITY")


def with_a_lake(x, y):
    return np.where(np.hypot(x - WEST - 300, y - NORTH + 300) < 200, np.nan, hillside.ground(x, y))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    dem = write_dem(folder / "dem.tif", surface=with_a_lake)
    return {"DEM": dem, "MODEL": save_kriging(folder / "a.rockhead", dem)}


@pytest.fixture
def maps(run, site, tmp_path):
    def paths_of(*kinds, stem="", **parameters):
        paths = {f"OUTPUT_{kind}": tmp_path / f"{stem}{kind}.tif" for kind in kinds}
        run("applymodel", **{**site, **paths, **parameters})
        return list(paths.values())

    return paths_of


def test_the_maps_agree_with_the_dem_the_truth_and_each_other(maps, site):
    paths = maps(*KINDS, DESIGN_LEVEL=205, QUANTILES="95, 5,50,20")
    level, depth, sd, quantiles, levels, distance, chance = (read(path, None).squeeze() for path in paths)
    dem, xy = read(site["DEM"]), cell_centres(site["DEM"])
    for raster in (level, depth, sd, *quantiles, *levels, distance, chance):
        assert np.array_equal(np.isnan(raster), np.isnan(dem))
    np.testing.assert_allclose(level + depth, dem, atol=1e-4)
    np.testing.assert_allclose(levels[[0, 2, 3]], dem - quantiles[[3, 2, 0]], atol=1e-4)
    assert (
        not (level > dem).any() and np.nanmin(quantiles) >= 0 and np.nanmin(np.diff(quantiles, axis=0)) >= 0
    )
    assert np.median(np.abs(depth - hillside.depth(*xy.T).reshape(dem.shape))[distance < 100]) < 0.5
    assert sd[distance > 500].mean() > 2 * sd[distance < 50].mean()
    assert np.all(chance[levels[1] > 205.001] >= 0.8) and np.all(chance[levels[1] < 204.999] <= 0.8)
    nearest = np.linalg.norm(xy[-1] - hillside.scattered(80, 0, 600), axis=1).min()
    assert distance[-1, -1] == pytest.approx(nearest)
    with rasterio.open(paths[3]) as file, rasterio.open(site["DEM"]) as source:
        assert file.descriptions == ("depth_p05", "depth_p20", "depth_p50", "depth_p95")
        assert (file.crs, file.transform, file.units[0]) == (source.crs, source.transform, "m")
        assert file.profile["tiled"] and file.compression and file.tags()["ROCKHEAD_METHOD"] == "kriging"


def test_an_extent_snaps_and_equals_the_whole_map_on_any_number_of_threads(maps):
    one = QgsProcessingContext()
    one.setMaximumThreads(1)
    extent = f"{WEST + 703},{WEST + 2900},{NORTH - 2500},{NORTH - 143} [EPSG:26916]"
    wholes = maps("LEVEL", "SD", CELL_SIZE=7)
    parts = maps("LEVEL", "SD", stem="part", CELL_SIZE=7, EXTENT=extent, context=one)
    for whole, part in zip(wholes, parts, strict=True):
        np.testing.assert_allclose(read(part), read(whole)[20:358, 100:415], atol=1e-3)


def test_a_mask_in_another_crs_and_a_greatest_distance(maps, tmp_path):
    ring = shapely.Point(WEST + 1800, NORTH - 1700).buffer(1000) - shapely.Point(
        WEST + 1800, NORTH - 1700
    ).buffer(300)
    in_degrees = shapely.transform(ring, lambda xy: transform(xy, UTM, DEGREES))
    mask = hillside.write_polygons(tmp_path / "mask.geojson", [("ring", in_degrees), ("none", None)], 4269)
    (path,) = maps("DEPTH", MASK=mask, MAX_DISTANCE=120)
    xy = cell_centres(path)
    near = np.linalg.norm(xy[:, None] - hillside.scattered(80, 0, 600), axis=2).min(axis=1) <= 120
    assert np.array_equal(np.isfinite(read(path)).ravel(), near & shapely.contains_xy(ring, *xy.T))


@pytest.mark.parametrize("crs, cell, feet", [(UTM, 12, 0), (DEGREES, 0.0002, 0), (FEET, 50, 1)])
def test_a_dem_in_another_crs_unit_or_resolution(maps, tmp_path, crs, cell, feet):
    unit, xy = 0.3048 if feet else 1, hillside.scattered(200, margin=700)
    other = write_dem(tmp_path / "other.tif", cell, crs, unit=unit)
    (expected,), (found,) = maps("LEVEL"), maps("LEVEL", stem="other", DEM=other, DEM_UNITS=feet)
    assert opened(found, unit=unit).sample(xy, UTM) == pytest.approx(
        opened(expected).sample(xy, UTM), abs=0.3
    )


def test_a_number_that_is_none_is_refused(maps):
    with pytest.raises(QgsProcessingException, match="DESIGN_LEVEL is nan"):
        maps("PROBABILITY", DESIGN_LEVEL=float("nan"))


def test_a_design_surface_on_its_own_grid(maps, tmp_path):
    half = (WEST + 1500, NORTH - 3000, WEST + 3000, NORTH)
    surface = write_dem(tmp_path / "design.tif", 75, surface=lambda x, y: 0 * x + 210, bounds=half)
    (expected,) = maps("PROBABILITY", DESIGN_LEVEL=210)
    (found,) = maps("PROBABILITY", stem="surface", DESIGN_SURFACE=surface)
    assert np.isnan(read(found)[:, :75]).all()
    np.testing.assert_allclose(read(found)[:, 75:], read(expected)[:, 75:], atol=1e-5)


def test_covariates_are_found_by_name(maps, site, tmp_path):
    gravity = write_dem(tmp_path / "gravity.tif", 90, surface=hillside.depth)
    noise = write_dem(tmp_path / "noise.tif", 60, surface=lambda x, y: np.sin(x / 99))
    model = save_kriging(tmp_path / "b.rockhead", site["DEM"], [gravity, noise])
    renamed = QgsRasterLayer(str(write_dem(tmp_path / "g2.tif", 90, surface=hillside.depth)), "Gravity")
    (first,) = maps("DEPTH", MODEL=model, COVARIATES=[str(gravity), str(noise)])
    (second,) = maps("DEPTH", stem="swapped", MODEL=model, COVARIATES=[str(noise), renamed])
    np.testing.assert_array_equal(read(first), read(second))
    with pytest.raises(QgsProcessingException, match=r"missing \('gravity'\)"):
        maps("DEPTH", MODEL=model, COVARIATES=[str(noise)])


def test_what_is_set_on_the_layer_is_respected(maps, site, tmp_path):
    values = np.nan_to_num(read(site["DEM"]), nan=-0.1)
    path = hillside.write_raster(tmp_path / "wrong.tif", values, opened(site["DEM"]).affine, FEET)
    layer = QgsRasterLayer(str(path), "dem")
    layer.setCrs(QgsCoordinateReferenceSystem("EPSG:26916"))
    layer.dataProvider().setUserNoDataValue(1, [QgsRasterRange(-0.1, -0.1)])
    np.testing.assert_array_equal(read(*maps("LEVEL", DEM=layer)), read(*maps("LEVEL", stem="clean")))


@pytest.mark.parametrize(
    "parameters, message",
    [
        ({"CELL_SIZE": 0.001}, "3,000,000 by 3,000,000 cells"),
        ({"CELL_SIZE": -5}, "above 0"),
        ({"EXTENT": "0,10,0,10 [EPSG:26916]"}, "extent leaves none"),
        ({"EXTENT": f"{WEST + 250},{WEST + 350},{NORTH - 350},{NORTH - 250}"}, "no valid cell"),
        ({"QUANTILES": "0.05,0.95"}, "percentages"),
        ({"QUANTILES": "5,100"}, "percentages"),
        ({"OUTPUT_PROBABILITY": "TEMPORARY_OUTPUT"}, "design level"),
        ({"OUTPUT_LEVEL": None}, "No map"),
        ({"DEM_UNITS": 1}, "only if its heights are in metres"),
    ],
)
def test_refusals_write_nothing(maps, tmp_path, parameters, message):
    with pytest.raises(QgsProcessingException, match=message):
        maps("LEVEL", **parameters)
    assert not list(tmp_path.iterdir())


def test_a_dem_of_somewhere_else_is_warned_of(maps, tmp_path):
    feedback, east = QgsProcessingFeedback(), WEST + 50_000
    maps(
        "DEPTH",
        DEM=write_dem(tmp_path / "far.tif", bounds=(east, NORTH - 200, east + 200, NORTH)),
        feedback=feedback,
    )
    assert "far from all" in feedback.textLog()


def test_a_full_disk_spares_the_earlier_map(maps, tmp_path):
    resource = pytest.importorskip("resource")
    (path,) = maps("LEVEL")
    before, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(QgsProcessingException, match="disk has room"):
        try:
            resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) - 50, limits[1]))
            maps("LEVEL")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == before


def test_no_output_overwrites_an_input_or_another(maps, site, tmp_path):
    with pytest.raises(QgsProcessingException, match="also an input"):
        maps(OUTPUT_LEVEL=site["DEM"])
    with pytest.raises(QgsProcessingException, match="Two outputs"):
        maps("LEVEL", OUTPUT_SD=tmp_path / "LEVEL.tif")


def test_a_cancel_spares_the_earlier_map_and_a_rerun_clears_its_sidecars(maps, tmp_path):
    (path,) = maps("LEVEL")
    for suffix in (".aux.xml", ".ovr"):
        (tmp_path / f"LEVEL.tif{suffix}").write_text("stale")
    before, feedback, asked = (
        {file: file.read_bytes() for file in tmp_path.iterdir()},
        QgsProcessingFeedback(),
        [],
    )
    feedback.progressChanged.connect(
        lambda done: done and (asked.append(time.monotonic()), feedback.cancel())
    )
    maps("LEVEL", "SD", CELL_SIZE=1, feedback=feedback)
    assert time.monotonic() - asked[0] < 2
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
    maps("LEVEL")
    assert list(tmp_path.iterdir()) == [path]


def test_maps_load_named_and_styled(qgis_app, site, tmp_path):
    context, project = QgsProcessingContext(), QgsProject()
    context.setProject(project)
    outputs = {
        f"OUTPUT_{kind}": QgsProcessingOutputLayerDefinition(str(tmp_path / f"{kind}.tif"), project)
        for kind in KINDS
    }

    algorithm = qgis_app.processingRegistry().createAlgorithmById("rockhead:applymodel")
    assert algorithm.run(
        {**{key: str(path) for key, path in site.items()}, **outputs, "DESIGN_LEVEL": 200},
        context,
        QgsProcessingFeedback(),
    )[1]
    layers = {}
    for path, details in context.layersToLoadOnCompletion().items():
        layer = QgsRasterLayer(path)
        context.layerToLoadOnCompletionDetails(path).postProcessor().postProcessLayer(layer, context, None)
        layers[details.name] = layer
    renderers = {name: layer.renderer() for name, layer in layers.items()}
    assert {renderer.type() for renderer in renderers.values()} == {"singlebandpseudocolor"}
    assert renderers["Probability of rock above 200 m"].classificationMax() == 1
    assert renderers["Rockhead level"].classificationMin() == pytest.approx(
        np.nanmin(read(tmp_path / "LEVEL.tif"))
    )
    veil = renderers["Distance to a hole"].shader()
    assert veil.shade(50.0)[-1] == 0 and veil.shade(2000.0)[-1] > 150


@pytest.mark.parametrize("kind", ["LEVEL", "DISTANCE"])
def test_a_result_is_not_taken_for_the_dem(maps, kind):
    (result,) = maps(kind)
    with pytest.raises(QgsProcessingException, match="not ground levels"):
        maps("DEPTH", DEM=result)
