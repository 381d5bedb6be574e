"""Holes and their interval logs: the parameters, and the two tables joined."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from qgis.core import Qgis, QgsProcessingParameterFeatureSource, QgsProcessingParameterField

from ...errors import RockheadError
from .algorithm import RockheadAlgorithm, tr
from .run import Run

if TYPE_CHECKING:
    import numpy as np

    from ...geodata.logs import Log
    from .tables import Table


def add_log_parameters(algorithm: RockheadAlgorithm) -> None:
    """The fields' defaults are the columns that `importags` writes."""
    any_table = [Qgis.ProcessingSourceType.Vector]
    algorithm.add(
        QgsProcessingParameterFeatureSource("INPUT", tr("Boreholes"), any_table),
        tr("A row for each hole, at its collar."),
    )
    algorithm.add(
        QgsProcessingParameterField("ID_FIELD", tr("Hole id"), "hole_id", "INPUT"),
        tr("The column that names each hole."),
    )
    algorithm.add(
        QgsProcessingParameterFeatureSource("INTERVALS", tr("Intervals"), any_table),
        tr("A row for each logged interval, in any order."),
    )
    algorithm.add(
        QgsProcessingParameterField(
            "INTERVAL_ID_FIELD", tr("Hole id of an interval"), "hole_id", "INTERVALS"
        ),
        tr("The column that says which hole an interval is in, spelt as in the boreholes."),
    )
    algorithm.add(
        QgsProcessingParameterField("TOP_FIELD", tr("Depth to top"), "top", "INTERVALS"),
        tr("Depth to the top of an interval, measured down the hole from the collar."),
    )
    algorithm.add(
        QgsProcessingParameterField("BASE_FIELD", tr("Depth to base"), "base", "INTERVALS"),
        tr("Depth to the base of an interval, measured down the hole from the collar."),
    )


@dataclass(frozen=True)
class LogTables:
    """Both tables, with their ids. Depths are in the tables' own unit."""

    run: Run
    holes: "Table"
    intervals: "Table"
    hole_ids: list[str]
    interval_ids: list[str]
    top: "np.ndarray"
    base: "np.ndarray"

    def logs(self, values: Sequence[Any]) -> "list[Log]":
        """A tidy log for each row of `holes`, given a value for each row of `intervals`."""
        from ...geodata.logs import Log, tidy_logs

        logs = tidy_logs(self.interval_ids, self.top, self.base, values, self.run.progress)
        logs.pop("", None)
        return [logs.get(hole, Log()) for hole in self.hole_ids]


def read_log_tables(run: Run, unit: float | None = None) -> LogTables:
    """`unit` is the metres in the depths' unit: a cell typed with another is refused."""
    from ...geodata.cells import numbers
    from .tables import read_table

    holes = read_table(run, "INPUT").named_by(run.text("ID_FIELD") or "hole_id")
    intervals = read_table(run, "INTERVALS").named_by(run.text("INTERVAL_ID_FIELD") or "hole_id")
    top = numbers(intervals.column(run.text("TOP_FIELD") or "top"), unit)
    base = numbers(intervals.column(run.text("BASE_FIELD") or "base"), unit)
    tables = LogTables(run, holes, intervals, holes.ids or [], intervals.ids or [], top, base)
    _check_depths(tables)
    _check_ids(tables)
    return tables


def some_of(names: Iterable[str], count: int = 5) -> str:
    """The first few, quoted, for a message."""
    names = list(names)
    more = f" and {len(names) - count} more" if len(names) > count else ""
    return ", ".join(f"'{name}'" for name in names[:count]) + more


def _check_depths(tables: LogTables) -> None:
    top, base, name = tables.top, tables.base, tables.intervals.name
    sound = (top >= 0) & (base > top)
    upside_down = (base < top) | (top < 0)
    if upside_down.sum() > sound.sum():
        row = int(upside_down.argmax())
        raise RockheadError(
            f"Most intervals of '{name}' do not run downwards, such as row {row + 1}, from {top[row]:g} to "
            f"{base[row]:g}: give positive depths, not levels, and check that top and base are not swapped."
        )
    if not sound.any():
        raise RockheadError(f"No row of '{name}' has a top and a base below it: check the two depth columns.")


def _check_ids(tables: LogTables) -> None:
    warn, holes = tables.run.progress.warn, Counter(filter(None, tables.hole_ids))
    logged = dict.fromkeys(filter(None, tables.interval_ids))
    if not holes.keys() & logged:
        raise RockheadError(
            f"No id in '{tables.holes.name}' ({some_of(holes, 3) or 'none'}) is among those in "
            f"'{tables.intervals.name}' ({some_of(logged, 3) or 'none'}): choose id columns that match."
        )
    if orphans := [hole for hole in logged if hole not in holes]:
        warn(
            tr("Intervals of holes that are not among the boreholes are left out: {}.").format(
                some_of(orphans)
            )
        )
    if nameless := sum(
        not hole and top >= 0 for hole, top in zip(tables.interval_ids, tables.top, strict=True)
    ):
        warn(tr("{} intervals have no hole id and are left out.").format(nameless))
    if repeated := [hole for hole, count in holes.items() if count > 1]:
        warn(tr("Boreholes that share an id share one log: {}.").format(some_of(repeated)))
