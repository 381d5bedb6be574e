"""A saved model mapped for each polygon of a sheet index."""

import hashlib
from collections import Counter
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsProcessingOutputFile,
    QgsProcessingOutputNumber,
    QgsProcessingOutputRasterLayer,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFolderDestination,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterNumber,
)

from ..errors import RockheadError
from .shared.algorithm import RockheadAlgorithm, tr
from .shared.map_outputs import MAP_LIBRARIES, add_cell_parameters, map_kinds
from .shared.model_inputs import add_model_parameter, model_path, read_model
from .shared.raster_inputs import add_covariates_parameter, add_dem_units_parameter, open_dem, raster_layers
from .shared.run import Run
from .shared.styling import load
from .shared.versions import versions


class Algorithm(RockheadAlgorithm):
    group_id = "use"
    libraries = MAP_LIBRARIES

    def displayName(self) -> str:
        return tr("Map sheets")

    def initAlgorithm(self, _configuration: Any = None) -> None:
        kinds = Qgis.ProcessingSourceType
        add_model_parameter(self)
        self.add(
            QgsProcessingParameterFeatureSource("SHEETS", tr("Sheet index"), [kinds.VectorPolygon]),
            tr("A polygon for each sheet, in any CRS. A sheet has the cells whose centres are in it."),
        )
        self.add(
            QgsProcessingParameterField("NAME_FIELD", tr("Sheet name"), None, "SHEETS", optional=True),
            tr("Names the files; unset, row numbers do. Unsafe characters become _; repeats are numbered."),
        )
        self.add(
            QgsProcessingParameterMultipleLayers("DEMS", tr("DEM, or its tiles"), kinds.Raster),
            tr(
                "One raster or many tiles. Include those around the sheets: terrain looks beyond their edges."
            ),
        )
        add_cell_parameters(self)
        add_dem_units_parameter(self)
        add_covariates_parameter(self)
        self.add(
            QgsProcessingParameterNumber("JOBS", tr("Number of jobs"), defaultValue=1, minValue=1),
            tr("To share the sheets between processes or machines. A last run with 1 makes the mosaics."),
            advanced=True,
        )
        self.add(
            QgsProcessingParameterNumber("JOB", tr("This job's number"), defaultValue=1, minValue=1),
            tr("From 1 to the number of jobs. Job 2 of 8 maps the 2nd, 10th, 18th sheet, and so on."),
            advanced=True,
        )
        self.add(
            QgsProcessingParameterFolderDestination("OUTPUT_FOLDER", tr("Folder for the sheets")),
            tr("It gets level, depth and SD for each sheet, a VRT mosaic of each, and the table sheets.csv."),
        )
        for kind in ("level", "depth", "sd"):
            self.addOutput(QgsProcessingOutputRasterLayer(f"OUTPUT_{kind.upper()}", map_kinds()[kind].title))
        self.addOutput(QgsProcessingOutputFile("OUTPUT_TABLE", tr("How each sheet went")))
        self.addOutput(QgsProcessingOutputNumber("MADE", tr("Sheets made")))
        self.addOutput(QgsProcessingOutputNumber("KEPT", tr("Sheets that were up to date")))
        self.addOutput(QgsProcessingOutputNumber("FAILED", tr("Sheets that failed")))

    def execute(self, run: Run) -> dict[str, Any]:
        from ..geodata.cells import texts
        from ..geodata.map_area import dem_grid, outlines_in
        from ..geodata.mosaic import mosaic
        from ..products.sheet_index import index_sheets
        from ..products.sheets import KINDS, SheetSeries, SheetSettings
        from .shared.tables import read_table

        job, jobs, folder = run.integer("JOB"), run.integer("JOBS"), run.output_file("OUTPUT_FOLDER")
        if job > jobs:
            raise RockheadError(f"There is no job {job} of {jobs}: set JOB from 1 to JOBS.")
        tiles = [
            open_dem(run, layer) for layer, _ in run.progress.part(0, 0).each(raster_layers(run, "DEMS"))
        ]
        if not tiles or folder is None:
            raise RockheadError("Sheets need a DEM and a folder: choose both.")
        dem = mosaic(tiles)
        model = read_model(run, dem)
        grid = dem_grid(dem, model.site.crs, run.optional_number("CELL_SIZE"))
        index, field = read_table(run, "SHEETS"), run.text("NAME_FIELD")
        names = texts(index.column(field)) if field else [str(row + 1) for row in range(len(index))]
        sheets = index_sheets(names, outlines_in(index.geometries(), index.crs, grid.crs))

        settings = SheetSettings(
            folder, grid, run.optional_number("MAX_DISTANCE"), _identity(model_path(run))
        )
        series = SheetSeries(model, settings, run.progress)
        series.check(sheets)
        outcomes = series.map(sheets[job - 1 :: jobs])
        counts = Counter(outcome.status for outcome in outcomes)
        results: dict[str, Any] = {status.upper(): counts[status] for status in ("made", "kept", "failed")}
        run.feedback.pushInfo(
            tr("Sheets made: {MADE}; up to date: {KEPT}; failed: {FAILED}.").format(**results)
        )
        if jobs == 1:
            series.assemble(outcomes)
            results["OUTPUT_TABLE"] = str(settings.table)
            load(run, settings.table, tr("How each sheet went"))
            for name in KINDS:
                kind = map_kinds()[name]
                results[f"OUTPUT_{name.upper()}"] = str(settings.mosaic(name))
                load(run, settings.mosaic(name), kind.title, kind.style, kind.order)
        return {"OUTPUT_FOLDER": str(folder), **results}


def _identity(model: Path) -> str:
    return f"{hashlib.sha256(model.read_bytes()).hexdigest()} {versions([])['Rockhead']}"
