"""The RVM paper's three kernels, as functions of the squared distance in widths."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist

KERNELS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "Gauss": lambda squared: np.exp(-squared),
    "Cauchy": lambda squared: 1 / (1 + squared),
    "spline": lambda squared: np.exp(-np.sqrt(squared)),
}


def kernel_matrix(kernel: str, points: np.ndarray, centres: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """A row per point and a column per centre, with a width for each coordinate."""
    squared = cdist(points / widths, centres / widths, "sqeuclidean").astype(np.float32)
    # Beyond this nothing is left of the Gauss kernel, and numbers near zero are very slow to work with.
    return KERNELS[kernel](np.minimum(squared, 40, out=squared) if kernel == "Gauss" else squared)
