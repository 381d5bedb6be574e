"""Checking where the rows of a table of boreholes lie."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pyproj import CRS

from ..errors import RockheadError
from .cells import row_name
from .crs import crs_name, hold_context, is_geographic, transform, working_crs
from .outcomes import Ledger
from .rasters import Raster

STRAY_DISTANCE = 50_000.0  # metres; and also this many times as far from the middle as most holes:
STRAY_RATIO = 20


@dataclass(frozen=True)
class Positions:
    """Points as a layer gives them: (n, 2), NaN for a row without one."""

    xy: np.ndarray
    crs: str
    layer: str
    ids: Sequence[str] | None = None
    columns: str = "x and y"  # where they came from, for messages

    def refuse(self, row: int, problem: str) -> RockheadError:
        x, y = self.xy[row]
        return RockheadError(
            f"In '{self.layer}', {row_name(row, self.ids)} is at {x:.10g}, {y:.10g} "
            f"in '{crs_name(self.crs)}', {problem}."
        )


def place(positions: Positions, dem: Raster | None, ledger: Ledger) -> tuple[str, np.ndarray, np.ndarray]:
    """The site's CRS, and each row's position in it and the DEM's height there."""
    ledger.leave_out(np.isnan(positions.xy).any(axis=1), "no position")
    rows = np.flatnonzero(ledger.kept)
    if not len(rows):
        raise RockheadError(
            f"No row of '{positions.layer}' has a position: if its coordinates are text, such as 2,057.60, "
            "name their columns under Advanced (X_FIELD and Y_FIELD)."
        )
    if dem is None:
        _check_not_swapped(positions, rows)
    else:
        _check_overlap(positions, rows, dem)
    crs = working_crs(positions.xy[rows], positions.crs, [dem.crs] if dem else [])
    # To the millimetre, so that the same holes in another CRS give the very same fit.
    xy = transform(positions.xy, positions.crs, crs).round(3)
    _note_strays(positions, xy, crs, ledger)
    heights = np.full(len(xy), np.nan)
    if dem is not None:
        heights[ledger.kept] = dem.sample(xy[ledger.kept], crs)
    return crs, xy, heights


def _check_overlap(positions: Positions, rows: np.ndarray, dem: Raster) -> None:
    def touches(xy: np.ndarray) -> bool:
        parts = np.array_split(xy, len(xy) // 1000 + 1)
        return any(np.isfinite(dem.sample(part, positions.crs)).any() for part in parts)

    if touches(positions.xy[rows]):
        return
    if touches(positions.xy[rows, ::-1]):
        raise positions.refuse(rows[0], f"off the DEM like every hole, because {_swapped(positions)}")
    west, south, east, north = dem.bounds
    raise positions.refuse(
        rows[0],
        f"and no hole lies on the DEM '{dem.name}', which covers {west:.8g} to {east:.8g}, {south:.8g} to "
        f"{north:.8g} in '{crs_name(dem.crs)}': check the CRS of each, or choose a DEM of this site",
    )


def _check_not_swapped(positions: Positions, rows: np.ndarray) -> None:
    """Without a DEM, the only evidence is the part of the world that the CRS is meant for."""
    hold_context()
    system = CRS(positions.crs).to_2d()
    area, datum = system.area_of_use, system.geodetic_crs
    if area is None or datum is None or area.west > area.east:
        return
    middle = np.median(positions.xy[rows], axis=0)
    both = transform(np.array([middle, middle[::-1]]), positions.crs, datum.to_wkt())
    beyond = np.maximum([area.west, area.south] - both, both - [area.east, area.north]).max(axis=1)
    margin = 0 if is_geographic(positions.crs) else 5  # degrees: zones are often used beyond their edges
    if beyond[1] <= 0 and not beyond[0] <= margin:
        raise positions.refuse(rows[0], f"outside the area of that CRS, because {_swapped(positions)}")


def _swapped(positions: Positions) -> str:
    return f"{positions.columns} are swapped: make the points again with easting or longitude as x"


def _note_strays(positions: Positions, xy: np.ndarray, crs: str, ledger: Ledger) -> None:
    """Mistyped positions, which lie far from all the rest."""
    middle = np.nanmedian(xy, axis=0)
    distance = np.hypot(*(xy - middle).T)
    limit = max(STRAY_DISTANCE, STRAY_RATIO * np.nanpercentile(distance, 75, method="lower"))
    stray = ledger.kept & ~(distance <= limit)
    if not stray.any():
        return
    swapped = np.hypot(*(transform(positions.xy[:, ::-1], positions.crs, crs) - middle).T) <= limit
    ledger.leave_out(stray & (positions.xy == 0).any(axis=1), "no position", lambda _row: "typed as 0")
    ledger.leave_out(stray & swapped, "x and y are swapped")
    ledger.leave_out(stray & ~(distance < 2e7), "an impossible position")
    ledger.flag(stray, "far from the other holes", lambda row: f"{distance[row] / 1000:,.0f} km")
