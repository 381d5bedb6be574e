"""Sparse Bayesian regression, by the sequential algorithm of Tipping and Faul (2003)."""

from dataclasses import dataclass

import numpy as np

from ..progress import SILENT, Progress

_ALIGNED = 0.999  # a column this like one in use adds only rounding error


@dataclass(frozen=True)
class SparseFit:
    columns: np.ndarray  # those kept
    weights: np.ndarray
    noise: float  # variance
    log_evidence: float


def sparse_regression(
    design: np.ndarray,
    target: np.ndarray,
    noise_floor: float,
    most: int,
    tolerance: float = 0.02,
    progress: Progress = SILENT,
) -> SparseFit:
    """Add, re-estimate or drop the column that adds most log evidence, while one adds `tolerance`."""
    design = design.astype(float)
    gram, count, total = design.T @ design, len(target), float(target @ target)
    norm = np.sqrt(np.maximum(gram.diagonal(), 1e-12))
    gram, projection = gram / norm / norm[:, None], design.T @ target / norm
    precision = np.full(len(norm), np.inf)
    noise = max(total / count, noise_floor)
    for step in range(10 * most):
        progress.check()
        used = np.flatnonzero(np.isfinite(precision))
        overlap = gram[used]
        hessian = overlap[:, used] / noise + np.diag(precision[used])
        covariance = np.linalg.inv(hessian)
        weights = covariance @ projection[used] / noise

        sparsity = 1 / noise - np.einsum("ij,ij->j", covariance @ overlap, overlap) / noise**2
        quality = (projection - weights @ overlap) / noise
        variance = covariance.diagonal()
        sparsity[used], quality[used] = 1 / variance - precision[used], weights / variance
        best, gain = _best_precisions(np.maximum(sparsity, 1e-12), quality, precision)
        barred = (
            np.abs(overlap).max(axis=0, initial=0) > _ALIGNED
            if len(used) < most
            else np.ones(len(norm), bool)
        )
        gain[barred & np.isinf(precision)] = 0

        squares = total - 2 * weights @ projection[used] + weights @ overlap[:, used] @ weights
        new_noise = max(squares / max(count - len(used) + precision[used] @ variance, 1e-9), noise_floor)
        column = gain.argmax()
        if (gain[column] < tolerance and abs(new_noise / noise - 1) < tolerance) or step == 10 * most - 1:
            break
        noise = new_noise
        if gain[column] > 0:
            precision[column] = best[column]

    volume = count * np.log(2 * np.pi * noise) + np.linalg.slogdet(hessian)[1] - np.log(precision[used]).sum()
    evidence = -(volume + (total - weights @ projection[used]) / noise) / 2
    return SparseFit(used, weights / norm[used], noise, float(evidence))


def _best_precisions(
    sparsity: np.ndarray, quality: np.ndarray, precision: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each column's best precision with the others fixed, and what moving to it adds to the log evidence."""
    excess = quality**2 - sparsity
    best = np.where(excess > 0, sparsity**2 / np.maximum(excess, 1e-100), np.inf)

    def share(value: np.ndarray) -> np.ndarray:
        return (quality**2 / (value + sparsity) - np.log1p(sparsity / value)) / 2

    return best, share(best) - share(precision)
