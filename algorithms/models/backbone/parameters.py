"""What the backbone learns about a site: the warp of depth, the covariance and the spread."""

from dataclasses import dataclass

import numpy as np

_CROSS = np.array([[-2], [-2], [-2], [1], [1]], np.float32)  # |a - b|² = -2 a·b + 1 |b|² + |a|² 1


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
        surface = self.shift**0.5
        below = value * (self.step / (2 * root))
        below += root - surface
        np.maximum(below, 0, out=below)
        below *= below + 2 * surface
        return below

    def slope(self, depth: np.ndarray) -> np.ndarray:
        return np.sqrt((self.typical + self.shift) / (depth + self.shift)) / self.step


@dataclass(frozen=True)
class Covariance:
    """1 / (1 + distance), over a distance that counts difference in ground level too.

    It is a mixture of exponentials of all ranges, and costs a third as much as one of them.
    """

    axes: np.ndarray  # (3, 3): x, y and ground in metres, to units of the range
    nugget: float

    @property
    def sill(self) -> float:
        return 1 + self.nugget

    def between(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Points (..., n, 3) and (..., m, 3), in metres from a near origin, to float32 (..., n, m)."""
        near = self._lifted(first)[..., [0, 1, 2, 4, 3], :] * _CROSS
        distance = near.swapaxes(-1, -2) @ self._lifted(second)
        np.sqrt(np.abs(distance, out=distance), out=distance)
        distance += 1
        return np.reciprocal(distance, out=distance)

    def _lifted(self, points: np.ndarray) -> np.ndarray:
        """Rows of x, y, z, squared length and 1, so that one matrix product gives all distances."""
        lifted = np.empty((*points.shape[:-2], 5, points.shape[-2]), np.float32)
        scaled = np.matmul(self.axes, points.swapaxes(-1, -2), out=lifted[..., :3, :], dtype=np.float32)
        lifted[..., 3, :] = np.einsum("...ij,...ij->...j", scaled, scaled)
        lifted[..., 4, :] = 1
        return lifted


@dataclass(frozen=True)
class Spread:
    """The scale of the error: a power law in the kriging variance and the neighbours' scatter."""

    factor: float
    variance_power: float
    scatter_power: float
    scatter_floor: float
    least: float  # what a few holes that happen to agree cannot rule out
    ceiling: float  # far from all holes, the error is no worse than the site's own variety allows

    def __call__(self, variance: np.ndarray, scatter: np.ndarray) -> np.ndarray:
        local = self.factor**2 * np.exp(self.scatter_power * np.log(scatter**2 + self.scatter_floor))
        square = local * np.exp(self.variance_power * np.log(variance)) + self.least**2 * variance
        return np.sqrt(square / (1 + square / self.ceiling**2))


@dataclass(frozen=True)
class Parameters:
    warp: Warp
    covariance: Covariance
    spread: Spread
    drift: np.ndarray  # the coefficient of each of the drift's terms
