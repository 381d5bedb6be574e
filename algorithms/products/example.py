"""A synthetic site to try the tools on.

A river runs between two hills. Under till, and with no sign at the surface, an older valley is
cut into the rock. Lengths are metres; inside this module, positions are from the site's south-west corner.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from pyproj import CRS
from rasterio.features import shapes
from scipy.ndimage import gaussian_filter, map_coordinates

from ..geodata.crs import hold_context
from ..geodata.geotiff import RasterOutput
from ..geodata.grid import Grid, within
from ..progress import Progress
from .blocks import write_blocks

hold_context()  # for the grid's CRS

WIDTH, HEIGHT, CELL = 3000, 2000, 5
CORNER = np.array([500_000.0, 6_200_000.0])
GRID = Grid(
    CRS.from_epsg(32630).to_wkt(),
    (CORNER[0], CORNER[1] + HEIGHT),
    (CELL, CELL),
    range(WIDTH // CELL),
    range(HEIGHT // CELL),
)
DESCRIPTIONS = {
    "alluvium": "Soft grey sandy SILT",
    "till": "Stiff brown sandy gravelly CLAY with cobbles of sandstone",
    "boulder": "BOULDER of dolerite",
    "rock": "Medium strong grey SANDSTONE",
}

Columns = dict[str, Any]


@dataclass(frozen=True)
class Geology:
    """On `GRID`: the ground level, and depths to the top of the till and of the rock."""

    ground: np.ndarray
    till: np.ndarray
    rock: np.ndarray


@dataclass(frozen=True)
class ExampleSite:
    """Layers are geometries and their columns."""

    geology: Geology
    boreholes: tuple[np.ndarray, Columns]
    intervals: tuple[None, Columns]
    outcrops: tuple[np.ndarray, Columns]
    alignment: tuple[np.ndarray, Columns]
    piles: tuple[np.ndarray, Columns]


def example_site(seed: int, count: int) -> ExampleSite:
    generator = np.random.default_rng(seed)
    geology = _geology(generator)
    boreholes, intervals = _drill(geology, _hole_places(count, generator), generator)
    return ExampleSite(
        geology, boreholes, (None, intervals), _outcrops(geology), _alignment(), _piles(geology)
    )


def write_rasters(site: ExampleSite, dem: Path | None, truth: Path | None, progress: Progress) -> None:
    """The ground level and the true rockhead level, each if it has a path."""
    ground, rock = site.geology.ground, site.geology.ground - site.geology.rock
    wanted = [
        (RasterOutput(path, (band,), "m", {"ROCKHEAD_METHOD": "Synthetic example"}), values)
        for path, band, values in ((dem, "ground_level", ground), (truth, "true_rock_level", rock))
        if path
    ]

    def cut(block: Grid) -> list[np.ndarray]:
        rows, columns = within(block.rows, GRID.rows), within(block.columns, GRID.columns)
        return [values[None, rows, columns] for _, values in wanted]

    if wanted:
        write_blocks(GRID, [output for output, _ in wanted], cut, progress)


def _geology(generator: np.random.Generator) -> Geology:
    x, y = (GRID.centres(GRID.crs) - CORNER).T.reshape(2, *GRID.shape)

    def roughness(scale: float) -> np.ndarray:
        """Smooth noise with a standard deviation of 1."""
        field = gaussian_filter(generator.standard_normal(GRID.shape), scale / CELL, mode="wrap")
        return (field - field.mean()) / field.std()

    def bell(*distances: np.ndarray) -> np.ndarray:
        return np.exp(-sum(distance**2 for distance in distances))

    bend = generator.uniform(-0.4, 0.4)
    river = y - (620 + 0.12 * x + 130 * np.sin(x / 260 + bend))
    buried = y - (1480 - 0.27 * x + 140 * np.sin(x / 430 + 1 + bend))
    hills = 62 * bell((x - 2350) / 700, (y - 1750) / 480) + 46 * bell((x - 500) / 620, (y - 80) / 400)
    hills += 24 * bell((x - 150) / 600, (y - 2050) / 350) + 16 * bell((x - 2700) / 600, (y + 50) / 350)
    upland = 1 - bell(river / 190)
    relief = 3 * roughness(170) + (0.5 + hills / 30) * (roughness(55) + 0.25 * roughness(16))
    ground = 42 - 0.004 * x + upland * (9 + hills + relief) - 1.5 * bell(river / 18)
    # Cover thins uphill, and on knolls.
    cover = 10 - 0.16 * hills - 0.5 * relief * upland + 1.4 * roughness(110) + 0.5 * roughness(25)
    rock = np.maximum(cover + (27 + 2 * roughness(150)) * bell(buried / 170), 0)
    return Geology(ground, np.clip((5.5 + roughness(80)) * bell(river / 200) - 0.7, 0, rock), rock)


def _at(surface: np.ndarray, xy: np.ndarray) -> np.ndarray:
    position = [(HEIGHT - xy[:, 1]) / CELL - 0.5, xy[:, 0] / CELL - 0.5]
    return map_coordinates(surface, position, order=1, mode="nearest")


def _route(share: np.ndarray) -> np.ndarray:
    """The tunnel's plan, from the southern hill (0) to the northern (1)."""
    return np.column_stack([450 + 2000 * share, 200 + 1550 * share + 170 * np.sin(np.pi * share)])


def _hole_places(count: int, generator: np.random.Generator) -> np.ndarray:
    """A quarter along the tunnel, a quarter at building sites, and the rest wherever there was a well."""
    quarter = count // 4
    along = _route(np.linspace(0, 1, quarter)) + generator.normal(0, 30, (quarter, 2))
    sites = np.array([[850, 1330], [2250, 820], [1650, 420], [1350, 1650]])
    clustered = sites[np.arange(quarter) % len(sites)] + generator.normal(0, 75, (quarter, 2))
    scattered = generator.uniform([60, 60], [WIDTH - 60, HEIGHT - 60], (count - 2 * quarter, 2))
    return np.clip(np.vstack([along, clustered, scattered]), 20, [WIDTH - 20, HEIGHT - 20]).round(2)


def _drill(
    geology: Geology, xy: np.ndarray, generator: np.random.Generator
) -> tuple[tuple[np.ndarray, Columns], Columns]:
    """Some rigs can go only so deep, so it is over the buried valley that most holes stop short."""
    count = len(xy)
    ids = [f"BH{number:03}" for number in range(1, count + 1)]
    rock = _at(geology.rock, xy).round(2)
    limit = np.where(generator.random(count) < 0.4, generator.uniform(4, 22, count).round(1), np.inf)
    reached = rock < limit
    depth = np.minimum(rock, limit)
    final = np.where(reached, rock + generator.uniform(3, 8, count).round(1), limit).round(2)
    till = np.minimum(_at(geology.till, xy).round(2), depth)
    rows = [
        (name, *interval)
        for name, *depths in zip(ids, till, depth, final, generator.random(count) < 0.2, strict=True)
        for interval in _log(*depths)
    ]
    names = ("hole_id", "top", "base", "stratum", "description")
    holes = {
        "hole_id": ids,
        "easting": (xy + CORNER)[:, 0].round(2),  # so that it can be saved as a spreadsheet
        "northing": (xy + CORNER)[:, 1].round(2),
        "ground_level": _at(geology.ground, xy).round(2),
        "depth": depth,
        "reached_rock": reached,
        "final_depth": final,
    }
    return (xy + CORNER, holes), dict(zip(names, zip(*rows, strict=True), strict=True))


def _log(till: float, soil: float, final: float, has_boulder: bool) -> list[tuple[float, float, str, str]]:
    bases = [(till, "alluvium"), (soil, "till"), (final, "rock")]
    if has_boulder and soil - till > 4:
        middle = round((till + soil) / 2, 1)
        bases[1:1] = [(middle, "till"), (round(middle + 0.4, 1), "boulder")]
    tops = [0.0, *(base for base, _ in bases)]
    return [
        (top, base, "till" if kind == "boulder" else kind, DESCRIPTIONS[kind])
        for top, (base, kind) in zip(tops, bases, strict=False)
        if base > top
    ]


def _outcrops(geology: Geology) -> tuple[np.ndarray, Columns]:
    bare = geology.rock == 0
    found = [shapely.geometry.shape(shape) for shape, _ in shapes(bare.astype("uint8"), bare, 4, GRID.affine)]
    mapped = shapely.simplify(np.array([area for area in found if area.area > 2000], object), CELL)
    return mapped, {"area": shapely.area(mapped).round()}


def _alignment() -> tuple[np.ndarray, Columns]:
    """Its axis dips under the river, and leaves the rock where it crosses the buried valley."""
    share = np.linspace(0, 1, 41)
    level = 20 + 60 * (share - 0.45) ** 2
    line = shapely.linestrings(np.column_stack([_route(share) + CORNER, level]).round(2))
    return np.array([line]), {"name": ["Tunnel"]}


def _piles(geology: Geology) -> tuple[np.ndarray, Columns]:
    """A building on the flank of the buried valley, with all its piles 20 m long."""
    x, y = np.meshgrid(2180 + 20.0 * np.arange(6), 620 + 20.0 * np.arange(8))
    xy = np.column_stack([x.ravel(), y.ravel()])
    ids = [f"P{number:02}" for number in range(1, len(xy) + 1)]
    return xy + CORNER, {"pile_id": ids, "toe_level": (_at(geology.ground, xy) - 20).round(1)}
