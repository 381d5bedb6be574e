"""Fitting the model of strata to logs."""

from dataclasses import dataclass, replace

import numpy as np

from ..geodata.boreholes import Boreholes
from ..progress import Progress
from .anchors import Anchors
from .backbone.fit import FOLDS, BackboneFit, fit_backbone
from .backbone.trend import over_trend
from .distribution import Distribution
from .folds import random_folds
from .interface import Fit
from .kernels import KERNELS
from .kriging import calibrate
from .strata import Contact, Lattice, StrataModel, stacked
from .strata_columns import Columns
from .strata_machine import Samples, StrataMachine

_MOST_NODES = 10_000
_NODES_PER_WIDTH = 6
_SHARE = (0.5, 0.3)  # the mean and SD of the share of the RVM's relief that is expected to be real


@dataclass(frozen=True, kw_only=True)
class StrataFit(Fit):
    held_out_contacts: np.ndarray  # shaped like the columns' depths
    kernel: str
    searches: dict[str, tuple[np.ndarray, float]]  # by kernel, as `Samples.search` gives them
    sound: np.ndarray  # the holes that the machine was shown: not the outliers


@dataclass(frozen=True)
class Strata:
    """A method for the holes that `columns` follow, row by row."""

    names: tuple[str, ...]
    columns: Columns
    kernel: str | None = None  # by default the one with the highest marginal likelihood

    def fit(self, holes: Boreholes, seed: int, progress: Progress) -> StrataFit:
        folds, (numbers, tops) = random_folds(holes.xy, FOLDS, seed), _distinct_contacts(self.columns)
        met = {number: self.columns.contact(number, holes) for number in numbers}
        backbones = {
            number: fit_backbone(met[number], seed, part, folds)
            for number, part in progress.part(0, 0.35).each(numbers)
        }
        # The machine would ring about a filled shaft, or a mistyped log.
        sound = ~np.any([each.outliers for each in backbones.values()], axis=0)
        sound |= len(np.unique(folds[sound])) < 2

        def samples(rows: np.ndarray) -> Samples:
            return Samples.of(holes.xy[rows], self.columns.subset(np.flatnonzero(rows)), seed)

        whole, kernels = samples(sound), [self.kernel] if self.kernel else list(KERNELS)
        searches = {name: whole.search(name, part) for name, part in progress.part(0.35, 0.8).each(kernels)}
        kernel = max(searches, key=lambda name: searches[name][1])
        widths = searches[kernel][0]

        without = []  # each fold's machine's contacts at every hole, and its usual ones
        for fold, part in progress.part(0.8, 0.95).each(range(folds.max() + 1)):
            machine = samples(sound & (folds != fold)).fit(kernel, widths, part)
            without.append((machine.contacts(holes.xy, part), machine.grading.usual))
        machine = whole.fit(kernel, widths, progress)
        lattice = _lattice(machine, holes.xy, progress)

        contacts, held_out, shares = [], [], []
        for number, part in progress.part(0.95, 1).each(numbers):
            fitted = backbones[number]
            surface = replace(lattice, values=_trend(fitted, lattice.values, machine.grading.usual, number))
            trends = [*(_trend(fitted, *each, number) for each in without), surface(met[number].xy)]
            fitted, share = over_trend(fitted, trends, _SHARE, part)
            contact, predicted = _finished(
                fitted, met[number], replace(surface, values=share * surface.values)
            )
            contacts.append(contact)
            held_out.append(predicted)
            shares.append(f"{self.names[number + 1]} {share:.0%}")

        across, _, down = machine.machine.widths
        facts = {
            "Kernel": kernel,
            "Kernel widths": f"{across:,.0f} m in plan, {down:,.1f} m in depth",
            "Relevance vectors": str(len(machine.machine.weights)),
            "Share of the RVM's relief that held-out holes bear out, by top": ", ".join(shares),
        }
        return StrataFit(
            StrataModel(self.names, tuple(contacts), tops),
            held_out[-1],
            fitted.outliers,
            facts | fitted.facts(),
            relevance_vectors=machine.machine.vectors[:, :2],
            folds=folds,
            held_out_contacts=stacked(held_out, tops)[1:].T,
            kernel=kernel,
            searches=searches,
            sound=sound,
        )


def _distinct_contacts(columns: Columns) -> tuple[list[int], tuple[int, ...]]:
    """The contacts to model, and which is each stratum's top. A stratum that no log has gets no thickness."""
    present = np.append((np.diff(columns.depth, prepend=0) > 0).any(axis=0), True)
    present[0] |= not present[:-1].any()
    tops = np.cumsum(present) - present - 1
    return (np.flatnonzero(present)[1:] - 1).tolist(), tuple(tops.tolist())


def _lattice(machine: StrataMachine, xy: np.ndarray, progress: Progress) -> Lattice:
    """With a layer of values for each contact, over the holes and as far around as the kernels reach."""
    width = machine.machine.widths[0]
    origin, sides = xy.min(axis=0) - 2 * width, np.ptp(xy, axis=0) + 4 * width
    step = float(max(width / _NODES_PER_WIDTH, np.sqrt(sides.prod() / _MOST_NODES)))
    east, north = np.meshgrid(*(step * np.arange(side // step + 2) for side in sides))
    nodes = origin + np.column_stack([east.ravel(), north.ravel()])
    return Lattice(origin, step, machine.contacts(nodes, progress).reshape(*east.shape, -1))


def _trend(fitted: BackboneFit, depths: np.ndarray, usual: np.ndarray, number: int) -> np.ndarray:
    """How far a machine puts a contact from its usual depth, on the scale on which it is kriged."""
    warp = fitted.backbone.parameters.warp
    return warp(depths[..., number]) - warp(usual[number])


def _finished(fitted: BackboneFit, holes: Boreholes, trend: Lattice) -> tuple[Contact, Distribution]:
    errors, held_out = calibrate(fitted, holes)
    return Contact(fitted.backbone, errors, Anchors.of(holes, fitted.outliers), trend), held_out
