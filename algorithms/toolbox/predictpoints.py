"""Predictions at points, such as piles."""

from collections import Counter
from typing import Any

from qgis.core import Qgis, QgsProcessingParameterFeatureSink, QgsProcessingParameterFeatureSource

from ...ui import design_styles
from ..errors import RockheadError
from .shared.algorithm import RockheadAlgorithm, tr
from .shared.borehole_inputs import BOREHOLE_LIBRARIES, column_parameter
from .shared.map_outputs import add_quantiles_parameter, read_percentages
from .shared.model_inputs import add_model_parameters, read_model
from .shared.run import Run
from .shared.styling import present


class Algorithm(RockheadAlgorithm):
    group_id = "use"
    libraries = BOREHOLE_LIBRARIES

    def displayName(self) -> str:
        return tr("Predict at points")

    def initAlgorithm(self, _configuration: Any = None) -> None:
        points = Qgis.ProcessingSourceType.VectorPoint
        add_model_parameters(self)
        self.add(
            QgsProcessingParameterFeatureSource("INPUT", tr("Points"), [points]),
            tr("Piles, planned holes or any other points, in any CRS."),
        )
        self.add(
            column_parameter("GROUND_FIELD", tr("Ground level")),
            tr("It replaces the DEM's height at the point, and depths are below it. In the results' unit."),
        )
        self.add(
            column_parameter("LEVEL_FIELD", tr("Level to compare, such as the toe"), "toe_level"),
            tr("Adds the probability, from 0 to 1, that rock lies above this level. In the results' unit."),
        )
        add_quantiles_parameter(self)
        self.add(
            QgsProcessingParameterFeatureSink("OUTPUT", tr("Rockhead at points"), points),
            tr("The input's rows in order, with rock_level, rock_depth, rock_sd and the depth quantiles."),
        )

    def execute(self, run: Run) -> dict[str, Any]:
        import numpy as np

        from ..geodata.cells import numbers
        from ..geodata.outcomes import Ledger
        from ..products.points import predict_points
        from .shared.tables import read_table, write_table

        model, table = read_model(run), read_table(run, "INPUT")
        ground, level = (
            numbers(table.column(field), model.unit) if field else None
            for field in (run.text("GROUND_FIELD"), run.text("LEVEL_FIELD"))
        )
        if ground is None and model.dem is None:
            raise RockheadError("Nothing gives the ground level: choose a DEM, or a column (GROUND_FIELD).")
        ground = np.full(len(table), np.nan) if ground is None else ground
        ledger = Ledger(len(table))
        ledger.flag(table.has_several_points(), "several points in one row", lambda _row: "the first is used")
        columns = predict_points(
            model, table.points(model.site.crs), ground, level, read_percentages(run), ledger, run.progress
        )
        for cause, count in Counter(note.cause for notes in ledger.notes.values() for note in notes).items():
            run.progress.warn(f"{count:,} of the {len(table):,} points: {cause}.")
        if destination := write_table(run, "OUTPUT", table, columns):
            present(run, destination, tr("Rockhead at points"), design_styles.points, 15)
        return {"OUTPUT": destination}
