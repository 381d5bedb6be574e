"""Kriging: the backbone alone, calibrated and held to the logs."""

from dataclasses import dataclass

import numpy as np

from ..geodata.boreholes import Boreholes, Locations
from ..progress import Progress
from .anchors import Anchors
from .backbone.fit import BackboneFit, fit_backbone
from .backbone.local import Estimate
from .backbone.parameters import Warp
from .backbone.surface import Backbone
from .calibration import error_quantiles
from .distribution import Distribution
from .interface import Fit, Model


@dataclass(frozen=True)
class KrigingModel(Model):
    """The other methods extend it with their own `estimate`."""

    backbone: Backbone
    errors: np.ndarray  # the standardised error at each of the distribution's scores
    anchors: Anchors

    def estimate(self, at: Locations) -> Estimate:
        return self.backbone.estimate(at)

    def predict(self, at: Locations) -> Distribution:
        predicted = _distribution(self.backbone.parameters.warp, self.estimate(at), self.errors)
        return self.anchors.hold(predicted, at)

    def correlation(self, first: Locations, second: Locations) -> np.ndarray:
        return self.backbone.correlation(first, second)


@dataclass(frozen=True)
class Kriging:
    def fit(self, holes: Boreholes, seed: int, progress: Progress) -> Fit:
        fitted = fit_backbone(holes, seed, progress)
        errors, held_out = calibrate(fitted, holes)
        model = KrigingModel(fitted.backbone, errors, Anchors.of(holes, fitted.outliers))
        return Fit(model, held_out, fitted.outliers, fitted.facts(), folds=fitted.folds)


def calibrate(fitted: BackboneFit, holes: Boreholes) -> tuple[np.ndarray, Distribution]:
    """The errors' quantiles from all the holes; and each hole's prediction, with those of the other folds."""
    warp, held_out = fitted.backbone.parameters.warp, fitted.held_out
    error = (warp(holes.depth) - held_out.centre) / held_out.spread

    def quantiles(among: np.ndarray) -> np.ndarray:
        return error_quantiles(error[among], holes.reached[among], fitted.outliers[among])

    parts = []
    for fold in np.unique(fitted.folds):
        rows, shape = np.flatnonzero(fitted.folds == fold), quantiles((fitted.folds != fold) & ~holes.outcrop)
        parts.append((rows, _distribution(warp, Estimate(*(column[rows] for column in held_out)), shape)))
    return quantiles(~holes.outcrop), Distribution.gathered(parts)


def _distribution(warp: Warp, estimate: Estimate, errors: np.ndarray) -> Distribution:
    line = np.column_stack([np.ones_like(errors), errors]).astype(np.float32)
    return Distribution(warp.depth(line @ np.array([estimate.centre, estimate.spread], np.float32)))
