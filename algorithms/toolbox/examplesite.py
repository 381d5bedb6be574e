"""A synthetic site to try the tools on."""

from typing import Any

from qgis.core import Qgis, QgsProcessingParameterFeatureSink, QgsProcessingParameterNumber

from ...ui import borehole_styles, example_styles, raster_styles
from ..errors import RockheadError
from .shared.algorithm import RockheadAlgorithm, tr
from .shared.map_outputs import MAP_LIBRARIES, MapKind, add_raster_output, raster_paths
from .shared.run import Run
from .shared.styling import present


def _rasters() -> dict[str, MapKind]:
    return {
        "OUTPUT_DEM": MapKind(
            tr("Example DEM"), tr("Ground levels in metres, on 5 m cells."), 2, example_styles.ground, True
        ),
        "OUTPUT_TRUTH": MapKind(
            tr("True rockhead level"), tr("The surface that a map should find."), 1, raster_styles.level, True
        ),
    }


def _layers() -> dict[str, tuple[Qgis.WkbType, MapKind]]:
    """Each output is named for the attribute of the site that it holds."""
    holes = tr("With hole_id, easting, northing, ground_level, depth, reached_rock and final_depth.")
    logs = tr("The holes' logs. Their strata are alluvium, till and rock.")
    bare = tr("Where rock is at the surface.")
    tunnel = tr("A line whose Z is the level of a tunnel's axis.")
    piles = tr("Points with a toe_level.")
    shape, styles = Qgis.WkbType, example_styles
    return {
        "OUTPUT_BOREHOLES": (shape.Point, MapKind(tr("Example boreholes"), holes, 14, borehole_styles.picks)),
        "OUTPUT_INTERVALS": (shape.NoGeometry, MapKind(tr("Example intervals"), logs, 0, None)),
        "OUTPUT_OUTCROPS": (shape.Polygon, MapKind(tr("Example outcrops"), bare, 11, styles.outcrops)),
        "OUTPUT_ALIGNMENT": (shape.LineStringZ, MapKind(tr("Example tunnel"), tunnel, 12, styles.alignment)),
        "OUTPUT_PILES": (shape.Point, MapKind(tr("Example piles"), piles, 13, styles.piles)),
    }


class Algorithm(RockheadAlgorithm):
    group_id = "prepare"
    libraries = MAP_LIBRARIES

    def displayName(self) -> str:
        return tr("Make an example site")

    def initAlgorithm(self, _configuration: Any = None) -> None:
        self.add(
            QgsProcessingParameterNumber(
                "HOLES", tr("Number of boreholes"), defaultValue=240, minValue=5, maxValue=100_000
            ),
            tr("How many to drill, counting those that stop short of rock."),
        )
        self.add(
            QgsProcessingParameterNumber("SEED", tr("Random seed"), defaultValue=1, minValue=0),
            tr("The same seed gives the same site."),
            advanced=True,
        )
        for name, kind in _rasters().items():
            add_raster_output(self, name, kind)
        source = Qgis.ProcessingSourceType
        holding = {
            Qgis.WkbType.Point: source.VectorPoint,
            Qgis.WkbType.LineStringZ: source.VectorLine,
            Qgis.WkbType.Polygon: source.VectorPolygon,
            Qgis.WkbType.NoGeometry: source.Vector,
        }
        for name, (shape, kind) in _layers().items():
            sink = QgsProcessingParameterFeatureSink(name, kind.title, holding[shape], None, True)
            self.add(sink, kind.help_text)

    def execute(self, run: Run) -> dict[str, Any]:
        from ..geodata.geotiff import check_outputs
        from ..products.example import GRID, example_site, write_rasters
        from .shared.tables import write_new_table

        kinds = _rasters() | {name: kind for name, (_, kind) in _layers().items()}
        if not any(map(run.given, kinds)):
            raise RockheadError(f"Nothing was asked for: name at least one of {', '.join(kinds)}.")
        paths = raster_paths(run, list(_rasters()))
        check_outputs(paths.values(), [])
        site = example_site(run.integer("SEED"), run.integer("HOLES"))
        write_rasters(site, paths.get("OUTPUT_DEM"), paths.get("OUTPUT_TRUTH"), run.progress)
        results = {name: str(path) for name, path in paths.items()}
        for name, (shape, _) in _layers().items():
            geometries, columns = getattr(site, name.removeprefix("OUTPUT_").lower())
            if destination := write_new_table(run, name, columns, geometries, GRID.crs, shape):
                results[name] = destination
        for name, destination in results.items():
            present(run, destination, kinds[name].title, kinds[name].style, kinds[name].order)
        return results
