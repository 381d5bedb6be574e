"""What the backbone learns about a site: the warp of depth, the covariance and the spread."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Warp:
    """Depth to the scale on which it is kriged: a square root if `shift` is small, linear if large.

    The site's typical depth goes to 0, and near it `step` metres go to 1.
    """

    typical: float
    step: float
    shift: float

    def __call__(self, depth: np.ndarray) -> np.ndarray:
        root = (self.typical + self.shift) ** 0.5
        return (np.sqrt(depth + self.shift) - root) * (2 * root / self.step)

    def depth(self, value: np.ndarray) -> np.ndarray:
        """The inverse, stopping at the ground."""
        root = (self.typical + self.shift) ** 0.5
        depth = value * (self.step / (2 * root))
        depth += root
        np.maximum(depth, self.shift**0.5, out=depth)
        depth *= depth
        depth -= self.shift
        return np.maximum(depth, 0, out=depth)

    def slope(self, depth: np.ndarray) -> np.ndarray:
        return np.sqrt((self.typical + self.shift) / (depth + self.shift)) / self.step


@dataclass(frozen=True)
class Covariance:
    """An exponential of sill 1 and a constant, over a distance that counts difference in ground level too."""

    axes: np.ndarray  # (3, 3): x, y and ground in metres, to units of the range
    constant: float
    nugget: float

    @property
    def sill(self) -> float:
        return 1 + self.constant + self.nugget

    def between(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Points (..., n, 3) and (..., m, 3), in metres from a near origin, to float32 (..., n, m)."""
        near, far = (first @ self.axes).astype(np.float32), (second @ self.axes).astype(np.float32)
        distance = _lift(near, True) @ _lift(far, False).swapaxes(-1, -2)
        np.sqrt(np.abs(distance, out=distance), out=distance)
        shared = np.exp(np.negative(distance, out=distance), out=distance)
        shared += np.float32(self.constant)
        return shared


def _lift(points: np.ndarray, first: bool) -> np.ndarray:
    """Five columns whose products across two sets are squared distances: one matrix product gives all."""
    lifted = np.ones((*points.shape[:-1], 5), np.float32)
    lifted[..., :3] = -2 * points if first else points
    lifted[..., 3 if first else 4] = np.einsum("...i,...i->...", points, points)
    return lifted


@dataclass(frozen=True)
class Spread:
    """The scale of the error: a power law in the kriging variance and the neighbours' scatter."""

    factor: float
    variance_power: float
    scatter_power: float
    scatter_floor: float

    def __call__(self, variance: np.ndarray, scatter: np.ndarray) -> np.ndarray:
        return self.factor * np.exp(
            self.variance_power * np.log(variance) / 2
            + self.scatter_power * np.log(scatter**2 + self.scatter_floor) / 2
        )


@dataclass(frozen=True)
class Parameters:
    warp: Warp
    covariance: Covariance
    spread: Spread
    drift: np.ndarray  # the coefficient of each of the drift's terms
