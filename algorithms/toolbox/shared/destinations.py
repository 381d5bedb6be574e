"""Checking an algorithm's outputs before any long work: each can be written, and harms nothing."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from qgis.core import (
    QgsDataSourceUri,
    QgsMapLayer,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProviderRegistry,
    QgsVectorFileWriter,
)

from ...errors import RockheadError
from .run import Run


class Place(NamedTuple):
    file: Path
    layer: str = ""  # empty for the whole file

    def overlaps(self, other: "Place") -> bool:
        both_exist = os.path.exists(self.file) and os.path.exists(other.file)  # noqa: PTH110
        same_file = self.file.samefile(other.file) if both_exist else self.file == other.file
        return same_file and (not (self.layer and other.layer) or self.layer.lower() == other.layer.lower())


def check_writable(run: Run) -> None:
    """Refuse an output that cannot be written, or would replace an input, an output or other layers."""
    outputs = run.algorithm.destinationParameterDefinitions()
    places = [place for output in outputs if (place := output_place(run, output.name()))]
    for number, place in enumerate(places):
        path = place.file
        folder = next(parent for parent in path.parents if os.path.lexists(parent))
        if os.path.isdir(path) or not (os.path.isdir(folder) and os.access(folder, os.W_OK)):  # noqa: PTH112
            raise RockheadError(f"Cannot write {path}: choose a file in a folder that you may write to.")
        if any(map(place.overlaps, places[:number])):
            raise RockheadError(f"Two outputs are both {path}: give each a file of its own.")
        if not os.path.exists(path):  # noqa: PTH110
            continue
        if any(map(place.overlaps, _input_places(run))):
            raise RockheadError(f"The output {path} is also an input: choose another name for it.")
        if not place.layer and len(layers := _layers_in(path)) > 1:
            raise RockheadError(
                f"The output {path} holds {len(layers)} layers, which would all be lost: choose another "
                "name, or add to a GeoPackage with 'Save to GeoPackage'."
            )


def output_place(run: Run, name: str) -> Place | None:
    """Where QGIS will write an output. None for a folder, a temporary output or a database server."""
    value, kind = _plain(run.parameters.get(name)), run.algorithm.parameterDefinition(name).type()
    if not isinstance(value, str) or value in ("", "TEMPORARY_OUTPUT") or kind == "folderDestination":
        return None
    if value.startswith("ogr:"):
        uri = QgsDataSourceUri(value[4:])
        return Place(Path(uri.database() or value[4:]).resolve(), uri.table())
    if ":" in value[2:]:
        return None
    if kind == "sink" and not QgsVectorFileWriter.driverForExtension(Path(value).suffix):
        value = f"{value}.{run.context.preferredVectorFormat()}"
    elif not Path(value).suffix:
        value = f"{value}.{run.algorithm.parameterDefinition(name).defaultFileExtension()}"
    return Place(Path(value).resolve())


def input_layer(run: Run, name: str) -> QgsMapLayer | None:
    """The whole layer behind a feature source, which may be a selection of it."""
    return _layer(run, run.parameters.get(name))


def _layer(run: Run, value: Any) -> QgsMapLayer | None:
    layer = _plain(value)
    if isinstance(layer, str):
        layer = QgsProcessingUtils.mapLayerFromString(layer, run.context)
    return layer if isinstance(layer, QgsMapLayer) else None


def _input_places(run: Run) -> Iterator[Place]:
    for parameter in run.algorithm.parameterDefinitions():
        given = run.parameters.get(parameter.name())
        if parameter.type() == "file" and run.given(parameter.name()):
            yield Place(Path(run.algorithm.parameterAsFile(run.parameters, parameter.name(), run.context)))
        elif parameter.type() in ("source", "vector", "raster", "multilayer"):
            for value in given if isinstance(given, list) else [given]:
                if (layer := _layer(run, value)) is None:
                    continue
                parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
                if file := parts.get("path"):
                    yield Place(Path(file), parts.get("layerName") or next(iter(_layers_in(Path(file))), ""))


def _layers_in(path: Path) -> list[str]:
    """The tables, rasters or worksheets of a format that can hold several."""
    if path.suffix.lower() not in (".gpkg", ".sqlite", ".xlsx", ".ods"):
        return []
    return list(
        dict.fromkeys(part.name() for part in QgsProviderRegistry.instance().querySublayers(str(path)))
    )


def _plain(value: Any) -> Any:
    if isinstance(value, QgsProcessingOutputLayerDefinition):
        return value.sink.staticValue()
    if isinstance(value, QgsProcessingFeatureSourceDefinition):
        return value.source.staticValue()
    return value
