"""The one model interface. Maps, points, sections, validation and saving know nothing else."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ..geodata.boreholes import Boreholes, Locations
from ..progress import Progress
from .distribution import Distribution


class Model(ABC):
    """A fitted model.

    Each is a frozen dataclass whose fields are numbers, text, None, arrays, tuples or such dataclasses,
    which is all that a model file stores. What is derived from them goes in `init=False` fields.
    """

    @abstractmethod
    def predict(self, at: Locations) -> Distribution:
        """Depth to rock below `at.ground`. A place's answer does not depend on the others asked about.

        Safe to call from several threads. Memory grows with the places: ask for at most about 250,000.
        """

    @abstractmethod
    def correlation(self, first: Locations, second: Locations) -> np.ndarray:
        """How alike rockhead is at each of `first` (rows) and `second` (columns), before any hole is known.

        What a hole finds is partly its own, so even at one spot this is below 1; the rest is noise.
        """

    def strata(self) -> tuple[str, ...]:
        """The names of the strata, top down, ending with rock; none if the model knows only rockhead."""
        return ()

    def stratum_tops(self, at: Locations) -> np.ndarray:
        """The depth of the top of each of `strata` (rows) at each place (columns)."""
        return np.empty((0, len(at)))


@dataclass(frozen=True)
class Fit:
    """A model, and what its fit can tell about it. Arrays follow the rows of the boreholes."""

    model: Model
    held_out: Distribution  # at each hole, predicted and calibrated without that hole's fold
    folds: np.ndarray = field(kw_only=True)
    outliers: np.ndarray  # true for the holes that disagree grossly with their neighbours
    facts: dict[str, str] = field(default_factory=dict)  # what the fit chose, in words for a report
    importance: dict[str, float] = field(default_factory=dict)  # each feature's share, summing to 1
    relevance_vectors: np.ndarray | None = None  # their positions, (n, 2)


class Method(Protocol):
    """A way to fit a model: a frozen dataclass of settings."""

    def fit(self, holes: Boreholes, seed: int, progress: Progress) -> Fit: ...
