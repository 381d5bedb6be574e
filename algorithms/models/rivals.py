"""What `validate` compares with: inverse distance, and the rivals in Zhu et al. (2021).

None can read a short hole, so they are fitted to the holes that reached rock. None gives an interval.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..geodata.boreholes import Boreholes, Locations
from ..progress import Progress
from .features import PaperFeatures
from .inverse_distance import inverse_distance
from .smogn import oversample
from .tuning import minimise, tuning_folds

Estimator = Callable[[Locations], np.ndarray]  # of depth

_TREES = {"max_depth": (2, 8), "learning_rate": (0.02, 0.5)}
# What tuning searches, on a logarithmic scale. A range of whole numbers gives whole numbers.
SPACES: dict[str, dict[str, tuple[float, float]]] = {
    "linear": {},
    "mlp": {"hidden_layer_sizes": (4, 64), "alpha": (1e-3, 3.0)},
    "svm": {"C": (0.1, 100.0), "gamma": (0.1, 100.0), "epsilon": (0.01, 0.5)},
    "gbrt": _TREES | {"min_samples_leaf": (1, 20)},
    "xgboost": _TREES | {"gamma": (1e-4, 1.0), "reg_lambda": (0.1, 100.0)},
    "lightgbm": _TREES | {"min_child_samples": (2, 40), "reg_lambda": (0.1, 100.0)},
}


@dataclass(frozen=True)
class InverseDistance:
    def fit(self, holes: Boreholes, seed: int, progress: Progress) -> Estimator:
        rock = holes.subset(holes.reached)
        return lambda at: inverse_distance(rock.xy, rock.depth, at.xy, progress)


@dataclass(frozen=True)
class Rival:
    """A regression on the paper's inputs, min-max scaled. Untuned, it has its library's settings."""

    learner: str  # one of `SPACES`
    target_level: bool = True
    smogn: bool = False
    tune: bool = False

    def fit(self, holes: Boreholes, seed: int, progress: Progress) -> Estimator:
        rock = holes.subset(holes.reached)
        features = PaperFeatures.fit(rock)
        inputs, target = features(rock.locations), rock.depth - self.target_level * rock.ground
        mean, sd = target.mean(), max(target.std(), 0.5)

        def train(rows: np.ndarray, settings: dict[str, float]) -> Any:
            examples = inputs[rows], (target[rows] - mean) / sd
            if self.smogn:
                examples = oversample(*examples, rock.depth[rows], seed)
            return _quietly(lambda: _regressor(self.learner, settings, seed).fit(*examples), progress)

        def estimate(regressor: Any, given: np.ndarray, ground: np.ndarray) -> np.ndarray:
            predicted = _quietly(lambda: regressor.predict(given), progress)
            return np.maximum(mean + sd * predicted + self.target_level * ground, 0)

        def error(settings: dict[str, float], train_rows: np.ndarray, rows: np.ndarray) -> np.ndarray:
            return rock.depth[rows] - estimate(train(train_rows, settings), inputs[rows], rock.ground[rows])

        settings = self._tuned(error, rock.xy, seed, progress) if self.tune else {}
        regressor = train(np.arange(len(rock)), settings)
        return lambda at: estimate(regressor, features(at), at.ground)

    def _tuned(
        self, error: Callable[..., np.ndarray], xy: np.ndarray, seed: int, progress: Progress
    ) -> dict[str, float]:
        """The settings with the lowest RMSE under ten-fold cross-validation of the training holes."""
        space = SPACES[self.learner]
        rows, folds = tuning_folds(xy, seed)

        def chosen(trial: dict[str, float]) -> dict[str, float]:
            values = {name: 10**value for name, value in trial.items()}
            return {name: round(v) if isinstance(space[name][0], int) else v for name, v in values.items()}

        def loss(trial: dict[str, float]) -> float:
            errors = [
                error(chosen(trial), rows[folds != fold], rows[folds == fold]) for fold in np.unique(folds)
            ]
            return float(np.sqrt(np.mean(np.concatenate(errors) ** 2)))

        bounds = {name: (np.log10(low), np.log10(high)) for name, (low, high) in space.items()}
        return chosen(minimise(loss, bounds, seed, progress))


def _regressor(learner: str, settings: dict[str, float], seed: int) -> Any:
    if learner == "xgboost":
        from xgboost import XGBRegressor

        return XGBRegressor(random_state=seed, n_jobs=1, **settings)
    if learner == "lightgbm":
        from lightgbm import LGBMRegressor

        return LGBMRegressor(random_state=seed, n_jobs=1, verbose=-1).set_params(**settings)
    from sklearn import ensemble, linear_model, neural_network, svm

    return {
        "linear": linear_model.LinearRegression(),
        # The library's default solver is for far more rows than a site has.
        "mlp": neural_network.MLPRegressor(
            hidden_layer_sizes=16, alpha=0.1, solver="lbfgs", random_state=seed
        ),
        "svm": svm.SVR(),
        "gbrt": ensemble.GradientBoostingRegressor(random_state=seed),
    }[learner].set_params(**settings)


def _quietly(call: Callable[[], Any], progress: Progress) -> Any:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "lbfgs failed to converge|X does not have valid feature names")
        return progress.wait_for(call)
