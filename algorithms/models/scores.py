"""How good predictions of depth are, at holes that reached rock."""

import numpy as np

from .distribution import Distribution

CRPS_PROBABILITIES = np.arange(1, 20) / 20


def crps(predicted: Distribution, depth: np.ndarray) -> np.ndarray:
    """Each hole's ranked probability score: twice the mean pinball loss at 5, 10, … 95 %."""
    error = depth - predicted.quantiles(CRPS_PROBABILITIES)
    return 2 * (error * (CRPS_PROBABILITIES[:, None] - (error < 0))).mean(axis=0)


def covered(predicted: Distribution, depth: np.ndarray, share: float) -> np.ndarray:
    """Whether each hole lies in its central interval that should hold `share` of holes."""
    low, high = predicted.quantiles([(1 - share) / 2, (1 + share) / 2])
    rounding = 1e-4  # the table is float32
    return (low - rounding <= depth) & (depth <= high + rounding)


def r_squared(observed: np.ndarray, error: np.ndarray) -> float:
    """NaN where the observations do not vary."""
    spread = np.var(observed)
    return float(1 - np.mean(error**2) / spread) if spread > 1e-12 else float("nan")


def scores(predicted: Distribution, depth: np.ndarray) -> dict[str, float]:
    """The headline scores, all of depth, by the names of the algorithms' outputs."""
    error = depth - predicted.mean()
    return {
        "RMSE": float(np.sqrt(np.mean(error**2))),
        "MAE": float(np.mean(np.abs(error))),
        "R2": r_squared(depth, error),
        "CRPS": float(crps(predicted, depth).mean()),
        "COVERAGE_90": float(covered(predicted, depth, 0.9).mean()),
    }
