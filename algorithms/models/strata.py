"""Strata in three dimensions: the 3D RVM's contacts as trends, with what they leave at the logs kriged."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import map_coordinates

from ..geodata.boreholes import Locations
from .backbone.local import Estimate
from .distribution import Distribution
from .interface import Model
from .kriging import KrigingModel


@dataclass(frozen=True)
class Lattice:
    """A smooth surface on square cells tied to the model. Beyond them it keeps the value at their edge."""

    origin: np.ndarray  # the first node
    step: float
    values: np.ndarray  # rows run north, and columns east

    def __call__(self, xy: np.ndarray) -> np.ndarray:
        nodes = ((xy - self.origin) / self.step).T[::-1]
        return map_coordinates(self.values, nodes, order=2, mode="nearest", prefilter=False)


@dataclass(frozen=True)
class Contact(KrigingModel):
    """The depth to the top of one stratum."""

    trend: Lattice

    def estimate(self, at: Locations) -> Estimate:
        return self.backbone.estimate(at, self.trend(at.xy))


@dataclass(frozen=True)
class StrataModel(Model):
    names: tuple[str, ...]
    contacts: tuple[Contact, ...]  # top down; the last is rockhead
    tops: tuple[int, ...]  # the contact at the top of each stratum, or -1 for the ground

    def __post_init__(self) -> None:
        if len(self.tops) != len(self.names) or set(self.tops) != set(range(-1, len(self.contacts))):
            raise ValueError("its strata do not match its contacts")

    def predict(self, at: Locations) -> Distribution:
        return self.contacts[-1].predict(at)

    def correlation(self, first: Locations, second: Locations) -> np.ndarray:
        return self.contacts[-1].correlation(first, second)

    def strata(self) -> tuple[str, ...]:
        return self.names

    def stratum_tops(self, at: Locations) -> np.ndarray:
        return stacked([contact.predict(at) for contact in self.contacts], self.tops)


def stacked(contacts: list[Distribution], tops: tuple[int, ...]) -> np.ndarray:
    """The depth of each stratum's top, in order. Rock is at its expected depth, and cuts off what is deeper.

    The others are at their medians: a mean is never quite 0, so the first stratum could not pinch out.
    """
    rock = contacts[-1].mean()
    depths = np.array([np.zeros(len(rock)), *(each.quantiles([0.5])[0] for each in contacts[:-1]), rock])
    return np.minimum.accumulate(depths[::-1])[::-1][np.add(tops, 1)]
