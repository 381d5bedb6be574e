"""AGS files as two tables: holes, and the intervals logged in them. Lengths are in metres."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import RockheadError
from ..progress import SILENT, Progress
from .ags_file import Row, read_ags
from .ags_holes import HOLE_COLUMNS, Hole, place_holes, read_hole
from .ags_intervals import INTERVAL_COLUMNS, HoleIntervals
from .ags_values import Cells

GROUPS = ("LOCA", "HOLE", "GEOL", "WETH", "CORE", "HORN")
MAX_INTERVALS = 2_000_000


@dataclass(frozen=True)
class AgsTables:
    """Columns by name. `crs` is WKT, or empty if unknown; `skipped` says why each bad file was left out."""

    holes: dict[str, np.ndarray]
    xy: np.ndarray
    crs: str
    intervals: dict[str, np.ndarray]
    skipped: dict[str, str]


@dataclass(frozen=True)
class _LoggedHole:
    hole: Hole
    intervals: list[dict[str, Any]]


def ags_files(folder: Path) -> dict[str, Path]:
    """The .ags files in a folder and its subfolders, by their paths within it."""
    paths = sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() == ".ags" and not path.name.startswith(".") and path.is_file()
    )
    if not paths:
        raise RockheadError(f"There is no .ags file in {folder}: choose another folder, or unzip the files.")
    return {path.relative_to(folder).as_posix(): path for path in paths}


def import_ags(files: dict[str, Path], crs: str = "", progress: Progress = SILENT) -> AgsTables:
    """Files by the names to record. A bad one is reported and left out, unless all are."""
    logged: list[_LoggedHole] = []
    skipped = {}
    geol_rows = interval_count = 0
    for name, step in progress.each(list(files)):
        try:
            holes, count = _read_file(name, files[name], geol_rows, step)
        except RockheadError as error:
            skipped[name] = f"'{name}' was not imported, because {error}."
            continue
        logged += holes
        geol_rows += count
        interval_count += sum(len(hole.intervals) for hole in holes)
        if interval_count > MAX_INTERVALS:
            raise RockheadError(f"The files hold over {MAX_INTERVALS:,} intervals: import fewer at a time.")
    if not logged:
        raise RockheadError(" ".join(list(skipped.values())[:5]))
    for reason in skipped.values():
        progress.warn(reason)
    return _tables(logged, crs, skipped, progress)


def _read_file(name: str, path: Path, rows_before: int, progress: Progress) -> tuple[list[_LoggedHole], int]:
    """Its holes, and how many GEOL rows it has."""
    file = read_ags(path, GROUPS, progress)
    locations = _by_hole([*file.groups.get("LOCA", []), *file.groups.get("HOLE", [])])
    geol, weth, core, horn = (_by_hole(file.groups.get(group, [])) for group in GROUPS[2:])
    if not any([*locations, *geol]):
        raise RockheadError(
            f"it holds no holes, having no LOCA, HOLE or GEOL row with an id (its groups are "
            f"{', '.join(list(file.groups)[:12])[:100]}): ask for the file with the logs"
        )
    numbers = {row.line: number for number, row in enumerate(file.groups.get("GEOL", []), rows_before + 1)}
    holes = []
    for hole_id in dict.fromkeys([*locations, *geol]):
        progress.check()
        hole = read_hole(locations.get(hole_id, []), horn.get(hole_id, []))
        hole.columns.update(ags_id=hole_id, file=name)
        strata = [(numbers[row.line], row) for row in geol.get(hole_id, [])]
        log = HoleIntervals(strata, weth.get(hole_id, []), core.get(hole_id, []))
        hole.problems += log.problems if strata else ["no GEOL rows"]
        if not hole_id or hole_id not in locations:
            fault = "hole is not listed in LOCA or HOLE" if hole_id else "no hole id"
            for problems in (hole.problems, *(stratum.value["problem"] for stratum in log.strata)):
                problems.append(fault)
        holes.append(_LoggedHole(hole, _split(log, progress)))
    _share_grid([logged.hole for logged in holes])
    progress.say(f"{name}: {len(holes)} holes, {len(numbers)} GEOL rows.")
    if file.stray_bytes:
        progress.warn(f"'{name}' has bytes that are not UTF-8, which are shown as \ufffd.")
    return holes, len(numbers)


def _by_hole(rows: Iterable[Row]) -> dict[str, list[Row]]:
    by_hole = defaultdict(list)
    for row in rows:
        by_hole[Cells(row).hole].append(row)
    return by_hole


def _split(log: HoleIntervals, progress: Progress) -> list[dict[str, Any]]:
    intervals = []
    for stratum in log.strata:
        progress.check()
        intervals += log.split(stratum)
        if len(intervals) > MAX_INTERVALS:
            raise RockheadError(f"a hole has over {MAX_INTERVALS:,} intervals: check its depths")
    return intervals


def _share_grid(holes: Sequence[Hole]) -> None:
    """Where a file names one national grid, for some holes only, it holds for all."""
    grids = {hole.columns["grid"] for hole in holes if hole.national and "grid" in hole.columns}
    if len(grids) == 1:
        for hole in holes:
            hole.columns.setdefault("grid", *grids)


def _name_holes(holes: Sequence[Hole]) -> None:
    """An id that several files use is led by its file's name, so that no two logs are mixed."""
    uses = Counter(hole.columns["ags_id"] for hole in holes)
    taken = set(uses)
    first_at: dict[tuple, str] = {}
    for hole in holes:
        name = ags_id = hole.columns["ags_id"]
        if uses[ags_id] > 1 or not ags_id:
            name = f"{hole.columns['file'].rpartition('.')[0]}:{ags_id}".strip()
            while name in taken:
                name += "+"
            taken.add(name)
        hole.columns["hole_id"] = name
        if hole.national and (first := first_at.setdefault((ags_id, hole.national), name)) != name:
            hole.problems.append(f"same id and position as {first}")


def _tables(logged: list[_LoggedHole], crs: str, skipped: dict[str, str], progress: Progress) -> AgsTables:
    holes = [entry.hole for entry in logged]
    _name_holes(holes)
    xy, crs = place_holes(holes, crs, progress)
    intervals = []
    for entry in logged:
        columns = entry.hole.columns
        columns["problem"] = "; ".join(dict.fromkeys(entry.hole.problems))
        for interval in entry.intervals:
            interval.update(hole_id=columns["hole_id"], file=columns["file"])
        intervals += entry.intervals
    intervals.sort(key=lambda interval: interval["geol_row"])
    hole_columns = _columns([hole.columns for hole in holes], HOLE_COLUMNS, progress)
    return AgsTables(hole_columns, xy, crs, _columns(intervals, INTERVAL_COLUMNS, progress), skipped)


def _columns(rows: list[dict[str, Any]], kinds: dict[str, Any], progress: Progress) -> dict[str, np.ndarray]:
    """What is blank is None or NaN."""
    columns = {}
    for name, kind in kinds.items():
        progress.check()
        values = [row.get(name) for row in rows]
        columns[name] = (
            np.array([value or None for value in values], object) if kind is str else np.array(values, kind)
        )
    return columns
