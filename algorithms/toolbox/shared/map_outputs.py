"""The maps that fitting and `applymodel` write: their parameters, the checked request, and the writing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterNumber,
    QgsProcessingParameterRasterDestination,
    QgsProcessingParameterRasterLayer,
    QgsProcessingParameterString,
)

from ....ui import raster_styles
from ...errors import RockheadError
from ...progress import Progress
from .algorithm import RockheadAlgorithm, tr
from .raster_inputs import RASTER_LIBRARIES, open_raster, raster_layer
from .run import Run
from .styling import Style, present

if TYPE_CHECKING:
    from ...geodata.boreholes import Surroundings
    from ...geodata.grid import Bounds, Grid
    from ...geodata.map_area import MapArea
    from ...geodata.rasters import Raster
    from ...products.maps import Mapper, Product, RockheadMaps
    from ...products.site_model import SiteModel

MAP_LIBRARIES = (*RASTER_LIBRARIES, "shapely", "threadpoolctl")
DEFAULT_QUANTILES = "5,50,95"


@dataclass(frozen=True)
class MapKind:
    title: str
    help_text: str
    order: int  # in the layer tree, from the bottom
    style: Style | None
    usual: bool = False  # ticked when the dialog opens


def map_kinds() -> dict[str, MapKind]:
    """By the name of the output, less "OUTPUT_"."""
    return {
        "level": MapKind(
            tr("Rockhead level"),
            tr("The expected level of rock, never above the DEM."),
            7,
            raster_styles.level,
            usual=True,
        ),
        "depth": MapKind(
            tr("Depth to rock"),
            tr("The expected depth of rock below the DEM. Level plus depth is the DEM."),
            6,
            raster_styles.depth,
            usual=True,
        ),
        "sd": MapKind(
            tr("Uncertainty (SD)"),
            tr("The standard deviation of the depth that a new hole would find."),
            5,
            raster_styles.sd,
            usual=True,
        ),
        "distance": MapKind(
            tr("Distance to a hole"),
            tr("Distance to the nearest hole, in the map's units. It is drawn as a veil over extrapolation."),
            9,
            None,
            usual=True,
        ),
        "quantiles": MapKind(
            tr("Depth quantiles"),
            tr("A band per quantile. Rock is shallower than depth_p95 with a chance of 95 %."),
            3,
            raster_styles.depth,
        ),
        "level_quantiles": MapKind(
            tr("Level quantiles"),
            tr("A band per quantile: design surfaces. Rock is lower than level_p05 with a chance of 5 %."),
            4,
            raster_styles.level,
        ),
        "probability": MapKind(
            tr("Probability of rock above the design level"),
            tr("From 0 to 1. It needs a design level or a design surface."),
            8,
            raster_styles.probability,
        ),
    }


def optional_number(name: str, description: str) -> QgsProcessingParameterNumber:
    kind = Qgis.ProcessingNumberParameterType.Double
    return QgsProcessingParameterNumber(name, description, kind, optional=True)


def add_quantiles_parameter(algorithm: RockheadAlgorithm) -> None:
    algorithm.add(
        QgsProcessingParameterString("QUANTILES", tr("Quantiles (%)"), DEFAULT_QUANTILES, optional=True),
        tr("Percentages from 0.1 to 99.9, separated by commas."),
        advanced=True,
    )


def add_cell_parameters(algorithm: RockheadAlgorithm) -> None:
    algorithm.add(
        optional_number("CELL_SIZE", tr("Cell size")),
        tr("In the units of the DEM's CRS, or metres if that is in degrees. Unset, the DEM's own."),
    )
    algorithm.add(
        optional_number("MAX_DISTANCE", tr("Greatest distance from a hole")),
        tr("Cells further than this from every hole are left empty. In the same units as the cell size."),
        advanced=True,
    )


def add_raster_output(algorithm: RockheadAlgorithm, name: str, kind: MapKind) -> None:
    output = QgsProcessingParameterRasterDestination(name, kind.title, None, True, kind.usual)
    algorithm.add(output, kind.help_text)


def add_map_parameters(algorithm: RockheadAlgorithm) -> None:
    algorithm.add(
        QgsProcessingParameterExtent("EXTENT", tr("Extent to map"), optional=True),
        tr("It grows to whole cells and stops at the DEM's edge. Unset, the whole DEM is mapped."),
    )
    add_cell_parameters(algorithm)
    polygons = [Qgis.ProcessingSourceType.VectorPolygon]
    algorithm.add(
        QgsProcessingParameterFeatureSource("MASK", tr("Mask"), polygons, optional=True),
        tr("Only cells whose centres are in these polygons are mapped, and the map is cropped to them."),
        advanced=True,
    )
    add_quantiles_parameter(algorithm)
    algorithm.add(
        optional_number("DESIGN_LEVEL", tr("Design level")),
        tr("For the probability map: the level that rock may lie above, in the DEM's unit and datum."),
        advanced=True,
    )
    algorithm.add(
        QgsProcessingParameterRasterLayer("DESIGN_SURFACE", tr("Design surface"), optional=True),
        tr("In place of one design level: a raster of levels, on any grid, in the DEM's unit and datum."),
        advanced=True,
    )
    for name, kind in map_kinds().items():
        add_raster_output(algorithm, f"OUTPUT_{name.upper()}", kind)


def read_percentages(run: Run) -> tuple[float, ...]:
    from ...products.quantiles import parse_percentages

    typed = run.parameters.get("QUANTILES")
    text = ",".join(map(str, typed)) if isinstance(typed, list | tuple) else run.text("QUANTILES")
    return parse_percentages(text.strip() or DEFAULT_QUANTILES)


def raster_paths(run: Run, names: Sequence[str]) -> dict[str, Path]:
    """Where to write each of these raster outputs that was asked for."""
    paths = {
        name: run.algorithm.parameterAsOutputLayer(run.parameters, name, run.context)
        for name in names
        if run.given(name)
    }
    return {name: Path(path if Path(path).suffix else f"{path}.tif") for name, path in paths.items() if path}


@dataclass(frozen=True)
class MapRequest:
    dem: "Raster"
    area: "MapArea"
    maps: "RockheadMaps"
    paths: dict[str, Path]  # by output name, the algorithm's own rasters included


def read_map_request(
    run: Run, dem: "Raster | None", crs: str, covariates: "Sequence[Raster]" = (), also: Sequence[str] = ()
) -> MapRequest | None:
    """Check the maps asked for, before any long work. None if there are none.

    `crs` is the model's, and `also` names further raster outputs that the algorithm has.
    """
    from ...geodata.geotiff import check_outputs
    from ...geodata.rasters import Raster
    from ...products.maps import RockheadMaps

    outputs = {f"OUTPUT_{kind.upper()}": kind for kind in map_kinds()}
    paths = raster_paths(run, [*outputs, *also])
    if not paths:
        return None
    if dem is None:
        raise RockheadError("Maps need a DEM: choose one, or skip the raster outputs.")
    design = _read_design(run, dem, wanted="OUTPUT_PROBABILITY" in paths)
    rasters = [raster for raster in (dem, design, *covariates) if isinstance(raster, Raster)]
    check_outputs(paths.values(), [file for raster in rasters for file in raster.files])
    kinds = {kind: paths[name] for name, kind in outputs.items() if name in paths}
    area = _read_area(run, dem, crs)
    if isinstance(design, Raster) and not design.overlaps(area.grid):
        raise RockheadError(f"The design surface '{design.name}' is off the map: check its CRS.")
    for covariate in covariates:
        if not covariate.overlaps(area.grid):
            run.feedback.pushWarning(
                tr("The covariate '{}' is off the map: check its CRS.").format(covariate.name)
            )
    return MapRequest(dem, area, RockheadMaps(kinds, read_percentages(run), design), paths)


def _read_design(run: Run, dem: "Raster", wanted: bool) -> "float | Raster | None":
    given = [name for name in ("DESIGN_LEVEL", "DESIGN_SURFACE") if run.given(name)]
    if not wanted:
        if given:
            run.feedback.pushWarning(tr("The design level is unused: ask for the probability map too."))
        return None
    if len(given) != 1:
        raise RockheadError(
            "The probability map needs a design level (DESIGN_LEVEL) or a design surface (DESIGN_SURFACE): "
            "under Advanced, give exactly one."
        )
    if given == ["DESIGN_LEVEL"]:
        return run.number("DESIGN_LEVEL") * dem.unit
    layer = raster_layer(run, "DESIGN_SURFACE")
    return open_raster(layer, layer.name(), dem.unit)


def _read_area(run: Run, dem: "Raster", crs: str) -> "MapArea":
    from ...geodata.map_area import dem_grid, map_area, merged_polygons, outlines_in
    from .tables import read_table

    grid = dem_grid(dem, crs, run.optional_number("CELL_SIZE"))
    mask = None
    if run.given("MASK"):
        table = read_table(run, "MASK")
        mask = merged_polygons(outlines_in(table.geometries(), table.crs, grid.crs))
    extent = _read_extent(run, grid, dem) if run.given("EXTENT") else None
    return map_area(grid, extent, mask, run.optional_number("MAX_DISTANCE"))


def _read_extent(run: Run, grid: "Grid", dem: "Raster") -> "Bounds":
    from ...geodata.crs import is_geographic
    from ...geodata.grid import bounds_in

    crs = QgsCoordinateReferenceSystem.fromWkt(grid.crs)
    box = run.algorithm.parameterAsExtent(run.parameters, "EXTENT", run.context, crs)
    bounds = (box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum())
    if box.isEmpty():
        raise RockheadError("The extent has no area: give it as xmin,xmax,ymin,ymax [CRS].")
    in_degrees = is_geographic(dem.crs) and max(map(abs, bounds)) <= 360  # typed without a CRS
    return bounds_in(bounds, dem.crs, grid.crs) if in_degrees else bounds


def write_maps(
    run: Run,
    request: MapRequest | None,
    site: "SiteModel",
    surroundings: "Surroundings",
    progress: Progress,
    more: "Callable[[Mapper], Sequence[Product]] | None" = None,
) -> dict[str, Any]:
    """Write the maps in one pass, with `more` products for the outputs in `also`, and return the outputs."""
    from ...products.maps import open_mapper

    if request is None:
        return {}
    mapper = open_mapper(site, request.dem, surroundings, request.area)
    height, width = request.area.grid.shape
    progress.say(f"Mapping {width:,} by {height:,} cells, each {request.area.grid.cell[0]:g} wide.")
    mapper.write([*request.maps.products(mapper), *(more(mapper) if more else ())], progress)
    for name, path in request.maps.paths.items():
        kind = map_kinds()[name]
        title, style = kind.title, kind.style or partial(raster_styles.veil, spacing=mapper.hole_spacing())
        if name == "probability":
            title = tr("Probability of rock above {}").format(request.maps.design_name(request.dem.unit))
        present(run, path, title, style, kind.order)
    return {name: str(path) for name, path in request.paths.items()}
