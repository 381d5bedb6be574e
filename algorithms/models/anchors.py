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
class Discs:
    """A disc about each of some drilled spots, with a level. No two touch."""

    xy: np.ndarray
    radius: np.ndarray
    level: np.ndarray
    tree: KDTree = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "tree", KDTree(self.xy))

    def over(self, at: Locations) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows of the places inside a disc, that disc, and its pull: 1 at the centre, 0 at the rim."""
        rows = self._in_line(at.xy)
        distance, disc = self.tree.query(at.xy[rows], distance_upper_bound=REACH)
        inside = distance < np.append(self.radius, 0)[disc]
        return rows[inside], disc[inside], (1 - (distance[inside] / self.radius[disc[inside]]) ** 3) ** 3

    def _in_line(self, xy: np.ndarray) -> np.ndarray:
        """The places in line with a disc both across and down: on a map, few enough to search."""
        near = np.ones(len(self.xy), bool)
        for centre, value in zip(self.xy.T, xy.T, strict=True):
            near &= (centre > value.min(initial=np.inf) - REACH) & (
                centre < value.max(initial=-np.inf) + REACH
            )
        rows = np.arange(len(xy) if near.any() else 0)
        for axis in (1, 0):
            lines, value = np.sort(self.xy[near, axis]), xy[rows, axis]
            rows = rows[np.append(lines, np.inf)[np.searchsorted(lines, value - REACH)] < value + REACH]
        return rows


@dataclass(frozen=True)
class Anchors:
    """Near a hole its log takes over. The level holds: rock does not move when ground is dug or filled."""

    rock: Discs  # at the level of rock
    rock_sd: np.ndarray  # more than the logging's where holes at one spot disagree
    soil: Discs  # where no hole reached rock: at the level of the deepest soil proved

    @classmethod
    def of(cls, holes: Boreholes, outliers: np.ndarray) -> "Anchors":
        spot, level = groups_within(holes.xy, _SAME_SPOT), holes.ground - holes.depth
        xy = np.column_stack([np.bincount(spot, axis) / np.bincount(spot) for axis in holes.xy.T])
        proofs = np.bincount(spot, holes.reached)
        mean = np.bincount(spot, level * holes.reached) / np.maximum(proofs, 1)
        squares = np.bincount(spot, (level - mean[spot]) ** 2 * holes.reached)
        sd = np.sqrt(squares * (proofs + 1) / np.maximum(proofs * (proofs - 1), 1) + _LOGGING_SD**2)
        lowest = np.full(len(xy), np.inf)
        np.minimum.at(lowest, spot, level)
        reach, rock = np.where(np.bincount(spot, outliers) > 0, _OUTLIER_REACH, REACH), proofs > 0

        def discs(rows: np.ndarray, levels: np.ndarray, clear_of: np.ndarray) -> Discs:
            room = KDTree(clear_of).query(xy[rows], [2])[0][:, 0] / 2
            return Discs(xy[rows], np.minimum(reach[rows], room), levels[rows])

        return cls(discs(rock, mean, xy[rock]), sd[rock], discs(~rock, lowest, xy))

    def hold(self, predicted: Distribution, at: Locations) -> Distribution:
        """Changes `predicted` in place, and returns it."""
        table = predicted.table
        rows, disc, pull = self.rock.over(at)
        logged = Distribution.normal(at.ground[rows] - self.rock.level[disc], self.rock_sd[disc]).table
        table[:, rows] = (1 - pull) * table[:, rows] + pull * logged
        rows, disc, pull = self.soil.over(at)
        possible = _deeper_than(predicted.subset(rows), at.ground[rows] - self.soil.level[disc])
        table[:, rows] = (1 - pull) * table[:, rows] + pull * possible
        return predicted


def _deeper_than(predicted: Distribution, depth: np.ndarray) -> np.ndarray:
    """The table of what is left once rock above `depth` is ruled out."""
    # Beyond the last few per cent the tail is too thin to stretch, so it is moved down instead.
    cut = np.minimum(predicted.probability_within(depth), 0.95)
    table = predicted.at_scores(ndtri(cut + (1 - cut) * ndtr(SCORES)[:, None]))
    start = predicted.at_scores(ndtri(cut)[None])
    return np.maximum(table + np.maximum(depth - start, 0), depth)
