"""Fitting the backbone, and predicting each hole without its fold."""

from dataclasses import dataclass

import numpy as np

from ...geodata.boreholes import COVARIATE_PREFIX, Boreholes
from ...progress import Progress
from ..folds import random_folds
from .drift import Drift
from .evidence import GROSS, Observations, gross_errors, settle
from .local import Estimate
from .patches import Patches
from .prior import NAMES, Prior
from .surface import Backbone, points
from .trials import Trials

FOLDS = 5
TERRAIN_SD = 0.1


@dataclass(frozen=True)
class BackboneFit:
    backbone: Backbone
    folds: np.ndarray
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


def fit_backbone(holes: Boreholes, seed: int, progress: Progress) -> BackboneFit:
    at, folds = holes.locations, random_folds(holes.xy, FOLDS, seed)
    drift = Drift.fit(at)
    seen = Observations(points(at), drift.terms(at), holes.depth, holes.reached)
    names = [at.surroundings.names[column] for column in drift.columns]
    prior = Prior.of(
        seen, drift.scale[0], [0.5 if n.startswith(COVARIATE_PREFIX) else TERRAIN_SD for n in names]
    )

    unknowns = np.zeros(prior.size)
    for steps, part in progress.part(0, 0.5).each((4, 6)):
        parameters = prior.parameters(unknowns)
        trials = Trials(prior, seen, settle(parameters, seen, part, learning=True), parameters, seed)
        unknowns, gradients = trials.improve(unknowns, steps, part)

    held_out = np.empty((len(Estimate._fields), len(holes)))
    for fold, part in progress.part(0.5, 0.9).each(range(folds.max() + 1)):
        left_out = folds[trials.rows] == fold
        undo = np.linalg.solve(
            trials.curvature(gradients * ~left_out[:, None]), gradients[left_out].sum(axis=0)
        )
        undo[NAMES.index("shift")] = 0
        parameters = prior.parameters(unknowns + np.clip(undo, -1, 1))
        others = settle(parameters, seen.subset(folds != fold), part)
        held_out[:, folds == fold] = others.krige(parameters, seen.subset(folds == fold), part)

    parameters = prior.parameters(unknowns)
    evidence = settle(parameters, seen, progress).evidence
    backbone = Backbone(parameters, drift, evidence, Patches.covering(evidence.points[:, :2]))
    outliers = (gross_errors(parameters, seen, Estimate(*held_out)) > GROSS) & ~holes.outcrop
    return BackboneFit(backbone, folds, Estimate(*held_out), outliers)
