"""North-up grids of cells, and windows on them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from affine import Affine

from .crs import crs_unit, is_geographic, same_crs, transform

Bounds = tuple[float, float, float, float]  # west, south, east, north

SNAP = 1e-6  # of a cell: closer than this to a cell's edge or centre is on it
# Between points this many metres apart, a change of projection is linear to a fraction of a millimetre.
LINEAR_REACH = 100.0


@dataclass(frozen=True)
class Grid:
    """A window on the endless grid that has a corner at `origin`. Rows run southwards.

    Windows keep the origin, so a cell has the very same coordinates in each window that holds it.
    """

    crs: str
    origin: tuple[float, float]
    cell: tuple[float, float]
    columns: range = range(0)
    rows: range = range(0)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    @property
    def size(self) -> int:
        # `len` overflows on the grid that a mistyped cell size asks for.
        return max(self.rows.stop - self.rows.start, 0) * max(self.columns.stop - self.columns.start, 0)

    @property
    def bounds(self) -> Bounds:
        (x, y), (width, height) = self.origin, self.cell
        west, east = x + self.columns.start * width, x + self.columns.stop * width
        return west, y - self.rows.stop * height, east, y - self.rows.start * height

    @property
    def affine(self) -> Affine:
        west, _, _, north = self.bounds
        return Affine(self.cell[0], 0, west, 0, -self.cell[1], north)

    def covering(self, bounds: Bounds) -> "Grid":
        """The smallest window that covers `bounds`."""
        (x, y), (width, height), (west, south, east, north) = self.origin, self.cell, bounds
        columns = range(math.floor((west - x) / width + SNAP), math.ceil((east - x) / width - SNAP))
        rows = range(math.floor((y - north) / height + SNAP), math.ceil((y - south) / height - SNAP))
        return replace(self, columns=columns, rows=rows)

    def clipped(self, bounds: Bounds) -> "Grid":
        """The part of this window that covers `bounds`. It may be empty."""
        other = self.covering(bounds)
        return replace(
            self, columns=overlap(self.columns, other.columns), rows=overlap(self.rows, other.rows)
        )

    def padded(self, cells: int) -> "Grid":
        return replace(self, columns=widened(self.columns, cells), rows=widened(self.rows, cells))

    def blocks(self, side: int) -> Iterator["Grid"]:
        for row in range(0, len(self.rows), side):
            for column in range(0, len(self.columns), side):
                yield replace(self, columns=self.columns[column:][:side], rows=self.rows[row:][:side])

    def axes(self) -> tuple[np.ndarray, np.ndarray]:
        """The x of each column's centre and the y of each row's."""
        columns, rows = (np.arange(part.start, part.stop, part.step) for part in (self.columns, self.rows))
        return self.origin[0] + (columns + 0.5) * self.cell[0], self.origin[1] - (rows + 0.5) * self.cell[1]

    def centres(self, crs: str) -> np.ndarray:
        """The cells' centres in `crs`, row by row, as (n, 2)."""
        if same_crs(self.crs, crs) or is_geographic(self.crs):
            return self._exact_centres(crs)
        step = min(int(LINEAR_REACH / (max(self.cell) * crs_unit(self.crs))), 32)
        if step < 2:
            return self._exact_centres(crs)
        # Project every step-th cell of the endless grid, and interpolate between them.
        columns, rows = (
            range(part.start // step * step, part.stop + step, step) for part in (self.columns, self.rows)
        )
        sparse = replace(self, columns=columns, rows=rows)
        values = sparse._exact_centres(crs).T.reshape(2, *sparse.shape)
        for axis, wanted, known in ((2, self.columns, columns), (1, self.rows, rows)):
            node, rest = np.divmod(np.arange(wanted.start, wanted.stop) - known.start, step)
            share = rest / step if axis == 2 else rest[:, None] / step
            values = values.take(node, axis) + share * np.diff(values, axis=axis).take(node, axis)
        return np.column_stack([values[0].ravel(), values[1].ravel()])

    def _exact_centres(self, crs: str) -> np.ndarray:
        x, y = self.axes()
        xy = np.empty((*self.shape, 2))
        xy[..., 0], xy[..., 1] = x, y[:, None]
        return transform(xy.reshape(-1, 2), self.crs, crs)


def overlap(first: range, second: range) -> range:
    return range(max(first.start, second.start), min(first.stop, second.stop))


def widened(cells: range, margin: int) -> range:
    return range(cells.start - margin, cells.stop + margin)


def within(part: range, whole: range) -> slice:
    """Where `part` lies in an array that holds `whole`."""
    return slice(part.start - whole.start, part.stop - whole.start)


def bounds_in(bounds: Bounds, source: str, target: str) -> Bounds:
    """The box in another CRS that holds this one. NaN if it has no place there."""
    x, y = np.meshgrid(np.linspace(bounds[0], bounds[2], 33), np.linspace(bounds[1], bounds[3], 33))
    xy = transform(np.column_stack([x.ravel(), y.ravel()]), source, target)
    (west, south), (east, north) = np.fmin.reduce(xy).tolist(), np.fmax.reduce(xy).tolist()
    return west, south, east, north
