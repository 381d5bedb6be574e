"""SMOGN (Branco et al. 2017): more training rows where rockhead is rare and deep.

The smogn package gives the relevance. Its sampler is not used: it takes no seed, clips negative levels to
zero, and fails on current numpy.
"""

import numpy as np
from scipy.spatial import KDTree

_RARE = 0.5  # relevance
_NEIGHBOURS = 3
_NOISE = 0.02  # of a column's SD
_MOST_COPIES = 4


def relevance(depth: np.ndarray) -> np.ndarray:
    """0 down to the median depth, rising to 1 at the end of a box plot's deep whisker."""
    import pandas as pd
    import smogn

    least, low, median, high, most = np.quantile(depth, [0, 0.25, 0.5, 0.75, 1])
    whisker = min(high + 1.5 * (high - low), most)
    if whisker <= median:
        return (depth > median).astype(float)
    # The package extrapolates wrongly unless the control points span the data.
    points = {least: 0, median: 0, whisker: 1, most: 1}
    series = pd.Series(depth)
    control = smogn.phi_ctrl_pts(series, "manual", ctrl_pts=[[at, value, 0] for at, value in points.items()])
    return np.array(smogn.phi(series, control))


def oversample(
    features: np.ndarray, target: np.ndarray, depth: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Every real row, followed by synthetic rare ones, towards as many rare rows as common ones."""
    rare = np.column_stack([features, target])[relevance(depth) >= _RARE]
    count = min(len(depth) - 2 * len(rare), _MOST_COPIES * len(rare))
    if len(rare) < 2 or count <= 0:
        return features, target
    generator, inputs = np.random.default_rng(seed), rare[:, :-1]
    distance, nearest = KDTree(inputs).query(inputs, list(range(2, min(_NEIGHBOURS + 2, len(rare) + 1))))
    others = inputs[generator.permutation(len(rare))[:200]]
    safe = np.array([np.median(np.linalg.norm(others - row, axis=1)) for row in inputs]) / 2

    seeds, pick = (
        np.resize(generator.permutation(len(rare)), count),
        generator.integers(nearest.shape[1], size=count),
    )
    between = rare[seeds] + generator.random((count, 1)) * (rare[nearest[seeds, pick]] - rare[seeds])
    noise = (
        np.minimum(safe[seeds, None], _NOISE) * rare.std(axis=0) * generator.standard_normal(between.shape)
    )
    # Towards a near neighbour the row is interpolated; a far one says nothing of the ground between.
    synthetic = np.where((distance[seeds, pick] < safe[seeds])[:, None], between, rare[seeds] + noise)
    return np.vstack([features, synthetic[:, :-1]]), np.append(target, synthetic[:, -1])
