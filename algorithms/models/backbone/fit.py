"""Fitting the backbone, and predicting each hole without its fold."""

from dataclasses import dataclass, replace

import numpy as np

from ...geodata.boreholes import COVARIATE_PREFIX, Boreholes
from ...progress import Progress
from ..folds import random_folds
from .drift import Drift
from .evidence import GROSS, Observations, Settled, gross_errors, settle
from .local import Estimate
from .parameters import Parameters
from .patches import Patches
from .prior import Prior
from .surface import Backbone, points
from .trials import Trials

FOLDS = 5


@dataclass(frozen=True)
class Part:
    """What some of the holes say by themselves."""

    parameters: Parameters
    settled: Settled


@dataclass(frozen=True)
class BackboneFit:
    backbone: Backbone
    seen: Observations
    folds: np.ndarray
    parts: list[Part]  # without each fold in turn, and last with all the holes
    held_out: Estimate
    outliers: np.ndarray

    def facts(self) -> dict[str, str]:
        parameters = self.backbone.parameters
        covariance = parameters.covariance
        rates, directions = np.linalg.eigh(covariance.axes[:2, :2])
        bearing = np.degrees(np.arctan2(*directions[:, 0])) % 180
        deepening = parameters.drift[1] * parameters.warp.step / self.backbone.drift.scale[0]
        return {
            "Kriging range": f"{1 / rates[0]:,.0f} m towards {bearing:.0f}°, {1 / rates[1]:,.0f} m across",
            "Nugget": f"{covariance.nugget / covariance.sill:.1%} of the sill",
            "Added depth per metre of higher ground": f"{deepening:.2f} m",
        }


def fit_backbone(
    holes: Boreholes, seed: int, progress: Progress, folds: np.ndarray | None = None
) -> BackboneFit:
    at, folds = holes.locations, random_folds(holes.xy, FOLDS, seed) if folds is None else folds
    drift = Drift.fit(at)
    seen = Observations(points(at), drift.terms(at), holes.depth, holes.reached, ~holes.outcrop)
    covariate = [at.surroundings.names[column].startswith(COVARIATE_PREFIX) for column in drift.columns]
    prior = Prior.of(seen, drift.scale[0], covariate)
    # Outliers would set the scales by which they are judged.
    first = settle(prior.parameters(np.zeros(prior.size)), seen, progress, learning=True)
    prior = Prior.of(
        seen.subset(np.delete(np.arange(len(holes)), first.rows[first.gross])), drift.scale[0], covariate
    )

    # What a short hole stands for depends on the parameters, so the two are found in turn.
    unknowns = np.zeros(prior.size)
    for steps, stage in progress.part(0, 0.5).each((4, 6)):
        parameters = prior.parameters(unknowns)
        trials = Trials(prior, seen, settle(parameters, seen, stage, learning=True), parameters, seed, stage)
        unknowns, gradients = trials.improve(unknowns, steps)

    parts = []
    for fold, stage in progress.part(0.5, 0.9).each(range(folds.max() + 2)):
        parameters = prior.parameters(trials.without(folds == fold, unknowns, gradients))
        rows = np.flatnonzero(folds != fold)
        settled = settle(parameters, seen.subset(rows), stage)
        parts.append(Part(parameters, replace(settled, rows=rows[settled.rows])))

    evidence, predicted = settled.evidence, held_out(parts, seen, folds, progress.part(0.9, 1))
    backbone = Backbone(parameters, drift, evidence, Patches.covering(evidence.points[:, :2], progress))
    outliers = (gross_errors(parameters, seen, predicted) > GROSS) & ~holes.outcrop
    return BackboneFit(backbone, seen, folds, parts, predicted, outliers)


def held_out(parts: list[Part], seen: Observations, folds: np.ndarray, progress: Progress) -> Estimate:
    columns = np.empty((len(Estimate._fields), len(folds)))
    for fold, stage in progress.each(range(folds.max() + 1)):
        rows, part = folds == fold, parts[fold]
        columns[:, rows] = part.settled.krige(part.parameters, seen.subset(rows), stage)
    return Estimate(*columns)
