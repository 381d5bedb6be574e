"""Inverse distance squared over all the points, as QGIS's own interpolation does it."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from ..progress import SILENT, Progress

MOST_NEIGHBOURS = 10_000  # with more points than this, only the nearest few count
_NEAREST = 200
_PAIRS = 2_000_000  # held at once


def inverse_distance(
    xy: np.ndarray, values: np.ndarray, at: np.ndarray, progress: Progress = SILENT
) -> np.ndarray:
    """`values` at the points `xy`, interpolated to the points `at`. Points at one spot are averaged."""
    tree = KDTree(xy) if len(xy) > MOST_NEIGHBOURS else None
    step, result = _PAIRS // (len(xy) if tree is None else _NEAREST), np.empty(len(at))
    for start in range(0, len(at), step):
        progress.check()
        rows = slice(start, start + step)
        distance, nearest = (
            (cdist(at[rows], xy), slice(None)) if tree is None else tree.query(at[rows], _NEAREST)
        )
        weight = 1 / (distance**2 + 1e-12)
        result[rows] = (weight * values[nearest]).sum(axis=1) / weight.sum(axis=1)
    return result
