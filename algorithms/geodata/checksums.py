"""Telling whether a raster has changed under an area.

Values are compared, not files: copying a DEM to another machine changes nothing, while an edit behind
a VRT, or a new nodata value on the layer, is seen.
"""

import zlib

import numpy as np

from ..errors import RockheadError
from ..progress import Progress
from .grid import Grid, bounds_in
from .rasters import MARGIN, Raster

CHUNK = 256  # cells a side


class Checksums:
    """Each chunk of the raster is read once, however many areas it is under."""

    def __init__(self, raster: Raster, progress: Progress) -> None:
        self._raster, self._progress = raster, progress
        self._known: dict[tuple[int, int], int | None] = {}

    def under(self, grid: Grid) -> list[object]:
        """Something that changes if any cell does that sampling within `grid` would use."""
        raster = self._raster
        west, south, east, north = bounds = bounds_in(grid.bounds, grid.crs, raster.crs)
        described: list[object] = [raster.unit, tuple(raster.affine), *np.round(bounds, 6).tolist()]
        if np.isnan(bounds).any():
            return described
        corners = raster.position(np.array([west, east, west, east]), np.array([south, south, north, north]))
        across, down = (
            range(
                int(max(part.min() - MARGIN, 0)) // CHUNK, int(min(part.max() + MARGIN, count)) // CHUNK + 1
            )
            for part, count in zip(corners, raster.shape[::-1], strict=True)
        )
        return described + [self._of_chunk(column, row) for row in down for column in across]

    def _of_chunk(self, column: int, row: int) -> int | None:
        if (column, row) not in self._known:
            self._progress.check()
            try:
                values = self._raster.read(*(range(n * CHUNK, (n + 1) * CHUNK) for n in (column, row)))
                # Not every NaN has the same bits.
                self._known[column, row] = zlib.crc32(np.fmax(values, -np.inf, dtype=np.float32).data)
            except RockheadError:  # it matters only if a map needs those very cells, and then that fails
                self._known[column, row] = None
        return self._known[column, row]
