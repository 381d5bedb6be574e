"""The inputs that the learning methods see."""

from dataclasses import dataclass

import numpy as np

from ..geodata.boreholes import Boreholes, Locations


@dataclass(frozen=True)
class MinMax:
    """Scales each column from 0 to 1 over the rows it was fitted on. An unknown value becomes the median."""

    low: np.ndarray
    span: np.ndarray
    median: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray) -> "MinMax":
        known = np.where(np.isnan(values).all(axis=0), 0, values)
        low, high, median = np.nanquantile(known, [0, 1, 0.5], axis=0)
        # A column that differs only by rounding holds nothing to learn from.
        return cls(low, np.where(high - low > 1e-7 + 1e-9 * np.abs(high), high - low, np.inf), median)

    def __call__(self, *columns: np.ndarray) -> np.ndarray:
        """Float32, which is enough once a northing's millions are gone."""
        scaled = np.empty((len(columns), len(columns[0])), np.float32)
        for row, column, low, span, median in zip(
            scaled, columns, self.low, self.span, self.median, strict=True
        ):
            row[:] = (column - low) / span
            row[np.isnan(row)] = (median - low) / span
        return scaled.T


@dataclass(frozen=True)
class PaperFeatures:
    """Position, ground level, terrain and covariates (Zhu et al. 2021), and any further columns, scaled."""

    names: tuple[str, ...]
    scaling: MinMax

    @classmethod
    def fit(cls, holes: Boreholes, further: dict[str, np.ndarray] | None = None) -> "PaperFeatures":
        further = further or {}
        names = ("x", "y", "ground level", *holes.surroundings.names, *further)
        return cls(names, MinMax.fit(np.column_stack([*_columns(holes.locations), *further.values()])))

    def __call__(self, at: Locations, further: dict[str, np.ndarray] | None = None) -> np.ndarray:
        return self.scaling(*_columns(at), *(further or {}).values())


def _columns(at: Locations) -> list[np.ndarray]:
    return [*at.xy.T, at.ground, *at.features().T]
