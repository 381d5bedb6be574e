"""The DEM and covariates: their parameters, and their layers read as QGIS shows them."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsProcessingParameterEnum,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterRasterLayer,
    QgsProcessingUtils,
    QgsProviderRegistry,
    QgsRasterLayer,
)

from ...errors import RockheadError
from ...geodata.units import FOOT
from .algorithm import RockheadAlgorithm, tr
from .run import Run

if TYPE_CHECKING:
    from ...geodata.rasters import Raster, RasterFile

RASTER_LIBRARIES = ("numpy", "scipy", "rasterio", "pyproj")


def unit_parameter(name: str, description: str) -> QgsProcessingParameterEnum:
    return QgsProcessingParameterEnum(name, description, [tr("Metres"), tr("Feet")], optional=True)


def read_unit(run: Run, name: str, unset: float = 1.0) -> float:
    """Metres in the unit that a `unit_parameter` holds."""
    return (1.0, FOOT)[run.choice(name)] if run.given(name) else unset


def add_dem_parameter(algorithm: RockheadAlgorithm, optional: bool = True, help_text: str = "") -> None:
    algorithm.add(
        QgsProcessingParameterRasterLayer("DEM", tr("Ground levels (DEM)"), optional=optional),
        help_text or tr("A raster of bare-earth ground levels, in any CRS. Maps cover its valid cells."),
    )


def add_dem_units_parameter(algorithm: RockheadAlgorithm) -> None:
    algorithm.add(
        unit_parameter("DEM_UNITS", tr("Vertical unit of the DEM")),
        tr("Results are in this unit. Unset means metres; it must be set if the CRS or band is in feet."),
        advanced=True,
    )


def add_covariates_parameter(algorithm: RockheadAlgorithm) -> None:
    algorithm.add(
        QgsProcessingParameterMultipleLayers(
            "COVARIATES", tr("Covariates"), Qgis.ProcessingSourceType.Raster, optional=True
        ),
        tr(
            "Further rasters that may tell of rockhead, such as geophysics, on any grid. A saved model "
            "needs those that it was fitted with, and finds them by file name or layer name, in any order."
        ),
        advanced=True,
    )


def wkt(crs: QgsCoordinateReferenceSystem) -> str:
    """Empty for a missing CRS."""
    return crs.toWkt(Qgis.CrsWktVariant.Preferred) if crs.isValid() else ""


def read_dem(run: Run) -> "Raster | None":
    """Its `labelled_feet` says whether the user must state vertical units; `DEM_UNITS` is checked here."""
    if not run.given("DEM"):
        return None
    dem = open_dem(run, raster_layer(run, "DEM"))
    # A dialog starts on the active or first raster, which after a run is one of its maps.
    if dem.is_result:
        raise RockheadError(f"'{dem.name}' is a map that Rockhead made, not ground levels: choose the DEM.")
    return dem


def open_dem(run: Run, layer: QgsRasterLayer) -> "RasterFile":
    dem = open_raster(layer, layer.name(), read_unit(run, "DEM_UNITS"))
    if dem.labelled_feet and not run.given("DEM_UNITS"):
        also = " and of the boreholes (BOREHOLE_UNITS)" * bool(
            run.algorithm.parameterDefinition("BOREHOLE_UNITS")
        )
        raise RockheadError(
            f"The CRS or band of the DEM '{dem.name}' is in feet, so its heights may be feet or metres: "
            f"under Advanced, set the vertical unit of the DEM (DEM_UNITS){also}."
        )
    return dem


def read_covariates(run: Run, wanted: Sequence[str] | None = None) -> "list[Raster]":
    """The covariates in order of name; or those that a model wants, in its order."""
    layers = raster_layers(run, "COVARIATES")
    stems = Counter(_file_name(layer).casefold() for layer in layers)
    names = [
        _file_name(layer) if stems[_file_name(layer).casefold()] == 1 else layer.name() for layer in layers
    ]
    for name, count in Counter(name.casefold() for name in names).items():
        if count > 1:
            raise RockheadError(
                f"{count} covariates are called '{name}', and a model knows them by name: "
                "give each layer or file a name of its own."
            )

    known = dict(zip(map(str.casefold, names), layers, strict=True))
    if wanted is None:
        return [open_raster(known[name.casefold()], name) for name in sorted(names)]
    known = {layer.name().casefold(): layer for layer in layers} | known
    if missing := [name for name in wanted if name.casefold() not in known]:
        raise RockheadError(
            f"The model was fitted with covariates that are missing ({', '.join(map(repr, missing))}): "
            "add them to Covariates, as files or layers of those names."
        )
    if len(layers) > len(wanted):
        run.feedback.pushWarning(tr("Covariates that the model was not fitted with are ignored."))
    return [open_raster(known[name.casefold()], name) for name in wanted]


def _file_name(layer: QgsRasterLayer) -> str:
    """What the desktop and `qgis_process` would both call it. A temporary file's name tells nothing."""
    parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    path = Path(parts.get("path") or "")
    if path.is_relative_to(QgsProcessingUtils.tempFolder()):
        return layer.name()
    return parts.get("layerName") or path.stem or layer.name()


def raster_layer(run: Run, name: str) -> QgsRasterLayer:
    layer = run.algorithm.parameterAsRasterLayer(run.parameters, name, run.context)
    if layer is None or not layer.isValid():
        raise RockheadError(run.algorithm.invalidRasterError(run.parameters, name))
    return layer


def raster_layers(run: Run, name: str) -> list[QgsRasterLayer]:
    if not run.given(name):
        return []
    layers = run.algorithm.parameterAsLayerList(run.parameters, name, run.context)
    given = run.parameters[name]
    # QGIS silently leaves out what it cannot load.
    if len(layers) < (len(given) if isinstance(given, list) else 1) or not all(
        isinstance(layer, QgsRasterLayer) and layer.isValid() for layer in layers
    ):
        raise RockheadError(f"Not everything in {name} is a raster that QGIS can open: check {given}.")
    return layers


def open_raster(layer: QgsRasterLayer, name: str, unit: float = 1.0) -> "RasterFile":
    """The band that the layer shows, with the CRS and nodata values set on the layer."""
    from ...geodata.rasters import RasterFile, RasterSource

    if layer.providerType() != "gdal":
        raise RockheadError(
            f"The raster '{layer.name()}' is a web service or a virtual layer ({layer.providerType()}), "
            "not a file: export the area that you need as a GeoTIFF of raw values, and use that."
        )
    shown = layer.renderer().usesBands() if layer.renderer() else []
    band = shown[0] if len(shown) == 1 and shown[0] > 0 else 1
    provider = layer.dataProvider()
    nodata = tuple(
        (
            -math.inf if math.isnan(span.min()) else span.min(),
            math.inf if math.isnan(span.max()) else span.max(),
        )
        for span in provider.userNoDataValues(band)
        if not (math.isnan(span.min()) and math.isnan(span.max()))
    )
    use_file_nodata = provider.useSourceNoDataValue(band) or not provider.sourceHasNoDataValue(band)
    path = layer.source().partition("|")[0]
    return RasterFile(RasterSource(path, name, band, wkt(layer.crs()), nodata, use_file_nodata, unit))
