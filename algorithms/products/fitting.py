"""A method fitted to a site, with all that can be told about it."""

from dataclasses import dataclass

import numpy as np

from ..geodata.outcomes import Outcomes
from ..models.interface import Fit
from ..models.scores import scores
from .site_model import SiteModel


@dataclass(frozen=True)
class FittedSite:
    """All that the report of a fit needs. Its words hold no paths or credentials.

    `fit`'s arrays follow `site.holes`, which include outcrop points and still have their surroundings.
    Lengths are in metres; `site.vertical_unit` is the unit to show them in.
    """

    site: SiteModel
    fit: Fit
    outcomes: Outcomes  # each input row's id, status and reason, outliers included
    inputs: dict[str, str]  # layers, columns, units and CRS, in words
    settings: dict[str, str]  # "Method", its settings and the seed, in words
    versions: dict[str, str]  # of Rockhead, QGIS and the libraries
    collar_minus_dem: np.ndarray  # at the drilled holes that have both; empty if none has

    def scores(self) -> dict[str, float]:
        """The cross-validated scores of depth at holes that reached rock, in the results' unit."""
        holes = self.site.holes
        found = scores(self.fit.held_out.subset(holes.scored), holes.depth[holes.scored])
        return found | {name: found[name] / self.site.vertical_unit for name in ("RMSE", "MAE", "CRPS")}
