"""Choosing the holes that inform a place."""

import numpy as np
from scipy.spatial import KDTree

from ...progress import SILENT, Progress

# The nearest holes, then the nearest of a quarter and of a sixteenth of them, spread evenly. In a gap the
# nearest all come from one cluster, and the thinned ones bring in the other sides.
COUNTS = (18, 6, 4)
SIZE = sum(COUNTS)
MOST_HIDDEN = 60  # past these, the thinned holes stand in for the nearest


class Neighbours:
    def __init__(self, xy: np.ndarray) -> None:
        self.count = len(xy)
        rows = np.arange(len(xy))
        self.levels = [(KDTree(xy), rows)]
        for _ in COUNTS[1:]:
            rows = rows[_thinned(xy[rows], max(len(rows) // 4, SIZE))]
            self.levels.append((KDTree(xy[rows]), rows))

    def reach(self, xy: np.ndarray, rank: int) -> np.ndarray:
        """The distance to the hole that is `rank`th nearest, or to the farthest."""
        return self.levels[0][0].query(xy, [min(rank, self.count)])[0][:, 0]

    def of(
        self,
        xy: np.ndarray,
        hidden: np.ndarray | float | None = None,
        progress: Progress = SILENT,
        counts: tuple[int, ...] = COUNTS,
    ) -> np.ndarray:
        """Row numbers for each place, ignoring holes within `hidden` metres. -1 stands for none."""
        radius = np.broadcast_to(-1.0 if hidden is None else hidden, len(xy))
        return np.vstack(
            progress.map(lambda rows: self._beyond(xy[rows], radius[rows], counts), chunks(len(xy)))
        )

    def _beyond(self, xy: np.ndarray, radius: np.ndarray, counts: tuple[int, ...]) -> np.ndarray:
        chosen = np.empty((len(xy), 0), np.int32)
        for (tree, rows), count in zip(self.levels, counts, strict=False):
            hidden = tree.query_ball_point(xy, radius, return_length=True).max() if (radius >= 0).any() else 0
            distance, found = tree.query(xy, chosen.shape[1] + count + min(hidden, MOST_HIDDEN))
            found = np.append(rows, -1).astype(np.int32)[found]
            found[(distance <= radius[:, None]) | (found[:, :, None] == chosen[:, None, :]).any(axis=2)] = -1
            first = np.argsort(found < 0, axis=1, kind="stable")[:, :count]
            chosen = np.hstack([chosen, np.take_along_axis(found, first, axis=1)])
        return chosen


def chunks(count: int) -> list[slice]:
    """Rows in lots that take a few hundredths of a second to krige."""
    return [slice(start, start + 300) for start in range(0, max(count, 1), 300)]


def _thinned(xy: np.ndarray, count: int) -> np.ndarray:
    """The rows of about `count` points, one to a square of a grid."""
    if len(xy) <= count:
        return np.arange(len(xy))
    offset = xy - xy.min(axis=0)
    squares = count**0.5
    while True:
        column, row = (offset * (squares / max(offset.max(), 1.0))).astype(np.int64).T
        rows = np.unique(column << 32 | row, return_index=True)[1]
        if len(rows) >= count or squares > 1e6:
            return rows
        squares *= 1.25
