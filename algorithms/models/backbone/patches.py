"""Overlapping patches, each with one neighbourhood, so that thousands of cells share one solve.

They are tied to the holes, not to a map, and blend smoothly: a place's answer never depends on the
extent, and a hillshade shows no seams.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...progress import Progress
from .neighbours import Neighbours

_REACH = 2.25  # a patch's radius over the half-width of its square, whose corners are at 1.41
_HOLES_WITHIN = 14  # a square is split until its patch holds fewer
_SMALLEST = 2.0  # metres
_CORNERS = np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])


@dataclass(frozen=True)
class Patches:
    """Discs about the leaves of a quadtree."""

    centres: np.ndarray
    radii: np.ndarray
    members: np.ndarray
    bounds: np.ndarray  # the root square's lower and upper corners

    @classmethod
    def covering(cls, xy: np.ndarray, progress: Progress) -> "Patches":
        places = Neighbours(np.unique(xy, axis=0))
        middle, half = (xy.min(axis=0) + xy.max(axis=0)) / 2, 16 * max(np.ptp(xy, axis=0).max(), 10)
        bounds = np.array([middle - half, middle + half])
        squares, centres, radii = middle[None], [], []
        while len(squares):
            crowded = places.reach(squares, _HOLES_WITHIN) < _REACH * half
            split = crowded & (half > _SMALLEST)
            centres.append(squares[~split])
            radii.append(np.full(np.sum(~split), _REACH * half))
            half /= 2
            squares = (squares[split, None] + half * _CORNERS).reshape(-1, 2)
        return cls(
            np.vstack(centres),
            np.concatenate(radii),
            Neighbours(xy).of(np.vstack(centres), None, progress),
            bounds,
        )

    def over(self, xy: np.ndarray) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Each patch that covers any of the places, with their rows and its weight at each."""
        order = np.argsort(xy[:, 1], kind="stable")
        x, y = (np.clip(xy[order, axis], *self.bounds[:, axis]) for axis in (0, 1))
        east, north = self.centres.T
        starts, stops = np.searchsorted(y, [north - self.radii, north + self.radii])
        touched = (starts < stops) & (east + self.radii > x.min()) & (east - self.radii < x.max())
        for patch in np.flatnonzero(touched):
            start, radius = starts[patch], self.radii[patch]
            band = x[start : stops[patch]]
            rows = start + np.flatnonzero((band > east[patch] - radius) & (band < east[patch] + radius))
            inside = 1 - ((x[rows] - east[patch]) ** 2 + (y[rows] - north[patch]) ** 2) / radius**2
            covered = np.flatnonzero(inside > 0)
            if len(covered):
                yield int(patch), order[rows[covered]], inside[covered] ** 2
