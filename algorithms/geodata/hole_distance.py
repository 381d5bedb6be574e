"""Distance to the nearest hole."""

import numpy as np
import shapely
from scipy.spatial import KDTree

PATCH = 8  # cells a side


class HoleDistance:
    def __init__(self, xy: np.ndarray) -> None:
        self._tree = KDTree(np.unique(xy, axis=0))

    def on_block(self, centres: np.ndarray) -> np.ndarray:
        """Distances for (rows, columns, 2) centres of cells.

        The ground nearest to a hole is convex, so a patch whose corners share a hole needs no search.
        """
        height, width, _ = centres.shape
        rows, columns = (np.minimum(np.arange(0, n + PATCH, PATCH), n - 1) for n in (height, width))
        corners = self._tree.query(centres[rows[:, None], columns])[1]
        first = corners[:-1, :-1]
        agreed = (first == corners[1:, :-1]) & (first == corners[:-1, 1:]) & (first == corners[1:, 1:])
        nearest = np.where(agreed, first, -1).repeat(PATCH, 0).repeat(PATCH, 1)[:height, :width].ravel()
        xy, unsure = centres.reshape(-1, 2), np.flatnonzero(nearest < 0)
        nearest[unsure] = self._tree.query(xy.take(unsure, axis=0))[1]
        offset = np.square(xy - self._tree.data.take(nearest, axis=0))
        return np.sqrt(offset[:, 0] + offset[:, 1]).reshape(height, width)

    def spacing(self) -> float:
        """How far apart the holes are: as if spread evenly over their outline, or along it if it is thin."""
        outline, count = shapely.multipoints(self._tree.data).convex_hull, self._tree.n
        return max(float(np.sqrt(outline.area / count)), outline.length / count, 1.0)
