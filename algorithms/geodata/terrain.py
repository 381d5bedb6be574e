"""The shape of the ground. Saved models depend on these definitions: see docs/maps.md before changing one."""

from functools import lru_cache, partial

import numpy as np

from ..progress import SILENT, Progress
from .grid import Grid
from .interpolation import CHUNK, by_tile, spline
from .rasters import Raster

NAMES = ("slope", "aspect sine", "aspect cosine", "curvature", "near relief", "far relief", "broad slope")
FINEST_SCALE = 10.0  # metres; below it a DEM shows kerbs, hedges and noise
FLAT = 0.02  # below about this gradient, aspect fades away
WIDTHS = (1, 3, 10)  # the standard deviations of the three smoothings, in scales
REACH = 3 * WIDTHS[-1]
TILE = 128  # nodes a side
CACHED_TILES = 256  # about 120 MB


def terrain_scale(dem: Raster) -> float:
    """The finest scale, in metres, at which a model fitted on this DEM sees terrain."""
    return max(FINEST_SCALE, float(f"{dem.cell_metres().max():.3g}"))


def derivatives(
    ground: np.ndarray, width: np.ndarray | float, height: np.ndarray | float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rise to the east and to the north (Horn 1981), and curvature, inside a border of one cell.

    Curvature is minus the Laplacian: positive on a ridge, negative in a hollow. Rows run southwards.
    """
    across, up = ground[:, 2:] - ground[:, :-2], ground[:-2] - ground[2:]
    east = (across[:-2] + 2 * across[1:-1] + across[2:]) / (8 * width)
    north = (up[:, :-2] + 2 * up[:, 1:-1] + up[:, 2:]) / (8 * height)
    twice = 2 * ground[1:-1, 1:-1]
    curvature = (twice - ground[1:-1, 2:] - ground[1:-1, :-2]) / width**2
    curvature += (twice - ground[2:, 1:-1] - ground[:-2, 1:-1]) / height**2
    return east, north, curvature


def slope_degrees(east: np.ndarray, north: np.ndarray) -> np.ndarray:
    return np.arctan(np.sqrt(east * east + north * north, dtype=np.float32)) * (180 / np.pi)


class Terrain:
    """The columns `NAMES` at any point of a CRS in metres.

    They are worked out at the centres of the squares of side `scale` that start from the CRS's origin,
    a tile at a time, and blended between them. So a value depends on its point alone.
    """

    def __init__(self, dem: Raster, crs: str, scale: float, progress: Progress = SILENT) -> None:
        self._scale, self._progress = scale, progress
        count = int(np.clip(scale / dem.cell_metres().min() + 0.5, 1, 4))  # samples along a square's side
        # Not a method: the cache would tie a knot that keeps the DEM's file open.
        self._tile = lru_cache(CACHED_TILES)(partial(_tile, dem, crs, scale, count))

    def sample(self, xy: np.ndarray) -> np.ndarray:
        """A row per point. NaN far beyond the DEM's valid cells."""
        column, row = xy[:, 0] / self._scale, xy[:, 1] / -self._scale
        result = np.empty((len(xy), len(NAMES)), np.float32)
        for across, down, points in by_tile(column, row, TILE):
            self._progress.check()
            nodes = self._tile(across, down)
            for start in range(0, len(points), CHUNK):
                part = points[start : start + CHUNK]
                result[part] = spline(
                    nodes, column[part] - across * TILE + 1.5, row[part] - down * TILE + 1.5
                )
        return result


def _tile(dem: Raster, crs: str, scale: float, count: int, across: int, down: int) -> np.ndarray:
    """(rows, columns, names) at a tile's nodes, with a border of two."""
    columns, rows = (range(start * TILE, (start + 1) * TILE) for start in (across, down))
    squares = Grid(crs, (0, 0), (scale, scale), columns, rows).padded(REACH + 3)
    fine, middle, broad = _smoothed(*_square_means(dem, squares, count))
    east, north, curvature = derivatives(fine, scale, scale)
    steepness = np.sqrt(east * east + north * north + FLAT**2)
    layers = [
        slope_degrees(east, north),
        -east / steepness,
        -north / steepness,
        curvature,
        (fine - middle)[1:-1, 1:-1],
        (middle - broad)[1:-1, 1:-1],
        slope_degrees(*derivatives(middle, scale, scale)[:2]),
    ]
    return np.stack(layers, axis=-1, dtype=np.float32)


def _square_means(dem: Raster, squares: Grid, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The ground's mean over each square, counting voids as 0, and the share of the square that is known."""
    scale = squares.cell[0]
    ground = dem.on_grid(Grid(squares.crs, (0, 0), (scale / count, scale / count)).covering(squares.bounds))
    known = ~np.isnan(ground)
    total, share = np.zeros((2, *squares.shape))
    for i, j in np.ndindex(count, count):
        np.add(total, ground[i::count, j::count], out=total, where=known[i::count, j::count])
        share += known[i::count, j::count]
    return total / count**2, share / count**2


def _smoothed(total: np.ndarray, share: np.ndarray) -> list[np.ndarray]:
    """Gaussian means of the known ground at each of `WIDTHS`, inside a border of `REACH`."""
    means: list[np.ndarray] = []
    for width in reversed(WIDTHS):
        ground = _blurred(total, width)
        if share.min() < 1:
            weight = _blurred(share, width)
            if means:  # out of reach of known ground, the next broader mean takes over
                lacking = np.maximum(1e-3 - weight, 0)
                ground, weight = ground + lacking * means[0], weight + lacking
            ground /= np.where(weight > 0, weight, np.nan)
        means.insert(0, np.ascontiguousarray(ground))
    return means


def _blurred(values: np.ndarray, width: int) -> np.ndarray:
    """A Gaussian filter, as products of narrow matrices: several times faster than scipy's."""
    kernel, trim = _gaussian(width), REACH - 3 * width
    values = values[trim : len(values) - trim, trim : len(values) - trim]
    for _axis in range(2):
        result = np.empty((len(values) - 6 * width, values.shape[1]))
        for start in range(0, len(result), len(kernel)):
            strip = result[start : start + len(kernel)]
            needed = len(strip) + 6 * width
            np.matmul(kernel[: len(strip), :needed], values[start : start + needed], out=strip)
        values = result.T
    return values


@lru_cache
def _gaussian(width: int, rows: int = 24) -> np.ndarray:
    """Each row is the kernel, cut off at three widths, one step further on."""
    distance = np.abs(np.arange(rows)[:, None] + 3 * width - np.arange(rows + 6 * width))
    kernel = np.exp(-0.5 * (distance / width) ** 2) * (distance <= 3 * width)
    return kernel / kernel.sum(axis=1, keepdims=True)
