"""A relevance vector machine (Tipping 2001): a weighted sum of a few kernels, centred on training points."""

from dataclasses import dataclass

import numpy as np

from ..progress import Progress
from .kernels import kernel_matrix
from .sparse_bayes import sparse_regression

_CHUNK = 4096


@dataclass(frozen=True)
class Machine:
    kernel: str
    widths: np.ndarray
    vectors: np.ndarray
    weights: np.ndarray
    bias: float

    def __call__(self, points: np.ndarray) -> np.ndarray:
        weights = self.weights.astype(np.float32)
        parts = np.array_split(points, len(points) // _CHUNK + 1)
        return self.bias + np.hstack(
            [kernel_matrix(self.kernel, p, self.vectors, self.widths) @ weights for p in parts]
        )


@dataclass(frozen=True)
class Training:
    """Points, in random order so that the first few are a fair set of candidate vectors."""

    points: np.ndarray
    target: np.ndarray
    trust: np.ndarray  # 1 over each point's noise SD, relative to the usual

    @classmethod
    def shuffled(
        cls, points: np.ndarray, target: np.ndarray, trust: np.ndarray, most: int, seed: int
    ) -> "Training":
        rows = np.random.default_rng(seed).permutation(len(target))[:most]
        return cls(points[rows], target[rows], trust[rows])

    def fit(
        self, kernel: str, widths: np.ndarray, noise_floor: float, most: int, progress: Progress
    ) -> tuple[Machine, float]:
        """The machine, with at most `most` vectors from five times as many, and its log evidence."""
        candidates = self.points[: 5 * most]
        design = np.column_stack(
            [np.ones(len(self.target)), kernel_matrix(kernel, self.points, candidates, widths)]
        )
        found = sparse_regression(
            design * self.trust[:, None], self.target * self.trust, noise_floor, most, progress=progress
        )
        vector = found.columns > 0
        bias = float(found.weights[~vector].sum())
        machine = Machine(kernel, widths, candidates[found.columns[vector] - 1], found.weights[vector], bias)
        return machine, found.log_evidence
