"""Any model, brought up to the surface on mapped outcrops.

A fit sees only a few points of each outcrop, so between them it would leave soil on bare rock.
"""

import threading
from dataclasses import dataclass, field

import numpy as np
import shapely
from scipy.spatial import KDTree

from ..geodata.boreholes import Locations
from .distribution import Distribution
from .interface import Model

_SHAPELY = threading.Lock()  # a prepared geometry serves one thread at a time


@dataclass(frozen=True)
class ExposedModel(Model):
    """The depths of `buried`, scaled from nothing on an outcrop to their whole at `reach` from it.

    Within `reach` of a hole that logged soil they return to their whole too: the log wins.
    """

    buried: Model
    areas: np.ndarray  # the polygons, as the bytes of their WKB
    edges: np.ndarray  # (n, 2): points, and points `step` apart along lines and outlines
    step: float
    reach: float
    soil_holes: np.ndarray  # (n, 2)
    _areas: shapely.Geometry = field(init=False, repr=False, compare=False)
    _edges: KDTree = field(init=False, repr=False, compare=False)
    _soil_holes: KDTree = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        areas = shapely.from_wkb(self.areas.tobytes(), on_invalid="ignore")
        if areas is None:
            raise ValueError("its outcrops cannot be read")
        shapely.prepare(areas)
        object.__setattr__(self, "_areas", areas)
        object.__setattr__(self, "_edges", KDTree(self.edges))
        object.__setattr__(self, "_soil_holes", KDTree(self.soil_holes))

    def predict(self, at: Locations) -> Distribution:
        return Distribution(self.buried.predict(at).table * self._cover(at.xy))

    def correlation(self, first: Locations, second: Locations) -> np.ndarray:
        return self.buried.correlation(first, second)

    def _cover(self, xy: np.ndarray) -> np.ndarray:
        """The share of the depth that is kept, which changes smoothly."""
        distance = self._edges.query(xy, distance_upper_bound=self.reach + self.step)[0]
        share = np.clip((distance - self.step / 2) / self.reach, 0, 1)
        with _SHAPELY:
            share[shapely.contains_xy(self._areas, *xy.T)] = 0
        near = share < 1
        to_hole = self._soil_holes.query(xy[near], distance_upper_bound=self.reach)[0]
        share[near] = 1 - (1 - share[near]) * np.minimum(to_hole / self.reach, 1)
        return (share * share * (3 - 2 * share)).astype(np.float32)
