"""The real sites that the benchmarks use: a folder each, with `boreholes.csv` and perhaps `dem.tif`."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

import support
from rockhead.algorithms.geodata.rasters import RasterFile, RasterSource
from rockhead.algorithms.geodata.surroundings import open_surroundings
from rockhead.algorithms.geodata.terrain import terrain_scale


def load_site(folder, rock_only=True):
    """The site's table, and the same rows as `Boreholes`."""
    table = pd.read_csv(Path(folder) / "boreholes.csv", dtype={"hole_id": str})
    table = table[table.reached_rock == 1] if rock_only else table
    table = table.sort_values(["x", "y", "depth"], ignore_index=True)
    holes = support.boreholes(table[["x", "y"]], table.ground_level, table.depth, table.reached_rock == 1)
    holes = replace(holes, ids=table.hole_id.to_numpy(str))
    path = Path(folder) / "dem.tif"
    if path.exists():
        dem = RasterFile(RasterSource(str(path)))
        holes = replace(holes, surroundings=open_surroundings(dem.crs, dem, terrain_scale(dem)))
    return table, holes
