"""Rasters from a model: any value that can be worked out for a cell, and the usual rockhead maps."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..geodata.boreholes import Locations, Surroundings
from ..geodata.crs import crs_unit
from ..geodata.geotiff import RasterOutput
from ..geodata.grid import Grid
from ..geodata.hole_distance import HoleDistance
from ..geodata.map_area import MapArea
from ..geodata.rasters import Raster
from ..geodata.units import unit_symbol
from ..models.distribution import Distribution
from ..models.interface import Model
from ..progress import Progress
from .blocks import write_blocks
from .quantiles import quantile_name
from .site_model import SiteModel


class Cells:
    """The cells of a block that are to be mapped, in metres. What no product asks for is not computed.

    Not `cached_property`, which before Python 3.12 lets in one thread at a time.
    """

    def __init__(self, mapper: "Mapper", block: Grid, centres: np.ndarray, ground: np.ndarray) -> None:
        self._block, self._centres, self._holes = block, centres, mapper.holes
        self._distribution: Distribution | None = None
        self._distance: np.ndarray | None = None
        self.model: Model = mapper.site.model
        valid = np.isfinite(ground)
        if limit := mapper.area.max_distance:
            valid &= self._block_distance() <= limit
        self._valid = slice(None) if valid.all() else np.flatnonzero(valid)
        self.at = Locations(centres[self._valid], ground.ravel()[self._valid], mapper.surroundings)

    def distribution(self) -> Distribution:
        if self._distribution is None:
            self._distribution = self.model.predict(self.at)
        return self._distribution

    def distance(self) -> np.ndarray:
        return self._block_distance().ravel()[self._valid]

    def values_of(self, raster: Raster) -> np.ndarray:
        return raster.on_grid(self._block).ravel()[self._valid]

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Values of these cells, with a row per band, set out on the whole block."""
        values = np.atleast_2d(values)
        result = np.full((len(values), self._block.size), np.nan, np.float32)
        result[:, self._valid] = values
        return result.reshape(-1, *self._block.shape)

    def _block_distance(self) -> np.ndarray:
        if self._distance is None:
            self._distance = self._holes.on_block(self._centres.reshape(*self._block.shape, 2))
        return self._distance


@dataclass(frozen=True)
class Product:
    """A raster, and how to work out its values, in its own unit: a row per band and a column per cell."""

    output: RasterOutput
    values: Callable[[Cells], np.ndarray]


@dataclass(frozen=True)
class Mapper:
    """A model set to map an area of a DEM."""

    site: SiteModel
    dem: Raster
    surroundings: Surroundings
    area: MapArea
    holes: HoleDistance

    def write(
        self, products: Sequence[Product], progress: Progress, tags: Mapping[str, str] | None = None
    ) -> None:
        made = {
            "_".join(["ROCKHEAD", *re.findall(r"\w+", key.upper())]): text
            for key, text in self.site.provenance.items()
        }
        made |= {"TIFFTAG_SOFTWARE": "Rockhead", "ROCKHEAD_MAPPED_ON": self.dem.name, **(tags or {})}
        outputs = [replace(item.output, tags={**made, **item.output.tags}) for item in products]
        write_blocks(self.area.grid, outputs, lambda block: self._compute(block, products), progress)

    def hole_spacing(self) -> float:
        """In the units of the map's CRS."""
        return self.holes.spacing() / crs_unit(self.area.grid.crs)

    def _compute(self, block: Grid, products: Sequence[Product]) -> list[np.ndarray]:
        inside = self.area.inside_mask(block)
        if not inside.any():
            return []
        ground = np.where(inside, self.dem.on_grid(block), np.nan)
        if np.isnan(ground).all():
            return []
        cells = Cells(self, block, block.centres(self.site.crs), ground)
        return [cells.spread(product.values(cells)) for product in products] if len(cells.at) else []


def open_mapper(site: SiteModel, dem: Raster, surroundings: Surroundings, area: MapArea) -> Mapper:
    return Mapper(site, dem, surroundings, area, HoleDistance(site.holes.xy[~site.holes.outcrop]))


@dataclass(frozen=True)
class RockheadMaps:
    """Which of the usual maps to write, by kind: the keys of `products`."""

    paths: Mapping[str, Path] = field(default_factory=dict)
    percentages: tuple[float, ...] = (5, 50, 95)
    design: float | Raster | None = None  # a level in metres, or a raster of them

    def products(self, mapper: Mapper) -> list[Product]:
        unit, across = mapper.dem.unit, crs_unit(mapper.area.grid.crs)
        shares, height = np.array(self.percentages) / 100, unit_symbol(unit)
        depths, levels = (
            tuple(quantile_name(kind, percentage) for percentage in self.percentages)
            for kind in ("depth", "level")
        )
        kinds: dict[str, tuple[tuple[str, ...], str, Callable[[Cells], np.ndarray]]] = {
            "level": (("rock_level",), height, lambda c: (c.at.ground - c.distribution().mean()) / unit),
            "depth": (("rock_depth",), height, lambda c: c.distribution().mean() / unit),
            "sd": (("rock_sd",), height, lambda c: c.distribution().sd() / unit),
            "quantiles": (depths, height, lambda c: c.distribution().quantiles(shares) / unit),
            "level_quantiles": (
                levels,
                height,
                lambda c: (c.at.ground - c.distribution().quantiles(1 - shares)) / unit,
            ),
            "distance": (("hole_distance",), unit_symbol(across), lambda c: c.distance() / across),
            "probability": ((f"probability of rock above {self.design_name(unit)}",), "", self._probability),
        }
        return [
            Product(RasterOutput(path, *kinds[kind][:2]), kinds[kind][2]) for kind, path in self.paths.items()
        ]

    def design_name(self, unit: float) -> str:
        if isinstance(self.design, Raster):
            return self.design.name
        return "" if self.design is None else f"{self.design / unit:g} {unit_symbol(unit)}"

    def _probability(self, cells: Cells) -> np.ndarray:
        level = cells.values_of(self.design) if isinstance(self.design, Raster) else self.design
        return cells.distribution().probability_within(cells.at.ground - level)
