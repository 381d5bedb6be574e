"""The graphical models in resources/models, listed among the provider's own algorithms."""

from qgis.core import Qgis, QgsApplication, QgsMessageLog, QgsProcessingModelAlgorithm, QgsProcessingProvider
from qgis.PyQt.QtCore import QObject, pyqtSlot

from .algorithm import RESOURCES


def add_graphical_models(provider: QgsProcessingProvider) -> None:
    """Call it after adding the algorithms. The models go when the provider does."""
    if provider.findChild(_Reloader) is None:
        _Reloader(provider)
    if QgsApplication.processingRegistry().providerById(provider.id()) is None:
        return
    for path in sorted((RESOURCES / "models").glob("*.model3")):
        model = QgsProcessingModelAlgorithm()
        if model.fromFile(str(path)):
            provider.addAlgorithm(model)
        else:
            QgsMessageLog.logMessage(f"Cannot read {path}", "Rockhead", Qgis.MessageLevel.Warning)


class _Reloader(QObject):
    """A model has its outputs only if its steps' providers are in the registry when it is read.

    A provider is first loaded before it is registered, and GDAL's may come later still.
    """

    def __init__(self, provider: QgsProcessingProvider) -> None:
        super().__init__(provider)
        QgsApplication.processingRegistry().providerAdded.connect(self._reload)

    @pyqtSlot(str)
    def _reload(self, added: str) -> None:
        if added in (self.parent().id(), "native", "gdal"):
            self.parent().refreshAlgorithms()
