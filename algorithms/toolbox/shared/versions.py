"""The versions of what made a result."""

import configparser
import sys
from collections.abc import Iterable
from importlib import metadata

from qgis.core import Qgis

from .algorithm import RESOURCES


def versions(libraries: Iterable[str]) -> dict[str, str]:
    """Of Rockhead, QGIS and these libraries, by import name."""
    plugin = configparser.ConfigParser(interpolation=None)
    plugin.read(RESOURCES.parent / "metadata.txt", encoding="utf-8")
    own = {"Rockhead": plugin["general"]["version"], "QGIS": Qgis.version()}
    return own | {name: _version(name) for name in libraries}


def _version(name: str) -> str:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:  # installed under another name, as xgboost-cpu is
        return getattr(sys.modules.get(name), "__version__", "unknown")
