"""The Rockhead menu, the toolbar button, and the offer to install what is missing."""

from collections.abc import Callable
from functools import partial
from typing import Any

from qgis.core import Qgis, QgsProcessingAlgorithm, QgsProcessingException, QgsProcessingProvider
from qgis.PyQt import sip
from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtWidgets import QAction, QMenu, QPushButton

from ..algorithms import libraries
from ..algorithms.toolbox.shared.algorithm import icon_path, tr
from .example import load_example

MAIN_JOB = "nxgboost"
GROUPS = ("prepare", "map", "use", "check")  # in the order of the work


class Menu:
    def __init__(self, iface: Any, provider: QgsProcessingProvider) -> None:
        self._iface = iface
        self._offer: Any = None
        self._menu = QMenu("Rockhead", iface.mainWindow())
        self._menu.setIcon(provider.icon())
        self._add(provider.icon(), tr("Open example"), self.open_example)
        for group in GROUPS:
            self._menu.addSeparator()
            members = [algorithm for algorithm in provider.algorithms() if algorithm.groupId() == group]
            for algorithm in sorted(members, key=_place_in_group):
                self._add(
                    algorithm.icon(), f"{algorithm.displayName()}…", partial(self.open, algorithm.name())
                )
        self._menu.addSeparator()
        self._add(QIcon(icon_path("setup")), tr("Install missing libraries") + "…", self.install)
        self._entry = iface.pluginMenu().addMenu(self._menu)

        self._button = QAction(provider.icon(), tr("Map rockhead"), self._menu)
        self._button.setMenu(self._menu)
        self._button.triggered.connect(lambda: self.open(MAIN_JOB))
        iface.addToolBarIcon(self._button)
        self._update_offer()

    def remove(self) -> None:
        self._withdraw_offer()
        self._iface.removeToolBarIcon(self._button)
        self._iface.pluginMenu().removeAction(self._entry)
        self._menu.deleteLater()

    def open(self, name: str, parameters: dict[str, Any] | None = None) -> None:
        """An algorithm's dialog. It returns when that is closed."""
        import processing

        self._update_offer()
        processing.execAlgorithmDialog(f"rockhead:{name}", parameters or {})

    def install(self) -> None:
        import processing

        self._withdraw_offer()
        processing.execAlgorithmDialog("rockhead:installdependencies")
        self._update_offer()

    def open_example(self) -> None:
        try:
            parameters = load_example(self._iface)
        except QgsProcessingException as error:
            self._update_offer()
            if self._offer is None:
                self._iface.messageBar().pushWarning("Rockhead", str(error))
        else:
            self.open(MAIN_JOB, parameters)

    def _add(self, icon: QIcon, text: str, act: Callable[[], None]) -> None:
        self._menu.addAction(icon, text).triggered.connect(lambda: act())

    def _update_offer(self) -> None:
        self._withdraw_offer()
        if absent := libraries.missing():
            bar = self._iface.messageBar()
            text = tr("Some Python libraries must be installed first: {}.").format(libraries.packages(absent))
            self._offer = bar.createMessage("Rockhead", text)
            button = QPushButton(tr("Install missing libraries") + "…")
            button.clicked.connect(lambda: self.install())
            self._offer.layout().addWidget(button)
            bar.pushWidget(self._offer, Qgis.MessageLevel.Warning)

    def _withdraw_offer(self) -> None:
        bar = self._iface.messageBar()
        if self._offer is not None and not sip.isdeleted(self._offer) and self._offer in bar.items():
            bar.popWidget(self._offer)
        self._offer = None


def _place_in_group(algorithm: QgsProcessingAlgorithm) -> tuple[bool, str]:
    return algorithm.name() != MAIN_JOB, algorithm.displayName()
