"""The surface RVM: a trend over position and terrain, with what it leaves kriged.

Alone, an RVM's variance shrinks away from the data (Rasmussen and Quiñonero-Candela 2005).
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..geodata.boreholes import Boreholes, Locations
from ..progress import Progress
from .anchors import Anchors
from .backbone.evidence import Settled
from .backbone.fit import fit_backbone
from .backbone.local import Estimate
from .backbone.trend import over_trend
from .features import PaperFeatures
from .interface import Fit
from .kernels import KERNELS
from .kriging import KrigingModel, calibrate
from .relevance_vectors import Machine, Training
from .swarm import best_widths

_MOST_VECTORS = 30
_MOST_HOLES = 4000
_MOST_SEARCHED = 600
_NOISE_FLOOR = 0.5  # of the warped depth; with less, the evidence picks widths that fit single holes
_SHARE = (0.1, 0.15)  # on real sites kriging already follows most of the trend
_WIDTH_STEP = 1.8
_WIDTHS = np.array([[0.04, 1.3], [0.2, 6.4]])  # of position, in site lengths; of terrain, in its range


@dataclass(frozen=True)
class RVMModel(KrigingModel):
    features: PaperFeatures
    machine: Machine

    def estimate(self, at: Locations) -> Estimate:
        return self.backbone.estimate(at, self.machine(self.features(at)))


@dataclass(frozen=True)
class RVM:
    kernel: str | None = None  # by default the one with the highest marginal likelihood

    def fit(self, holes: Boreholes, seed: int, progress: Progress) -> Fit:
        fitted = fit_backbone(holes, seed, progress.part(0, 0.5))
        features = PaperFeatures.fit(holes)
        points, sides = features(holes.locations), features.scaling.span[:2]
        length = max(np.ptp(holes.xy, axis=0).max(), 1.0)

        def training(settled: Settled, most: int) -> Training:
            trust = np.minimum((1 + settled.evidence.noise) ** -0.5, 1)
            return Training.shuffled(points[settled.rows], settled.evidence.residual, trust, most, seed)

        def machine(data: Training, kernel: str, widths: np.ndarray) -> tuple[Machine, float]:
            # One width in metres serves both x and y, which are scaled apart.
            position = widths[0] * length / np.minimum(sides, length)
            each = np.append(position, np.full(points.shape[1] - 2, widths[1]))
            return data.fit(kernel, each, _NOISE_FLOOR, _MOST_VECTORS, progress)

        def evidence(kernel: str, widths: np.ndarray) -> float:
            return machine(searched, kernel, widths)[1]

        searched, found = training(fitted.parts[-1].settled, _MOST_SEARCHED), {}
        for name, part in progress.part(0.5, 0.9).each([self.kernel] if self.kernel else list(KERNELS)):
            found[name] = best_widths(partial(evidence, name), _WIDTHS, _WIDTH_STEP, seed, part)
        kernel = max(found, key=lambda name: found[name][1])
        widths = found[kernel][0]

        machines = [machine(training(part.settled, _MOST_HOLES), kernel, widths)[0] for part in fitted.parts]
        fitted, share = over_trend(fitted, [each(points) for each in machines], _SHARE, progress.part(0.9, 1))
        final = replace(machines[-1], weights=share * machines[-1].weights, bias=share * machines[-1].bias)
        errors, held_out = calibrate(fitted, holes)
        model = RVMModel(fitted.backbone, errors, Anchors.of(holes, fitted.outliers), features, final)
        facts = {
            "Kernel": kernel,
            "Log marginal likelihood": ", ".join(f"{name} {score:.1f}" for name, (_, score) in found.items()),
            "Kernel widths": f"{widths[0] * length:,.0f} m in plan, {widths[1]:.2g} ranges of terrain",
            "Relevance vectors": str(len(final.weights)),
            "Share of the trend that held-out holes bear out": f"{share:.0%}",
        }
        vectors = features.scaling.low[:2] + final.vectors[:, :2] * np.minimum(sides, length)
        return Fit(
            model,
            held_out,
            fitted.outliers,
            facts | fitted.facts(),
            relevance_vectors=vectors,
            folds=fitted.folds,
        )
