import numpy as np
import pytest
from hillside import DEGREES, FEET, MERCATOR, NORTH, UTM, WEST, scattered
from pyproj import CRS

from rockhead.algorithms.errors import RockheadError
from rockhead.algorithms.geodata.crs import crs_name, ground_lengths, same_crs, transform, working_crs
from rockhead.algorithms.geodata.grid import Grid


@pytest.mark.parametrize("crs", [UTM, DEGREES, MERCATOR, FEET])
def test_the_working_crs_keeps_distances_in_metres(crs):
    xy = scattered(20)
    working = working_crs(transform(xy, UTM, crs), crs)
    moved = transform(xy, UTM, working)
    assert np.hypot(*(moved - moved[0]).T) == pytest.approx(np.hypot(*(xy - xy[0]).T), rel=1e-3)


def test_a_preferred_crs_is_taken_only_if_it_will_do():
    xy = transform(scattered(5), UTM, DEGREES)
    assert same_crs(working_crs(xy, DEGREES, [MERCATOR, FEET, UTM]), UTM)
    assert crs_name(working_crs(xy, DEGREES, [MERCATOR])) == "NAD83 / UTM zone 16N"


def test_eastings_labelled_as_degrees_are_refused():
    with pytest.raises(RockheadError, match="nowhere on Earth"):
        working_crs(scattered(5), DEGREES)


def test_a_local_grid_in_metres_serves_but_cannot_be_converted():
    local = CRS('LOCAL_CS["Site grid",UNIT["metre",1]]').to_wkt()
    assert same_crs(working_crs(np.array([[10.0, 20.0]]), local), local)
    with pytest.raises(RockheadError, match="Site grid"):
        transform(scattered(2), local, UTM)


def test_a_degree_of_longitude_is_half_as_long_at_sixty_degrees():
    assert ground_lengths(np.array([[0.0, 60.0]]), DEGREES)[0] == pytest.approx([55_800, 111_412], rel=1e-4)


@pytest.mark.parametrize("cell", [0.5, 7, 45, 300])
def test_projected_cell_centres_are_within_a_millimetre(cell):
    grid = Grid(UTM, (WEST, NORTH), (cell, cell), range(-37, 70), range(5, 81))
    assert np.abs(grid.centres(FEET) - transform(grid.centres(UTM), UTM, FEET)).max() < 0.003
