"""Rockhead: maps of the top of the rock, from boreholes and a DEM."""

import sys
from typing import Any


def classFactory(iface: Any) -> Any:
    if sys.version_info < (3, 10):  # noqa: UP036 - older macOS builds of QGIS have Python 3.9
        raise RuntimeError("Rockhead needs Python 3.10 or later: install a newer build of QGIS.")
    from .plugin import RockheadPlugin

    return RockheadPlugin(iface)
