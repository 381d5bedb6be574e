"""From an area, no-go ground and candidate points to a table of suggested holes."""

import math
from dataclasses import replace

import numpy as np
import shapely

from ..errors import RockheadError
from ..geodata.grid import bounds_in
from ..geodata.map_area import merged_polygons
from ..progress import Progress
from .ground import Ground
from .model_on_site import ModelOnSite
from .suggestions import MAX_CANDIDATES, REACH_CHANCE, suggest

POINTS = 1200
CLEARANCE = 0.1  # metres from a no-go area, so that no rounding puts a hole in it
OFF_THE_DEM = "The area lies wholly off the DEM: check its CRS, or choose a DEM that covers it."
_QUARTERS = np.array([[0, 0], [1, 0], [0, 1], [1, 1]])


def united(shapes: np.ndarray, line_width: float) -> shapely.Geometry:
    """Polygons as one area, with a strip of `line_width` for each line."""
    parts = shapely.get_parts(shapes)
    strips = shapely.buffer(parts[shapely.get_dimensions(parts) == 1], line_width / 2, cap_style="flat")
    return merged_polygons([*parts, *strips])


def suggestion_table(
    ground: Ground,
    area: shapely.Geometry,
    candidates: np.ndarray,
    count: int,
    design_level: float | None,
    progress: Progress,
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The chosen rows of `candidates`, best first, and their columns in the unit of the results."""
    site, unit = ground.site, ground.model.unit
    if len(candidates) > MAX_CANDIDATES:
        raise RockheadError(f"There are over {MAX_CANDIDATES:,} candidate points: select some of them.")
    points, shares = spread_over(area, POINTS)
    covered, targets = ground.locate(points)
    usable, places = ground.locate(candidates)
    if not len(targets):
        raise RockheadError(OFF_THE_DEM)
    if not len(places):
        raise RockheadError("Every place where a hole may go is off the DEM: choose a DEM that covers them.")
    if not covered.all():
        progress.warn(f"{shares[~covered].sum():.1%} of the area has no height in the DEM, and is left out.")
    if len(places) < count:
        progress.warn(f"Only {len(places)} of the {count} holes have a place where they may go.")

    holes = replace(site.holes, surroundings=ground.model.surroundings)
    found = suggest(site.model, holes, targets, shares[covered], places, count, design_level, progress)
    chosen = places.subset(found.rows)
    depth = site.model.predict(chosen)
    columns = {
        "rank": np.arange(1, len(chosen) + 1),
        "benefit": found.benefit,
        "cumulative": found.benefit.cumsum(),
        "sd_before": np.append(found.sd_before, found.sd_after[:-1]) / unit,
        "sd_after": found.sd_after / unit,
        "drill_to": depth.quantiles([REACH_CHANCE])[0] / unit,
        "ground": chosen.ground / unit,
        "rock_level": (chosen.ground - depth.mean()) / unit,
        "rock_depth": depth.mean() / unit,
        "rock_sd": depth.sd() / unit,
    }
    if design_level is not None:
        columns["p_above"] = depth.probability_within(chosen.ground - design_level)
    return np.flatnonzero(usable)[found.rows], columns | {"ground_by": np.full(len(chosen), ground.source)}


def within_dem(area: shapely.Geometry, model: ModelOnSite, progress: Progress) -> shapely.Geometry:
    """The part of an area within the DEM's bounds, so that its points are not spent on the rest."""
    if model.dem is None:
        return area
    bounds = shapely.box(*bounds_in(model.dem.bounds, model.dem.crs, model.site.crs))
    if bounds is None or bounds.covers(area):  # None if the DEM has no place in the model's CRS
        return area
    inside = merged_polygons([area.intersection(bounds)])
    if inside.is_empty:
        raise RockheadError(OFF_THE_DEM)
    progress.warn(f"{1 - inside.area / area.area:.1%} of the area is beyond the DEM's edge, and is left out.")
    return inside


def candidate_places(
    area: shapely.Geometry, no_go: shapely.Geometry, offered: np.ndarray | None, corridor: bool, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Where a hole may go, and each place's row in `offered` (or on the grid that stands in for it).

    A corridor may be drilled from beside it, so the places offered for one need not lie in it.
    """
    if offered is None:
        free = area.difference(no_go.buffer(CLEARANCE))
        # Half a cell off the area's own points, or a hole would be credited with its very spot.
        offered = spread_over(free, max(POINTS, 2 * count), 0.5)[0] if free.area else np.empty((0, 2))
    rows = np.flatnonzero(np.isfinite(offered).all(axis=1))
    rows = rows[np.unique(offered[rows], axis=0, return_index=True)[1]]
    shapely.prepare([area, no_go])
    allowed = ~shapely.intersects_xy(no_go, offered[rows])
    if not corridor:
        allowed &= shapely.intersects_xy(area, offered[rows])
    return offered[rows[allowed]], rows[allowed]


def spread_over(area: shapely.Geometry, count: int, shift: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """Roughly `count` points inside an area, and the share of it that each stands for.

    There is one in each cell of a grid, moved by `shift` cells, that overlaps the area. Cells are found by
    quartering, so that a long thin corridor costs no more than a square.
    """
    spacing = max(math.sqrt(area.area / count), area.length / 2 / count)
    low, high = np.reshape(area.bounds, (2, 2))
    size = spacing * 2 ** math.ceil(math.log2((high - low).max() / spacing + 1))
    corners, pieces = low[None] - shift * spacing, np.array([area])
    while size > 1.5 * spacing:
        size /= 2
        corners = (corners[:, None] + size * _QUARTERS).reshape(-1, 2)
        pieces = shapely.intersection(pieces.repeat(4), shapely.box(*corners.T, *(corners + size).T))
        inside = shapely.area(pieces) > 1e-9 * min(area.area, spacing**2)
        corners, pieces = corners[inside], pieces[inside]
    return shapely.get_coordinates(shapely.point_on_surface(pieces)), shapely.area(pieces) / area.area
