"""Processing's own dialog, with the likely columns chosen whenever a layer of boreholes is."""

import re
from typing import Any

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingUtils,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)

from ..algorithms.geodata.headings import likely_columns

_DEM_NAME = re.compile("(?<![a-z])(dem|dtm)(?![a-z])", re.IGNORECASE)


def borehole_dialog(algorithm: QgsProcessingAlgorithm, parent: Any) -> Any:
    """For `createCustomParametersWidget`. Given None, QGIS opens the same dialog without the guesses."""
    try:
        from processing.gui.AlgorithmDialog import AlgorithmDialog
    except ImportError:  # it is no part of the stable API
        return None
    dialog = AlgorithmDialog(algorithm, parent=parent)
    wrappers = dialog.mainWidget().wrappers
    chosen: list[str] = []
    wrappers["INPUT"].widgetValueHasChanged.connect(lambda _wrapper: _preselect(wrappers, chosen))
    _preselect(wrappers, chosen)
    rasters = [
        layer for layer in QgsProject.instance().mapLayers().values() if isinstance(layer, QgsRasterLayer)
    ]
    dems = [layer for layer in rasters if _DEM_NAME.search(layer.name())]
    if len(dems) == 1:
        wrappers["DEM"].setParameterValue(dems[0].id(), _context())
    return dialog


def _context() -> QgsProcessingContext:
    context = QgsProcessingContext()
    context.setProject(QgsProject.instance())
    return context


def _preselect(wrappers: dict[str, Any], chosen: list[str]) -> None:
    """`chosen` holds the last layer's headings: ticking "selected features only" must not undo choices."""
    context, layer = _context(), wrappers["INPUT"].parameterValue()
    if isinstance(layer, QgsProcessingFeatureSourceDefinition):
        layer = layer.source.staticValue()
    if isinstance(layer, str):
        layer = QgsProcessingUtils.mapLayerFromString(layer, context)
    if not isinstance(layer, QgsVectorLayer) or layer.fields().names() == chosen:
        return
    chosen[:] = layer.fields().names()
    for name, heading in likely_columns(chosen, layer.isSpatial()).items():
        wrappers[name].setParameterValue(heading, context)
