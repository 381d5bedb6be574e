"""Predictions at holes that the predicting model did not see, and what they say about it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree
from scipy.special import betaincinv

from ..geodata.boreholes import Boreholes
from ..models.distribution import Distribution
from ..models.scores import covered

_LEAST_IN_BAND = 15  # holes
_MOST_BANDS = 6


@dataclass(frozen=True)
class HeldOut:
    """Arrays follow `holes`, which are drilled holes, short ones included. Lengths are in metres."""

    holes: Boreholes
    predicted: Distribution
    distance: np.ndarray  # to the nearest hole or outcrop that the predicting model did see

    def subset(self, rows: np.ndarray) -> "HeldOut":
        return HeldOut(self.holes.subset(rows), self.predicted.subset(rows), self.distance[rows])

    def __len__(self) -> int:
        return len(self.holes)

    @cached_property
    def at_rock(self) -> "HeldOut":
        """The holes at which an error can be measured."""
        return self.subset(self.holes.reached)

    @cached_property
    def residual(self) -> np.ndarray:
        """Logged minus predicted depth: positive where rock is deeper than predicted."""
        return self.holes.depth - self.predicted.mean()

    @cached_property
    def rank(self) -> np.ndarray:
        """The probability that each hole's prediction gave to rock shallower than the hole's depth."""
        return self.predicted.probability_within(self.holes.depth)

    def mean_error(self) -> float:
        return float(np.abs(self.residual).mean())

    def coverage(self, share: float) -> float:
        return float(covered(self.predicted, self.holes.depth, share).mean())

    def interval_width(self) -> float:
        """The median width of the 90 % intervals."""
        low, high = self.predicted.quantiles([0.05, 0.95])
        return float(np.median(high - low))

    def by_distance(self) -> list["HeldOut"]:
        """Bands of about as many holes each, from the nearest to the farthest."""
        count = int(np.clip(len(self) // _LEAST_IN_BAND, 1, _MOST_BANDS))
        band = np.searchsorted(np.quantile(self.distance, np.arange(1, count) / count), self.distance)
        return [self.subset(band == number) for number in np.unique(band)]

    def share_deeper(self, ranks: np.ndarray) -> np.ndarray:
        """How often rock lies deeper than these quantiles, with short holes counted as lower bounds.

        Kaplan and Meier's estimate. For a calibrated model it is 1 − rank.
        """
        order = np.lexsort([~self.holes.reached, self.rank])
        surviving = np.cumprod(1 - self.holes.reached[order] / np.arange(len(self), 0, -1))
        return np.append(1, surviving)[np.searchsorted(self.rank[order], ranks, "right")]

    def short_holes_passing(self, probability: float) -> tuple[int, float]:
        """How many short holes went deeper than this predicted quantile, and how many should have.

        A hole planned to stop at a given rank ends short with probability 1 − rank if the model is right,
        and did so with probability `share_deeper`. Weighting each short hole by the ratio of the two gives
        the short holes that a right model would have left.
        """
        rank = self.rank[~self.holes.reached]
        weight, passed = (1 - rank) / self.share_deeper(rank), rank > probability
        return int(passed.sum()), float(len(rank) * weight[passed].sum() / max(weight.sum(), 1e-12))


def held_out_at(holes: Boreholes, predicted: Distribution, folds: np.ndarray) -> HeldOut:
    """`predicted` and `folds` follow `holes`. A fold of -1 was never held out."""
    distance = np.zeros(len(holes))
    for fold in np.unique(folds[folds >= 0]):
        distance[folds == fold] = KDTree(holes.xy[folds != fold]).query(holes.xy[folds == fold])[0]
    return HeldOut(holes, predicted, distance).subset((folds >= 0) & ~holes.outcrop)


def plausible_shares(share: float, count: int) -> tuple[float, float]:
    """The true shares that could show as `share` of `count` holes: Clopper and Pearson's 95 % interval."""
    hits = round(share * count)
    low = betaincinv(hits, count - hits + 1, 0.025) if hits else 0.0
    high = betaincinv(hits + 1, count - hits, 0.975) if hits < count else 1.0
    return float(low), float(high)
