"""Bayesian optimisation of a method's settings."""

import warnings
from collections.abc import Callable, Mapping

import numpy as np

from ..progress import Progress
from .folds import random_folds

RANDOM_TRIALS = 5
GUIDED_TRIALS = 10
_FOLDS = 10
_MOST_HOLES = 3000


def tuning_folds(xy: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the holes to tune on, and the fold of each."""
    rows = np.random.default_rng(seed).permutation(len(xy))[:_MOST_HOLES]
    return rows, random_folds(xy[rows], _FOLDS, seed)


def minimise(
    objective: Callable[[dict[str, float]], float],
    space: Mapping[str, tuple[float, float]],
    seed: int,
    progress: Progress,
) -> dict[str, float]:
    """The settings, each between its bounds, with the lowest `objective` among those tried."""
    from bayes_opt import BayesianOptimization

    search = BayesianOptimization(
        None, dict(space), random_state=seed, verbose=0, allow_duplicate_points=True
    )
    for trial, _ in progress.each(range(RANDOM_TRIALS + GUIDED_TRIALS)):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the surrogate's own fit, which the user cannot act on
            settings = search.random_sample()[0] if trial < RANDOM_TRIALS else search.suggest()
        search.register(settings, -objective({name: float(value) for name, value in settings.items()}))
    return {name: float(value) for name, value in search.max["params"].items()}  # type: ignore[index]
