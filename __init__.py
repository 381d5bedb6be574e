"""Rockhead: maps of the top of the rock, from boreholes and a DEM."""

from typing import Any


def classFactory(iface: Any) -> Any:
    from .plugin import RockheadPlugin

    return RockheadPlugin(iface)
