"""A fitted model together with all that is needed to use it elsewhere."""

from dataclasses import dataclass

from ..geodata.boreholes import Boreholes
from ..models.interface import Model


@dataclass(frozen=True)
class SiteModel:
    """What a `.rockhead` file holds."""

    model: Model
    crs: str  # WKT of the projected CRS, in metres, that the model and the holes are in
    holes: Boreholes  # without their surroundings, once saved
    terrain_scale: float | None  # the finest scale of terrain, in metres; None if fitted without a DEM
    covariates: tuple[str, ...]  # their names, in the order of the model's features
    vertical_unit: float  # metres in the unit that the fit gave its results in
    provenance: dict[str, str]  # how it was made: "method", settings and versions
