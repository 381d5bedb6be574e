"""The linear terms: how far depth follows the ground, the terrain and the covariates."""

from dataclasses import dataclass

import numpy as np

from ...geodata.boreholes import COVARIATE_PREFIX, Locations

_TERRAIN = ("near relief", "far relief", "broad slope")


@dataclass(frozen=True)
class Drift:
    """A constant, ground level, then chosen features, each standardised over the holes.

    Beyond the holes' range of it a term levels off within `margin`: nothing says that the line goes on.
    """

    columns: np.ndarray  # of the surroundings
    mean: np.ndarray
    scale: np.ndarray
    low: np.ndarray
    high: np.ndarray
    margin: np.ndarray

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
        margin[0] = max(margin[0], 15.0)
        scale = np.maximum(np.nanstd(values, axis=0), 1e-6 * np.abs(high) + 1e-3 * margin + 1e-12)
        return cls(columns, np.nanmean(values, axis=0), scale, low, high, np.maximum(margin, scale))

    def terms(self, at: Locations) -> np.ndarray:
        terms = np.ones((len(self.mean) + 1, len(at)))
        for i, values in enumerate([at.ground, *(at.features()[:, column] for column in self.columns)]):
            within = np.clip(values, float(self.low[i]), float(self.high[i]))
            beyond = values - within
            beyond /= 1 + np.abs(beyond) / float(self.margin[i])
            terms[i + 1] = (within + beyond - self.mean[i]) / self.scale[i]
        terms[np.isnan(terms)] = 0
        return terms.T
