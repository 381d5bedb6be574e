"""Checking an algorithm's outputs before any long work: each can be written, and harms nothing."""

import os
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsMapLayer,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProviderRegistry,
)

from ...errors import RockheadError
from .run import Run


def check_writable(run: Run) -> None:
    seen = set()
    for path in _output_files(run):
        folder = next(parent for parent in path.parents if os.path.lexists(parent))
        if os.path.isdir(path) or not (os.path.isdir(folder) and os.access(folder, os.W_OK)):  # noqa: PTH112
            raise RockheadError(f"Cannot write {path}: choose a file in a folder that you may write to.")
        if path in seen:
            raise RockheadError(f"Two outputs are both {path}: give each a file of its own.")
        seen.add(path)


def check_not_overwritten(run: Run, name: str) -> None:
    """Refuse an output that would replace the file of the input layer `name`, and all else in it."""
    if (layer := input_layer(run, name)) is None:
        return
    file = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source()).get("path")
    if file and Path(file).resolve() in _output_files(run):
        raise RockheadError(f"The output {file} is also an input: choose another name for it.")


def input_layer(run: Run, name: str) -> QgsMapLayer | None:
    """The whole layer behind a feature source, which may be a selection of it."""
    layer = _plain(run.parameters.get(name))
    if isinstance(layer, str):
        layer = QgsProcessingUtils.mapLayerFromString(layer, run.context)
    return layer if isinstance(layer, QgsMapLayer) else None


def _output_files(run: Run) -> list[Path]:
    """Those named by the user, as opposed to temporary outputs and tables in databases."""
    values = (
        _plain(run.parameters.get(output.name()))
        for output in run.algorithm.destinationParameterDefinitions()
    )
    return [
        Path(value).resolve()
        for value in values
        if isinstance(value, str) and Path(value).suffix and ":" not in value[2:]
    ]


def _plain(value: Any) -> Any:
    if isinstance(value, QgsProcessingOutputLayerDefinition):
        return value.sink.staticValue()
    if isinstance(value, QgsProcessingFeatureSourceDefinition):
        return value.source.staticValue()
    return value
