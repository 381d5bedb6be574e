"""From a table as people keep it to the one table of boreholes, with a note on each doubtful row."""

from dataclasses import dataclass

import numpy as np

from ..errors import RockheadError
from ..progress import SILENT, Progress
from .boreholes import Boreholes, NoSurroundings
from .cells import Column, bounded_numbers, numbers, row_name, yes_no
from .collars import Levels, check_collars_fit, datum_limit, difference_limits
from .outcomes import LEFT_OUT, Ledger, Outcomes
from .positions import Positions, place
from .rasters import Raster

FEWEST_HOLES = 5
MAX_HOLES = 1_000_000
DEEPEST = 3000.0  # metres; anything beyond is a code such as 9999
HIGHEST = 9000.0
ROUNDING = 0.051  # metres by which a typed rock level may lie above its typed collar
ID_LENGTH = 60


@dataclass(frozen=True)
class BoreholeColumns:
    positions: Positions
    rock: Column  # depths, or levels if `rock_is_level`
    rock_is_level: bool = False
    reached: Column | None = None
    collar: Column | None = None
    several_points: np.ndarray | None = None  # true for a multipoint, of which the first is taken
    moves: np.ndarray | None = None  # (n, 2): metres from an inclined hole's collar to its position
    fewest: int = FEWEST_HOLES


@dataclass(frozen=True)
class Screened:
    holes: Boreholes  # without surroundings or outcrops
    crs: str
    outcomes: Outcomes
    collar_minus_dem: np.ndarray  # in metres, at the holes that have both


def screen(
    columns: BoreholeColumns, dem: Raster | None, levels: Levels, progress: Progress = SILENT
) -> Screened:
    count = len(columns.rock.values)
    if not 0 < count <= MAX_HOLES:
        raise RockheadError(
            f"'{columns.positions.layer}' has {count:,} rows, and a fit takes {columns.fewest} to "
            f"{MAX_HOLES:,} holes: choose another layer, filter or selection."
        )
    ledger = Ledger(count)
    crs, xy, heights = place(columns.positions, dem, ledger)
    if columns.several_points is not None:
        ledger.flag(columns.several_points, "several points in one row", lambda _row: "the first is used")
    progress.check()
    rock, reached = _read_rock(columns, levels, ledger)
    progress.check()
    collar = _read_collars(columns.collar, levels, ledger)
    if dem and columns.moves is not None and columns.moves.any():
        # An inclined hole's pick lies under other ground than its collar. Its level holds.
        rise = np.nan_to_num(heights - dem.sample(xy - columns.moves, crs)) * columns.moves.any(axis=1)
        if not columns.rock_is_level:
            rise = np.fmax(rise, -np.abs(rock))
            rock = rock + rise
        collar = collar + rise
    progress.check()
    cell = float(dem.cell_metres().max()) if dem else 0.0
    if dem and columns.collar:
        collar = _believed_collars(collar, heights, cell, levels, columns.collar.name, ledger)
    depth = rock
    if columns.rock_is_level:
        collar, depth = _from_levels(rock, collar, heights, cell, levels, columns.rock, ledger)
    _check_depths(depth, columns, levels, ledger)
    differences = collar - heights
    ground = _ground(collar, heights, dem is not None, differences, levels, ledger)
    # To a tenth of a millimetre, so that levels or feet give the very same fit as depths in metres.
    ground, depth = ground.round(4) + 0.0, np.maximum(depth, 0).round(4) + 0.0
    above = ground - depth - heights
    ledger.flag(
        reached & (above > 0.01),
        "logged rock is above the DEM",
        lambda row: f"by {levels.words(above[row])}; rasters stop at the DEM",
    )
    progress.check()
    given = [name[:ID_LENGTH] for name in columns.positions.ids or [""] * count]
    rows = _distinct_rows(np.column_stack([xy, depth, ground, reached]), given, ledger)
    ids = np.array([name or f"row {row + 1}" for row, name in enumerate(given)])
    hole = np.full(count, -1)
    hole[rows] = np.arange(len(rows))
    outcomes = Outcomes(ids, hole, ~reached, ledger.notes)
    holes = Boreholes(ids, xy, ground, depth, reached, np.zeros(count, bool), NoSurroundings()).subset(rows)
    _check_enough(holes, outcomes, columns)
    surveyed = differences[rows]
    return Screened(holes, crs, outcomes, surveyed[np.isfinite(surveyed)])


def _read_rock(columns: BoreholeColumns, levels: Levels, ledger: Ledger) -> tuple[np.ndarray, np.ndarray]:
    """Depths or levels in metres, and whether each hole reached rock."""
    values, bounds = bounded_numbers(columns.rock, levels.unit)
    deeper, word = (-1, "level") if columns.rock_is_level else (1, "depth")
    if (bounds == -deeper).any():
        sign = "<" if columns.rock_is_level else ">"
        raise columns.rock.refuse(
            int(np.argmax(bounds == -deeper)),
            f"does not say how far soil is proved: type a short hole's {word} with {sign}, or as a number",
        )
    ledger.leave_out(np.isnan(values), f"no {word}")
    reached = bounds == 0
    if columns.reached is not None:
        answers = yes_no(columns.reached)
        ledger.flag(~reached & (answers == 1), f"marked as reaching rock, but its {word} is a bound")
        # Some mark only the short holes. Otherwise a lower bound is true whichever the blank meant.
        blank_is_yes = not (answers == 1).any()
        taken_as = "taken as rock, since no row says yes" if blank_is_yes else "taken as a short hole"
        ledger.flag(reached & np.isnan(answers), "not stated whether it reached rock", lambda _row: taken_as)
        reached &= np.where(np.isnan(answers), blank_is_yes, answers == 1)
    return levels.metres(values) if columns.rock_is_level else values * levels.unit, reached


def _read_collars(column: Column | None, levels: Levels, ledger: Ledger) -> np.ndarray:
    if column is None:
        return np.full(len(ledger.kept), np.nan)
    collar = levels.metres(numbers(column, levels.unit))
    impossible = np.abs(collar) > HIGHEST
    ledger.flag(impossible, "an impossible collar level is ignored")
    return np.where(impossible, np.nan, collar)


def _believed_collars(
    collar: np.ndarray, heights: np.ndarray, cell: float, levels: Levels, name: str, ledger: Ledger
) -> np.ndarray:
    """The collars without the zeros that many databases hold for "not surveyed"."""
    zero = collar == levels.offset * levels.unit
    both = ledger.kept & np.isfinite(collar - heights) & ~zero
    check_collars_fit(collar[both], heights[both], cell, levels, name)
    far, _ = difference_limits((collar - heights)[both])
    # Off the DEM, the other holes' ground stands in for it.
    nearby = np.where(np.isnan(heights), np.nanmin(heights, initial=np.inf), heights)
    unsurveyed = zero & (nearby - collar > far)
    ledger.flag(unsurveyed, "a collar level of 0 is ignored")
    return np.where(unsurveyed, np.nan, collar)


def _from_levels(
    level: np.ndarray,
    collar: np.ndarray,
    heights: np.ndarray,
    cell: float,
    levels: Levels,
    column: Column,
    ledger: Ledger,
) -> tuple[np.ndarray, np.ndarray]:
    """Collars and depths. Rock logged above the DEM keeps its level, and stands in for a missing collar."""
    above = np.where(np.isnan(collar) & ledger.kept, level - heights, np.nan)
    limit = datum_limit(cell) if levels.tolerance is None else levels.tolerance * levels.unit
    if np.sum(above > limit) > ledger.kept.sum() / 2:
        raise column.refuse(
            int(np.argmax(above > limit)),
            "is well above the DEM, like most of the column: check that it holds levels, then under "
            "Advanced set the vertical units or COLLAR_OFFSET",
        )
    ledger.leave_out(above > max(50.0, limit), "rock level far above the DEM")
    collar = np.where(above > 0, level, collar)
    return collar, np.where(np.isnan(collar), heights, collar) - level


def _check_depths(depth: np.ndarray, columns: BoreholeColumns, levels: Levels, ledger: Ledger) -> None:
    negative = ledger.kept & (depth < (-ROUNDING if columns.rock_is_level else 0))
    if negative.sum() > np.sum(ledger.kept & (depth > 0)):
        problem = (
            "is above its collar, like most of the column: if these are depths, choose it as the depth "
            "column; otherwise check the collar column"
            if columns.rock_is_level
            else "is negative, like most of the column: depths count down from the collar, so remove the "
            "signs, or if these are levels, choose it as the level column"
        )
        raise columns.rock.refuse(int(np.argmax(negative)), problem)
    ledger.leave_out(negative, "rock level above the collar" if columns.rock_is_level else "negative depth")
    ledger.leave_out(depth > DEEPEST, "an impossible depth", lambda row: levels.words(depth[row]))


def _ground(
    collar: np.ndarray,
    heights: np.ndarray,
    has_dem: bool,
    differences: np.ndarray,
    levels: Levels,
    ledger: Ledger,
) -> np.ndarray:
    """The collar where there is one to believe, and otherwise the DEM."""
    off = np.isnan(heights)
    ledger.leave_out(
        off & np.isnan(collar), "off the DEM, with no collar level" if has_dem else "no collar level"
    )
    ledger.flag(off & has_dem, "off the DEM")
    far, gross = difference_limits(differences[ledger.kept & np.isfinite(differences)])
    mistyped = np.abs(differences) > gross
    ledger.flag(
        np.abs(differences) > far,
        "collar far from the DEM",
        lambda row: (
            f"{levels.above_or_below(differences[row])} it"
            + ("; its depth is taken from the DEM's level" if mistyped[row] else "")
        ),
    )
    return np.where(np.isnan(collar) | mistyped, heights, collar)


def _distinct_rows(values: np.ndarray, ids: list[str], ledger: Ledger) -> np.ndarray:
    """The kept rows, once each, sorted by their values, of which the first two are x and y."""
    rows = np.flatnonzero(ledger.kept)
    _, id_rank = np.unique(ids, return_inverse=True)
    # Centimetres first: holes on a grid keep their order through a change of CRS.
    keys = np.column_stack([values[:, :2].round(2), values, id_rank])[rows]
    rows = rows[np.lexsort(keys.T[::-1])]
    repeats = np.zeros(len(rows), bool)
    repeats[1:] = (values[rows[1:]] == values[rows[:-1]]).all(axis=1)
    original = np.full(len(ids), -1)
    original[rows[repeats]] = rows[~repeats][np.cumsum(~repeats) - 1][repeats]
    ledger.leave_out(
        original >= 0, "duplicate", lambda row: f"counted once, as {row_name(original[row], ids)}"
    )
    rows = rows[~repeats]
    ledger.flag(_shared(values[:, 0] + 1j * values[:, 1], rows), "duplicate position with a different log")
    ledger.flag(_shared(id_rank, rows) & (np.array(ids) != ""), "duplicate id")
    return rows


def _shared(keys: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """True for each of `rows` that has the same key as another of them."""
    _, group, counts = np.unique(keys[rows], return_inverse=True, return_counts=True)
    shared = np.zeros(len(keys), bool)
    shared[rows] = counts[group] > 1
    return shared


def _check_enough(holes: Boreholes, outcomes: Outcomes, columns: BoreholeColumns) -> None:
    layer = columns.positions.layer
    if len(holes) < columns.fewest:
        causes = "; ".join(f"{cause}: {count}" for cause, count in outcomes.causes(LEFT_OUT).most_common())
        advice = f"mend the rows left out ({causes}), or add holes" if causes else "add or select more holes"
        raise RockheadError(
            f"Too few holes: {len(holes)} of the {len(outcomes)} rows of '{layer}' can be used with "
            f"column '{columns.rock.name}', and a map needs at least {columns.fewest}, so {advice}."
        )
    if not holes.reached.any():
        raise RockheadError(
            f"No hole in '{layer}' reached rock, so nothing says how deep it is: check column "
            f"'{(columns.reached or columns.rock).name}', or add a hole that proved rock."
        )
    if np.ptp(holes.xy, axis=0).max() < 1:
        raise RockheadError(
            f"All the holes in '{layer}' lie within 1 m of each other: if their coordinates are degrees, "
            "set a geographic CRS on the layer; otherwise add holes elsewhere."
        )
