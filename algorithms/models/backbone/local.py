"""The kriging equations of a neighbourhood, which fitting and mapping share."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .parameters import Covariance, Parameters

_ABSENT = 1e9  # the noise that makes a neighbour count for nothing


class Estimate(NamedTuple):
    """Rockhead at some places, on the warped scale."""

    centre: np.ndarray
    spread: np.ndarray
    variance: np.ndarray  # kriging's own, which knows only where the holes are
    scatter: np.ndarray  # how far the neighbours lie from the centre


@dataclass(frozen=True)
class Evidence:
    """The holes as kriging sees them."""

    points: np.ndarray  # x, y and ground level
    residual: np.ndarray  # warped depth less the drift
    noise: np.ndarray  # variance beyond the nugget, for short holes and outliers

    def system(self, covariance: Covariance, members: np.ndarray, origins: np.ndarray) -> np.ndarray:
        """The covariance matrix of each row of `members`."""
        points = self.offsets(members, origins)
        matrix = covariance.between(points, points).astype(float)
        diagonal = np.arange(members.shape[1])
        # The jitter covers float32's error in the distance between holes that coincide.
        own = covariance.sill * 1.002 + self.noise[members]
        matrix[:, diagonal, diagonal] = np.where(members < 0, _ABSENT, own)
        return matrix

    def offsets(self, members: np.ndarray, origins: np.ndarray) -> np.ndarray:
        return self.points[members] - origins[:, None]

    def weigh(
        self, covariance: Covariance, members: np.ndarray, targets: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The weights of each target's neighbours, and their covariances with it: both (n, members, 1)."""
        shared = covariance.between(self.offsets(members, targets), np.zeros((1, 3)))
        return np.linalg.solve(self.system(covariance, members, targets), shared), shared


def combine(weights: np.ndarray, shared: np.ndarray, residual: np.ndarray) -> np.ndarray:
    """The kriged residual, the variance explained and the scatter, (3, ..., places).

    `weights` and `shared` are (..., members, places), and `residual` is (..., members, 1).
    """
    kriged = (residual.swapaxes(-1, -2) @ weights)[..., 0, :]
    explained = np.einsum("...ij,...ij->...j", weights, shared)
    size = np.abs(weights)
    miss = residual - kriged[..., None, :]
    total = size.sum(axis=-2)
    # Far from all holes the weights fade, and the site's typical scatter of 1 takes their place.
    unclaimed = np.maximum(1 - total, 0) ** 2
    scatter = (np.einsum("...ij,...ij->...j", size, np.abs(miss, out=miss)) + unclaimed) / (total + unclaimed)
    return np.stack([kriged, explained, scatter])


def estimate(parameters: Parameters, combined: np.ndarray, drift: np.ndarray) -> Estimate:
    kriged, explained, scatter = combined
    covariance = parameters.covariance
    variance = np.maximum(covariance.sill - explained, covariance.nugget)
    return Estimate(kriged + drift, parameters.spread(variance, scatter), variance, scatter)


def krige(
    parameters: Parameters, evidence: Evidence, members: np.ndarray, targets: np.ndarray, drift: np.ndarray
) -> Estimate:
    """Each target from its own neighbours."""
    weights, shared = evidence.weigh(parameters.covariance, members, targets)
    combined = combine(weights, shared, evidence.residual[members, None])
    return estimate(parameters, combined[..., 0], drift)
