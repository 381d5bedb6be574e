"""Interval logs to one rockhead pick a hole."""

from typing import TYPE_CHECKING, Any

from qgis.core import Qgis, QgsProcessingParameterFeatureSink, QgsProcessingParameterNumber

from ...ui import borehole_styles
from .shared.algorithm import RockheadAlgorithm, tr
from .shared.inclined_holes import MOVED_FIELDS, add_path_parameters, moved_shapes, read_paths
from .shared.log_inputs import add_log_parameters, read_log_tables, some_of
from .shared.raster_inputs import read_unit, unit_parameter
from .shared.rock_rules import add_rock_parameters, classify_intervals
from .shared.run import Run
from .shared.styling import present

if TYPE_CHECKING:
    from ..geodata.logs import Log
    from ..geodata.picking import Pick

_DOUBLE = Qgis.ProcessingNumberParameterType.Double


class Algorithm(RockheadAlgorithm):
    group_id = "prepare"
    libraries = ("numpy", "shapely", "pyproj")

    def displayName(self) -> str:
        return tr("Pick rockhead from logs")

    def initAlgorithm(self, _configuration: Any = None) -> None:
        add_log_parameters(self)
        add_rock_parameters(self)
        self.add(
            QgsProcessingParameterNumber(
                "MIN_THICKNESS", tr("Thickness that proves rock"), _DOUBLE, 1.5, minValue=0
            ),
            tr(
                "Thinner rock is skipped as a boulder or corestone, and a hole that ends in it is a short "
                "hole. In the unit of the logs, along the hole. Hong Kong practice asks for 5 m."
            ),
        )
        self.add(
            QgsProcessingParameterNumber(
                "ROCK_PERCENT",
                tr("Percentage of that thickness that must be rock"),
                _DOUBLE,
                100,
                False,
                50,
                100,
            ),
            tr("Below 100, thin seams of soil or weaker rock do not break the proof."),
            advanced=True,
        )
        add_path_parameters(self)
        self.add(
            unit_parameter("BOREHOLE_UNITS", tr("Unit of the logs' depths")),
            tr("Picks stay in this unit, and it sets how far they move in inclined holes. Unset: metres."),
            advanced=True,
        )
        self.add(
            QgsProcessingParameterFeatureSink(
                "OUTPUT", tr("Rockhead picks"), Qgis.ProcessingSourceType.VectorPoint
            ),
            tr("Every hole, with depth, reached_rock and the reason for them."),
        )

    def execute(self, run: Run) -> dict[str, Any]:
        import numpy as np

        from ..geodata.picking import pick_rockhead
        from .shared.tables import write_table

        unit = read_unit(run, "BOREHOLE_UNITS")
        thickness, share = run.number("MIN_THICKNESS"), run.number("ROCK_PERCENT") / 100
        tables = read_log_tables(run, unit)
        paths = read_paths(run, tables.holes)
        logs = tables.logs(classify_intervals(run, tables.intervals))
        picks = [
            pick_rockhead(log, thickness, share).along(path)
            for (log, path), _ in run.progress.each(list(zip(logs, paths, strict=True)))
        ]
        _sum_up(run, tables.hole_ids, logs, picks)
        moves = unit * np.array([(pick.east, pick.north) for pick in picks])
        columns: dict[str, Any] = {
            "depth": np.array([pick.depth for pick in picks]),
            "reached_rock": np.array([pick.reached for pick in picks], object),
            "reason": [pick.reason for pick in picks],
            **dict(zip(MOVED_FIELDS, moves.T, strict=True)),
        }
        if output := write_table(run, "OUTPUT", tables.holes, columns, moved_shapes(tables.holes, moves)):
            present(run, output, tr("Rockhead picks"), borehole_styles.picks, 14)
        return {"OUTPUT": output}


def _sum_up(run: Run, ids: list[str], logs: "list[Log]", picks: "list[Pick]") -> None:
    progress, reached = run.progress, [pick.reached for pick in picks]
    progress.say(
        tr("{} holes reached rock, and {} are short.").format(reached.count(True), reached.count(False))
    )
    if moved := sum(bool(pick.east or pick.north) for pick in picks):
        progress.say(tr("{} picks in inclined holes were moved to their true positions.").format(moved))
    if not any(reached):
        progress.warn(tr("No hole proved rock: check what counts as rock, and the thickness that proves it."))
    if unpicked := [hole for hole, pick in zip(ids, picks, strict=True) if pick.reached is None]:
        progress.warn(tr("These holes have no pick; 'reason' says why: {}.").format(some_of(unpicked)))
    if untidy := [hole for hole, log in zip(ids, logs, strict=True) if log.problems]:
        progress.warn(
            tr("These logs have gaps, overlaps, bad depths or unsorted rows; see 'reason': {}.").format(
                some_of(untidy)
            )
        )
