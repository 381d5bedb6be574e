"""Where to drill next."""

from dataclasses import replace
from typing import Any

from qgis.core import (
    Qgis,
    QgsProcessingOutputNumber,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterNumber,
)

from ...ui import design_styles
from ..errors import RockheadError
from .shared.algorithm import RockheadAlgorithm, tr
from .shared.map_outputs import optional_number
from .shared.model_inputs import add_model_parameters, read_model
from .shared.raster_inputs import RASTER_LIBRARIES
from .shared.run import Run
from .shared.styling import present

MAX_COUNT = 1000


class Algorithm(RockheadAlgorithm):
    group_id = "use"
    libraries = (*RASTER_LIBRARIES, "shapely")

    def displayName(self) -> str:
        return tr("Suggest where to drill next")

    def initAlgorithm(self, _config: Any = None) -> None:
        kind, number = Qgis.ProcessingSourceType, Qgis.ProcessingNumberParameterType
        source = QgsProcessingParameterFeatureSource
        add_model_parameters(self)
        self.add(
            source("AREA", tr("Area or corridor"), [kind.VectorPolygon, kind.VectorLine]),
            tr("Where rockhead must be known better: polygons, or lines for a corridor."),
        )
        self.add(
            QgsProcessingParameterNumber(
                "COUNT", tr("Number of holes"), number.Integer, 10, False, 1, MAX_COUNT
            ),
            tr("How many places to rank. The first few are the same however many you ask for."),
        )
        self.add(
            source("CANDIDATES", tr("Candidate points"), [kind.VectorPoint], optional=True),
            tr(
                "Choose only among these places; their attributes are kept. They must be inside an area of "
                "polygons, but may lie beside a corridor. Unset, anywhere in the area will do."
            ),
        )
        self.add(
            source("NO_GO", tr("No-go areas"), [kind.VectorPolygon], optional=True),
            tr("No hole is placed in these polygons, though the uncertainty under them still counts."),
        )
        self.add(
            optional_number("DESIGN_LEVEL", tr("Design level")),
            tr("Draws holes to where it is in doubt whether rock is above this level. In the DEM's unit."),
        )
        self.add(
            QgsProcessingParameterNumber(
                "CORRIDOR_WIDTH", tr("Corridor width (metres)"), number.Double, 10, False, 0.1
            ),
            tr("The whole width of the strip that a line stands for."),
            advanced=True,
        )
        self.add(
            QgsProcessingParameterFeatureSink("OUTPUT", tr("Suggested holes"), kind.VectorPoint),
            tr("Ranked points, with each one's benefit and the depth to drill to for a 90 % chance of rock."),
        )
        self.addOutput(QgsProcessingOutputNumber("SD_BEFORE", tr("SD of rockhead over the area now")))
        self.addOutput(QgsProcessingOutputNumber("SD_AFTER", tr("SD expected after these holes")))

    def execute(self, run: Run) -> dict[str, Any]:
        import numpy as np
        import shapely

        from ..geodata.map_area import merged_polygons
        from ..geodata.units import unit_symbol
        from ..products.ground import FROM_COLLARS, Ground
        from ..products.suggestion_places import candidate_places, suggestion_table, united, within_dem
        from .shared.tables import read_table, write_new_table, write_table

        model, count = read_model(run), run.integer("COUNT")
        crs, progress = model.site.crs, run.progress
        shapes = read_table(run, "AREA").geometries(crs)
        area = united(shapes, run.number("CORRIDOR_WIDTH"))
        if area.is_empty:
            raise RockheadError("The area has no polygon or line: choose a layer, or a selection, with one.")
        area = within_dem(area, model, progress)
        no_go = merged_polygons(read_table(run, "NO_GO").geometries(crs) if run.given("NO_GO") else [None])
        offered = read_table(run, "CANDIDATES") if run.given("CANDIDATES") else None
        corridor = bool(np.any(shapely.get_dimensions(shapes) == 1))
        xy, rows = candidate_places(
            area, no_go, None if offered is None else offered.points(crs), corridor, count
        )
        if not len(xy):
            raise RockheadError(
                "No place is left for a hole: check that the candidate points lie in the area, "
                "and that the no-go areas do not cover everything."
            )
        if offered is not None and len(xy) < len(offered):
            progress.say(
                f"{len(offered) - len(xy)} of {len(offered)} candidates are left out: they are outside the "
                "area, in a no-go area, repeated or without a position."
            )
        if model.dem is None:
            progress.warn(FROM_COLLARS)

        level = run.number("DESIGN_LEVEL") * model.unit if run.given("DESIGN_LEVEL") else None
        chosen, columns = suggestion_table(Ground(model), area, xy, count, level, progress)
        if offered is None:
            output = write_new_table(run, "OUTPUT", columns, xy[chosen], crs)
        else:
            kept = replace(offered, rows=[offered.rows[row] for row in rows[chosen]])
            output = write_table(run, "OUTPUT", kept, columns, [offered.shapes[row] for row in rows[chosen]])
        if output:
            present(run, output, tr("Suggested holes"), design_styles.suggestions, 14)
        before, after = float(columns["sd_before"][0]), float(columns["sd_after"][-1])
        progress.say(
            f"These {len(chosen)} holes should bring the SD of rockhead over the area from {before:.2f} to "
            f"{after:.2f} {unit_symbol(model.unit)}."
        )
        return {"OUTPUT": output, "SD_BEFORE": before, "SD_AFTER": after}
