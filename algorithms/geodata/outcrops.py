"""Mapped outcrops, and the few points by which they inform a fit."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely
from scipy.spatial import KDTree

from .boreholes import Boreholes

CLOSEST = 10.0  # metres: the least spacing of outcrop points, and their least distance from a hole
NEARBY = 5000.0  # metres: outcrops this near to the site always count
APART = 20  # hole spacings
MOST_CANDIDATES = 500_000
SOIL = 0.05  # metres: a hole with more than this contradicts an outcrop


@dataclass(frozen=True)
class Outcrops:
    """Where rock is at the surface, in the site's CRS."""

    areas: shapely.Geometry  # the polygons, merged; may be empty
    edges: np.ndarray  # (n, 2): the points, and points along the lines and the polygons' outlines
    step: float  # metres between those
    reach: float  # metres over which rock dips from an outcrop, and for which a hole overrules one

    def touching(self, xy: np.ndarray) -> np.ndarray:
        near = KDTree(self.edges).query(xy, distance_upper_bound=self.step)[0] <= self.step / 2
        return near | shapely.intersects_xy(self.areas, *xy.T)


def outcrops_near(geometries: np.ndarray, holes: Boreholes) -> Outcrops | None:
    """Those within the site's own width of it, or `NEARBY`; None if there are none."""
    low, high = holes.xy.min(axis=0), holes.xy.max(axis=0)
    margin = max(NEARBY, float(np.hypot(*(high - low))))
    window = shapely.box(*(low - margin), *(high + margin))
    near = shapely.force_2d(geometries[shapely.intersects(shapely.envelope(geometries), window)])
    parts = shapely.get_parts(shapely.get_parts(shapely.intersection(shapely.make_valid(near), window)))
    parts = parts[~shapely.is_empty(parts)]
    if not len(parts):
        return None
    reach = max(CLOSEST, _hole_spacing(holes) / 4)
    is_area = shapely.get_dimensions(parts) == 2
    areas = shapely.normalize(shapely.union_all(parts[is_area]))
    traces = np.concatenate([parts[~is_area], shapely.get_rings(shapely.get_parts(areas))])
    step = max(reach / 10, shapely.length(traces).sum() / MOST_CANDIDATES)
    edges = shapely.get_coordinates(shapely.segmentize(shapely.simplify(traces, step / 10), step))
    shapely.prepare(areas)
    return Outcrops(areas, np.unique(edges.round(3), axis=0), step, reach)


def outcrop_points(outcrops: Outcrops, holes: Boreholes) -> np.ndarray:
    """Points clear of the holes, and nowhere denser than they are.

    A crowd of zeros would set the fit's trend and variance, and so change the map far from the outcrop.
    """
    spacing = max(CLOSEST, _hole_spacing(holes))
    points = np.vstack([outcrops.edges, _inside(outcrops.areas, spacing / 2)])
    clearance, nearest = KDTree(holes.xy).query(points)
    points, nearest = points[clearance > outcrops.reach], nearest[clearance > outcrops.reach]
    # One for each hole that is nearest to any; but outcrops far apart each keep their own.
    points = _one_per_group(points, np.column_stack([nearest, points // (APART * spacing)]))
    points = _one_per_group(points, points // spacing)
    while len(points) > max(len(holes) // 4, 8):
        spacing *= 1.15
        points = _one_per_group(points, points // spacing)
    return points


def with_outcrop_points(holes: Boreholes, xy: np.ndarray, ground: np.ndarray) -> Boreholes:
    """The holes, followed by the points as rock at depth 0."""
    count = len(xy)
    added: dict[str, Any] = {
        "ids": np.full(count, "outcrop"),
        "xy": xy,
        "ground": ground,
        "depth": np.zeros(count),
    }
    added |= {"reached": np.ones(count, bool), "outcrop": np.ones(count, bool)}
    added = {name: np.concatenate([getattr(holes, name), column]) for name, column in added.items()}
    return replace(holes, **added)


def ground_from_nearest(known_xy: np.ndarray, known: np.ndarray, xy: np.ndarray) -> np.ndarray:
    """Ground levels by inverse distance, for a site without a DEM."""
    distance, nearest = KDTree(known_xy).query(xy, 4)
    return np.average(known[nearest], axis=1, weights=1 / np.maximum(distance, 1e-3) ** 2)


def _hole_spacing(holes: Boreholes) -> float:
    """The median distance to the fourth nearest hole, which pairs of holes do not shrink."""
    places = np.unique(holes.xy, axis=0)
    return float(np.median(KDTree(places).query(places, [min(5, len(places))])[0]))


def _inside(areas: shapely.Geometry, spacing: float) -> np.ndarray:
    if areas.is_empty:
        return np.empty((0, 2))
    west, south, east, north = areas.bounds
    spacing = max(spacing, np.sqrt((east - west) * (north - south) / MOST_CANDIDATES))
    x, y = np.meshgrid(
        *(
            np.arange(low // spacing + 0.5, high / spacing) * spacing
            for low, high in ((west, east), (south, north))
        )
    )
    return np.column_stack([x.ravel(), y.ravel()])[shapely.contains_xy(areas, x.ravel(), y.ravel())]


def _one_per_group(points: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Of the points with the same row of `keys`, the nearest to their middle."""
    if not len(points):
        return points
    group = np.unique(keys, axis=0, return_inverse=True)[1].ravel()
    middle = np.column_stack([np.bincount(group, axis) / np.bincount(group) for axis in points.T])
    order = np.argsort(np.hypot(*(points - middle[group]).T), kind="stable")
    return points[order[np.unique(group[order], return_index=True)[1]]]
