"""A site, ready to be fitted: its checked holes and all that came with them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..geodata.boreholes import Boreholes
from ..geodata.outcomes import Note, Outcomes
from ..geodata.outcrops import SOIL, Outcrops, outcrop_points, with_outcrop_points
from ..geodata.rasters import Raster


@dataclass(frozen=True)
class Site:
    holes: Boreholes  # with their surroundings; outcrop points come last
    crs: str
    outcomes: Outcomes
    collar_minus_dem: np.ndarray  # in metres, at the holes that have both
    dem: Raster | None
    terrain_scale: float | None
    covariates: tuple[Raster, ...]
    vertical_unit: float  # metres in the unit of the results
    inputs: dict[str, str]  # layers, columns, units and CRS in words, without paths or credentials
    outcrops: Outcrops | None = None

    def with_outcrops(self, outcrops: Outcrops, ground_at: Callable[[np.ndarray], np.ndarray]) -> "Site":
        """`ground_at` gives the ground levels at points; those with none do not inform the fit."""
        xy = outcrop_points(outcrops, self.holes)
        ground = ground_at(xy) if len(xy) else np.empty(0)
        known = np.isfinite(ground)
        contradicting = outcrops.touching(self.holes.xy) & (self.holes.depth > SOIL)
        return replace(
            self,
            holes=with_outcrop_points(self.holes, xy[known], ground[known]),
            outcomes=self.outcomes.flagging(contradicting, Note("soil logged on an outcrop", "the log wins")),
            outcrops=outcrops,
        )
