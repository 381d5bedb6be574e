"""Which cells a map has."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from ..errors import RockheadError
from .crs import crs_unit, is_geographic, same_crs, transform
from .grid import Bounds, Grid, bounds_in
from .rasters import Raster

MOST_CELLS = 2_000_000_000  # a 45 km square at 1 m, or a province at 25 m


class OffTheDem(RockheadError):
    """The area and the DEM have nothing in common."""


@dataclass(frozen=True)
class MapArea:
    """A grid, less the cells whose centres are outside `mask` or too far from every hole."""

    grid: Grid
    mask: shapely.Geometry | None = None  # in the grid's CRS
    max_distance: float | None = None  # metres

    def inside_mask(self, block: Grid) -> np.ndarray:
        if self.mask is None:
            return np.ones(block.shape, bool)
        # A piece for this thread alone, since a prepared geometry cannot be shared.
        frame = block.padded(1).bounds
        piece = shapely.clip_by_rect(self.mask, *frame)
        if piece.is_empty or piece.area >= shapely.box(*frame).area * (1 - 1e-12):
            return np.full(block.shape, not piece.is_empty)
        shapely.prepare(piece)
        x, y = block.axes()
        return shapely.intersects_xy(piece, x, y[:, None])


def dem_grid(dem: Raster, model_crs: str, cell_size: float | None = None) -> Grid:
    """The grid of a map of the whole DEM. `cell_size` is in the units of that grid's CRS.

    It is a projected DEM's own grid, or starts at its corner. A DEM in degrees is mapped in the model's CRS.
    """
    if cell_size is not None and not 1e-12 < cell_size < math.inf:
        raise RockheadError(f"A cell size of {cell_size:g} is impossible: give one above 0, or none.")
    if not is_geographic(dem.crs):
        cell = (cell_size, cell_size) if cell_size else dem.grid.cell
        return Grid(dem.crs, dem.grid.origin, cell).covering(dem.bounds)
    side = cell_size or float(f"{dem.cell_metres().min():.2g}")
    bounds = bounds_in(dem.bounds, dem.crs, model_crs)
    if not np.isfinite(bounds).all():
        raise OffTheDem(f"The DEM '{dem.name}' is far from the boreholes: check its CRS, or choose another.")
    return Grid(model_crs, (0, 0), (side, side)).covering(bounds)


def map_area(
    grid: Grid,
    extent: Bounds | None = None,
    mask: shapely.Geometry | None = None,
    max_distance: float | None = None,
) -> MapArea:
    """The part of `grid` within an extent and a mask. They and `max_distance` are in the grid's CRS."""
    for name, bounds in (("extent", extent), ("mask", None if mask is None else mask.bounds)):
        if bounds is not None and not (np.isfinite(bounds).all() and (grid := grid.clipped(bounds)).size):
            raise OffTheDem(f"The {name} leaves none of the DEM to map: check where it is, and its CRS.")
    check_size(grid)
    if max_distance is not None and not max_distance > 0:
        raise RockheadError("The greatest distance from a hole must be above 0: give one that is, or none.")
    return MapArea(grid, mask, max_distance and max_distance * crs_unit(grid.crs))


def outlines_in(shapes: np.ndarray, source: str, target: str) -> np.ndarray:
    """Polygons in another CRS. Edges bend with it, or neighbours without shared corners would part."""
    if same_crs(source, target):
        return shapes
    steps = np.fmax(shapely.length(shapes) / 256, 1e-9)
    dense = shapely.segmentize(shapely.force_2d(shapes), steps)
    xy, owner = shapely.get_coordinates(dense, return_index=True)
    xy = transform(xy, source, target)
    moved = shapely.set_coordinates(dense, np.nan_to_num(xy))
    moved[owner[np.isnan(xy).any(axis=1)]] = None  # they have no place in the other CRS
    return moved


def merged_polygons(shapes: Sequence[shapely.Geometry | None] | np.ndarray) -> shapely.Geometry:
    """One valid area from polygons as they were drawn. Anything else among them is dropped."""
    parts = shapely.get_parts(shapely.get_parts(shapely.make_valid(shapely.force_2d(shapes))))
    return shapely.union_all(parts[shapely.area(parts) > 0])


def check_size(grid: Grid) -> None:
    if grid.size > MOST_CELLS:
        width, height = (part.stop - part.start for part in (grid.columns, grid.rows))
        raise RockheadError(
            f"Cells of {grid.cell[0]:g} would make a map of {width:,} by {height:,} cells "
            f"({grid.size:,} in all, {grid.size * 4 // 10**9:,} GB a band), and the limit is {MOST_CELLS:,}: "
            "choose a larger cell size or a smaller extent."
        )
