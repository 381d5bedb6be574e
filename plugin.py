"""Registers Rockhead with QGIS."""

from typing import Any

from qgis.core import QgsApplication

from .algorithms.toolbox.provider import RockheadProvider


class RockheadPlugin:
    def __init__(self, iface: Any) -> None:
        self.iface = iface
        self.provider = RockheadProvider()

    def initProcessing(self) -> None:
        QgsApplication.processingRegistry().addProvider(self.provider)

    def initGui(self) -> None:
        self.initProcessing()

    def unload(self) -> None:
        QgsApplication.processingRegistry().removeProvider(self.provider)
