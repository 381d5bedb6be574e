"""Particle swarm search for kernel widths, with the RVM paper's settings."""

from collections.abc import Callable
from functools import cache

import numpy as np

from ..progress import Progress

PARTICLES = 50
LEARNING = 1.49  # both the individual factor and the social
MOST_ITERATIONS = 1000
_STALL = 20
_INERTIA = 0.6


def best_widths(
    evidence: Callable[[np.ndarray], float], bounds: np.ndarray, ratio: float, seed: int, progress: Progress
) -> tuple[np.ndarray, float]:
    """The widths, each between its row of `bounds`, with the highest `evidence`; and that evidence.

    Particles fly in log width. They are scored at the nearest widths in steps of `ratio`, which the data
    cannot tell apart anyway, so that a swarm that has gathered costs no more fits.
    """
    least, steps = bounds[:, 0], np.log(bounds[:, 1] / bounds[:, 0]) / np.log(ratio)
    places = np.prod(np.round(steps) + 1)

    @cache
    def score(place: tuple[float, ...]) -> float:
        progress.advance(score.cache_info().currsize / places)
        return evidence(least * ratio ** np.array(place))

    generator = np.random.default_rng(seed)
    position = generator.random((PARTICLES, len(steps))) * steps
    velocity, own_best, own_score = np.zeros_like(position), position.copy(), np.full(PARTICLES, -np.inf)
    stalled = 0
    for _ in range(MOST_ITERATIONS):
        found = np.array([score(tuple(place)) for place in np.round(position)])
        stalled = 0 if found.max() > own_score.max() else stalled + 1
        better = found > own_score
        own_best[better], own_score[better] = position[better], found[better]
        if stalled == _STALL:
            break
        own, social = LEARNING * generator.random((2, *position.shape))
        leader = own_best[own_score.argmax()]
        velocity = _INERTIA * velocity + own * (own_best - position) + social * (leader - position)
        position = np.clip(position + velocity, 0, steps)
    return least * ratio ** np.round(own_best[own_score.argmax()]), float(own_score.max())
