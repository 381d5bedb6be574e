"""XGBoost's trees as plain arrays, with each split a ramp in place of a step.

Steps would draw rectangles on a map. And arrays, unlike XGBoost's own files, mean the same under every
version of it and are safe to take from a stranger.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

_CACHE = 200_000  # the numbers that fit in the processor's cache


@dataclass(frozen=True)
class Trees:
    """Complete binary trees, a column each. Each level's left children come before its right children."""

    feature: np.ndarray  # (splits, trees)
    threshold: np.ndarray
    leaves: np.ndarray  # (splits + 1, trees)

    @classmethod
    def from_xgboost(cls, tree: dict[str, Any], depth: int, rows: np.ndarray) -> "Trees":
        """One tree of XGBoost's JSON, grown on `rows`."""
        left, right = np.array(tree["left_children"]), np.array(tree["right_children"])
        nodes, levels = np.zeros(1, int), []
        for _ in range(depth):
            levels.append(nodes)
            # An early leaf splits into two copies of itself.
            nodes = np.concatenate([np.where(side[nodes] < 0, nodes, side[nodes]) for side in (left, right)])
        value, splits = np.array(tree["split_conditions"], np.float32), np.concatenate(levels)
        feature = np.where(left[splits] < 0, 0, np.array(tree["split_indices"])[splits])
        threshold = np.where(left[splits] < 0, 0, value[splits])
        # XGBoost cuts at a value that goes right. A ramp belongs midway to the last that goes left.
        column = rows[:, feature]
        below = np.where(column < threshold, column, threshold - 1).max(axis=0)
        return cls(
            feature[:, None], ((below + threshold) / 2).astype(np.float32)[:, None], value[nodes, None]
        )

    @classmethod
    def summed(cls, trees: Sequence["Trees"], weights: Sequence[float]) -> "Trees":
        leaves = np.hstack(
            [tree.leaves * np.float32(weight) for tree, weight in zip(trees, weights, strict=True)]
        )
        return cls(np.hstack([t.feature for t in trees]), np.hstack([t.threshold for t in trees]), leaves)

    def __call__(self, rows: np.ndarray, widths: np.ndarray) -> np.ndarray:
        """The sum of the trees at each row. A ramp on a feature is as long as that feature's width."""
        splits, split = np.unique(
            np.column_stack([self.feature.ravel(), self.threshold.ravel()]), axis=0, return_inverse=True
        )
        split, feature = split.reshape(self.feature.shape), splits[:, 0].astype(int)
        start = (splits[:, 1] / widths[feature] - 0.5).astype(np.float32)[:, None]
        columns, total = np.ascontiguousarray((rows / widths).T, np.float32), np.empty(len(rows), np.float32)
        chunk = max(_CACHE // self.leaves.size, 256)
        for first in range(0, len(rows), chunk):
            ramps = columns[feature, first : first + chunk]
            ramps -= start
            np.clip(ramps, 0, 1, out=ramps)
            value = self.leaves[..., None]
            while (half := len(value) // 2) > 0:
                blend = ramps.take(split[half - 1 : 2 * half - 1], axis=0)
                blend *= value[half:] - value[:half]
                blend += value[:half]
                value = blend
            total[first : first + chunk] = value[0].sum(axis=0)
        return total
