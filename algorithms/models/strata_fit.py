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


@dataclass(frozen=True, kw_only=True)
class StrataFit(Fit):
    folds: np.ndarray
    held_out_contacts: np.ndarray  # shaped like the columns' depths
    kernel: str
    searches: dict[str, tuple[np.ndarray, float]]  # by kernel, as `Samples.search` gives them


@dataclass(frozen=True)
class Strata:
    """A method for the holes that `columns` follow, row by row."""

    names: tuple[str, ...]
    columns: Columns
    kernel: str | None = None  # by default the one with the highest marginal likelihood

    def fit(self, holes: Boreholes, seed: int, progress: Progress) -> StrataFit:
        folds, samples = random_folds(holes.xy, FOLDS, seed), Samples.of(holes.xy, self.columns, seed)
        kernels = [self.kernel] if self.kernel else list(KERNELS)
        searches = {name: samples.search(name, part) for name, part in progress.part(0, 0.45).each(kernels)}
        kernel = max(searches, key=lambda name: searches[name][1])
        widths = searches[kernel][0]

        without = []  # each fold's machine's contacts at every hole, and its usual ones
        for fold, part in progress.part(0.45, 0.55).each(range(folds.max() + 1)):
            rows = np.flatnonzero(folds != fold)
            machine = Samples.of(holes.xy[rows], self.columns.subset(rows), seed).fit(kernel, widths, part)
            without.append((machine.contacts(holes.xy, part), machine.grading.usual))
        machine = samples.fit(kernel, widths, progress)
        lattice = _lattice(machine, holes.xy, progress)

        numbers, tops = _distinct_contacts(self.columns)
        contacts, held_out, shares = [], [], []
        for number, part in progress.part(0.6, 1).each(numbers):
            met = self.columns.contact(number, holes)
            fitted = fit_backbone(met, seed, part.part(0, 0.9), folds)
            surface = replace(lattice, values=_trend(fitted, lattice.values, machine.grading.usual, number))
            trends = [*(_trend(fitted, *each, number) for each in without), surface(met.xy)]
            fitted, share = over_trend(fitted, trends, part.part(0.9, 1))
            contact, predicted = _finished(fitted, met, replace(surface, values=share * surface.values))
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
