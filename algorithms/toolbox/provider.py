"""The Processing provider."""

import importlib
import pkgutil
from pathlib import Path

from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from .shared.algorithm import icon_path
from .shared.graphical_models import add_graphical_models


class RockheadProvider(QgsProcessingProvider):
    def id(self) -> str:
        return "rockhead"

    def name(self) -> str:
        return "Rockhead"

    def icon(self) -> QIcon:
        return QIcon(self.svgIconPath())

    def svgIconPath(self) -> str:
        return icon_path("rockhead")

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return ["tif", "tiff"]

    def loadAlgorithms(self) -> None:
        """Every other module here is named for an algorithm's id, and defines it as `Algorithm`."""
        for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
            if not module.ispkg and module.name != "provider":
                self.addAlgorithm(importlib.import_module(f".{module.name}", __package__).Algorithm())
        add_graphical_models(self)
