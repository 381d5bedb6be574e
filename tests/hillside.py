"""An analytic site for the tests of rasters: ground and depth are known everywhere."""

import json
from pathlib import Path

import numpy as np
import rasterio
import shapely
from pyproj import CRS
from rasterio import Affine

import support
from rockhead.algorithms.geodata.crs import transform
from rockhead.algorithms.geodata.rasters import RasterFile, RasterSource
from rockhead.algorithms.geodata.surroundings import open_surroundings
from rockhead.algorithms.geodata.terrain import terrain_scale

UTM, DEGREES, MERCATOR, FEET = (CRS(code).to_wkt() for code in (26916, 4269, 3857, 3435))
WEST, NORTH, SIDE = 400_000, 4_640_000, 3000
BOUNDS = (WEST, NORTH - SIDE, WEST + SIDE, NORTH)


def ground(x, y):
    x, y = x - WEST, y - NORTH
    return 200 + 0.01 * x + 12 * np.sin(x / 260) * np.cos(y / 340) + 3 * np.sin((x + 2 * y) / 190)


def depth(x, y):
    return np.maximum(10 + 7 * np.sin((x - WEST) / 500) + 6 * np.cos((y - NORTH) / 400), 0)


def write_raster(path, values, affine, crs=UTM, **profile):
    values = np.asarray(values)
    bands = values.reshape(-1, *values.shape[-2:])
    profile = {"driver": "GTiff", "dtype": "float32", "count": len(bands), **profile}
    height, width = values.shape[-2:]
    with rasterio.open(path, "w", height=height, width=width, transform=affine, crs=crs, **profile) as file:
        file.write(bands.astype(profile["dtype"]))
    return Path(path)


def centres(affine, shape):
    column, row = np.meshgrid(np.arange(shape[1]) + 0.5, np.arange(shape[0]) + 0.5)
    a, b, c, d, e, f = affine[:6]
    return np.column_stack([(a * column + b * row + c).ravel(), (d * column + e * row + f).ravel()])


def write_dem(path, cell=20, crs=UTM, surface=ground, bounds=BOUNDS, unit=1.0, **profile):
    """`surface` and `bounds` are in UTM; `cell` is a size or a pair, in `crs`."""
    corners = transform(shapely.get_coordinates(shapely.box(*bounds)), UTM, crs)
    (west, south), (east, north) = corners.min(axis=0), corners.max(axis=0)
    width, height = np.broadcast_to(cell, 2)
    shape = round((north - south) / height), round((east - west) / width)
    affine = Affine(width, 0, west, 0, -height, north)
    values = surface(*transform(centres(affine, shape), crs, UTM).T).reshape(shape) / unit
    return write_raster(path, values, affine, crs, **profile)


def opened(path, **source):
    return RasterFile(RasterSource(str(path), **source))


def read(path, band=1):
    """With NaN for nodata. `band=None` gives them all."""
    with rasterio.open(path) as file:
        values = file.read().astype(float)[slice(None) if band is None else band - 1]
        return np.where(values == file.nodata, np.nan, values)


def cell_centres(path):
    """In UTM."""
    with rasterio.open(path) as file:
        return transform(centres(file.transform, file.shape), file.crs.to_wkt(), UTM)


def scattered(count, seed=0, margin=0):
    offsets = np.random.default_rng(seed).uniform(margin, SIDE - margin, (count, 2))
    return offsets + BOUNDS[:2]


def write_polygons(path, named_shapes, code=26916):
    features = [
        {"type": "Feature", "properties": {"name": name}, "geometry": shape and shape.__geo_interface__}
        for name, shape in named_shapes
    ]
    crs = {"type": "name", "properties": {"name": f"EPSG:{code}"}}
    path.write_text(json.dumps({"type": "FeatureCollection", "crs": crs, "features": features}))
    return path


def save_kriging(path, dem, covariates=(), seed=0):
    """A model of 80 holes in the middle of the site."""
    from rockhead.algorithms.models.kriging import Kriging
    from rockhead.algorithms.products.model_file import save_model
    from rockhead.algorithms.products.site_model import SiteModel
    from rockhead.algorithms.progress import SILENT

    dem, covariates, xy = opened(dem), [opened(each) for each in covariates], scattered(80, seed, 600)
    surroundings = open_surroundings(UTM, dem, terrain_scale(dem), covariates)
    holes = support.boreholes(xy, dem.sample(xy, UTM), depth(*xy.T), surroundings=surroundings)
    model, names = Kriging().fit(holes, 0, SILENT).model, tuple(each.name for each in covariates)
    save_model(SiteModel(model, UTM, holes, terrain_scale(dem), names, 1.0, {"method": "kriging"}), path)
    return path
