"""Giving a result its name, style and place when QGIS loads it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsProcessingContext,
    QgsProcessingLayerPostProcessorInterface,
    QgsProcessingUtils,
)
from qgis.PyQt import sip

from .run import Run

Style = Callable[[Any], None]  # it is given the loaded layer, on the main thread


class _Styler(QgsProcessingLayerPostProcessorInterface):
    def __init__(self, style: Style) -> None:
        super().__init__()
        self._style = style

    def postProcessLayer(self, layer: Any, _context: Any, _feedback: Any) -> None:
        self._style(layer)
        layer.rendererChanged.emit()  # or the layer tree keeps showing the old symbol
        layer.triggerRepaint()


_alive: list[_Styler] = []  # one that Python has forgotten silently never runs


def present(run: Run, destination: str | Path, name: str, style: Style | None = None, order: int = 0) -> None:
    """Name and style an output, if it is to be loaded. A higher `order` lies on top.

    Rasters take 1 to 9, so give points and lines 10 or more.
    """
    for key in run.context.layersToLoadOnCompletion():
        if Path(key) != Path(destination):
            continue
        details = run.context.layerToLoadOnCompletionDetails(key)
        parameter = run.algorithm.parameterDefinition(details.outputName)
        # A name that the user chose, as for a graphical model's output, stands.
        if parameter is None or details.name in ("", parameter.description()):
            details.name = name
        details.forceName, details.layerSortKey = True, order
        # Outside a group, QGIS 3.40 loads results upside down, and perhaps beneath the DEM.
        if Qgis.versionInt() < 34400 and not details.groupName:
            details.groupName = run.algorithm.displayName()
        if style:
            _alive[:] = [*(styler for styler in _alive if not sip.isdeleted(styler)), _Styler(style)]
            details.setPostProcessor(_alive[-1])


def load(run: Run, source: str | Path, name: str, style: Style | None = None, order: int = 0) -> None:
    """Load a file that is no output parameter of its own, such as one in an output folder."""
    if run.context.project() is not None:
        hint = QgsProcessingUtils.LayerHint.UnknownType
        details = QgsProcessingContext.LayerDetails(name, run.context.project(), "", hint)
        run.context.addLayerToLoadOnCompletion(str(source), details)
        present(run, source, name, style, order)
