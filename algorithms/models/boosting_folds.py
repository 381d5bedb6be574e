"""Boosting under cross-validation, which says when to stop and, on request, tunes the trees."""

from dataclasses import dataclass, replace

import numpy as np

from ..progress import Progress
from .boosting import Boosting, Examples
from .correction import BoostingSettings, Correction
from .tuning import minimise, tuning_folds

_MOST_HOLES = 40_000  # a few hundred small trees learn no more from more
_CONVINCING = 8.0  # a gain in held-out log likelihood
_SPACE = {"depth": (1.5, 6.49), "log rate": (-1.7, -0.5), "gamma": (0.0, 5.0), "log lambda": (-1.0, 2.5)}


@dataclass(frozen=True)
class Boosted:
    correction: Correction
    held_out: np.ndarray  # the correction at each hole, learnt and stopped without its fold
    gains: np.ndarray
    settings: BoostingSettings  # with the rounds that were kept
    share: float  # by which the trees were scaled


def boost(
    examples: Examples, folds: np.ndarray, settings: BoostingSettings, seed: int, progress: Progress
) -> Boosted:
    runs, losses = _cross_validate(examples, folds, settings, seed, progress.part(0, 0.85))
    held_out = np.empty((2, len(folds)))
    for fold, run in enumerate(runs):
        kept = _worth_keeping(np.delete(losses, fold, axis=0))
        held_out[:, folds == fold] = run.correction(*kept)(examples.features[folds == fold])
    rounds, share = _worth_keeping(losses)
    settings = replace(settings, rounds=rounds)
    final = Boosting(_some(examples, folds >= 0, seed), None, settings, seed, progress.part(0.85, 1))
    return Boosted(final.correction(rounds, share), held_out, final.gains(), settings, share)


def tuned(
    examples: Examples, xy: np.ndarray, settings: BoostingSettings, seed: int, progress: Progress
) -> BoostingSettings:
    """By likelihood: boosting on RMSE alone shrinks the intervals to nothing."""
    rows, folds = tuning_folds(xy, seed)
    examples = examples.subset(rows)
    quiet = replace(progress, report=lambda _fraction: None)

    def chosen(trial: dict[str, float]) -> BoostingSettings:
        return replace(
            settings,
            max_depth=round(trial["depth"]),
            learning_rate=10 ** trial["log rate"],
            gamma=trial["gamma"],
            reg_lambda=10 ** trial["log lambda"],
        )

    def loss(trial: dict[str, float]) -> float:
        return float(_cross_validate(examples, folds, chosen(trial), seed, quiet)[1].sum(axis=0)[1:].min())

    return chosen(minimise(loss, _SPACE, seed, progress))


def _cross_validate(
    examples: Examples, folds: np.ndarray, settings: BoostingSettings, seed: int, progress: Progress
) -> tuple[list[Boosting], np.ndarray]:
    """A run for each fold, and that fold's total loss (a row) before and after each round."""
    done = np.zeros(folds.max() + 1)

    def run(fold: int) -> Boosting:
        def report(fraction: float) -> None:
            done[fold] = fraction
            progress.report(float(done.mean()))

        training, validation = (_some(examples, rows, seed) for rows in (folds != fold, folds == fold))
        return Boosting(training, validation, settings, seed, replace(progress, report=report))

    runs = progress.map(run, range(folds.max() + 1))
    return runs, np.array([run.validation_losses(settings.rounds) for run in runs]) * np.bincount(folds)[
        :, None
    ]


def _some(examples: Examples, among: np.ndarray, seed: int) -> Examples:
    return examples.subset(np.random.default_rng(seed).permutation(np.flatnonzero(among))[:_MOST_HOLES])


def _worth_keeping(losses: np.ndarray) -> tuple[int, float]:
    """The best number of rounds, and the share of them to use: a lucky gain would crease the map."""
    total = losses.sum(axis=0)
    rounds = int(total[1:].argmin()) + 1
    return rounds, float(np.clip((total[0] - total[rounds]) / _CONVINCING, 0.1, 1) ** 2)
