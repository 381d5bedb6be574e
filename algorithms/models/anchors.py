"""Keeping a prediction to the logs, within a few metres of each hole."""

from dataclasses import dataclass, field

import numpy as np
from scipy.spatial import KDTree
from scipy.special import ndtr, ndtri

from ..geodata.boreholes import Boreholes, Locations
from .distribution import SCORES, Distribution
from .folds import groups_within

REACH = 10.0  # metres
_OUTLIER_REACH = 3.0
_SAME_SPOT = 0.25
_LOGGING_SD = 0.02  # how well a log places a contact


@dataclass(frozen=True)
class Anchors:
    """A disc about each drilled spot, which touches no other. Towards its centre the log takes over.

    It is the logged level that holds: rock does not move when ground is dug or filled.
    """

    xy: np.ndarray
    radius: np.ndarray
    level: np.ndarray  # of rock; or, where none was reached, of the deepest soil proved
    sd: np.ndarray  # more than the logging's where holes at one spot disagree
    reached: np.ndarray
    tree: KDTree = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "tree", KDTree(self.xy))

    @classmethod
    def of(cls, holes: Boreholes, outliers: np.ndarray) -> "Anchors":
        spot = groups_within(holes.xy, _SAME_SPOT)
        level, count = holes.ground - holes.depth, np.bincount(spot)
        xy = np.column_stack([np.bincount(spot, axis) / count for axis in holes.xy.T])
        lowest = np.full(len(xy), np.inf)
        np.minimum.at(lowest, spot, level)
        proofs = np.bincount(spot, holes.reached)
        mean = np.where(proofs > 0, np.bincount(spot, level * holes.reached) / np.maximum(proofs, 1), lowest)
        squares = np.bincount(spot, (level - mean[spot]) ** 2 * holes.reached)
        sd = np.sqrt(squares * (proofs + 1) / np.maximum(proofs * (proofs - 1), 1) + _LOGGING_SD**2)
        reach = np.where(np.bincount(spot, outliers) > 0, _OUTLIER_REACH, REACH)
        return cls(xy, np.minimum(reach, KDTree(xy).query(xy, [2])[0][:, 0] / 2), mean, sd, proofs > 0)

    def hold(self, predicted: Distribution, at: Locations) -> Distribution:
        """Changes `predicted` in place, and returns it."""
        rows = self._candidates(at.xy)
        distance, spot = self.tree.query(at.xy[rows], distance_upper_bound=REACH)
        near = distance < np.append(self.radius, 0)[spot]
        rows, spot, distance = rows[near], spot[near], distance[near]
        free, depth = predicted.subset(rows), at.ground[rows] - self.level[spot]
        held = Distribution.normal(depth, self.sd[spot]).table
        short = np.flatnonzero(~self.reached[spot])
        held[:, short] = _deeper_than(free.subset(short), depth[short])
        pull = (1 - (distance / self.radius[spot]) ** 3) ** 3
        predicted.table[:, rows] = (1 - pull) * free.table + pull * held
        return predicted

    def _candidates(self, xy: np.ndarray) -> np.ndarray:
        """The places in line with a hole both across and down: on a map, few enough to search."""
        if not len(xy):
            return np.empty(0, int)
        low, high = np.array([xy[:, 0].min(), xy[:, 1].min()]), np.array([xy[:, 0].max(), xy[:, 1].max()])
        spots = self.xy[((self.xy > low - REACH) & (self.xy < high + REACH)).all(axis=1)]
        rows = np.arange(len(xy) if len(spots) else 0)
        for axis in (1, 0):
            lines, value = np.sort(spots[:, axis]), xy[rows, axis]
            rows = rows[np.append(lines, np.inf)[np.searchsorted(lines, value - REACH)] < value + REACH]
        return rows


def _deeper_than(predicted: Distribution, depth: np.ndarray) -> np.ndarray:
    """The table of what is left once rock above `depth` is ruled out."""
    # Beyond the last few per cent the tail is too thin to stretch, so it is moved down instead.
    cut = np.minimum(predicted.probability_within(depth), 0.95)
    start, table = (
        predicted.at_scores(ndtri(cut)[None]),
        predicted.at_scores(ndtri(cut + (1 - cut) * ndtr(SCORES)[:, None])),
    )
    return np.maximum(table + np.maximum(depth - start, 0), depth)
