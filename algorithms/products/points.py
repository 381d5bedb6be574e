"""Predictions at points, such as piles."""

import re
from collections.abc import Sequence

import numpy as np

from ..geodata.boreholes import Locations
from ..geodata.crs import transform
from ..geodata.outcomes import Ledger
from ..geodata.positions import STRAY_DISTANCE
from ..progress import Progress
from .model_on_site import ModelOnSite
from .quantiles import quantile_name

CHUNK = 5000  # scattered points share little work, so this many may take most of a second
FAR_FROM_DEM = 20.0  # metres; few cuttings or embankments are as deep


def predict_points(
    model: ModelOnSite,
    xy: np.ndarray,
    ground: np.ndarray,
    level: np.ndarray | None,
    percentages: Sequence[float],
    ledger: Ledger,
    progress: Progress,
) -> dict[str, np.ndarray | list[str]]:
    """The columns to add to the points' rows. Where there is no answer they are NaN, and there is a reason.

    `ground`, `level` and the results are in the model's `unit`. Where `ground` is NaN, the DEM gives it.
    """
    at = _locate(model, xy, ground * model.unit, ledger)
    names = ["rock_level", "rock_depth", "rock_sd", *(quantile_name("depth", each) for each in percentages)]
    names += top_names(model.site.model.strata())
    lengths, probability = np.full((len(names), len(xy)), np.nan), np.full(len(xy), np.nan)
    # West to east, so that a chunk's points share terrain and neighbours.
    rows = np.flatnonzero(ledger.kept)
    rows = rows[np.argsort(xy[rows, 0])]
    for part, _ in progress.each([rows[start : start + CHUNK] for start in range(0, len(rows), CHUNK)]):
        here = at.subset(part)
        found = model.site.model.predict(here)
        depth, quantiles = found.mean(), found.quantiles(np.divide(percentages, 100))
        tops = here.ground - model.site.model.stratum_tops(here)
        lengths[:, part] = np.vstack([here.ground - depth, depth, found.sd(), quantiles, tops])
        if level is not None:
            probability[part] = found.probability_within(here.ground - level[part] * model.unit)
    columns: dict[str, np.ndarray | list[str]] = dict(zip(names, lengths / model.unit, strict=True))
    if level is not None:
        ledger.flag(np.isnan(level), "no level to compare rock with")
        columns["probability"] = probability
    return columns | {"reason": ["; ".join(map(str, ledger.notes.get(row, ()))) for row in range(len(xy))]}


def _locate(model: ModelOnSite, xy: np.ndarray, ground: np.ndarray, ledger: Ledger) -> Locations:
    ledger.leave_out(np.isnan(xy).any(axis=1), "no position")
    at = model.locations(xy, ground)
    if model.dem is not None and model.site.terrain_scale is not None:
        # A void, such as a river, has terrain on both sides; beyond the DEM's edge there is none to be had.
        on_dem = transform(xy, model.site.crs, model.dem.crs)
        beyond = ((on_dem < model.dem.bounds[:2]) | (on_dem > model.dem.bounds[2:])).any(axis=1)
        beyond[beyond] = np.isnan(model.dem.sample(xy[beyond], model.site.crs))  # longitudes may wrap
        ledger.leave_out(beyond, "off the DEM")
    ledger.leave_out(np.isnan(at.ground), "off the DEM" if model.dem else "no ground level")
    _flag_doubtful(model, xy, ground, ledger)
    return at


def _flag_doubtful(model: ModelOnSite, xy: np.ndarray, ground: np.ndarray, ledger: Ledger) -> None:
    """A wrong CRS, unit or datum would otherwise give answers that look as good as any."""
    holes = model.site.holes.xy
    beyond = np.maximum(holes.min(axis=0) - xy, xy - holes.max(axis=0)).max(axis=1)
    ledger.flag(beyond > STRAY_DISTANCE, "far from every borehole, so check the CRS")
    if model.dem is not None:
        given, gap = ledger.kept & np.isfinite(ground), np.zeros(len(xy))
        gap[given] = ground[given] - model.dem.sample(xy[given], model.site.crs)
        ledger.flag(np.abs(gap) > FAR_FROM_DEM, "ground level far from the DEM, so check its unit and datum")


def top_names(strata: Sequence[str]) -> list[str]:
    names = ["top_" + re.sub(r"\W+", "_", stratum).strip("_").lower() for stratum in strata]
    return [name if names.count(name) == 1 else f"{name}_{number}" for number, name in enumerate(names, 1)]
