"""The holes of an AGS file, from its LOCA or HOLE group, and where they are."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from pyproj import CRS
from pyproj.exceptions import CRSError

from ..errors import RockheadError
from ..progress import Progress
from .ags_file import Row
from .ags_values import Cells
from .crs import crs_name, crs_unit, hold_context, is_geographic, same_crs, transform
from .hole_paths import HolePath, Leg

_LENGTHS = {
    "ground_level": "GL",
    "final_depth": "FDEP",
    "easting": "NATE",
    "northing": "NATN",
    "local_x": "LOCX",
    "local_y": "LOCY",
    "local_z": "LOCZ",
}
HOLE_COLUMNS = {
    "hole_id": str,
    **dict.fromkeys(_LENGTHS, float),
    "hole_type": str,
    "inclination": float,
    "bearing": float,
    "survey": str,
    "grid": str,
    "latitude": float,
    "longitude": float,
    "problem": str,
    "ags_id": str,
    "file": str,
}
_GRIDS = {"OSGB": 27700, "OSGB36": 27700, "BNG": 27700, "OSI": 29903, "ITM": 2157, "HK1980": 2326}
_LOCAL = "LOCAL"


@dataclass
class Hole:
    columns: dict[str, Any]
    problems: list[str] = field(default_factory=list)

    def pair(self, first: str, second: str) -> tuple[float, float] | None:
        """Two coordinates, unless one is blank or both are the 0 that programs write for blank."""
        pair = self.columns.get(first, math.nan), self.columns.get(second, math.nan)
        return pair if any(pair) and math.isfinite(sum(pair)) else None

    @property
    def national(self) -> tuple[float, float] | None:
        return None if self.columns.get("grid", "").upper() == _LOCAL else self.pair("easting", "northing")

    @property
    def local(self) -> tuple[float, float] | None:
        return self.pair("local_x", "local_y") or (
            None if self.national else self.pair("easting", "northing")
        )


def read_hole(rows: Sequence[Row], horn: Sequence[Row]) -> Hole:
    """AGS3 spreads a wide group over several, so a hole may have several rows: the first value stands."""
    hole = Hole({})
    for cells in map(Cells, rows):
        for name, value in _hole_columns(cells).items():
            if value == value and value != "" and hole.columns.setdefault(name, value) != value:
                hole.problems.append(f"listed again on line {cells.row.line} with another {name} ({value})")
        hole.problems += cells.problems
    if hole.columns.get("ground_level") == 0:
        hole.problems.append("a ground level of exactly 0 may stand for unknown")
    _add_path(hole, horn)
    return hole


def _hole_columns(cells: Cells) -> dict[str, Any]:
    return {
        **{name: cells.length(f"LOCA_{suffix}", f"HOLE_{suffix}") for name, suffix in _LENGTHS.items()},
        "hole_type": cells.text("LOCA_TYPE", "HOLE_TYPE"),
        "grid": cells.text("LOCA_GREF", "HOLE_GREF"),
        "inclination": cells.number("HOLE_INCL", "LOCA_INCL"),
        "bearing": cells.number("HOLE_ORNT", "LOCA_ORNT"),
        "latitude": cells.degrees("LOCA_LAT"),
        "longitude": cells.degrees("LOCA_LON"),
    }


def _add_path(hole: Hole, horn: Sequence[Row]) -> None:
    """AGS3 gives one direction a hole; AGS4 gives one for each section, in HORN."""
    legs = []
    for cells in map(Cells, horn):
        start, inclination = cells.length("HORN_TOP"), cells.number("HORN_INCL")
        if not math.isnan(inclination):
            legs.append(Leg(start if start > 0 else 0.0, inclination, cells.number("HORN_ORNT")))
        hole.problems += cells.problems
    if not legs and "inclination" in hole.columns:
        legs = [Leg(0.0, hole.columns["inclination"], hole.columns.get("bearing", math.nan))]
    if not legs:
        return
    path = HolePath(tuple(sorted(legs)))
    hole.columns.update(inclination=path.legs[0].inclination, bearing=path.legs[0].bearing)
    if len(legs) > 1 and path.inclined:
        hole.columns["survey"] = str(path)
    hole.problems += path.doubts() if path.possible else ["inclination over 90 degrees"]


def place_holes(holes: Sequence[Hole], crs: str, progress: Progress) -> tuple[np.ndarray, str]:
    """Positions (n, 2), NaN where there is none, and their CRS: the one given, or the one the files name."""
    hold_context()
    grids = Counter(hole.columns.get("grid", "") for hole in holes if hole.national)
    named = {name: wkt for name, _ in grids.most_common() if (wkt := _named_crs(name))}
    degrees = any(hole.pair("longitude", "latitude") for hole in holes)
    crs = crs or next(iter(named.values()), "") or (_wgs84() if degrees and not grids else "")
    if len(grids) == 1 and named and not same_crs(crs, own := named.popitem()[1]):
        # With one grid throughout, the user's word stands: templates often name the wrong one.
        progress.warn(
            f"The files name {crs_name(own)}, but the coordinates are taken to be in {crs_name(crs)}."
        )
    only_local = not grids and not (degrees and crs)
    xy = np.full((len(holes), 2), np.nan)
    for row, hole in enumerate(holes):
        progress.check()
        xy[row] = _position(hole, crs, named.get(hole.columns.get("grid", "")), only_local)
    return xy, crs


def _position(hole: Hole, crs: str, own_crs: str | None, only_local: bool) -> Any:
    """A local grid places holes only if none has a better position: the two cannot share a layer."""
    if hole.national and own_crs and not same_crs(own_crs, crs):
        hole.problems.append(f"converted from {crs_name(own_crs)}")
        return transform(np.array([_in_units(hole.national, own_crs)]), own_crs, crs)[0]
    if hole.national:
        return _in_units(hole.national, crs)
    if crs and (degrees := hole.pair("longitude", "latitude")):
        hole.problems.append("placed by latitude and longitude, taken as WGS 84")
        return transform(np.array([degrees]), _wgs84(), crs)[0]
    if hole.local and only_local:
        hole.problems.append("placed by local grid coordinates")
        return _in_units(hole.local, crs)
    hole.problems.append("local grid coordinates only, so not placed" if hole.local else "no coordinates")
    return math.nan


def _in_units(metres: tuple[float, float], crs: str) -> tuple[float, float]:
    if crs and not is_geographic(crs):
        return metres[0] / crs_unit(crs), metres[1] / crs_unit(crs)
    if crs and (abs(metres[0]) > 360 or abs(metres[1]) > 90):
        raise RockheadError(
            f"The coordinates {metres[0]:.10g}, {metres[1]:.10g} are not the degrees of '{crs_name(crs)}': "
            "choose the grid that the holes were surveyed in, such as EPSG:27700 in Britain."
        )
    return metres


def _named_crs(name: str) -> str | None:
    epsg = re.fullmatch(r"EPSG[: ]*(\d{4,6})", name.upper())
    code = int(epsg[1]) if epsg else _GRIDS.get(name.upper())
    try:
        return CRS.from_epsg(code).to_wkt() if code else None
    except CRSError:
        return None


@cache
def _wgs84() -> str:
    return CRS.from_epsg(4326).to_wkt()
