"""Rasters of strata: the level of each one's top, and the stratum at each of many levels."""

import math
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from ..errors import RockheadError
from ..geodata.boreholes import Boreholes
from ..geodata.geotiff import RasterOutput
from ..geodata.units import unit_symbol
from .maps import Cells, Mapper, Product
from .points import top_names

MOST_LEVELS = 500
_USUAL_LEVELS = 60
_SOILS = ("#d9c7a3", "#f5e58c", "#a8cfa0", "#eab38a", "#c9b3d9", "#9fd4d0", "#e8b4c0", "#b9b97a")
_ROCK = "#c3c8ce"


def stratum_colours(count: int) -> list[str]:
    return [*(_SOILS[number % len(_SOILS)] for number in range(count - 1)), _ROCK]


def volume_levels(
    holes: Boreholes, unit: float, top: float | None, base: float | None, step: float | None
) -> np.ndarray:
    """Top down, in the results' unit, as the arguments are. Unset, they span the holes and enter rock."""
    highest, lowest = holes.ground.max() / unit, (holes.ground - 1.1 * holes.depth).min() / unit - 1
    span = (highest if top is None else top) - (lowest if base is None else base)
    if span < 0 or (step is not None and step <= 0):
        raise RockheadError(
            f"The volume must run down from its top level (VOLUME_TOP, by default {highest:.1f}) to its base "
            f"(VOLUME_BASE, by default {lowest:.1f}) in steps above 0 (VOLUME_STEP): check them."
        )
    if step is None:
        steps = (size * 10.0**power for power in range(-1, 9) for size in (1, 2, 5))
        step = next((size for size in steps if span <= size * _USUAL_LEVELS), span)
    top = math.floor(highest / step) * step if top is None else top
    base = math.floor(lowest / step) * step if base is None else base
    count = max(math.floor((top - base) / step + 1e-9), 0) + 1
    if count > MOST_LEVELS:
        raise RockheadError(
            f"The volume would have {count:,} levels, and the limit is {MOST_LEVELS}: "
            "set a larger VOLUME_STEP, or a narrower range."
        )
    return (top - step * np.arange(count)).round(6) + 0.0


@dataclass(frozen=True)
class StrataMaps:
    tops: Path | None
    volume: Path | None
    levels: np.ndarray  # of the volume, in the DEM's unit

    def products(self, mapper: Mapper) -> list[Product]:
        strata, unit = mapper.site.model.strata(), mapper.dem.unit
        known: WeakKeyDictionary[Cells, np.ndarray] = WeakKeyDictionary()  # both rasters need them

        def tops(cells: Cells) -> np.ndarray:
            if cells not in known:
                known[cells] = (cells.at.ground - cells.model.stratum_tops(cells.at)) / unit
            return known[cells]

        products = []
        if self.tops:
            products.append(
                Product(RasterOutput(self.tops, tuple(top_names(strata)), unit_symbol(unit)), tops)
            )
        if self.volume:
            bands = tuple(f"level {level:g} {unit_symbol(unit)}" for level in self.levels)
            tags = {f"STRATUM_{number}": name for number, name in enumerate(strata, 1)}
            output = RasterOutput(self.volume, bands, tags=tags, classes=True)
            products.append(Product(output, lambda cells: _strata_at(self.levels, tops(cells))))
        return products


def _strata_at(levels: np.ndarray, tops: np.ndarray) -> np.ndarray:
    """Numbered from 1, with a row per level; NaN in the air."""
    number = np.zeros((len(levels), tops.shape[1]), np.uint8)
    for top in tops:
        number += levels[:, None] <= top
    return np.where(number > 0, number, np.float32("nan"))
