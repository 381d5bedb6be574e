import numpy as np
import pytest
import rasterio
from hillside import (
    DEGREES,
    FEET,
    NORTH,
    UTM,
    WEST,
    centres,
    ground,
    opened,
    scattered,
    write_dem,
    write_raster,
)
from rasterio import Affine

from rockhead.algorithms.errors import RockheadError
from rockhead.algorithms.geodata.grid import Grid
from rockhead.algorithms.geodata.hole_distance import HoleDistance
from rockhead.algorithms.geodata.mosaic import mosaic

CORNER = Affine(10, 0, WEST, 0, -10, NORTH)


@pytest.mark.parametrize("crs, cell, unit", [(UTM, 50, 1), (DEGREES, 0.0004, 1), (FEET, (60, 150), 0.3048)])
def test_sampling_recovers_the_ground(tmp_path, crs, cell, unit):
    dem, xy = (
        opened(write_dem(tmp_path / "a.tif", cell, crs, unit=unit), unit=unit),
        scattered(500, margin=150),
    )
    assert dem.sample(xy, UTM) == pytest.approx(ground(*xy.T), abs=0.03)


@pytest.mark.parametrize("affine", [Affine(8, 3, WEST, 3, -8, NORTH), Affine(10, 0, WEST, 0, 10, NORTH)])
def test_rotated_and_south_up_rasters(tmp_path, affine):
    values = ground(*centres(affine, (60, 60)).T).reshape(60, 60)
    dem = opened(write_raster(tmp_path / "a.tif", values, affine))
    found = dem.on_grid(dem.grid).ravel()
    assert np.isfinite(found).sum() == pytest.approx(3600, rel=0.02)
    assert np.nanmax(np.abs(found - ground(*dem.grid.centres(UTM).T))) < 0.05


@pytest.mark.parametrize("seed", range(8))
def test_any_grid_agrees_with_points_and_has_exactly_the_valid_cells(tmp_path, seed):
    random = np.random.default_rng(seed)
    values = np.where(random.random((40, 50)) < seed / 9, np.nan, random.normal(50, 5, (40, 50)))
    dem = opened(write_raster(tmp_path / "a.tif", values, CORNER))
    np.testing.assert_allclose(dem.sample(dem.grid.centres(UTM), UTM), values.ravel(), atol=1e-4)

    cell = random.uniform(2, 25)
    grid = Grid(UTM, (WEST - 31.3, NORTH + 17.7), (cell, cell)).covering(dem.bounds).padded(3)
    xy, whole = grid.centres(UTM), dem.on_grid(grid).ravel()
    column, row = np.floor(np.abs(xy - [WEST - 200, NORTH + 200]) / 10).astype(int).T
    assert np.array_equal(np.isnan(whole), np.isnan(np.pad(values, 20, constant_values=np.nan)[row, column]))
    np.testing.assert_allclose(dem.sample(xy, UTM), whole, atol=1e-9)
    for point in random.integers(len(xy), size=30):
        np.testing.assert_allclose(dem.sample(xy[[point]], UTM), whole[point], atol=1e-9)


def test_a_plane_runs_true_to_the_edge_and_round_a_void(tmp_path):
    def plane(x, y):
        return 0.1 * (x - WEST) + 0.2 * (y - NORTH)

    values = plane(*centres(CORNER, (300, 300)).T).reshape(300, 300)
    values[100:140, 50:200] = np.nan
    xy = scattered(20_000)
    assert (
        np.nanmax(
            np.abs(opened(write_raster(tmp_path / "a.tif", values, CORNER)).sample(xy, UTM) - plane(*xy.T))
        )
        < 1e-3
    )


def test_coarse_cells_on_a_large_raster_are_read_in_pieces(tmp_path):
    dem = opened(write_dem(tmp_path / "a.tif", 2))
    grid = Grid(UTM, (WEST, NORTH), (60, 60)).covering(dem.bounds)
    assert dem.on_grid(grid).ravel() == pytest.approx(ground(*grid.centres(UTM).T), abs=1e-3)


def test_voids_declared_or_not_and_scaled_values(tmp_path):
    path = write_raster(tmp_path / "a.tif", [[10, 7, -9999, -32768, -3.4e38, np.inf, 0]], CORNER, nodata=7)
    with rasterio.open(path, "r+") as file:
        file.scales, file.offsets = [0.5], [100]
    np.testing.assert_array_equal(opened(path).read(range(7), range(1))[0], [105, *[np.nan] * 5, 100])


def test_what_is_no_dem_is_refused(tmp_path):
    picture = write_raster(tmp_path / "photo.tif", np.ones((3, 4, 4)), CORNER, dtype="uint8")
    unplaced = write_raster(tmp_path / "unplaced.tif", np.ones((4, 4)), CORNER, None)
    for path, reason in [
        (picture, "colour picture"),
        (unplaced, "no CRS"),
        (tmp_path / "x", "cannot be read"),
    ]:
        with pytest.raises(RockheadError, match=reason):
            opened(path)


def test_tiles_on_other_grids_join_the_finest(tmp_path):
    west = write_dem(tmp_path / "w.tif", 10, bounds=(WEST, NORTH - 3000, WEST + 1500, NORTH))
    east = write_dem(tmp_path / "e.tif", 80, FEET, bounds=(WEST + 1400, NORTH - 3000, WEST + 3000, NORTH))
    both, xy = mosaic([opened(east), opened(west)]), scattered(2000, margin=100)
    assert both.grid.cell == (10, 10)
    assert both.sample(xy, UTM) == pytest.approx(ground(*xy.T), abs=0.01)


@pytest.mark.parametrize("shape", [(1, 1), (8, 17), (90, 64)])
def test_the_short_cut_to_the_nearest_hole_is_exact(shape):
    holes, xy = scattered(300), centres(CORNER, shape)
    expected = np.linalg.norm(xy[:, None] - holes, axis=2).min(axis=1)
    assert HoleDistance(holes).on_block(xy.reshape(*shape, 2)).ravel() == pytest.approx(expected)
