"""Processing's own dialog, with the likely layers, columns and model chosen. A script's run never guesses."""

import re
import time
from pathlib import Path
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

# By parameter, the words that name such a layer
_LAYER_WORDS = {
    "DEM": "dem|dtm",
    "DEMS": "dem|dtm",
    "INTERVALS": "intervals?|logs?|geol",
    "ALIGNMENT": "alignment|tunnel|route",
    "SHEETS": "sheets?|index",
}
_SCOPE = "rockhead"  # of the project's entries

Wrappers = dict[str, Any]  # the dialog's widgets, by parameter


def guided_dialog(algorithm: QgsProcessingAlgorithm, parent: Any) -> Any:
    """For `createCustomParametersWidget`. Given None, QGIS opens the same dialog without the guesses."""
    try:
        from processing.gui.AlgorithmDialog import AlgorithmDialog
    except ImportError:  # it is no part of the stable API
        return None
    dialog = AlgorithmDialog(algorithm, parent=parent)
    wrappers = dialog.mainWidget().wrappers
    for name in _LAYER_WORDS.keys() & wrappers.keys():
        _choose_layer(wrappers[name], _LAYER_WORDS[name])
    if "ID_FIELD" in wrappers and not wrappers["INPUT"].parameterValue():
        _choose_layer(wrappers["INPUT"], "(bore)?holes?|picks")
    if "DEPTH_FIELD" in wrappers:
        chosen: list[str] = []
        wrappers["INPUT"].widgetValueHasChanged.connect(lambda _wrapper: _choose_columns(wrappers, chosen))
        _choose_columns(wrappers, chosen)
    if "MODEL" in wrappers:
        _offer_last_model(wrappers)
    dialog.algorithmFinished.connect(lambda _success, results: _finish(algorithm, wrappers, results))
    return dialog


def _context() -> QgsProcessingContext:
    context = QgsProcessingContext()
    context.setProject(QgsProject.instance())
    return context


def _choose_layer(wrapper: Any, words: str) -> None:
    """If just one layer of the right kind has such a name."""
    project, parameter = QgsProject.instance(), wrapper.parameterDefinition()
    if parameter.type() == "source":
        layers = QgsProcessingUtils.compatibleVectorLayers(project, parameter.dataTypes())
    else:
        layers = QgsProcessingUtils.compatibleRasterLayers(project)
    named = [layer for layer in layers if re.search(f"(?<![a-z])({words})(?![a-z])", layer.name().lower())]
    if len(named) == 1:
        wrapper.setParameterValue(named[0].id(), _context())


def _choose_columns(wrappers: Wrappers, chosen: list[str]) -> None:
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
    if not layer.isSpatial():
        _unfold(wrappers["X_FIELD"].wrappedWidget())


def _unfold(widget: Any) -> None:
    """Open the group that hides it. Python sees that as a plain group box, so Qt's property does it."""
    group = widget.parentWidget()
    group.setProperty("saveCollapsedState", False)  # or every later dialog would open unfolded
    group.setProperty("collapsed", False)


def _offer_last_model(wrappers: Wrappers) -> None:
    """The last that a dialog fitted in this project, with its DEM."""
    project = QgsProject.instance()
    model, dem = (project.readEntry(_SCOPE, key)[0] for key in ("model", "dem"))
    if model and Path(model).is_file():
        wrappers["MODEL"].setParameterValue(model, _context())
        if project.mapLayer(dem):
            wrappers["DEM" if "DEM" in wrappers else "DEMS"].setParameterValue(dem, _context())


def _finish(algorithm: QgsProcessingAlgorithm, wrappers: Wrappers, results: dict[str, Any]) -> None:
    if model := results.get("OUTPUT_MODEL"):
        QgsProject.instance().writeEntry(_SCOPE, "model", model)
        QgsProject.instance().writeEntry(_SCOPE, "dem", str(wrappers["DEM"].parameterValue() or ""))
    if plot := results.get("OUTPUT_PLOT"):
        from processing.core.ProcessingResults import resultsList

        # QGIS itself lists only HTML in the Results Viewer.
        title = algorithm.parameterDefinition("OUTPUT_PLOT").description()
        resultsList.addResult(algorithm.icon(), title, time.localtime(), plot)
