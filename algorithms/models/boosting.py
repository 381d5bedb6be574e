"""Natural gradient boosting (Duan et al. 2020) of a centre and a log scale, with XGBoost base learners.

Importing this takes seconds, so only a fit does. The target is standardised: boosting starts from a centre
of 0 and a scale of 1, and where there is nothing to learn it stays there.
"""

import json
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import xgboost
from ngboost import NGBoost
from ngboost.distns.distn import RegressionDistn
from ngboost.scores import LogScore
from scipy.special import betaln

from ..progress import Progress
from .calibration import error_loss
from .correction import BoostingSettings, Correction
from .smogn import oversample
from .trees import Trees

_PATIENCE = 12
_LARGEST_BATCH = 6000


@dataclass(frozen=True)
class Examples:
    features: np.ndarray
    target: np.ndarray  # at a short hole, the least that it can be
    reached: np.ndarray
    depth: np.ndarray

    def subset(self, rows: np.ndarray) -> "Examples":
        return Examples(self.features[rows], self.target[rows], self.reached[rows], self.depth[rows])

    def oversampled(self, seed: int) -> "Examples":
        rock, short = self.subset(self.reached), self.subset(~self.reached)
        if not len(rock.target):
            return self
        features, target = oversample(rock.features, rock.target, rock.depth, seed)
        target = np.append(target, short.target)
        reached = np.arange(len(target)) < len(features)
        return replace(self, features=np.vstack([features, short.features]), target=target, reached=reached)

    def outcomes(self) -> np.ndarray:
        return np.column_stack([self.target, self.reached])


class _Likelihood(LogScore):
    """Of a Student-t, in which a short hole counts with the chance of all depths below its end."""

    tails: float
    centre: np.ndarray
    scale: np.ndarray

    def score(self, outcomes: np.ndarray) -> np.ndarray:
        error, reached = (outcomes[:, 0] - self.centre) / self.scale, outcomes[:, 1] > 0
        return error_loss(error, reached, self.tails) + reached * np.log(self.scale)

    def d_score(self, outcomes: np.ndarray) -> np.ndarray:
        error, reached, tails = (outcomes[:, 0] - self.centre) / self.scale, outcomes[:, 1] > 0, self.tails
        log_density = -error_loss(error, np.ones_like(reached), tails) - betaln(tails / 2, 0.5)
        hazard = np.exp(log_density + error_loss(error, reached, tails)) / np.sqrt(tails)
        pull = np.where(reached, (tails + 1) * error / (tails + error**2), hazard)
        return np.column_stack([-pull / self.scale, reached - pull * error])

    def metric(self) -> np.ndarray:
        fisher = np.zeros((len(self.scale), 2, 2))
        fisher[:, 0, 0] = (self.tails + 1) / (self.tails + 3) / self.scale**2
        fisher[:, 1, 1] = 2 * self.tails / (self.tails + 3)
        return fisher


class _StudentT(RegressionDistn):
    n_params = 2
    scores: ClassVar = [_Likelihood]
    multi_output = True

    def __init__(self, params: np.ndarray) -> None:
        super().__init__(params)
        self.centre, self.scale = params[0], np.exp(np.clip(params[1], -10, 10))

    @staticmethod
    def fit(_outcomes: np.ndarray) -> np.ndarray:
        return np.zeros(2)


class _Learner:
    """One XGBoost tree. XGBoost's scikit-learn wrapper would take longer to clone than this does to fit."""

    def __init__(self, options: dict[str, Any], widths: np.ndarray) -> None:
        self.options, self.widths = options, widths

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"options": self.options, "widths": self.widths}

    def fit(self, rows: np.ndarray, gradient: np.ndarray) -> "_Learner":
        data = xgboost.DMatrix(rows, gradient, nthread=1)
        booster = xgboost.Booster(self.options, [data])
        booster.update(data, 0)
        tree = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"][0]
        self.tree = Trees.from_xgboost(tree, self.options["max_depth"], rows.astype(np.float32))
        gain = np.where(np.array(tree["left_children"]) < 0, 0, tree["loss_changes"])
        self.gain = np.bincount(tree["split_indices"], gain, rows.shape[1])
        return self

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return self.tree(rows, self.widths)


class Boosting:
    """One run. With `validation` it stops once the likelihood there no longer improves."""

    def __init__(
        self,
        training: Examples,
        validation: Examples | None,
        settings: BoostingSettings,
        seed: int,
        progress: Progress,
    ) -> None:
        self.widths = np.maximum(settings.ramp * training.features.std(axis=0), 1e-3).astype(np.float32)
        training = training.oversampled(seed) if settings.smogn else training
        batch = min(max(0.6 * len(training.target), 10), len(training.target), _LARGEST_BATCH)
        options = {
            "max_depth": settings.max_depth,
            "gamma": settings.gamma,
            "lambda": settings.reg_lambda,
            "min_child_weight": np.clip(batch // 10, 1, 15),
            "max_bin": 32,
            "eta": 1.0,
            "base_score": 0.0,
            "tree_method": "hist",
            "nthread": 1,
        }
        self.run = NGBoost(
            Dist=type("StudentT", (_StudentT,), {"tails": settings.tails}),
            Score=LogScore,
            Base=_Learner(options, self.widths),
            n_estimators=settings.rounds,
            learning_rate=settings.learning_rate,
            minibatch_frac=batch / len(training.target),
            verbose=False,
            random_state=seed,
        )

        def watch(*_: Any) -> float:
            progress.advance(len(self.run.scalings) / settings.rounds)
            return 0.0

        held_out = () if validation is None else (validation.features, validation.outcomes())
        if validation is not None:
            self.first_loss = error_loss(validation.target, validation.reached, settings.tails).mean()
        self.run.fit(
            training.features,
            training.outcomes(),
            *held_out,
            train_loss_monitor=watch,
            early_stopping_rounds=_PATIENCE,
        )

    def validation_losses(self, rounds: int) -> np.ndarray:
        """The mean loss after 0, 1, … `rounds` rounds, level from where the run stopped."""
        (losses,) = self.run.evals_result["val"].values()
        return np.pad([self.first_loss, *losses], (0, rounds - len(losses)), "edge")

    def correction(self, rounds: int, share: float = 1.0) -> Correction:
        weights = [-share * self.run.learning_rate * scale for scale in self.run.scalings[:rounds]]
        centre, scale = (
            Trees.summed([learner.tree for learner in learners], weights)
            for learners in zip(*self.run.base_models[:rounds], strict=True)
        )
        return Correction(centre, scale, self.widths)

    def gains(self) -> np.ndarray:
        """How much each feature's splits took off the loss, of the centre and of the scale."""
        return np.sum([learner.gain for learners in self.run.base_models for learner in learners], axis=0)
