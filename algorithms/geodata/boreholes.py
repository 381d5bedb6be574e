"""The one table of boreholes, and the places that models are asked about.

Everything here is in metres, in one projected CRS. Level is above the datum; depth is below the ground.
"""

from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np


class Surroundings(Protocol):
    """Terrain and covariates, anywhere. Safe to sample from several threads.

    Terrain comes first, and each covariate's name starts with `COVARIATE_PREFIX`.
    """

    @property
    def names(self) -> tuple[str, ...]: ...

    def sample(self, xy: np.ndarray) -> np.ndarray:
        """A row per point and a column per name; NaN where unknown. A row depends on its own point alone."""
        ...


COVARIATE_PREFIX = "covariate "


class NoSurroundings:
    """What a site without a DEM or covariates has."""

    names: tuple[str, ...] = ()

    def sample(self, xy: np.ndarray) -> np.ndarray:
        return np.empty((len(xy), 0), np.float32)


@dataclass(frozen=True)
class Locations:
    """Places to predict at. Positions (n, 2) and ground levels are all finite."""

    xy: np.ndarray
    ground: np.ndarray
    surroundings: Surroundings
    _sampled: list[np.ndarray] = field(default_factory=list, init=False, repr=False, compare=False)

    def __len__(self) -> int:
        return len(self.ground)

    def features(self) -> np.ndarray:
        """The surroundings here, sampled once however many parts of a model ask."""
        if not self._sampled:
            self._sampled.append(self.surroundings.sample(self.xy))
        return self._sampled[0]

    def subset(self, rows: np.ndarray | slice) -> "Locations":
        return Locations(self.xy[rows], self.ground[rows], self.surroundings)


@dataclass(frozen=True)
class Boreholes:
    """Checked holes, in an order that does not depend on the order of the input's rows.

    `depth` is to rock where `reached`; otherwise the hole is short, and soil is proved to that depth.
    An `outcrop` row is rock at depth 0: it informs a fit, but is never scored.
    """

    ids: np.ndarray
    xy: np.ndarray
    ground: np.ndarray
    depth: np.ndarray
    reached: np.ndarray
    outcrop: np.ndarray
    surroundings: Surroundings

    def __len__(self) -> int:
        return len(self.depth)

    @property
    def locations(self) -> Locations:
        return Locations(self.xy, self.ground, self.surroundings)

    @property
    def scored(self) -> np.ndarray:
        """The drilled holes that reached rock: those at which an error can be measured."""
        return self.reached & ~self.outcrop

    def subset(self, rows: np.ndarray) -> "Boreholes":
        columns = ("ids", "xy", "ground", "depth", "reached", "outcrop")
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})
