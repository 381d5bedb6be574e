"""Processing's own dialog, with the likely columns chosen whenever a layer of boreholes is."""

from typing import Any

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingUtils,
    QgsProject,
    QgsVectorLayer,
)

from ..algorithms.geodata.headings import likely_columns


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
    return dialog


def _preselect(wrappers: dict[str, Any], chosen: list[str]) -> None:
    """`chosen` holds the last layer's headings: ticking "selected features only" must not undo choices."""
    context, layer = QgsProcessingContext(), wrappers["INPUT"].parameterValue()
    context.setProject(QgsProject.instance())
    if isinstance(layer, QgsProcessingFeatureSourceDefinition):
        layer = layer.source.staticValue()
    if isinstance(layer, str):
        layer = QgsProcessingUtils.mapLayerFromString(layer, context)
    if not isinstance(layer, QgsVectorLayer) or layer.fields().names() == chosen:
        return
    chosen[:] = layer.fields().names()
    for name, heading in likely_columns(chosen, layer.isSpatial()).items():
        wrappers[name].setParameterValue(heading, context)
