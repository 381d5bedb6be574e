"""Testing a fit of strata on held-out holes: each kernel's RVM alone, the model, and inverse distance."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..geodata.boreholes import Boreholes, Locations
from ..models.inverse_distance import inverse_distance
from ..models.kernels import KERNELS
from ..models.strata_columns import Columns
from ..models.strata_fit import StrataFit
from ..models.strata_machine import Samples
from ..progress import Progress

MODEL, INVERSE_DISTANCE = "Finished model", "Inverse distance"
_SECTION_POINTS = 240
_MOST_SIZES = 4

Predictor = Callable[[np.ndarray], np.ndarray]  # places to contacts, as `Columns` has them


@dataclass(frozen=True)
class Score:
    """The paper's two measures. Errors are NaN at the contacts that a hole did not reach."""

    right: np.ndarray  # samples, by hole
    samples: np.ndarray
    errors: np.ndarray  # by hole and contact

    @classmethod
    def of(cls, columns: Columns, predicted: np.ndarray) -> "Score":
        right, samples = columns.samples_right(predicted)
        return cls(right, samples, np.where(columns.reached, np.abs(predicted - columns.depth), np.nan))

    def omega(self) -> float:
        return float(self.right.sum() / max(self.samples.sum(), 1))

    def delta(self) -> np.ndarray:
        """The mean error of each contact."""
        return np.ma.masked_invalid(self.errors).mean(axis=0).filled(np.nan)


@dataclass(frozen=True)
class Section:
    """Along the site's longest axis, from fits to all the holes."""

    chainage: np.ndarray
    contacts: dict[str, np.ndarray]  # by method
    holes: np.ndarray  # (n, 2): each one's chainage and offset
    ends: np.ndarray  # (2, 2)


@dataclass(frozen=True)
class StrataTrials:
    fit: StrataFit
    columns: Columns
    held_out: dict[str, np.ndarray]  # contacts by method
    by_count: dict[int, dict[str, Score]]  # by the number of holes fitted, and method
    searches: dict[str, tuple[np.ndarray, float]]  # each kernel's widths in metres, and its evidence
    section: Section


def rivals(
    xy: np.ndarray, columns: Columns, widths: dict[str, np.ndarray], seed: int, progress: Progress
) -> dict[str, Predictor]:
    """The RVM alone with each kernel in `widths`, and inverse distance, fitted to these holes."""
    samples = Samples.of(xy, columns, seed)
    found: dict[str, Predictor] = {
        f"RVM alone, {kernel}": partial(samples.fit(kernel, each, progress).contacts, progress=progress)
        for kernel, each in widths.items()
    }
    return found | {INVERSE_DISTANCE: partial(_inverse_distance, xy, columns, progress)}


def try_strata(
    holes: Boreholes, columns: Columns, fit: StrataFit, seed: int, progress: Progress
) -> StrataTrials:
    sound = np.flatnonzero(fit.sound)
    samples = Samples.of(holes.xy[sound], columns.subset(sound), seed)
    searches = {
        kernel: fit.searches.get(kernel) or samples.search(kernel, part)
        for kernel, part in progress.part(0, 0.3).each(list(KERNELS))
    }
    widths = {kernel: found[0] for kernel, found in searches.items()}
    order, by_count = np.random.default_rng(seed).permutation(len(holes)), {}
    whole = round(len(holes) * (1 - 1 / (fit.folds.max() + 1)))
    for count, stage in progress.part(0.3, 1).each(_counts(whole)):
        held_out: dict[str, np.ndarray] = {}
        for fold, part in stage.each(range(fit.folds.max() + 1)):
            rows, tested = order[fit.folds[order] != fold], fit.folds == fold
            rows = np.sort(rows if count == whole else rows[:count])
            for name, predict in rivals(holes.xy[rows], columns.subset(rows), widths, seed, part).items():
                held_out.setdefault(name, np.empty_like(columns.depth))[tested] = predict(holes.xy[tested])
        held_out = {MODEL: fit.held_out_contacts} | held_out if count == whole else held_out
        by_count[count] = {name: Score.of(columns, contacts) for name, contacts in held_out.items()}
    in_metres = {kernel: (each * samples.scale, evidence) for kernel, (each, evidence) in searches.items()}
    section = _section(holes, fit, rivals(holes.xy, columns, widths, seed, progress))
    return StrataTrials(fit, columns, held_out, by_count, in_metres, section)


def _counts(whole: int) -> list[int]:
    """From a few holes up to all those outside a fold, in equal ratios."""
    return sorted(set(np.geomspace(min(4, whole - 1) or 1, whole, _MOST_SIZES).round().astype(int).tolist()))


def _inverse_distance(xy: np.ndarray, columns: Columns, progress: Progress, at: np.ndarray) -> np.ndarray:
    """Of the depth of each contact, from the holes that reached it, or failing any, from their ends."""
    found = []
    for depth, reached in zip(columns.depth.T, columns.reached.T, strict=True):
        rows = reached if reached.any() else ~reached
        found.append(inverse_distance(xy[rows], depth[rows], at, progress))
    return np.minimum.accumulate(found[::-1])[::-1].T


def _section(holes: Boreholes, fit: StrataFit, predictors: dict[str, Predictor]) -> Section:
    middle = holes.xy.mean(axis=0)
    axes = np.linalg.svd(holes.xy - middle, full_matrices=False)[2]
    axes *= np.copysign(1, axes[0, 0])
    placed = (holes.xy - middle) @ axes.T
    start = placed[:, 0].min()
    chainage = np.linspace(0, np.ptp(placed[:, 0]), _SECTION_POINTS)
    xy = middle + np.outer(start + chainage, axes[0])
    contacts = {name: predict(xy) for name, predict in predictors.items() if name != INVERSE_DISTANCE}
    at = Locations(xy, inverse_distance(holes.xy, holes.ground, xy), holes.surroundings)
    contacts[MODEL] = fit.model.stratum_tops(at)[1:].T
    return Section(chainage, contacts, placed - [start, 0], xy[[0, -1]])
