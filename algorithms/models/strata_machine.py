"""The 3D RVM: from position and depth to a graded stratum number, whose set values are the contacts."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ..progress import Progress
from .relevance_vectors import Machine, Training
from .strata_columns import Columns
from .swarm import best_widths

SAMPLES = 20  # a hole
_MOST_HOLES, _MOST_SAMPLES, _MOST_SEARCHED = 2000, 4000, 1600
_MOST_VECTORS = 60
_MOST_SPACED = 100  # the vectors cannot follow more holes than this one by one
_NOISE_FLOOR = 0.01
_WIDTHS = np.array([[1.5, 16.0], [0.1, 2.1]])  # in plan, in hole spacings; vertically, in depths to rock
_WIDTH_STEP = 1.4
_IN_ROCK = 2.0  # what the number gains in rock; with less, a small error sends rockhead far down
_LEVELS = 64  # at which a column is evaluated
_CHUNK = 500


@dataclass(frozen=True)
class Grading:
    """A number that is 0 at the ground, `values` at the contacts, linear between, and levels off in rock."""

    usual: np.ndarray  # the depth of each contact
    values: np.ndarray
    tail: float  # the depth in which it would gain 1, at its rate just below rockhead

    @classmethod
    def of(cls, contacts: np.ndarray) -> "Grading":
        """A stratum's step is the share of holes that have it, or a rare one would turn up everywhere."""
        usual, present = np.median(contacts, axis=0), np.diff(contacts, prepend=0) > 0
        tail = max(float(usual[-1] - np.append(0, usual)[-2]), float(usual[-1]) / 4, 0.5)
        return cls(usual, np.cumsum(present.mean(axis=0) + 0.01), tail)

    def __call__(self, contacts: np.ndarray, depths: np.ndarray) -> np.ndarray:
        soil = np.interp(depths, np.append(0, contacts), np.append(0, self.values))
        return soil + _IN_ROCK * np.tanh(np.maximum(depths - contacts[-1], 0) / (_IN_ROCK * self.tail))


@dataclass(frozen=True)
class StrataMachine:
    """A machine for what the site's usual column leaves unexplained."""

    machine: Machine
    grading: Grading
    bottom: float

    def contacts(self, xy: np.ndarray, progress: Progress) -> np.ndarray:
        """A row per place and a column per contact: the length of the column that is graded above it."""
        depths = self.bottom * np.linspace(0, 1, _LEVELS) ** 2
        usual, numbers, found = self.grading.usual, self.grading.values[:, None, None], []
        depths = np.unique(np.concatenate([depths, np.maximum(usual - 1e-3, 0), usual]))
        for part in np.array_split(xy, len(xy) // _CHUNK + 1):
            progress.check()
            points = np.column_stack([np.repeat(part, len(depths), axis=0), np.tile(depths, len(part))])
            grade = self.machine(points).reshape(-1, len(depths)) + self.grading(usual, depths)
            low, span = np.minimum(grade[:, :-1], grade[:, 1:]), np.abs(np.diff(grade)) + 1e-9
            found.append((np.clip((numbers - low) / span, 0, 1) @ np.diff(depths)).T)
        return np.vstack(found)


@dataclass(frozen=True)
class Samples:
    """Graded samples down some holes."""

    points: np.ndarray
    target: np.ndarray  # less the usual column's
    grading: Grading
    scale: np.ndarray  # metres in the units of the two widths
    seed: int

    @classmethod
    def of(cls, xy: np.ndarray, columns: Columns, seed: int) -> "Samples":
        """`xy` is where each hole meets rockhead, or ends."""
        contacts = _completed(columns)
        grading, points, target = Grading.of(contacts), [], []
        usual, tail = grading.usual, grading.tail
        for hole in np.sort(np.random.default_rng(seed).permutation(len(xy))[:_MOST_HOLES]):
            logged, reached = columns.depth[hole], columns.reached[hole]
            # Rock is taken to go on below the end of a log.
            end = max(logged[-1], usual[-1]) + tail / 2 if reached[-1] else logged[-1]
            depths = _sample_depths(logged[reached], end, min(end / (usual[-1] + tail / 2), 1))
            above = 1 - depths / max(logged[-1], 1e-3)
            points.append(np.column_stack([xy[hole] - np.outer(above, columns.lean[hole]), depths]))
            target.append(grading(contacts[hole], depths) - grading(usual, depths))
        scale = np.array([_spacing(xy, seed), max(usual[-1], 1.0)])
        return cls(np.vstack(points), np.concatenate(target), grading, scale, seed)

    def search(self, kernel: str, progress: Progress) -> tuple[np.ndarray, float]:
        """The widths, in units of `scale`, with the highest log marginal likelihood; and that."""

        def evidence(widths: np.ndarray) -> float:
            return self._fit(kernel, widths, _MOST_SEARCHED, progress)[1]

        return best_widths(evidence, _WIDTHS, _WIDTH_STEP, self.seed, progress)

    def fit(self, kernel: str, widths: np.ndarray, progress: Progress) -> StrataMachine:
        machine, _ = self._fit(kernel, widths, _MOST_SAMPLES, progress)
        return StrataMachine(machine, self.grading, float(self.points[:, 2].max()) + self.grading.tail)

    def _fit(self, kernel: str, widths: np.ndarray, most: int, progress: Progress) -> tuple[Machine, float]:
        data = Training.shuffled(self.points, self.target, np.ones(len(self.target)), most, self.seed)
        return data.fit(kernel, (widths * self.scale)[[0, 0, 1]], _NOISE_FLOOR, _MOST_VECTORS, progress)


def _completed(columns: Columns) -> np.ndarray:
    """Contacts, with each that a log did not reach put at the median of those that others found deeper."""
    contacts = columns.depth.copy()
    for depth, reached in zip(contacts.T, columns.reached.T, strict=True):
        known = np.sort(depth[reached])
        middle = (np.searchsorted(known, depth[~reached]) + len(known)) // 2
        depth[~reached] = np.maximum(np.append(known, 0)[middle], 1.1 * depth[~reached])
    return np.maximum.accumulate(contacts, axis=1)


def _sample_depths(contacts: np.ndarray, end: float, share: float) -> np.ndarray:
    """Half spread evenly, and half gathered about the contacts. A short log gets only its `share`."""
    depths = np.linspace(0, end, 200)
    near = np.exp(-(((depths[:, None] - np.unique(contacts)) / (0.05 * end + 1e-3)) ** 2)).sum(axis=1)
    weight = np.cumsum(1 + near / max(near.mean(), 1e-9))
    count = max(round(SAMPLES * share), 3)
    return np.interp((np.arange(count) + 0.5) / count * weight[-1], weight, depths)


def _spacing(xy: np.ndarray, seed: int) -> float:
    """The mean distance to the nearest other hole, which unlike the median is not fooled by twinned holes."""
    places = np.random.default_rng(seed).permutation(np.unique(xy.round(2), axis=0))[:_MOST_SPACED]
    if len(places) < 2:
        return 1.0
    nearest = KDTree(places).query(places, [2])[0].mean()
    return max(float(nearest), float(np.hypot(*np.ptp(places, axis=0))) / len(places) / 2, 1.0)
