"""Coordinate reference systems, passed about as WKT.

pyproj comes with QGIS and shares its PROJ database, which a rasterio wheel does not.
"""

import threading
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from pyproj import CRS, Transformer
from pyproj.crs import Ellipsoid, ProjectedCRS
from pyproj.crs.coordinate_operation import TransverseMercatorConversion, UTMConversion
from pyproj.exceptions import ProjError

from ..errors import RockheadError
from .units import is_foot

SCALE_TOLERANCE = 0.01  # national grids are well within it; Web Mercator is not


_context_holders: dict[int, Ellipsoid] = {}


def hold_context() -> None:
    """Call it before any use of pyproj, or a second run in the desktop crashes QGIS.

    pyproj 3.7 frees a thread's PROJ context when Python leaves the thread, but keeps its address, and
    QGIS runs later tasks on the same thread. The context lives as long as an object made in it.
    """
    if (thread := threading.get_native_id()) not in _context_holders:
        _context_holders[thread] = Ellipsoid.from_epsg(7030)


def _horizontal(wkt: str) -> CRS:
    hold_context()
    return _parsed(wkt)


@lru_cache(maxsize=64)
def _parsed(wkt: str) -> CRS:
    return CRS(wkt).to_2d()


def crs_name(wkt: str) -> str:
    return _horizontal(wkt).name


def is_geographic(wkt: str) -> bool:
    return _horizontal(wkt).is_geographic


def crs_unit(wkt: str) -> float:
    """Metres in the unit of a CRS that is not geographic."""
    return _horizontal(wkt).axis_info[0].unit_conversion_factor


def mentions_feet(wkt: str) -> bool:
    """Whether any axis, horizontal or vertical, is in feet."""
    hold_context()
    return any(is_foot(axis.unit_conversion_factor) for axis in CRS(wkt).axis_info)


@lru_cache(maxsize=64)
def same_crs(first: str, second: str) -> bool:
    return first == second or _horizontal(first).equals(_horizontal(second), ignore_axis_order=True)


@lru_cache(maxsize=64)
def _transformer(source: str, target: str) -> Transformer:
    try:
        return Transformer.from_crs(_horizontal(source), _horizontal(target), always_xy=True)
    except ProjError as error:
        raise RockheadError(
            f"Coordinates cannot be converted from '{crs_name(source)}' to '{crs_name(target)}': "
            "set the right CRS on each layer."
        ) from error


def transform(xy: np.ndarray, source: str, target: str) -> np.ndarray:
    """Points (n, 2), easting or longitude first, in another CRS. NaN where they have no place in it."""
    xy = np.asarray(xy, float)
    if same_crs(source, target):
        return xy
    hold_context()
    # pyproj takes an array of one for a scalar, which numpy deprecates.
    x, y = xy.T.tolist() if len(xy) == 1 else xy.T
    moved = np.column_stack(_transformer(source, target).transform(x, y))
    moved[~np.isfinite(moved)] = np.nan
    return moved


def _degrees(xy: np.ndarray, crs: str) -> np.ndarray:
    """Longitude and latitude on the CRS's own datum."""
    geodetic = _datum(crs)
    unit = np.degrees(geodetic.axis_info[0].unit_conversion_factor)
    return transform(xy, crs, geodetic.to_wkt()) * unit


def _datum(crs: str) -> CRS:
    geodetic = _horizontal(crs).geodetic_crs
    if geodetic is None:
        raise RockheadError(f"The local CRS '{crs_name(crs)}' is not in metres: give the layers one that is.")
    return geodetic


def ground_lengths(xy: np.ndarray, crs: str) -> np.ndarray:
    """Metres on the ground in one unit of x and of y (columns), at each point (rows).

    Where a projection is true to scale within the tolerance, its own unit stands, as in any GIS.
    """
    ellipsoid = _horizontal(crs).get_geod()
    if ellipsoid is None:
        return np.full((len(xy), 2), crs_unit(crs))
    step = 1e-5 if is_geographic(crs) else 1.0
    start = _degrees(xy, crs).T.tolist()
    ends = [_degrees(xy + shift, crs).T.tolist() for shift in step * np.eye(2)]
    lengths = np.column_stack([ellipsoid.inv(*start, *end)[2] for end in ends]) / step
    if not is_geographic(crs) and np.allclose(lengths, crs_unit(crs), rtol=SCALE_TOLERANCE):
        return np.full_like(lengths, crs_unit(crs))
    return lengths


def working_crs(xy: np.ndarray, crs: str, preferred: Sequence[str] = ()) -> str:
    """A projected CRS in true metres for a site with the points `xy`, which are in `crs`.

    It is the first of `preferred` (such as the DEM's) and `crs` that will do; otherwise the site's
    UTM zone, or for a site too wide for one, a transverse Mercator projection through its middle.
    """
    # Percentiles, so that one mistyped position does not move the site.
    site = np.nanpercentile(xy, [5, 50, 95], axis=0, method="nearest")
    for candidate in (*preferred, crs):
        if _in_true_metres(transform(site, crs, candidate), candidate):
            return _horizontal(candidate).to_wkt()
    longitude, latitude = _degrees(site, crs)[1]
    if not (abs(latitude) <= 90 and abs(longitude) <= 360):
        raise RockheadError(
            f"The position {site[1, 0]:.10g}, {site[1, 1]:.10g} is nowhere on Earth in '{crs_name(crs)}': "
            "set the layer's true CRS, and check that x and y are not swapped."
        )
    datum, zone, side = _datum(crs), int((longitude + 180) // 6) % 60 + 1, "N" if latitude >= 0 else "S"
    name = f"{datum.name} / UTM zone {zone}{side}"
    utm = ProjectedCRS(UTMConversion(str(zone), side), name, geodetic_crs=datum).to_wkt()
    if _in_true_metres(transform(site, crs, utm), utm):
        return utm
    centred = TransverseMercatorConversion(longitude_natural_origin=round(longitude))
    return ProjectedCRS(centred, f"{datum.name} / TM {round(longitude)}", geodetic_crs=datum).to_wkt()


def _in_true_metres(xy: np.ndarray, crs: str) -> bool:
    return not is_geographic(crs) and crs_unit(crs) == 1 and bool(np.all(ground_lengths(xy, crs) == 1))
