"""Turning short holes and outliers into values and noises that kriging can use."""

from dataclasses import dataclass

import numpy as np
from scipy.special import erfcx

from ...progress import Progress
from ..folds import TOGETHER
from .local import Estimate, Evidence, krige
from .neighbours import Neighbours, chunks
from .parameters import Parameters

GROSS = 6.0  # errors beyond this many spreads are outliers
_NOISE_TAILS = 3.0  # degrees of freedom of a hole's own noise
_SD_PER_SPREAD = 1.25
_SWEEPS = 5
_JUDGES = (14,)  # the nearest holes are enough to judge one by, at a quarter of the cost


@dataclass(frozen=True)
class Observations:
    """Holes as arrays, with the drift's terms at each."""

    points: np.ndarray
    terms: np.ndarray
    depth: np.ndarray
    reached: np.ndarray
    drilled: np.ndarray  # not an outcrop

    def subset(self, rows: np.ndarray) -> "Observations":
        return Observations(*(column[rows] for column in vars(self).values()))


@dataclass(frozen=True)
class Settled:
    """The holes that tell something, and what each stands for."""

    rows: np.ndarray  # of the observations
    evidence: Evidence
    neighbours: Neighbours
    gross: np.ndarray  # true for each of `rows` that is an outlier

    def krige(
        self, parameters: Parameters, at: Observations, progress: Progress, members: np.ndarray | None = None
    ) -> Estimate:
        members = self.neighbours.of(at.points[:, :2], None, progress) if members is None else members
        drift = at.terms @ parameters.drift

        def some(rows: slice) -> Estimate:
            return krige(parameters, self.evidence, members[rows], at.points[rows], drift[rows])

        return Estimate(*np.hstack(progress.map(some, chunks(len(drift)))))


def at_face_value(parameters: Parameters, holes: Observations, rows: np.ndarray) -> Settled:
    residual = parameters.warp(holes.depth[rows]) - holes.terms[rows] @ parameters.drift
    evidence = Evidence(holes.points[rows], residual, np.zeros(len(rows)))
    return Settled(rows, evidence, Neighbours(holes.points[rows, :2]), np.zeros(len(rows), bool))


def settle(
    parameters: Parameters, holes: Observations, progress: Progress, learning: bool = False
) -> Settled:
    """Weigh each hole against its neighbours.

    A short hole becomes the noisy observation that moves the prediction at it just as its lower bound
    does (expectation propagation, Minka 2001). A hole that disagrees with the others gets more noise. While
    `learning` the parameters only a gross outlier does, or each hole would pick its own neighbours.
    """
    settled = at_face_value(parameters, holes, _informative(parameters, holes, progress))
    holes, evidence = holes.subset(settled.rows), settled.evidence
    logged, drift = parameters.warp(holes.depth), holes.terms @ parameters.drift
    short = np.flatnonzero(~holes.reached)
    bounds, members = holes.subset(short), _others(settled, short, progress)
    evidence.noise[short] = 1e3
    doubt = np.zeros(len(logged))
    for sweep in range(_SWEEPS):
        others = settled.krige(parameters, bounds, progress, members)
        value, noise = _lower_bound(others, logged[short])
        # Half steps keep neighbouring short holes from overshooting together.
        step = 1.0 if sweep == 0 else 0.6
        old, new = (1 - step) / evidence.noise[short], step / (noise + doubt[short])
        evidence.residual[short] = (old * evidence.residual[short] + new * (value - drift[short])) / (
            old + new
        )
        evidence.noise[short] = 1 / (old + new)
        if sweep == 1:
            apart = settled.neighbours.of(holes.points[:, :2], _apart(holes), progress, _JUDGES)
            others = settled.krige(parameters, holes, progress, apart)
            doubt = _doubt(parameters, holes, others, learning)
            settled.gross[:] = gross_errors(parameters, holes, others) > GROSS
            evidence.noise[:] += doubt
    return settled


def gross_errors(parameters: Parameters, holes: Observations, predicted: Estimate) -> np.ndarray:
    """The error in spreads of each hole that is far out both in spreads and in metres; otherwise 0."""
    warp = parameters.warp
    matters = np.abs(holes.depth - warp.depth(predicted.centre)) > max(2.0, 2 * warp.step)
    return np.abs(_errors(parameters, holes, predicted)) * matters


def _errors(parameters: Parameters, holes: Observations, predicted: Estimate) -> np.ndarray:
    error = (parameters.warp(holes.depth) - predicted.centre) / predicted.spread
    return np.where(holes.reached, error, np.maximum(error, 0))


def _apart(holes: Observations) -> float:
    """Holes this near do not vouch for each other: two in one shaft are both outliers."""
    return min(TOGETHER, np.ptp(holes.points[:, :2], axis=0).max() / 10)


def _informative(parameters: Parameters, holes: Observations, progress: Progress) -> np.ndarray:
    """All but the short holes that stop far above any likely rock, which would only crowd out others."""
    short = np.flatnonzero(~holes.reached)
    if len(short) in (0, len(holes.depth)):
        return np.arange(len(holes.depth))
    rock = at_face_value(parameters, holes, np.flatnonzero(holes.reached))
    predicted = rock.krige(parameters, holes.subset(short), progress)
    idle = parameters.warp(holes.depth[short]) < predicted.centre - 2.5 * predicted.spread
    return np.setdiff1d(np.arange(len(holes.depth)), short[idle])


def _others(settled: Settled, rows: np.ndarray, progress: Progress) -> np.ndarray:
    members = settled.neighbours.of(settled.evidence.points[rows, :2], None, progress)
    return np.where(members == rows[:, None], -1, members)


def _lower_bound(others: Estimate, bound: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The value and noise whose update has the moments of a normal prediction cut off at the bound."""
    sd = _SD_PER_SPREAD * others.spread
    score = np.clip((bound - others.centre) / sd, -4, 30)
    hazard = np.sqrt(2 / np.pi) / erfcx(score / np.sqrt(2))
    gain = hazard * (hazard - score)
    return np.maximum(others.centre + sd / (hazard - score), bound), others.variance * (1 - gain) / gain


def _doubt(parameters: Parameters, holes: Observations, others: Estimate, gross_only: bool) -> np.ndarray:
    """Extra noise: that of a Student-t nugget, and for a gross error enough to silence the hole."""
    nugget = parameters.covariance.nugget
    surprise = nugget / others.variance * (_errors(parameters, holes, others) ** 2 - 1)
    gross = np.maximum(gross_errors(parameters, holes, others) - (GROSS - 1), 0)
    return (
        nugget * np.where(holes.reached & (not gross_only), surprise, 0) / (_NOISE_TAILS + 1)
        + 10 * others.variance * gross**2
    )
