"""Rasters of slope, aspect and curvature."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ..geodata.crs import ground_lengths, working_crs
from ..geodata.geotiff import RasterOutput, check_outputs
from ..geodata.grid import Grid
from ..geodata.interpolation import extended
from ..geodata.map_area import check_size
from ..geodata.rasters import Raster
from ..geodata.terrain import NAMES, Terrain, derivatives, slope_degrees, terrain_scale
from ..progress import Progress
from .blocks import write_blocks

UNITS = {"slope": "degree", "aspect": "degree", "curvature": "1/m"}
LEVEL_GROUND = 1e-7  # a gradient that is only rounding error

Shape = dict[str, np.ndarray]  # by the keys of `UNITS`


def write_terrain(dem: Raster, paths: Mapping[str, Path], smoothed: bool, progress: Progress) -> None:
    """On the DEM's own grid: from each cell's neighbours, or `smoothed` as the models see the ground."""
    check_outputs(paths.values(), dem.files)
    check_size(dem.grid)
    scale = terrain_scale(dem)
    shape_of: Callable[[Grid], Shape] = partial(_of_cells, dem)
    if smoothed:
        crs = working_crs(np.reshape(dem.bounds, (2, 2)).mean(axis=0, keepdims=True), dem.crs)
        shape_of = partial(_as_modelled, dem, Terrain(dem, crs, scale, progress), crs)
    tags = {
        "TIFFTAG_SOFTWARE": "Rockhead",
        "ROCKHEAD_MAPPED_ON": dem.name,
        "ROCKHEAD_METHOD": f"Horn (1981), smoothed at {scale:g} m" if smoothed else "Horn (1981)",
    }

    def compute(block: Grid) -> list[np.ndarray]:
        shape = shape_of(block)
        return [shape[kind][None] for kind in paths]

    outputs = [RasterOutput(path, (kind,), UNITS[kind], tags) for kind, path in paths.items()]
    write_blocks(dem.grid, outputs, compute, progress)


def _of_cells(dem: Raster, block: Grid) -> Shape:
    padded = dem.on_grid(block.padded(3))
    # Cells in degrees, or in Web Mercator, change size from row to row.
    middle = replace(block, columns=block.columns[len(block.columns) // 2 :][:1])
    width, height = (ground_lengths(middle.centres(dem.crs), dem.crs) * block.cell).T[..., None]
    east, north, curvature = derivatives(extended(padded)[2:-2, 2:-2], width, height)
    return _shape(padded[3:-3, 3:-3], slope_degrees(east, north), -east, -north, curvature)


def _as_modelled(dem: Raster, terrain: Terrain, crs: str, block: Grid) -> Shape:
    layers = dict(zip(NAMES, terrain.sample(block.centres(crs)).T.reshape(-1, *block.shape), strict=True))
    return _shape(dem.on_grid(block), *(layers[name] for name in NAMES[:4]))


def _shape(
    ground: np.ndarray, slope: np.ndarray, sine: np.ndarray, cosine: np.ndarray, curvature: np.ndarray
) -> Shape:
    """Aspect is downhill, clockwise from north, above 0 and up to 360. Level ground has 0."""
    aspect = 180 + np.degrees(np.arctan2(-sine, -cosine)).astype(np.float32)
    aspect[aspect == 0] = 360
    aspect[np.abs(sine) + np.abs(cosine) < LEVEL_GROUND] = 0
    layers = {"slope": slope, "aspect": aspect, "curvature": curvature}
    return {kind: np.where(np.isnan(ground), np.nan, values) for kind, values in layers.items()}
