"""One hole's GEOL rows, split by its weathering grades and core runs."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from .ags_file import Row
from .ags_values import Cells
from .logs import Interval, breaks, depth_fault, without_overlaps

GEOL_TEXTS = {
    "description": "GEOL_DESC",
    "legend": "GEOL_LEG",
    "geology": "GEOL_GEOL",
    "geology2": "GEOL_GEO2",
    "bgs_code": "GEOL_BGS",
    "formation": "GEOL_FORM",
}
CORE_PERCENTAGES = {"tcr": "CORE_PREC", "scr": "CORE_SREC", "rqd": "CORE_RQD"}
INTERVAL_COLUMNS = {
    "hole_id": str,
    "top": float,
    "base": float,
    "geol_row": int,
    **dict.fromkeys(GEOL_TEXTS, str),
    "weathering": str,
    **dict.fromkeys(CORE_PERCENTAGES, float),
    "problem": str,
    "file": str,
    "line": int,
}


class _Overlay:
    """A hole's WETH or CORE rows, looked up by depth."""

    def __init__(self, intervals: list[Interval]) -> None:
        self.intervals = without_overlaps(intervals)
        self.tops = [interval.top for interval in self.intervals]
        self.depths = sorted({depth for interval in self.intervals for depth in interval[:2]})

    def changes_within(self, top: float, base: float) -> list[float]:
        return self.depths[bisect_right(self.depths, top) : bisect_left(self.depths, base)]

    def at(self, depth: float) -> dict[str, Any]:
        """The columns that hold just below this depth."""
        above = bisect_right(self.tops, depth) - 1
        return self.intervals[above].value if above >= 0 and depth < self.intervals[above].base else {}


class HoleIntervals:
    """`problems` are those of the WETH and CORE rows, which have no row of their own to be marked on."""

    def __init__(self, geol: Sequence[tuple[int, Row]], weth: Sequence[Row], core: Sequence[Row]) -> None:
        self.problems: list[str] = []
        self.strata = [_stratum(number, Cells(row)) for number, row in geol]
        self.breaks = breaks([stratum for stratum in self.strata if not depth_fault(*stratum[:2])])
        self.grades = self._overlay("WETH", weth)
        self.runs = self._overlay("CORE", core)

    def _overlay(self, group: str, rows: Sequence[Row]) -> _Overlay:
        intervals = []
        for cells in map(Cells, rows):
            top, base = cells.length(f"{group}_TOP"), cells.length(f"{group}_BASE", f"{group}_BOT")
            columns: dict[str, Any] = (
                {"weathering": cells.text("WETH_WETH", "WETH_GRAD")}
                if group == "WETH"
                else {name: cells.number(heading) for name, heading in CORE_PERCENTAGES.items()}
            )
            if fault := depth_fault(top, base):
                cells.problems.append(f"{group} on line {cells.row.line} left out: {fault}")
            else:
                intervals.append(Interval(top, base, columns, cells.row.line))
            self.problems += cells.problems
        self.problems += [f"{group} {fault}" for fault in breaks(intervals).values() if "overlap" in fault]
        return _Overlay(intervals)

    def split(self, stratum: Interval) -> list[dict[str, Any]]:
        """One GEOL row as rows of the table. One with faulty depths is kept as it is."""
        top, base, columns, number = stratum
        fault = depth_fault(top, base)
        problems = [*columns["problem"], fault, self.breaks.get(number)]
        columns = {**columns, "geol_row": number, "problem": "; ".join(filter(None, problems))}
        if fault:
            return [{**columns, "top": top, "base": base}]
        changes = self.runs.changes_within(top, base) + [
            depth
            for depth in self.grades.changes_within(top, base)
            if self.grades.at(depth) != self.grades.at(math.nextafter(depth, 0))
        ]
        return [
            {**columns, "top": upper, "base": lower, **self.grades.at(upper), **self.runs.at(upper)}
            for upper, lower in pairwise(sorted({top, base, *changes}))
        ]


def _stratum(number: int, cells: Cells) -> Interval:
    top, base = cells.length("GEOL_TOP"), cells.length("GEOL_BASE")
    columns: dict[str, Any] = {name: cells.text(heading) for name, heading in GEOL_TEXTS.items()}
    return Interval(top, base, {**columns, "line": cells.row.line, "problem": cells.problems}, number)
