import shutil
import subprocess

import hillside
import numpy as np
import pytest
from hillside import DEGREES, FEET, MERCATOR, NORTH, UTM, WEST, cell_centres, opened, read, write_dem
from qgis.core import QgsProcessingException

from rockhead.algorithms.geodata.surroundings import open_surroundings


@pytest.fixture
def terrain(run, tmp_path):
    def rasters(dem, **parameters):
        paths = {f"OUTPUT_{kind}": tmp_path / f"{kind}.tif" for kind in ("SLOPE", "ASPECT", "CURVATURE")}
        run("terrain", DEM=dem, **paths, **parameters)
        return [read(path) for path in paths.values()]

    return rasters


def test_slope_and_aspect_agree_with_gdaldem(terrain, tmp_path):
    dem = write_dem(tmp_path / "dem.tif", 10)
    slope, aspect, _ = terrain(dem)
    for kind in ("slope", "aspect"):
        subprocess.run(["gdaldem", kind, "-q", dem, tmp_path / f"gdal_{kind}.tif"], check=True)
    assert np.nanmax(np.abs(slope - read(tmp_path / "gdal_slope.tif"))) < 0.001
    turn = (aspect - read(tmp_path / "gdal_aspect.tif") + 180) % 360 - 180
    assert np.nanmax(np.abs(turn[slope > 0.2])) < 0.1


@pytest.mark.parametrize(
    "crs, cell, feet", [(UTM, (10, 35), 0), (DEGREES, 0.0003, 0), (FEET, 100, 1), (MERCATOR, 40, 0)]
)
def test_a_dome_on_any_grid(terrain, tmp_path, crs, cell, feet):
    top = np.array([WEST + 1500, NORTH - 1500])

    def dome(x, y):
        return 500 - 1e-4 * ((x - top[0]) ** 2 + (y - top[1]) ** 2)

    dem = write_dem(tmp_path / "dem.tif", cell, crs, dome, unit=0.3048 if feet else 1)
    slope, aspect, curvature = terrain(dem, DEM_UNITS=feet)
    east, north = (cell_centres(dem) - top).T.reshape(2, *slope.shape)
    assert slope == pytest.approx(np.degrees(np.arctan(2e-4 * np.hypot(east, north))), abs=0.3)
    turn = (aspect - np.degrees(np.arctan2(east, north)) + 180) % 360 - 180
    assert np.abs(turn[slope > 2]).max() < 2  # grid north differs by about a degree
    assert curvature[1:-1, 1:-1] == pytest.approx(4e-4, rel=0.02)


def test_edges_voids_and_level_ground_have_values(terrain, tmp_path):
    values = np.tile(np.maximum(np.arange(30.0), 10), (20, 1))
    values[8:12, 18:22] = np.nan
    dem = hillside.write_raster(tmp_path / "dem.tif", values, hillside.Affine(1, 0, WEST, 0, -1, NORTH))
    slope, aspect, curvature = terrain(dem)
    for raster in (slope, aspect, curvature):
        assert np.array_equal(np.isnan(raster), np.isnan(values))
    assert np.nanmax(np.abs(slope[:, 13:] - 45)) < 1e-4
    assert np.nanmax(np.abs(aspect[:, 13:] - 270)) < 1e-4
    assert not slope[:, :8].any() and not aspect[:, :8].any()


def test_smoothed_is_what_the_models_see(terrain, tmp_path):
    dem = write_dem(tmp_path / "dem.tif")
    slope, _, curvature = terrain(dem, SMOOTH=True)
    seen = open_surroundings(UTM, opened(dem), 20).sample(cell_centres(dem))
    assert np.array_equal(slope.ravel(), seen[:, 0]) and np.array_equal(curvature.ravel(), seen[:, 3])


def test_a_crs_in_feet_needs_the_unit_stated(terrain, tmp_path):
    with pytest.raises(QgsProcessingException, match="DEM_UNITS"):
        terrain(write_dem(tmp_path / "dem.tif", 100, FEET))


@pytest.mark.parametrize(
    "name, feet",
    [
        ("NT18.asc", 0),
        ("hef_srtm.tif", 0),
        ("st_ct_Nf_dem.tif", 0),
        ("sample_surface_bedrock_lidarresampled100ft.tif", 1),
    ],
)
def test_real_dems(terrain, shared, tmp_path, name, feet):
    dem = shutil.copytree(shared / "dems", tmp_path / "dems") / name  # QGIS writes statistics beside it
    slope, _, _ = terrain(dem, DEM_UNITS=feet)
    assert np.array_equal(np.isnan(slope), np.isnan(read(dem)))
    assert 0.5 < np.nanmedian(slope) < 35
