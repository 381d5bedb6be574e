"""Slope, aspect and curvature rasters."""

from typing import Any

from qgis.core import QgsProcessingParameterBoolean

from ...ui import raster_styles
from ..errors import RockheadError
from .shared.algorithm import RockheadAlgorithm, tr
from .shared.map_outputs import MAP_LIBRARIES, MapKind, add_raster_output, raster_paths
from .shared.raster_inputs import add_dem_parameter, add_dem_units_parameter, open_dem, raster_layer
from .shared.run import Run
from .shared.styling import present


def _kinds() -> dict[str, MapKind]:
    return {
        "OUTPUT_SLOPE": MapKind(tr("Slope"), tr("In degrees."), 3, raster_styles.slope, usual=True),
        "OUTPUT_ASPECT": MapKind(
            tr("Aspect"),
            tr("The way downhill, in degrees clockwise from grid north. North is 360, and level ground 0."),
            2,
            raster_styles.aspect,
            usual=True,
        ),
        "OUTPUT_CURVATURE": MapKind(
            tr("Curvature"),
            tr("Minus the Laplacian of the ground, in 1/m: positive on ridges and negative in hollows."),
            1,
            raster_styles.curvature,
            usual=True,
        ),
    }


class Algorithm(RockheadAlgorithm):
    group_id = "prepare"
    libraries = MAP_LIBRARIES

    def displayName(self) -> str:
        return tr("Slope, aspect and curvature")

    def initAlgorithm(self, _configuration: Any = None) -> None:
        add_dem_parameter(self, optional=False)
        add_dem_units_parameter(self)
        self.add(
            QgsProcessingParameterBoolean("SMOOTH", tr("Smooth the ground first, as the models do"), False),
            tr("The models see the ground smoothed over 10 m, or over a cell if that is larger."),
        )
        for name, kind in _kinds().items():
            add_raster_output(self, name, kind)

    def execute(self, run: Run) -> dict[str, Any]:
        from ..products.terrain_maps import write_terrain

        paths = raster_paths(run, list(_kinds()))
        if not paths:
            raise RockheadError("No raster was asked for: choose at least one output, such as OUTPUT_SLOPE.")
        by_kind = {name.removeprefix("OUTPUT_").lower(): path for name, path in paths.items()}
        write_terrain(open_dem(run, raster_layer(run, "DEM")), by_kind, run.flag("SMOOTH"), run.progress)
        for name, path in paths.items():
            kind = _kinds()[name]
            present(run, path, kind.title, kind.style, kind.order)
        return {name: str(path) for name, path in paths.items()}
