import numpy as np
import pytest
from hillside import DEGREES, FEET, NORTH, UTM, WEST, depth, ground, opened, scattered, write_dem

from rockhead.algorithms.geodata.surroundings import open_surroundings
from rockhead.algorithms.geodata.terrain import terrain_scale


def terrain(path, scale=20, **source):
    return open_surroundings(UTM, opened(path, **source), scale)


def test_the_definitions_that_saved_models_rely_on(tmp_path):
    """Smoothing a bowl by a Gaussian lifts it by its variance times its curvature."""
    middle = np.array([WEST + 1500, NORTH - 1500])
    path = write_dem(
        tmp_path / "a.tif", surface=lambda x, y: 1e-4 * ((x - middle[0]) ** 2 + (y - middle[1]) ** 2)
    )
    surroundings = open_surroundings(
        UTM, opened(path), 20, [opened(write_dem(tmp_path / "g.tif", 35, surface=depth))]
    )
    point = middle + np.array([300, 400])
    slope, fade = np.degrees(np.arctan(0.1)), 0.1 / np.hypot(0.1, 0.02)
    assert dict(zip(surroundings.names, surroundings.sample(point[None])[0], strict=True)) == pytest.approx(
        {
            "slope": slope,
            "aspect sine": -0.6 * fade,
            "aspect cosine": -0.8 * fade,
            "curvature": -4e-4,
            "near relief": 2e-4 * (20**2 - 60**2),
            "far relief": 2e-4 * (60**2 - 200**2),
            "broad slope": slope,
            "covariate g": depth(*point),
        },
        rel=0.03,  # the Gaussians are cut off
    )


@pytest.mark.parametrize("crs, cell, unit", [(UTM, 4, 1), (DEGREES, 0.0002, 1), (FEET, (40, 70), 0.3048)])
def test_the_same_ground_gives_the_same_terrain(tmp_path, crs, cell, unit):
    xy = scattered(300, margin=700)
    expected = terrain(write_dem(tmp_path / "a.tif")).sample(xy)
    found = terrain(write_dem(tmp_path / "b.tif", cell, crs, unit=unit), unit=unit).sample(xy)
    assert np.all(np.abs(found - expected).max(axis=0) < 0.05 * expected.std(axis=0))


def test_a_point_does_not_depend_on_the_others_and_tiles_leave_no_seam(tmp_path):
    path = write_dem(tmp_path / "a.tif", 10)
    line = np.linspace([WEST + 400, NORTH - 400], [WEST + 2600, NORTH - 2500], 6000)
    together = terrain(path, 10).sample(line)
    assert np.array_equal(terrain(path, 10).sample(line[::-97]), together[::-97])
    assert np.all(np.abs(np.diff(together, 2, axis=0)).max(axis=0) < 0.002 * np.ptp(together, axis=0))


def test_lidar_noise_does_not_reach_the_models(tmp_path):
    def noisy(x, y):
        return ground(x, y) + np.random.default_rng(0).normal(0, 0.15, x.shape)

    bounds = (WEST, NORTH - 300, WEST + 300, NORTH)
    rough, clean = (
        write_dem(tmp_path / f"{f.__name__}.tif", 0.5, surface=f, bounds=bounds) for f in (noisy, ground)
    )
    xy = np.random.default_rng(1).uniform(50, 250, (200, 2)) + bounds[:2]
    assert terrain_scale(opened(rough)) == 10
    assert np.abs(terrain(rough, 10).sample(xy) - terrain(clean, 10).sample(xy))[:, 0].max() < 0.2


def test_flat_ground_is_defined_to_beyond_the_edge_and_unknown_far_away(tmp_path):
    flat = terrain(write_dem(tmp_path / "a.tif", surface=lambda x, y: np.where(x < WEST + 900, 80.0, np.nan)))
    near, far = np.array([[WEST + offset, NORTH + 60] for offset in (-100, 0, 1000)]), np.array([[WEST, 0.0]])
    assert flat.sample(near) == pytest.approx(np.zeros((3, 7)), abs=1e-6)
    assert np.isnan(flat.sample(far)).all()
