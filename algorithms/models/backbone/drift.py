"""The linear terms: how far depth follows the ground, the terrain and the covariates."""

from dataclasses import dataclass

import numpy as np

from ...geodata.boreholes import COVARIATE_PREFIX, Locations

_TERRAIN = ("near relief", "far relief", "broad slope")


@dataclass(frozen=True)
class Drift:
    """A constant, ground level, then chosen features, each standardised over the holes.

    A term stops a little beyond the holes' range of it, where nothing says that the line goes on.
    """

    columns: np.ndarray  # of the surroundings
    mean: np.ndarray
    scale: np.ndarray
    limits: np.ndarray

    @classmethod
    def fit(cls, at: Locations) -> "Drift":
        names = at.surroundings.names
        wanted = [name in _TERRAIN or name.startswith(COVARIATE_PREFIX) for name in names]
        values = np.column_stack([at.ground, at.features()])
        known = np.isfinite(values).any(axis=0)
        columns = np.flatnonzero(np.array(wanted, bool) & known[1:])
        values = values[:, [0, *(columns + 1)]]
        low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
        margin = (high - low) / 4
        margin[0] = max(margin[0], 10.0)
        scale = np.maximum(np.nanstd(values, axis=0), 1e-6 * np.abs(high) + 1e-3 * margin + 1e-12)
        return cls(columns, np.nanmean(values, axis=0), scale, np.array([low - margin, high + margin]))

    def terms(self, at: Locations) -> np.ndarray:
        terms = np.ones((len(self.mean) + 1, len(at)))
        terms[1] = at.ground
        if len(self.columns):
            terms[2:] = at.features().T[self.columns]
        for term, mean, scale, limits in zip(terms[1:], self.mean, self.scale, self.limits.T, strict=True):
            term[:] = (np.clip(term, *limits) - mean) / scale
        terms[np.isnan(terms)] = 0
        return terms.T
