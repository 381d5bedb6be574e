"""A fitted backbone, evaluated anywhere."""

from dataclasses import dataclass

import numpy as np

from ...geodata.boreholes import Locations
from .drift import Drift
from .local import Estimate, Evidence, combine, estimate
from .parameters import Parameters
from .patches import Patches

_CHUNK = 5000  # places at a time, so that the arrays stay in the processor's cache


@dataclass(frozen=True)
class Backbone:
    parameters: Parameters
    drift: Drift
    evidence: Evidence
    patches: Patches

    def estimate(self, at: Locations, trend: np.ndarray | float = 0.0) -> Estimate:
        """`trend` is what was taken from the holes before kriging, if anything was."""
        drift = self.drift.terms(at) @ self.parameters.drift + trend
        return estimate(self.parameters, self._blend(at), drift.astype(np.float32))

    def correlation(self, first: Locations, second: Locations) -> np.ndarray:
        covariance, origin = self.parameters.covariance, points(first).mean(axis=0)
        return covariance.between(points(first) - origin, points(second) - origin) / covariance.sill

    def _blend(self, at: Locations) -> np.ndarray:
        covariance, evidence = self.parameters.covariance, self.evidence
        targets = np.array([*at.xy.T, at.ground])  # a row per coordinate is quicker to gather from
        blended, total = np.zeros((3, len(at)), np.float32), np.zeros(len(at), np.float32)
        for patch, rows, share in self.patches.over(at.xy) if len(at) else ():
            members = self.patches.members[patch, None]
            origin = evidence.points[members[:, 0]]
            holes = evidence.offsets(members, origin)[0]
            inverse = np.linalg.inv(evidence.system(covariance, members, origin)[0]).astype(np.float32)
            residual = evidence.residual[members.T].astype(np.float32)
            for start in range(0, len(rows), _CHUNK):
                part, weight = rows[start : start + _CHUNK], share[start : start + _CHUNK].astype(np.float32)
                shared = covariance.between(holes, (targets.take(part, axis=1) - origin.T).T)
                for layer, values in zip(blended, combine(inverse @ shared, shared, residual), strict=True):
                    np.add.at(layer, part, values * weight)
                np.add.at(total, part, weight)
        return blended / total


def points(at: Locations) -> np.ndarray:
    return np.column_stack([at.xy, at.ground])
