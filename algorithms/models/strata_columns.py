"""Logs of strata, reduced to the depth of each contact: the top of every stratum but the first."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ..geodata.boreholes import Boreholes

SAMPLE = 0.1  # metres between the samples that Ω counts
_TIE = 1e-6


@dataclass(frozen=True)
class Columns:
    """A row per hole and a column per contact, the last being rockhead. Depths are vertical, in metres.

    Contacts are in order, and a missing stratum has no thickness. Where a log ends above a contact, that
    is not `reached`, and its `depth` is a lower bound.
    """

    depth: np.ndarray
    reached: np.ndarray
    logs: tuple[np.ndarray, ...]  # as logged: rows of top, base and the stratum's number, from 0
    lean: np.ndarray  # (n, 2): from the collar to where the hole is at its last column's depth

    @classmethod
    def of(cls, logs: Sequence[np.ndarray], strata: int, lean: np.ndarray | None = None) -> "Columns":
        """An empty log has NaN for depths."""
        found = np.array([[_contact(log, number) for number in range(1, strata)] for log in logs])
        lean = np.zeros((len(logs), 2)) if lean is None else lean
        return cls(found[..., 0], found[..., 1] == 1, tuple(logs), lean)

    def subset(self, rows: np.ndarray) -> "Columns":
        return Columns(
            self.depth[rows], self.reached[rows], tuple(self.logs[row] for row in rows), self.lean[rows]
        )

    def contact(self, number: int, holes: Boreholes) -> Boreholes:
        """The holes as they meet one contact, given them as they meet rockhead.

        An inclined hole meets it nearer to the collar, under ground that has risen that much less.
        """
        whole = self.depth[:, -1]
        along = np.divide(self.depth[:, number], whole, out=np.ones(len(whole)), where=whole > 0)
        rise = (holes.depth - whole) * self.lean.any(axis=1)
        return replace(
            holes,
            xy=holes.xy - self.lean * (1 - along[:, None]),
            ground=holes.ground - rise * (1 - along),
            depth=np.maximum(self.depth[:, number] + rise * along, 0),
            reached=self.reached[:, number],
        )

    def samples_right(self, depth: np.ndarray) -> np.ndarray:
        """For each hole, the logged samples that these ordered contacts class rightly, and all of them."""
        hole = np.repeat(np.arange(len(self.logs)), [len(log) for log in self.logs])
        top, base, stratum = np.vstack(self.logs).T
        edges, number = np.pad(depth, ((0, 0), (1, 1)), constant_values=(0, np.inf)), stratum.astype(int)
        right = _samples(np.maximum(top, edges[hole, number]), np.minimum(base, edges[hole, number + 1]))
        return np.array([np.bincount(hole, count, len(depth)) for count in (right, _samples(top, base))])

    def out_of_order(self) -> np.ndarray:
        """True for a log with a stratum above one that should overlie it, such as a boulder."""
        return np.array([(np.diff(log[:, 2]) < 0).any() for log in self.logs])

    def overturned(self) -> tuple[int, int] | None:
        """Two strata, upper first, that nearly all the logs with both begin the other way up."""
        first = np.full((len(self.logs), self.depth.shape[1] + 1), np.nan)
        for row, log in enumerate(self.logs):
            np.fmin.at(first[row], log[:, 2].astype(int), log[:, 0])
        for upper, lower in combinations(range(first.shape[1]), 2):
            apart = first[:, lower] - first[:, upper]
            if np.sum(apart < 0) >= 4 * (np.sum(apart > 0) + 1):
                return upper, lower
        return None


def _contact(log: np.ndarray, number: int) -> tuple[float, bool]:
    """The depth that leaves the least length on its wrong side; of equals the deepest, so below any gap."""
    if not len(log):
        return np.nan, False
    top, base, stratum = log.T
    misplaced = np.append(0, np.cumsum(np.where(stratum >= number, base - top, top - base)))
    best = np.flatnonzero(misplaced < misplaced.min() + _TIE)[-1]
    return (top[best], True) if best < len(log) else (base[-1], False)


def _samples(top: np.ndarray, base: np.ndarray) -> np.ndarray:
    """How many lie between the depths. Each is at the middle of its step."""
    return np.maximum(np.round(base / SAMPLE) - np.round(top / SAMPLE), 0)
