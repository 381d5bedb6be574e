"""Many tiles as one raster, so that interpolation and terrain run on across their edges."""

import threading
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..errors import RockheadError
from .crs import same_crs
from .grid import bounds_in, within
from .rasters import CELLS_BEFORE_REOPENING, Raster, RasterFile

MOST_OPEN_TILES = 64


class Mosaic(Raster):
    """It has the grid of its finest tile; tiles on other grids are resampled. Of two, the finer wins."""

    def __init__(self, tiles: Sequence[RasterFile]) -> None:
        sizes = {
            kind: tile.cell_metres().max() for kind, tile in {_kind(tile): tile for tile in tiles}.items()
        }
        self._tiles = sorted(tiles, key=lambda tile: (sizes[_kind(tile)], tile.name, tile.source.path))
        first = self._tiles[0]
        self.name, self.crs, self.unit = f"{first.name} and {len(tiles) - 1} more", first.crs, first.unit
        self.files = [file for tile in tiles for file in tile.files]
        self.labelled_feet = any(tile.labelled_feet for tile in tiles)
        self._boxes = np.array([self._box(tile) for tile in self._tiles])
        whole = first.grid.covering((*self._boxes.min(axis=0)[:2], *self._boxes.max(axis=0)[2:]))
        self.affine, self.shape = whole.affine, whole.shape
        self._lock = threading.Lock()
        self._open: set[RasterFile] = set()
        self._cells_read = 0

    def read(self, columns: range, rows: range) -> np.ndarray:
        window = replace(self.grid, columns=columns, rows=rows)
        result, bounds = np.full(window.shape, np.nan), window.bounds
        meets = np.all((self._boxes[:, :2] < bounds[2:]) & (self._boxes[:, 2:] > bounds[:2]), axis=1)
        for number in np.flatnonzero(meets):
            part = window.clipped(tuple(self._boxes[number]))
            values = result[within(part.rows, rows), within(part.columns, columns)]
            if part.size and (gaps := np.isnan(values)).any():
                self._note_reading(self._tiles[number], part.size)
                np.copyto(values, self._tiles[number].on_grid(part), where=gaps)
        return result

    def _box(self, tile: RasterFile) -> tuple[float, ...]:
        box = tile.bounds if same_crs(tile.crs, self.crs) else bounds_in(tile.bounds, tile.crs, self.crs)
        if not np.isfinite(box).all():
            raise RockheadError(f"The tile '{tile.name}' is far from the others: check its CRS.")
        return box

    def _note_reading(self, tile: RasterFile, cells: int) -> None:
        """Keep the open files, and what GDAL remembers of them, within bounds."""
        with self._lock:
            if len(self._open) >= MOST_OPEN_TILES or self._cells_read > CELLS_BEFORE_REOPENING:
                while self._open:
                    self._open.pop().close()
                self._cells_read = 0
            self._open.add(tile)
            self._cells_read += cells


def _kind(tile: Raster) -> tuple[str, tuple[float, float]]:
    return tile.crs, tile.grid.cell


def mosaic(tiles: Sequence[RasterFile]) -> Raster:
    return tiles[0] if len(tiles) == 1 else Mosaic(tiles)
