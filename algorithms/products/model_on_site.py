"""A model set on a DEM, which need not be the one that it was fitted on."""

from dataclasses import dataclass

import numpy as np

from ..errors import RockheadError
from ..geodata.boreholes import Locations, Surroundings
from ..geodata.grid import Grid
from ..geodata.rasters import Raster
from ..geodata.units import FOOT
from ..progress import Progress
from .site_model import SiteModel

HOLES_TO_CHECK = 60
PLAIN_MISFIT = 5.0  # metres between collars and a DEM, in the median, that no coarse grid explains


@dataclass(frozen=True)
class ModelOnSite:
    site: SiteModel
    dem: Raster | None
    covariates: tuple[Raster, ...]
    surroundings: Surroundings
    unit: float  # metres in the vertical unit of the results, and of levels that the user gives

    def locations(self, xy: np.ndarray, ground: np.ndarray | None = None) -> Locations:
        """Points in the model's CRS. Their ground, in metres, is `ground` where finite and else the DEM's.

        It is NaN where neither gives one: take the `subset` that has it before predicting.
        """
        if ground is None and self.dem is None:
            raise RockheadError("Nothing gives the ground level: choose a DEM.")
        ground = np.full(len(xy), np.nan) if ground is None else np.array(ground, float)
        if self.dem is not None:
            unknown = ~np.isfinite(ground)
            ground[unknown] = self.dem.sample(xy[unknown], self.site.crs)
        return Locations(xy, np.where(np.isfinite(xy).all(axis=1), ground, np.nan), self.surroundings)

    def check_dem(self, progress: Progress) -> None:
        """Refuse a DEM that fits the model's collars only in the other unit, and warn of another datum."""
        if self.dem is None:
            return
        count = len(self.site.holes)
        holes = self.site.holes.subset(np.arange(0, count, count // HOLES_TO_CHECK + 1))
        ground = self.dem.sample(holes.xy, self.site.crs)
        if np.isnan(ground).all():
            if not self._near_holes(self.dem):
                progress.warn(
                    f"The DEM '{self.dem.name}' is far from all of the model's boreholes, so results on it "
                    "mean little. Check that it is the right DEM, with the right CRS."
                )
            return
        misfit = float(np.nanmedian(holes.ground - ground))
        if abs(misfit) < PLAIN_MISFIT:
            return
        other, factor = ("feet", FOOT) if self.dem.unit == 1 else ("metres", 1 / FOOT)
        if np.nanmedian(np.abs(holes.ground - ground * factor)) < abs(misfit) / 5:
            raise RockheadError(
                f"The DEM '{self.dem.name}' fits the model's boreholes only if its heights are in {other}: "
                f"under Advanced, set the vertical unit of the DEM (DEM_UNITS) to {other}."
            )
        progress.warn(
            f"The model's collars are typically {abs(misfit):.1f} m {'above' if misfit > 0 else 'below'} "
            f"the DEM '{self.dem.name}'. Check that it is on the datum that the model was fitted to."
        )

    def _near_holes(self, dem: Raster) -> bool:
        """Whether it comes within the site's own width of them."""
        low, high = self.site.holes.xy.min(axis=0), self.site.holes.xy.max(axis=0)
        width = max(*(high - low), 1000)
        return dem.overlaps(Grid(self.site.crs, (0, 0), (1, 1)).covering((*(low - width), *(high + width))))
