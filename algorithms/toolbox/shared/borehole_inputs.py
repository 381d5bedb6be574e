"""Boreholes in: the parameters that the fitting algorithms and `validate` share."""

from typing import TYPE_CHECKING

from qgis.core import (
    Qgis,
    QgsProcessingParameterCrs,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterNumber,
)

from .algorithm import RockheadAlgorithm, tr
from .raster_inputs import (
    RASTER_LIBRARIES,
    add_covariates_parameter,
    add_dem_parameter,
    add_dem_units_parameter,
    unit_parameter,
)
from .run import Run

if TYPE_CHECKING:
    from .borehole_reading import BoreholeInput

BOREHOLE_LIBRARIES = (*RASTER_LIBRARIES, "shapely")
DEFAULT_SEED = 1

_Source = Qgis.ProcessingSourceType


def add_borehole_parameters(algorithm: RockheadAlgorithm) -> None:
    """All of "Boreholes in", with `SEED`."""
    algorithm.add(
        # With points named beside it, the dialog would list no spreadsheet.
        QgsProcessingParameterFeatureSource("INPUT", tr("Boreholes"), [_Source.Vector]),
        tr(
            "A point layer with a row for each hole, in any CRS. For a spreadsheet without geometry, "
            "name its coordinate columns and CRS under Advanced."
        ),
    )
    _add_columns(algorithm)
    add_dem_parameter(
        algorithm,
        help_text=tr(
            "A raster of bare-earth ground levels, in any CRS. Maps need it, and cover its valid cells. "
            "With collar levels, a model can be fitted without it."
        ),
    )
    algorithm.add(
        QgsProcessingParameterFeatureSource(
            "OUTCROPS", tr("Outcrops"), [_Source.VectorAnyGeometry], optional=True
        ),
        tr("Points, lines or polygons where rock is at the surface. Beside a hole, its log wins."),
    )
    add_coordinates(algorithm)
    add_levels(algorithm)
    add_covariates_parameter(algorithm)
    add_seed(algorithm)


def add_seed(algorithm: RockheadAlgorithm) -> None:
    algorithm.add(
        QgsProcessingParameterNumber("SEED", tr("Random seed"), defaultValue=DEFAULT_SEED, minValue=0),
        tr("The same inputs and seed give the same result."),
        advanced=True,
    )


def read_boreholes(run: Run) -> "BoreholeInput":
    """The checked site, with the table that it came from. The log is told what became of the rows."""
    from .borehole_reading import read

    return read(run)


def column_parameter(name: str, description: str, likely: str = "") -> QgsProcessingParameterField:
    """An optional column of `INPUT`. Only a dialog preselects `likely`: a script's run never does."""
    parameter = QgsProcessingParameterField(name, description, None, "INPUT", optional=True)
    if likely:
        parameter.setGuiDefaultValueOverride(likely)
    return parameter


def _add_columns(algorithm: RockheadAlgorithm) -> None:
    algorithm.add(
        column_parameter("DEPTH_FIELD", tr("Depth to rock (this or the next)"), "depth"),
        tr(
            "Depth to rock below the collar. For a hole that stopped short, how far down soil is proved; "
            "it may be typed as &gt;15. Choose either this or the rock level."
        ),
    )
    algorithm.add(
        column_parameter("LEVEL_FIELD", tr("Rock level, in place of a depth")),
        tr(
            "Rock level above the datum, in place of a depth. For a hole that stopped short, the level "
            "down to which soil is proved; it may be typed as &lt;15."
        ),
    )
    algorithm.add(
        column_parameter("REACHED_FIELD", tr("Reached rock (yes or no)"), "reached_rock"),
        tr(
            "No, N, false or 0 for a hole that stopped short of rock, which is then a lower bound. "
            "Without this column, every plain number is rock."
        ),
    )
    add_collar_column(algorithm)
    algorithm.add(
        column_parameter("ID_FIELD", tr("Hole id"), "hole_id"), tr("Names the holes in messages and reports.")
    )


def add_collar_column(algorithm: RockheadAlgorithm) -> None:
    algorithm.add(
        column_parameter("GROUND_FIELD", tr("Collar level"), "ground_level"),
        tr("The ground level at the hole when it was drilled. Where there is none, the DEM gives it."),
    )


def add_levels(algorithm: RockheadAlgorithm) -> None:
    double = Qgis.ProcessingNumberParameterType.Double
    algorithm.add(
        unit_parameter("BOREHOLE_UNITS", tr("Vertical unit of the boreholes")),
        tr("Of depths and levels. Unset means metres; it must be set if the DEM's CRS or band is in feet."),
        advanced=True,
    )
    add_dem_units_parameter(algorithm)
    algorithm.add(
        QgsProcessingParameterNumber("COLLAR_OFFSET", tr("Offset to the DEM's datum"), double, 0),
        tr(
            "Added to the boreholes' collar and rock levels, in their own unit, to bring a site or chart "
            "datum to the DEM's."
        ),
        advanced=True,
    )
    algorithm.add(
        QgsProcessingParameterNumber(
            "COLLAR_TOLERANCE", tr("Accepted gap between collars and DEM"), double, None, True, 0
        ),
        tr(
            "Collars that plainly do not fit the DEM stop the run. If the whole site has been dug or filled "
            "since it was drilled, give the typical difference to accept, in the boreholes' unit."
        ),
        advanced=True,
    )


def add_coordinates(algorithm: RockheadAlgorithm) -> None:
    algorithm.add(
        column_parameter("X_FIELD", tr("Easting or longitude (for a table)")),
        tr("For a table without geometry. The numbers may be text, such as 7,623.01 or 7623,01."),
        advanced=True,
    )
    algorithm.add(
        column_parameter("Y_FIELD", tr("Northing or latitude (for a table)")),
        tr("For a table without geometry, with the easting or longitude."),
        advanced=True,
    )
    algorithm.add(
        QgsProcessingParameterCrs("CRS", tr("CRS of those columns"), optional=True),
        tr("For a local site grid in metres and no DEM, any projected CRS in metres will do."),
        advanced=True,
    )
