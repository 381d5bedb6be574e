"""Terrain and covariates, as models see them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..progress import SILENT, Progress
from .boreholes import COVARIATE_PREFIX, NoSurroundings, Surroundings
from .rasters import Raster
from .terrain import NAMES, Terrain


@dataclass(frozen=True)
class RasterSurroundings:
    crs: str
    terrain: Terrain | None
    covariates: tuple[Raster, ...]

    @property
    def names(self) -> tuple[str, ...]:
        covariates = (COVARIATE_PREFIX + covariate.name for covariate in self.covariates)
        return (*(NAMES if self.terrain else ()), *covariates)

    def sample(self, xy: np.ndarray) -> np.ndarray:
        columns = [self.terrain.sample(xy)] if self.terrain else []
        columns += [covariate.sample(xy, self.crs)[:, None] for covariate in self.covariates]
        return np.hstack(columns, dtype=np.float32) if self.covariates else columns[0]


def open_surroundings(
    crs: str,
    dem: Raster | None,
    terrain_scale: float | None,
    covariates: Sequence[Raster] = (),
    progress: Progress = SILENT,
) -> Surroundings:
    """For points in `crs`. There is terrain only with a DEM and a scale. `progress` can cancel sampling."""
    terrain = Terrain(dem, crs, terrain_scale, progress) if dem and terrain_scale else None
    return RasterSurroundings(crs, terrain, tuple(covariates)) if terrain or covariates else NoSurroundings()
