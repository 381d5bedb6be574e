"""Alignments: chainage along them, and the holes beside them. Metres, in the model's CRS."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from ..geodata.boreholes import Boreholes

SAME_PLACE = 1e-3
ENOUGH_HOLES = 15


@dataclass(frozen=True)
class Alignment:
    """One unbroken line. `levels` are those of the tunnel's axis at the vertices, NaN if it has none."""

    name: str
    vertices: np.ndarray
    levels: np.ndarray

    @cached_property
    def chainages(self) -> np.ndarray:
        return np.append(0, np.hypot(*np.diff(self.vertices, axis=0).T).cumsum())

    @property
    def length(self) -> float:
        return float(self.chainages[-1])

    @property
    def has_axis(self) -> bool:
        return bool(np.isfinite(self.levels).any())

    def stations(self, step: float) -> np.ndarray:
        """A chainage every `step` from 0, and the end."""
        return np.append(np.arange(0, self.length - min(SAME_PLACE, step / 2), step), self.length)

    def positions(self, chainage: np.ndarray) -> np.ndarray:
        return np.column_stack([np.interp(chainage, self.chainages, axis) for axis in self.vertices.T])

    def axis_levels(self, chainage: np.ndarray) -> np.ndarray:
        return np.interp(chainage, self.chainages, self.levels)


def alignments(
    shapes: Iterable[shapely.Geometry | None], names: Sequence[str], z_unit: float
) -> list[Alignment]:
    """The unbroken lines among `shapes`. Parts that follow on from each other are joined."""
    found = []
    for shape, name in zip(shapes, names, strict=True):
        parts = _joined([part for part in shapely.get_parts(shape) if part.length > SAME_PLACE])
        for number, xyz in enumerate(parts, 1):
            label = name if len(parts) == 1 else f"{name} part {number}"
            found.append(Alignment(label, xyz[:, :2], xyz[:, 2] * z_unit))
    return found


def _joined(parts: list[shapely.LineString]) -> list[np.ndarray]:
    if len(parts) > 1:
        merged = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(parts), directed=True))
        # Merging forgets the order in which the parts were drawn.
        starts = [part.coords[0][:2] for part in parts]
        parts = sorted(merged, key=lambda line: starts.index(line.coords[0][:2]))
    return [shapely.get_coordinates(part, include_z=True) for part in parts]


@dataclass(frozen=True)
class ProjectedHoles:
    """The holes within `reach` of a line. An offset is positive to the right, looking up the chainage."""

    holes: Boreholes
    chainage: np.ndarray
    offset: np.ndarray
    reach: float


def project_holes(line: Alignment, holes: Boreholes, reach: float | None = None) -> ProjectedHoles:
    """Without a `reach`, it is a fiftieth of the line's length, or up to a tenth where holes are few."""
    widest = reach or max(line.length / 10, 25)
    shape = shapely.LineString(line.vertices)
    shapely.prepare(shape)
    holes = holes.subset(~holes.outcrop & shapely.dwithin(shape, shapely.points(holes.xy), widest))
    chainage = shapely.line_locate_point(shape, shapely.points(holes.xy))
    away = holes.xy - line.positions(chainage)
    ahead = line.positions(chainage + SAME_PLACE) - line.positions(chainage - SAME_PLACE)
    distance = np.hypot(*away.T)
    offset = np.copysign(distance, away[:, 0] * ahead[:, 1] - away[:, 1] * ahead[:, 0])
    if reach is None:
        enough = np.sort(distance)[ENOUGH_HOLES - 1] if len(holes) >= ENOUGH_HOLES else widest
        reach = min(5.0 * np.ceil(max(line.length / 50, 25, enough) / 5), widest)
    near = distance <= reach
    return ProjectedHoles(holes.subset(near), chainage[near], offset[near], reach)
