"""Dividing holes into folds for cross-validation."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

TOGETHER = 10.0  # metres: a hole this near to another would give it away


def groups_within(xy: np.ndarray, radius: float) -> np.ndarray:
    """A group number for each point, shared by points that are linked by steps no longer than `radius`."""
    places, place = np.unique(xy, axis=0, return_inverse=True)
    # A few links from each place join the same groups as all would, in all but contrived layouts.
    distance, neighbour = KDTree(places).query(places, 12, distance_upper_bound=radius)
    start, rank = np.nonzero(np.isfinite(distance))
    links = coo_array((np.ones(len(start)), (start, neighbour[start, rank])), (len(places), len(places)))
    return connected_components(links, directed=False)[1][place.ravel()]


def random_folds(xy: np.ndarray, count: int, seed: int) -> np.ndarray:
    """A fold number for each hole, keeping near holes together unless that leaves a few large groups."""
    for radius in (TOGETHER, 1.0, 1e-3):
        group = groups_within(xy, radius)
        if np.bincount(group).max() <= max(1, len(xy) / count):
            break
    if group.max() == 0:
        group = np.arange(len(xy))
    return deal(group, count, seed)


def deal(group: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Deal whole groups, numbered from 0, into at most `count` folds at random."""
    return (np.random.default_rng(seed).permutation(group.max() + 1) % count)[group]
