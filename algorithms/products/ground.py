"""The ground along a line or over an area, where no field gives it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import RBFInterpolator

from ..geodata.boreholes import Locations
from .model_on_site import ModelOnSite
from .site_model import SiteModel

NEIGHBOURS = 32
FROM_COLLARS = (
    "With no DEM, the ground is interpolated between borehole collars, and its error is not in the "
    "intervals. Choose a DEM for a surveyed ground."
)


@dataclass(frozen=True)
class Ground:
    """The DEM's heights, or without one a surface through the collars of the model's holes."""

    model: ModelOnSite

    @property
    def site(self) -> SiteModel:
        return self.model.site

    @property
    def source(self) -> str:
        return "DEM" if self.model.dem else "collars"

    def locate(self, xy: np.ndarray) -> tuple[np.ndarray, Locations]:
        """Which points have a ground level, and those points."""
        places = self.model.locations(xy, None if self.model.dem else self._between_collars(xy))
        known = np.isfinite(places.ground)
        return known, places.subset(known)

    @cached_property
    def _between_collars(self) -> RBFInterpolator:
        """Kriging with a linear variogram: it meets each collar, and levels off beyond the holes."""
        holes = self.site.holes
        places, place = np.unique(holes.xy.round(2), axis=0, return_inverse=True)
        levels = np.bincount(place.ravel(), holes.ground) / np.bincount(place.ravel())
        return RBFInterpolator(places, levels, NEIGHBOURS, kernel="linear", degree=0)
