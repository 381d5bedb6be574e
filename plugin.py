"""Registers Rockhead with QGIS."""

from typing import Any

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QCoreApplication, QTranslator

from .algorithms import libraries
from .algorithms.toolbox.provider import RockheadProvider
from .algorithms.toolbox.shared.algorithm import RESOURCES, library_folder


class RockheadPlugin:
    def __init__(self, iface: Any) -> None:
        self.iface = iface
        self.provider: Any = None
        self.menu: Any = None
        self.translator = QTranslator()
        if self.translator.load(f"rockhead_{QgsApplication.locale()}", str(RESOURCES / "i18n")):
            QCoreApplication.installTranslator(self.translator)

    def initProcessing(self) -> None:
        if self.provider is None:
            libraries.activate(library_folder())
            self.provider = RockheadProvider()
            QgsApplication.processingRegistry().addProvider(self.provider)

    def initGui(self) -> None:
        from .ui.menu import Menu

        self.initProcessing()
        self.menu = Menu(self.iface, self.provider)

    def unload(self) -> None:
        if self.menu is not None:
            self.menu.remove()
        if self.provider is not None:
            QgsApplication.processingRegistry().removeProvider(self.provider)
        QCoreApplication.removeTranslator(self.translator)
        self.menu = self.provider = None
