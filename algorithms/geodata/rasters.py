"""DEMs and covariates: read a window at a time, and sampled anywhere by cubic convolution."""

import math
import threading
import warnings
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import rasterio
from affine import Affine
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.errors import NotGeoreferencedWarning, RasterioError

from ..errors import RockheadError
from .crs import crs_name, ground_lengths, is_geographic, mentions_feet, same_crs, transform
from .grid import SNAP, Bounds, Grid, bounds_in, overlap, widened, within
from .interpolation import by_tile, cubic, cubic_on_grid, extended

# Voids that files often fail to declare. So is anything near the limit of a 32-bit float.
UNDECLARED_NODATA = (-9999, -32767, -32768, -99999, -999999)
MARGIN = 6  # cubic convolution reaches two cells, and filling each of those rings two more
LARGEST_WINDOW = 1200**2
# GDAL keeps what it has read until a file is closed. The limit on that is QGIS's own, and not ours to set.
CELLS_BEFORE_REOPENING = 16_000_000


class Raster(ABC):
    """Values on a grid, NaN where there are none; heights are in metres. Safe to use from several threads."""

    name: str
    crs: str
    unit: float  # metres in the vertical unit of the file
    affine: Affine
    shape: tuple[int, int]
    files: list[Path]
    labelled_feet: bool  # whether the CRS or the band speaks of feet

    @abstractmethod
    def read(self, columns: range, rows: range) -> np.ndarray:
        """The cells of a window, which may reach beyond the raster."""

    @cached_property
    def bounds(self) -> Bounds:
        height, width = self.shape
        x, y = _apply(self.affine, np.array([0, width, 0, width]), np.array([0, 0, height, height]))
        return float(x.min()), float(y.min()), float(x.max()), float(y.max())

    @cached_property
    def grid(self) -> Grid:
        """Its own grid; for a rotated raster, a north-up one with cells of the same size."""
        a, b, _, d, e, _ = self.affine[:6]
        west, _, _, north = self.bounds
        return Grid(self.crs, (west, north), (math.hypot(a, d), math.hypot(b, e))).covering(self.bounds)

    def cell_metres(self) -> np.ndarray:
        """A cell's width and height on the ground, at the raster's middle."""
        middle = np.reshape(self.bounds, (2, 2)).mean(axis=0, keepdims=True)
        lengths = ground_lengths(middle, self.crs)[0] * self.grid.cell
        if not np.all(lengths > 0):
            raise RockheadError(
                f"The raster '{self.name}' is nowhere on Earth in '{crs_name(self.crs)}': set its true CRS."
            )
        return lengths

    def overlaps(self, grid: Grid) -> bool:
        """Whether their bounding boxes meet."""
        bounds = bounds_in(self.bounds, self.crs, grid.crs)
        return bool(np.isfinite(bounds).all() and grid.clipped(bounds).size)

    def sample(self, xy: np.ndarray, crs: str) -> np.ndarray:
        """The value at each point: a cell's own at its centre, smooth between, NaN outside valid cells."""
        column, row = self.position(*transform(xy, crs, self.crs).T)
        result = np.full(len(column), np.nan)
        inside = np.flatnonzero(_between(column, self.shape[1]) & _between(row, self.shape[0]))
        for _, _, group in by_tile(column[inside], row[inside], 512):
            points = inside[group]
            window, across, down = self._window_around(column[points], row[points])
            valid = ~np.isnan(window[_cell(down), _cell(across)])
            result[points[valid]] = cubic(extended(extended(window)), across[valid] - 0.5, down[valid] - 0.5)
        return result

    def on_grid(self, grid: Grid) -> np.ndarray:
        """`sample` at the centre of each cell of a grid, only faster."""
        if self.affine.b or self.affine.d or not same_crs(grid.crs, self.crs):
            return self.sample(grid.centres(self.crs), self.crs).reshape(grid.shape)
        x, y = grid.axes()
        columns, rows = self.position(x, np.zeros_like(x))[0], self.position(np.zeros_like(y), y)[1]
        return self._at_crossings(columns, rows)

    def _at_crossings(self, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
        if not (_between(columns, self.shape[1]).any() and _between(rows, self.shape[0]).any()):
            return np.full((len(rows), len(columns)), np.nan)
        if (np.ptp(columns) + 1) * (np.ptp(rows) + 1) > LARGEST_WINDOW:
            if np.ptp(rows) > np.ptp(columns):
                return np.vstack([self._at_crossings(columns, half) for half in np.array_split(rows, 2)])
            return np.hstack([self._at_crossings(half, rows) for half in np.array_split(columns, 2)])
        window, across, down = self._window_around(columns, rows)
        nearest = window.take(_cell(down), axis=0).take(_cell(across), axis=1)
        if all(np.abs(position % 1 - 0.5).max() < SNAP for position in (across, down)):
            return nearest
        smooth = cubic_on_grid(extended(extended(window)), across - 0.5, down - 0.5)
        return np.where(np.isnan(nearest), np.nan, smooth)

    def position(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Columns and rows from the raster's corner."""
        if is_geographic(self.crs) and self.bounds[2] > 180:  # longitudes that run on to 360
            x = np.where(x < self.bounds[0], x + 360, x)
        return _apply(~self.affine, x, y)

    def _window_around(self, column: np.ndarray, row: np.ndarray) -> tuple[np.ndarray, ...]:
        """The cells needed at these positions, and the positions from that window's corner."""
        columns, rows = (
            widened(range(math.floor(part.min() + SNAP), math.floor(part.max() + SNAP) + 1), MARGIN)
            for part in (column, row)
        )
        return self.read(columns, rows), column - columns.start, row - rows.start


def _apply(affine: Affine, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return affine.a * x + affine.b * y + affine.c, affine.d * x + affine.e * y + affine.f


def _cell(position: np.ndarray) -> np.ndarray:
    return (position + SNAP).astype(np.intp)


def _between(position: np.ndarray, count: int) -> np.ndarray:
    return (position >= -SNAP) & (position < count - SNAP)


@dataclass(frozen=True)
class RasterSource:
    """Where a raster is, and what its layer says of it that the file may not."""

    path: str  # anything that GDAL opens
    name: str = ""
    band: int = 1
    crs: str = ""  # WKT, in place of the file's
    nodata: tuple[tuple[float, float], ...] = ()  # further ranges of values that mean "none"
    use_file_nodata: bool = True
    unit: float = 1.0


class RasterFile(Raster):
    """One band of a file."""

    def __init__(self, source: RasterSource) -> None:
        self.source, self.unit = source, source.unit
        self.name = source.name or Path(source.path).stem
        self._lock = threading.Lock()
        self._dataset: rasterio.DatasetReader | None = None
        self._cells_read = 0
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", NotGeoreferencedWarning)  # refused below, in plainer words
            dataset = self._open()
        with dataset:
            self._check(dataset)
            self.crs = source.crs or dataset.crs.to_wkt(version="WKT2_2019")
            self.affine, self.shape = dataset.transform, dataset.shape
            self.files = [Path(file) for file in dataset.files]
            self.is_result = "ROCKHEAD_MAPPED_ON" in dataset.tags()  # a map that Rockhead made from a DEM
            band_unit = (dataset.units[source.band - 1] or "").lower()
        self.labelled_feet = mentions_feet(self.crs) or any(
            word in band_unit for word in ("ft", "foot", "feet")
        )

    def read(self, columns: range, rows: range) -> np.ndarray:
        result = np.full((len(rows), len(columns)), np.nan)
        across, down = overlap(columns, range(self.shape[1])), overlap(rows, range(self.shape[0]))
        if across and down:
            self._read_into(result[within(down, rows), within(across, columns)], across, down)
        return result

    def close(self) -> None:
        """Let go of the file until it is next read."""
        with self._lock:
            if self._dataset is not None:
                self._dataset.close()
            self._dataset, self._cells_read = None, 0

    def _read_into(self, values: np.ndarray, columns: range, rows: range) -> None:
        if self._cells_read > CELLS_BEFORE_REOPENING:
            self.close()
        band, window = self.source.band, ((rows.start, rows.stop), (columns.start, columns.stop))
        with self._lock:
            dataset = self._dataset = self._dataset or self._open()
            flags = dataset.mask_flag_enums[band - 1]
            masked = MaskFlags.all_valid not in flags and (
                self.source.use_file_nodata or MaskFlags.nodata not in flags
            )
            try:
                stored = dataset.read([band], window=window)[0]
                void = dataset.read_masks([band], window=window)[0] == 0 if masked else False
            except RasterioError as error:
                raise self._unreadable(error) from error
            scale, offset = dataset.scales[band - 1], dataset.offsets[band - 1]
            self._cells_read += stored.size
        with np.errstate(invalid="ignore", over="ignore"):
            values[:] = stored
            if not (values.min() > max(UNDECLARED_NODATA) and values.max() < 1e30):
                void = void | np.isin(values, UNDECLARED_NODATA) | (np.abs(values) >= 1e30)
            values *= scale
            values += offset
            for low, high in self.source.nodata:
                slack = 1e-7 * np.abs(values)  # a typed value, against one stored in 32 bits
                void = void | ((values + slack >= low) & (values - slack <= high))
        np.copyto(values, np.nan, where=void)
        values *= self.unit

    def _open(self) -> rasterio.DatasetReader:
        try:
            return rasterio.open(self.source.path)
        except RasterioError as error:
            raise self._unreadable(error) from error

    def _unreadable(self, error: Exception) -> RockheadError:
        return RockheadError(
            f"The raster '{self.name}' cannot be read ({error.__cause__ or error}): "
            "get a sound copy, or export the layer as a GeoTIFF and use that."
        )

    def _check(self, dataset: rasterio.DatasetReader) -> None:
        if dataset.count < self.source.band:
            problem = "holds several rasters, or none: add the one with the values as a layer, and use that"
        elif dataset.transform.is_identity or dataset.transform.is_degenerate:
            problem = "is not georeferenced on a regular grid: warp it to a GeoTIFF first"
        elif not (self.source.crs or dataset.crs):
            problem = "has no CRS: set one in the layer's properties, or with Assign Projection"
        elif dataset.dtypes[0] == "uint8" and ColorInterp.red in dataset.colorinterp:
            problem = "is a colour picture: use a raster whose cells hold the values themselves"
        elif "complex" in dataset.dtypes[self.source.band - 1]:
            problem = "holds complex numbers: use a raster of real values"
        else:
            return
        raise RockheadError(f"The raster '{self.name}' {problem}.")
