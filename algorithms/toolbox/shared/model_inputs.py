"""A saved model, with the DEM and covariates that it is to be used on."""

from pathlib import Path
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingParameterFile

from ...errors import RockheadError
from .algorithm import RockheadAlgorithm, tr
from .raster_inputs import (
    add_covariates_parameter,
    add_dem_parameter,
    add_dem_units_parameter,
    read_covariates,
    read_dem,
    read_unit,
)
from .run import Run

if TYPE_CHECKING:
    from ...geodata.rasters import Raster
    from ...products.model_on_site import ModelOnSite


def add_model_parameter(algorithm: RockheadAlgorithm) -> None:
    algorithm.add(
        QgsProcessingParameterFile("MODEL", tr("Saved model"), fileFilter=tr("Rockhead models (*.rockhead)")),
        tr("A .rockhead file, saved when rockhead was mapped. The dialog offers the project's latest."),
    )


def add_model_parameters(algorithm: RockheadAlgorithm, dem_optional: bool = True) -> None:
    """`MODEL`, `DEM`, `DEM_UNITS` and `COVARIATES`."""
    add_model_parameter(algorithm)
    add_dem_parameter(
        algorithm,
        dem_optional,
        tr(
            "Ground levels on the datum that the model was fitted to, in any CRS, unit and resolution. "
            "A model that was fitted with a DEM needs one."
        ),
    )
    add_dem_units_parameter(algorithm)
    add_covariates_parameter(algorithm)


def model_path(run: Run) -> Path:
    return Path(run.algorithm.parameterAsFile(run.parameters, "MODEL", run.context))


def read_model(run: Run, dem: "Raster | None" = None) -> "ModelOnSite":
    """The model on `dem`, or else on the parameter `DEM`."""
    from ...geodata.surroundings import open_surroundings
    from ...products.model_file import load_model
    from ...products.model_on_site import ModelOnSite

    site = load_model(model_path(run))
    dem = dem or read_dem(run)
    if dem is None and site.terrain_scale is not None:
        raise RockheadError("The model was fitted on terrain, so it needs a DEM: choose one.")
    covariates = tuple(read_covariates(run, site.covariates))
    surroundings = open_surroundings(site.crs, dem, site.terrain_scale, covariates, run.progress)
    unit = read_unit(run, "DEM_UNITS", 1.0 if dem else site.vertical_unit)
    model = ModelOnSite(site, dem, covariates, surroundings, unit)
    model.check_dem(run.progress)
    return model
