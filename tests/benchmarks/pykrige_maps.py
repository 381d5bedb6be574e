"""The peer: level, depth and SD rasters by PyKrige. Usage: pykrige_maps.py HOLES.csv DEM CELL_SIZE FOLDER"""

import sys
from pathlib import Path

import numpy as np
import rasterio
from pykrige.ok import OrdinaryKriging
from rasterio.enums import Resampling

ROWS = 64  # at a time, to bound its memory


def fitted(x, y, depth):
    _, lone = np.unique(np.column_stack([x, y]), axis=0, return_index=True)  # repeats make it singular
    return OrdinaryKriging(x[lone], y[lone], depth[lone], variogram_model="exponential")


def predicted(kriging, x, y):
    """Depth and variance on the grid of these axes."""
    strips = (y[start : start + ROWS] for start in range(0, len(y), ROWS))
    return np.hstack(
        [kriging.execute("grid", x, strip, backend="C", n_closest_points=24) for strip in strips]
    )


def main(holes, dem, cell, folder):
    rows = np.genfromtxt(holes, delimiter=",", names=True, usecols=("x", "y", "depth", "reached_rock"))
    rows = rows[rows["reached_rock"] == 1]
    with rasterio.open(dem) as source:
        height, width = (round(count * source.res[0] / cell) for count in source.shape)
        ground = source.read([1], out_shape=(1, height, width), resampling=Resampling.cubic)[0]
        west, north, crs = source.bounds.left, source.bounds.top, source.crs
    x, y = west + (np.arange(width) + 0.5) * cell, north - (np.arange(height) + 0.5) * cell
    depth, variance = predicted(fitted(rows["x"], rows["y"], rows["depth"]), x, y)
    depth = np.maximum(depth, 0)
    profile = {"crs": crs, "transform": rasterio.Affine(cell, 0, west, 0, -cell, north), "dtype": "float32"}
    profile |= {"tiled": True, "compress": "deflate", "zlevel": 1, "predictor": 3}
    for name, values in {"level": ground - depth, "depth": depth, "sd": np.sqrt(np.abs(variance))}.items():
        with rasterio.open(folder / f"pykrige_{name}.tif", "w", "GTiff", width, height, 1, **profile) as file:
            file.write(values.astype(np.float32), 1)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], float(sys.argv[3]), Path(sys.argv[4]))
