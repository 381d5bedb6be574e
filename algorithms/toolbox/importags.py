"""AGS files to a borehole layer and an interval table."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import (
    Qgis,
    QgsProcessingOutputNumber,
    QgsProcessingParameterCrs,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFile,
)

from ..errors import RockheadError
from .shared.algorithm import RockheadAlgorithm, tr
from .shared.raster_inputs import wkt
from .shared.run import Run

if TYPE_CHECKING:
    from ..geodata.ags import AgsTables


class Algorithm(RockheadAlgorithm):
    group_id = "prepare"
    libraries = ("numpy", "shapely", "pyproj")

    def displayName(self) -> str:
        return tr("Import AGS files")

    def initAlgorithm(self, _configuration: Any = None) -> None:
        self.add(
            QgsProcessingParameterFile(
                "INPUT",
                tr("AGS file"),
                optional=True,
                fileFilter=tr("AGS files (*.ags *.AGS);;All files (*.*)"),
            ),
            tr("One AGS3 or AGS4 file. Give this or a folder."),
        )
        self.add(
            QgsProcessingParameterFile(
                "FOLDER",
                tr("Or a folder of AGS files"),
                Qgis.ProcessingFileParameterBehavior.Folder,
                optional=True,
            ),
            tr("Every .ags file in it and its subfolders. A bad file is reported, and the rest are read."),
        )
        self.add(
            QgsProcessingParameterCrs("CRS", tr("CRS of the eastings and northings"), optional=True),
            tr(
                "The grid that the holes were surveyed in, such as EPSG:27700 in Britain or EPSG:2326 in "
                "Hong Kong. Unset, it is the one that the files name; most name none."
            ),
        )
        self.add(
            QgsProcessingParameterFeatureSink(
                "OUTPUT_BOREHOLES", tr("Boreholes"), Qgis.ProcessingSourceType.VectorPoint, optional=True
            ),
            tr("A point for each hole, with lengths in metres. A hole without a position keeps its row."),
        )
        self.add(
            QgsProcessingParameterFeatureSink(
                "OUTPUT_INTERVALS", tr("Intervals"), Qgis.ProcessingSourceType.Vector, optional=True
            ),
            tr("Every GEOL row, split where the weathering grade or the core run changes."),
        )
        self.addOutput(QgsProcessingOutputNumber("FILES_SKIPPED", tr("Files that were not imported")))

    def execute(self, run: Run) -> dict[str, Any]:
        from ..geodata.ags import import_ags
        from .shared.tables import write_new_table

        crs = self.parameterAsCrs(run.parameters, "CRS", run.context)
        if run.given("CRS") and not crs.isValid() and isinstance(run.parameters["CRS"], str):
            raise RockheadError(f"QGIS knows no CRS '{run.text('CRS')}': give one such as EPSG:27700.")
        tables = import_ags(_files(run), wkt(crs), run.progress.part(0, 0.8))
        _sum_up(run, tables)
        return {
            "OUTPUT_INTERVALS": write_new_table(run, "OUTPUT_INTERVALS", tables.intervals),
            "OUTPUT_BOREHOLES": write_new_table(run, "OUTPUT_BOREHOLES", tables.holes, tables.xy, tables.crs),
            "FILES_SKIPPED": len(tables.skipped),
        }


def _files(run: Run) -> dict[str, Path]:
    from ..geodata.ags import ags_files

    given = [text for text in (run.text("INPUT"), run.text("FOLDER")) if text]
    if len(given) != 1:
        raise RockheadError("Choose either an AGS file (INPUT) or a folder of them (FOLDER).")
    path = Path(given[0])
    return ags_files(path) if path.is_dir() else {path.name: path}


def _sum_up(run: Run, tables: "AgsTables") -> None:
    import numpy as np

    from ..geodata.crs import crs_name

    progress, holes, intervals = run.progress, tables.holes, tables.intervals
    progress.say(tr("Imported {} holes and {} intervals.").format(len(tables.xy), len(intervals["top"])))
    if not tables.crs:
        progress.warn(
            tr("The files name no grid, so the boreholes have no CRS: set one here or on the layer.")
        )
    elif not run.given("CRS"):
        progress.warn(
            tr("No CRS was set, so the files' {} is taken for all holes.").format(crs_name(tables.crs))
        )
    if unplaced := np.isnan(tables.xy).any(axis=1).sum():
        progress.warn(tr("{} holes have no position, and are kept without a point.").format(unplaced))
    if local := sum("placed by local" in (problem or "") for problem in holes["problem"]):
        progress.warn(tr("{} holes are placed by local grid coordinates: check the CRS.").format(local))
    marked_holes = np.count_nonzero(holes["problem"])
    marked_rows = len(set(intervals["geol_row"][intervals["problem"].astype(bool)]))
    if marked_holes or marked_rows:
        progress.warn(
            tr("{} holes and {} GEOL rows have a note in the column 'problem'.").format(
                marked_holes, marked_rows
            )
        )
