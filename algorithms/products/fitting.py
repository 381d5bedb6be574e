"""A method fitted to a site, with all that can be told about it."""

from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from ..geodata.outcomes import Note, Outcomes
from ..geodata.outcrops import SOIL
from ..models.exposed import ExposedModel
from ..models.interface import Fit, Method, Model
from ..models.scores import scores
from ..progress import Progress
from .site import Site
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

    def row_columns(self) -> dict[str, np.ndarray | list[str]]:
        """What to add to each input row. The residual is logged minus held-out depth to rock."""
        holes, unit = self.site.holes, self.site.vertical_unit
        predicted = self.fit.held_out.mean()
        lengths = {
            "used_depth": holes.depth,
            "held_out": predicted,
            "residual": np.where(holes.scored, holes.depth - predicted, np.nan),
        }
        return {
            "status": self.outcomes.status,
            "reason": self.outcomes.reasons,
            **{name: self.outcomes.at_rows(length / unit).round(4) for name, length in lengths.items()},
        }


def fit_site(
    site: Site,
    method: Method,
    seed: int,
    settings: dict[str, str],
    versions: dict[str, str],
    progress: Progress,
) -> FittedSite:
    """`settings` are the method's, in words, starting with its name as "Method"."""
    # A fit's matrices are small: BLAS's own threads only slow it, and would make it depend on their number.
    with threadpool_limits(1, "blas"):
        fit = method.fit(site.holes, seed, progress)
    fit = replace(fit, model=exposed(fit.model, site))
    settings = settings | {"Seed": str(seed)}
    provenance = {
        "method": settings["Method"],
        "settings": _listed({name: value for name, value in settings.items() if name != "Method"}),
        "inputs": _listed(site.inputs),
        "versions": _listed(versions),
    }
    covariates = tuple(covariate.name for covariate in site.covariates)
    model = SiteModel(
        fit.model, site.crs, site.holes, site.terrain_scale, covariates, site.vertical_unit, provenance
    )
    outcomes = site.outcomes.flagging(
        fit.outliers, Note("outlier", "it disagrees grossly with its neighbours")
    )
    return FittedSite(model, fit, outcomes, site.inputs, settings, versions, site.collar_minus_dem)


def exposed(model: Model, site: Site) -> Model:
    """The model, with rock at the surface on the site's outcrops."""
    if (outcrops := site.outcrops) is None:
        return model
    areas = np.frombuffer(outcrops.areas.wkb, np.uint8)
    soil_holes = site.holes.xy[site.holes.depth > SOIL]
    return ExposedModel(model, areas, outcrops.edges, outcrops.step, outcrops.reach, soil_holes)


def _listed(words: dict[str, str]) -> str:
    return "; ".join(f"{name}: {value}" for name, value in words.items())
