"""Learning the parameters by predicting holes from their neighbours."""

import numpy as np

from ...progress import Progress
from ..calibration import error_loss
from ..folds import TOGETHER
from .evidence import Observations, Settled
from .local import combine, estimate
from .neighbours import MOST_HIDDEN, chunks
from .parameters import Parameters
from .prior import COVARIANCE, NAMES, Prior

_MOST_TRIALS = 2000
_GAP = 24  # a gap hides up to this many holes; more on a large site
_NUDGE = 0.02
_LIMIT = 5.0  # prior SDs


class Trials:
    """Holes to predict, half of them with the holes in a random radius hidden, so that gaps count too."""

    def __init__(
        self,
        prior: Prior,
        holes: Observations,
        settled: Settled,
        current: Parameters,
        seed: int,
        progress: Progress,
    ) -> None:
        generator, evidence = np.random.default_rng(seed), settled.evidence
        usual = settled.rows[~settled.gross & holes.drilled[settled.rows]]
        count = min(2 * len(usual), _MOST_TRIALS)
        self.rows = np.resize(generator.permutation(usual), count)
        self.targets = holes.subset(self.rows)
        xy = self.targets.points[:, :2]
        widest = min(max(_GAP, len(usual) // 25), MOST_HIDDEN, len(usual) // 3)
        gap = settled.neighbours.reach(xy, widest + 1) * generator.random(count)
        hidden = np.maximum(gap * (np.arange(count) >= count // 2), min(TOGETHER, prior.spacing / 4))
        self.members = settled.neighbours.of(xy, hidden, progress)
        self.prior, self.evidence, self.progress = prior, evidence, progress
        used, self.place = np.unique(self.members, return_inverse=True)
        self.used = holes.subset(settled.rows[used])
        # How far beyond its end each short hole puts rock.
        self.beyond = evidence.residual[used] - _residual(current, self.used)
        self._solved: dict[bytes, np.ndarray] = {}
        self.weight = min(len(usual) / count, 1.0)

    def losses(self, unknowns: np.ndarray) -> np.ndarray:
        """Each trial's negative log likelihood, weighted so that a hole counts once."""
        parameters, targets = self.prior.parameters(unknowns), self.targets
        key = unknowns[: len(COVARIANCE)].tobytes()
        if key not in self._solved:
            parts = self.progress.map(
                lambda rows: self.evidence.weigh(
                    parameters.covariance, self.members[rows], targets.points[rows]
                ),
                chunks(len(self.rows)),
            )
            self._solved = {key: np.concatenate(parts, axis=1)}
        residual = (_residual(parameters, self.used) + self.beyond)[
            self.place.reshape(*self.members.shape, 1)
        ]
        weights, shared = self._solved[key]
        combined = combine(weights, shared, residual)[..., 0]
        predicted = estimate(parameters, combined, targets.terms @ parameters.drift)
        error = (parameters.warp(targets.depth) - predicted.centre) / predicted.spread
        density = np.log(predicted.spread / parameters.warp.slope(targets.depth))
        return self.weight * (error_loss(error, targets.reached) + density * targets.reached)

    def gradients(self, unknowns: np.ndarray) -> np.ndarray:
        """A row per trial. The covariance's unknowns come last, so that the rest share one solve."""
        base, gradients = self.losses(unknowns), np.empty((len(self.rows), len(unknowns)))
        for index in reversed(range(len(unknowns))):
            nudged = unknowns.copy()
            nudged[index] += _NUDGE
            gradients[:, index] = (self.losses(nudged) - base) / _NUDGE
        return gradients

    def curvature(self, gradients: np.ndarray) -> np.ndarray:
        """The Hessian from outer products of the trials' gradients (Berndt et al. 1974), with the prior's."""
        return (gradients.T / self.weight) @ gradients + np.eye(gradients.shape[1])

    def improve(self, unknowns: np.ndarray, steps: int) -> tuple[np.ndarray, np.ndarray]:
        """Newton steps towards the most probable unknowns. Returns them, and the last gradients."""
        best = self._objective(unknowns)
        for _ in self.progress.each(range(steps)):
            gradients = self.gradients(unknowns)
            step = np.linalg.solve(self.curvature(gradients), -gradients.sum(axis=0) - unknowns)
            step /= max(1.0, np.abs(step).max())
            for length in (1.0, 0.4, 0.1):
                trial = np.clip(unknowns + length * step, -_LIMIT, _LIMIT)
                gain = best - self._objective(trial)
                if gain > 0:
                    unknowns, best = trial, best - gain
                    break
            if gain < 0.05 + 2e-4 * self.weight * len(self.rows):
                break
        return unknowns, gradients

    def without(self, holes: np.ndarray, unknowns: np.ndarray, gradients: np.ndarray) -> np.ndarray:
        """The unknowns had these holes not been tried: one Newton step undoes their pull."""
        left_out = holes[self.rows]
        undo = np.linalg.solve(self.curvature(gradients[~left_out]), gradients[left_out].sum(axis=0))
        undo[NAMES.index("shift")] = 0  # all folds share one warp, so that their errors can be pooled
        return unknowns + np.clip(undo, -1, 1)

    def _objective(self, unknowns: np.ndarray) -> float:
        return float(self.losses(unknowns).sum() + unknowns @ unknowns / 2)


def _residual(parameters: Parameters, holes: Observations) -> np.ndarray:
    return parameters.warp(holes.depth) - holes.terms @ parameters.drift
