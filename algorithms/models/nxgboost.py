"""N-XGBoost (Zhu et al. 2021): natural gradient boosting with XGBoost base learners.

By default it learns where the kriging backbone errs, and how widely. Without the backbone it is the paper's.
"""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
from scipy.spatial.distance import cdist

from ..geodata.boreholes import Boreholes, Locations
from ..progress import Progress
from .anchors import Anchors
from .backbone.fit import FOLDS, fit_backbone
from .backbone.local import Estimate
from .backbone.surface import Backbone
from .correction import BoostingSettings, Correction
from .distribution import Distribution
from .features import PaperFeatures
from .folds import random_folds
from .interface import Fit, Model
from .kriging import KrigingModel, calibrate

if TYPE_CHECKING:
    from .boosting_folds import Boosted

_NORMAL = 1e3  # degrees of freedom
_HARD = 0.0  # ramp


@dataclass(frozen=True)
class NXGBoostModel(KrigingModel):
    features: PaperFeatures
    correction: Correction

    def estimate(self, at: Locations) -> Estimate:
        kriged = self.backbone.estimate(at)
        return _corrected(
            kriged, self.correction(self.features(at, _kriging_features(kriged))), self.backbone
        )


@dataclass(frozen=True)
class PlainBoostingModel(Model):
    """A normal distribution from the trees alone: not calibrated, and not held to the logs."""

    features: PaperFeatures
    correction: Correction
    of_level: bool
    mean: float  # of the target: depth, or the level negated so that it too grows downwards
    sd: float
    reach: float  # trees know nothing of distance, so correlation is taken to fall by e in this many metres

    def predict(self, at: Locations) -> Distribution:
        return self.distribution(self.correction(self.features(at)), at.ground)

    def distribution(self, corrected: np.ndarray, ground: np.ndarray) -> Distribution:
        centre, scale = corrected
        return Distribution.normal(self.mean + self.sd * centre + self.of_level * ground, self.sd * scale)

    def correlation(self, first: Locations, second: Locations) -> np.ndarray:
        return 0.9 * np.exp(-cdist(first.xy, second.xy) / self.reach)


@dataclass(frozen=True)
class NXGBoost:
    backbone: bool = True
    target_level: bool = False  # without the backbone, which itself learns how far rock follows the ground
    smogn: bool = False
    tune: bool = False
    trees: BoostingSettings = field(default_factory=BoostingSettings)

    @classmethod
    def published(cls) -> "NXGBoost":
        return cls(backbone=False, target_level=True)

    def fit(self, holes: Boreholes, seed: int, progress: Progress) -> Fit:
        return (self._over_backbone if self.backbone else self._plain)(holes, seed, progress)

    def _over_backbone(self, holes: Boreholes, seed: int, progress: Progress) -> Fit:
        share = 0.1 if self.tune else 0.5
        fitted = fit_backbone(holes, seed, progress.part(0, share))
        kriged, further = fitted.held_out, _kriging_features(fitted.held_out)
        features = PaperFeatures.fit(holes, further)
        error = (fitted.backbone.parameters.warp(holes.depth) - kriged.centre) / kriged.spread
        boosted = self._boost(
            holes,
            features(holes.locations, further),
            error,
            fitted.folds,
            self.trees,
            seed,
            progress.part(share, 1),
        )
        errors, held_out = calibrate(
            replace(fitted, held_out=_corrected(kriged, boosted.held_out, fitted.backbone)), holes
        )
        anchors = Anchors.of(holes, fitted.outliers)
        model = NXGBoostModel(fitted.backbone, errors, anchors, features, boosted.correction)
        facts = {**fitted.facts(), **_facts(boosted)}
        return Fit(
            model, held_out, fitted.outliers, facts, _importance(features, boosted), folds=fitted.folds
        )

    def _plain(self, holes: Boreholes, seed: int, progress: Progress) -> Fit:
        features, folds = PaperFeatures.fit(holes), random_folds(holes.xy, FOLDS, seed)
        target = holes.depth - self.target_level * holes.ground
        mean, sd = float(target.mean()), max(float(target.std()), 0.5)
        # Alone, the trees have the whole surface to draw.
        settings = replace(self.trees, ramp=_HARD, tails=_NORMAL, rounds=4 * self.trees.rounds)
        boosted = self._boost(
            holes, features(holes.locations), (target - mean) / sd, folds, settings, seed, progress
        )
        reach = max(float(np.ptp(holes.xy, axis=0).max()) / 5, 1.0)
        model = PlainBoostingModel(features, boosted.correction, self.target_level, mean, sd, reach)
        held_out, outliers = model.distribution(boosted.held_out, holes.ground), np.zeros(len(holes), bool)
        return Fit(model, held_out, outliers, _facts(boosted), _importance(features, boosted), folds=folds)

    def _boost(
        self,
        holes: Boreholes,
        features: np.ndarray,
        target: np.ndarray,
        folds: np.ndarray,
        settings: BoostingSettings,
        seed: int,
        progress: Progress,
    ) -> "Boosted":
        from .boosting import Examples
        from .boosting_folds import boost, tuned

        examples = Examples(features, target, holes.reached, holes.depth)
        settings = replace(settings, smogn=self.smogn)
        if self.tune:
            settings = tuned(examples, holes.xy, settings, seed, progress.part(0, 0.9))
            progress = progress.part(0.9, 1)
        return boost(examples, folds, settings, seed, progress)


def _kriging_features(kriged: Estimate) -> dict[str, np.ndarray]:
    return {
        "kriged depth": kriged.centre,
        "kriging spread": np.log(kriged.spread),
        "sparseness of holes": np.log(kriged.variance),
        "scatter of nearby holes": np.sqrt(kriged.scatter),
    }


def _corrected(kriged: Estimate, correction: np.ndarray, backbone: Backbone) -> Estimate:
    # A few holes that agree would have boosting shrink the intervals to nothing.
    most = min(1 + len(backbone.evidence.residual) / 100, 3.0)
    shift, scale = correction[0], np.clip(correction[1], 1 / most, most)
    return kriged._replace(centre=kriged.centre + shift * kriged.spread, spread=kriged.spread * scale)


def _facts(boosted: "Boosted") -> dict[str, str]:
    settings = boosted.settings
    return {
        "Boosting rounds": str(settings.rounds),
        "Share of the trees that held-out holes bear out": f"{boosted.share:.0%}",
        "Trees": f"depth {settings.max_depth}, learning rate {settings.learning_rate:.3g}, "
        f"gamma {settings.gamma:.3g}, lambda {settings.reg_lambda:.3g}",
    }


def _importance(features: PaperFeatures, boosted: "Boosted") -> dict[str, float]:
    total = boosted.gains.sum()
    return dict(zip(features.names, (boosted.gains / total).tolist(), strict=True)) if total > 0 else {}
