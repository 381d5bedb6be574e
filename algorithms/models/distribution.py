"""The predictive distribution that every method returns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

# Quantiles are tabulated at these standard normal scores, and are linear in the score between them.
SCORES = np.linspace(-3.5, 3.5, 29)
_STEP = SCORES[1] - SCORES[0]
_DENSITY = np.exp(-(SCORES**2) / 2)
_WEIGHTS = (_DENSITY / _DENSITY.sum()).astype(np.float32)


@dataclass(frozen=True)
class Distribution:
    """The depth to rock that a new hole would find, at each of n places, in metres.

    `table` is float32, with a row for each of `SCORES` and a column per place. Down a column, depths
    never decrease, and none is negative. Any shape fits it, so products need not know the method.
    """

    table: np.ndarray

    @classmethod
    def normal(cls, mean: np.ndarray, sd: np.ndarray | float) -> "Distribution":
        """Normal depths, with the part above ground moved to the surface. An SD of 0 is a bare estimate."""
        return cls(np.maximum(mean + SCORES[:, None] * sd, 0).astype(np.float32))

    @classmethod
    def gathered(cls, parts: Sequence[tuple[np.ndarray, "Distribution"]]) -> "Distribution":
        """One distribution from parts, each with the row numbers that it is for. Together they cover all."""
        table = np.empty((len(SCORES), sum(len(part) for _, part in parts)), np.float32)
        for rows, part in parts:
            table[:, rows] = part.table
        return cls(table)

    def __len__(self) -> int:
        return self.table.shape[1]

    def subset(self, rows: np.ndarray) -> "Distribution":
        return Distribution(self.table[:, rows])

    def mean(self) -> np.ndarray:
        return (_WEIGHTS @ self.table).astype(float)

    def sd(self) -> np.ndarray:
        deviation = self.table - _WEIGHTS @ self.table
        return np.sqrt(_WEIGHTS @ np.square(deviation, out=deviation), dtype=float)

    def quantiles(self, probabilities: Sequence[float] | np.ndarray) -> np.ndarray:
        """Depths, with a row per probability (0 to 1) and a column per place."""
        return self.at_scores(ndtri(probabilities)[:, None])

    def at_scores(self, scores: np.ndarray) -> np.ndarray:
        """Depths at rows of standard normal scores: one score a row, or one for each place."""
        position = np.clip((scores - SCORES[0]) / _STEP, 0, len(SCORES) - 1)
        row = np.minimum(position.astype(int), len(SCORES) - 2)
        lower = np.take_along_axis(self.table, row, axis=0).astype(float)
        return lower + (position - row) * (np.take_along_axis(self.table, row + 1, axis=0) - lower)

    def probability_within(self, depth: np.ndarray | float) -> np.ndarray:
        """The probability of rock shallower than `depth`: the inverse of `quantiles`. NaN stays NaN."""
        shallower = (self.table < depth).sum(axis=0)
        row, place = np.clip(shallower - 1, 0, len(SCORES) - 2), np.arange(len(self))
        lower, upper = self.table[row, place], self.table[row + 1, place]
        score = SCORES[row] + _STEP * (depth - lower) / np.maximum(upper - lower, 1e-9)
        return np.select(
            [np.isnan(score), shallower == 0, shallower == len(SCORES)], [np.nan, 0.0, 1.0], ndtr(score)
        )
